"""Extends a frame's locators so that they are unique in the whole tab."""

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.selectors import alternatives, parse, with_whole_rows
from tabkernel_bridge.page.search import search
from tabkernel_bridge.scripts.shapes import Locators


async def located(
    tab: Tab, element: Element, record: Locators, given: str, reading: bool, is_clear: bool = False
) -> Params:
    """`given` is the caller's own selector, which has just matched the element alone.

    `is_clear` says that no other frame has a match for any of the record's locators.
    """
    locators: list[str] = record["locators"]
    if tab.main.children and not is_clear:
        locators = await _across_frames(tab, element, locators)
    own = [] if len(alternatives(given)) > 1 or parse(given)[0].engine == "ref" else [given]
    # Where the caller named a row, another way might lead to the same place in another row.
    if own and (rows := _row_texts(given)):
        locators = [each for each in locators if rows <= _row_texts(each)]
        own = [whole] if await _is_alone(tab, element, whole := with_whole_rows(given)) else own
    ordered = [*own, *locators] if reading else [*locators, *own]
    if not ordered and record["position"]:  # A guess beside other locators, so only without them.
        ordered = await _across_frames(tab, element, [record["position"]])
    return {**record, "locators": list(dict.fromkeys(ordered))}


def _row_texts(selector: str) -> set[str]:
    return {step.value for step in parse(selector) if step.engine == "has-text"}


async def _across_frames(tab: Tab, element: Element, locators: list[str]) -> list[str]:
    kept: list[str] = []
    shared: list[str] = []
    for locator in locators:
        (kept if await _is_alone(tab, element, locator) else shared).append(locator)
    if shared and element.frame.parent:
        owner = await element.frame.owner()
        record = await owner.agent.record(False)
        outer = await _across_frames(
            tab, owner, record["locators"] or [record["position"] or "iframe"]
        )
        inside = [f"{way} >> {locator}" for way in outer[:2] for locator in shared[:2]]
        kept += [each for each in inside if await _is_alone(tab, element, each)]
    return kept


async def _is_alone(tab: Tab, element: Element, locator: str) -> bool:
    matches = await search(tab, locator)
    seen = [each for each in matches if each.visible] or matches
    return [(each.frame, each.visible or each.total) for each in seen] == [(element.frame, 1)]
