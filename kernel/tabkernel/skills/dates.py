"""Dates and times as people and spreadsheets write them, read as ISO text."""

import calendar
import contextlib
import datetime
import functools
import re
from typing import Literal

Order = Literal["dmy", "mdy"]
ORDERS: tuple[Order, ...] = ("dmy", "mdy")

_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
} | {"sept": 9}
_TIME = r"(\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)?\s?(?:([AP])M)?"
_WITH_TIME = re.compile(rf"(.*?)(?:(?:,? +|T)({_TIME}))?", re.IGNORECASE | re.DOTALL)
_YEAR = r"(?P<y>\d{4}|\d\d)"
_CLEAR = [
    re.compile(each, re.IGNORECASE)
    for each in (
        r"(?P<y>\d{4})[-/.\u5e74] ?(?P<m>\d\d?)[-/.\u6708] ?(?P<d>\d\d?)[.\u65e5]?",
        rf"(?P<d>\d\d?)\. ?(?P<m>\d\d?)\. ?{_YEAR}\.?",
        rf"(?:[a-z]+day,? )?(?P<d>\d\d?)(?:st|nd|rd|th)?[- ](?P<m>[a-z]+)\.?,?[- ]{_YEAR}",
        rf"(?:[a-z]+day,? )?(?P<m>[a-z]+)\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
    )
]
_EITHER_ORDER = re.compile(rf"(\d\d?)([-/])(\d\d?)\2{_YEAR}")
# A year of two digits may be this far ahead, or this far back. Between the two it could be either.
_YEARS_AHEAD, _YEARS_BACK = 15, 60


def iso_time(text: str) -> str | None:
    """Seconds are left out if there are none."""
    if not (found := re.fullmatch(_TIME, text, re.IGNORECASE)):
        return None
    hour = int(found[1]) % 12 + 12 * (found[4].upper() == "P") if found[4] else int(found[1])
    return f"{hour:02}:{found[2]}" + (f":{found[3]}" if int(found[3] or 0) else "")


def _iso_day(year: str, month: str, day: str) -> str | None:
    this_year = datetime.date.today().year
    near = range(this_year - _YEARS_BACK, this_year + _YEARS_AHEAD + 1)
    years = [int(year)] if len(year) > 2 else [each for each in near if each % 100 == int(year)]
    with contextlib.suppress(ValueError, LookupError):
        number = int(month) if month.isdigit() else _MONTHS[month.lower()]
        return datetime.date(years[0], number, int(day)).isoformat()
    return None


@functools.lru_cache(10_000)
def readings(text: str) -> dict[Order, str]:
    """What the text means under each order of day and month. Midnight counts as no time."""
    if len(text) > 60 or not (parts := _WITH_TIME.fullmatch(text)):
        return {}
    days: dict[Order, str | None] = {}
    if found := _EITHER_ORDER.fullmatch(parts[1]):
        first, _, second, year = found.groups()
        days = {"dmy": _iso_day(year, second, first), "mdy": _iso_day(year, first, second)}
    elif found := next(filter(None, (each.fullmatch(parts[1]) for each in _CLEAR)), None):
        days = dict.fromkeys(ORDERS, _iso_day(found["y"], found["m"], found["d"]))
    time = f"T{iso_time(parts[2] or '0:00')}"
    return {order: day + time * (time != "T00:00") for order, day in days.items() if day}
