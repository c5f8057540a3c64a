"""What a cell prints and displays."""

import datetime
import itertools
import json
import os
import signal
from collections import deque
from collections.abc import KeysView, ValuesView
from numbers import Number
from typing import Any

from tabkernel_sandbox import packages
from tabkernel_sandbox.channel import Channel
from tabkernel_sandbox.printing import Outcome, Records, Result

# Early lines leave at once, so they survive a kill. A flood is sent in batches.
_PROMPT_LINES = 200
_HAS_TIMER = hasattr(signal, "setitimer")
_BATCH_SECONDS = 0.05
_PART_CHARACTERS = 1 << 16
_MOST_ITEMS_SHOWN = 200
_MOST_VALUES_SHOWN = 20_000
_DICTS = dict, Result, Outcome
_LISTS = list, Records

_images_described: list[str] = []


class Image(dict[str, Any]):
    """A screenshot: `data` (base64), `format`, `width`, `height` and `path`.

    Wherever its description is shown, however deep in a value, the picture is shown too.
    """

    def __repr__(self) -> str:
        if self.get("data") not in _images_described:
            _images_described.append(str(self.get("data")))
        saved = f" saved as {self['path']}" if self.get("path") else ""
        return f"<image {self.get('width')}x{self.get('height')}{saved}>"


def _sample(value: Any, budget: list[int], depth: int = 0) -> object:
    """The start of a value as JSON, from which a notebook draws a table."""
    budget[0] -= 1
    if isinstance(value, bool | None):
        return value
    if depth > 6 or budget[0] < 0:
        return "…"
    if type(value) in _DICTS:
        items = itertools.islice(value.items(), _MOST_ITEMS_SHOWN)
        return {str(key): _sample(item, budget, depth + 1) for key, item in items}
    if type(value) in _LISTS:
        more = [f"… {len(value) - _MOST_ITEMS_SHOWN} more"] * (len(value) > _MOST_ITEMS_SHOWN)
        return [*(_sample(item, budget, depth + 1) for item in value[:_MOST_ITEMS_SHOWN]), *more]
    return (value if isinstance(value, str) else repr(value))[:2000]


def _nearest_json(value: object) -> object:
    if (data := packages.as_data(value)) is not value:
        return data
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, set | frozenset | KeysView | ValuesView | deque):
        return list(value)
    return str(value) if isinstance(value, os.PathLike | Number) else repr(value)


def _whole(value: object, text: str) -> str:
    try:
        return json.dumps(value, default=_nearest_json, ensure_ascii=False)
    except (TypeError, ValueError):
        return json.dumps(text)


class Output:
    def __init__(self, channel: Channel, limit_characters: int) -> None:
        self._channel = channel
        self._limit = limit_characters
        self.data_wanted = "none"
        self._stream = "stdout"
        self._held: list[str] = []
        self._held_size = 0
        self._sent_size = 0
        self._lines = 0
        if _HAS_TIMER:
            signal.signal(signal.SIGALRM, self._flush_when_free)

    def begin_cell(self) -> None:
        self._sent_size = self._lines = 0
        _images_described.clear()

    def end_cell(self) -> None:
        self.flush()
        if _HAS_TIMER:  # A late alarm would interrupt the one fork allowed.
            signal.setitimer(signal.ITIMER_REAL, 0)

    def write(self, stream: str, text: str) -> None:
        if self._sent_size > self._limit:
            return
        if stream != self._stream:
            self.flush()
            self._stream = stream
        self._held.append(text)
        self._held_size += len(text)
        if self._held_size >= _PART_CHARACTERS:
            self.flush()
        elif text.endswith("\n") and (
            self._lines < _PROMPT_LINES or _images_described or not _HAS_TIMER
        ):
            self._lines += 1
            self.flush()
            if _images_described:
                self._send_shown("display", "")
        elif len(self._held) == 1 and _HAS_TIMER:
            signal.setitimer(signal.ITIMER_REAL, _BATCH_SECONDS)

    def flush(self) -> None:
        if self._held:
            with self._channel.uninterrupted():
                held, self._held, self._held_size = self._held, [], 0
                self._send_parts(self._stream, "".join(held))

    def show(self, kind: str, value: object) -> None:
        """Send `value` as a "display" or as the cell's "value"."""
        _images_described.clear()
        value = packages.as_shown(value)
        text = value if isinstance(value, str) else repr(value)
        self.flush()
        if self.data_wanted == "whole" and kind == "value":
            self._send_parts("data", _whole(value, text))
            text = text[:_PART_CHARACTERS]
        elif self.data_wanted == "sample" and (table := packages.as_table(value)):
            self._send_parts("data", json.dumps(table))
        elif self.data_wanted == "sample" and type(value) in (dict, Result, Outcome, *_LISTS):
            self._send_parts("data", json.dumps(_sample(value, [_MOST_VALUES_SHOWN])))
        self._send_shown(kind, text)

    def _send_shown(self, kind: str, text: str) -> None:
        with self._channel.uninterrupted():
            self._send_parts("text", text)
            for image in _images_described:
                self._send_parts("image", image + "\n")
            _images_described.clear()
            self._channel.send({"type": "show", "kind": kind})

    def _send_parts(self, name: str, text: str) -> None:
        for start in range(0, len(text), _PART_CHARACTERS):
            if self._sent_size > self._limit:
                return
            part = text[start : start + _PART_CHARACTERS]
            self._sent_size += len(part)
            self._channel.send({"type": "output", "name": name, "text": part})

    def _flush_when_free(self, *_: object) -> None:
        if not self._channel.busy:
            self.flush()
        elif self._held:
            signal.setitimer(signal.ITIMER_REAL, _BATCH_SECONDS)


class Stream:
    """`sys.stdout` or `sys.stderr` of a cell."""

    encoding = "utf-8"

    def __init__(self, output: Output, name: str) -> None:
        self._output = output
        self._name = name

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._output.write(self._name, text)
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        self._output.flush()

    def isatty(self) -> bool:
        return False
