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
from tabkernel_bridge.core.notation import written
from tabkernel_bridge.page.snapshot import Row, is_interactive, is_mute, is_omission, rows_of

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
_NOISE = ("level=", "type=password")
_DISABLED_SURCHARGE = 3
_MOST_OPTIONS = 6
_LARGEST_ROW = 80
_CELL_LENGTH = 90
_MOST_EMPTY_REGIONS = 6
_CHARACTERS_FOR_A_ROW = 200  # Of the budget. Rows are a sample, and do not fill what is left.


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
        """With a ref, if there is more to read in it."""
        assert self.row
        is_cut = self.kept < self.total
        ref = self.row.ref if is_cut or self.row.role in _TABLES else ""
        title = written(self.row.role, _clip(self.row.name, 50), ref=ref)
        return title + f" ({self.kept} of {self.total})" * is_cut


@dataclass(eq=False)
class _Piece:
    region: _Region
    role: str
    text: str
    cost: float
    ref: str = ""
    is_field: bool = False

    @property
    def wording(self) -> str:
        return REFS.sub("", self.text)

    @property
    def identity(self) -> str:
        """With its ref, so the same element in the same state."""
        return f"{self.ref} {self.text}"

    def was_shown(self, showings: Counter[str]) -> bool:
        """By an earlier overview, or by a result that the cell has just printed."""
        is_printed = self.role != "row" and showings[f"[ref={self.ref}]"] > 0
        return bool(self.ref) and (showings[self.identity] > 0 or is_printed)

    def is_known(self, showings: Counter[str]) -> bool:
        """Whether it is a part of the site that the reader has been shown on other pages."""
        if self.region.is_within(_SITE_WIDE):
            return showings[self.wording] > 0
        # Without landmarks, it takes a third page to tell the site's links from its content.
        is_content = self.role != "link" or self.region.is_within({"main", "dialog", *_TABLES})
        return not is_content and showings[self.wording] > 1


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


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

    def _add(self, region: _Region, kind: str, row: Row, text: str) -> None:
        role = "row" if row.is_item or row.role == "row" else row.role
        region.kinds[f"{kind} piece"] += 1
        cost = _COSTS[kind] * region.weight * region.kinds[f"{kind} piece"]
        if wording := row.name or row.text:
            self._repeats[role, wording] += 1
            cost *= self._repeats[role, wording]
        cost *= 1 + _DISABLED_SURCHARGE * ("disabled" in row.states)
        self.pieces.append(_Piece(region, role, text, cost, row.ref, kind == "field"))

    def _take(self, node: _Node, region: _Region) -> bool:
        """Returns whether its children have more to say."""
        row = node.row
        if is_omission(row):
            self.pieces.append(_Piece(region, "", row.role, region.weight))
            return False
        if (row.role == "row" or row.is_item) and self._take_row(node, region):
            return False
        node.row = row = row._replace(is_item=False, role="" if row.role == "row" else row.role)
        if is_interactive(row) and row.role not in _REGIONS:
            return self._take_control(node, region)
        if row.role == "heading" and row.name:
            links = [each for each in node.below() if is_interactive(each)]
            if not (region.is_within(_SITE_WIDE) or (links and links[0].name == row.name)):
                self._add(region, "heading", row, written("heading", _clip(row.name, 80)))
            return bool(links)
        words = row.text or (row.name if row.role in ("group", "cell") else "")
        if row.role == "img" and row.name:
            self._add(region, "image", row, written("img", _clip(row.name, 50)))
        elif len(words) > 1 and not (self.pieces and f'"{words}"' in self.pieces[-1].text):
            self._add(region, "text", Row(0, "", text=words), _clip(words, self._text_length))
        return True

    def _take_control(self, node: _Node, region: _Region) -> bool:
        row, inner = node.row, node.below()
        others = [e for e in inner if is_interactive(e) and e.name != row.name]
        has_more = bool(others) and not (row.role == "combobox" and others[0].role == "option")
        is_field = row.role in _FIELDS or "type=file" in row.states
        is_blank = not (row.name or row.text or inner or {*row.states} - {"clickable"})
        if is_field or "draggable" in row.states or not (is_blank or (has_more and not row.name)):
            kind = "field" if is_field else "link" if row.role == "link" else "control"
            self._add(region, kind, row, self._control(row, inner))
        node.children = [e for e in node.children if not row.name or e.row.name != row.name]
        return has_more

    def _take_row(self, node: _Node, region: _Region) -> bool:
        """A row of a list or of a form is shown whole or not at all. Not so a part of the page."""
        inner = [each for each in node.below() if each.role != "option"]
        texts = sum(len(each.text) for each in inner)
        has_list = sum(each.is_item for each in inner) > 2 and node.row.role != "row"
        if (
            len(inner) > _LARGEST_ROW
            or texts > 600
            or has_list
            or any(e.role in _REGIONS for e in inner)
        ):
            return False
        is_form = any(each.role in _FIELDS - {"checkbox", "radio"} for each in inner)
        cells = [self._cell(each, is_form) for each in node.children]
        cells = cells if node.row.role == "row" else [*filter(None, cells)]
        row, content = node.row, " | ".join(cells).rstrip(" |")
        if content.strip(" |"):
            # The controls in a row have names that repeat, so they are reached through its ref.
            has_controls = any(map(is_interactive, [row, *inner])) and not is_form
            states = [each for each in row.states if each != "clickable"]
            name = "" if row.name in content else _clip(row.name, 50)
            role = row.role if is_interactive(Row(0, row.role)) else "row"
            text = written(role, name, states, row.ref * has_controls, content)
            self._add(region, "field" if is_form else "row", row, text)
        return True

    def _cell(self, cell: _Node, has_refs: bool) -> str:
        parts, pending = [], [cell]
        while pending:
            row = (node := pending.pop()).row
            is_box = row.role in ("generic", "cell", "gridcell", "columnheader", "listitem")
            if is_interactive(row) and not (is_box and (node.children or row.name or row.text)):
                if not is_mute(row):
                    parts.append(self._control(row, node.below(), has_refs, _CELL_LENGTH))
            else:
                is_repeated = row.name and any(each.name == row.name for each in node.below())
                parts.append(_clip(row.text if is_repeated else row.name or row.text, _CELL_LENGTH))
                pending += node.children[::-1]
        return " ".join(filter(None, parts))

    def _control(self, row: Row, inner: list[Row], has_ref: bool = True, length: int = 50) -> str:
        is_field = row.role in _FIELDS
        words = row.name or ("" if is_field else row.text)
        if not words and not is_field:
            words = " ".join(filter(None, (each.name or each.text for each in inner[:8])))
        is_own = 0 < len(words) <= length and self._wordings[words.casefold()] == 1
        states = [each for each in row.states if not each.startswith(_NOISE)]
        if row.role == "checkbox" and not has_ref:
            words, states = "", [each for each in states if not each.startswith("hint=")]
        ref = row.ref if has_ref and not is_own else ""  # Words of its own are selector enough.
        value = _clip(row.text, 60) if row.text != words else ""
        options = [each.name for each in inner if each.role == "option"]
        if row.role == "combobox" and options:
            more = [f"+{len(options) - _MOST_OPTIONS}"] * (len(options) > _MOST_OPTIONS)
            listed = "/".join([*(_clip(each, 20) for each in options[:_MOST_OPTIONS]), *more])
            value = f"{value} ({listed})".strip()
        return written(row.role, _clip(words, length), states, ref, value)


def _chosen(pieces: list[_Piece], characters: int) -> set[_Piece]:
    """Once a piece of some kind does not fit, the later ones of its region are left out too."""
    kept, full, rows = set(), set(), Counter[_Region]()
    most_rows = max(characters // _CHARACTERS_FOR_A_ROW, 3)
    for piece in sorted(pieces, key=lambda each: each.cost):
        region = piece.region
        size = len(piece.text) + 3 + (len(region.title()) if region.row and not region.kept else 0)
        rows[region] += piece.role == "row" and not piece.is_field
        is_enough = piece.role == "row" and not piece.is_field and rows[region] > most_rows
        if size > characters or (region, piece.role) in full or is_enough:
            full.add((region, piece.role))
            continue
        characters -= size
        region.kept += 1
        kept.add(piece)
    return kept


def _text(pieces: list[_Piece], kept: set[_Piece], regions: list[_Region]) -> str:
    unseen = sorted((e for e in regions if e.total and not e.kept), key=lambda each: -each.total)
    untitled = {each for each in regions if each.kept} | set(unseen[:_MOST_EMPTY_REGIONS])
    parts: list[str] = []
    last = None
    for piece in pieces:
        region, stands_alone = piece.region, piece.role in ("row", "heading")
        if region in untitled and (piece in kept or not region.kept):
            untitled.remove(region)
            gap = "\n  " if stands_alone else " "
            parts.append(f"\n{region.title()}" + f":{gap}{piece.text}" * bool(region.kept))
        elif piece not in kept:
            continue
        elif not last or last.region is not region:
            parts.append(f"\n{piece.text}")
        elif stands_alone or last.role in ("row", "heading"):
            parts.append(f"\n{'  ' * bool(region.row)}{piece.text}")
        else:
            parts.append(f"; {piece.text}")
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
    modal = not scope and (await frame.current().agent.scene(0))["modal"]
    rows = [  # Before any text is clipped, which could leave a part of a secret.
        row._replace(name=redact(row.name), text=redact(row.text))
        for row in await rows_of(frame, scope or modal or None, True)
    ]
    behind = "\n... (the page behind the dialog: smart.snapshot(full=True))" * bool(modal)
    return overview(rows, characters, known) + behind
