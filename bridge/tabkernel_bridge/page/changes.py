"""Reads the changes that a frame's script reports."""

from collections.abc import Callable

from tabkernel_bridge.core.changes import Change
from tabkernel_bridge.scripts import shapes


def change_from(
    told: shapes.Change, ref_of: Callable[[int], str], in_frame: bool = False
) -> Change:
    return Change(
        told["kind"],
        told["role"],
        told["name"],
        told["states"],
        told["value"],
        ref_of(told["handle"]) if told["handle"] else "",
        told.get("was", ""),
        told.get("is_error", False),
        told.get("is_success", False),
        [change_from(each, ref_of) for each in told.get("controls", [])],
        told.get("more", 0),
        told.get("position", ()),
        in_frame,
    )
