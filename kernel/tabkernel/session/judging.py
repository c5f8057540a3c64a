"""Tells a replay that has ended what the site was sent, and what it answered."""

import dataclasses
import time
from typing import Any
from urllib.parse import unquote, urlsplit

from tabkernel.session.worker.messages import Judge
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.page.walls import shows_login_form, wall_of
from tabkernel_bridge.policy.addresses import is_login_address
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.writes.log import Write
from tabkernel_bridge.writes.verdict import End, Verdict, judge, of_the_row
from tabkernel_sandbox.skills.evidence import fits_path


def _writes_of(dispatcher: Dispatcher, replay: Judge) -> list[Write]:
    """An error that the recording had too is the page's habit, unless it lost the site a value."""

    def is_usual(write: Write) -> bool:
        path = unquote(urlsplit(write.url).path)
        is_known = any(fits_path(path, each) for each in replay.tolerated_errors)
        is_ours = write.is_same_site and bool(write.carried or write.kind == "form")
        return is_known and not (write.succeeded or is_ours)

    return [each for each in dispatcher.shared.writes.of_replay(replay.run) if not is_usual(each)]


async def _await_answers(dispatcher: Dispatcher, replay: Judge) -> None:
    while (browser := dispatcher.shared.browsers.running_browser) and browser.alive:
        ends = [
            each.sent_at + WAIT.last_answer
            for each in of_the_row(_writes_of(dispatcher, replay))
            if each.state == "pending" and each.kind in ("form", "script")
        ]
        if (left := max(ends, default=0) - time.monotonic()) <= 0:
            return
        await browser.next_pulse(min(left, WAIT.unheard_answer))


async def _why_not_the_real_page(tab: Tab) -> str | None:
    """A function that looks for a record finds none on a login page either."""
    wall = await wall_of(tab)
    if wall and wall["kind"] != "empty":
        return str(wall["reason"])
    if await shows_login_form(tab):
        return "The page asks for a login."
    if requests := tab.traffic.awaited(0):
        return f"The page is still waiting for {requests[0].description}."
    failed = tab.traffic.failed_read(is_data_missing=False)
    return failed and f"{failed}."


def _has_broken_down(tab: Tab | None, last: list[Write]) -> bool:
    failed = any(each.state in ("lost", "stopped") or (each.status or 0) >= 500 for each in last)
    if failed or not tab:
        return failed
    return (tab.traffic.status or 0) >= 500 or bool(tab.traffic.failed_read(is_data_missing=False))


async def verdict_on(dispatcher: Dispatcher, replay: Judge, tab: Tab | None) -> dict[str, Any]:
    shared, ending = dispatcher.shared, replay.ending
    if ending == "looked":
        return dataclasses.asdict(Verdict(doubt=await _why_not_the_real_page(tab) if tab else None))
    # A field that did not take its value, or an error that the page has shown in answer.
    shows_error = bool(tab and tab.aftermath.shown_errors)
    objects = shared.writes.cause.kind == "edit" or shows_error
    objects &= replay.by_command and shared.writes.cause.step == replay.step
    if tab:
        tab.aftermath.late_error = ""
    await dispatcher.finish_saves("leaving" if replay.leaves else "pause")
    await _await_answers(dispatcher, replay)
    writes = _writes_of(dispatcher, replay)
    last = [each for each in writes if each.cause.step == replay.step and not each.is_abandoned]
    asks_for_login = bool(ending != "passed" and tab and await shows_login_form(tab))
    objects |= asks_for_login and any(each.kind == "form" and each.status == 200 for each in last)
    is_outage = ending != "passed" and _has_broken_down(tab, [e for e in last if e.is_same_site])
    if is_outage:  # An error on the page may be about that.
        ending = "failed"
    elif ending == "failed" and objects:
        ending = "turned_down"
    saves_by_post = not all(map(is_login_address, replay.recorded_paths))
    verdict = judge(writes, End(replay.step, ending, asks_for_login, saves_by_post))
    if tab and tab.aftermath.late_error and not (verdict.doubt or verdict.refusal):
        verdict = dataclasses.replace(verdict, doubt=tab.aftermath.late_error)
    if guard := shared.writes.judge:
        verdict = dataclasses.replace(verdict, refusal=guard.failure or verdict.refusal)
    press = shared.writes.last_press
    has_pressed = press.run.startswith(replay.run) and press.follows_params
    if is_outage and has_pressed and press.step == replay.step and not verdict.doubt:
        doubt = "A link or a script may change data by GET, so it is not known what the site did."
        verdict = dataclasses.replace(verdict, doubt=None if last else doubt)
    return dataclasses.asdict(verdict) | {
        "is_outage": is_outage or verdict.is_outage,
        "is_turned_down": not (guard and guard.failure)
        and bool(verdict.refusal or (ending == "turned_down" and shows_error)),
        "was_stopped": bool(guard and guard.failure),
        "status": next((each.status for each in last[::-1] if (each.status or 0) >= 400), None),
        "asks_for_login": asks_for_login,
        "has_pressed": has_pressed,
        "files": [*map(str, shared.claims.paths)],
    }
