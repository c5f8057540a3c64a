"""Keeps a session's recent steps, whether or not anybody has asked for a recording."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command
from tabkernel_bridge.core.secrets import Redactor, Secret
from tabkernel_bridge.recording.format import MOST_STEPS, WITHHELD

StepData = dict[str, Any]

_TYPED = ("value", "text", "key")
_SELECTORS = ("source", "target", "click", "container")
_SCRUBBED = ("args", "targets", "page", "url", "changes", "events")


class Recorder:
    def __init__(self) -> None:
        self.steps: deque[StepData] = deque(maxlen=MOST_STEPS)
        self.count = 0
        self.started_after: int | None = None
        self.typed_secrets = Redactor()
        self.on_typed_secret: Callable[[], None] = lambda: None

    def withhold(self, value: str) -> None:
        """Keep a value that was typed into a sensitive field out of every file."""
        if value != WITHHELD and self.typed_secrets.learn(value, WITHHELD):
            self.on_typed_secret()

    def add(self, command: str, args: StepData, targets: StepData, tab: Tab, page: str) -> StepData:
        for name in _TYPED if targets.get("target", {}).get("sensitive") else ():
            if args.get(name) and (name != "key" or len(args[name]) == 1):
                self.withhold(args[name])
                args[name] = WITHHELD
        self.count += 1
        step = {"number": self.count, "command": command, "args": args, "targets": targets}
        self.steps.append(step | {"tab_id": tab.id, "page": page, "time": time.time()})
        return self.steps[-1]

    def add_call(self, command: Command, values: StepData, call: Call, result: Any) -> None:
        """`result` is what the command returned or raised."""
        args = {
            name: WITHHELD if isinstance(value, Secret) or name == "password" else value
            for name, parameter in command.parameters.items()
            if (value := values[name]) not in (parameter.default, []) and name != "content_files"
        }
        args |= call.replay_args
        if values["timeout"] > command.timeout:
            args["timeout"] = values["timeout"]
        if not call.settle:
            args["settle"] = False
        targets: StepData = {
            name: call.located[values.get(name)]
            for name in _SELECTORS
            if values.get(name) in call.located and (name in values or name == "target")
        }
        step = self.add(command.type, args, targets, call.tab, call.page)
        step["duration_ms"] = round((time.monotonic() - call.began_at) * 1000, 1)
        if isinstance(result, BrowserError):
            step["error"] = result.code
        elif command.acts:
            step |= {key: result[key] for key in ("url", "changes", "events")}
        else:
            step["found_any"] = bool(result)

    def between(self, first: int | None, last: int | None) -> list[StepData]:
        """Scrubbed now, so that a password is also gone from the steps before it was typed."""
        return [
            step | {key: self._scrubbed(step[key]) for key in _SCRUBBED if key in step}
            for step in self.steps
            if (first or 0) <= step["number"] <= (last or self.count)
        ]

    def _scrubbed(self, value: Any) -> Any:
        return self.typed_secrets.redact(value, keys=False)
