"""Runs cells/<app>/<task>.py through a real MCP client, then checks the app's own data.

`_start.py`, if there is one, runs first. Cells find the app's address in `URL`, and its login in
`USER` and `PASSWORD`. The answer to a reading task is the text of the reply.
"""

import contextlib
import re
from pathlib import Path

import pytest

from tests.real_apps import APPS
from tests.real_apps.instance import module_of, started
from tests.support.servers import environment, mcp_client, text_of

CELLS = Path(__file__).with_name("cells")

pytestmark = [pytest.mark.heavy, pytest.mark.parametrize("name", APPS)]


def cells_of(name):
    return {path.stem: path.read_text() for path in sorted((CELLS / name).glob("*.py"))}


@contextlib.asynccontextmanager
async def executor(app, home, **settings):
    """Gives a function from a cell's code to its reply and whether it failed."""
    async with mcp_client(environment(home, workspace=app.workspace, **settings)) as client:

        async def execute(code):
            result = await client.call_tool("execute", {"code": code, "timeout_ms": 180_000})
            # The marker's random id could pass for a number that a task asks for.
            return re.sub(r"\[/?\w*PAGE_CONTENT id=[^\]]*\]", "", text_of(result)), result.is_error

        await execute(f"URL, USER, PASSWORD = {(app.url, app.user, app.password)!r}")
        yield execute


def test_solutions_are_plain(name):
    cells = cells_of(name)
    for cell, code in cells.items():
        assert not re.search(r"sleep|evaluate", code), f"{cell}.py uses sleep or evaluate"
    solved = cells.keys() - {"_start", "_batch"}
    assert solved <= module_of(name).tasks.keys(), "A cell is named after no task."
    assert len(solved) >= 3, f"{name} has fewer than three solutions."


@pytest.mark.timeout(1800)  # The first run installs the app.
async def test_tasks(name, tmp_path):
    tasks, cells, failures = module_of(name).tasks, cells_of(name), {}
    with started(name, tmp_path / "workspace") as app:
        passing = [task.name for task in tasks.values() if not task.failure(app)]
        assert not passing, "These checks pass before anything has been done."
        if not cells:
            return
        async with executor(app, tmp_path / "home") as run:

            async def execute(cell, code):
                answer, failed = await run(code)
                if failed:
                    failures[cell] = answer
                return answer

            await execute("_start", cells.get("_start", "pass"))
            for task in [] if failures else [tasks[each] for each in tasks if each in cells]:
                answer = await execute(task.name, cells[task.name])
                if task.name not in failures and (failure := task.failure(app, answer)):
                    failures[task.name] = f"{failure}\nThe reply was:\n{answer}"
    if failures:
        pytest.fail("\n\n".join(f"{name}/{k}: {v}" for k, v in failures.items()), pytrace=False)
