"""A summary of a page's controls that fits a character budget.

The page's controls, headings and texts become pieces, grouped by region. Each piece has a cost that
grows with how many of its kind its region already has. The cheapest are kept, in page order.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tabkernel_bridge.browser.frames import Frame
from tabkernel_bridge.page.snapshot import Row, is_interactive, is_mute, is_omission, quote, rows_of

REFS = re.compile(r"\[ref=e\d+\]")
_FIELDS = {"textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "slider"} | {
    "spinbutton",
    "switch",
}
_TABLES = {"table", "grid", "treegrid"}
# With how much dearer their pieces are than those of the main content.
_REGIONS = {
    **dict.fromkeys(["dialog", "alertdialog", "alert", "menu"], 0.3),
    **dict.fromkeys(["main", "form", "tablist", "iframe", "tree", *_TABLES], 1.0),
    **dict.fromkeys(["navigation", "banner", "complementary", "menubar"], 1.5),
    "search": 1.0,
    "toolbar": 2.0,
    "contentinfo": 40.0,
}
_SITE_WIDE = {"navigation", "banner", "contentinfo", "search", "menubar"}
_COSTS = {
    "field": 0.7,
    "control": 1.2,
    "link": 1.6,
    "heading": 2.0,
    "text": 4.0,
    "row": 2.5,
    "image": 12.0,
}
_NOISE = ("level=", "clickable", "type=password")
_DISABLED_SURCHARGE = 3
_MOST_OPTIONS = 6
_LARGEST_ROW = 60
_MOST_EMPTY_REGIONS = 6


@dataclass
class _Node:
    row: Row
    children: list["_Node"] = field(default_factory=list)

    def below(self) -> list[Row]:
        rows, pending = [], self.children[::-1]
        while pending:
            rows.append((node := pending.pop()).row)
            pending += node.children[::-1]
        return rows


@dataclass(eq=False)
class _Region:
    row: Row | None
    parent: "_Region | None"
    weight: float
    kinds: Counter[str] = field(default_factory=Counter)
    total: int = 0
    kept: int = 0

    def is_within(self, roles: set[str]) -> bool:
        return bool(
            self.row and self.parent and (self.row.role in roles or self.parent.is_within(roles))
        )

    def title(self) -> str:
        """With a ref, unless it is a plain bar of links of which nothing more can be seen."""
        assert self.row
        is_cut = self.kept < self.total
        ref = "" if self.is_within(_SITE_WIDE) and not is_cut else f"[ref={self.row.ref}]"
        words = " ".join(filter(None, [self.row.role, _name(self.row.name), ref]))
        return words + f", {self.kept} of {self.total}" * is_cut


@dataclass(eq=False)
class _Piece:
    region: _Region
    role: str
    text: str
    cost: float

    @property
    def wording(self) -> str:
        return f"{self.role} {self.text.partition('[ref=')[0].strip()}"

    @property
    def identity(self) -> str:
        """With its ref, so the same element in the same state."""
        return self.text if "[ref=" in self.text else ""

    def was_shown(self, showings: Counter[str]) -> bool:
        """By an earlier overview, or by a result that the cell has just printed."""
        refs = REFS.findall(self.text)
        return bool(refs) and (showings[self.identity] > 0 or all(showings[each] for each in refs))

    def is_known(self, showings: Counter[str]) -> bool:
        """Whether it is a part of the site that the reader has been shown on other pages."""
        if self.region.is_within(_SITE_WIDE):
            return showings[self.wording] > 0
        # Without landmarks, it takes a third page to tell the site's links from its content.
        is_content = self.role != "link" or self.region.is_within({"main", "dialog", *_TABLES})
        return not is_content and showings[self.wording] > 1


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _name(text: str, length: int = 50) -> str:
    return quote(_clip(text, length)) if text else ""


def _tree(rows: list[Row]) -> list[_Node]:
    top = _Node(Row(-1, ""))
    path = [top]
    for row in rows:
        while path[-1].row.depth >= row.depth:
            path.pop()
        path[-1].children.append(node := _Node(row))
        path.append(node)
    return top.children


class _Gatherer:
    def __init__(self, rows: list[Row], text_length: int) -> None:
        self.pieces: list[_Piece] = []
        self.regions: list[_Region] = []
        self._text_length = text_length
        self._wordings = Counter((row.name or row.text).casefold() for row in rows)
        self._repeats: Counter[tuple[str, str]] = Counter()

    def gather(self, nodes: list[_Node], top: _Region) -> None:
        pending = [(node, top) for node in nodes[::-1]]
        while pending:
            node, region = pending.pop()
            if node.row.role in _REGIONS:
                region = self._region(node.row, region)
            if self._take(node, region):
                pending += [(child, region) for child in node.children[::-1]]

    def _region(self, row: Row, parent: _Region) -> _Region:
        weight = _REGIONS[row.role] * parent.weight * (1 + parent.kinds[row.role] / 4)
        parent.kinds[row.role] += 1
        self.regions.append(_Region(row, parent, weight))
        return self.regions[-1]

    def _add(self, region: _Region, kind: str, role: str, text: str, wording: str = "") -> None:
        region.kinds[f"{kind} piece"] += 1
        cost = _COSTS[kind] * region.weight * region.kinds[f"{kind} piece"]
        if wording:
            self._repeats[role, wording] += 1
            cost *= self._repeats[role, wording]
        self.pieces.append(_Piece(region, role, text, cost))

    def _take(self, node: _Node, region: _Region) -> bool:
        """Returns whether its children have more to say."""
        row = node.row
        if is_omission(row):
            self.pieces.append(_Piece(region, "", row.role, region.weight))
            return False
        if row.role == "row":
            return not self._take_row(node, region)
        if is_interactive(row) and row.role not in _REGIONS:
            inner = node.below()
            others = [e for e in inner if is_interactive(e) and e.name != row.name]
            has_more = bool(others) and not (row.role == "combobox" and others[0].role == "option")
            is_wrapper = has_more and not row.name and row.role not in _FIELDS
            is_blank = (
                row.role not in _FIELDS
                and row.states in ([], ["clickable"])
                and not (row.name or row.text or inner)
            )
            if not (is_wrapper or is_blank) or "draggable" in row.states:
                is_field = row.role in _FIELDS or "type=file" in row.states
                kind = "field" if is_field else "link" if row.role == "link" else "control"
                self._add(region, kind, _role(row), self._control(row, inner), row.name)
                self.pieces[-1].cost *= 1 + _DISABLED_SURCHARGE * ("disabled" in row.states)
            node.children = [e for e in node.children if not row.name or e.row.name != row.name]
            return has_more
        if row.role == "heading" and row.name:
            links = [each for each in node.below() if is_interactive(each)]
            if not (region.is_within(_SITE_WIDE) or (links and links[0].name == row.name)):
                self._add(region, "heading", "heading", _name(row.name, 80))
            return bool(links)
        if row.role == "img" and row.name:
            self._add(region, "image", "img", _name(row.name), row.name)
        elif len(words := row.text or (row.name if row.role == "group" else "")) > 1 and not (
            self.pieces and self.pieces[-1].text.startswith(quote(words))
        ):
            self._add(region, "text", "", _clip(words, self._text_length), words)
        return True

    def _take_row(self, node: _Node, region: _Region) -> bool:
        """One line for a row of data or of a form, but not for one that lays out a page."""
        inner = [each for each in node.below() if each.role != "option"]
        if len(inner) > _LARGEST_ROW or any(e.role in _REGIONS for e in inner):
            return False
        cells = [self._cell(cell) for cell in node.children if not _is_blank(cell)]
        is_form = any(each.role in _FIELDS - {"checkbox"} for each in inner)
        if any(cells):
            self._add(region, "field" if is_form else "row", "row", " | ".join(cells))
        return True

    def _cell(self, cell: _Node) -> str:
        parts, pending = [], [cell]
        while pending:
            row = (node := pending.pop()).row
            if is_mute(row):
                pending += node.children[::-1]
            elif is_interactive(row) and node is not cell:
                parts.append(f"{_role(row)} {self._control(row, node.below())}")
            else:
                parts.append(_clip(row.name or row.text, 40))
                pending += node.children[::-1]
        return " ".join(filter(None, parts))

    def _control(self, row: Row, inner: list[Row]) -> str:
        is_field = row.role in _FIELDS
        words = row.name or ("" if is_field else row.text)
        if not words and not is_field:
            words = " ".join(filter(None, (each.name or each.text for each in inner[:8])))
        parts = [_name(words), *(f"[{s}]" for s in row.states if not s.startswith(_NOISE))]
        is_own = 0 < len(words) <= 50 and self._wordings[words.casefold()] == 1
        if not (row.role == "link" and is_own):  # Its words are selector enough.
            parts.append(f"[ref={row.ref}]")
        text = " ".join(filter(None, parts))
        if row.text and row.text != words:
            text += f"={_name(row.text, 60)}"
        options = [each.name for each in inner if each.role == "option"]
        if row.role == "combobox" and options:
            more = [f"+{len(options) - _MOST_OPTIONS}"] * (len(options) > _MOST_OPTIONS)
            text += f" ({'/'.join([*(_clip(e, 20) for e in options[:_MOST_OPTIONS]), *more])})"
        return text


def _is_blank(node: _Node) -> bool:
    return is_mute(node.row) and not node.children


def _role(row: Row) -> str:
    return row.role if is_interactive(row._replace(states=())) else "clickable"


def _chosen(pieces: list[_Piece], characters: int) -> set[_Piece]:
    kept = set()
    for piece in sorted(pieces, key=lambda each: each.cost):
        region = piece.region
        characters -= (
            len(piece.text) + 5 + (len(region.title()) if region.row and not region.kept else 0)
        )
        if characters < 0:
            break
        region.kept += 1
        kept.add(piece)
    return kept


def _joint(last: _Piece, piece: _Piece) -> str:
    """What stands between two pieces of one region, with the second's role if it needs one."""
    label = f"{piece.role} " * (piece.role not in ("", "row"))
    if "row" in (last.role, piece.role) or "heading" in (last.role, piece.role):
        return f"\n{'  ' * bool(piece.region.row)}{label}"
    if last.role == piece.role:
        return ", " if label else "; "
    return f"{'; ' if last.role and piece.role else ' '}{label}"


def _text(pieces: list[_Piece], kept: set[_Piece], regions: list[_Region]) -> str:
    unseen = sorted((e for e in regions if e.total and not e.kept), key=lambda each: -each.total)
    untitled = {each for each in regions if each.kept} | set(unseen[:_MOST_EMPTY_REGIONS])
    parts: list[str] = []
    last = None
    for piece in pieces:
        region, label = piece.region, f"{piece.role} " * (piece.role not in ("", "row"))
        if region in untitled and (piece in kept or not region.kept):
            untitled.remove(region)
            gap = "\n  " if piece.role in ("row", "heading") else " "
            parts.append(f"\n{region.title()}" + f":{gap}{label}{piece.text}" * bool(region.kept))
        elif piece not in kept:
            continue
        elif last and last.region is region:
            parts.append(_joint(last, piece) + piece.text)
        else:
            parts.append(f"\n{label}{piece.text}")
        last = piece
    return "".join(parts).lstrip()


def overview(rows: list[Row], characters: int, known: Counter[str] | None = None) -> str:
    """`known` counts what earlier overviews have shown this reader, and is brought up to date."""
    gatherer = _Gatherer(rows, max(characters // 15, 80))
    gatherer.gather(_tree(rows), _Region(None, None, 1))
    pieces = gatherer.pieces
    if known:
        # After a change of route, much of an app is still the very elements that were shown.
        same = {each for each in pieces if each.was_shown(known)}
        characters = max(characters - sum(len(each.text) for each in same), characters // 2)
        pieces = [each for each in pieces if not (each in same or each.is_known(known))]
    for piece in pieces:
        piece.region.total += 1
    kept = _chosen(pieces, characters)
    if known is not None:
        known.update({key for each in kept for key in (each.wording, each.identity)})
    counts = {"more": len(pieces) - len(kept), "as before": len(gatherer.pieces) - len(pieces)}
    left_out = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    ending = f"\n... ({left_out}: smart.find(words) or smart.overview(ref))" * bool(left_out)
    return _text(pieces, kept, gatherer.regions) + ending


async def overview_of(
    frame: Frame,
    scope: int | None,
    characters: int,
    redact: Callable[[Any], Any],
    known: Counter[str] | None = None,
) -> str:
    """Of one element, or else of the modal dialog that is open, or else of the whole page."""
    modal = not scope and (await frame.current().call("scene", 0))["modal"]
    rows = [  # Before any text is clipped, which could leave a part of a secret.
        row._replace(name=redact(row.name), text=redact(row.text))
        for row in await rows_of(frame, scope or modal or None, True)
    ]
    behind = "\n... (the page behind the dialog: smart.snapshot(full=True))" * bool(modal)
    return overview(rows, characters, known) + behind
