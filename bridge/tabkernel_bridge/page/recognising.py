"""In a replay, checks that an element is the recorded one, and else looks for that one."""

import contextlib
import re
import time
from collections.abc import Awaitable, Callable

from tabkernel_bridge.browser.frames import Element, Moved, if_possible, patience
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError, letters
from tabkernel_bridge.core.selectors import alternatives, parse
from tabkernel_bridge.page.locate import Obstacle, keep_trying, sole_match
from tabkernel_bridge.page.locators import located
from tabkernel_bridge.recording.format import Fingerprint
from tabkernel_bridge.recording.likeness import clear_winner, is_a_neighbour, same_field, same_name
from tabkernel_bridge.recording.plan import SUBMIT
from tabkernel_bridge.scripts.conventions import WAIT

_REMEDY = "If that is the right element, use it yourself and call smart.repair_skill."


async def recognised_selector(call: Call, selector: str) -> str:
    """The selector itself, or a ref for the element that it used to mean."""
    if len(alternatives(selector)) > 1:
        return selector
    scope, _, asked = selector.rpartition(" >> ")
    last = parse(selector)[-1]
    words = last.name or (last.value if last.engine in ("text", "label") else "")
    found = await recognised(call, asked, words, lambda: sole_match(call, selector), scope)
    return f"ref={found.ref}" if found else selector


async def recognised(
    call: Call,
    asked: str,
    words: str,
    find: Callable[[], Awaitable[Element | None]],
    scope: str = "",
) -> Element | None:
    """The element to use in place of the one that `find` gives or lacks. None if there is no other.

    `words` are those by which `find` looks.
    """
    replaying, number = call.replaying, call.planned
    index = replaying.index_of(number, asked) if replaying else None
    if not replaying or index is None:
        return None
    planned = replaying.plan[number].elements[index]
    if not (known := planned.fingerprint) or not planned.asked:
        return None
    is_by_name = asked == SUBMIT or (bool(words) and letters(words) == letters(known.name))
    began, impostor = time.monotonic(), None

    async def attempt() -> Element | None:
        nonlocal impostor
        found = await find()
        seen = found and Fingerprint(**await found.agent.fingerprint())
        if seen and same_name(known.name, seen.name) and same_field(known, seen):
            return None
        if not seen and time.monotonic() - began < min(WAIT.late_element, call.timeout / 2000):
            raise Obstacle
        others = await _candidates(call, known, scope)
        if seen and not _is_impostor(known, seen, others, is_by_name):
            replaying.guard.has_healed |= not same_name(known.name, seen.name)
            return None
        impostor = seen
        best = clear_winner(known, others, bool(scope), planned.heals == "by_id")
        if not best or (planned.heals == "never" and best[0] != found):
            raise Obstacle
        return best[0]

    element = None
    with contextlib.suppress(Obstacle, Moved):
        if not (element := await keep_trying(call, attempt)):
            return None
    if not element:
        if impostor:
            message = (
                f"It found {_described(impostor)}, and the recording used {_described(known)}."
            )
            raise BrowserError("check_failed", message, _REMEDY)
        return None
    record = await located(call.tab, element, await element.agent.record(False), "ref=e0", False)
    replaying.healed[number, index], replaying.guard.has_healed = record, True
    call.remarks.healed.append(next(iter(record["locators"]), f"ref={element.ref}"))
    call.deadline.restart()
    return element


def _is_impostor(
    known: Fingerprint,
    seen: Fingerprint,
    others: list[tuple[Element, Fingerprint]],
    is_by_name: bool,
) -> bool:
    """Whether the selector now matches another element than it did."""
    has_moved = not same_field(known, seen) and any(same_field(known, e) for _, e in others)
    is_renamed = is_by_name and not same_name(known.name, seen.name)
    return is_renamed or is_a_neighbour(known, seen) or (bool(known.field) and has_moved)


async def _candidates(
    call: Call, known: Fingerprint, scope: str
) -> list[tuple[Element, Fingerprint]]:
    holder = await sole_match(call, scope) if scope else None
    if scope and not holder:
        return []
    is_frame = holder and holder.handle in await holder.frame.child_owners()
    if holder and is_frame:
        frames, holder = [(await holder.frame.child_owners())[holder.handle]], None
    else:
        frames = [holder.frame] if holder else [*call.tab.scope.walk()]
    found = []
    for frame in frames:
        if document := frame.document:
            asking = document.agent.fingerprintsLike(
                known.for_page(), holder.handle if holder else None
            )
            for handle, each in await if_possible(asking, patience(frame)) or ():
                found.append((Element(frame, document, handle), Fingerprint(**each)))
    return found


def _described(element: Fingerprint) -> str:
    name = re.sub(r"=.*", "", element.field)
    return f"the {element.kind} {element.name!r}" + f" (name={name})" * bool(name)
