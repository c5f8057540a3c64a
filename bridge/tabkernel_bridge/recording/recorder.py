"""Keeps a session's recent steps, whether or not anybody has asked for a recording."""

import time
from collections import deque
from typing import Any

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core.secrets import WITHHELD, Secrets
from tabkernel_bridge.recording.format import MOST_STEPS

StepData = dict[str, Any]

_TYPED = ("value", "text", "key")
_SCRUBBED = ("args", "targets", "page", "url", "changes", "events")


class Recorder:
    def __init__(self, secrets: Secrets) -> None:
        self.steps: deque[StepData] = deque(maxlen=MOST_STEPS)
        self.count = 0
        self.started_after: int | None = None
        self._secrets = secrets

    def add(self, command: str, args: StepData, targets: StepData, tab: Tab, page: str) -> StepData:
        for name in _TYPED if targets.get("target", {}).get("sensitive") else ():
            if args.get(name) and (name != "key" or len(args[name]) == 1):
                self._secrets.withhold(args[name])
                args[name] = WITHHELD
        self.count += 1
        step = {"number": self.count, "command": command, "args": args, "targets": targets}
        self.steps.append(step | {"tab_id": tab.id, "page": page, "time": time.time()})
        return self.steps[-1]

    def between(self, first: int | None, last: int | None) -> list[StepData]:
        """Scrubbed now, so that a password is also gone from the steps before it was typed."""
        return [
            step | {key: self._secrets.redact_stored(step[key]) for key in _SCRUBBED if key in step}
            for step in self.steps
            if (first or 0) <= step["number"] <= (last or self.count)
        ]
