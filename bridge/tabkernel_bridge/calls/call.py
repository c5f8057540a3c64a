"""One run of a command: its tab, its deadline and what it may use."""

import contextlib
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tabkernel_bridge.browser.base import Browser
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.control import HELD
from tabkernel_bridge.calls.deadline import Deadline
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.calls.shortcuts import Shortcuts
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command
from tabkernel_bridge.policy.claims import WAITED
from tabkernel_bridge.recording.evidence import recorded, short_texts, told_by
from tabkernel_bridge.recording.format import Origin, Seen, Write
from tabkernel_bridge.recording.plan import Replaying
from tabkernel_bridge.writes import log
from tabkernel_bridge.writes.entered import Entry
from tabkernel_bridge.writes.log import listed

_SENDING = ("login", "handle_dialog")  # They take a value, and send it too.
_EDITS = ("browser_check", "browser_clear_text", "handle_select", "browser_fill_form")
_SCRIPTS = (
    "browser_evaluate",
    "evaluate_on",
    "set_content",
    "replay_request",
    "call_page_tool",
    "cdp",
)
_LOADS = ("browser_navigate", "browser_back", "browser_forward", "browser_reload", "new_tab")
_SELECTORS = ("source", "target", "click", "container")


@dataclass
class Remarks:
    """What passes between a caller and its command besides the arguments and the result."""

    notes: dict[str, str] = field(default_factory=dict)  # By topic. They hold no page text.
    origin: Origin | None = None
    healed: list[str] = field(default_factory=list)  # Later alternatives of selectors that matched.
    loose: dict[str, str] = field(default_factory=dict)  # What each inexact selector matched.
    complaints: list[str] = field(default_factory=list)  # The warnings that a form is not valid.
    differences: list[str] = field(default_factory=list)  # Those that a value is not as asked.
    chose_part: bool = False  # An option was chosen by a part of its text.
    seen: list[Seen] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    waited: Counter[str] = field(default_factory=Counter)  # Milliseconds, by what was pending.
    asked: str = ""  # The label by which `form_fill` has found the field that it is filling.
    secret_origins: list[str] = field(default_factory=list)  # Where a password was typed.
    is_agents: bool = True  # Otherwise a front end or a person in the live view asked for it.

    @contextlib.contextmanager
    def asking(self, label: str) -> Iterator[None]:
        self.asked = label
        try:
            yield
        finally:
            self.asked = ""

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
    deadline: Deadline
    browser: Browser = field(init=False)
    tab: Tab = field(init=False)
    began_at: float = field(default_factory=time.monotonic)
    page: str = ""
    loaded_at: float = 0  # When that page was loaded.
    until: str | None = None
    is_step: bool = False
    is_edit: bool = False
    is_script: bool = False
    may_leave_work: bool = False  # Nothing reads its outcome, or a recording says what it will be.
    is_passing: bool = False  # It only leads on to a widget's next part, which is then waited for.
    overlapped_timers: list[str] = field(default_factory=list)  # An earlier action's, as it began.
    shortcuts: Shortcuts = field(default_factory=Shortcuts)
    reserved: dict[Path, int] = field(default_factory=dict)  # New files, each with its inode.
    is_patient: bool = True  # No shorter timeout was asked for, so a slow answer is waited for.
    target: str = ""
    acts_by: str | None = None  # What its target has to take: "click", "text", "toggle", "choice".
    entered: str | None = None  # By which the write log knows the value that it enters.
    entry: Entry | None = None  # That value, for telling in which field it travels.
    incomplete: str | None = None  # Why what it reads may not be all.
    changes: bool = False  # It is the agent's, and may change a page.
    takes_picture: bool = False  # For the agent, who must not see what a person is typing.
    # For the recorder: what is wanted about a target, and what was found for each.
    records: Literal["acting", "reading"] | None = None
    located: dict[object, dict[str, Any]] = field(default_factory=dict)

    # Arguments for a replay, where the given ones would not last.
    replay_args: dict[str, Any] = field(default_factory=dict)
    outcomes: list[dict[str, Any]] = field(default_factory=list)  # Those of its steps.
    # Warnings that the end state is not what was asked, each with whether nothing was taken.
    differences: dict[str, bool] = field(default_factory=dict)

    @property
    def replaying(self) -> Replaying | None:
        replay = self.remarks.origin and self.remarks.origin.replay
        return self.shared.replays.get(replay.load) if replay else None

    @property
    def planned(self) -> int:
        """In a replay, the number of its step in the skill's plan."""
        origin = self.remarks.origin
        return origin.replay.planned if origin and origin.replay else 0

    async def step(self, type: str, *args: Any, record: bool = False, **kwargs: Any) -> Any:
        """Run another command as a part of this one, with a time limit of its own."""
        with self.deadline.paused():
            return await self.run_step(self, type, list(args), kwargs, record)

    async def passing_step(self, type: str, *args: Any) -> Any:
        self.is_passing = True
        try:
            return await self.step(type, *args)
        finally:
            self.is_passing = False

    async def yield_to_person(self, tab_id: str | None) -> None:
        """Wait while a person has control. That time does not count."""
        shared = self.shared
        if (self.changes or self.takes_picture) and shared.control.holder:
            self.remarks.note(HELD)
            with self.deadline.paused():
                await shared.control.wait(lambda: (tab := shared.tab(tab_id)) and tab.url)

    def note_located(self, target: object, record: dict[str, Any]) -> None:
        self.located[target] = record
        if (record["fingerprint"] or {}).get("kind") in ("button", "link"):
            self.tab.writes.caption = record["fingerprint"]["name"]
        if self.entry and (fingerprint := record["fingerprint"]):
            name, _, value = fingerprint["field"].partition("=")
            is_toggle, self.entry.sent_as = fingerprint["kind"] == "toggle", name
            self.entry.is_by_name_only = is_toggle or record["role"] == "searchbox"
            if is_toggle and self.entry.spellings:
                self.entry.spellings = [value]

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
        if self.until:
            args["until"] = self.until
        targets: dict[str, Any] = {
            name: self.located[values.get(name)]
            for name in _SELECTORS
            if values.get(name) in self.located and (name in values or name == "target")
        }
        if self.remarks.asked and "target" in targets:
            targets["target"] = targets["target"] | {"asked": self.remarks.asked}
        recorder = self.shared.recorder
        step = recorder.add(command.type, args, targets, self.tab, self.page)
        step["duration_ms"] = round((time.monotonic() - self.began_at) * 1000, 1)
        if origin := self.remarks.origin:
            step["origin"] = origin.model_dump(exclude_defaults=True)
        if command.acts:
            step |= self._sent(result) | {"idle": self.shortcuts.found}
        if isinstance(result, BrowserError):
            step["error"] = result.code
        elif command.acts:
            step |= {key: result[key] for key in ("url", "events")} | told_by(result["changes"])
            step |= {"differed": True} if self.remarks.differences else {}
            step |= {"chose_part": True} if self.remarks.chose_part else {}
        else:
            step["found_any"] = bool(result)
            step |= {"values": short_texts(result)} if command.reads else {}

    def _sent(self, result: Any) -> dict[str, Any]:
        """What a step keeps of the value that it entered, and of its writes."""
        remarks, writes, entry = self.remarks, self.writes(), self.entry
        if entry:
            entry.has_changed = isinstance(result, BrowserError) or bool(result["changes"])
        entries = [each for each in self.shared.writes.entries if each.page == self.loaded_at]
        remarks.writes += (kept := recorded(writes, entries))
        facts = {
            "writes": [each.model_dump(exclude_defaults=True) for each in kept],
            "sends_messages": any(each.kind == "message" and each.is_the_users for each in writes),
            "entry": str(entry.id) if entry else "",
            "entry_key": entry.key if entry else "",
            "secret_origins": [*remarks.secret_origins],
            "complaints": [*remarks.complaints],
            "planned": self.planned,
        }
        remarks.secret_origins.clear()
        return {key: value for key, value in facts.items() if value}

    def writes(self) -> list[log.Write]:
        """Those since it began, of its tab and of that tab's opener and pop-ups."""
        tabs = filter(None, [self.tab, self.tab.opener])
        return self.shared.writes.since(self.began_at, (each.id for each in tabs))

    def classify(self, command: Command, values: dict[str, Any]) -> None:
        """The parts of a command that enters a value are edits too."""
        is_field = (command.variables and command.type not in _SENDING) or command.type in _EDITS
        self.is_edit |= bool(is_field) and not values.get("submit")
        self.is_script |= command.type in _SCRIPTS

    def cause(self, command: Command) -> log.Cause:
        """For the writes that follow."""
        kind: Any = "edit" if self.is_edit else "load" if command.type in _LOADS else "press"
        origin = self.remarks.origin
        place = (
            origin.replay.model_dump(exclude={"load", "planned"})
            if origin and origin.replay
            else {}
        )
        return log.Cause("script" if self.is_script else kind, **place)

    async def file_to_write(self, path: str | None, folder: str, name: str) -> Path:
        """The caller's path, kept from other sessions, or else a new file of this name."""
        files = self.shared.files
        if not path or files.to_save(path).is_dir():
            file = files.reserve(path or folder, name)
            self.reserved[file] = file.stat().st_ino
            return file
        with self.deadline.paused():
            if await self.shared.claims.claim(files.to_save(path)):
                self.remarks.note(WAITED)
        return files.to_write(path)

    def give_up_unwritten(self) -> None:
        """A file is written by replacing it, so the reserved one is left only after a failure."""
        for file, identity in self.reserved.items():
            with contextlib.suppress(OSError):
                if ((status := file.stat()).st_ino, status.st_size) == (identity, 0):
                    file.unlink()
