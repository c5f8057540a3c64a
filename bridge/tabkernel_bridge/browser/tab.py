"""One tab: its state, and the parts that follow its traffic, console and clock."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from tabkernel_bridge.browser.clock import Clock
from tabkernel_bridge.browser.console import Console
from tabkernel_bridge.browser.drawing import Drawing
from tabkernel_bridge.browser.frames import Frame
from tabkernel_bridge.browser.gate import NavigationGate
from tabkernel_bridge.browser.host import Host
from tabkernel_bridge.browser.interception import Interception
from tabkernel_bridge.browser.tab_state import Aftermath, TabState
from tabkernel_bridge.browser.tab_writes import TabWrites
from tabkernel_bridge.browser.traffic import Traffic
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.network.log import NetworkLog


@dataclass
class Input:
    pointer: tuple[float, float] = (0, 0)
    held_modifiers: int = 0
    held_button: str | None = None


class Tab(TabState):
    def __init__(
        self,
        browser: Host[Self],
        gate: NavigationGate,
        tab_id: str,
        target_id: str,
        session: CdpSession,
    ) -> None:
        super().__init__(browser, tab_id, target_id, session)
        self.writes = TabWrites(self)
        self.traffic = Traffic(self, self.writes)
        self.network = NetworkLog(target_id, self.feed)
        self.console = Console(self.feed)
        self.interception = Interception(self, gate)
        self.clock = Clock(self)
        self.drawing = Drawing(self)
        self.aftermath = Aftermath()
        self.input = Input()
        self.turn = asyncio.Lock()
        self.overrides: dict[str, tuple[Params, bool]] = {}
        self.init_scripts: list[str] = []
        self.chosen_frame: Frame | None = None
        self.worker: CdpSession | None = None
        self.tools: dict[tuple[str, str], Params] = {}  # WebMCP's, by frame and name.
        self.kept: dict[str, Any] = {}  # What a command keeps for its counterpart.
        self.last_snapshot: tuple[Any, str] | None = None
        self.is_persons = False
        self.on_person: Callable[[str, bool], None] | None = None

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
        self.traffic.forms_by_get = other.traffic.forms_by_get
        self.overrides, self.init_scripts = dict(other.overrides), [*other.init_scripts]

    async def apply_rules(self) -> None:
        """Start or stop intercepting, also in the pop-ups that share the tab's rules."""
        tabs: set[Tab] = {self, *self.browser.tabs.values()}
        for tab in tabs:
            if tab.interception.rules is self.interception.rules:
                await tab.interception.apply()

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
