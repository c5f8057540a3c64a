"""The short overview or snapshot that is added to a reply, unless the page is too slow."""

import contextlib
from collections import Counter
from collections.abc import Callable, Coroutine
from typing import Any

from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.misspellings import lookup
from tabkernel_bridge.page.overview import overview_of
from tabkernel_bridge.page.snapshot import Row, Style, around, render, rows_of

_STYLE = Style(compact=True, max_lines=14)
_LINE_CHARACTERS = 110
_OVERVIEW_CHARACTERS = 1400
_SECONDS = 2


async def _look(
    shared: Shared, tab_id: str, text_of: Callable[[Tab], Coroutine[Any, Any, str]]
) -> str:
    browser = shared.browsers.running_browser
    tab = browser.tabs.get(tab_id) if browser else None
    with contextlib.suppress(BrowserError):
        shared.policy.check_command(lookup("smart", "snapshot").names)
        if tab and not tab.main.navigation:
            return await if_possible(text_of(tab), _SECONDS) or ""
    return ""


async def first_look(shared: Shared, tab_id: str, known: Counter[str] | None = None) -> str:
    """What can be done on a page that the caller has not seen."""
    redact = shared.secrets.redact
    return await _look(
        shared,
        tab_id,
        lambda tab: overview_of(tab.main, None, _OVERVIEW_CHARACTERS, redact, known),
    )


def _refs_in(error: BrowserError) -> list[str]:
    matches = error.details.get("candidates") or error.details.get("near_matches") or []
    return [error.details["ref"]] if "ref" in error.details else [each["ref"] for each in matches]


async def _scene(tab: Tab, refs: list[str]) -> list[Row]:
    document = tab.main.current()
    handles = [handle for ref in refs if (handle := document.handle(int(ref[1:])))]
    found = await document.agent.scene(handles[0] if handles else 0)
    lineage = [*refs[:1], *map(document.ref, found["lineage"])]
    rows = await rows_of(tab.main, found["modal"] or None, bool(lineage))
    shown = {row.ref for row in rows}
    return around(rows, [ref for ref in lineage if ref in shown][:1] + refs[1:2])


async def surroundings(shared: Shared, tab_id: str, error: BrowserError) -> str:
    """A short snapshot around the target, its nearest matches, or the dialog or form in use."""

    async def text_of(tab: Tab) -> str:
        target = error.details.get("ref")
        rows = [
            row._replace(url="", states=[*row.states, *["target"] * (row.ref == target)])
            for row in await _scene(tab, _refs_in(error))
        ]
        lines = shared.secrets.redact(render(rows, _STYLE)).splitlines()
        return "\n".join(
            line[:_LINE_CHARACTERS] + "…" * (len(line) > _LINE_CHARACTERS) for line in lines
        )

    return await _look(shared, tab_id, text_of)
