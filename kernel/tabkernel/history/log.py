"""Turns cells and commands into history entries, without their secrets."""

import itertools
import time
from typing import Any

from tabkernel.history.passwords import passwords_in
from tabkernel.history.writer import Entry, Writer
from tabkernel.protocol import Picture
from tabkernel.settings import Settings
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.redaction import Redactor
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.core.secrets import WITHHELD, Secret
from tabkernel_bridge.dispatcher import Ran
from tabkernel_bridge.network.log import masked
from tabkernel_bridge.scripts.conventions import words
from tabkernel_bridge.writes.account import entry_of
from tabkernel_bridge.writes.log import Write

MOST_CHARACTERS = 20_000
_MOST_VALUES = 500
_SECONDS_FOR_AN_ANSWER = 900
_SHORTEST_CREDENTIAL = 8
_SOUNDS_SECRET = words("SECRET_NAME")


def _clipped(value: Any, budget: list[int], depth: int = 0) -> Any:
    """A copy of its start, so that a huge result costs no more than a small one."""
    budget[0] -= 1
    if isinstance(value, str):
        return value if len(value) <= MOST_CHARACTERS else value[:MOST_CHARACTERS] + "…"
    if isinstance(value, Secret):
        return {"$secret": value.name}
    if not isinstance(value, dict | list | tuple):
        return value if isinstance(value, int | float | None) else f"<{type(value).__name__}>"
    if budget[0] < 0 or depth > 20:
        return "…"
    if isinstance(value, dict):
        items = itertools.islice(value.items(), _MOST_VALUES)
        return {key: _clipped(item, budget, depth + 1) for key, item in items}
    kept = [
        _clipped(v, budget, depth + 1) for v in itertools.takewhile(lambda _: budget[0] > 0, value)
    ]
    return kept + [f"… {len(value) - len(kept)} more"] * (len(kept) < len(value))


class History:
    def __init__(self, settings: Settings, name: str | None, shared: Shared) -> None:
        self._shared = shared
        self.is_on = settings.history
        self._credentials = Redactor(spares_words=True)
        self.writer = Writer(settings, name, self.redact)
        self.latest: Entry | None = None
        self._cell: Entry | None = None
        self._loaded: dict[str, Entry] = {}  # Each skill's latest load_skill.
        self._steps_kept = 0
        self._last_cell_or_command: Entry | None = None
        self._writes_from = 0.0
        self._unanswered: dict[Write, Entry] = {}
        self._told = False

    def untold_fault(self) -> str | None:
        if self._told or not self.writer.fault:
            return None
        self._told = True
        return f"Some of the history is not being kept: {self.writer.fault} The work is unharmed."

    def begin_cell(self, is_kept: bool = True) -> None:
        """Its code is written at its end, by when its passwords are known for what they are."""
        if is_kept:
            self._cell = Entry("cell", time.time())
            self._last_cell_or_command = self._cell
            self.writer.write(self._cell)

    def end_cell(self, code: str, success: bool, outcome: dict[str, Any], **pictures: Any) -> None:
        cell, self._cell = self._cell, None
        if not cell:
            return
        for password in passwords_in(code) if self.is_on else ():
            self._withhold(password, 1)
        for name in [*self._loaded] if not success else ():
            self.end_replay(name, "It was stopped before it had ended.")
        self._loaded.clear()
        self.writer.write(
            cell,
            params={"code": code},
            outcome=outcome,
            success=success,
            duration_ms=round((time.time() - cell.started) * 1000, 1),
            **pictures,
        )

    @property
    def in_cell(self) -> bool:
        return self._cell is not None

    def add_writes(self) -> None:
        """Those that are new, and those whose answer has come since."""
        writes = self._shared.writes.since(self._writes_from) if self.is_on else []
        self._writes_from = time.monotonic()
        sender = self._last_cell_or_command
        for each in writes:
            self._unanswered.setdefault(each, Entry("write", 0, sender))
        if self._unanswered:
            redact = self._shared.secrets.redact_stored
            self.writer.write_sent([(e, entry_of(w, redact)) for w, e in self._unanswered.items()])
        since = time.monotonic() - _SECONDS_FOR_AN_ANSWER
        self._unanswered = {
            write: entry
            for write, entry in self._unanswered.items()
            if write.state == "pending" and write.sent_at > since
        }

    def end_replay(self, name: str, failure: str | None) -> None:
        if entry := self._loaded.pop(name, None):
            error = {} if failure is None else {"error": "action_error", "message": failure}
            self.writer.write(entry, outcome={"replayed": name} | error, success=not error)

    def redact(self, value: Any) -> Any:
        return self._credentials.redact(self._shared.secrets.redact_stored(value), keys=False)

    def _withhold(self, value: object, shortest: int = _SHORTEST_CREDENTIAL) -> None:
        worth_hiding = isinstance(value, str) and len(value) >= shortest
        if worth_hiding and self._credentials.learn(str(value), WITHHELD):
            self.writer.scrub()

    def _withhold_revealed(self, value: Any) -> None:
        """Cookies and headers that were asked for in clear, which the cell may go on to print."""
        if isinstance(value, dict):
            self._withhold(value.get("value"))
            hidden = masked({k: v for k, v in value.items() if isinstance(v, str)}, False)
            for name, item in value.items():
                if isinstance(item, str) and hidden[name.lower()] != item:
                    self._withhold(item)
                    self._withhold(item.rpartition(" ")[2])
            value = list(value.values())
        for item in value if isinstance(value, list) else ():
            self._withhold_revealed(item)

    def _params(self, ran: Ran, steps: list[dict[str, Any]]) -> dict[str, Any]:
        if not ran.values:
            return {}
        command = commands("bridge")[ran.type]
        defaults = command.defaults
        given = {k: v for k, v in ran.values.items() if k not in defaults or v != defaults[k]}
        params: dict[str, Any] = _clipped(given, [_MOST_VALUES])
        self._withhold_revealed(params if ran.type == "set_cookie" else params.get("headers"))
        secret = ["password"]
        # A field that was never reached cannot say that it is sensitive, but its selector may.
        if ran.error and _SOUNDS_SECRET.search(str(params.get("target"))):
            secret += ["value", "text"]
        fields = params.get("fields")
        for label, value in fields.items() if ran.error and isinstance(fields, dict) else ():
            self._withhold(_SOUNDS_SECRET.search(label) and value, 1)
        secret += [name for step in steps for name, v in step["args"].items() if v == WITHHELD]
        for name in secret:
            if isinstance(params.get(name), str):
                self._withhold(params[name], 1)
                params[name] = WITHHELD
        spelling = command.spelling("bridge")
        return {spelling.get(name, name): value for name, value in params.items()}

    def add_command(self, ran: Ran) -> None:
        recorder = self._shared.recorder
        is_plumbing = not (ran.error or commands("bridge")[ran.type].is_logged)
        if not self.is_on or (is_plumbing and recorder.count == ran.steps_before):
            return
        new = recorder.count - max(ran.steps_before, self._steps_kept)
        steps = [dict(step) for step in itertools.islice(reversed(recorder.steps), new)][::-1]
        self._steps_kept = recorder.count
        result, events, picture = ran.result, [], None
        if isinstance(ran.error, BrowserError):
            result = {"error": ran.error.code, "message": ran.error.message}
        elif ran.error:
            result = {"error": "interrupted", "message": "It was stopped before it had ended."}
        elif (command := commands("bridge")[ran.type]).returns in ("image", "sections"):
            taken = result if command.returns == "image" else result["sections"][0]["screenshot"]
            picture = Picture(**{key: taken[key] for key in Picture.model_fields})
            result = {k: v for k, v in result.items() if k not in ("data", "sections")}
        elif command.acts:
            result, events = {k: v for k, v in result.items() if k != "events"}, result["events"]
        result = _clipped(result, [_MOST_VALUES])
        if ran.values.get("reveal"):
            self._withhold_revealed(result)
            result = WITHHELD
        self.latest = Entry(ran.type, ran.began_at, self._cell)
        self._last_cell_or_command = self._cell or self.latest
        if ran.type == "load_skill" and not ran.error:
            self._loaded[ran.result["name"]] = self.latest
        self.writer.write(
            self.latest,
            after=picture,
            params=self._params(ran, steps),
            outcome=result,
            events=_clipped(events, [_MOST_VALUES]),
            steps=steps,
            success=not ran.error,
            duration_ms=round((time.time() - ran.began_at) * 1000, 1),
        )
        self.add_writes()
