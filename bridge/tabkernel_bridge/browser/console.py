"""What a tab's pages have logged."""

import time
from dataclasses import dataclass, field

from tabkernel_bridge.browser.frames import exception_text
from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.core.ring import Ring

_LONGEST_TEXT = 2000
_LEVELS = {"assert": "error", "trace": "debug", "verbose": "debug"}
_KEPT_LEVELS = ("debug", "log", "info", "warning", "error")


def _text(value: Params) -> str:
    if "value" in value:
        plain = value["value"]
        return (
            {True: "true", False: "false", None: "null"}[plain]
            if value["type"] in ("boolean", "object")
            else str(plain)
        )
    preview = value.get("preview")
    if not preview or value.get("subtype") not in (None, "array"):
        return str(value.get("description", value["type"]))
    is_array = value.get("subtype") == "array"
    parts = [
        ("" if is_array else f"{each['name']}: ") + each.get("value", "")
        for each in preview["properties"]
    ]
    return ("[{}]" if is_array else "{{{}}}").format(", ".join(parts + ["…"] * preview["overflow"]))


@dataclass(frozen=True)
class Logged:
    entry: Params
    page: int
    seen_at: float = field(default_factory=time.monotonic)


class Console:
    def __init__(self) -> None:
        self.entries: Ring[Logged] = Ring()
        self.page = 0  # Counts the tab's pages.

    def begin_page(self) -> None:
        self.page += 1

    def follow(self, session: CdpSession) -> None:
        session.on("Runtime.consoleAPICalled", self._logged)
        session.on("Runtime.exceptionThrown", self._thrown)

    def _logged(self, event: Params) -> None:
        level = _LEVELS.get(event["type"], event["type"])
        place: Params = next(iter(event.get("stackTrace", {}).get("callFrames", ())), {})
        text = " ".join(_text(each)[:_LONGEST_TEXT] for each in event["args"][:50])
        self._add(level if level in _KEPT_LEVELS else "log", text, place, event["timestamp"])

    def _thrown(self, event: Params) -> None:
        details = event["exceptionDetails"]
        self._add("error", f"Uncaught {exception_text(details)}", details, event["timestamp"])

    def _add(self, level: str, text: str, place: Params, at_ms: float) -> None:
        source = f"{place['url'][:200]}:{place['lineNumber'] + 1}" if place.get("url") else None
        entry = {
            "level": level,
            "text": text[:_LONGEST_TEXT],
            "source": source,
            "time": at_ms / 1000,
        }
        self.entries.add(Logged(entry, self.page))
