"""Reads the sheets of a workbook, each in one pass."""

import io
import warnings
import zipfile
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import openpyxl
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.escape import unescape

# openpyxl's public readers give values or formulas, and stream or know the layout, but not both.
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from tabkernel.skills.batch.cells import Stored
from tabkernel.skills.batch.sheets import SAVE_AS, Layout, Lines, Reading, content_of, refusal

_LARGEST_UNPACKED = 2 << 30
_DAMAGE = (zipfile.BadZipFile, LookupError, SyntaxError, ValueError, TypeError, OSError)
# Excel keeps these out of the file, since they follow the computer's region. All are dates.
_EAST_ASIAN_DATES = {*range(27, 32), 36, *range(50, 55), 57, 58}


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        cell: Any = super().parse_cell(element)
        cell["is_empty_formula"] = not cell["value"] and element.find(FORMULA_TAG) is not None
        return cell


def _damaged(path: Path) -> Exception:
    return refusal(path, "is not an Excel workbook, or has a password", SAVE_AS)


def excel_readings(path: Path, sheet: str | None) -> list[Reading]:
    content = io.BytesIO(content_of(path))
    try:
        archive = zipfile.ZipFile(content)
        if sum(each.file_size for each in archive.infolist()) > _LARGEST_UNPACKED:
            raise refusal(path, f"unpacks to over {_LARGEST_UNPACKED >> 30} GB", "Split it.")
        warnings.filterwarnings("ignore", module="openpyxl")  # Of styles and extensions it lacks.
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        # A program that cannot compute formulas stores 0 for each, and asks Excel to do it.
        asked = ElementTree.fromstring(archive.read("xl/workbook.xml")).find("{*}calcPr")
    except _DAMAGE:
        raise _damaged(path) from None
    is_computed = asked is None or asked.get("fullCalcOnLoad") not in ("1", "true")
    shown = [each for each in book.worksheets if sheet or each.sheet_state == "visible"]
    chosen = [each for each in shown if not sheet or each.title.casefold() == sheet.casefold()]
    if not chosen:
        names = ", ".join(each.title for each in shown)
        raise refusal(path, f"has no sheet {sheet!r}", f"Its sheets are: {names}.")
    return [
        Reading(
            f"sheet {each.title!r}", partial(_lines, path, each, is_computed, layout), layout=layout
        )
        for each, layout in ((each, Layout()) for each in chosen)
    ]


def _number_format(book: Any, number: int) -> str:
    if number >= BUILTIN_FORMATS_MAX_SIZE:
        return str(book._number_formats[number - BUILTIN_FORMATS_MAX_SIZE])
    return "yyyy-mm-dd" if number in _EAST_ASIAN_DATES else BUILTIN_FORMATS.get(number, "General")


def _lines(path: Path, sheet: Any, is_computed: bool, layout: Layout) -> Lines:
    book = sheet.parent
    try:
        formats = [_number_format(book, style.numFmtId) for style in book._cell_styles]
        regional = {n for n, s in enumerate(book._cell_styles) if s.numFmtId in _EAST_ASIAN_DATES}
        dates, durations = book._date_formats | regional, book._timedelta_formats
        with sheet._get_source() as source:
            parser: Any = _Parser(source, sheet._shared_strings, True, book.epoch, dates, durations)
            for line, cells in parser.parse():
                if parser.row_dimensions.pop(str(line), {}).get("hidden") in ("1", "true"):
                    layout.hidden_lines.add(line)
                yield line, _placed(cells, formats, is_computed)
    except _DAMAGE:
        raise _damaged(path) from None
    layout.merged = [each.ref for each in getattr(parser.merged_cells, "mergeCell", ())]


def _placed(cells: list[dict[str, Any]], formats: list[str], is_computed: bool) -> list[str]:
    texts: list[str] = []
    for cell in cells:
        value, is_number = cell["value"], cell["data_type"] == "n"
        if cell["is_empty_formula"] and is_number and (value is None or not is_computed):
            text: str = Stored.faulty("a formula that was never computed")
        elif value is None:
            continue
        elif cell["data_type"] == "e":
            text = Stored.faulty(value)
        else:
            number_format = formats[cell["style_id"] or 0]
            text = unescape(value) if isinstance(value, str) and "_x" in value else value
            # Format 1 of the results knew a row by its text as it was stored.
            if text is not value or not isinstance(value, str) or "@" in number_format:
                text = Stored.of(text, value, number_format)
        texts += [""] * (cell["column"] - 1 - len(texts))
        texts.append(text)
    return texts
