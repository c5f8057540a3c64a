"""One tab's state, and the events that it has yet to report. following.py keeps it current."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from tabkernel_bridge.browser.clock import Clock
from tabkernel_bridge.browser.console import Console
from tabkernel_bridge.browser.drawing import Drawing
from tabkernel_bridge.browser.frame_tree import FrameTree
from tabkernel_bridge.browser.frames import Element, Frame, Navigation
from tabkernel_bridge.browser.interception import Interception
from tabkernel_bridge.browser.traffic import Traffic
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.notices import Event, Notices
from tabkernel_bridge.network.log import NetworkLog

if TYPE_CHECKING:
    from tabkernel_bridge.browser.base import Browser

ANSWER_DIALOG = "smart.handle_dialog(accept=True), or accept=False."
_LONGEST_URL = 2000
_PROMPTS = ("file_chooser", "select_open", "permission")


@dataclass(frozen=True)
class FileChooser:
    session: CdpSession
    backend_node_id: int
    multiple: bool
    frame_id: str


@dataclass(frozen=True)
class DialogAnswer:
    """Given ahead, for the dialogs of the next action."""

    accept: bool
    text: str | None


@dataclass(frozen=True)
class PutOff:
    """An action left a timer or an interval running, which may be going to save what it did."""

    kind: Literal["edit", "click", "interval"]
    at: float
    settled_at: float
    entered: str | None  # By which the write log would know its value.


class Tab:
    def __init__(
        self, browser: "Browser", tab_id: str, target_id: str, session: CdpSession
    ) -> None:
        self.id = tab_id
        self.target_id = target_id
        self.browser = browser
        self.session = session
        self.sessions: list[CdpSession] = []
        self.frames = FrameTree(target_id, session, browser.numbering, self.changed)
        self.traffic = Traffic(self)
        self.network = NetworkLog(target_id)
        self.console = Console()
        self.interception = Interception(self)
        self.clock = Clock(self)
        self.drawing = Drawing(self)
        self.notices = Notices()
        self.prompts: dict[str, Event] = {}  # The latest of each kind, or for each permission.
        self.pointer = (0.0, 0.0)
        self.context: Params = {}  # Names its browser context, unless that is the default one.
        self.overrides: dict[str, tuple[Params, bool]] = {}
        self.chosen_frame: Frame | None = None
        self.worker: CdpSession | None = None
        self.tools: dict[tuple[str, str], Params] = {}  # WebMCP's, by frame and name.
        self.init_scripts: list[str] = []
        self.kept: dict[str, Any] = {}  # What a command keeps for its counterpart.
        self.quiet = False
        self.is_persons = False
        self.turn = asyncio.Lock()
        self.changes_seen = 0
        self.views = 0  # How often an action has redrawn most of the page.
        self.held_modifiers = 0
        self.dialog: Params | None = None
        self.dialog_answer: DialogAnswer | None = None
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
        self.put_off: list[PutOff] = []
        self.shown_errors: list[str] = []  # Those that the last action brought up.
        self.usual_errors: list[str] = []  # Those that a page showed as soon as it was opened.
        self.asks_for_password = False  # When the last action ended.
        self.printing = 0  # Printouts that are being made.
        self.wants_waiting = True  # The last action was not told settle=False.
        self.watching = False
        self.unwatching: asyncio.TimerHandle | None = None
        self.crashed = False
        self.closed = False

    @property
    def main(self) -> Frame:
        return self.frames.main

    @property
    def scope(self) -> Frame:
        """Where selectors, reads and scripts begin."""
        chosen = self.chosen_frame
        return chosen if chosen and chosen.id in self.frames.by_id else self.main

    def page_tools(self) -> list[Params]:
        return [each for (frame_id, _), each in self.tools.items() if frame_id in self.frames.by_id]

    async def override(self, method: str, params: Params, in_frames: bool = True) -> None:
        """Send a setting that also holds for the frames that other processes come to show."""
        await self.session.send_raw(method, params)
        self.overrides[method] = params, in_frames
        for session in self.sessions[1:] if in_frames else ():
            with contextlib.suppress(CdpError):  # It shares its process with one that was told.
                await session.send_raw(method, params)

    def take_after(self, other: "Tab") -> None:
        """Have the rules, emulation and init scripts of an opener, or of a tab that was lost."""
        self.interception.rules = other.interception.rules
        self.overrides, self.init_scripts = dict(other.overrides), [*other.init_scripts]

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
        self.changed()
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
        self.changed()

    def expects_tab(self) -> bool:
        """Whether the page has asked for a tab that the browser has yet to announce."""
        self.expected_tabs = [each for each in self.expected_tabs if each.is_live()]
        return bool(self.expected_tabs)

    def check_usable(self) -> None:
        if self.closed or self.crashed or self.dialog:
            raise self.unusable()

    def mark_closed(self) -> None:
        self.closed = True
        self.traffic.forget()
        self.refuse_calls(True)
        for session in self.sessions:
            session.connection.sessions.pop(session.id, None)

    def revive(self) -> None:
        """Allow calls again after a crash, for a navigation that starts a new process."""
        if self.crashed:
            self.crashed = False
            self.refuse_calls(False)

    def changed(self) -> None:
        self.changes_seen += 1
        self.browser.pulse()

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
            f"Answer it first: {ANSWER_DIALOG}",
            dialog=dialog,
        )

    def refuse_calls(self, refuse: bool) -> None:
        for session in self.sessions:
            session.refuse(self.unusable if refuse else None)
        self.changed()

    async def capture(self, request: Params) -> str:
        """A screenshot as base64. The caller holds `browser.front`."""
        if self.browser.chromium and len(self.browser.tabs) > 1:
            await self.session.send_raw("Page.bringToFront")
        with self.drawing.kept_up():
            await self.clock.painted()
            return str((await self.session.send_raw("Page.captureScreenshot", request))["data"])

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
