"""Reads the lines of a CSV file or an Excel sheet, as the text that a person sees in them."""

import contextlib
import csv
import datetime
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from tabkernel.errors import SessionError

Lines = Iterator[tuple[int, list[str]]]

_SEPARATORS = ",;\t|"
_SAVE_AS = 'Save it as .xlsx, or as "CSV UTF-8".'
_EXCEL = (".xlsx", ".xlsm")


@dataclass(frozen=True)
class Reading:
    """One way to read a file: with a separator, or by a sheet."""

    name: str
    lines: Callable[[], Lines]
    separator: str = ""
    sheet: str = ""


def refusal(path: Path, fault: str, remedy: str) -> SessionError:
    return SessionError("invalid_argument", f"{path} {fault}.", f"{remedy} No row was run.")


def is_excel(path: Path) -> bool:
    return path.suffix.lower() in _EXCEL


def readings(path: Path, sheet: str | None) -> list[Reading]:
    if not is_excel(path):
        if sheet:
            raise refusal(path, "has no sheets", "Leave out --sheet.")
        return [Reading(f"separator {s!r}", partial(_csv_lines, path, s), s) for s in _SEPARATORS]
    with _workbook(path) as book:
        names = [each.title for each in book.worksheets if sheet or each.sheet_state == "visible"]
    chosen = [name for name in names if not sheet or name.casefold() == sheet.casefold()]
    if not chosen:
        raise refusal(path, f"has no sheet {sheet!r}", f"Its sheets are: {', '.join(names)}.")
    return [
        Reading(f"sheet {name!r}", partial(_excel_lines, path, name), sheet=name) for name in chosen
    ]


@contextlib.contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise refusal(path, f"cannot be read: {error.strerror}", "Check its path.") from None
    except UnicodeError:
        raise refusal(path, "is not UTF-8 text", _SAVE_AS) from None
    except (zipfile.BadZipFile, KeyError, SyntaxError):  # A fault in XML is a SyntaxError.
        raise refusal(path, "is not an Excel workbook, or has a password", _SAVE_AS) from None


class NotCsv(SessionError):
    """With this separator. Another may do."""


def _csv_lines(path: Path, separator: str) -> Lines:
    with _opening(path), path.open(encoding="utf-8-sig", newline="") as file:
        start = file.read(100_000)
        if "\0" in start:
            raise UnicodeError
        file.seek(0)
        # Where most separators have a space after them, that space is not part of the value.
        is_spaced = start.count(f"{separator} ") > 0.8 * start.count(separator)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=is_spaced, strict=True)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            fault = refusal(path, f"is not CSV from line {line}: {error}", "Check its quotes.")
            raise NotCsv(fault.code, fault.message, fault.suggestion) from None


@contextlib.contextmanager
def _workbook(path: Path, values: bool = True, streams: bool = True) -> Iterator[Any]:
    import openpyxl

    with _opening(path), warnings.catch_warnings(action="ignore"):  # Of styles that it lacks.
        book = openpyxl.load_workbook(path, read_only=streams, data_only=values)
        with contextlib.closing(book):
            yield book


def _excel_lines(path: Path, sheet: str) -> Lines:
    with _workbook(path) as values, _workbook(path, values=False) as formulas:
        sheets = values[sheet], formulas[sheet]
        for each in sheets:
            each.reset_dimensions()  # Some programs write a wrong size.
        for line, (row, written) in enumerate(zip(*sheets, strict=True), 1):
            for cell, formula in zip(row, written, strict=True):
                is_uncomputed = (
                    formula.data_type == "f" and cell.value is None and cell.data_type == "n"
                )
                if cell.data_type == "e" or is_uncomputed:
                    fault = f"has {cell.value or 'a formula with no value'} in {formula.coordinate}"
                    raise refusal(
                        path, fault, "Open it in a spreadsheet, check that cell and save it."
                    )
            yield line, [_shown(cell.value, cell.number_format or "") for cell in row]


def check_layout(path: Path, sheet: str, lines: set[int], places: set[int]) -> None:
    """Refuse rows that a person sees otherwise than they are stored. Places count from 0."""
    with _workbook(path, streams=False) as book:
        page = book[sheet]
    if hidden := sorted(n for n, each in page.row_dimensions.items() if each.hidden and n in lines):
        remedy = "Show or delete the hidden rows, or copy the visible ones to another sheet."
        raise refusal(path, f"has {len(hidden)} hidden rows, from line {hidden[0]}", remedy)
    for area in page.merged_cells.ranges:
        if any(line in lines and column - 1 in places for line, column in [*area.cells][1:]):
            remedy = "Unmerge them, and give each row its own value."
            raise refusal(path, f"has the merged cells {area.coord}", remedy)


def _shown(value: Any, number_format: str) -> str:
    """Dates are ISO text. A number keeps its leading zeros, decimals and percent sign."""
    if isinstance(value, datetime.datetime):
        is_day = value.time() == datetime.time() and "h" not in number_format.lower()
        return value.date().isoformat() if is_day else f"{value.date()}T{_shown(value.time(), '')}"
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    pattern = re.sub(r'\[.*?\]|"[^"]*"', "", number_format.partition(";")[0])
    number = Decimal(f"{value:.15g}") * (100 if "%" in pattern else 1)
    whole, _, decimals = format(number.normalize(), "f").partition(".")
    zeros, places = (each.count("0") for each in pattern.partition(".")[::2])
    if re.fullmatch(r"0+([\\ -]+0+)+", pattern) and whole.isdigit() and len(whole) <= zeros:
        digits = iter(whole.zfill(zeros))  # As a postcode or a telephone number has.
        return "".join(next(digits) if c == "0" else c for c in pattern.replace("\\", ""))
    decimals = decimals.ljust(places, "0")
    return whole.zfill(zeros) + f".{decimals}" * bool(decimals) + "%" * ("%" in pattern)


def first_lines(reading: Reading, count: int) -> list[tuple[int, list[str]]]:
    found: list[tuple[int, list[str]]] = []
    with contextlib.suppress(NotCsv):
        for each in itertools.islice(reading.lines(), count):
            found.append(each)  # The lines before a fault count
    return found
