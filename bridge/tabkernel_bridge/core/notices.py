"""Events and warnings that have yet to be reported."""

from dataclasses import dataclass, field
from typing import Any

_MOST_KEPT = 50
# A page can make these without end. They must not crowd out a dialog or a download.
_PLENTIFUL = ("page_error", "http_error", "navigation")


class Event(dict[str, Any]):
    """`type` and `data`. Where and when it happened is beside them, for a step's envelope."""

    tab_id = ""
    page_time_ms = 0
    prompt_id: str | None = None


@dataclass
class Notices:
    events: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    dropped: int = 0

    def add_event(self, event: dict[str, Any]) -> None:
        if event["type"] in _PLENTIFUL and event in self.events:
            return
        self.events.append(event)
        if len(self.events) > _MOST_KEPT:
            plentiful = (each for each in self.events if each["type"] in _PLENTIFUL)
            surplus = next(plentiful, self.events[0])
            self.events.remove(surplus)
            self.dropped += surplus["type"] != "navigation"

    def add_warning(self, text: str) -> None:
        if len(self.warnings) >= _MOST_KEPT:
            self.dropped += 1
        elif text not in self.warnings:
            self.warnings.append(text)

    def has(self, kind: str) -> bool:
        return any(event["type"] == kind for event in self.events)

    def take_warnings(self) -> list[str]:
        warnings, self.warnings = self.warnings, []
        return warnings

    def take(self) -> "Notices":
        taken = Notices(self.events, self.warnings)
        if self.dropped:
            taken.warnings.append(f"{self.dropped} more events and warnings were left out.")
        self.events, self.warnings, self.dropped = [], [], 0
        return taken
