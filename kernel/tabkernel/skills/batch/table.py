"""A CSV or Excel file as people save it, read as a skill's parameters. Every value stays text."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from tabkernel.skills.batch import sheets
from tabkernel.skills.batch.columns import BadCell, Columns
from tabkernel.skills.batch.misfits import Misfits
from tabkernel.skills.batch.sheets import refusal
from tabkernel.skills.dates import Order
from tabkernel.skills.folder import Manifest
from tabkernel.skills.parameters import spellings
from tabkernel_bridge.core.errors import closest, letters
from tabkernel_bridge.core.numbers import Mark

_LINES_BEFORE_HEADER = 100
_MOST_ROWS = 1_000_000


@dataclass(frozen=True)
class Row:
    number: int
    line: int
    values: dict[str, str]
    cells: list[str]  # As the file has them.


@dataclass(frozen=True)
class Choices:
    """What the user has said about the file."""

    sheet: str | None = None
    skip: Collection[int] = ()
    keep: Collection[int] = ()
    encoding: str | None = None
    date_order: Order | None = None
    decimal_mark: Mark | None = None


class Table:
    """Making one reads the whole file, so that a fault anywhere is found before any row runs."""

    def __init__(self, path: Path, skill: Manifest, choices: Choices) -> None:
        self._path, self._skill, self._choices = path, skill, choices
        self._by_letters = {letters(name): meant for name, meant in spellings(skill).items()}
        self._find_header()
        lines = self._lines()
        self._check_misfits(lines)
        self._check_layout({line for line in lines if line not in choices.keep})
        if not lines:
            raise refusal(path, "has a header but no rows", "Add a row for each run.")
        self.rows = self._rows(lines)

    def _readings(self) -> list[sheets.Reading]:
        path, choices = self._path, self._choices
        if sheets.is_excel(path):
            from tabkernel.skills.batch.excel import excel_readings

            return excel_readings(path, choices.sheet)
        if choices.sheet:
            raise refusal(path, "has no sheets", "Leave out --sheet.")
        return sheets.csv_readings(path, choices.encoding)

    def _find_header(self) -> None:
        """It is the first line that names the most parameters, whatever stands above it."""
        candidates = [
            ((named, len(cells) > 1), reading, line, cells)
            for reading in self._readings()
            for line, cells in sheets.first_lines(reading, _LINES_BEFORE_HEADER)
            if (named := len({*map(letters, cells)} & self._by_letters.keys()))
        ]
        if not candidates:
            takes = ", ".join(self._skill.parameters) or "none"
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

    def check_covers(self, given: Collection[str]) -> list[str]:
        """Refuse a parameter that nothing gives. Returns those that keep a function's default."""
        defaults, missing, meant = [], {}, []
        for name, parameter in self._skill.parameters.items():
            if name in self.columns or name in given or parameter.secret_name:
                continue
            near = closest(letters(name), map(letters, self.unused))
            # A function's default is no recorded value, but an unused column may be meant for it.
            has_default = (
                self._skill.function or parameter.type == "boolean"
            ) and not parameter.required
            if has_default and not near and not (self.unused and parameter.default):
                defaults.append(name)
                continue
            meant += [each for each in self.unused if letters(each) == near]
            missing[name] = (
                f"--secret {name}=SECRET" if parameter.secret else f"--param {name}=VALUE"
            )
        if missing:
            others = ", ".join(map(repr, meant or self.unused[:10]))
            fault = f"has no column {' and no '.join(missing)}" + f", but has {others}" * bool(
                others
            )
            remedy = f"Name a column so, or give every row one value: {' '.join(missing.values())}."
            raise refusal(self._path, fault, remedy)
        return defaults

    def _lines(self) -> dict[int, list[str]]:
        header, found = [*map(letters, self.header)], {}
        place, skip = min(self.columns.values()), {*self._choices.skip}
        for line, cells in self.reading.lines():
            if line <= self.header_line or line in skip or not "".join(cells).strip():
                continue
            may_be_header = place < len(cells) and letters(cells[place]) == header[place]
            is_unused = not any("".join(cells[at : at + 1]).strip() for at in self.columns.values())
            if is_unused and line not in self._choices.keep:
                self._check_is_filler(line, cells)
            elif not (may_be_header and [*map(letters, cells)] == header):
                found[line] = cells
            if len(found) > _MOST_ROWS:
                raise refusal(self._path, f"has more than {_MOST_ROWS:,} rows", "Split it.")
        return found

    def _check_is_filler(self, line: int, cells: list[str]) -> None:
        """Formulas that were filled down past the data give zeros and errors."""
        if said := [each for each in cells if not re.fullmatch(r"#.*|[\W0]*", each.strip())]:
            remedy = f"Add --skip-line {line} to leave it out, or --keep-line {line} to run it."
            fault = f"has no value for any parameter in line {line}, but has {said[0][:60]!r}"
            raise refusal(self._path, fault, remedy)

    def _check_misfits(self, lines: dict[int, list[str]]) -> None:
        misfits = Misfits()
        for line, cells in lines.items():
            if line not in self._choices.keep:
                misfits.see(line, cells + [""] * (len(self.header) - len(cells)))
        for line, cells, what in misfits.found():
            shown = ", ".join(filter(None, cells))[:80]
            remedy = f"Add --skip-line {line} to leave it out, or --keep-line {line} to run it."
            fault = f"has what looks like {what} in line {line}: {shown!r}"
            raise refusal(self._path, fault, remedy)

    def _check_layout(self, lines: set[int]) -> None:
        """Refuse rows that a person sees otherwise than they are stored."""
        layout = self.reading.layout
        if hidden := sorted(layout.hidden_lines & lines):
            remedy = "Show or delete the hidden rows, or copy the visible ones to another sheet."
            fault = f"has {len(hidden)} hidden rows, from line {hidden[0]}"
            raise refusal(self._path, fault, remedy)
        last = max(lines, default=0)
        for area in layout.merged:
            from openpyxl.utils import range_boundaries

            left, top, right, bottom = (each or 0 for each in range_boundaries(area))
            used = [place + 1 for place in self.columns.values() if left <= place + 1 <= right]
            covered = ((line, n) for n in used for line in range(top, min(bottom, last) + 1))
            if any(each[0] in lines and each != (top, left) for each in covered):
                remedy = "Unmerge them, and give each row its own value."
                raise refusal(self._path, f"has the merged cells {area}", remedy)

    def _check_widths(self, lines: dict[int, list[str]], separator: str) -> None:
        width = max(place for place, cell in enumerate(self.header, 1) if cell.strip())
        for line, cells in lines.items():
            if len(cells) < width or "".join(cells[len(self.header) :]).strip():
                raise refusal(
                    self._path,
                    f"has {len(cells)} values in line {line}, and {width} columns in its header",
                    f"Give each row one for each column, and quote any with {separator!r} in it. "
                    f"--skip-line {line} leaves it out.",
                )

    def _rows(self, lines: dict[int, list[str]]) -> list[Row]:
        choices, separator = self._choices, self.reading.separator
        if separator:
            self._check_widths(lines, separator)
        columns = Columns([*lines.values()], separator, choices.date_order, choices.decimal_mark)
        kept = {index for index, line in enumerate(lines) if line in choices.keep}
        values = {}
        for name, place in self.columns.items():
            parameter = self._skill.parameters[name]
            try:
                values[name] = columns.values(place, parameter, kept)
            except BadCell as error:
                what = "a value that cannot be read" if parameter.secret else error.fault
                where = f"line {[*lines][error.index]}, column {self.header[place].strip()!r}"
                raise refusal(self._path, f"has {what} in {where}", error.remedy) from None
        return [
            Row(index + 1, line, {name: each[index] for name, each in values.items()}, cells)
            for index, (line, cells) in enumerate(lines.items())
        ]
