"""Turns the agent's outline rows into snapshot text."""

import asyncio
import itertools
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from tabkernel_bridge.browser.frames import Frame, if_possible, patience
from tabkernel_bridge.core.notation import written
from tabkernel_bridge.page.search import reveal_closed_roots

_INTERACTIVE = frozenset(
    """button link textbox searchbox checkbox radio combobox listbox option menuitem
    menuitemcheckbox menuitemradio slider spinbutton switch tab treeitem""".split()  # noqa: SIM905
)
_KEPT_OF_A_RUN = 2
# Sibling fields and buttons look alike but are not repetition.
_NEVER_COLLAPSED = _INTERACTIVE - {"link", "option", "treeitem"} | {"text", "cell", "columnheader"}
_LONGEST_URL = 300
_LONGEST_ROW = 160
_OMISSIONS = {
    "omitted region": '... ({name} with {size}: smart.snapshot("{ref}"))',
    "omitted regions": "... ({size} more regions: smart.snapshot(full=True))",
    "omitted canvas": '... (a {size} canvas, whose content is pixels: smart.screenshot("{ref}"))',
    "omitted rows": '... (drawn so far, {size}: smart.extract_table("{ref}") or smart.scroll)',
    "omitted lines": '... (drawn so far, {size}: smart.read("{ref}"))',
}
_ROWS_BEFORE_ANCHOR = 4
_ROWS_AROUND = 9


class Row(NamedTuple):
    depth: int
    role: str
    name: str = ""
    states: tuple[str, ...] | list[str] = ()
    ref: str = ""
    text: str = ""
    url: str = ""
    is_item: bool = False  # A row of a list. If it has no role, a snapshot shows only its content.


@dataclass(frozen=True)
class Style:
    interactive: bool = False
    depth: int | None = None
    compact: bool = False
    collapse: bool = False
    text_only: bool = False
    max_lines: int | None = None


async def rows_of(frame: Frame, scope: int | None, full: bool, depth: int = 0) -> list[Row]:
    """The frame's rows, with those of its child frames under their elements."""
    await reveal_closed_roots(frame)
    document = frame.current()
    children = await frame.child_owners()
    outline = await document.agent.outline(scope, full)
    document.ref(max((row[4] for row in outline), default=0) or 1)  # Numbers them all in one run.
    frames = {row[4]: depth + row[0] + 1 for row in outline if row[4] in children}
    inner = await asyncio.gather(
        *(
            if_possible(
                rows_of(children[handle], None, True, level),
                (patience(children[handle]) or 0) * 3 or None,
            )
            for handle, level in frames.items()
        )
    )
    inside = dict(zip(frames, inner, strict=True))
    rows = []
    for level, role, name, states, handle, text, url, is_item in outline:
        ref = document.ref(handle) if handle else ""
        if role in _OMISSIONS:
            rows.append(Row(depth + level, _OMISSIONS[role].format(name=name, size=text, ref=ref)))
            continue
        rows.append(Row(depth + level, role, name, states, ref, text, url, is_item))
        if handle in inside:
            missing = [Row(frames[handle], "... (this frame did not answer)")]
            rows += missing if inside[handle] is None else inside[handle] or []
    return rows


def render(rows: list[Row], style: Style) -> str:
    rows = _without_boxes(rows)
    if style.interactive:
        rows = _without(rows, [not (is_interactive(row) or is_omission(row)) for row in rows])
    if style.text_only:
        rows = _without(rows, [_is_bare(row) for row in rows])
    if style.compact:
        rows = _compacted(rows)
    if style.collapse:
        rows = _collapsed(rows)
    if style.depth is not None:
        rows = _cut(rows, style.depth)
    lines = [line for row in rows for line in _lines(row, style.compact)]
    if style.max_lines is not None and len(lines) > style.max_lines:
        lines[style.max_lines :] = [
            f"... ({len(lines) - style.max_lines} more lines: smart.find(words))"
        ]
    return "\n".join(lines)


def _lines(row: Row, compact: bool) -> list[str]:
    indent = "  " * row.depth
    element = written(row.role, row.name, row.states, row.ref, row.text)
    line = indent + row.role if is_omission(row) else f"{indent}- {element}"
    if not row.url:
        return [line]
    url = "".join(row.url.split())
    url = url if len(url) <= _LONGEST_URL or not url.startswith("data:") else f"{url[:40]}…"
    return [f"{line} -> {url}"] if compact else [line, f"{indent}  - /url: {url}"]


def is_interactive(row: Row) -> bool:
    return row.role in _INTERACTIVE or "clickable" in row.states or "draggable" in row.states


def is_omission(row: Row) -> bool:
    return row.role.startswith("... (")


def is_mute(row: Row) -> bool:
    """Something to click, of which nothing at all is known."""
    return not (row.name or row.text) and list(row.states) == ["clickable"]


def _is_bare(row: Row) -> bool:
    return not (row.name or row.text or is_interactive(row) or is_omission(row))


def _without_boxes(rows: list[Row]) -> list[Row]:
    are_boxes = [not row.role for row in rows]
    return _without(rows, are_boxes) if any(are_boxes) else rows


def _without(rows: list[Row], dropped: list[bool]) -> list[Row]:
    """What was inside a dropped row moves up to take its place."""
    kept: list[Row] = []
    ancestors: list[int] = []
    for row, drop in zip(rows, dropped, strict=True):
        while ancestors and ancestors[-1] >= row.depth:
            ancestors.pop()
        if not drop:
            kept.append(row._replace(depth=len(ancestors)))
            ancestors.append(row.depth)
    return kept


def _compacted(rows: list[Row]) -> list[Row]:
    def depth_at(index: int) -> int:
        return rows[index].depth if index < len(rows) else -1

    kept: list[Row] = []
    urls: set[str] = set()
    for index, row in enumerate(rows):
        parent = rows[index - 1] if index and depth_at(index - 1) == row.depth - 1 else None
        if (
            row.role == "img"
            and not is_interactive(row)
            and row.name in ("", parent and parent.name)
        ):
            continue
        if row.url in urls:
            row = row._replace(url="")
        elif row.url:
            urls.add(row.url)
        only_child = parent and depth_at(index + 1) < row.depth
        if (
            parent
            and only_child
            and parent.role == "heading"
            and (row.role, row.name) == ("link", parent.name)
        ):
            kept[-1] = kept[-1]._replace(states=[*parent.states, "link"], ref=row.ref, url=row.url)
        else:
            kept.append(row)
    return kept


def _collapsed(rows: list[Row]) -> list[Row]:
    kept: list[Row] = []
    runs: list[tuple[str, int, int]] = []  # For each depth: role, length, and its summary's place.
    hidden_below: int | None = None
    for row in rows:
        if hidden_below is not None and row.depth > hidden_below:
            continue
        hidden_below = None
        role, length, place = runs[row.depth] if row.depth < len(runs) else ("", 0, 0)
        length = length + 1 if role == row.role else 1
        if length <= _KEPT_OF_A_RUN or row.role in _NEVER_COLLAPSED:
            kept.append(row)
            place = 0
        else:
            hidden_below = row.depth
            place = place or len(kept)
            kept[place : place + 1] = [
                Row(row.depth, f"... ({length - _KEPT_OF_A_RUN} more {role}: collapse=False)")
            ]
        runs[row.depth :] = [(row.role, length, place)]
    return kept


def _cut(rows: list[Row], levels: int) -> list[Row]:
    kept: list[Row] = []
    for is_deep, run in itertools.groupby(rows, lambda row: row.depth >= levels):
        if is_deep:
            count, ref = len(list(run)), kept[-1].ref
            kept.append(Row(levels, f'... ({count} deeper: smart.snapshot("{ref}"))'))
        else:
            kept += (row if row.depth + 1 < levels else row._replace(url="") for row in run)
    return kept


def around(rows: list[Row], refs: list[str]) -> list[Row]:
    """The rows near those with these refs, under their named ancestors. Without any, all rows."""
    rows = [row for row in _without_boxes(rows) if row.role != "option" or row.ref in refs]
    rows = _without(rows, [(_is_bare(row) or is_mute(row)) and row.ref not in refs for row in rows])
    anchors = [index for index, row in enumerate(rows) if row.ref and row.ref in refs]
    if not anchors:
        return rows
    wanted = set()
    for anchor in anchors:
        start = max(anchor - _ROWS_BEFORE_ANCHOR // len(anchors), 0)
        wanted |= set(range(start, start + _ROWS_AROUND // len(anchors)))
        depth = rows[anchor].depth
        for index in range(anchor, -1, -1):
            if rows[index].depth < depth:
                depth = rows[index].depth
                wanted.add(index)
    kept = _without(rows, [index not in wanted for index in range(len(rows))])
    rest = len(rows) - len(kept)
    return kept + [Row(0, f"... ({rest} lines elsewhere: smart.overview())")] * bool(rest)


def _with_cells(rows: list[Row], index: int) -> Row:
    """A cell says little without the rest of its table's row."""
    row = rows[index]
    if not (row.role == "row" or row.is_item) or row.text:
        return row
    row = row._replace(role=row.role or "generic")
    inner = itertools.takewhile(lambda each: each.depth > row.depth, rows[index + 1 : index + 60])
    text = " | ".join(filter(None, (each.name or each.text for each in inner)))
    return row._replace(text=text[:_LONGEST_ROW] + "…" * (len(text) > _LONGEST_ROW))


def matching(rows: list[Row], phrases: list[str]) -> str:
    """The lines that hold one of the phrases, each under its ancestors."""
    wanted = [" ".join(each.casefold().split()) for each in phrases]
    kept: list[Row] = []
    path: list[int | None] = []  # None where the ancestor is already kept.
    follows = False
    for index, row in enumerate(rows):
        path[row.depth :] = [index]
        # A caption is looked for because of the field that it stands before.
        is_captioned, follows = follows and is_interactive(row) and not row.name, False
        line = f"{_lines(row, True)[0]}\n{row.name}".casefold() if row.role else ""
        if (found := any(each in line for each in wanted)) or is_captioned:
            follows = found and row.role == "text"
            kept += (_with_cells(rows, each) for each in path if each is not None)
            path = [None] * len(path)
    return "\n".join(_lines(row, True)[0] for row in kept)


def difference(before: str, after: str) -> str:
    """Refs make lines nearly unique, so counting them is as good as aligning them, and linear."""
    old, new = before.splitlines(), after.splitlines()
    lines = []
    for sign, side, other in (("-", old, new), ("+", new, old)):
        unmatched = Counter(line.lstrip() for line in other)
        for line in side:
            unmatched[line.lstrip()] -= 1
            if unmatched[line.lstrip()] < 0:
                lines.append(f"{sign} {line.lstrip().removeprefix('- ')}")
    return "\n".join(lines)
