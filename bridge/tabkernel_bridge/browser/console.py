"""What a tab's pages have logged."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from tabkernel_bridge.browser.frames import exception_text
from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.core.ring import Ring
from tabkernel_bridge.network.stacks import StackFrame, stack_of, stack_of_error

_LONGEST_TEXT = 2000
_LEVELS = {"assert": "error", "trace": "debug", "verbose": "debug"}
TRACED_LEVELS = ("warning", "error")
_KEPT_LEVELS = ("debug", "log", "info", "warning", "error")


def _text(value: Params) -> str:
    if "value" in value:
        plain = value["value"]
        return (
            {True: "true", False: "false", None: "null"}[plain]
            if value["type"] in ("boolean", "object")
            else str(plain)
        )
    match json.loads(value.get("customPreview", {}).get("header", "null")):
        case ["span", {"logged": str(text)}] if value["type"] == "object":
            return text
    if value.get("subtype") == "error":
        return exception_text({"exception": value, "text": "Error"})
    preview = value.get("preview")
    if not preview or value.get("subtype") not in (None, "array"):
        return str(value.get("description", value["type"]))
    is_array = value.get("subtype") == "array"
    parts = [
        ("" if is_array else f"{each['name']}: ") + each.get("value", "")
        for each in preview["properties"]
    ]
    return ("[{}]" if is_array else "{{{}}}").format(", ".join(parts + ["…"] * preview["overflow"]))


def _formatted(args: list[Params]) -> str:
    """With %s and the like filled in, as the console shows it."""
    first, *rest = [_text(each)[:_LONGEST_TEXT] for each in args[:50]] or [""]

    def fill(found: re.Match[str]) -> str:
        return found[0] if not rest else rest.pop(0) * (found[0] != "%c")

    if args and args[0]["type"] == "string":
        first = re.sub("%[sdifoOc]", fill, first)
    return " ".join([first, *rest])


@dataclass
class Logged:
    entry: Params
    page: int
    stack: list[StackFrame]
    seen_at: float = field(default_factory=time.monotonic)
    count: int = 1


class Console:
    def __init__(self, feed: Callable[[str, Callable[[], Params]], None]) -> None:
        self._feed = feed
        self.entries: Ring[Logged] = Ring()
        self.page = 0  # Counts the tab's pages.
        self._latest: Logged | None = None

    def begin_page(self) -> None:
        self.page += 1
        self.begin_action()

    def begin_action(self) -> None:
        """What it logs is not counted as a repeat of what came before."""
        self._latest = None

    def follow(self, session: CdpSession) -> None:
        session.on("Runtime.consoleAPICalled", self._logged)
        session.on("Runtime.exceptionThrown", self._thrown)

    def _logged(self, event: Params) -> None:
        level = _LEVELS.get(event["type"], event["type"])
        errors = filter(None, map(stack_of_error, event["args"][:50]))
        stack = next(errors, None) or stack_of(event.get("stackTrace"))
        level = level if level in _KEPT_LEVELS else "log"
        self._add(level, text := _formatted(event["args"]), stack, event["timestamp"])
        said = {"type": event["type"], "text": text[:_LONGEST_TEXT], "time": event["timestamp"]}
        place = (
            {"url": stack[0].url, "line": stack[0].line, "column": stack[0].column} if stack else {}
        )
        self._feed("console", lambda: said | place)

    def _thrown(self, event: Params) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {})
        stack = stack_of_error(thrown) or stack_of(details.get("stackTrace"))
        text = _text(thrown) if "objectId" in thrown else exception_text(details)
        stack = stack or stack_of({"callFrames": [details]})
        self._add("error", f"Uncaught {text}", stack, event["timestamp"])

    def _add(self, level: str, text: str, stack: list[StackFrame], at_ms: float) -> None:
        text, last = text[:_LONGEST_TEXT], self._latest
        stack = stack if level in TRACED_LEVELS else stack[:1]
        if last and (last.entry["level"], last.entry["text"], last.stack) == (level, text, stack):
            last.count += 1
            return
        source = f"{stack[0].url[:200]}:{stack[0].line + 1}" if stack else None
        entry = {"level": level, "text": text, "source": source, "time": at_ms / 1000}
        self._latest = Logged(entry, self.page, stack)
        self.entries.add(self._latest)
