"""Tells a total, a row of units or a footer from the rows of a table."""

import functools
import re
from collections import Counter, deque

_TOTAL = re.compile(
    r"(grand ?|sub-? ?)?(totals?|sum|summe|summa|somme|gesamt(summe)?|totaal|totale)"
    r"\W*(\(.*\)|\d+ ?\w*|of .*)?\W*",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r"(exported|generated|printed|downloaded|report (run|created)) (on|at|by|from)\b.*|"
    r"page \d+( of \d+)?|\d+ (rows|records|items|results)",
    re.IGNORECASE,
)
_SHAPES = {
    "date": re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}([ T].*)?"),
    "number": re.compile(r"\W{0,2}\d[\d.,' ]*\W{0,2}"),
    "address": re.compile(r"\S+@\S+"),
}
_UNIT = re.compile(r"[(\[].*[)\]]|[^\d]{1,5}|[dmyj]{2,4}\W[dmyj]{2}\W[dmyj]{2,4}", re.IGNORECASE)


@functools.lru_cache(10_000)
def _shape(cell: str) -> str:
    text = cell.strip()
    return text and next((name for name, form in _SHAPES.items() if form.fullmatch(text)), "text")


class Misfits:
    """It is shown every line, and keeps only counts and the lines at either end."""

    def __init__(self) -> None:
        self._shapes = Counter[tuple[int, str]]()
        self._sparse = self._count = 0
        self._first: list[tuple[int, list[str]]] = []
        self._last: deque[tuple[int, list[str]]] = deque(maxlen=1)
        self._worded: list[tuple[int, list[str], str]] = []

    def see(self, line: int, cells: list[str]) -> None:
        filled = [each.strip() for each in cells if each.strip()]
        is_total = _TOTAL.fullmatch(filled[0]) and all(_shape(e) == "number" for e in filled[1:])
        if is_total or (len(filled) == 1 and _FOOTER.fullmatch(filled[0])):
            self._worded += [(line, cells, "a total" if is_total else "a footer")][
                : 100 - len(self._worded)
            ]
            return
        self._count += 1
        self._sparse += len(filled) == 1
        self._shapes.update(enumerate(map(_shape, cells)))
        (self._last if self._first else self._first).append((line, cells))

    def found(self) -> list[tuple[int, list[str], str]]:
        """Each with its line number, its cells and what it looks like."""
        ends = [(*each, self._oddity(each[1], True)) for each in self._first]
        ends += [(*each, self._oddity(each[1], False)) for each in self._last]
        return sorted([*self._worded, *(each for each in ends if each[2])])

    def _oddity(self, cells: list[str], is_first: bool) -> str:
        others, shapes = self._count - 1, [*map(_shape, cells)]
        if others < 1 + (not is_first):
            return ""
        # The columns in which every other row has a date, a number or an address.
        typed = {
            place: shape
            for (place, shape), count in self._shapes.items()
            if shape in _SHAPES and count - (shapes[place : place + 1] == [shape]) >= others
        }
        own = {place: cells[place].strip() if place < len(cells) else "" for place in typed}
        if not typed or any(_shape(text) == typed[place] for place, text in own.items()):
            return ""
        written = [text for text in own.values() if text]
        if is_first and written and all(map(_UNIT.fullmatch, written)):
            return "a row of units"
        # Under two columns, a name with no date beside it is an ordinary row.
        stands_out = len(shapes) > 2 or len(" ".join(cells).split()) > 3
        is_lone = sum(map(bool, shapes)) == 1 and self._sparse == 1 and stands_out
        return (
            "a note, and not a row"
            if (is_lone and not written and others > 1) or len(written) > 1
            else ""
        )
