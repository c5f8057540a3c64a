"""When a batch gives up, because more rows could only fail in the same way."""

import re

from tabkernel.skills.batch.table import Row
from tabkernel.skills.calling import Ended

_ALIKE_IN_A_ROW = 3
_NOT_ABOUT_DATA = (401, 403, 405, 429)
_OUTAGE = "outage"


def is_refused_login(ended: Ended) -> bool:
    """The password has been tried, and the site was well."""
    is_passing = ended.is_outage or ended.code == "browser_closed" or ended.status == 429
    return ended.has_typed_secret and not is_passing


def reason_of(ended: Ended, row: Row) -> str | None:
    """What rows that fail alike have in common. None if the row's own data may be the cause."""
    if ended.is_outage or ended.code == "browser_closed":
        return _OUTAGE
    if ended.asks_for_login:
        return "login"
    if ended.status in _NOT_ABOUT_DATA:
        return str(ended.status)
    values = (each for each in row.values.values() if each and not re.fullmatch(r"\d\d?", each))
    names_a_value = any(re.search(rf"(?<!\w){re.escape(e)}(?!\w)", ended.reason) for e in values)
    if ended.is_turned_down or names_a_value or not ended.step:
        return None
    return f"{ended.step} {ended.code} {re.sub(r'[0-9]+', '', ended.reason)[:80]}"


class Streak:
    def __init__(self) -> None:
        self._reason: str | None = None
        self._length = 0

    def is_too_long_after(self, reason: str | None) -> bool:
        self._length = self._length + 1 if reason == self._reason else 1
        self._reason = reason
        return bool(reason) and self._length >= _ALIKE_IN_A_ROW
