"""Lets an action leave work running that is expected to change nothing, and finishes that later."""

from typing import Any

from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.tab_state import Leftover
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.registry import Command
from tabkernel_bridge.core.selectors import alternatives
from tabkernel_bridge.page import comparing
from tabkernel_bridge.page.locate import sole_match
from tabkernel_bridge.page.settling import Settling
from tabkernel_bridge.scripts.shapes import Settled


async def finish_unless_apart(call: Call, command: Command, values: dict[str, Any]) -> None:
    """Before a command, unless what it does cannot depend on that work."""
    if not (left := call.tab.aftermath.leftover):
        return
    if command.effect == "none" and (left.is_recorded or call.tab.turn.locked()):
        return
    if command.acts and not command.recorded:  # Its steps decide.
        return
    if not await _is_apart(call, left, values.get("target")):
        # A button has its own check of the fields, which can keep a form from being sent.
        await finish_leftover(call, checks_fields=not command.acts or command.needs == "tab")


async def _is_apart(call: Call, left: Leftover, target: object) -> bool:
    """A field outside any list is. So is what a click has brought up, such as a menu's item."""
    is_field = call.is_edit and call.acts_by in ("text", "choice") and not left.may_redraw
    may_be_new = call.acts_by in ("click", "toggle", "text", "choice") and not left.is_of_edit
    if not (isinstance(target, str) and (is_field or may_be_new)):
        return False
    element = await if_possible(sole_match(call, alternatives(target)[0]))
    if not element or element.document is not left.document:
        return False
    place = await if_possible(element.agent.placeInPage())
    return bool(place and ((is_field and not place["in_row"]) or (may_be_new and place["is_new"])))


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
        tab.warn(f"After {left.step} the page shows an error: {errors[0]!r}")
    if left.is_of_edit and checks_fields:
        changed = await if_possible(left.document.agent.changedSinceFilled(None))
        for warning in comparing.lapsed(changed or []):
            call.differs(warning)
