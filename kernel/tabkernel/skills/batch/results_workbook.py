"""Writes the results of a batch as an Excel sheet."""

import json
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from tabkernel.skills.batch.results import ResultLine
from tabkernel_bridge.core.atomic import replacing

_OWN = ("url", "step", "page_message", "submitted", "found", "message", "screenshot")
_LONGEST_CELL = 32_767


def _columns(line: ResultLine) -> dict[str, Any]:
    result = line.get("result") or {}
    read = dict(line.get("data") or result.get("data") or {})
    if (value := result.get("result")) is not None:
        read |= value if isinstance(value, dict) else {"result": value}
    taken = ("row", "line", "status", *_OWN)
    params = {f"{name} (given)" if name in taken else name: v for name, v in line["params"].items()}
    read = {f"{name} (read)" if name in (*taken, *params) else name: v for name, v in read.items()}
    own = {name: line.get(name) for name in _OWN}
    return {
        "row": line["row"],
        "line": line["line"],
        "status": line["status"],
        **params,
        **own,
        **read,
    }


def write_workbook(path: Path, lines: list[ResultLine]) -> None:
    rows = [_columns(each) for each in sorted(lines, key=lambda each: each["line"])]
    names = [*dict.fromkeys(name for row in rows for name in row)]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if isinstance(value, dict | list):
            value = json.dumps(value, ensure_ascii=False)
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value)[:_LONGEST_CELL])
        made.data_type = "s"  # Text that begins with = is no formula.
        return made

    sheet.append([*map(cell, names)])
    for row in rows:
        sheet.append([cell(row.get(name)) for name in names])
    with replacing(path) as file:
        book.save(file)
