"""What a step shows besides its arguments: the requests that it caused, and the text it read."""

import itertools
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from tabkernel_bridge.core.changes import items_of
from tabkernel_bridge.recording.format import Seen, Write
from tabkernel_bridge.writes import log
from tabkernel_bridge.writes.entered import Entry, carriers, flattened
from tabkernel_bridge.writes.shapes import keywords_in

_MOST_VALUES = 100
_LONGEST_VALUE = 200
_MOST_WRITES = 20


def recorded(writes: list[log.Write], entries: list[Entry]) -> list[Write]:
    """Those that a skill can expect again."""
    kept = [
        each
        for each in writes
        if each.kind in ("form", "script")
        and each.method != "GET"
        and (each.is_same_site or each.is_asked_for)
    ]
    weightiest = sorted(kept, key=lambda each: not each.is_the_users)[:_MOST_WRITES]
    return [_recorded(each, entries) for each in kept if each in weightiest]


def _recorded(write: log.Write, entries: list[Entry]) -> Write:
    url, sent = urlsplit(write.url), flattened(write.fields)
    return Write(
        method=write.method,
        path=url.path[:300],
        status=write.status,
        submits=write.kind == "form" or bool(write.carried),
        refused=write.is_turned_away,
        host="" if write.is_same_site else url.hostname or "",
        operation=write.operation,
        is_form=write.kind == "form",
        is_pressed=write.cause.kind in ("press", "script"),
        by_input=write.by_input,
        is_readable=write.is_readable,
        button=write.button,
        carries={str(entry): fields for entry, fields in carriers(entries, sent).items()},
        keywords=keywords_in(
            [e for e in sent if not any(e.text in one.spellings for one in entries)]
        ),
        answer=write.answer,
        doubt=write.doubt(),
    )


def seen_in(changes: str) -> list[Seen]:
    return [
        Seen(kind=each.kind, role=each.role, text=each.name, is_success=each.is_success)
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
