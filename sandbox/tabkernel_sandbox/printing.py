"""Results that print as a few plain lines, and are ordinary dicts and lists to code."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

_LONGEST_URL = 120
_MOST_WRITES = 3
_ANCHOR = re.compile(r"#[^/]*$")
_EMPTY: tuple[object, ...] = (None, "", [], {})
_USUAL = {"settled": True, "truncated": False, "dropped": 0}
_PLAINER = {"uploaded": "chosen for upload"}  # Many pages send a file only at a later click.
_OUTCOME_KEYS = ("url", "changes", "events", "warnings", "writes")


def _clipped(url: str) -> str:
    return url[:_LONGEST_URL] + "…" * (len(url) > _LONGEST_URL)


def event_line(event: dict[str, Any]) -> str:
    data = event["data"]
    if event["type"] in ("download", "print") and data.get("path"):
        data = {"path": data["path"]}
    parts = (f"{k}={_clipped(v) if k == 'url' else v!r}" for k, v in data.items() if v is not None)
    return f"Event: {event['type']} {' '.join(parts)}"


def writes_line(writes: list[dict[str, Any]], page: str = "", most: int = _MOST_WRITES) -> str:
    """A form that is sent by GET shows in the URL already."""
    origin = "/".join(page.split("/")[:3])

    def words(write: dict[str, Any]) -> str:
        place = write["url"].partition("?")[0]
        place = place.removeprefix(origin) if place.startswith(f"{origin}/") else place
        if write["method"] == "WEBSOCKET":
            return "a socket message"
        what = write.get("operation") or _clipped(place)
        return f"{write['method']} {what} {write['status'] or '(no answer)'}"

    counted = Counter(words(each) for each in writes if each["method"] != "GET" or not page)
    told = [text + f" ({n} times)" * (n > 1) for text, n in counted.items()]
    more = [f"{len(told) - most} more"] if len(told) > most else []
    return f"sent: {', '.join(told[:most] + more)}" if told else ""


def _cell(value: object) -> str:
    text = "" if value is None else str(value)
    return text.replace("|", r"\|").replace("\n", r"\n")


def _are_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(e, dict) for e in value)


def _table(records: list[dict[str, Any]], columns: list[str] | None = None) -> Iterator[str]:
    """The keys once, and then each record's values. Keys that are always empty are left out."""
    if columns is None:
        columns = list({key: 0 for each in records for key in each if each[key] not in _EMPTY})
    yield " | ".join(map(_cell, columns))
    for record in records:
        yield " | ".join(_cell(record.get(column)) for column in columns)


def _current(records: list[dict[str, Any]]) -> Iterator[str]:
    current = [each for each in records if not each.get("earlier_page")]
    if current and "request_headers" in current[0]:
        current = [{k: v for k, v in each.items() if "_headers" not in k} for each in current]
        yield "(Each also has request_headers and response_headers.)"
    yield from _table(current) if current else ["None on this page."]
    if earlier := len(records) - len(current):
        yield f"Earlier pages: {earlier} more. list(...) prints them too."


def _entry(key: str, value: Any) -> Iterator[str]:
    if _are_records(value):
        yield f"{key}, {len(value)} dicts:"
        yield from _current(value)
    elif isinstance(value, str) and "\n" in value:
        yield f"{key}:\n{value}"
    else:
        yield f"{key}: {value}"


class Result(dict[str, Any]):
    """A command's result. `dict(result)` prints every key."""

    _bulky: list[str] = []  # noqa: RUF012

    def __repr__(self) -> str:
        try:
            return "\n".join(self._lines()) or super().__repr__()
        except (LookupError, TypeError, AttributeError):  # The cell has changed its shape.
            return super().__repr__()

    def _lines(self) -> Iterator[str]:
        is_table = "columns" in self and _are_records(self.get("rows"))
        for key, value in self.items():
            if is_table and key == "rows":
                yield f"rows, {len(value)} dicts:"
                yield from _table(value, list({name: 0 for row in value for name in row}))
            elif key in self._bulky and value:
                yield f"{key}: ({len(str(value)):,} characters)"
            elif not (
                value in _EMPTY
                or _USUAL.get(key, ...) is value
                or (
                    is_table
                    and (key == "columns" or (key, value) == ("total_rows", len(self["rows"])))
                )
            ):
                yield from _entry(key, value)
        if empty := [str(key) for key, value in self.items() if value in _EMPTY]:
            yield f"empty: {', '.join(empty)}"


class Outcome(Result):
    """What an action did: `url`, `changes`, `events`, `warnings`, `writes` and `settled`."""

    _seen: Sequence[dict[str, str]] = ()  # `changes` as data.

    def _changes(self) -> str:
        """A heading that repeats the title says nothing, nor does the start of the site's bar."""
        lines = self["changes"].splitlines()
        match self._seen[:2]:
            case [{"kind": "page", "text": title}, {"role": role, "text": text}]:
                is_echo = role == "heading" and title.startswith(text)
                if is_echo or (role == "text" and text.endswith("…")):
                    del lines[1]
        return "\n".join(lines)

    def _lines(self) -> Iterator[str]:
        is_new_page = any(each["kind"] == "page" for each in self._seen)
        events = [each for each in self["events"] if each["type"] != "navigation"]
        has_moved = len(events) < len(self["events"])
        yield from (f"Warning: {each}" for each in self["warnings"])
        if self["changes"] or not (self["events"] or self["warnings"]):
            nothing = f"No change of text or controls seen{'' if self['settled'] else ' so far'}."
            yield self._changes() or nothing
        if sent := writes_line(self["writes"], self["url"]):
            yield sent
        if has_moved and (is_new_page or not _ANCHOR.search(self["url"])):
            yield f"url: {_clipped(self['url'])}"
        yield from map(event_line, events)
        for key, value in self.items():
            is_told = key in _OUTCOME_KEYS or (key == "title" and is_new_page)
            is_usual = _USUAL.get(key, ...) is value or (key, value) == ("status", 200)
            if not (is_told or is_usual or value in (None, "")):
                yield from _entry(_PLAINER.get(key, key), value)


class Records(list[Any]):
    """A list of dicts. `list(records)` prints every entry and key."""

    def __repr__(self) -> str:
        if not _are_records(self):
            return super().__repr__()
        return "\n".join(_current(self))


def printed(value: Any, is_outcome: bool, bulky: list[str], seen: list[dict[str, str]]) -> Any:
    """`bulky` are the keys of which only the size is printed."""
    if isinstance(value, list):
        return Records(value) if _are_records(value) else value
    if not isinstance(value, dict):
        return value
    result = (Outcome if is_outcome else Result)(value)
    result._bulky = bulky
    if isinstance(result, Outcome):
        result._seen = seen
    for key, entries in value.items():
        if _are_records(entries) and not (is_outcome and key in _OUTCOME_KEYS):
            result[key] = Records(entries)
    return result
