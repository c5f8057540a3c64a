"""The values that steps have entered, and the fields of a write in which they travel."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from tabkernel_bridge.core.errors import letters

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_SHORTEST_DISTINCTIVE = 3
_DEEPEST = 30


@dataclass(eq=False)
class Entry:
    """One value, as it was typed and as the page may send it, such as an option's own value."""

    id: int
    spellings: list[str]
    page: float  # When the page that has its field was loaded.
    sent_as: str = ""  # The name of its field.
    is_by_name_only: bool = False  # A search word or a checkbox's value may be anywhere by chance.
    key: str = ""  # In a replay, its place in the skill's plan.
    has_changed: bool = True  # An app may leave out a field that had this value already.

    @property
    def texts(self) -> list[str]:
        return [each for each in self.spellings if letters(each)]


@dataclass
class SentField:
    path: str  # Its name, or its keys in JSON, with * for each number.
    text: str
    forms: set[str] = field(init=False)

    def __post_init__(self) -> None:
        plain = html.unescape(re.sub(r"<[^<>]*>", "", self.text))  # As an editor sends it.
        self.forms = {letters(self.text), letters(plain)}

    def is_(self, value: str) -> bool:
        numbers = [each.strip() for each in (self.text, value)]
        if all(map(_NUMBER.fullmatch, numbers)):
            sent, entered = (Decimal(each.replace(",", ".")) for each in numbers)
            if sent == entered or not any("," in each for each in numbers):
                return sent == entered
        return letters(value) in self.forms

    def holds(self, value: str) -> bool:
        return self.is_(value) or any(letters(value) in each for each in self.forms)


def path_of(name: str) -> str:
    return re.sub(r"\b[\da-f]{8,}\b|\d+", "*", name)[:200]


def flattened(fields: dict[str, Any]) -> list[SentField]:
    return [SentField(path_of(path), text) for path, text in _leaves(fields, "", 0)]


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value[:1] in ("{", "[") and depth < _DEEPEST:
        yield path, value
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return
    if isinstance(value, dict) and depth < _DEEPEST:
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}" if path else str(key), depth + 1)
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _leaves(item, path, depth + 1)
    else:
        yield (
            path,
            json.dumps(value)
            if isinstance(value, bool)
            else f"{value if value is not None else ''}",
        )


def carriers(entries: list[Entry], sent: list[SentField]) -> dict[int, list[str]]:
    """For each entry that a write holds, its fields. A match that may be chance is left out."""
    found: dict[int, list[str]] = {}
    unsure: dict[int, list[str]] = {}
    for entry in entries:
        name, texts = path_of(entry.sent_as), entry.texts
        if own := [each for each in sent if name and each.path == name]:
            paths = [each.path for each in own if any(map(each.holds, texts))]
        elif entry.is_by_name_only:
            continue
        else:
            paths = [each.path for each in sent if any(map(each.is_, texts))] or [
                each.path
                for each in sent
                for text in texts
                if len(letters(text)) >= 2 * _SHORTEST_DISTINCTIVE and each.holds(text)
            ]
        is_sure = own or all(len(letters(each)) >= _SHORTEST_DISTINCTIVE for each in texts)
        if paths and (is_sure or len({*paths}) == 1):
            (found if is_sure else unsure)[entry.id] = sorted({*paths})[:10]
    return found | unsure if found else {}
