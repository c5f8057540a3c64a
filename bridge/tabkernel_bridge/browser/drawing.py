"""Keeps Chromium drawing a tab that is behind another, while commands use it.

Chromium gives a tab whose frames are not drawn one animation frame a second, and no screenshot.
A screencast counts as drawing, so we run the smallest one and discard it.
"""

import asyncio
import contextlib
from collections.abc import Iterator

from tabkernel_bridge.browser.tab_state import TabState

_SMALLEST_SCREENCAST = {"format": "jpeg", "quality": 1, "maxWidth": 16, "maxHeight": 16}
_LINGER_SECONDS = 1  # So that a run of commands starts it once.


class Drawing:
    def __init__(self, tab: TabState) -> None:
        self._tab = tab
        self._users = 0
        self._casting = False
        self._stopping: asyncio.TimerHandle | None = None
        self.is_recording = False  # A video, which is the one screencast that a tab can have.

    @contextlib.contextmanager
    def kept_up(self) -> Iterator[None]:
        if self._stopping:
            self._stopping.cancel()
        if not (self._casting or self.is_recording) and self._may_be_behind():
            self._casting = True
            self._tab.session.post("Page.startScreencast", _SMALLEST_SCREENCAST)
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if self._casting and not self._users:
                self._stopping = asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._stop)

    async def start_recording(self) -> None:
        self._stop()
        self.is_recording = True
        try:
            await self._tab.session.send_raw("Page.startScreenRecording")
        except BaseException:
            self.is_recording = False
            raise

    async def stop_recording(self) -> str:
        """Returns the handle of the video's stream."""
        self.is_recording = False
        return str((await self._tab.session.send_anyway("Page.stopScreenRecording"))["stream"])

    def _may_be_behind(self) -> bool:
        """A person's browser has tabs that we do not know of. Each context has its own window."""
        tab = self._tab
        others = (each for each in tab.browser.tabs.values() if each is not tab)
        return not tab.browser.chromium or any(each.context == tab.context for each in others)

    def _stop(self) -> None:
        if self._casting:
            self._casting = False
            self._tab.session.post("Page.stopScreencast")
