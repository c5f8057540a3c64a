"""Text and snapshots."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from tabkernel_bridge.browser.frames import Element, if_possible, patience
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Count, Target, command
from tabkernel_bridge.core.selectors import alternatives
from tabkernel_bridge.fields.text import copied_text
from tabkernel_bridge.page import snapshot as outline
from tabkernel_bridge.page.locate import (
    keep_trying,
    locate,
    matches_of,
    selector_for,
    when_rendered,
)
from tabkernel_bridge.page.overview import overview_of
from tabkernel_bridge.page.search import reveal_closed_roots

_ONLY_DRAWN = (
    "This list draws only the items near the view, so there may be more. "
    "smart.paginate(selector) scrolls through them all."
)
_WHOLE_PAGE_MS = 15_000
Phrase = Annotated[str, Field(min_length=1)]


@dataclass(frozen=True)
class View:
    full: bool
    selector: str | None
    style: outline.Style


async def _text_of(call: Call, element: Element) -> str:
    found = await element.agent.textOrSource()
    source = element.sibling(found["handle"])
    if child := (await element.frame.child_owners()).get(source.handle):
        return str(await child.current().agent.text(None))
    text = found["text"] if found["text"] is not None else await copied_text(call.tab, source)
    if text is None:
        call.tab.warn("The editor does not give its whole text, so this is only what it has drawn.")
    return str(found["drawn"] if text is None else text)


async def _lacks_main(call: Call, target: Target) -> bool:
    """Where a page marks no part as its main one, all of it is."""
    return target == "main" and not await keep_trying(call, lambda: matches_of(call, "main"))


async def page_text(tab: Tab) -> str:
    await reveal_closed_roots(tab.scope)
    texts = [await tab.scope.current().agent.text(None)]
    for frame in list(tab.scope.walk())[1:]:
        owner = await if_possible(frame.owner(), patience(frame)) if frame.document else None
        is_shown = await if_possible(owner.agent.isVisible(), patience(frame)) if owner else False
        if is_shown and frame.document:
            text = await if_possible(frame.document.agent.text(None), patience(frame))
            texts.append(text or "")
    return "\n".join(filter(None, texts))


@command(
    "get_text",
    reads=True,
    smart="read",
    keywords="text content extract get value words says inner",
    example='smart.read("h1")',
)
async def read(call: Call, target: Target | None = None) -> str:
    """Return the visible text of an element or of the page. For a field, return its value."""

    async def of_element(element: Element) -> str:
        return await _text_of(call, await when_rendered(element))

    if target is None or await _lacks_main(call, target):
        return await keep_trying(call, lambda: page_text(call.tab))
    return await locate(call, await selector_for(call, target), of_element)


@command(
    "get_all_text",
    reads=True,
    smart="read_all",
    keywords="list every items rows scrape extract texts matches count",
    example='smart.read_all("table tbody tr")',
)
async def read_all(call: Call, target: str) -> list[str]:
    """Return the text of every visible match, in page order. It does not wait for any."""

    async def attempt() -> list[str]:
        shown = [each for each in await matches_of(call, target) if each.shown]
        if len(shown) == 1 and "ref=" not in target and len(alternatives(target)) == 1:
            others = await shown[0].agent.locatorsForAll()
            call.located[target] = {"locators": list(dict.fromkeys([target, *others]))}
        texts = [text for each in shown for text in await each.agent.texts()]
        if len(texts) > 2 and not call.is_step and await shown[0].agent.drawsPart(False):
            call.tab.warn(_ONLY_DRAWN)
        return texts

    return await keep_trying(call, attempt)


async def _rows(call: Call, full: bool, selector: str | None) -> list[outline.Row]:
    if selector is None or await _lacks_main(call, selector):
        return await keep_trying(call, lambda: outline.rows_of(call.tab.scope, None, full))
    return await locate(
        call, selector, lambda found: outline.rows_of(found.frame, found.handle, True)
    )


async def _take(call: Call, view: View) -> str:
    text = outline.render(await _rows(call, view.full, view.selector), view.style)
    call.tab.last_snapshot = view, text
    return text


@command(
    "browser_snapshot",
    awaits_data=True,
    effect="none",
    smart="snapshot",
    timeout=_WHOLE_PAGE_MS,
    keywords="see look outline structure accessibility tree elements refs what page buttons fields",
    example="smart.snapshot(interactive=True)",
)
async def snapshot(
    call: Call,
    selector: str | None = None,
    full: bool = False,
    interactive: bool = False,
    depth: Count | None = None,
    compact: bool = False,
    collapse: bool = False,
    text_only: bool = False,
    max_lines: Count | None = None,
) -> str:
    """Return an outline with lines like `- button "Pay" [ref=e3]`. Act on one with "ref=e3".

    It covers the main content and any dialog or banner; `full` covers the whole page, and
    `selector` one part. `interactive` keeps only what can be acted on, `depth` the first levels,
    `text_only` no bare containers. `compact` puts URLs inline, and `collapse` shortens runs.
    """
    style = outline.Style(interactive, depth, compact, collapse, text_only, max_lines)
    return await _take(call, View(full, selector, style))


@command(
    "get_overview",
    awaits_data=True,
    effect="none",
    smart="overview",
    timeout=_WHOLE_PAGE_MS,
    keywords="short summary brief controls",
    example="smart.overview()",
)
async def overview(
    call: Call,
    selector: str | None = None,
    characters: Annotated[int, Field(ge=200, le=100_000)] = 2500,
) -> str:
    """Return what can be done on the page, or in one part of it, in about that many characters.

    It gives each region's fields, buttons, links, first rows and first words. While a modal dialog
    is open, it covers only that.
    """
    redact = call.shared.secrets.redact
    if selector is None:
        return await keep_trying(
            call, lambda: overview_of(call.tab.scope, None, characters, redact)
        )
    return await locate(
        call, selector, lambda found: overview_of(found.frame, found.handle, characters, redact)
    )


@command(
    "find_in_snapshot",
    awaits_data=True,
    effect="none",
    smart="find",
    timeout=_WHOLE_PAGE_MS,
    keywords="search locate where element ref look for words",
    example='smart.find("email")',
)
async def find(call: Call, query: Phrase | Annotated[list[Phrase], Field(max_length=50)]) -> str:
    """Return the full snapshot's lines that hold the phrase, or one of several."""
    rows = await _rows(call, True, None)
    lines = outline.matching(rows, [query] if isinstance(query, str) else query)
    if not lines:
        call.remarks.note("find matched no line. It takes a phrase, or a list of phrases.")
    return lines


@command(
    "diff_snapshot",
    effect="none",
    timeout=_WHOLE_PAGE_MS,
    keywords="compare changed difference before after",
    example='smart.snapshot()\nsmart.fill("label=Email", "a@b.c")\nbridge.send("diff_snapshot")',
)
async def diff_snapshot(call: Call, baseline: str | None = None) -> str:
    """Return the lines that went (-) and came (+) since `baseline`, or the tab's last snapshot."""
    view, last = call.tab.last_snapshot or (View(False, None, outline.Style()), None)
    if baseline is None and last is None:
        message = "There is no snapshot to compare with."
        raise BrowserError("invalid_argument", message, "Take smart.snapshot() first.")
    return outline.difference(last or "" if baseline is None else baseline, await _take(call, view))
