"""Lets an action leave work running that is expected to change nothing, and finishes that later."""

import time
from typing import Any

from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.tab_state import Leftover, PutOff
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command
from tabkernel_bridge.core.selectors import alternatives
from tabkernel_bridge.page import comparing
from tabkernel_bridge.page.locate import sole_match
from tabkernel_bridge.page.settling import Settling
from tabkernel_bridge.scripts.shapes import Settled


def may_leave_work(call: Call, command: Command) -> bool:
    if command.variables and not call.is_edit:  # It enters a value, and sends it at once.
        return False
    if call.is_step:
        return call.is_edit
    if call.replaying and call.planned in call.replaying.plan:
        return True
    origin = call.remarks.origin
    return bool(origin and (origin.is_discarded or origin.method))


async def finish_unless_apart(call: Call, command: Command, values: dict[str, Any]) -> None:
    """Before a command, unless what it does cannot depend on that work."""
    if not (left := call.tab.aftermath.leftover):
        return
    if call.tab.turn.locked() and not (command.acts or call.is_step):  # Another's is under way.
        return
    if command.acts and not command.recorded:  # Its steps decide.
        return
    gives_input = command.acts and command.effect != "none" and command.needs == "page"
    if gives_input and await _is_apart(call, left, values.get("target")):
        call.overlapped_timers = left.timers
    else:
        # A button has its own check of the fields, which can keep a form from being sent.
        await finish_leftover(call, checks_fields=not gives_input)


async def _is_apart(call: Call, left: Leftover, target: object) -> bool:
    """A timer may unlock a button or take a value unseen, and a reply may redraw a list."""
    is_field = call.is_edit and call.acts_by in ("text", "choice")
    if left.timers and (left.is_of_edit or call.acts_by != "click"):
        return False
    if left.guesses_replies and not is_field:
        return False
    handle = None
    if target is not None:
        selector = alternatives(target)[0] if isinstance(target, str) else ""
        element = await if_possible(sole_match(call, selector)) if selector else None
        if not element or element.document is not left.document:
            return False
        handle = element.handle
    place = await if_possible(left.document.agent.placeInPage(handle))
    if not place or place["has_changed"]:
        return False
    return place["is_new_choice"] if left.timers else not place["in_row"]


async def conclude(call: Call, outcome: dict[str, Any]) -> None:
    """After an action. An outcome that is read gets what the steps of its macro have left."""
    if call.overlapped_timers and not any(outcome[e] for e in ("changes", "events", "writes")):
        call.browser.habits.note_timers(dict.fromkeys(call.overlapped_timers, False))
        message = "The click changed nothing and sent nothing. The page may not have been ready."
        raise BrowserError("action_error", message, "Look at the page, then click again.")
    if call.page and call.tab.aftermath.leftover and not (call.may_leave_work or call.is_step):
        await finish_leftover(call)
        outcome["warnings"] += call.tab.notices.take_warnings()


async def finish_leftover(call: Call, checks_fields: bool = True) -> None:
    """What the work has done after all is told in warnings."""
    tab = call.tab
    if not (left := tab.aftermath.leftover):
        return
    try:
        if left.document is tab.main.document and not (tab.dialog or tab.crashed):
            await _finish(call, left, checks_fields)
    finally:
        drop_leftover(tab)


def drop_leftover(tab: Tab) -> None:
    left, tab.aftermath.leftover = tab.aftermath.leftover, None
    if left and left.document is tab.main.document and not tab.dialog:
        left.document.post("end")


async def _finish(call: Call, left: Leftover, checks_fields: bool) -> None:
    tab, reports = call.tab, list[Settled]()
    settling = Settling(
        call, False, lambda it, said: reports.extend([said] * (it is left.document))
    )
    settling.began_at = settling.requests_from = left.began_at
    left.document.post("adopt", "leftover")
    if pending := await settling.run():
        tab.warn(pending)
    call.deadline.restart()
    if not reports or left.document is not tab.main.document:
        return
    last = reports[-1]
    tab.browser.habits.note_timers(last["timers"])
    if not all(last["timers"].values()) or last["replies"][-1:] != left.replies:
        for evidence in left.evidence:
            evidence.clear()
    known = [*tab.aftermath.shown_errors, *tab.aftermath.usual_errors]
    errors = [e["name"] for e in last["changes"] if e.get("is_error") and e["name"] not in known]
    if errors:
        tab.aftermath.shown_errors += errors
        tab.aftermath.late_error = f"After {left.step} the page shows an error: {errors[0]!r}"
        tab.warn(tab.aftermath.late_error)
    if kind := last["put_off"]:
        tab.aftermath.put_off.append(PutOff(kind, left.began_at, time.monotonic(), left.entered))
    if left.is_of_edit and checks_fields:
        changed = await if_possible(left.document.agent.changedSinceFilled(None))
        for warning in comparing.lapsed(changed or []):
            call.differs(warning)
    if errors and call.replaying:
        raise BrowserError("check_failed", tab.aftermath.late_error, "Look at the page.")
