"""Rows as files that a spreadsheet or a program opens as they were read."""

import csv
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.atomic import replacing, write_atomically
from tabkernel_bridge.core.registry import one_of

_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA = re.compile(rf"\s*{_SIGN}|[\t\r]")
# An amount or a phone number. Without a name, a formula can call and refer to nothing.
_FIGURES = re.compile(
    r"[+-](?:[^\W\d]{1,3} )?[\d\s.,()%/'$\u00a2-\u00a5\u20a0-\u20bf-]*(?: [^\W\d]{1,3})?"
)
# Where a spreadsheet that expects another separator would begin a cell.
_INNER_FORMULA = re.compile(rf'(?<=[;,\t\r\n])(?="?(?:[=\uff1d]|{_SIGN}[^\s;,]*?(?:\w\(|[|!])))')


def _inert(value: object) -> str:
    """A leading apostrophe has a spreadsheet take it as text."""
    is_plain = value is None or isinstance(value, str)
    text = str(value or "") if is_plain else json.dumps(value, ensure_ascii=False)
    text = _INNER_FORMULA.sub("'", text)
    return f"'{text}" if _FORMULA.match(text) and not _FIGURES.fullmatch(text) else text


def _write_separated(delimiter: str, file: Path, columns: list[str], rows: list[Params]) -> None:
    # Without the byte-order mark, Excel reads the file in a legacy encoding.
    with replacing(file, "w", encoding="utf-8-sig", errors="replace", newline="") as output:
        writer = csv.writer(output, delimiter=delimiter)
        writer.writerow(map(_inert, columns))
        writer.writerows((_inert(row.get(name)) for name in columns) for row in rows)


def _write_json(file: Path, columns: list[str], rows: list[Params]) -> None:
    write_atomically(file, json.dumps(rows, ensure_ascii=False).encode(errors="replace"))


def table_writer(path: str) -> Callable[[Path, list[str], list[Params]], None]:
    kind = one_of("file type", Path(path).suffix, [".csv", ".tsv", ".json"])
    return (
        _write_json
        if kind == ".json"
        else partial(_write_separated, "," if kind == ".csv" else "\t")
    )
