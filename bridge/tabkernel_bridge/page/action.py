"""An action from its first input to its outcome: watch, act, settle, report."""

import asyncio
import re
import time
from types import TracebackType
from typing import Any, Self
from urllib.parse import urlsplit

from tabkernel_bridge.browser.frames import Document, Element, Frame, Moved, if_possible, patience
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.traffic import ANALYTICS
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page import comparing

Outcome = dict[str, Any]

NAVIGATION_SECONDS = 30
_SETTLE_SECONDS = 5
# What a new page embeds from other sites is mostly advertising, so it gets only this long.
_OTHER_SITES_SECONDS = 1.5
_MOST_CHANGE_LINES = 30
_UNWATCH_SECONDS = 0.02


class Action:
    """Use as `async with Action(call) as action`, around the input. Then read `outcome`.

    A dialog that opens, or a tab that closes, after `begin` is a result and not a failure.
    """

    def __init__(self, call: Call, navigates: bool = False) -> None:
        self.outcome: Outcome = {}
        self.title = ""
        self.needs_frame = False
        self.call = call
        self._tab = call.tab
        self._navigates = navigates
        self._began_at: float | None = None
        self._settling_at = 0.0
        self._silent: set[Document] = set()
        self._reports: dict[Document, Params] = {}
        self._settled = False
        self._wait_longer = ""
        self._field: Element | None = None
        self.field_state: Params | None = None

    async def __aenter__(self) -> Self:
        if self._tab.unwatching:
            self._tab.unwatching.cancel()
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> bool:
        tab = self._tab
        began = self._began_at is not None
        ended_by_page = isinstance(error, BrowserError) and began and self._is_blocked()
        if not tab.dialog:  # Otherwise the watch goes on, for whoever answers the dialog.
            self._end_watch()
        if error and not ended_by_page:
            return False
        if began and tab.refusal:
            refusal, tab.refusal = tab.refusal, None
            raise refusal
        notices = tab.notices.take()
        self.outcome = {
            "url": tab.url,
            "changes": self.changes(),
            "events": notices.events,
            "warnings": notices.warnings,
            "settled": (self._settled or tab.closed) and not tab.dialog,
        }
        return True

    def _is_blocked(self) -> bool:
        return bool(self._tab.dialog) or self._tab.closed

    async def begin(self, target: Frame | None = None, *, but_for: Frame | None = None) -> None:
        """From here on, the page's work counts as caused by this action.

        `but_for` is a frame that is told as part of another call, to save a round trip.
        """
        frames = [each for each in self._tab.main.walk() if each.document and each is not but_for]
        waits = [None if frame is target else patience(frame) for frame in frames]
        await asyncio.gather(*map(self._begin_in, frames, waits))
        self.resume()

    async def begin_at(
        self, field: Element, selection: str, secret: bool = False, leaves: bool = False
    ) -> bool:
        """Begin, and give the field the focus. Settling then reads it into `field_state`.

        With `leaves`, the focus first leaves it and comes back, where that is safe.
        """
        await self.begin(but_for=field.frame)
        self._field = field
        return bool(await field.call("beginAndFocus", selection, secret, leaves))

    def differs(self, warning: str, refused: bool = False) -> None:
        """The end state is not what was asked. `refused` says that nothing of it was taken."""
        self._tab.warn(warning)
        self.call.differences[warning] = refused
        self.call.remarks.differences.append(warning)

    def unchecked(self, name: str) -> None:
        self._tab.warn(f"{name} could not be read back, so its value was not checked.")

    def resume(self) -> None:
        """Begin without a word to the page, which is already watched or about to be replaced."""
        self._tab.watching = True
        self._tab.refusal = None
        self._tab.console.begin_action()
        self._began_at = self._began_at or time.monotonic()

    async def _begin_in(self, frame: Frame, seconds: float | None) -> None:
        document = frame.document
        if document and not await if_possible(document.call("begin"), seconds):
            self._silent.add(document)

    def _end_watch(self) -> None:
        """The page is told a little later, which an action that follows at once makes needless."""
        documents = [frame.document for frame in self._tab.main.walk() if frame.document]
        for tab in self._new_tabs() if self._began_at else ():
            if tab.main.document:
                tab.main.document.post("end")

        def tell_page() -> None:
            for document in documents:
                document.post("end")

        self._tab.watching = False
        self._tab.unwatching = asyncio.get_running_loop().call_later(_UNWATCH_SECONDS, tell_page)

    async def settle(self, anyway: bool = False) -> None:
        """Return when the caused work is done, or at the bound with a warning that names it.

        `anyway` is for a step that the next one depends on, whatever the caller has asked.
        """
        if not (self.call.settle or anyway):
            main = self._tab.main
            if main.document and not main.navigation:
                self._keep(main.document, await if_possible(main.document.call("report")))
            return
        began = self._settling_at = time.monotonic()
        self._settled = False
        while pending := await self._round():
            # Time in which a script kept the page from answering is not held against the page.
            self._settling_at = max(self._settling_at, self.call.answered_again_at)
            if time.monotonic() >= self._deadline():
                waited = round((time.monotonic() - began) * 1000, -2)
                brief = (re.sub(r"(wss?://[^?]*)\?.*", r"\1", each)[:150] for each in pending)
                named = ", ".join(list(dict.fromkeys(brief))[:4])
                self._tab.warn(
                    f"Not settled after {waited:g} ms. Still pending: {named}.{self._wait_longer}"
                )
                return
        self._settled = True

    def skip_settling(self) -> None:
        """For a call that gives no input, and so causes nothing."""
        self._settled = True

    def _deadline(self) -> float:
        bound = self.call.timeout / 1000
        if any(self._is_loading(tab) for tab in [self._tab, *self._new_tabs()]):
            return (
                self.call.deadline
                if self._navigates
                else self._settling_at + max(bound, NAVIGATION_SECONDS)
            )
        bound = min(bound, _SETTLE_SECONDS) if self._navigates else bound
        return (
            max(self._settling_at, self._tab.frames.loaded_at) + bound
            if self._loads_so_far()
            else self._settling_at + bound
        )

    def _loads_so_far(self) -> bool:
        """A new page earns more time, but a page that reloads for ever does not."""
        return self._tab.frames.loaded_at < self._settling_at + NAVIGATION_SECONDS

    def _is_loading(self, tab: Tab) -> bool:
        navigation = tab.main.navigation
        caused = tab.frames.parsing and tab.frames.loaded_at >= (self._began_at or 0)
        return not tab.dialog and (caused or bool(navigation and navigation.is_live()))

    def _new_tabs(self) -> list[Tab]:
        tabs = self._tab.browser.tabs.values()
        return [t for t in tabs if t.opener is self._tab and t.opened_at >= (self._began_at or 0)]

    async def _round(self) -> list[str]:
        """Wait once for whatever is pending, and return it. An empty list means settled."""
        self._tab.check_usable()
        left = self._deadline() - time.monotonic()
        self.call.allow(max(left, 0))
        if pending := self._pending_in_browser():
            await self._tab.browser.next_pulse(min(left, 0.1))
            return pending
        changes_seen = self._tab.changes_seen
        # A navigation suspends calls to the page, so it has to be able to cut in.
        in_page = await self._tab.browser.unless(
            lambda: self._is_loading(self._tab), lambda: self._settle_frames(left)
        )
        if in_page is None:
            return ["a navigation"]
        return in_page or (["the page"] if self._tab.changes_seen != changes_seen else [])

    def _pending_in_browser(self) -> list[str]:
        tab, began_at = self._tab, self._began_at or 0
        pending = [
            f"loading {t.main.navigation.url if t.main.navigation else t.url}"
            for t in [tab, *self._new_tabs()]
            if self._is_loading(t)
        ]
        started = [
            (n.url, n.at)
            for f in tab.main.walk()
            if f.parent and (n := f.navigation or f.arrival) and n.is_live()
        ]
        for url, at in [*started, *tab.traffic.loading_code.values()]:
            if at >= began_at and self._patience_for(url) > 0:
                pending.append(f"loading {url}")
        if tab.expects_tab() or any(
            t.frames.unsure_until > time.monotonic() for t in self._new_tabs()
        ):
            pending.append("a new tab")
        if tab.expected_download and tab.expected_download.is_live():
            pending.append("a download")
        for download in tab.browser.downloads.by_id.values():
            if download.began_at >= began_at and download.data["state"] == "in_progress":
                pending.append(f"the download of {download.data['filename']}")
        return pending

    def _patience_for(self, url: str) -> float:
        tab = self._tab
        if ANALYTICS.search(url):
            return 0
        new_page = tab.frames.loaded_at >= (self._began_at or 0)
        if (
            new_page
            and url.startswith("http")
            and urlsplit(url).hostname != urlsplit(tab.url).hostname
        ):
            return tab.frames.loaded_at + _OTHER_SITES_SECONDS - time.monotonic()
        return float("inf")

    async def _settle_frames(self, seconds: float) -> list[str]:
        tabs = [self._tab, *(tab for tab in self._new_tabs() if not tab.dialog)]
        frames = [
            frame
            for tab in tabs
            for frame in tab.main.walk()
            if frame is self._tab.main or (frame.document and frame.document not in self._silent)
        ]
        needs_frame, self.needs_frame = self.needs_frame, False
        results = await asyncio.gather(*(self._settle_in(f, seconds, needs_frame) for f in frames))
        pending = [each for result in results for each in result["pending"]]
        # One frame's work may have posted a message to another that had already answered.
        crosstalk = len(frames) > 1 and any(result["busy"] for result in results)
        return pending or (["messages between frames"] if crosstalk else [])

    async def _settle_in(self, frame: Frame, seconds: float, needs_frame: bool) -> Params:
        is_main = frame is self._tab.main
        limit = max(seconds if is_main else min(seconds, self._patience_for(frame.url)), 0)
        try:
            document = frame.current()
            async with asyncio.timeout(None if is_main else limit + 0.5):
                field = self._field is not None and self._field.document is document
                result: Params = await document.call("settle", limit * 1000, needs_frame, field)
        except Moved:
            await asyncio.sleep(0.005)
            return {"pending": ["a navigation"], "busy": False}
        except (TimeoutError, BrowserError):
            if is_main:
                raise
            self._silent.add(document)
            return {"pending": [], "busy": False}
        self._keep(document, result)
        if result.get("streaming"):
            target = (
                f'target="ref={document.ref(result["written"])}", ' if result["written"] else ""
            )
            self._wait_longer = f" To wait for the rest: smart.wait_for_idle({target}timeout=45000)"
        self.field_state = result["field"] if field else self.field_state
        return result if is_main or limit >= seconds else {"pending": [], "busy": False}

    def _keep(self, document: Document, report: Params | None) -> None:
        if report:
            self._reports[document] = report
            if report["complaints"]:
                complaint = f"The form is not valid. {' '.join(report['complaints'])}"
                self._tab.warn(complaint)
                self.call.remarks.complaints.append(complaint)
            if (left := report["left"]) and not comparing.holds(left, left["expected"]):
                field = f"After losing the focus, {left['description']}"
                self._tab.warn(warning := comparing.difference(field, left, left["expected"]))
                self.call.remarks.differences.append(warning)
            if document is self._tab.main.document:
                self.title = report["title"]

    def changes(self) -> str:
        new_page = self._tab.frames.loaded_at >= (self._began_at or float("inf"))
        lines = []
        for frame in [self._tab.main] if new_page else self._tab.main.walk():
            if not (document := frame.document) or document not in self._reports:
                continue
            for line in self._reports[document]["changes"]:
                ref = f" [ref={document.ref(line['handle'])}]" if line["handle"] else ""
                text = line["text"].replace("new page:", "new frame:", bool(frame.parent))
                lines.append(text + ref)
        if len(lines) > _MOST_CHANGE_LINES:
            lines[_MOST_CHANGE_LINES:] = [
                f"{len(lines) - _MOST_CHANGE_LINES} more lines, of frames"
            ]
        return "\n".join(lines)
