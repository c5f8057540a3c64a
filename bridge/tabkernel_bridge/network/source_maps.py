"""Finds a position of a bundle in its source map (ECMA-426)."""

import functools
import json
import posixpath
import re
import string
from array import array
from bisect import bisect_right
from typing import NamedTuple

from tabkernel_bridge.chromium.connection import Params

_DIGITS = {c: n for n, c in enumerate(string.ascii_uppercase + string.ascii_lowercase)}
_DIGITS |= {c: n for n, c in enumerate(f"{string.digits}+/", 52)}
_COLUMN_BITS = 32
_LINE_END = re.compile("\r\n|[\r\n\u2028\u2029]")
_GUARD = re.compile(rb"\A\)\]\}'.*")  # It keeps a map from being run as a script.
_BUNDLER_PREFIX = re.compile(r"^(webpack[\w-]*|turbopack)://[^/]*/|\?.*")


class Place(NamedTuple):
    file: str
    line: int  # Both count from 0.
    column: int
    text: str = ""
    is_ignored: bool = False  # The map lists its file as not the author's.


@functools.lru_cache(maxsize=1 << 14)
def _numbers(segment: str) -> tuple[int, ...]:
    """Base64 VLQ: five bits a digit, the lowest first, and the sign in the lowest bit."""
    numbers, value, shift = [], 0, 0
    for digit in map(_DIGITS.__getitem__, segment[:40]):
        value, shift = value | (digit & 31) << shift, shift + 5
        if digit < 32:
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
    return tuple(numbers)


def line_of(source: str, line: int) -> str:
    return next(iter(_LINE_END.split(source, line + 1)[line : line + 1]), "")


class SourceMap:
    """A map that is malformed raises LookupError, TypeError, ValueError or OverflowError."""

    def __init__(self, text: bytes, folder: str) -> None:
        """`folder` is the path of the map's own address, to which its sources are relative."""
        self._files: list[tuple[str, str, bool]] = []
        self._positions, self._origins = array("q"), array("i")
        whole = json.loads(_GUARD.sub(b"", text))
        for section in whole.get("sections") or [{"map": whole}]:
            self._add(section["map"], section.get("offset", {"line": 0, "column": 0}), folder)

    def _add(self, part: Params, offset: Params, folder: str) -> None:
        file, line, column = len(self._files), 0, 0
        contents = dict(enumerate(part.get("sourcesContent") or ()))
        ignored = set(part.get("ignoreList") or part.get("x_google_ignoreList") or ())
        for number, name in enumerate(part["sources"]):
            path = posixpath.join(part.get("sourceRoot") or "", name or "")
            path = _BUNDLER_PREFIX.sub("", path if "://" in path else posixpath.join(folder, path))
            path = path if "://" in path else posixpath.normpath(f"/{path.lstrip('/')}")[1:]
            self._files.append((path[-200:], str(contents.get(number) or ""), number in ignored))
        for row, segments in enumerate(part["mappings"].split(";")):
            position = (offset["line"] + row << _COLUMN_BITS) + (0 if row else offset["column"])
            for numbers in map(_numbers, filter(None, segments.split(","))):
                position += numbers[0]
                self._positions.append(position)
                if len(numbers) < 4:
                    self._origins.extend((-1, 0, 0))
                else:
                    file, line, column = file + numbers[1], line + numbers[2], column + numbers[3]
                    self._origins.extend((file, line, column))

    def find(self, line: int, column: int) -> Place | None:
        at = bisect_right(self._positions, (line << _COLUMN_BITS) + column) - 1
        if at < 0 or self._positions[at] >> _COLUMN_BITS != line:
            return None
        file, line, column = self._origins[3 * at : 3 * at + 3]
        if not 0 <= file < len(self._files) or min(line, column) < 0:
            return None
        name, source, is_ignored = self._files[file]
        return Place(name, line, column, line_of(source, line), is_ignored)
