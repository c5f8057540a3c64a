"""Waits until the work that an action caused is done, in the browser and in each frame."""

import asyncio
import math
import re
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from tabkernel_bridge.browser.frames import Document, Element, Frame, Moved
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.traffic import OpenRequest
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.page.locate import is_shown
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.scripts.shapes import Settled, Skipped

_CROSSTALK = "messages between frames"
_NOTHING = Skipped(timers=None, replies=[])


class Settling:
    """`on_report` gets what each frame says when it has settled."""

    def __init__(
        self, call: Call, navigates: bool, on_report: Callable[[Document, Settled], None]
    ) -> None:
        self.tab = call.tab
        self.opener: Tab | None = None  # Work that a pop-up causes there counts too.
        self.began_at = float("inf")
        self.requests_from = float("inf")  # Earlier than `began_at` once earlier work is adopted.
        self.extra_seconds = 0.0  # For the timers of adopted work.
        self.needs_frame = False
        self.field: Element | None = None
        self.silent: set[Document] = set()
        self._skipped = _NOTHING
        self._call = call
        self._navigates = navigates
        self._on_report = on_report
        self._settling_at = 0.0
        self._wait_longer = ""
        self._is_idle: dict[Document, bool] = {}

    def tabs(self) -> list[Tab]:
        others = [*self.new_tabs(), *([self.opener] if self.opener else [])]
        return [self.tab, *(each for each in others if not each.closed and each is not self.tab)]

    def new_tabs(self) -> list[Tab]:
        tabs = self.tab.browser.tabs.values()
        return [t for t in tabs if t.opener is self.tab and t.opened_at >= self.began_at]

    def idle_documents(self) -> set[Document]:
        return {each for each, is_idle in self._is_idle.items() if is_idle}

    async def run(self, until: str | None = None, skipped: Skipped = _NOTHING) -> str | None:
        """None once the work is done, or at the bound a sentence that names what is pending.

        A match of `until` counts as done, unless a write is still waiting for its answer.
        """
        began = self._settling_at = time.monotonic()
        is_overdue, self._skipped = False, skipped
        while pending := await self._round(WAIT.until_check if until else math.inf):
            if until and not self._must_wait() and await is_shown(self._call, until):
                await self._settle_frames(0)  # For what has changed so far.
                return None
            if await self._call.shared.questions.until_answered():  # That time does not count.
                self._settling_at = time.monotonic()
                self._call.deadline.restart()
                for tab in self.tabs():
                    tab.traffic.wait_anew()
                continue
            # Time in which a script kept the page from answering is not held against the page.
            self._settling_at = max(self._settling_at, self._call.deadline.answered_again_at)
            was_overdue, is_overdue = is_overdue, time.monotonic() >= self._deadline()
            if pending == [_CROSSTALK] and not was_overdue:
                continue  # The work ended just in time, and one more look will show it.
            if is_overdue and (pending := self._still(pending)):
                waited = round((time.monotonic() - began) * 1000, -2)
                brief = (re.sub(r"(wss?://[^?]*)\?.*", r"\1", each)[:150] for each in pending)
                named = ", ".join(list(dict.fromkeys(brief))[:4])
                return (
                    f"Not settled after {waited:g} ms. Still pending: {named}.{self._wait_longer}"
                )
        return None

    def _must_wait(self) -> bool:
        return any(map(self._is_loading, self.tabs())) or any(e.write for e in self._requests())

    def _still(self, pending: list[str]) -> list[str]:
        """The session's words for a request are better than the page's."""
        return [each.description for each in self._requests()] or pending

    def _deadline(self) -> float:
        call, began = self._call, self._settling_at
        bound = call.timeout / 1000
        if any(map(self._is_loading, self.tabs())):
            return call.deadline.at if self._navigates else began + max(bound, WAIT.navigation)
        bound = min(bound, WAIT.after_navigation) if self._navigates else bound
        bound += self.extra_seconds
        # A new page or a slow answer earns more time, but not for ever.
        earned = [self.tab.frames.loaded_at]
        if call.is_patient:
            earned += [tab.traffic.slow_answer_at for tab in self.tabs()]
        deadline = max([began, *(at for at in earned if at < began + WAIT.navigation)]) + bound
        slow = [each.until + WAIT.resent for each in self._requests() if call.is_patient]
        return max([deadline, *(min(at, began + WAIT.navigation + bound) for at in slow)])

    def _is_loading(self, tab: Tab) -> bool:
        navigation = tab.main.navigation
        caused = tab.frames.parsing and tab.frames.loaded_at >= self.began_at
        return not tab.dialog and (caused or bool(navigation and navigation.is_live()))

    def _requests(self) -> list[OpenRequest]:
        return [
            each
            for tab in self.tabs()
            for each in tab.traffic.awaited(self.requests_from)
            if not tab.dialog and (each.frame_id == tab.main.id or self._frame_counts(tab, each))
        ]

    def _frame_counts(self, tab: Tab, request: OpenRequest) -> bool:
        frame = tab.frames.by_id.get(request.frame_id)
        return not frame or self._patience_for(frame.url) > 0

    async def _round(self, longest: float) -> list[str]:
        """Wait once for whatever is pending, and return it. An empty list means settled."""
        tab = self.tab
        tab.check_usable()
        left = self._deadline() - time.monotonic()
        self._call.deadline.allow(max(left, 0))
        if pending := self._pending_in_browser():
            if left <= 0 and not any(map(self._is_loading, self.tabs())):
                await self._settle_frames(0)  # For what has changed so far.
            since = time.monotonic()
            await tab.browser.next_pulse(min(left, longest, 0.1))
            self._call.remarks.waited.update(
                dict.fromkeys(pending, round((time.monotonic() - since) * 1000))
            )
            return pending
        changes_seen = [each.changes_seen for each in self.tabs()]
        # A navigation suspends calls to the page, so it has to be able to cut in.
        in_page = await tab.browser.unless(
            lambda: any(map(self._is_loading, self.tabs())),
            lambda: self._settle_frames(min(left, longest)),
        )
        if in_page is None:
            return ["a navigation"]
        has_moved = [each.changes_seen for each in self.tabs()] != changes_seen
        return in_page or (["the page"] if has_moved else [])

    def _pending_in_browser(self) -> list[str]:
        tab, began_at = self.tab, self.began_at
        pending = [
            f"loading {t.main.navigation.url if t.main.navigation else t.url}"
            for t in self.tabs()
            if self._is_loading(t)
        ]
        pending += [each.description for each in self._requests()]
        started = [
            (n.url, n.at)
            for f in tab.main.walk()
            if f.parent and (n := f.navigation or f.arrival) and n.is_live()
        ]
        for url, at in [*started, *tab.traffic.loading_code.values()]:
            if at >= began_at and self._patience_for(url) > 0:
                pending.append(f"loading {url}")
        if tab.expects_tab() or any(
            t.frames.unsure_until > time.monotonic() for t in self.new_tabs()
        ):
            pending.append("a new tab")
        if tab.watch.expected_download and tab.watch.expected_download.is_live():
            pending.append("a download")
        if tab.watch.printouts:
            pending.append("a printout")
        for download in self._call.browser.downloads.by_id.values():
            if download.began_at >= began_at and download.data["state"] == "in_progress":
                pending.append(f"the download of {download.data['filename']}")
        return pending

    def _patience_for(self, url: str) -> float:
        tab = self.tab
        if ANALYTICS.search(url):
            return 0
        new_page = tab.frames.loaded_at >= self.began_at
        if (
            new_page
            and url.startswith("http")
            and urlsplit(url).hostname != urlsplit(tab.url).hostname
        ):
            return tab.frames.loaded_at + WAIT.other_sites - time.monotonic()
        return float("inf")

    def _is_asked(self, document: Document | None) -> bool:
        return bool(document and not document.is_dozing and document not in self.silent)

    async def _settle_frames(self, seconds: float) -> list[str]:
        frames = [
            frame
            for tab in self.tabs()
            for frame in (tab.main.walk() if tab is self.tab or not tab.dialog else ())
            if frame is self.tab.main or self._is_asked(frame.document)
        ]
        needs_frame, self.needs_frame = self.needs_frame, False
        results = await asyncio.gather(*(self._settle_in(f, seconds, needs_frame) for f in frames))
        pending = [each for theirs, _ in results for each in theirs]
        # One frame's work may have posted a message to another that had already answered.
        crosstalk = len(frames) > 1 and any(is_busy for _, is_busy in results)
        return pending or ([_CROSSTALK] if crosstalk else [])

    async def _settle_in(
        self, frame: Frame, seconds: float, needs_frame: bool
    ) -> tuple[list[str], bool]:
        """What is pending there, and whether it has done any work."""
        is_main = frame is self.tab.main
        limit = max(seconds if is_main else min(seconds, self._patience_for(frame.url)), 0)
        try:
            document = frame.current()
            async with asyncio.timeout(None if is_main else limit + 0.5):
                field = self.field is not None and self.field.document is document
                skipped = self._skipped if is_main else _NOTHING
                result = await document.agent.settle(limit * 1000, needs_frame, field, skipped)
        except Moved:
            await asyncio.sleep(0.005)
            return ["a navigation"], False
        except (TimeoutError, BrowserError):
            if is_main:
                raise
            self.silent.add(document)
            return [], False
        self._on_report(document, result)
        self._call.remarks.waited.update({k: round(v) for k, v in result["waited"].items()})
        is_idle = not (result["busy"] or result["pending"] or result.get("changes") or field)
        self._is_idle[document] = is_idle and self._is_idle.get(document, True)
        if result.get("streaming"):
            target = (
                f'target="ref={document.ref(result["written"])}", ' if result["written"] else ""
            )
            self._wait_longer = f" To wait for the rest: smart.wait_for_idle({target}timeout=45000)"
        return (result["pending"], result["busy"]) if is_main or limit >= seconds else ([], False)
