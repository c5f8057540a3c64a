"""How a cell ended, with the wording of errors and notes that all front ends share."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from tabkernel.protocol import CellReply, Fault
from tabkernel.session.cell import CellEnd, DataWanted, Shown
from tabkernel.untrusted_text import printable
from tabkernel_sandbox.printing import event_line

_MOST_NOTICES = 10
_NOTICE_CHARACTERS = 300
_SESSION_ENDS = "The session has ended. With -s NAME, its page and variables would stay."
_VARIABLES = {
    "kept": "Variables are kept, with what this cell had assigned",
    "restored": "Its process was replaced, so variables are as they were before this cell",
    "lost": "Its process was replaced, and the variables were lost",
}


class Sink:
    """Takes a cell's output as it comes. This one drops it, and has no person behind it."""

    data_wanted: DataWanted = "none"

    def stream(self, name: Literal["stdout", "stderr"], text: str) -> None:
        pass

    def display(self, shown: Shown) -> None:
        pass

    def began(self, command: str) -> None:
        """For showing progress."""

    async def ask_person(self, prompt: str, password: bool) -> str | None:
        return None

    def finish(self, report: "Report") -> CellReply:
        return report.reply()


@dataclass(frozen=True)
class Report:
    end: CellEnd
    value: Shown | None
    timeout_ms: float | None
    events: list[dict[str, Any]]
    warnings: list[str]
    notes: list[str]
    url: str | None
    outline: str
    saw_pages: bool
    redact: Callable[[str], str]
    printed: str = ""  # The start of the cell's output, which need not be said again.
    first_look: str = ""
    missed: str = ""  # What the last cell did, if its reply did not arrive.
    trail: str = ""
    sent: str = ""  # The writes of a cell that was cut short.

    @property
    def ok(self) -> bool:
        return self.end.status == "ok"

    @property
    def error_name(self) -> str:
        stopped = {"timeout": "TimeoutError", "interrupted": "KeyboardInterrupt"}
        failure = self.end.failure
        return stopped.get(self.end.status) or (
            printable(failure.name) if failure else "WorkerDied"
        )

    @property
    def error_message(self) -> str:
        failure = self.end.failure
        if self.end.status == "timeout":
            return f"The cell was stopped at its limit of {self.timeout_ms:g} ms."
        if self.end.status == "interrupted":
            return "The cell was interrupted."
        if failure and failure.cause:
            return self._clean(f"{failure.cause.code}: {failure.cause.message}")
        return self._clean(failure.message) if failure else "The cell killed its process."

    def reply(self, **content: Any) -> CellReply:
        if self.ok:
            return CellReply(status="ok", **content)
        cause = self.end.failure and self.end.failure.cause
        return CellReply(
            status=self.end.status,
            error_name=self.error_name,
            error_message=self.error_message[:2000],
            cause=Fault.of(cause) if cause else None,
            **content,
        )

    def untrusted(self) -> str:
        """The events, the warnings and the error. Any of them may quote a page."""
        parts = [*filter(None, [self.missed, self.trail]), *self._notices()]
        if not self.ok:
            frames = self.end.failure.traceback if self.end.failure else []
            parts += ["Traceback:", *frames] if frames else []
            parts.append(f"{self.error_name}: {self.error_message}")
            parts += [self.sent] if self.sent else []
            parts += [f"Page: {self.url[:500]}"] if self.url else []
            parts += [self.outline] if self.outline else []
        parts += [self.first_look] if self.first_look else []
        return self._clean("\n".join(parts))

    def trusted(self, timeout_name: str = "timeout_ms", session_ends: bool = False) -> str:
        """Our own words: what to do next, and what became of the variables."""
        lines = [f"Note: {note}" for note in self.notes]
        cause = self.end.failure and self.end.failure.cause
        if cause and self.end.status == "error":
            lines.append(f"Suggestion: {cause.suggestion}")
        elif self.end.status == "timeout":
            lines.append(
                f"Suggestion: Pass a larger {timeout_name}, or go on from here in a new cell."
            )
        if not self.ok:
            page = " The page is as the cell left it." if self.url else ""
            lines.append(
                _SESSION_ENDS if session_ends else f"{_VARIABLES[self.end.variables]}.{page}"
            )
        return self._clean("\n".join(lines))

    def _notices(self) -> list[str]:
        lines = [f"Warning: {text}" for text in self.warnings]
        answered = [e for e in self.events if e["type"] == "dialog" and e["data"].get("accepted")]
        surplus = [each for each in answered[2:] if each["data"]["type"] == "confirm"]
        lines += [
            event_line(each)
            for each in self.events
            if each["type"] != "navigation" and not any(each is one for one in surplus)
        ]
        lines += [f"... and {len(surplus)} more confirmations, accepted"] * bool(surplus)
        counted = Counter(
            line[:_NOTICE_CHARACTERS]
            for line in map(self.redact, lines)
            if line not in self.printed
        )
        lines = [line + (f" ({n} times)" if n > 1 else "") for line, n in counted.items()]
        if len(lines) > _MOST_NOTICES:
            lines[_MOST_NOTICES:] = [f"... and {len(lines) - _MOST_NOTICES} more"]
        return lines

    def _clean(self, text: str) -> str:
        return self.redact(printable(text))
