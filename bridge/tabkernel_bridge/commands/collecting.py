"""Scrolling to an item of a list, and reading the items on show."""

from typing import Annotated, Any

from pydantic import Field

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.tables import read_table, records
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Count, command
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import ask_page, element_for
from tabkernel_bridge.page.grids import truncated_reason
from tabkernel_bridge.page.locate import (
    locate,
    matches_of,
    not_found,
    when_visible,
)

_MOST_SCROLLS = 500
_SCROLL_SHARE = 0.8


@command(
    "scroll_to",
    smart="scroll_to",
    acts=True,
    effect="changes",
    keywords="infinite lazy virtual list until appears find far down",
    example='smart.scroll_to("text=Done")',
)
async def scroll_to(call: Call, target: str, container: str | None = None) -> Outcome:
    """Scroll the page or `container` until an element exists, and bring it into view."""
    pane = await element_for(call, container) if container else None

    async def scroll(top: float | None) -> Params:
        document = pane.document if pane else call.tab.scope.current()
        async with Action(call) as action:
            call.deadline.restart()
            await action.begin()
            await document.agent.scrollPage(top, pane.handle if pane else None)
            await action.settle()
        call.outcomes.append(action.outcome | {"changes": ""})
        return dict(await document.agent.scrollPage(None, pane.handle if pane else None))

    place = await scroll(None)
    passed_over = place["top"] > 0  # A virtual list has let go of what is above.
    for _ in range(_MOST_SCROLLS):
        if any(each.visible for each in await matches_of(call, target)):
            await call.step(
                "browser_scroll", f"ref={(await locate(call, target, when_visible)).ref}"
            )
            return call.joined(scrolled_to=target)
        before, place = place, await scroll(place["top"] + place["height"] * _SCROLL_SHARE)
        if place["top"] <= before["top"]:
            if not passed_over:
                break
            place, passed_over = await scroll(0), False
    error = await not_found(call, target)
    error.message = f"Nothing matches {target!r}, after scrolling to {place['top']} pixels."
    error.suggestion = "If a pane scrolls and not the page, name it as container."
    raise error


def _cut(value: Any, length: int) -> Any:
    return value[:length] if isinstance(value, str) else value


@command(
    "extract",
    smart="extract",
    acts=True,
    reads=True,
    effect="none",
    keywords="scrape items list results posts products cards auto fields",
    example='smart.extract("table")["items"]',
)
async def extract(
    call: Call,
    selector: str | None = None,
    fields: Annotated[list[str], Field(max_length=100)] | None = None,
    auto: bool = False,
    max_items: Count = 100,
    max_field_length: Count = 500,
) -> Outcome:
    """Read each match of `selector` as one of `items`, or with `auto` the page's repeated group.

    `fields` are title, url, author, date, tags, text, image, column_N, or part of a class name.
    A table is keyed by its headers.
    """
    if bool(selector) == auto:
        raise BrowserError(
            "invalid_argument", "Give either a selector or auto.", "Try auto=True first."
        )
    if not (selector := selector or await ask_page(call, lambda agent: agent.mainGroup())):
        message = "The page has no group of three or more like elements."
        raise BrowserError("element_not_found", message, "Pass a selector, or use smart.read().")
    table = await read_table(call, selector, lambda agent: agent.readItems(max_items, fields))
    assert table
    whole = records(table)
    items = [
        {k: v if k in ("url", "image") else _cut(v, max_field_length) for k, v in each.items()}
        for each in whole
    ]
    if reason := truncated_reason(table, max_items, "max_items"):
        call.tab.warn(reason)
    if items != whole:
        call.tab.warn(f"Some values were cut at {max_field_length} characters.")
    mode = "auto" if auto else "selector"
    return call.joined(
        mode=mode, selector=selector, fields=table["columns"], count=len(items), items=items
    )
