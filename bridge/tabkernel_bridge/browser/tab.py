"""One tab: its CDP sessions, its state, and the events that it has yet to report."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from tabkernel_bridge.browser.clock import Clock
from tabkernel_bridge.browser.console import Console
from tabkernel_bridge.browser.frame_tree import FrameTree
from tabkernel_bridge.browser.frames import WORLD, Element, Frame, Navigation, exception_text
from tabkernel_bridge.browser.interception import Interception
from tabkernel_bridge.browser.traffic import Traffic
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.notices import Event, Notices
from tabkernel_bridge.network.log import NetworkLog
from tabkernel_bridge.policy.addresses import is_page_address
from tabkernel_bridge.policy.rules import denied

if TYPE_CHECKING:
    from tabkernel_bridge.browser.base import Browser

BINDING = "reportToSession"
AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
_LONGEST_URL = 2000
_HARDLY_FILMED = {"format": "jpeg", "quality": 1, "maxWidth": 16, "maxHeight": 16}
_PROMPTS = ("file_chooser", "select_open", "permission")


@dataclass(frozen=True)
class FileChooser:
    session: CdpSession
    backend_node_id: int
    multiple: bool
    frame_id: str


async def _let_go(parent: CdpSession, session_id: str) -> None:
    """A service worker that is left before it has been told to run never starts."""
    await CdpSession(parent.connection, session_id).send_raw("Runtime.runIfWaitingForDebugger")
    parent.post("Target.detachFromTarget", {"sessionId": session_id})


class Tab:
    def __init__(
        self, browser: "Browser", tab_id: str, target_id: str, session: CdpSession
    ) -> None:
        self.id = tab_id
        self.target_id = target_id
        self.browser = browser
        self.session = session
        self.sessions: list[CdpSession] = []
        self.frames = FrameTree(target_id, session, browser.numbering, self._changed)
        self.traffic = Traffic(target_id, self.emit, self._changed)
        self.network = NetworkLog(target_id)
        self.console = Console()
        self.interception = Interception(self)
        self.clock = Clock(self)
        self.notices = Notices()
        self.prompts: dict[str, Event] = {}  # The latest of each kind, or for each permission.
        self.pointer = (0.0, 0.0)
        self.context: Params = {}  # Names its browser context, unless that is the default one.
        self.overrides: dict[str, tuple[Params, bool]] = {}
        self.chosen_frame: Frame | None = None
        self.worker: CdpSession | None = None
        self.kept: dict[str, Any] = {}  # What a command keeps for its counterpart.
        self.quiet = False
        self.is_persons = False
        self.turn = asyncio.Lock()
        self.changes_seen = 0
        self.held_modifiers = 0
        self.dialog: Params | None = None
        self.file_chooser: FileChooser | None = None
        self.open_select: Element | None = None
        self.last_snapshot: tuple[Any, str] | None = None
        self.refusal: BrowserError | None = None
        self.expected_tabs: list[Navigation] = []
        self.expected_download: Navigation | None = None
        self.opener: Tab | None = None
        self.opened_at = time.monotonic()
        self.acted_at = 0.0  # When the last action began, not counting waits and failures.
        self.on_person: Callable[[str, bool], None] | None = None
        self.watching = False
        self.unwatching: asyncio.TimerHandle | None = None
        self.crashed = False
        self.closed = False
        self._follow(session, is_running=not browser.chromium)
        for event, handler in {
            "Page.frameNavigated": self._navigated,
            "Page.navigatedWithinDocument": self._moved_within,
            "Page.javascriptDialogOpening": self._dialog_opened,
            "Page.javascriptDialogClosed": self._dialog_closed,
            "Inspector.targetCrashed": self._crashed,
        }.items():
            session.on(event, handler)

    @property
    def main(self) -> Frame:
        return self.frames.main

    @property
    def scope(self) -> Frame:
        """Where selectors, reads and scripts begin."""
        chosen = self.chosen_frame
        return chosen if chosen and chosen.id in self.frames.by_id else self.main

    async def override(self, method: str, params: Params, in_frames: bool = True) -> None:
        """Send a setting that also holds for the frames that other processes come to show."""
        await self.session.send_raw(method, params)
        self.overrides[method] = params, in_frames
        for session in self.sessions[1:] if in_frames else ():
            with contextlib.suppress(CdpError):  # It shares its process with one that was told.
                await session.send_raw(method, params)

    @property
    def url(self) -> str:
        return self.main.url or "about:blank"

    def emit(self, kind: str, /, **data: Any) -> Params:
        if len(data.get("url", "")) > _LONGEST_URL:
            data["url"] = data["url"][:_LONGEST_URL] + "…"
        event = Event(type=kind, data=data)
        event.tab_id, event.page_time_ms = self.id, self.clock.now_ms()
        if kind in _PROMPTS:
            event.prompt_id = f"{self.id}-{self.changes_seen}"
            self.prompts[data.get("permission", kind)] = event
        self.notices.add_event(event)
        if not self.quiet:
            self.browser.journal.add_event(event)
        self._changed()
        return data

    def warn(self, text: str) -> None:
        self.notices.add_warning(text)
        if not self.quiet:
            self.browser.journal.add_warning(text)

    def refused(self, error: BrowserError) -> None:
        """The policy stopped a navigation. The action that caused it, if any, fails."""
        self.refusal = error
        if not self.watching:
            self.warn(f"A navigation was stopped. {error.message}")
        self._changed()

    def expects_tab(self) -> bool:
        """Whether the page has asked for a tab that the browser has yet to announce."""
        self.expected_tabs = [each for each in self.expected_tabs if each.is_live()]
        return bool(self.expected_tabs)

    def check_usable(self) -> None:
        if self.closed or self.crashed or self.dialog:
            raise self.unusable()

    def mark_closed(self) -> None:
        self.closed = True
        self._refuse_calls(True)
        for session in self.sessions:
            session.connection.sessions.pop(session.id, None)

    def revive(self) -> None:
        """Allow calls again after a crash, for a navigation that starts a new process."""
        if self.crashed:
            self.crashed = False
            self._refuse_calls(False)

    def _changed(self) -> None:
        self.changes_seen += 1
        self.browser.pulse()

    def _follow(self, session: CdpSession, is_running: bool) -> None:
        self.sessions.append(session)
        self.frames.follow(session)
        self.traffic.follow(session)
        self.network.follow(session)
        self.console.follow(session)
        session.on("Target.attachedToTarget", partial(self._attached, session))
        session.on("Target.detachedFromTarget", self._detached)
        session.on("Runtime.exceptionThrown", self._exception)
        session.on("Runtime.bindingCalled", partial(self._agent_reported, session))
        session.on("Page.fileChooserOpened", partial(self._chooser_opened, session))
        session.on("Page.windowOpen", self._expect_tab)
        session.on("Page.frameRequestedNavigation", self._requested_navigation)
        session.post("Page.enable")
        self.interception.follow(session)
        if is_running:
            session.connection.in_background(self._catch_up(session))
        else:
            self._set_up(session)

    async def _catch_up(self, session: CdpSession) -> None:
        """No event tells of the frames that a running page has already."""
        self.frames.seed(session, (await session.send_anyway("Page.getFrameTree"))["frameTree"])
        self._set_up(session)

    def _set_up(self, session: CdpSession) -> None:
        """Sent as one burst, which a new page takes ahead of its first script."""
        agent, tracker = self.browser.scripts
        script = "Page.addScriptToEvaluateOnNewDocument"
        session.post("Runtime.enable")
        session.post("Runtime.addBinding", {"name": BINDING, "executionContextName": WORLD})
        session.post(script, {"source": agent, "worldName": WORLD, "runImmediately": True})
        session.post(script, {"source": tracker, "runImmediately": True})
        session.post("Network.enable", {"maxPostDataSize": 1 << 14})
        self.clock.follow(session)
        for method, (params, in_frames) in self.overrides.items():
            if in_frames:
                session.post(method, params)
        session.post("Page.setInterceptFileChooserDialog", {"enabled": not self.browser.for_person})
        # Without this, a tab in the background ignores input and draws no frames.
        session.post("Emulation.setFocusEmulationEnabled", {"enabled": True})
        session.post("Target.setAutoAttach", AUTO_ATTACH)
        session.post("Runtime.runIfWaitingForDebugger")

    def _attached(self, parent: CdpSession, event: Params) -> None:
        target = event["targetInfo"]
        if target["type"] != "iframe":  # A worker waits for us even if a filter leaves it out.
            parent.connection.in_background(_let_go(parent, event["sessionId"]))
            return
        session = self.session.connection.session(event["sessionId"])
        self.frames.add(target["targetId"], target.get("parentFrameId"), session).session = session
        self._follow(session, is_running=not event["waitingForDebugger"])
        if self.dialog:
            session.refuse(self.unusable)

    def _detached(self, event: Params) -> None:
        session = self.session.connection.sessions.pop(event["sessionId"], None)
        if session in self.sessions:
            self.sessions.remove(session)
            self.frames.forget_documents(session)
            session.refuse(lambda: CdpError("The frame's context is gone"))

    def unusable(self) -> BrowserError:
        if self.closed:
            return BrowserError(
                "browser_closed",
                f"Tab {self.id} has been closed.",
                'bridge.send("list_tabs") shows the others; smart.new_tab(url) opens one.',
            )
        if self.crashed:
            return BrowserError(
                "browser_closed",
                f"The page in tab {self.id} has crashed.",
                "smart.reload() or smart.navigate(url) brings the tab back. Logins are kept.",
            )
        dialog = self.dialog or {}
        return BrowserError(
            "dialog_open",
            f"A dialog ({dialog.get('type')}) is blocking the page: {dialog.get('message')!r}",
            'Answer it first: bridge.send("handle_dialog", accept=True), or accept=False.',
            dialog=dialog,
        )

    def _refuse_calls(self, refuse: bool) -> None:
        for session in self.sessions:
            session.refuse(self.unusable if refuse else None)
        self._changed()

    def _navigated(self, event: Params) -> None:
        frame = event["frame"]
        if frame["id"] != self.main.id:
            return
        self.file_chooser = self.open_select = self.chosen_frame = self.worker = None
        self.prompts.clear()
        self.clock.begin_page()
        self.traffic.forget_page()
        self.console.begin_page()
        self.network.begin_page(frame["loaderId"])
        self.revive()
        if not frame["url"].startswith("http"):
            self.traffic.status = None if "unreachableUrl" not in frame else self.traffic.status
        if is_page_address(self.url):
            self.emit("navigation", url=self.url)
            return
        if self.browser.downloads.take_pdf(self, frame):
            return
        # No request was made that could have been stopped, as for blob: or a browser shortcut.
        (self.opener or self).refused(denied(f"Only web pages may be opened, not {self.url[:60]}."))
        self.browser.left_the_web(self)

    def _moved_within(self, event: Params) -> None:
        if event["frameId"] == self.main.id:
            self.emit("navigation", url=self.url)

    def _requested_navigation(self, event: Params) -> None:
        if event["disposition"] in ("newTab", "newWindow"):
            self._expect_tab(event)

    def _expect_tab(self, event: Params) -> None:
        if is_page_address(event["url"]):
            self.expected_tabs = [*self.expected_tabs[-9:], Navigation(event["url"], started=False)]
            self._changed()

    def _dialog_opened(self, event: Params) -> None:
        self.dialog = {"type": event["type"], "message": event["message"][:2000]}
        if event["type"] == "prompt":
            self.dialog["default"] = event.get("defaultPrompt", "")
        self.emit("dialog", **self.dialog)
        self._refuse_calls(True)

    def _dialog_closed(self, event: Params) -> None:
        if self.dialog and self.dialog["type"] == "beforeunload":
            leaving = self.main.navigation or Navigation("the next page", started=False)
            self.main.navigation = (
                Navigation(leaving.url, leaving.started) if event["result"] else None
            )
        self.dialog = None
        self._refuse_calls(False)

    def _crashed(self, _: Params) -> None:
        self.crashed = True
        self.dialog = self.main.navigation = None
        self.frames.forget_documents(self.session)
        self._refuse_calls(True)

    def _exception(self, event: Params) -> None:
        details = event["exceptionDetails"]
        place = (
            f"{details['url'][:200]}:{details['lineNumber'] + 1}" if details.get("url") else None
        )
        self.emit("page_error", message=exception_text(details), source=place)

    def _agent_reported(self, session: CdpSession, event: Params) -> None:
        if self.on_person and event["payload"].startswith("{"):
            main = self.main.document
            self.on_person(
                event["payload"],
                bool(
                    main
                    and (main.session, main.context_id) == (session, event["executionContextId"])
                ),
            )
            return
        if event["payload"] == "download":
            self.expected_download = Navigation("a download", started=False)
            self._changed()
            return
        for frame in self.main.walk():
            document = frame.document
            if document and (document.session, document.context_id) == (
                session,
                event["executionContextId"],
            ):
                self.emit("permission", permission=event["payload"], origin=frame.origin)

    def _chooser_opened(self, session: CdpSession, event: Params) -> None:
        multiple = event["mode"] == "selectMultiple"
        if "backendNodeId" in event:
            self.file_chooser = FileChooser(
                session, event["backendNodeId"], multiple, event["frameId"]
            )
        self.emit("file_chooser", multiple=multiple)

    async def capture(self, request: Params) -> str:
        """A screenshot as base64. The caller holds `browser.front`."""
        # A tab behind another draws no picture, unless it is being filmed.
        if not self.browser.chromium:
            self.session.post("Page.startScreencast", _HARDLY_FILMED)
        elif len(self.browser.tabs) > 1:
            await self.session.send_raw("Page.bringToFront")
        try:
            return str((await self.session.send_raw("Page.captureScreenshot", request))["data"])
        finally:
            if not self.browser.chromium:
                self.session.post("Page.stopScreencast")

    async def describe(self) -> Params:
        """Asked of the browser, not the page, so it works whatever state the page is in."""
        title = ""
        with contextlib.suppress(CdpError):
            info = await self.browser.root.send.Target.getTargetInfo({"targetId": self.target_id})
            title = info["targetInfo"]["title"]
        return {
            "id": self.id,
            "url": self.url,
            "title": title,
            "active": self is self.browser.active,
        }
