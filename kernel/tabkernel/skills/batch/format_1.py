"""Reads results of format 1, whose keys are hashes of the cells as they were read then."""

import datetime
import hashlib
import json
import re
from decimal import Decimal
from typing import Any

from tabkernel.skills.batch.cells import Stored

_UNANSWERED = re.compile(r"answered ((5\d\d|net::\w+) to (?!GET)|\w+ \S+ with (5\d\d|None))")


def status_of(line: dict[str, Any]) -> Any:
    """It called a row failed whatever had become of what that row sent."""
    is_unexplained = line.get("submitted") and not line.get("page_message")
    is_in_doubt = is_unexplained or _UNANSWERED.search(line.get("message", ""))
    return "unknown" if line["status"] == "failed" and is_in_doubt else line["status"]


def hash_of(skill: str, params: dict[str, str]) -> str:
    """A key is this, a hyphen, and the row's number among those with the same values."""
    return hashlib.sha256(json.dumps([skill, sorted(params.items())]).encode()).hexdigest()[:20]


def text_of(cell: str) -> str:
    return _text(cell.value, cell.number_format) if isinstance(cell, Stored) else cell


def _text(value: Any, number_format: str) -> str:
    if isinstance(value, datetime.datetime):
        is_day = value.time() == datetime.time() and "h" not in number_format.lower()
        return value.date().isoformat() if is_day else f"{value.date()}T{_text(value.time(), '')}"
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, int | float):
        return str(value)
    pattern = re.sub(r'\[.*?\]|"[^"]*"', "", number_format.partition(";")[0])
    number = Decimal(f"{value:.15g}") * (100 if "%" in pattern else 1)
    whole, _, decimals = format(number.normalize(), "f").partition(".")
    zeros, places = (each.count("0") for each in pattern.partition(".")[::2])
    if re.fullmatch(r"0+([\\ -]+0+)+", pattern) and whole.isdigit() and len(whole) <= zeros:
        digits = iter(whole.zfill(zeros))
        return "".join(next(digits) if c == "0" else c for c in pattern.replace("\\", ""))
    decimals = decimals.ljust(places, "0")
    return whole.zfill(zeros) + f".{decimals}" * bool(decimals) + "%" * ("%" in pattern)
