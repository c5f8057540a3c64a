"""Compares our names with Chromium's on the page that each solution cell ends on."""

import contextlib
from collections import Counter

import pytest

from tabkernel import settings
from tabkernel.environment import overridden
from tabkernel.protocol import Cell
from tabkernel.session.core import SessionCore
from tabkernel.session.handlers import HANDLERS
from tabkernel.session.queue import Queue, Turn
from tests.real_apps import APPS
from tests.real_apps.instance import module_of, started
from tests.real_apps.test_tasks import cells_of
from tests.support.name_oracle import compare_names

pytestmark = [pytest.mark.heavy, pytest.mark.parametrize("name", APPS)]


async def end_pages(app, cells, home):
    """Yields the active tab after each cell. The oracle needs the session in this process."""
    with overridden({"home": home, "workspace": app.workspace, "headless": True}):
        session = SessionCore(settings.load(), frozenset(), None, False)

    async def execute(code):
        cell, turn = Cell(code=code, timeout_ms=180_000), Turn(Queue(), "", "", print)
        reply = await HANDLERS[Cell](session, cell, turn)
        assert reply.ok, f"{reply.error_message}\nThe cell was:\n{code}"

    try:
        await execute(f"URL, USER, PASSWORD = {(app.url, app.user, app.password)!r}")
        for code in cells:
            await execute(code)
            if browser := session.shared.browsers.running_browser:
                yield browser.active
    finally:
        await session.shared.browsers.close()
        session.end()


@pytest.mark.timeout(1800)  # The first run installs the app.
async def test_names(name, tmp_path, capsys):
    cells = cells_of(name)
    in_order = [cells[each] for each in ["_start", *module_of(name).tasks] if each in cells]
    if not in_order:
        pytest.skip(f"{name} has no solutions.")
    agreed, differences = 0, Counter()
    with started(name, tmp_path / "workspace") as app:
        async with contextlib.aclosing(end_pages(app, in_order, tmp_path / "home")) as tabs:
            async for tab in tabs:
                comparison = await compare_names(tab)
                agreed += len(comparison.agreements)
                differences.update(comparison.differences)
    total = agreed + differences.total()
    with capsys.disabled():
        print(f"\n{name}: {agreed} of {total} names agree, on {len(in_order)} pages")
        for each, count in differences.items():
            print(f"  {count}x {each.role}: {each.chromium!r}, ours {each.ours!r}: {each.html!r}")
    assert total and agreed >= 0.99 * total
