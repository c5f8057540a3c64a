"""The results file, and beside it a log of runs and started rows, so that none runs twice."""

import itertools
import json
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NotRequired, Required, TextIO, TypedDict

from filelock import FileLock, Timeout

from tabkernel.skills.batch import format_1
from tabkernel.skills.batch.sheets import refusal

FORMAT = 2
Status = Literal["ok", "failed", "unknown"]


class Attempt(TypedDict, total=False):
    """How a row's replay ended. What follows `result` is known only of one that did not succeed."""

    status: Required[Status]
    message: str
    url: str
    result: dict[str, Any] | None
    data: dict[str, Any]
    step: int
    page_message: str
    submitted: bool
    found: bool  # What the skill's `done` said.
    may_be_twice: bool
    screenshot: str | None
    video: str


class ResultLine(Attempt):
    format: NotRequired[int]
    key: str
    row: int
    line: int
    params: dict[str, str]


@dataclass
class Entry:
    """What the files say of one row. Without a status it was started, and never ended."""

    key: str
    format: int
    params: dict[str, str] | None = None  # Format 1 wrote them only at the row's end.
    status: Status | None = None
    line: int = 0
    may_be_twice: bool = False
    open_starts: int = 0

    @property
    def is_cut_short(self) -> bool:
        return self.open_starts > 0

    @property
    def may_be_on_site(self) -> bool:
        return self.is_cut_short or self.status in ("ok", "unknown")


def _lines(path: Path) -> Iterator[Any]:
    """A last line that a crash has torn is cut off."""
    with path.open("r+b") as file:
        while text := file.readline():
            try:
                line = json.loads(text) if text.strip() else None
                is_ours = line is None or (
                    line["format"] in (1, FORMAT) and line["key"] and line["status"]
                )
            except (ValueError, LookupError, TypeError):
                is_ours = False
            if is_ours and not text.endswith(b"\n"):
                file.write(b"\n")
            if is_ours and line:
                yield line
            elif not is_ours and not text.endswith(b"\n") and b'{"format"'.startswith(text[:9]):
                file.truncate(file.tell() - len(text))
            elif not is_ours:
                raise refusal(
                    path,
                    f"holds something other than results of formats 1 to {FORMAT}",
                    "Choose another --out.",
                )


class Results:
    def __init__(self, path: Path) -> None:
        self._path, self._started_path = path, Path(f"{path}.started")
        self._lock = FileLock(f"{path}.lock", blocking=False)
        try:
            self._lock.acquire()
            if not path.exists():  # Removing the results begins anew.
                self._started_path.unlink(missing_ok=True)
            self._open()
        except Timeout:
            raise refusal(path, "is being written by another replay", "Wait for it.") from None
        except OSError as error:
            raise refusal(
                path, f"cannot be written: {error.strerror}", "Choose another --out."
            ) from None

    def _open(self) -> None:
        self.entries: dict[str, Entry] = {}  # In the order in which the rows were first started.
        self.skill: str | None = None
        self.planned: list[str] | None = None  # The keys of the last run's file.
        self._results = self._path.open("a", encoding="utf-8")
        ended = [(line["key"], _ending(line)) for line in _lines(self._path)]
        self._started = self._started_path.open("a", encoding="utf-8")
        self.changed_at = self._path.stat().st_mtime
        for line in _lines(self._started_path):
            if line["status"] == "planned":
                self.skill, self.planned = line["key"], line["keys"]
                continue
            entry = self.entries.setdefault(line["key"], Entry(line["key"], line["format"]))
            entry.open_starts += 1 if line["status"] == "started" else -1
            entry.params = line.get("params", entry.params)
        for key, ending in ended:
            entry = self.entries.setdefault(key, Entry(key, ending["format"]))
            vars(entry).update(ending, open_starts=entry.open_starts - 1)

    def put_aside(self) -> Path:
        """Begin anew, and keep what was there under a name with the time."""
        self._results.close()
        self._started.close()
        stamp, path = time.strftime("%Y%m%d-%H%M%S"), self._path
        names = (path.with_stem(f"{path.stem}-{stamp}{'-' * n}") for n in itertools.count())
        kept = path.rename(next(each for each in names if not each.exists()))
        self._started_path.replace(f"{kept}.started")
        self._open()
        return kept

    def note_plan(self, skill: str, keys: list[str]) -> None:
        if (skill, {*keys}) != (self.skill, {*(self.planned or ())}):
            _append(self._started, {"key": skill, "status": "planned", "keys": keys})

    def begin(self, key: str, params: dict[str, str]) -> None:
        _append(self._started, {"key": key, "status": "started", "params": params})

    def withdraw(self, key: str) -> None:
        """The row was started, and is to count as not run."""
        _append(self._started, {"key": key, "status": "withdrawn"})

    def end(self, line: ResultLine) -> None:
        """It answers one `begin`."""
        _append(self._results, line)

    def latest(self) -> list[ResultLine]:
        """A row's last line is the one that counts."""
        return [*{line["key"]: line for line in _lines(self._path)}.values()]

    def close(self) -> None:
        self._results.close()
        self._started.close()
        self._lock.release()


def _ending(line: Any) -> dict[str, Any]:
    return {
        "format": line["format"],
        "params": line.get("params"),
        "status": format_1.status_of(line) if line["format"] == 1 else line["status"],
        "line": line.get("line", 0),
        "may_be_twice": line.get("may_be_twice", False),
    }


def _append(file: TextIO, line: Mapping[str, object]) -> None:
    file.write(json.dumps({"format": FORMAT, **line}) + "\n")
    file.flush()
    os.fsync(file.fileno())
