"""Notes where in a cell each command was called, so that steps can be tied to source code."""

import dis
import itertools
import os
import sys
from collections import deque
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from tabkernel_sandbox import tracebacks
from tabkernel_sandbox.channel import SecretHandle
from tabkernel_sandbox.surfaces import Call

SKILL_SUFFIX = "/scripts/run.py>"
_MOST_CALLS = 2000
_MOST_FUNCTIONS = 200
_LONGEST_VALUE = 2000


@dataclass(frozen=True)
class Traced:
    """A command that ran during a function. `end` is the line and column where its call ends."""

    call: str
    filename: str
    end: tuple[int, int]
    arguments: dict[str, Any]


@dataclass
class Run:
    """The commands of a function's calls, in the last cell that called it."""

    cell: int
    calls: deque[Traced] = field(default_factory=lambda: deque(maxlen=_MOST_CALLS))


def is_simple(value: Any) -> bool:
    if type(value) in (list, tuple):
        return len(value) <= 100 and all(type(each) in (str, int, float) for each in value)
    if type(value) is str:
        return len(value) <= _LONGEST_VALUE
    return type(value) in (int, float, bool, SecretHandle)


def _arguments(frame: FrameType) -> dict[str, Any]:
    code, values = frame.f_code, frame.f_locals
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return {name: values[name] for name in names if is_simple(values.get(name))}


def _end_of_call(frame: FrameType) -> tuple[int, int]:
    positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
    _, line, _, column = next(positions)
    return line or 0, column or 0


def _is_discarded(frame: FrameType) -> bool:
    """Whether the running call is a statement of its own."""
    following = filter(None, frame.f_code.co_code[frame.f_lasti + 2 :: 2])  # Zeros are caches.
    return next(following, 0) == dis.opmap["POP_TOP"]


def _is_computed(call: Call, filename: str) -> bool:
    source = tracebacks.source_of(filename)
    given = [*call.args[1:], *call.kwargs.values()]
    given += call.args[0].values() if call.args and type(call.args[0]) is dict else ()
    return any(type(each) in (str, int, float) and str(each) not in source for each in given)


class Tracer:
    def __init__(self) -> None:
        self.runs: dict[CodeType, Run] = {}
        self.cell = 0
        self.wrote_file = False
        self.whole_choices = False  # Set during a replay.
        self.replay_step: dict[str, Any] | None = None
        self._count = 0

    def origin_of(self, call: Call) -> dict[str, Any]:
        self._count += 1
        name = f"{os.getpid()}-{self._count}"  # A standby counts on from where it was forked.
        origin: dict[str, Any] = {"call": name, "wrote_file": self.wrote_file}
        origin["replay"] = self.replay_step
        self.wrote_file = False
        frames = _cell_frames()
        if not frames:
            return origin
        filename, end = frames[0].f_code.co_filename, _end_of_call(frames[0])
        in_skill = any(each.f_code.co_filename.endswith(SKILL_SUFFIX) for each in frames)
        for frame in frames if not in_skill else ():
            if not frame.f_code.co_name.startswith("<"):
                self._run_of(frame.f_code).calls.append(
                    Traced(name, filename, end, _arguments(frame))
                )
        path = " ".join(f"{each.f_code.co_filename}{_end_of_call(each)}" for each in frames)
        site = format(hash(path), "x")
        return origin | {
            "site": site,
            "line": frames[-1].f_lineno,
            "in_skill": in_skill,
            "whole_choices": in_skill and self.whole_choices,
            "is_discarded": _is_discarded(frames[0]),
            "computed": _is_computed(call, filename),
        }

    def _run_of(self, code: CodeType) -> Run:
        run = self.runs.pop(code, None)
        self.runs[code] = run if run and run.cell == self.cell else Run(self.cell)
        if len(self.runs) > _MOST_FUNCTIONS:
            del self.runs[next(iter(self.runs))]
        return self.runs[code]


def _cell_frames() -> list[FrameType]:
    """The innermost first."""
    frames: list[FrameType] = []
    frame = sys._getframe().f_back
    while frame and len(frames) < 50:
        if frame.f_code.co_filename.startswith("<cell "):
            frames.append(frame)
        frame = frame.f_back
    return frames
