"""Freezes and resumes a tab's clocks for step mode."""

import asyncio
import contextlib

from tabkernel_bridge.browser.frames import WORLD, Frame, if_possible
from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError

_HOOK_CLOCKS = {"source": "agent.call('stepMode', '[]')", "worldName": WORLD}
_SECONDS_TO_FREEZE = 1
_SECONDS_TO_PAINT = 5


class Clock:
    def __init__(self, tab: TabState) -> None:
        self._tab = tab
        self._hooks: dict[CdpSession, asyncio.Future[Params]] = {}

    def begin_page(self) -> None:
        self._tab.stopped_at_ms = None

    def follow_all(self) -> None:
        for session in self._tab.sessions:
            self.follow(session)

    def follow(self, session: CdpSession) -> None:
        """In step mode, new documents get the clocks before a script can save the real ones."""
        wanted = self._tab.browser.execution.enabled
        if wanted and session not in self._hooks:
            method = "Page.addScriptToEvaluateOnNewDocument"
            added = session.connection.start_call(method, _HOOK_CLOCKS, session.id)
            added.add_done_callback(lambda done: done.cancelled() or done.exception())
            self._hooks[session] = added
        elif not wanted:
            hook = self._hooks.pop(session, None)
            if hook and hook.done() and not hook.exception():
                session.post("Page.removeScriptToEvaluateOnNewDocument", hook.result())

    async def freeze(self) -> None:
        if not self._tab.dialog and self._tab.browser.execution.frozen:
            self._set_rate(0)
            await asyncio.gather(*map(self._freeze, self._tab.main.walk()))

    async def painted(self) -> None:
        """A screenshot waits for the main frame's process to paint, but for no other's."""
        if self._tab.browser.execution.frozen:
            frames = self._tab.main.walk()
            remote = [e for e in frames if e.parent and e.session is not e.parent.session]
            await asyncio.gather(
                *(if_possible(self._painted(e), _SECONDS_TO_PAINT) for e in remote)
            )

    async def _painted(self, frame: Frame) -> None:
        with contextlib.suppress(BrowserError, CdpError):
            for each in frame.lineage():
                if each.parent and not await (await each.owner()).agent.isVisible():
                    return
            await frame.current().agent.painted()

    def thaw(self) -> None:
        self._set_rate(1)
        for frame in self._tab.main.walk():
            if frame.document:
                frame.document.post("thaw")
        self._tab.stopped_at_ms = None

    def _set_rate(self, rate: int) -> None:
        for session in self._tab.sessions:
            session.post("Animation.setPlaybackRate", {"playbackRate": rate})

    async def _freeze(self, frame: Frame) -> None:
        with contextlib.suppress(BrowserError, CdpError):
            if frame.document and self._tab.browser.execution.frozen:  # A thaw may have cut in.
                by_script = self._tab.browser.transport == "extension"  # No Animation domain.
                at = await if_possible(frame.document.agent.freeze(by_script), _SECONDS_TO_FREEZE)
                if not frame.parent and self._tab.browser.execution.frozen:
                    self._tab.stopped_at_ms = at
