"""Runs a selector over all the frames of a tab."""

import asyncio
from dataclasses import dataclass
from typing import Any

from tabkernel_bridge.browser.frames import (
    Document,
    Element,
    Frame,
    Moved,
    asking,
    if_possible,
    patience,
)
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.selectors import Step, parse
from tabkernel_bridge.scripts.protocol import MatchMethods
from tabkernel_bridge.scripts.shapes import Count, Locators, Search

# The agent's method and arguments that a sole match will be given next.
Ahead = tuple[Any, ...] | None
_MOST_MISSES = 50


@dataclass(frozen=True)
class FrameMatches:
    frame: Frame
    document: Document
    query: Search
    rank: int
    total: int
    visible: int
    first: int
    shown: bool
    record: Locators | None
    loose: str | None  # The first match in words, if it holds the selector's words only as a part.
    has_rival: bool  # Something here matches a locator of the main frame's match.
    is_clear: bool  # No other frame has a rival to this one's match.

    def element(self, handle: int | None = None) -> Element:
        return Element(self.frame, self.document, handle or self.first)

    @property
    def agent(self) -> MatchMethods:
        methods: MatchMethods = asking(self.document, self.query)
        return methods


async def search(
    tab: Tab,
    selector: str,
    records: str | None = None,
    ahead: Ahead = None,
    acts: str | None = None,
) -> list[FrameMatches]:
    """The frames that have a match. `nth=` counts across frames, so it is applied here."""
    steps = parse(selector)
    scope = _by_ref(tab, int(steps[0].value)) if steps[0].engine == "ref" else None
    run: list[Step] = []
    try:
        if steps[0].strict:
            return await _strictly(tab, scope, steps, records, ahead, acts)
        for step in steps[bool(scope) :]:
            if step.engine != "nth":
                run.append(step)
                continue
            scope, run = await _nth(await _run(tab, scope, run, acts=acts), int(step.value)), []
            if not scope:
                return []
        return await _run(tab, scope, run, records, ahead, acts)
    except Moved:
        if steps[0].engine == "ref":
            await _check_alive(tab, int(steps[0].value))
        raise


async def _strictly(
    tab: Tab,
    scope: Element | None,
    steps: tuple[Step, ...],
    records: str | None,
    ahead: Ahead,
    acts: str | None,
) -> list[FrameMatches]:
    """It stays in one frame, until a step enters another."""
    first, run = steps[0], list[Step]()
    frame = tab.frames.by_id.get(first.value) if first.engine == "frame" else tab.main
    frame = scope.frame if scope else frame
    for step in steps[first.engine in ("ref", "frame") : -1 if _enters(steps[-1]) else None]:
        if not _enters(step):
            run.append(step)
            continue
        if not frame or not (owner := await _run_in(frame, _query(scope, run), True))[0].total:
            return []
        if owner[0].total > 1:
            message = f"The selector of the frame matches {owner[0].total} elements."
            raise BrowserError("ambiguous_selector", message, 'Add " >> nth=0", or .first.')
        frame, scope, run = (await frame.child_owners()).get(owner[0].first), None, []
    query = _query(scope, run, records, acts)
    return [e for e in await _run_in(frame, query, True, ahead) if e.total] if frame else []


def _enters(step: Step) -> bool:
    return step.engine == "enter-frame"


def _query(
    scope: Element | None, steps: list[Step], records: str | None = None, acts: str | None = None
) -> Search:
    return {
        "steps": [each.for_page() for each in steps],
        "owners": [],
        "starts": [0],
        "scope": scope.handle if scope else None,
        "records": records,
        "acts": acts,
    }


def _stale(
    ref: int, why: str = "has left the page, or its list now uses it for another row"
) -> BrowserError:
    return BrowserError(
        "stale_ref",
        f"The element e{ref} {why}.",
        "Take a new smart.snapshot() for current refs, or use role= or text=.",
    )


def _by_ref(tab: Tab, ref: int) -> Element:
    for each in [tab, *tab.browser.tabs.values()]:
        for frame in each.main.walk():
            if frame.document and (handle := frame.document.handle(ref)):
                if each is not tab:
                    raise _stale(ref, f"is in tab {each.id}, not in {tab.id}")
                return Element(frame, frame.document, handle)
    raise _stale(ref) if ref <= tab.browser.numbering.refs else _stale(ref, "was in no snapshot")


async def _check_alive(tab: Tab, ref: int) -> None:
    element = _by_ref(tab, ref)
    if await if_possible(element.agent.isVisible()) is not None:
        return
    error = _stale(ref)
    if twin := await if_possible(element.agent.lookAlikeOf()):
        new_ref = element.document.ref(twin["handle"])
        error.message += f" There is now {twin['description']} [ref={new_ref}]."
        error.details["near_matches"] = [
            {"selector": f"ref={new_ref}", "ref": new_ref, "description": twin["description"]}
        ]
    raise error


async def _nth(matches: list[FrameMatches], index: int) -> Element | None:
    index += sum(each.total for each in matches) if index < 0 else 0
    for each in matches:
        if 0 <= index < each.total:
            return each.element(await each.agent.pick(index))
        index -= each.total
    return None


async def _run(
    tab: Tab,
    scope: Element | None,
    steps: list[Step],
    records: str | None = None,
    ahead: Ahead = None,
    acts: str | None = None,
) -> list[FrameMatches]:
    query = _query(scope, steps, records, acts)
    frame = scope.frame if scope else tab.scope
    if scope and scope.document is not frame.document:
        raise Moved
    found = [each for each in await _run_in(frame, query, True, ahead) if each.total]
    best = max((each.rank for each in found if each.visible), default=None)
    best = best or max((each.rank for each in found), default=0)
    return [each for each in found if each.rank == best]


async def _run_in(
    frame: Frame, query: Search, shown: bool, ahead: Ahead = None
) -> list[FrameMatches]:
    document = frame.current()
    is_alone = not frame.children or all(each["strict"] for each in query["steps"])
    children = {} if is_alone else await frame.child_owners()
    query = query | {"owners": list(children)}
    count = await _count(document, query, ahead if is_alone else None)
    if ahead and "next" in count:
        document.answered = (ahead[0], count["first"], *ahead[1:]), count["next"]
    if is_checked := bool(children and count["record"] and not frame.parent):
        ways = count["record"]["locators"] if count["record"] else []
        query = query | {"rivals": [[step.for_page() for step in parse(each)] for each in ways]}
    inside = [
        if_possible(
            _run_in(
                child, query | {"starts": way["starts"], "scope": None}, shown and way["visible"]
            ),
            patience(child),
        )
        for child, way in zip(children.values(), count["frames"], strict=True)
        if way["starts"]
    ]
    others = [each for found in await asyncio.gather(*inside) for each in found or ()]
    is_clear = is_checked and len(others) + 1 == len([*frame.walk()])
    is_clear = is_clear and not any(each.has_rival for each in others)
    visible = count["visible"] if shown else 0
    here = FrameMatches(
        frame,
        document,
        query,
        count["rank"],
        count["total"],
        visible,
        count["first"],
        shown,
        count["record"],
        count["loose"],
        count["has_rival"],
        is_clear,
    )
    return [here, *others]


async def _count(document: Document, query: Search, ahead: Ahead) -> Count:
    """A dozing frame has not changed, so what it lacked it still lacks."""
    # A state, such as being checked, can change without a mutation.
    is_by_state = any(
        each["states"] or each.get("inner") or each["engine"] == "visible" or ":" in each["value"]
        for each in query["steps"]
    )
    if not document.is_dozing or ahead or query["owners"] or is_by_state:
        return await document.agent.count(query, ahead)
    if (key := repr(query)) in document.misses:
        return document.misses[key]
    count = await document.agent.count(query, None)
    if not count["total"] and len(document.misses) < _MOST_MISSES:
        document.misses[key] = count
    return count


async def reveal_closed_roots(frame: Frame) -> None:
    """Markup can make closed shadow roots without calling anything that we hook."""
    document = frame.current()
    if document.searched_for_roots:
        return
    document.searched_for_roots = True
    remote = {"objectId": (await document.run("() => document"))["objectId"]}
    try:
        markup = await document.send("DOM.getOuterHTML", remote | {"includeShadowDOM": True})
        if 'shadowrootmode="closed"' not in markup["outerHTML"]:
            return
        tree = await document.send("DOM.describeNode", remote | {"depth": -1, "pierce": True})
    finally:
        document.session.post("Runtime.releaseObject", remote)
    pending = [tree["node"]]
    while pending:
        node = pending.pop()
        pending += [*node.get("children", ()), *node.get("shadowRoots", ())]
        if node.get("shadowRootType") == "closed":
            await document.run_on_node("(root) => agent.adoptRoot(root)", node["backendNodeId"])
