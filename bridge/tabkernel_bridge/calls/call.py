"""One run of a command: its tab, its deadline and what it may use."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from tabkernel_bridge.core.errors import BrowserError

if TYPE_CHECKING:
    from tabkernel_bridge.browser.base import Browser
    from tabkernel_bridge.browser.tab import Tab
    from tabkernel_bridge.dispatcher import Dispatcher

# A command that notices its own deadline can say more than "timeout", so it gets the chance.
GRACE_SECONDS = 1
_BUSY_SECONDS = 0.1


@dataclass
class Call:
    dispatcher: "Dispatcher"
    timeout: float
    settle: bool
    scope: asyncio.Timeout
    browser: "Browser" = field(init=False)
    tab: "Tab" = field(init=False)
    deadline: float = field(init=False)
    began_at: float = field(default_factory=time.monotonic)
    # Until then a page that is busy with a script is waited for, whichever phase is overdue.
    patient_until: float = 0
    answered_again_at: float = 0
    _alarm: asyncio.TimerHandle | asyncio.Task[None] | None = None
    page: str = ""
    is_step: bool = False
    # For the recorder: what is wanted about a target, and what was found for each.
    records: Literal["acting", "reading"] | None = None
    located: dict[object, dict[str, Any]] = field(default_factory=dict)

    # Arguments for a replay, where the given ones would not last.
    replay_args: dict[str, Any] = field(default_factory=dict)
    outcomes: list[dict[str, Any]] = field(default_factory=list)  # Those of its steps.
    # Warnings that the end state is not what was asked, each with whether nothing was taken.
    differences: dict[str, bool] = field(default_factory=dict)

    async def step(self, type: str, *args: Any, record: bool = False, **kwargs: Any) -> Any:
        """Run another command as a part of this one, with a time limit of its own."""
        self.stop_clock()
        try:
            return await self.dispatcher.run_step(self, type, list(args), kwargs, record)
        finally:
            self.restart_clock()

    def joined(self, **extra: Any) -> dict[str, Any]:
        """One outcome for all of its steps, with the changes of the last that made any."""
        notices, outcomes = self.tab.notices.take(), self.outcomes
        return {
            "url": self.tab.url,
            "changes": next((each["changes"] for each in outcomes[::-1] if each["changes"]), ""),
            "events": [*(event for each in outcomes for event in each["events"]), *notices.events],
            "warnings": [
                *(text for each in outcomes for text in each["warnings"]),
                *notices.warnings,
            ],
            "settled": outcomes[-1]["settled"] if outcomes else True,
            **extra,
        }

    def restart_clock(self) -> None:
        self.deadline = time.monotonic() + self.timeout / 1000
        self.allow(self.timeout / 1000)

    def allow(self, seconds: float) -> None:
        """Give the next phase this long before the dispatcher steps in."""
        self.stop_clock()
        self._alarm = asyncio.get_running_loop().call_later(seconds + GRACE_SECONDS, self._ring)

    def stop_clock(self) -> None:
        if self._alarm:
            self._alarm.cancel()

    def _ring(self) -> None:
        self._alarm = asyncio.create_task(self._wait_out_script())

    async def _wait_out_script(self) -> None:
        """End the call, unless it is overdue only because the page was busy."""
        asked_at = time.monotonic()
        if hasattr(self, "tab") and asked_at < self.patient_until and not self.tab.main.navigation:
            with contextlib.suppress(BrowserError):
                answered = await self.tab.session.answers(self.patient_until - asked_at)
                if answered and time.monotonic() - asked_at > _BUSY_SECONDS:
                    self.answered_again_at = time.monotonic()
                    return self.restart_clock()
        self.scope.reschedule(0)
        return None
