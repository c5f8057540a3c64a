"""The lines of a CSV file, and what a workbook's sheets have in common with them."""

import contextlib
import csv
import io
import itertools
import locale
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tabkernel.errors import SessionError

Lines = Iterator[tuple[int, list[str]]]

_SEPARATORS = ",;\t|"
_EXCEL = (".xlsx", ".xlsm")
_LARGEST_FILE = 200 << 20
SAVE_AS = 'Save it as .xlsx, or as "CSV UTF-8".'


@dataclass
class Layout:
    """Where a sheet looks otherwise than it is stored. Reading every line fills it in."""

    hidden_lines: set[int] = field(default_factory=set)
    merged: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    """One way to read a file: with a separator, or by a sheet."""

    name: str
    lines: Callable[[], Lines]
    separator: str = ""
    encoding: str = ""
    layout: Layout = field(default_factory=Layout)


def refusal(path: Path, fault: str, remedy: str) -> SessionError:
    return SessionError("invalid_argument", f"{path} {fault}.", f"{remedy} No row was run.")


def is_excel(path: Path) -> bool:
    return path.suffix.lower() in _EXCEL


def content_of(path: Path) -> bytes:
    """Read at once, so that saving the file during a run changes nothing."""
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise refusal(path, f"is larger than {_LARGEST_FILE >> 20} MB", "Split it.")
        return path.read_bytes()
    except OSError as error:
        raise refusal(path, f"cannot be read: {error.strerror}", "Check its path.") from None


def csv_readings(path: Path, encoding: str | None) -> list[Reading]:
    from bs4 import UnicodeDammit

    content = content_of(path)
    if encoding:
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise refusal(path, f"cannot be read as {encoding}: {error}", SAVE_AS) from None
    else:  # Excel for Windows saves in the system's own encoding.
        read = UnicodeDammit(content, user_encodings=["utf-8", locale.getencoding(), "cp1252"])
        text, encoding = read.unicode_markup or "", read.original_encoding or "utf-8"
    if "\0" in text:
        raise refusal(path, "is not text", f"{SAVE_AS} Or name its --encoding.")
    return [
        Reading(f"separator {each!r}", partial(_csv_lines, path, text, each), each, encoding)
        for each in _SEPARATORS
    ]


class NotCsv(SessionError):
    """With this separator. Another may do."""


def _csv_lines(path: Path, text: str, separator: str) -> Lines:
    # Where most separators have a space after them, a quote may follow that space.
    is_spaced = text.count(f"{separator} ") > 0.8 * text.count(separator)
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, skipinitialspace=is_spaced, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        fault = refusal(path, f"is not CSV from line {line}: {error}", "Check its quotes.")
        raise NotCsv(fault.code, fault.message, fault.suggestion) from None


def first_lines(reading: Reading, count: int) -> list[tuple[int, list[str]]]:
    found: list[tuple[int, list[str]]] = []
    with contextlib.suppress(NotCsv):
        for each in itertools.islice(reading.lines(), count):
            found.append(each)  # The lines before a fault count
    return found
