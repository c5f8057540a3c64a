"""Who has the browser: the agent, or a person who has taken over in the live view."""

import asyncio
import time
from collections.abc import Callable

from tabkernel_bridge.core.errors import BrowserError

# A hidden tab's timers may fire only once a minute, and a person may be fetching a code.
LEASE_SECONDS = 75
# Less than a cell's default limit, so that the agent gets this error and not a bare timeout.
HOLD_SECONDS = 40
_LOOK_SECONDS = 0.05
HELD = "The user had taken over the browser, and the agent's actions waited for them."


class Control:
    def __init__(self) -> None:
        self.typing = 0  # The agent's commands that may be sending keys now.
        self.waiting = 0  # The agent's commands that are held.
        self._viewer: str | None = None
        self._seen_at = 0.0
        self._lasts: Callable[[], bool] = lambda: True

    @property
    def holder(self) -> str | None:
        if time.monotonic() - self._seen_at > LEASE_SECONDS or not self._lasts():
            self._viewer = None
        return self._viewer

    def take(self, viewer: str, lasts: Callable[[], bool]) -> None:
        self._viewer, self._seen_at, self._lasts = viewer, time.monotonic(), lasts

    def renew(self, viewer: str | None) -> None:
        if viewer and viewer == self.holder:
            self._seen_at = time.monotonic()

    def give_back(self, viewer: str | None) -> None:
        if viewer == self._viewer:
            self._viewer = None

    async def wait(self, place: Callable[[], object]) -> None:
        """Until the person gives it back. If they have left the page, the action is not done."""
        before, deadline = place(), time.monotonic() + HOLD_SECONDS
        self.waiting += 1
        try:
            while self.holder:
                if time.monotonic() > deadline:
                    raise BrowserError(
                        "timeout",
                        "The user has taken over the browser, so nothing was done.",
                        "Call again to go on waiting, or ask them to give control back.",
                    )
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            self.waiting -= 1
        if place() != before:
            raise BrowserError(
                "action_error",
                "The user took over the browser and went to another page, so nothing was done.",
                "They have given it back. Look at the page, then go on.",
            )
