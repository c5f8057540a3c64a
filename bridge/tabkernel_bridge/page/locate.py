"""Waits for the one element that a selector means, and says why if there is none."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tabkernel_bridge.browser.frames import Element, Frame, Moved, if_possible, patience
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.selectors import STRICT, alternatives, parse
from tabkernel_bridge.page.locators import located
from tabkernel_bridge.page.search import Ahead, FrameMatches, reveal_closed_roots, search
from tabkernel_bridge.scripts.shapes import Candidate, Point

T = TypeVar("T")

_MOST_CANDIDATES = 6
_SHORTEST_PAUSE = 0.02
_SECONDS_TO_EXPLAIN = 2
_FOR_A_SELECTOR = (
    'Use one of the selectors listed, or add " >> nth=0". smart.read_all reads every match.'
)
_FOR_A_LOCATOR = "Add exact=True, .first or .filter(visible=True), or give page.locator a ref."
_REMEDIES = {
    "covered": "Close or answer what covers it first. smart.snapshot() shows it.",
    "inert": "Close or answer the dialog that is open first.",
    "not visible": "Open the menu, tab or section that holds it first.",
    "disabled": "Fill in or choose what the page needs before it enables this.",
    "read-only": "Click it and use the picker that opens, if there is one.",
    "without an option": "Choose one of the options listed, by its text or its value.",
    "a list whose": "Choose another option.",
    "still moving": "Wait for it with a longer timeout, or click a point: smart.click((x, y)).",
}


class Obstacle(Exception):
    """Why an element cannot be used yet, such as "disabled". It may pass."""


async def keep_trying(call: Call, attempt: Callable[[], Awaitable[T]]) -> T:
    """Repeat until the call's time is up, then raise the last Obstacle or Moved."""
    while True:
        await call.yield_to_person(call.tab.id)
        began = time.monotonic()
        try:
            return await attempt()
        except (Obstacle, Moved):
            now = time.monotonic()
            if now >= call.deadline.at:
                call.deadline.allow(_SECONDS_TO_EXPLAIN)
                raise
        # On a large page, searching must leave the page time to make progress.
        await asyncio.sleep(min(max(_SHORTEST_PAUSE, now - began), call.deadline.at - now))
        call.tab.check_usable()


async def matches_of(call: Call, selector: str) -> list[FrameMatches]:
    """The matches of the first alternative that has any."""
    for position, each in enumerate(alternatives(selector)):
        if matches := await _search(call, each):
            if position:
                call.remarks.healed.append(each)
            return matches
    return []


async def is_shown(call: Call, selector: str) -> bool:
    return any(each.visible for each in await if_possible(matches_of(call, selector)) or ())


def _sole(matches: list[FrameMatches]) -> Element | None:
    seen = [each for each in matches if each.visible] or matches
    return seen[0].element() if sum(each.visible or each.total for each in seen) == 1 else None


async def _best_alternative(call: Call, choices: tuple[str, ...]) -> tuple[list[FrameMatches], str]:
    """The first, if it names one element. Otherwise the others, but only if they agree."""
    first = await _search(call, choices[0])
    if _sole(first) and first[0].visible:
        return first, choices[0]
    found = {each: await _search(call, each) for each in choices[1:]}
    sole = {each: matches for each, matches in found.items() if _sole(matches)}
    sole = {each: matches for each, matches in sole.items() if any(m.visible for m in matches)} or (
        {} if first else sole
    )
    if not sole:
        return first, choices[0]
    # A text locator finds the words inside the button that the others find.
    voters = [each for each in sole if not each.startswith("text=")] or list(sole)
    if len({_sole(sole[each]) for each in voters}) > 1:
        raise await _ambiguous(" || ".join(voters), [m for each in voters for m in sole[each]])
    return sole[voters[0]], voters[0]


async def _search(
    call: Call, selector: str, records: str | None = None, ahead: Ahead = None
) -> list[FrameMatches]:
    matches = await search(call.tab, selector, records, ahead, call.acts_by)
    unsearched = [
        f for f in call.tab.main.walk() if f.document and not f.document.searched_for_roots
    ]
    if matches or not unsearched:
        return matches
    await asyncio.gather(*(if_possible(reveal_closed_roots(f), patience(f)) for f in unsearched))
    return await search(call.tab, selector, records, acts=call.acts_by)


async def _sole_live(matches: list[FrameMatches]) -> Element | None:
    """The one match that is innermost, is not behind a dialog, and can take the action."""

    async def is_live(frame: Frame) -> bool:
        return not frame.parent or (
            await (await frame.owner()).agent.isLive() and await is_live(frame.parent)
        )

    live = [
        each.element(handle)
        for each in matches
        if await is_live(each.frame)
        for handle in await each.agent.meant()
    ]
    return live[0] if len(live) == 1 else None


async def sole_match(call: Call, selector: str) -> Element | None:
    """The element that an action would take now."""
    matches = await _search(call, selector)
    if selector.startswith(STRICT):
        return matches[0].element() if matches and matches[0].total == 1 else None
    visible = [each for each in matches if each.visible]
    return await _sole_live(visible) if sum(e.visible for e in visible) > 1 else _sole(matches)


async def locate(
    call: Call, selector: str, prepare: Callable[[Element], Awaitable[T]], ahead: Ahead = None
) -> T:
    """What `prepare` makes of the element, once it stops raising Obstacle."""
    matches: list[FrameMatches] = []
    choices = alternatives(selector)
    about: dict[str, str] = {}
    was_blocked = False  # Then a looser match in a dialog may be the one that is meant.

    async def attempt() -> T:
        nonlocal matches, was_blocked
        if len(choices) > 1:
            matches, used = await _best_alternative(call, choices)
        else:
            records = None if selector in call.located else call.records
            matches = await _search(call, selector, records, None if was_blocked else ahead)
            used = choices[0]
        if (is_strict := parse(used)[0].strict) and matches and matches[0].total > 1:
            raise await _ambiguous(selector, matches)
        visible = [each for each in matches if each.visible]
        are_twins = sum(each.visible for each in visible) > 1
        live = await _sole_live(visible) if are_twins or (was_blocked and not is_strict) else None
        if are_twins and not live:
            raise await _ambiguous(selector, visible)
        if not visible and sum(each.total for each in matches) != 1:
            raise Obstacle("not visible")
        match = (visible or matches)[0]
        element = live or match.element()
        has_healed = used != choices[0]
        record = (
            await element.agent.record(call.records == "reading")
            if (live or has_healed) and call.records
            else match.record
        )
        if record:
            reading = call.records == "reading"
            is_clear = match.is_clear and record is match.record
            found = await located(call.tab, element, record, selector, reading, is_clear)
            call.note_located(selector, found)
        was_blocked = True
        try:
            prepared = await prepare(element)
        except Obstacle:
            about["ref"] = element.ref
            raise
        if match.loose and not call.is_step:
            call.remarks.loose[used] = await element.agent.described() if live else match.loose
        if has_healed:
            call.remarks.healed.append(used)
        return prepared

    try:
        return await keep_trying(call, attempt)
    except (Obstacle, Moved) as error:
        if not matches:
            raise await not_found(call, selector) from None
        obstacle = str(error) or "replaced by the page each time it is found"
    total, closed = sum(each.total for each in matches), ""
    subject = (
        f"All {total} matches of {selector!r} are"
        if total > 1 and not any(m.visible for m in matches)
        else f"{selector!r} is"
    )
    if obstacle == "not visible" and (
        opener := await if_possible(matches[0].element().agent.openerOfHidden())
    ):
        closed = (
            f" It is in a closed part, after:{_listing([_candidate(matches[0].frame, opener)])}"
        )
    remedy = next((text for start, text in _REMEDIES.items() if obstacle.startswith(start)), None)
    raise BrowserError(
        "element_not_actionable",
        f"{subject} {obstacle} (waited {call.deadline.ms:g} ms).{closed}",
        remedy or "Look at smart.screenshot(), and act on what is really on top.",
        obstacle=obstacle,
        **about,
    )


async def selector_for(call: Call, target: str | tuple[float, float]) -> str:
    """For commands that need an element: a point stands for the one that lies there."""
    if isinstance(target, str):
        return target
    element = await element_at(call, target)
    await note_target(call, target, element)
    return f"ref={element.ref}"


async def note_target(call: Call, target: object, element: Element) -> None:
    """Record an element that no selector named. A place on a canvas stays a point."""
    reading = call.records == "reading"
    if call.records and not (record := await element.agent.record(reading))["is_surface"]:
        found = await located(call.tab, element, record, f"ref={element.ref}", reading)
        call.note_located(target, found)


async def element_at(call: Call, target: tuple[float, float]) -> Element:
    frame, point = call.tab.main, Point(x=target[0], y=target[1])
    while found := await frame.current().agent.at(point):
        if not (child := (await frame.child_owners()).get(found["handle"])):
            return Element(frame, frame.current(), found["handle"])
        frame, point = child, found["inside"]
    message = f"There is no element at {target}."
    raise BrowserError("element_not_found", message, "Points are CSS pixels in the viewport.")


async def when_rendered(element: Element) -> Element:
    if not await element.agent.isRendered():
        raise Obstacle("not visible")
    return element


async def when_visible(element: Element) -> Element:
    if not await element.agent.isVisible():
        raise Obstacle("not visible")
    return element


def _candidate(frame: Frame, found: Candidate) -> Params:
    """A selector from the page is unique only in its own frame, but a ref always is."""
    ref = frame.current().ref(found["handle"])
    alone = frame.parent is None and not frame.children
    selector = found["selector"] if alone and found["selector"] else f"ref={ref}"
    return {"selector": selector, "ref": ref, "description": found["description"]}


def _listing(candidates: list[Params]) -> str:
    return "".join(f"\n  {each['selector']}  {each['description']}" for each in candidates)


async def _ambiguous(selector: str, matches: list[FrameMatches]) -> BrowserError:
    candidates = [
        _candidate(each.frame, found | {"description": found["description"] + found["within"]})
        for each in matches
        for found in await each.agent.candidates()
    ][:_MOST_CANDIDATES]
    is_strict = selector.startswith(STRICT)
    count = sum(each.total if is_strict else each.visible for each in matches)
    what = "elements" if is_strict else "visible elements"
    return BrowserError(
        "ambiguous_selector",
        f"{selector!r} matches {count} {what}:{_listing(candidates)}",
        _FOR_A_LOCATOR if is_strict else _FOR_A_SELECTOR,
        count=count,
        candidates=candidates,
    )


async def not_found(call: Call, selector: str) -> BrowserError:
    steps = parse(alternatives(selector)[0])
    worded = [each for each in steps if each.value and each.engine not in ("nth", "visible")]
    step = (worded or steps)[-1]
    words, role = step.name or step.value, step.value if step.engine == "role" else None
    if step.engine == "css":  # The names in it say more than its tags and punctuation.
        words = " ".join(re.findall(r"""[#.='"]([\w -]+)""", words)) or words

    async def near_in(frame: Frame) -> list[Params]:
        return [
            _candidate(frame, each) for each in await frame.current().agent.nearMatches(words, role)
        ]

    frames = [if_possible(near_in(frame), 1) for frame in call.tab.main.walk()]
    near = [each for found in await asyncio.gather(*frames) for each in found or ()][:3]
    plain_words = step.engine == "css" and re.fullmatch(r"[A-Z][\w ]*", step.value)
    return BrowserError(
        "element_not_found",
        f"Nothing matches {selector!r} (waited {call.deadline.ms:g} ms)."
        + (f" Nearest:{_listing(near)}" if near else ""),
        ("A bare selector is CSS; to match words, begin it with text=. " if plain_words else "")
        + "smart.find(words) searches the whole page and gives refs.",
        near_matches=near,
    )
