"""Waits for what earlier steps left unfinished: data before a read, and saves before leaving."""

import contextlib
import time
from collections.abc import AsyncIterator
from typing import Literal

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.tab_state import PutOff
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.writes.log import Write

# What is about to happen: the page is left, a button that may leave it is pressed, or a cell ends.
Moment = Literal["leaving", "button", "pause"]


def _is_sent(tab: Tab, put_off: PutOff, since: float) -> bool:
    later = tab.browser.writes.since(since, [tab.id])
    if put_off.kind == "click":
        return bool(later)
    return any(put_off.entered in each.carried or each.kind == "form" for each in later)


def unsaved(tab: Tab, moment: Moment) -> tuple[str, float] | None:
    """The work to adopt, and since when, if the page may be yet to save something."""
    # A write that carried the value while the timer ran may only have validated it.
    tab.aftermath.put_off = [
        each
        for each in tab.aftermath.put_off
        if not _is_sent(tab, each, each.settled_at if each.kind == "edit" else each.at)
    ]
    kinds = {
        each.kind
        for each in tab.aftermath.put_off
        if moment == "leaving" or (each.kind == "edit" and not _is_sent(tab, each, each.at))
    }
    now = time.monotonic()
    unanswered = [
        each.sent.sent_at
        for each in tab.traffic.awaited(0)
        if each.write
        and each.type != "Document"
        and each.until > now
        and (moment == "leaving" or tab.watch.wants_waiting)
        and moment != "button"
    ]
    if not (kinds or unanswered) or tab.dialog or tab.crashed or tab.main.navigation:
        return None
    work = "intervals" if "interval" in kinds else "timers" if kinds else "requests"
    return work, min([now, *unanswered])


async def finish_saves(action: Action, moment: Moment) -> bool:
    """Returns whether there was anything to wait for."""
    tab = action.call.tab
    if not (found := unsaved(tab, moment)):
        return False
    if pending := await action.adopt(*found):
        tab.warn(f"The page may have had changes left to save. {pending}")
    tab.aftermath.put_off = [
        each
        for each in tab.aftermath.put_off
        if moment != "leaving" and (each.kind == "interval" or found[0] == "requests")
    ]
    return True


@contextlib.asynccontextmanager
async def aside(call: Call) -> AsyncIterator[Action]:
    """An action that has no outcome of its own, so its notices stay for the next."""
    async with Action(call) as action:
        yield action
    notices = call.tab.notices
    for event in action.outcome["events"]:
        notices.add_event(event)
    for warning in action.outcome["warnings"]:
        notices.add_warning(warning)


def awaited_messages(tab: Tab) -> list[Write]:
    """Those to which a reply may still come, on sockets that usually give one."""
    return [
        each
        for each in tab.traffic.messages.unanswered()
        if tab.watch.wants_waiting and tab.browser.habits.answers_messages(each.url)
    ]


async def finish_replies(call: Call) -> None:
    tab = call.tab
    if not (messages := awaited_messages(tab)) or not call.is_patient:
        return
    until = max(each.sent_at for each in messages) + WAIT.slow_answer
    async with aside(call) as action:
        await action.begin()
        for frame in tab.main.walk():
            if frame.document:
                frame.document.post("adopt", "replies")
        call.deadline.allow(WAIT.slow_answer)
        while awaited_messages(tab) and (left := until - time.monotonic()) > 0:
            await tab.browser.next_pulse(left)
        for url in {each.url for each in awaited_messages(tab)}:
            tab.browser.habits.note_silence(url)
        tab.traffic.messages.forget()
        await action.settle(anyway=True)
    call.deadline.restart()


async def finish_loading(call: Call) -> None:
    """Before a read. If data is still on its way afterwards, `call.incomplete` says so."""
    tab = call.tab
    if not tab.watch.wants_waiting or call.is_step:
        return
    await finish_replies(call)
    now = time.monotonic()
    if not (requests := tab.traffic.awaited(0)):
        return
    pending: str | None = f"Still pending: {requests[0].description}."
    if any(each.until > now for each in requests):
        failures = tab.traffic.failures
        async with aside(call) as action:
            pending = await action.adopt("requests", 0)
        tab.traffic.failures = [*failures, *tab.traffic.failures]
    if pending:
        call.incomplete = f"The page is still fetching data, so this may be incomplete. {pending}"
