"""A command's time limit. Each phase of the command may start it again."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterator

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.writes.questions import Questions

# A command that notices its own deadline can say more than "timeout", so it gets the chance.
GRACE_SECONDS = 1
_BUSY_SECONDS = 0.1
_SECONDS_TO_GO_ON = 0.25


class Deadline:
    def __init__(self, seconds: float, questions: Questions, for_work: float = 0) -> None:
        """Waiting ends after `seconds`. Work in progress is not cancelled before `for_work`."""
        self.ms, self._for_work = seconds * 1000, for_work
        self._questions = questions
        self.at = time.monotonic() + seconds
        self.answered_again_at = 0.0  # When a page that was busy with a script last came back.
        self._seconds = seconds
        self._scope = asyncio.timeout(None)
        self._alarm: asyncio.TimerHandle | asyncio.Task[None] | None = None
        self._tab: Tab | None = None
        self._patient_until = 0.0

    @contextlib.asynccontextmanager
    async def enforced(self, tab: Tab | None, patience: float = 0) -> AsyncIterator[None]:
        """Raises TimeoutError. For `patience` seconds, a page that runs a script is waited for."""
        self._tab, self._patient_until = tab, time.monotonic() + patience
        async with self._scope:
            self.restart()
            try:
                yield
            finally:
                self._stop()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """For a wait that does not count. The time starts again after it."""
        is_running = self._alarm is not None
        self._stop()
        try:
            yield
        finally:
            if is_running:
                self.restart()

    @property
    def left(self) -> float:
        return self.at - time.monotonic()

    @property
    def has_cancelled(self) -> bool:
        return self._scope.expired()

    def restart(self) -> None:
        self.at = time.monotonic() + self._seconds
        self.allow(max(self._seconds, self._for_work))

    def allow(self, seconds: float) -> None:
        """Give the next phase this long before the command is cancelled."""
        self._stop()
        loop = asyncio.get_running_loop()
        self._alarm = loop.call_later(seconds + GRACE_SECONDS, self._on_overdue)

    def _stop(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _on_overdue(self) -> None:
        self._alarm = asyncio.create_task(self._cancel_unless_busy())

    async def _cancel_unless_busy(self) -> None:
        if await self._questions.until_answered():
            self.restart()
            return
        tab, asked_at = self._tab, time.monotonic()
        if tab and asked_at < self._patient_until and not tab.main.navigation:
            with contextlib.suppress(BrowserError):
                answered = await tab.session.answers(self._patient_until - asked_at)
                if answered and time.monotonic() - asked_at > _BUSY_SECONDS:
                    self.answered_again_at = time.monotonic()
                    self.restart()
                    return
                # A script may have ended just now, and the command then begins its next phase.
                await asyncio.sleep(_SECONDS_TO_GO_ON)
        self._scope.reschedule(0)
