"""One tab's state, and the events that it has yet to report. following.py keeps it current."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from tabkernel_bridge.browser.frame_tree import FrameTree
from tabkernel_bridge.browser.frames import Document, Element, Frame, Navigation
from tabkernel_bridge.browser.host import Host
from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.notices import Event, Notices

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


@dataclass(frozen=True)
class Leftover:
    """Timers and waits for replies that actions have left running, expecting nothing of them."""

    document: Document
    step: str  # The last of those actions.
    began_at: float  # The first.
    entered: str | None  # By which the write log would know its value.
    timers: list[str]
    replies: list[str]  # What had come.
    guesses_replies: bool  # No recording says that those are all.
    is_of_edit: bool
    is_after_save: bool  # Only timers of a replay are left, and the site has taken its write.
    evidence: list[list[str]]  # That of the recorded steps, which is void if the work does matter.


@dataclass
class Prompts:
    """What the page has asked a person for."""

    latest: dict[str, Event] = field(default_factory=dict)  # By kind, or for each permission.
    dialog_answer: DialogAnswer | None = None
    handed_dialog: Params | None = None  # The caller is being asked, so calls wait and do not fail.
    file_chooser: FileChooser | None = None
    open_select: Element | None = None


@dataclass
class Watch:
    """The running action, or else the last one."""

    is_on: bool = False
    gives_input: bool = False  # It is running, and is not a navigation or a wait.
    step: str = ""  # The command's name.
    wants_waiting: bool = True  # It was not told settle=False.
    ending: asyncio.TimerHandle | None = None  # Tells the page that it is over.
    acted_at: float = 0  # When the last one began, not counting waits and failures.
    refusal: BrowserError | None = None
    expected_tabs: list[Navigation] = field(default_factory=list)
    expected_download: Navigation | None = None
    printouts: int = 0  # Those that are being made.


@dataclass
class Aftermath:
    """What earlier actions have left on the page."""

    put_off: list[PutOff] = field(default_factory=list)
    leftover: Leftover | None = None
    late_error: str = ""  # A sentence on the last error that such work has brought up.
    shown_errors: list[str] = field(default_factory=list)  # The last action brought these up.
    usual_errors: list[str] = field(default_factory=list)  # The page showed these when opened.
    # Those of the last action, which may have led on to another page.
    toasts: deque[str] = field(default_factory=lambda: deque(maxlen=10))
    asks_for_password: bool = False
    views: int = 0  # How often an action has redrawn most of the page.


class TabState:
    """The part of a `Tab` that its clock, traffic and other parts can see."""

    def __init__(
        self, browser: Host[Self], tab_id: str, target_id: str, session: CdpSession
    ) -> None:
        self.id = tab_id
        self.target_id = target_id
        self.browser: Host[Self] = browser
        self.session = session
        self.sessions: list[CdpSession] = []
        self.frames = FrameTree(target_id, session, browser.numbering, self.changed)
        self.context: Params = {}  # Names its browser context, unless that is the default one.
        self.opener: Self | None = None
        self.opened_at = time.monotonic()
        self.notices = Notices()
        self.prompts = Prompts()
        self.watch = Watch()
        self.dialog: Params | None = None
        self.stopped_at_ms: float | None = None  # The page's clock, while it is frozen.
        self.changes_seen = 0
        self.quiet = False
        self.crashed = False
        self.closed = False

    @property
    def main(self) -> Frame:
        return self.frames.main

    @property
    def url(self) -> str:
        return self.main.url or "about:blank"

    def emit(self, kind: str, /, **data: Any) -> Params:
        if len(data.get("url", "")) > _LONGEST_URL:
            data["url"] = data["url"][:_LONGEST_URL] + "…"
        event = Event(type=kind, data=data)
        event.tab_id, event.page_time_ms = self.id, self.now_ms()
        if kind in _PROMPTS:
            event.prompt_id = f"{self.id}-{self.changes_seen}"
            self.prompts.latest[data.get("permission", kind)] = event
        self.notices.add_event(event)
        if not self.quiet:
            self.browser.journal.add_event(event)
        if kind != "dialog":
            self.feed(kind, lambda: data)
        self.changed()
        return data

    def feed(self, kind: str, data: Callable[[], Params], is_question: bool = False) -> None:
        if not self.quiet and (is_question or kind in self.browser.feed.kinds):
            event = {"type": kind, "tab_id": self.id, "is_active": self is self.browser.active}
            event |= {"context": self.context.get("browserContextId", ""), "data": data()}
            self.browser.feed.add(event, is_question)

    def block_on(self, dialog: Params) -> None:
        self.dialog, self.prompts.handed_dialog = dialog, None
        self.emit("dialog", **dialog)
        self.refuse_calls(True)

    def answer_at_once(self, dialog: Params, answer: DialogAnswer) -> None:
        """For a dialog that has not stopped the running action."""
        text = dialog.get("default", "") if answer.text is None else answer.text
        self.prompts.handed_dialog = None
        self.emit("dialog", **dialog, accepted=answer.accept)
        self.session.post(
            "Page.handleJavaScriptDialog", {"accept": answer.accept, "promptText": text}
        )
        if dialog["type"] == "beforeunload" and not answer.accept:
            self.main.navigation = None

    def refuse_calls(self, refuse: bool) -> None:
        for session in self.sessions:
            session.refuse(self.unusable if refuse else None)
        self.changed()

    def warn(self, text: str) -> None:
        self.notices.add_warning(text)
        if not self.quiet:
            self.browser.journal.add_warning(text)

    def refused(self, error: BrowserError) -> None:
        """The policy stopped a navigation. The action that caused it, if any, fails."""
        self.watch.refusal = error
        if not self.watch.is_on:
            self.warn(f"A navigation was stopped. {error.message}")
        self.changed()

    def expects_tab(self) -> bool:
        """Whether the page has asked for a tab that the browser has yet to announce."""
        self.watch.expected_tabs = [each for each in self.watch.expected_tabs if each.is_live()]
        return bool(self.watch.expected_tabs)

    def check_usable(self) -> None:
        if self.closed or self.crashed or self.dialog:
            raise self.unusable()

    def now_ms(self) -> int:
        """What `Date.now()` gives in the main frame."""
        return round(self.stopped_at_ms or time.time() * 1000)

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
