"""Tracebacks that hold the cell's own lines and nothing of the worker's."""

import itertools
import linecache
import os
import traceback
from collections import deque
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

_CELLS_REMEMBERED = 1000
_FRAMES_AT_EACH_END = 6
_LINE_CHARACTERS = 300
_MESSAGE_CHARACTERS = 100_000

_HABITS = {
    "browser": "The browser starts by itself. Begin with smart.navigate(url).",
    "driver": "The browser starts by itself. Begin with smart.navigate(url).",
    "document": 'JavaScript runs through smart.evaluate("document.title").',
    "window": 'JavaScript runs through smart.evaluate("window.scrollY").',
    "console": "Cells are Python: use print(...).",
    "true": "Cells are Python: write True.",
    "false": "Cells are Python: write False.",
    "null": "Cells are Python: write None.",
    "search": 'search is a tool of its own. In a cell, use help("what you want to do").',
    "connect_tab": 'In a cell, write bridge.send("connect_tab", url=...).',
}

_filenames: deque[str] = deque()


def remember(filename: str, source: str) -> None:
    linecache.cache[filename] = (len(source), None, source.split("\n"), filename)
    _filenames.append(filename)
    if len(_filenames) > _CELLS_REMEMBERED:
        linecache.cache.pop(_filenames.popleft(), None)


def remembered() -> Iterator[str]:
    """The cells' file names, the latest first."""
    return reversed(_filenames)


def source_of(filename: str) -> str:
    entry = linecache.cache.get(filename, ())
    return "\n".join(entry[2]) if len(entry) > 2 else ""


def frames(error: BaseException) -> list[str]:
    own = (
        (frame.f_code.co_filename, number, frame.f_code.co_name)
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename.startswith("<cell ")
    )
    lines = []
    for (filename, number, function), run in itertools.groupby(own):
        repeats = sum(1 for _ in run)
        where = "" if function == "<module>" else f", in {function}"
        where += f" ({repeats} times)" if repeats > 1 else ""
        lines.append(_quote(filename, number, where))
    if len(lines) > 2 * _FRAMES_AT_EACH_END:
        lines[_FRAMES_AT_EACH_END:-_FRAMES_AT_EACH_END] = ["  ..."]
    if isinstance(error, SyntaxError) and error.filename in linecache.cache and error.lineno:
        lines.append(_quote(str(error.filename), error.lineno, ""))
    return lines


def line_in(error: BaseException, filename: str) -> int:
    """The innermost line of that cell that the error passed through, or 0."""
    if isinstance(error, SyntaxError) and error.filename == filename:
        return error.lineno or 0
    passed = traceback.walk_tb(error.__traceback__)
    return [0, *(number for frame, number in passed if frame.f_code.co_filename == filename)][-1]


def lines_with_causes(error: BaseException) -> list[str]:
    lines = frames(error)
    for cause in itertools.islice(_causes(error), 3):
        summary = f"{type(cause).__name__}: {message(cause)[:_LINE_CHARACTERS]}"
        lines = [*frames(cause), summary, "That led to:", *lines]
    return lines


def message(error: BaseException) -> str:
    try:
        text = str(error.msg if isinstance(error, SyntaxError) else error)
        return "\n".join([text, *getattr(error, "__notes__", ())])[:_MESSAGE_CHARACTERS]
    except Exception:
        return "(its message could not be made)"


def hint(error: BaseException, names: dict[str, Any], modules: frozenset[str]) -> str:
    """What a missing name or attribute was probably meant to be."""
    if isinstance(error, NameError) and error.name:
        if error.name in modules:
            return f"Add: import {error.name}"
        return _HABITS.get(error.name) or _nearest(error.name, list(names))
    if isinstance(error, FileNotFoundError) and error.filename:
        return f"Cells see only the files in the workspace, {os.getcwd()}."
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        return "Cells have no shell or magics, but for %session alone in a notebook's cell."
    if isinstance(error, AttributeError) and error.name and " has no attribute " in str(error):
        if isinstance(error.obj, dict) and error.name in error.obj:
            return f"It is a dict: write [{error.name!r}]."
        return _nearest(error.name, dir(type(error.obj)))
    return ""


def _nearest(name: str, choices: list[str]) -> str:
    public = [choice for choice in choices if choice[:1].isalpha()]
    return "".join(f"Did you mean {match}?" for match in get_close_matches(name, public, 1, 0.75))


def _causes(error: BaseException) -> Iterator[BaseException]:
    while cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        yield cause
        error = cause


def _quote(filename: str, number: int, where: str) -> str:
    source = linecache.getline(filename, number).strip()[:_LINE_CHARACTERS]
    return f"  {filename[1:-1]}, line {number}{where}\n    {source}"
