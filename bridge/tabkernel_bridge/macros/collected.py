"""The items of a list so far, put together from the views of it."""

import json
from collections import Counter
from typing import Any, NamedTuple


class Item(NamedTuple):
    key: str
    value: Any

    @classmethod
    def of(cls, value: Any) -> "Item":
        # A card's empty fields, and the order of its fields, depend on the cards beside it.
        own = {k: v for k, v in value.items() if v != ""} if isinstance(value, dict) else value
        return cls(json.dumps(own, sort_keys=True), value)


def keys_of(items: list[Item]) -> list[str]:
    return [each.key for each in items]


class Collected:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self.shown: list[Item] = []
        self._start: int | None = None  # Of `shown` in `items`, while the page keeps all its items.
        self._skipped: set[str] = set()  # Those of this page that an earlier one had.
        self._grown: set[str] = set()  # Those of pages that grew, which a later page may repeat.

    def overlap(self, now: list[Item]) -> int:
        """A record that was added meanwhile pushes the last ones over to the next page."""
        before, keys = keys_of(self.shown), keys_of(now)
        are_distinct = len(set(before)) == len(before) and len(set(keys)) == len(keys)
        start = before.index(keys[0]) if are_distinct and keys and keys[0] in before else 0
        return len(before) - start if start and before[start:] == keys[: len(before) - start] else 0

    def turn_page(self, now: list[Item], skipped: int) -> None:
        was_loaded = bool(now) and now[0].key in self._grown
        self._skipped = set(self._grown if was_loaded else keys_of(now[:skipped]))
        self._start, self.shown = len(self.items), now
        self.items += self._unskipped(now)

    def has_news(self, now: list[Item], is_virtual: bool) -> bool:
        return bool(self._added(now)) if is_virtual else len(now) > len(self.shown)

    def grow(self, now: list[Item], is_virtual: bool) -> None:
        """A list that keeps its items is taken whole again, since a time or a total may change."""
        before, keys = keys_of(self.shown), keys_of(now)
        in_place = sum(a == b for a, b in zip(before, keys, strict=False))
        keeps_all = in_place >= len({*before} & {*keys}) or {*before} <= {*keys}
        if self._start is not None and not is_virtual and len(now) > len(before) and keeps_all:
            self.items[self._start :] = self._unskipped(now)
        else:
            self.items += self._unskipped(self._added(now))
            self._start = None
        self._grown.update({*keys} - {*before})
        self.shown = now

    def _unskipped(self, items: list[Item]) -> list[Item]:
        return [each for each in items if each.key not in self._skipped]

    def _added(self, now: list[Item]) -> list[Item]:
        earlier, added = Counter(keys_of(self.shown)), []
        for item in now:
            earlier[item.key] -= 1
            added += [item] if earlier[item.key] < 0 else []
        return added
