"""An action from its first input to its outcome: watch, act, settle, report."""

import asyncio
import contextlib
import time
from types import TracebackType
from typing import Any, Self

from tabkernel_bridge.browser.frames import Document, Element, Frame, if_possible, patience
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.tab_state import Leftover, PutOff
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.changes import Change, Changes
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page import comparing, rejections
from tabkernel_bridge.page.changes import change_from
from tabkernel_bridge.page.recent import requests_after
from tabkernel_bridge.page.settling import Settling
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.scripts.shapes import FieldState, Report, Selection, Settled
from tabkernel_bridge.writes.log import Write, listed

Outcome = dict[str, Any]

_MOST_CHANGES = 24
_MOST_PUT_OFF = 50


class Action:
    """Use as `async with Action(call) as action`, around the input. Then read `outcome`.

    A dialog that opens, or a tab that closes, after `begin` is a result and not a failure.
    """

    def __init__(self, call: Call, navigates: bool = False) -> None:
        self.outcome: Outcome = {}
        self.title = ""
        self.call = call
        self.field_state: FieldState | None = None
        self.warnings_if_sent: list[str] = []  # They hold only if the action turns out to write.
        self._tab = call.tab
        self._navigates = navigates
        self._settling = Settling(call, navigates, self._keep_settled)
        self._began_at: float | None = None
        self._reports: dict[Document, Report] = {}
        self._settled = False
        self._last_settled: Settled | None = None  # The main frame's.
        self._before = rejections.Before.of(call.tab)

    async def __aenter__(self) -> Self:
        if self._tab.watch.ending:
            self._tab.watch.ending.cancel()
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> bool:
        tab, began = self._tab, self._began_at is not None
        is_persons = self.call.shared.control.holder and not self.call.changes and tab.dialog
        ended_by_page = (
            isinstance(error, BrowserError) and began and self._is_blocked() and not is_persons
        )
        failed = bool(error and not ended_by_page)
        try:
            if tab.closed and not failed:
                await self._settle_opener()
        finally:
            if not tab.dialog:  # Otherwise the watch goes on, for whoever answers the dialog.
                self._end_watch()
            tab.writes.warn_of_failures(self.writes())
        if failed:
            return False
        if began and tab.watch.refusal:
            refusal, tab.watch.refusal = tab.watch.refusal, None
            raise refusal
        if began:
            await self._judge()
        notices = tab.notices.take()
        self.outcome = {
            "url": tab.url,
            "changes": self.changes(),
            "events": notices.events,
            "warnings": notices.warnings,
            "writes": listed(self.writes()),
            "settled": self._settled and not tab.dialog,
        }
        return True

    def _is_blocked(self) -> bool:
        return bool(self._tab.dialog) or self._tab.closed

    def writes(self) -> list[Write]:
        if self._began_at is None:
            return []
        tabs = filter(None, [self._tab, self._settling.opener])
        return self._tab.browser.writes.since(self._began_at, (each.id for each in tabs))

    def need_frame(self) -> None:
        """For input that takes effect only at the next frame."""
        self._settling.needs_frame = True

    async def begin(self, target: Frame | None = None, *, but_for: Frame | None = None) -> None:
        """From here on, the page's work counts as caused by this action.

        `but_for` is a frame that is told as part of another call, to save a round trip.
        """
        frames = [
            each
            for each in self._tab.main.walk()
            if each.document and each is not but_for
            if each is target or not each.document.is_dozing
        ]
        waits = [None if frame is target else patience(frame) for frame in frames]
        await asyncio.gather(*map(self._begin_in, frames, waits), self._begin_in_opener())
        self.resume()

    async def begin_at(
        self, field: Element, selection: Selection, secret: bool = False, leaves: bool = False
    ) -> bool:
        """Begin, and give the field the focus. Settling then reads it into `field_state`.

        With `leaves`, the focus first leaves it and comes back, where that is safe.
        """
        await self.begin(but_for=field.frame)
        self._settling.field = field
        return bool(await field.agent.beginAndFocus(selection, secret, leaves))

    def unchecked(self, name: str) -> None:
        self._tab.warn(f"{name} could not be read back, so its value was not checked.")

    def resume(self) -> None:
        """Begin without calling the page, which is already watched or about to be replaced."""
        tab, settling = self._tab, self._settling
        tab.watch.is_on, tab.watch.refusal = True, None
        tab.console.begin_action()
        tab.traffic.begin_action(gives_input=not self._navigates)
        self._began_at = settling.began_at = self._began_at or time.monotonic()
        settling.requests_from = min(settling.requests_from, self._began_at)

    async def _begin_in(self, frame: Frame, seconds: float | None) -> None:
        document = frame.document
        if document and not await if_possible(document.agent.begin(), seconds):
            self._settling.silent.add(document)

    async def _begin_in_opener(self) -> None:
        opener = self._tab.opener
        if not opener or opener.turn.locked() or opener.main.navigation:
            return
        with contextlib.suppress(BrowserError):  # It has closed, or shows a dialog.
            if opener.watch.ending:
                opener.watch.ending.cancel()
            await self._begin_in(opener.main, WAIT.other_frame)
            opener.watch.is_on, self._settling.opener = True, opener
            opener.traffic.begin_action(gives_input=True)

    async def _settle_opener(self) -> None:
        """A pop-up that closes itself hands its result to the page that opened it."""
        opener, self._settled = self._settling.opener, True
        if opener and self.call.settle:
            self._settling.tab = opener
            with contextlib.suppress(BrowserError):
                await self.settle()

    def _end_watch(self) -> None:
        """The page is told a little later, which an action that follows at once makes needless."""
        for tab in self._settling.new_tabs():
            if tab.main.document:
                tab.main.document.post("end")
        for tab in filter(None, [self._tab, self._settling.opener]):
            _unwatch_soon(tab, self._settling.idle_documents())

    async def settle(self, anyway: bool = False, is_read_again: bool = False) -> None:
        """Return when the caused work is done, or at the bound with a warning that names it.

        `anyway` is for a step that the next one depends on, whatever the caller has asked.
        `is_read_again` is for a field that is checked once more before the next button.
        """
        self._tab.watch.wants_waiting = self.call.settle
        if not (self.call.settle or anyway):
            main = self._tab.main
            if main.document and not main.navigation:
                self._keep(main.document, await if_possible(main.document.agent.report()))
            return
        self._settled = False
        pending = await self._settle_briefly(self.call.may_leave_work and not anyway, is_read_again)
        began_at = self._began_at or 0
        may_tell = self._tab.frames.loaded_at < began_at and not self._before.is_logging_in
        if not pending and may_tell and any(each.renews_login for each in self.writes()):
            # A timer may be about to show that the login has ended, and a frame may have set it.
            pending = await self.adopt("all", began_at)
        if pending:
            self._tab.warn(pending)
        self._settled = not pending

    async def _settle_briefly(self, may_leave_work: bool, is_read_again: bool) -> str | None:
        call, habits = self.call, self._tab.browser.habits
        # A widget's parts are checked at once, so they need their replies.
        guesses = may_leave_work and (call.is_passing or (is_read_again and call.is_edit))
        # The timer of a field may hand its value to the app unseen, unless the next edit clears it.
        timers = may_leave_work and (call.acts_by == "click" or call.is_passing or not call.is_edit)
        skipped = call.shortcuts.next_skipped(habits, timers, guesses, not call.is_passing)
        self._last_settled = None
        pending = await self._settling.run(call.until, skipped)
        if settled := self._last_settled:
            habits.note_timers(settled["timers"])
            if not (pending or call.until):
                call.shortcuts.note(settled, not call.is_passing)
        return pending

    def _keep_settled(self, document: Document, settled: Settled) -> None:
        self._keep(document, settled)
        if document is not self._tab.main.document:
            return
        self._last_settled, call, aftermath = settled, self.call, self._tab.aftermath
        earlier, aftermath.leftover = aftermath.leftover, None
        if not (settled["skipped_timers"] or settled["skipped_replies"]):
            return
        has_saved = any(each.succeeded and each.by_input for each in self.writes())
        is_recorded = call.shortcuts.recorded is not None and not (earlier or call.is_edit)
        aftermath.leftover = Leftover(
            document,
            self._tab.watch.step,
            earlier.began_at if earlier else self._began_at or 0,
            call.entered,
            settled["skipped_timers"],
            settled["replies"][-1:],
            guesses_replies=settled["skipped_replies"] == "guessed",
            is_of_edit=call.is_edit,
            is_after_save=is_recorded and has_saved and not settled["skipped_replies"],
            evidence=[
                *(earlier.evidence[-_MOST_PUT_OFF:] if earlier else ()),
                call.shortcuts.found,
            ],
        )

    async def adopt(self, work: str, since: float) -> str | None:
        """Wait for work that began before this action: "requests", "timers", "intervals", "all".

        Each includes those before it. Returns what is still pending at the bound.
        """
        await self.begin()
        self._tab.watch.gives_input = False
        self._settling.requests_from = since
        for frame in self._tab.main.walk():
            if frame.document:
                frame.document.post("adopt", work)
        self._settling.extra_seconds = (work != "requests") * WAIT.put_off_edit
        try:
            pending = await self._settling.run()
        finally:
            self._settling.extra_seconds = 0
            self._settling.requests_from = time.monotonic()
            self.call.deadline.restart()
        self._settled = not pending
        return pending

    def skip_settling(self) -> None:
        """For a call that gives no input, and so causes nothing."""
        self._settled = True

    def _keep(self, document: Document, report: Report | None) -> None:
        if not report:
            return
        self._reports[document] = report
        if (field := self._settling.field) and field.document is document and "field" in report:
            self.field_state = report["field"]
        if report["complaints"]:
            complaint = f"The form is not valid. {' '.join(report['complaints'])}"
            self._tab.warn(complaint)
            self.call.remarks.complaints.append(complaint)
        if (left := report["left"]) and not comparing.holds(left, left["expected"]):
            subject = f"After losing the focus, {left['description']}"
            self._tab.warn(warning := comparing.difference(subject, left, left["expected"]))
            self.call.remarks.differences.append(warning)
        if document is self._tab.main.document:
            self.title = report["title"]

    def reports(self) -> list[tuple[Frame, Report]]:
        """What the frames that are there now said last."""
        return [
            (frame, self._reports[frame.document])
            for frame in self._tab.main.walk()
            if frame.document in self._reports and frame.document
        ]

    async def _judge(self) -> None:
        tab, writes, reports = self._tab, self.writes(), [each for _, each in self.reports()]
        for kind in {each["put_off"] for each in reports if each["put_off"]}:
            if kind != "click" and self._was_search():
                continue
            put_off = PutOff(kind, self._began_at or 0, time.monotonic(), self.call.entered)
            tab.aftermath.put_off = [*tab.aftermath.put_off[-_MOST_PUT_OFF:], put_off]
        tab.aftermath.views += any(each["is_new_view"] for each in reports)
        for warning in self.warnings_if_sent if writes else ():
            self.call.differs(warning)
        if reports and not self._is_blocked():
            await rejections.look(self.call, self._before, reports, writes, self._navigates)

    def _was_search(self) -> bool:
        """The value was submitted with Enter, and went out in an address."""
        call, log = self.call, self._tab.browser.writes
        asked = requests_after(self._tab, self._began_at or 0) if not call.is_edit else []
        return any(call.entered in log.carried_by(each.url.partition("?")[2]) for each in asked)

    def changes(self) -> Changes:
        new_page = self._tab.frames.loaded_at >= (self._began_at or float("inf"))
        items = [
            change_from(each, frame.current().ref, in_frame=bool(frame.parent))
            for frame, report in self.reports()
            for each in report["changes"]
            if not (new_page and frame.parent)
        ]
        if (surplus := len(items) - _MOST_CHANGES) > 0:
            items[_MOST_CHANGES:] = [Change("changed", more=surplus)]
        return Changes.of(items)


def _unwatch_soon(tab: Tab, idle: set[Document]) -> None:
    awake = [f.document for f in tab.main.walk() if f.document and not f.document.is_dozing]
    # One frame of each origin is always asked, which lets the others' news arrive first.
    asked = {f.origin: f.document for f in reversed([*tab.main.walk()])}.values()
    for document in (each for each in awake if each in idle and each not in asked):
        document.post("doze")

    def tell_page() -> None:
        working = tab.aftermath.leftover and tab.aftermath.leftover.document
        for document in (each for each in awake if not (each.is_dozing or each is working)):
            document.post("end")

    tab.watch.is_on = tab.watch.gives_input = False
    tab.watch.ending = asyncio.get_running_loop().call_later(WAIT.unwatch, tell_page)
