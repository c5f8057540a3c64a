"""Lists that run over pages or load as they scroll."""

import contextlib
from typing import Annotated, Any

from pydantic import Field

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.tables import ask_matches, read_table, records
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Count, command
from tabkernel_bridge.macros.parts import click, confirm, element_in, responded
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import ask_page, element_for
from tabkernel_bridge.page.grids import truncated_reason
from tabkernel_bridge.page.locate import (
    Obstacle,
    keep_trying,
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
            call.restart_clock()
            await action.begin()
            await document.call("scrollPage", top, pane and pane.handle)
            await action.settle()
        call.outcomes.append(action.outcome | {"changes": ""})
        return dict(await document.call("scrollPage", None, pane and pane.handle))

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


async def _go_on(call: Call, control: Params) -> Outcome:
    if "url" in control:
        return dict(await call.step("browser_navigate", control["url"]))
    return await click(call, element_in(call.tab.scope, control["handle"]))


@command(
    "next_page",
    smart="next_page",
    acts=True,
    effect="changes",
    keywords="pagination following older results",
    example='smart.next_page()["next_page_detected"]',
)
async def next_page(call: Call) -> Outcome:
    """Go to the next page of a list. `next_page_detected` says by what its control was known."""
    previous_url, control = call.tab.url, await ask_page(call, "nextControl")
    if not control or control["disabled"]:
        raise BrowserError(
            "element_not_actionable" if control else "element_not_found",
            "The Next control is disabled." if control else "No way to a next page was found.",
            "This may be the last page. Otherwise click its control by a selector.",
        )
    before = await ask_page(call, "text", None)
    if not responded(await _go_on(call, control)):

        async def changed() -> bool:
            return bool(await call.tab.scope.current().call("text", None) != before)

        await confirm(
            call, changed, "The Next control changed nothing", "This may be the last page."
        )
    return call.joined(previous_url=previous_url, next_page_detected=control["way"])


async def _changed_items(call: Call, selector: str, before: list[str]) -> list[str]:
    """The page has settled, but its rows may come by a way that settling does not follow."""

    async def attempt() -> list[str]:
        found = [
            text for each in await matches_of(call, selector) for text in await each.ask("texts")
        ]
        if found in (before, []):
            raise Obstacle
        return found

    with contextlib.suppress(Obstacle, Moved):
        return await keep_trying(call, attempt)
    return before


@command(
    "paginate",
    smart="paginate",
    acts=True,
    reads=True,
    effect="changes",
    keywords="collect every pages results scrape next loop rows",
    example='smart.paginate("table tr", max_pages=1)["items"]',
)
async def paginate(
    call: Call, selector: str, max_pages: Count = 5, max_items: Count = 100
) -> Outcome:
    """Collect the text of a selector's matches as `items`, page after page.

    `stopped` is last_page, loop, max_pages or max_items, and `has_more` whether a limit cut it
    short.
    """
    shown: list[str] = await ask_matches(call, selector, "texts")
    items, seen, stopped = list(shown), {tuple(shown)}, ""
    while not stopped:
        control = await ask_page(call, "nextControl")
        if len(items) > max_items:
            stopped = "max_items"
        elif not control or control["disabled"]:
            stopped = "last_page"
        elif len(items) == max_items or len(seen) == max_pages:
            stopped = "max_items" if len(items) == max_items else "max_pages"
        else:
            await _go_on(call, control)
            before, shown = shown, await _changed_items(call, selector, shown)
            if tuple(shown) in seen:
                stopped = "loop"
            else:  # "Load more" keeps what was there.
                items += shown[len(before) :] if shown[: len(before)] == before else shown
                seen.add(tuple(shown))
    if has_more := stopped.startswith("max"):
        call.tab.warn(f"There is more, but {stopped} was reached.")
    items = items[:max_items]
    return call.joined(
        items=items, pages=len(seen), total_items=len(items), has_more=has_more, stopped=stopped
    )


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
    if not (selector := selector or await ask_page(call, "mainGroup")):
        message = "The page has no group of three or more like elements."
        raise BrowserError("element_not_found", message, "Pass a selector, or use smart.read().")
    table = await read_table(call, selector, "readItems", max_items, fields)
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
