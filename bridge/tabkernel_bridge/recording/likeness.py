"""Decides which element of a changed page is the recorded one."""

import re
from typing import TypeVar

from tabkernel_bridge.core.errors import letters
from tabkernel_bridge.recording.format import Fingerprint

T = TypeVar("T")

_STRONG, _FAIR, _SLIGHT = 5.0, 3.0, 1.0
_LEAST_LEAD = 2


def _uncounted(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def same_name(one: str, other: str) -> bool:
    """A count in it, as in "Basket (3)", may differ."""
    one, other = (letters(re.sub(r"\(\d+\)", "", each)) for each in (one, other))
    return one == other


def same_field(known: Fingerprint, seen: Fingerprint) -> bool:
    return _uncounted(known.field) == _uncounted(seen.field)


def is_a_neighbour(known: Fingerprint, seen: Fingerprint) -> bool:
    """It has the name of another element that stood beside the recorded one."""
    is_renamed = bool(seen.name) and not same_name(known.name, seen.name)
    return is_renamed and any(same_name(seen.name, each) for each in known.others)


def _shared_ids(known: Fingerprint, seen: Fingerprint, is_scoped: bool) -> set[str]:
    """A number in an id names a row, which only a selector for that row makes safe to ignore."""
    pairs = [(known.id, seen.id), (known.href, seen.href)]
    is_any_rows = known.kind == "button" or re.search(r"\d|\[]", known.field.partition("=")[0])
    if is_scoped or not (known.in_row and is_any_rows):
        pairs.append((known.field, seen.field))
    if is_scoped or not known.in_row:
        pairs.append((known.test_id, seen.test_id))
    if is_scoped:
        pairs = [(_uncounted(then), _uncounted(now)) for then, now in pairs]
    return {f"{at} {then}" for at, (then, now) in enumerate(pairs) if then and then == now}


def _overlap(one: list[str], other: list[str]) -> float:
    return len({*one} & {*other}) / (len({*one, *other}) or 1)


def _score(known: Fingerprint, seen: Fingerprint, is_scoped: bool, needs_id: bool) -> float | None:
    """None if it cannot be the one."""
    ids = len(_shared_ids(known, seen, is_scoped))
    has_name = bool(known.name) and same_name(known.name, seen.name)
    has_hint = bool(known.hint) and known.hint == seen.hint
    # A place says something only while the group has neither gained nor lost a member.
    is_alike = known.type == seen.type and (
        known.classes == seen.classes or _overlap(known.classes, seen.classes) > 0
    )
    has_place = bool(known.place) and known.place == seen.place and is_alike
    leads_elsewhere = _uncounted(known.href) != _uncounted(seen.href)
    is_data = known.in_row and not is_scoped
    if known.kind == "option" or is_a_neighbour(known, seen) or (leads_elsewhere and not has_name):
        return None
    if not (ids or (not is_data and (has_name or has_hint or (has_place and not needs_id)))):
        return None
    beside = [(known.before, seen.before), (known.after, seen.after), (known.type, seen.type)]
    return (
        _STRONG * (ids + has_name - (not same_field(known, seen)))
        + _FAIR * (has_hint + has_place)
        + _SLIGHT * sum(bool(then) and then == now for then, now in beside)
        + _SLIGHT * _overlap(known.classes, seen.classes)
        + _SLIGHT * _overlap(known.name.lower().split(), seen.name.lower().split())
    )


def clear_winner(
    known: Fingerprint, seen: list[tuple[T, Fingerprint]], is_scoped: bool, needs_id: bool
) -> tuple[T, Fingerprint] | None:
    """`is_scoped`: all were found in the part, such as a row, that the selector names."""
    scores = ((_score(known, each[1], is_scoped, needs_id), each) for each in seen)
    ranked = sorted(((s, each) for s, each in scores if s is not None), key=lambda each: -each[0])
    if not ranked or ranked[0][0] <= 0:
        return None
    its_ids = _shared_ids(known, ranked[0][1][1], is_scoped)
    if any(_shared_ids(known, each, is_scoped) - its_ids for _, each in seen):  # They disagree.
        return None
    # Forms repeat their button above and below, and pages their links.
    best, (_, first) = ranked[0]
    is_repeated = (
        first.kind in ("button", "link") and not first.in_row and (first.field or first.href)
    )
    rivals = [
        score
        for score, (_, other) in ranked[1:]
        if not (
            is_repeated
            and (other.name, other.field, other.href) == (first.name, first.field, first.href)
        )
    ]
    return ranked[0][1] if not rivals or best - rivals[0] >= _LEAST_LEAD else None
