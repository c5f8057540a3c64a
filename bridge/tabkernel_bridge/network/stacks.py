"""JavaScript stack traces, as the browser gives them."""

import re
from typing import NamedTuple

from tabkernel_bridge.chromium.connection import Params

_MOST_FRAMES = 10
_LONGEST_LINE = 1000
_FRAME = re.compile(r" +at (?:async )?(?:(\S.*?) \()?([\w+.-]+://.+):(\d+):(\d+)\)?")


class StackFrame(NamedTuple):
    function: str
    url: str
    line: int  # Both count from 0, as in CDP and in source maps.
    column: int


def stack_of(trace: Params | None) -> list[StackFrame]:
    """Frames without an address are left out, since they are mostly our own hooks."""
    return [
        StackFrame(each.get("functionName", ""), url, each["lineNumber"], each["columnNumber"])
        for each in (trace or {}).get("callFrames", ())
        if (url := each.get("url", "")[:_LONGEST_LINE]) and "columnNumber" in each
    ][:_MOST_FRAMES]


def stack_of_error(value: Params) -> list[StackFrame]:
    """Where an Error was made, which may be far from where it was logged or thrown again."""
    text = value.get("description", "") if value.get("subtype") == "error" else ""
    frames = (_FRAME.fullmatch(line[:_LONGEST_LINE]) for line in text.splitlines()[-200:])
    return [
        StackFrame(each[1] or "", each[2], int(each[3]) - 1, int(each[4]) - 1)
        for each in frames
        if each
    ][:_MOST_FRAMES]
