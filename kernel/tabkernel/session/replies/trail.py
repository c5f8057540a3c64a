"""A short account of what a cell's actions sent, reached and were told."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tabkernel_bridge.core.notation import quote
from tabkernel_bridge.recording.format import Seen
from tabkernel_sandbox.printing import writes_line

_ACTIONS_OF_A_LONG_CELL = 3
_MOST_LINES = 6
_LONGEST_MESSAGE = 60
_LONGEST_ADDRESS = 80


def _address(url: str, earlier: str) -> str:
    now, before = urlsplit(url), urlsplit(earlier)
    short = url.removeprefix(f"{now.scheme}://{now.netloc}") if now[:2] == before[:2] else url
    return short[:_LONGEST_ADDRESS] + "…" * (len(short) > _LONGEST_ADDRESS)


class _Step(NamedTuple):
    name: str
    facts: list[str]
    has_sent: bool  # A button did, and not the autosave of a field.


class Trail:
    def __init__(self) -> None:
        self.is_unprinted = False  # Playwright's actions return nothing that a cell could print.
        self._actions = 0
        self._last_changes = ""
        self._steps: list[_Step] = []
        self._loose: dict[str, str] = {}

    def add(
        self,
        name: str,
        line: int,
        page: str,
        outcome: dict[str, Any],
        seen: list[Seen],
        is_edit: bool,
    ) -> None:
        self._actions += 1
        url = outcome["url"]
        is_new_page = any(each.kind == "page" for each in seen)  # It gets an overview.
        self._last_changes = "" if is_new_page or is_edit else outcome["changes"]
        writes = [each for each in outcome["writes"] if each["method"] != "WEBSOCKET"]
        sent = writes_line(writes, url, most=1)
        told = [
            each.text[:_LONGEST_MESSAGE]
            for each in seen
            if each.kind in ("error", "message") or each.role in ("alert", "status")
        ]
        facts = [
            sent,
            f"url: {_address(url, page)}" * (url != page and name != "navigate"),
            *map(quote, told[:1]),
        ]
        has_sent = bool(sent) and not is_edit and name not in ("navigate", "login")
        step = _Step(f"line {line} {name}" if line else name, [*filter(None, facts)], has_sent)
        if step.facts and step.facts not in [each.facts for each in self._steps[-1:]]:
            self._steps.append(step)

    def add_loose(self, matched: dict[str, str]) -> None:
        self._loose |= matched

    def text(self, has_failed: bool, printed: str) -> str:
        """After a failure, the last steps say where the cell had got to."""
        lines = [f"{k!r} matched only a part of {v}" for k, v in self._loose.items()][:_MOST_LINES]
        last = self._steps[-2:] if has_failed else self._steps[-1:] * self.is_unprinted
        steps = [
            f"  {step.name}: {'; '.join(step.facts)}"
            for step in self._steps
            if step.has_sent or step in last
            if not all(each.removeprefix("url: ") in printed for each in step.facts)
        ]
        if len(steps) > _MOST_LINES:
            half = _MOST_LINES // 2
            steps[half:-half] = [f"  ... ({len(steps) - 2 * half} more)"]
        is_wanted = has_failed or self.is_unprinted or self._actions >= _ACTIONS_OF_A_LONG_CELL
        lines += ["Done:", *steps] * bool(steps and is_wanted)
        if self.is_unprinted and not has_failed and self._last_changes not in printed:
            lines += ["The last action:", self._last_changes]
        return "\n".join(lines)
