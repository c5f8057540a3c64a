"""A CSV file as people save it, read as a skill's parameters. Every value stays text."""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tabkernel.errors import SessionError
from tabkernel_bridge.core.errors import closest, letters

_SEPARATORS = ",;\t|"
_CHARACTERS_BEFORE_HEADER = 100_000
_TOTAL = re.compile(r"(grand|sub)?totals?|sum(me|ma)?|gesamt")
_SAVE_AS_CSV = 'Save it as "CSV UTF-8".'


@dataclass(frozen=True)
class Row:
    number: int
    line: int
    values: dict[str, str]


class Table:
    """Making one reads the whole file, so that a fault anywhere is found before any row runs."""

    def __init__(self, path: Path, parameters: list[str]) -> None:
        self._path = path
        self._by_letters = {letters(name): name for name in parameters}
        try:
            self._find_header()
            self.count = sum(1 for _ in self)
        except OSError as error:
            raise self._fault(f"cannot be read: {error.strerror}", "Check its path.") from None
        except UnicodeError:
            raise self._fault("is not UTF-8 text", _SAVE_AS_CSV) from None
        if not self.count:
            raise self._fault("has a header but no rows", "Add a row for each run.")

    def _fault(self, what: str, remedy: str) -> SessionError:
        return SessionError(
            "invalid_argument", f"{self._path} {what}.", f"{remedy} No row was run."
        )

    def _open(self) -> io.TextIOWrapper:
        return self._path.open(encoding="utf-8-sig", newline="")

    def _find_header(self) -> None:
        """It is the first line that names the most parameters, whatever stands above it."""
        with self._open() as file:
            start = file.read(_CHARACTERS_BEFORE_HEADER)
        if "\0" in start:
            raise self._fault("is not UTF-8 text", _SAVE_AS_CSV)
        best = 0, 0
        for separator in _SEPARATORS:
            reader = csv.reader(
                io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True
            )
            for cells in itertools.islice(reader, 100):
                named = len({*map(letters, cells)} & self._by_letters.keys())
                if named and (named, len(cells) > 1) > best:
                    best = named, len(cells) > 1
                    self._separator, self._header, self._header_line = (
                        separator,
                        cells,
                        reader.line_num,
                    )
        if not best[0]:
            takes = ", ".join(self._by_letters.values()) or "none"
            raise self._fault(
                "has no header that names a parameter of the skill", f"Its parameters are: {takes}."
            )
        names = [self._by_letters.get(letters(cell)) for cell in self._header]
        self.columns = {name: place for place, name in enumerate(names) if name}
        self.unused = [
            c.strip() for c, name in zip(self._header, names, strict=True) if c.strip() and not name
        ]
        if twice := [name for name in self.columns if names.count(name) > 1]:
            raise self._fault(f"has two columns for {twice[0]}", "Remove or rename one.")
        heading = io.StringIO(start, newline="").readlines()[self._header_line - 1]
        self._is_spaced = f"{self._separator} " in heading

    def check_covers(self, needed: list[str], optional: list[str]) -> None:
        """A misspelt column would otherwise run every row with the recorded value."""
        for name in [*needed, *optional]:
            if name in self.columns:
                continue
            near = closest(letters(name), map(letters, self.unused))
            if near or name in needed:
                instead = "".join(f", but has {c!r}" for c in self.unused if letters(c) == near)
                remedy = f"Name a column {name}, or give it with --param or --secret."
                raise self._fault(f"has no column {name}{instead}", remedy)

    def __iter__(self) -> Iterator[Row]:
        numbers, header = itertools.count(1), [*map(letters, self._header)]
        with self._open() as file:
            lines = itertools.islice(file, self._header_line, None)
            reader = csv.reader(
                lines, delimiter=self._separator, skipinitialspace=self._is_spaced, strict=True
            )
            line = self._header_line + 1
            try:
                for cells in reader:
                    if "".join(cells).strip() and [*map(letters, cells)] != header:
                        yield Row(next(numbers), line, self._values(cells, line))
                    line = self._header_line + reader.line_num + 1
            except csv.Error as error:
                raise self._fault(
                    f"is not CSV from line {line}: {error}", "Check its quotes."
                ) from None

    def _values(self, cells: list[str], line: int) -> dict[str, str]:
        width = max(place for place, cell in enumerate(self._header, 1) if cell.strip())
        if len(cells) < width or "".join(cells[len(self._header) :]).strip():
            raise self._fault(
                f"has {len(cells)} values in line {line}, and {width} columns in its header",
                f"Give each row one for each column, and quote any with {self._separator!r} in it.",
            )
        filled = [*filter(None, map(letters, cells))]
        if 1 < len(filled) < width and _TOTAL.fullmatch(filled[0]) and filled[-1].isdigit():
            raise self._fault(f"has a total in line {line}", "Remove that line, or fill it in.")
        return {name: cells[place] for name, place in self.columns.items()}
