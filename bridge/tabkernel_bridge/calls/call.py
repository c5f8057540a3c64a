"""One run of a command: its tab, its deadline and what it may use."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from tabkernel_bridge.browser.base import Browser
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.control import HELD
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command
from tabkernel_bridge.recording.evidence import is_turned_away, recorded, short_texts
from tabkernel_bridge.recording.format import Origin, Write
from tabkernel_bridge.writes import log
from tabkernel_bridge.writes.log import listed

# A command that notices its own deadline can say more than "timeout", so it gets the chance.
GRACE_SECONDS = 1
_BUSY_SECONDS = 0.1
_PRESSES = ("browser_click", "browser_double_click", "browser_press_key", "handle_dialog")
_SELECTORS = ("source", "target", "click", "container")


@dataclass
class Remarks:
    """What passes between a caller and its command besides the arguments and the result."""

    notes: dict[str, str] = field(default_factory=dict)  # By topic. They hold no page text.
    origin: Origin | None = None
    healed: list[str] = field(default_factory=list)  # Later alternatives of selectors that matched.
    complaints: list[str] = field(default_factory=list)  # The warnings that a form is not valid.
    differences: list[str] = field(default_factory=list)  # Those that a value is not as asked.
    chose_part: bool = False  # An option was chosen by a part of its text.
    writes: list[Write] = field(default_factory=list)
    submitted: bool = False  # It sent the site something that may have changed data.
    is_agents: bool = True  # Otherwise a front end or a person in the live view asked for it.

    def note(self, text: str, topic: str | None = None) -> None:
        """A later note on the same topic replaces the earlier one."""
        self.notes[topic or text] = text


@dataclass
class Call:
    shared: Shared
    remarks: Remarks
    run_step: Callable[["Call", str, list[Any], dict[str, Any], bool], Awaitable[Any]]
    timeout: float
    settle: bool
    scope: asyncio.Timeout
    browser: Browser = field(init=False)
    tab: Tab = field(init=False)
    deadline: float = field(init=False)
    began_at: float = field(default_factory=time.monotonic)
    # Until then a page that is busy with a script is waited for, whichever phase is overdue.
    patient_until: float = 0
    answered_again_at: float = 0
    _alarm: asyncio.TimerHandle | asyncio.Task[None] | None = None
    page: str = ""
    is_step: bool = False
    is_patient: bool = True  # No shorter timeout was asked for, so a slow answer is waited for.
    target: str = ""
    entered: str | None = None  # By which the write log knows the value that it enters.
    incomplete: str | None = None  # Why what it reads may not be all.
    changes: bool = False  # It is the agent's, and may change a page.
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
            return await self.run_step(self, type, list(args), kwargs, record)
        finally:
            self.restart_clock()

    async def yield_to_person(self, tab_id: str | None) -> None:
        """Wait while a person has control. That time does not count."""
        shared = self.shared
        if self.changes and shared.control.holder:
            self.remarks.note(HELD)
            self.stop_clock()
            await shared.control.wait(lambda: (tab := shared.tab(tab_id)) and tab.url)
            if self._alarm:
                self.restart_clock()

    def differs(self, warning: str, refused: bool = False) -> None:
        """The end state is not what was asked. `refused` says that nothing of it was taken."""
        self.tab.warn(warning)
        self.differences[warning] = refused
        self.remarks.differences.append(warning)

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
            "writes": listed(self.writes()),
            "settled": outcomes[-1]["settled"] if outcomes else not self.incomplete,
            **extra,
        }

    def record(self, command: Command, values: dict[str, Any], result: Any) -> None:
        """Add this call to the recording. `result` is what the command returned or raised."""
        args = {
            name: value
            for name, parameter in command.parameters.items()
            if (value := values[name]) not in (parameter.default, []) and name != "content_files"
        }
        args |= self.replay_args
        if values["timeout"] > command.timeout:
            args["timeout"] = values["timeout"]
        if not self.settle:
            args["settle"] = False
        targets: dict[str, Any] = {
            name: self.located[values.get(name)]
            for name in _SELECTORS
            if values.get(name) in self.located and (name in values or name == "target")
        }
        recorder = self.shared.recorder
        step = recorder.add(command.type, args, targets, self.tab, self.page)
        step["duration_ms"] = round((time.monotonic() - self.began_at) * 1000, 1)
        if origin := self.remarks.origin:
            step["origin"] = origin.model_dump(exclude_defaults=True)
        if command.acts and (writes := recorded(self.writes())):
            step["writes"] = [each.model_dump() for each in writes]
            self.remarks.writes += writes
        if isinstance(result, BrowserError):
            step["error"] = result.code
        elif command.acts:
            step |= {key: result[key] for key in ("url", "changes", "events")}
            step |= {"differed": True} if self.remarks.differences else {}
            step |= {"chose_part": True} if self.remarks.chose_part else {}
        else:
            step["found_any"] = bool(result)
            step |= {"values": short_texts(result)} if command.reads else {}

    def writes(self) -> list[log.Write]:
        """Those since it began, of its tab and of that tab's opener and pop-ups."""
        tabs = filter(None, [self.tab, self.tab.opener])
        return self.shared.writes.since(self.began_at, (each.id for each in tabs))

    def note_submission(self, command: Command, values: dict[str, Any]) -> None:
        """Typing also sends messages on a socket, but only a press commits them."""
        presses = command.type in _PRESSES or values.get("submit")
        self.remarks.submitted |= any(
            presses if each.kind == "message" else each.is_same_site or each.is_the_users
            for each in self.writes()
            if each.state != "stopped" and not is_turned_away(each)
        )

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
