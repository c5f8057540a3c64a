"""A short account of what a cell's actions sent, reached and were told."""

from typing import Any
from urllib.parse import urlsplit

from tabkernel_bridge.core.notation import quote
from tabkernel_bridge.recording.format import Seen
from tabkernel_sandbox.printing import writes_line

_ACTIONS_OF_A_LONG_CELL = 3
_MOST_LINES = 8
_LONGEST_ADDRESS = 80


def _address(url: str, earlier: str) -> str:
    now, before = urlsplit(url), urlsplit(earlier)
    short = url.removeprefix(f"{now.scheme}://{now.netloc}") if now[:2] == before[:2] else url
    return short[:_LONGEST_ADDRESS] + "…" * (len(short) > _LONGEST_ADDRESS)


class Trail:
    def __init__(self) -> None:
        self._actions = 0
        self._steps: list[tuple[str, list[str]]] = []
        self._loose: dict[str, str] = {}

    def add(
        self, name: str, line: int, page: str, outcome: dict[str, Any], seen: list[Seen]
    ) -> None:
        self._actions += 1
        url = outcome["url"]
        writes = [each for each in outcome["writes"] if each["method"] != "WEBSOCKET"]
        told = [
            each.text
            for each in seen
            if each.kind in ("error", "message") or each.role in ("alert", "status")
        ]
        facts = [
            writes_line(writes, url, most=2),
            f"url: {_address(url, page)}" * (url != page and name != "navigate"),
            *map(quote, told[:1]),
        ]
        if any(facts):
            self._steps.append((f"line {line} {name}" if line else name, [*filter(None, facts)]))

    def add_loose(self, matched: dict[str, str]) -> None:
        self._loose |= matched

    def text(self, has_failed: bool, printed: str) -> str:
        lines = [f"{k!r} matched only a part of {v}" for k, v in self._loose.items()][:_MOST_LINES]
        steps = [
            f"  {step}: {'; '.join(facts)}"
            for step, facts in self._steps
            if not all(each.removeprefix("url: ") in printed for each in facts)
        ]
        if len(steps) > _MOST_LINES:
            half = _MOST_LINES // 2
            steps[half:-half] = [f"  ... ({len(steps) - 2 * half} more)"]
        is_wanted = has_failed or self._actions >= _ACTIONS_OF_A_LONG_CELL
        return "\n".join(lines + ["Done:", *steps] * bool(steps and is_wanted))
