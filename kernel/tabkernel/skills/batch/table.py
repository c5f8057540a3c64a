"""A CSV or Excel file as people save it, read as a skill's parameters. Every value stays text."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from tabkernel.skills.batch import sheets
from tabkernel.skills.batch.misfits import Misfits
from tabkernel.skills.batch.sheets import refusal
from tabkernel_bridge.core.errors import closest, letters

_LINES_BEFORE_HEADER = 100


@dataclass(frozen=True)
class Row:
    number: int
    line: int
    values: dict[str, str]


class Table:
    """Making one reads the whole file, so that a fault anywhere is found before any row runs."""

    def __init__(
        self,
        path: Path,
        spellings: dict[str, str],
        sheet: str | None = None,
        skip: Collection[int] = (),
        keep: Collection[int] = (),
    ) -> None:
        """`spellings` has each name of a parameter, with the parameter that it means."""
        self._path, self._skip = path, skip
        self._by_letters = {letters(name): meant for name, meant in spellings.items()}
        self._find_header(sheet)
        misfits = Misfits()
        for line, cells in self._lines():
            if line not in keep:
                misfits.see(line, cells)
        if found := misfits.found():
            line, cells, what = found[0]
            shown = ", ".join(filter(None, cells))[:80]
            remedy = f"Add --skip-line {line} to leave it out, or --keep-line {line} to run it."
            raise refusal(path, f"has what looks like {what} in line {line}: {shown!r}", remedy)
        if self.reading.sheet:
            lines = {line for line, _ in self._lines() if line not in keep}
            sheets.check_layout(path, self.reading.sheet, lines, {*self.columns.values()})
        self.count = sum(1 for _ in self)
        if not self.count:
            raise refusal(path, "has a header but no rows", "Add a row for each run.")

    def _find_header(self, sheet: str | None) -> None:
        """It is the first line that names the most parameters, whatever stands above it."""
        candidates = [
            ((named, len(cells) > 1), reading, line, cells)
            for reading in sheets.readings(self._path, sheet)
            for line, cells in sheets.first_lines(reading, _LINES_BEFORE_HEADER)
            if (named := len({*map(letters, cells)} & self._by_letters.keys()))
        ]
        if not candidates:
            takes = ", ".join(dict.fromkeys(self._by_letters.values())) or "none"
            fault = "has no header that names a parameter of the skill"
            raise refusal(self._path, fault, f"Its parameters are: {takes}.")
        score, self.reading, self.header_line, self.header = max(candidates, key=lambda c: c[0])
        rivals = dict.fromkeys(each[1].name for each in candidates if each[0][0] == score[0])
        if len(rivals) > 1 and sheets.is_excel(self._path):
            raise refusal(
                self._path,
                f"has several matching sheets: {' and '.join(rivals)}",
                "Choose one with --sheet.",
            )
        names = [self._by_letters.get(letters(cell)) for cell in self.header]
        self.columns = {name: place for place, name in enumerate(names) if name}
        self.unused = [
            c.strip() for c, name in zip(self.header, names, strict=True) if c.strip() and not name
        ]
        if twice := [name for name in self.columns if names.count(name) > 1]:
            raise refusal(self._path, f"has two columns for {twice[0]}", "Remove or rename one.")

    def check_covers(self, needed: list[str], optional: list[str]) -> None:
        """A misspelt column would otherwise run every row with the recorded value."""
        for name in [*needed, *optional]:
            if name in self.columns:
                continue
            near = closest(letters(name), map(letters, self.unused))
            if near or name in needed:
                instead = "".join(f", but has {c!r}" for c in self.unused if letters(c) == near)
                remedy = f"Name a column {name}, or give it with --param or --secret."
                raise refusal(self._path, f"has no column {name}{instead}", remedy)

    def _lines(self) -> sheets.Lines:
        header = [*map(letters, self.header)]
        for line, cells in self.reading.lines():
            is_row = line > self.header_line and line not in self._skip and "".join(cells).strip()
            if is_row and [*map(letters, cells)] != header:
                padding = [] if self.reading.separator else [""] * (len(header) - len(cells))
                yield line, cells + padding

    def __iter__(self) -> Iterator[Row]:
        for number, (line, cells) in zip(itertools.count(1), self._lines()):
            yield Row(number, line, self._values(cells, line))

    def _values(self, cells: list[str], line: int) -> dict[str, str]:
        width = max(place for place, cell in enumerate(self.header, 1) if cell.strip())
        separator = self.reading.separator
        if separator and (len(cells) < width or "".join(cells[len(self.header) :]).strip()):
            raise refusal(
                self._path,
                f"has {len(cells)} values in line {line}, and {width} columns in its header",
                f"Give each row one for each column, and quote any with {separator!r} in it. "
                f"--skip-line {line} leaves it out.",
            )
        return {name: cells[place] for name, place in self.columns.items()}
