"""Finds a file's rows among earlier results, also after a spreadsheet has respelt their values."""

import functools
import hashlib
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal

from tabkernel.skills import dates
from tabkernel.skills.batch.columns import DATES, NUMBERS, is_surely_an_amount
from tabkernel.skills.batch.results import Entry
from tabkernel_bridge.core.numbers import Mark

Params = dict[str, str]
Meaning = tuple[tuple[str, str], ...]
_PLAIN_NUMBER = re.compile(r"[+-]?\d{1,15}")


def _column_meanings(
    texts: list[str], orders: set[dates.Order], marks: set[Mark]
) -> dict[str, str]:
    bare = {text: unicodedata.normalize("NFC", " ".join(text.split())) for text in texts}
    order = functools.cache(lambda: DATES.decided_by(bare.values()) or orders)
    mark = functools.cache(
        lambda: NUMBERS.decided_by(filter(is_surely_an_amount, bare.values())) or marks
    )

    def meaning(text: str) -> str:
        if text.lower() in ("true", "false"):
            return text.lower()
        if not re.search(r"\d[%)\s]*$|^\W*\d", text):
            return text
        if len(days := DATES.meaning(text, order)) == 1:
            return days[0]
        amount = text.removesuffix("%")
        numbers = NUMBERS.meaning(amount, mark) if is_surely_an_amount(amount) else []
        if len(numbers := [amount] if _PLAIN_NUMBER.fullmatch(amount) else numbers) == 1:
            return format(Decimal(numbers[0]).normalize(), "f") + text[len(amount) :]
        return dates.iso_time(text) or text

    return {text: meaning(each) for text, each in bare.items()}


def meanings(
    rows: Sequence[Params], order: dates.Order | None = None, mark: Mark | None = None
) -> list[Meaning]:
    """`order` and `mark` are for the columns that do not decide them."""
    guesses = {order} if order else set(), {mark} if mark else set()
    names = sorted({name for row in rows for name in row})
    columns = {
        name: _column_meanings([row.get(name, "") for row in rows], *guesses) for name in names
    }
    return [tuple((name, columns[name][row.get(name, "")]) for name in names) for row in rows]


class Matching:
    """Each pass pairs rows and entries that are still single, and that are alike in some way."""

    def __init__(self, count: int) -> None:
        self.entries: list[Entry | None] = [None] * count

    def pair(self, row_marks: Sequence[Hashable], marked: Sequence[tuple[Hashable, Entry]]) -> None:
        taken = {each.key for each in self.entries if each}
        free: dict[Hashable, list[Entry]] = defaultdict(list)
        for mark, entry in marked:
            if entry.key not in taken:
                free[mark].append(entry)
        single = [index for index, each in enumerate(self.entries) if not each]
        wanted = Counter(row_marks[index] for index in single)
        for mark, twins in free.items():
            if wanted[mark] < len(twins):  # Those that are left are the ones not to send again.
                twins.sort(key=lambda each: not each.may_be_on_site)
            twins.reverse()
        for index in single:
            if twins := free.get(row_marks[index], []):
                self.entries[index] = twins.pop()

    def keys(self, meant: list[Meaning], is_taken: Callable[[str], bool]) -> list[str]:
        """A row keeps its key. A new one gets the same key in each run, until it has a result."""
        twins, keys = Counter[str](), []
        for entry, meaning in zip(self.entries, meant, strict=True):
            stem = hashlib.sha256(json.dumps(meaning).encode()).hexdigest()[:20]
            key = entry.key if entry else ""
            while not entry and (not key or is_taken(key)):
                twins[stem] += 1
                key = f"{stem}-{twins[stem]}"
            keys.append(key)
        return keys
