"""Keeps a session's recent steps, whether or not anybody has asked for a recording."""

import time
from collections import deque
from typing import Any

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core.secrets import WITHHELD, Secret, Secrets
from tabkernel_bridge.recording.format import MOST_STEPS

StepData = dict[str, Any]  # A `Step` as JSON, which is how a cell and the history get it.

_TYPED = ("value", "text", "key")
_SCRUBBED = (
    "args",
    "targets",
    "page",
    "url",
    "changes",
    "seen",
    "events",
    "values",
    "writes",
    "complaints",
)


class Recorder:
    def __init__(self, secrets: Secrets) -> None:
        self.steps: deque[StepData] = deque(maxlen=MOST_STEPS)
        self.count = 0
        self.started_after: int | None = None
        self._secrets = secrets
        self._left_out: list[str] = []
        self._passwords: dict[int, int] = {}

    def leave_out(self, what: str) -> None:
        """Something has shaped the run that a skill cannot repeat. Compiling warns of it."""
        if what not in self._left_out:
            self._left_out.append(what)

    def begin(self) -> None:
        self.started_after = self.count
        self._left_out = []

    def add(self, command: str, args: StepData, targets: StepData, tab: Tab, page: str) -> StepData:
        secrets, is_sensitive = {}, targets.get("target", {}).get("sensitive")
        for name, value in args.items():
            is_typed = (
                is_sensitive and name in _TYPED and value and (name != "key" or len(value) == 1)
            )
            if isinstance(value, Secret):
                secrets[name], args[name] = value.name, WITHHELD
            elif is_typed or name == "password":
                self._secrets.withhold(value)
                number = self._passwords.setdefault(hash(value), len(self._passwords) + 1)
                secrets[name], args[name] = f"#{number}", WITHHELD
        self.count += 1
        step = {"number": self.count, "command": command, "args": args, "targets": targets}
        step |= {"tab_id": tab.id, "page": page, "time": time.time()}
        context = tab.context.get("browserContextId")
        more = {"secrets": secrets, "left_out": self._left_out, "context": context}
        self.steps.append(step | {key: value for key, value in more.items() if value})
        self._left_out = []
        return self.steps[-1]

    def between(self, first: int | None, last: int | None) -> list[StepData]:
        """Scrubbed now, so that a password is also gone from the steps before it was typed."""
        steps = [
            step | {key: self._secrets.redact_stored(step[key]) for key in _SCRUBBED if key in step}
            for step in self.steps
            if (first or 0) <= step["number"] <= (last or self.count)
        ]
        if steps and self._left_out and steps[-1]["number"] == self.count:
            steps[-1]["left_after"] = [*self._left_out]
        return steps
