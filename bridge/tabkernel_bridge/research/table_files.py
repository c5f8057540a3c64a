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

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_NUMBER = re.compile(r"[+-]\d[\d,]*(\.\d+)?%?|-")


def _inert(value: object) -> str:
    """A leading apostrophe has a spreadsheet take it as text."""
    is_plain = value is None or isinstance(value, str)
    text = str(value or "") if is_plain else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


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
