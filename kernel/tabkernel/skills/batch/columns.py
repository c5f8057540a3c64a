"""Turns a column's cells into a parameter's values. All of a column decides what each one means."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, TypeVar

from tabkernel.skills import dates
from tabkernel.skills.batch.cells import Amount, Stored, Unreadable, shown
from tabkernel.skills.folder import Parameter
from tabkernel.skills.parameters import numeral_of
from tabkernel_bridge.core.numbers import Mark, mark_among, read_number

Convention = TypeVar("Convention", dates.Order, Mark)

MARKS: tuple[Mark, ...] = (".", ",")
_MANGLED_ID = re.compile(r"\d([.,]\d+)?E\+(1[1-9]|[2-9]\d)")
_EXPONENT = re.compile(r"-?[0-9]([.,][0-9]+)?[eE][-+]?[0-9]{1,2}")
_ERROR_VALUE = re.compile(r"#(N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!|#{4,})")
_FORCED_TEXT = re.compile(r'="([^"]*)"')  # Exports write this to keep Excel from reading a number.
_HAS_CENTS = re.compile(r"[.,]\d\d(?![\d.,])")
_AS_ONES = str.maketrans("023456789", "1" * 9)


class BadCell(Exception):
    def __init__(self, index: int, fault: str, remedy: str) -> None:
        self.index, self.fault, self.remedy = index, fault, remedy


@functools.lru_cache(1000)
def _shape_readings(shape: str) -> dict[Mark, Decimal]:
    found: dict[Mark, Decimal] = {}
    only = mark_among([shape])
    for mark in [only] if only else MARKS:
        if (reading := read_number(shape, mark=mark)) and reading.is_whole_text:
            found[mark] = reading.value
    return found


def number_readings(text: str) -> dict[Mark, str]:
    """What an amount means under each decimal mark, with the decimals that it was written with."""
    if len(text) > 40 or "%" in text or re.search(r"^\D*0\d|(?![0-9])\d", text):
        return {}
    # Reading is slow, and a column has few shapes. A first zero rules out grouping, so it stays.
    first, digits = re.match(r"\D*0?", text), re.sub(r"\D", "", text)
    shape = first[0] + text[first.end() :].translate(_AS_ONES) if first else ""
    return {
        mark: format(Decimal(digits).scaleb(int(one.as_tuple().exponent)).copy_sign(one), "f")
        for mark, one in _shape_readings(shape).items()
    }


@dataclass(frozen=True)
class Ambiguity(Generic[Convention]):
    """Something that files write in two ways."""

    readings: Callable[[str], Mapping[Convention, str]]
    remedy: str

    def decided_by(self, texts: Iterable[str]) -> set[Convention]:
        """The conventions that some value requires."""
        each_read = (self.readings(each) for each in {*texts} if not isinstance(each, Amount))
        return {next(iter(each)) for each in each_read if len(each) == 1}

    def meaning(self, text: str, conventions: Callable[[], set[Convention]]) -> list[str]:
        """One text, or two if nothing decides, or none if it is something else."""
        found: Mapping[Convention, str] = self.readings(text)
        if len({*found.values()}) > 1 and len(decided := conventions()) == 1:
            return [found[next(iter(decided))]]
        return sorted({*found.values()})


DATES = Ambiguity(dates.readings, "Add --date-order dmy or mdy, or save the file as .xlsx.")
NUMBERS = Ambiguity(number_readings, "Add --decimal-mark . or , or save the file as .xlsx.")


class Columns:
    """Where a column does not decide, the rest of the file does, since one program wrote it."""

    def __init__(
        self, rows: list[list[str]], separator: str, order: dates.Order | None, mark: Mark | None
    ) -> None:
        self._rows, self._separator, self._order, self._mark = rows, separator, order, mark

    def _texts(self) -> set[str]:
        cells = (each for row in self._rows for each in row)
        return {each.strip() for each in cells if isinstance(getattr(each, "value", each), str)}

    @functools.cached_property
    def _files_order(self) -> set[dates.Order]:
        return DATES.decided_by(self._texts())

    @functools.cached_property
    def _files_mark(self) -> set[Mark]:
        """Only prices count, since 1.2 may be a version and 1,2 a list."""
        found = NUMBERS.decided_by(filter(_HAS_CENTS.search, self._texts()))
        if self._separator == ";":  # Its writer has decimal commas, and 14.30 is a time.
            return found - {"."} if len(found) == 1 else set()
        return found or ({"."} if self._separator == "," else set())

    def values(self, place: int, parameter: Parameter, kept: set[int]) -> list[str]:
        """`kept` has the rows that are to be taken as they are."""
        numeral = parameter.numeral or numeral_of(parameter.default)
        is_typed = parameter.type in ("integer", "number")
        kind = "number" if is_typed or (numeral and parameter.type == "text") else parameter.type
        texts = [
            _text(row[place] if place < len(row) else "", kind, index, index in kept)
            for index, row in enumerate(self._rows)
        ]
        if kind == "date":
            order = functools.cache(
                lambda: (
                    {self._order} if self._order else DATES.decided_by(texts) or self._files_order
                )
            )
            return [_settled(DATES, text, order, n) or text for n, text in enumerate(texts)]
        if kind != "number":
            return texts
        mark = functools.cache(
            lambda: {self._mark} if self._mark else NUMBERS.decided_by(texts) or self._files_mark
        )

        def number(index: int, text: str) -> str:
            if isinstance(text, Amount):
                return text.replace(".", ",") if numeral == "9,9" else str(text)
            if is_typed and _EXPONENT.fullmatch(text):
                return format(Decimal(text.replace(",", ".")), "f")
            is_a_list = numeral == "9" and re.fullmatch(r"\d+(,\d{3})+", text)  # Or it may be.
            is_as_typed = text.isdigit() or is_a_list or not (is_typed or is_surely_an_amount(text))
            if is_as_typed or not (plain := _settled(NUMBERS, text, mark, index)):
                return text
            # A whole number in the recording says nothing of the site's mark, so the file's stays.
            keeps_comma = numeral == "9" and plain == number_readings(text).get(",")
            return plain.replace(".", ",") if numeral == "9,9" or keeps_comma else plain

        return [number(index, text) for index, text in enumerate(texts)]


def is_surely_an_amount(text: str) -> bool:
    """A text field may also take R12, #1002 or 555 123 456."""
    bare = "".join(each for each in text if unicodedata.category(each) != "Sc")
    is_marked = bare != text or re.search(r"[.,'\u2019]", text)
    return bool(is_marked and re.fullmatch(r"[-(\s]*\d[\d.,'\u2019\s]*\)?\s*", bare))


def _settled(
    ambiguity: Ambiguity[Convention], text: str, decide: Callable[[], set[Convention]], index: int
) -> str | None:
    meanings = ambiguity.meaning(text, decide)
    if len(meanings) > 1:
        raise BadCell(index, f"{text!r}, which may be {' or '.join(meanings)},", ambiguity.remedy)
    return meanings[0] if meanings else None


def _text(cell: str, kind: str, index: int, is_kept: bool) -> str:
    if isinstance(cell, Stored):
        try:
            cell = shown(cell, kind)
        except Unreadable as error:
            remedy = "Open it in a spreadsheet, put that cell right and save it."
            raise BadCell(index, str(error), remedy) from None
        if isinstance(cell, Amount):
            return cell
    text = cell.strip().replace("\r\n", "\n").replace("\r", "\n")
    if forced := _FORCED_TEXT.fullmatch(text):
        return forced[1]
    if _MANGLED_ID.fullmatch(text) and not is_kept:
        remedy = "Format that column as text, and enter its values again."
        raise BadCell(index, f"{text}, a long number whose digits a spreadsheet has cut,", remedy)
    if _ERROR_VALUE.fullmatch(text) and not is_kept:
        raise BadCell(index, text, "Put that cell right.")
    return text
