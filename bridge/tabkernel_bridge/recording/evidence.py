"""What a step shows besides its arguments: the requests that it caused, and the text it read."""

import itertools
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from tabkernel_bridge.core.changes import items_of
from tabkernel_bridge.recording.format import Seen, Write
from tabkernel_bridge.writes import log

_MOST_VALUES = 100
_LONGEST_VALUE = 200
_MOST_WRITES = 20


def recorded(writes: list[log.Write]) -> list[Write]:
    """Those that a skill can expect of its own site."""
    return [
        Write(
            method=each.method,
            path=urlsplit(each.url).path[:300],
            status=each.status,
            submits=each.kind == "form" or bool(each.carried),
            refused=each.is_turned_away,
        )
        for each in writes
        if each.kind in ("form", "script") and each.method != "GET" and each.is_same_site
    ][:_MOST_WRITES]


def seen_in(changes: str) -> list[Seen]:
    return [
        Seen(kind=each.kind, role=each.role, text=each.name)
        for each in items_of(changes)
        if each.kind not in ("went", "scrolled")
        and each.name
        and not (each.in_frame and each.kind == "page")
    ]


def told_by(changes: str) -> dict[str, Any]:
    """For a step: the text for people, and the same as data."""
    return {"changes": str(changes), "seen": [each.model_dump() for each in seen_in(changes)]}


def short_texts(result: Any) -> list[list[Any]]:
    """Each with its path in the result. A later step may enter one of them."""
    return [*itertools.islice(_texts(result, []), _MOST_VALUES)]


def _texts(value: Any, path: list[str | int]) -> Iterator[list[Any]]:
    if isinstance(value, dict | list) and len(path) < 4:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in itertools.islice(items, _MOST_VALUES):
            yield from _texts(item, [*path, key])
    elif type(value) in (str, int, float) and 0 < len(str(value)) <= _LONGEST_VALUE:
        yield [path, str(value)]
