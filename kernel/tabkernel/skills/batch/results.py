"""The results file, and a log of started rows so that none runs twice unasked."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Required, TextIO, TypedDict

from filelock import FileLock, Timeout

from tabkernel.skills.batch.sheets import refusal

FORMAT = 1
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
    screenshot: str | None
    video: str


class ResultLine(Attempt):
    key: str
    row: int
    line: int
    params: dict[str, str]


def _lines(path: Path) -> Iterator[ResultLine]:
    """A last line that a crash has torn is cut off."""
    with path.open("r+b") as file:
        while text := file.readline():
            try:
                line = json.loads(text) if text.strip() else None
                is_ours = line is None or (
                    line["format"] == FORMAT and line["key"] and line["status"]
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
                    f"holds something other than results of format {FORMAT}",
                    "Choose another --out.",
                )


class Results:
    def __init__(self, path: Path) -> None:
        started = Path(f"{path}.started")
        self._lock = FileLock(f"{path}.lock", blocking=False)
        self._path, ends = path, Counter[str]()
        self.statuses: dict[str, Status] = {}
        self.earlier_params: dict[str, str] | None = None
        try:
            self._lock.acquire()
            if not path.exists():  # Removing the results begins anew.
                started.unlink(missing_ok=True)
            self._results, self._started = (
                file.open("a", encoding="utf-8") for file in (path, started)
            )
            for line in _lines(path):
                self.statuses[line["key"]] = line["status"]
                self.earlier_params = self.earlier_params or line.get("params")
                ends[line["key"]] += 1
            starts = Counter(line["key"] for line in _lines(started))
        except Timeout:
            raise refusal(path, "is being written by another replay", "Wait for it.") from None
        except OSError as error:
            raise refusal(
                path, f"cannot be written: {error.strerror}", "Choose another --out."
            ) from None
        self.cut_short = set(starts - ends)

    def begin(self, key: str) -> None:
        _append(self._started, {"key": key, "status": "started"})

    def end(self, line: ResultLine) -> None:
        _append(self._results, line)

    def latest(self) -> list[ResultLine]:
        """A row's last line is the one that counts."""
        return [*{line["key"]: line for line in _lines(self._path)}.values()]

    def close(self) -> None:
        self._results.close()
        self._started.close()
        self._lock.release()


def _append(file: TextIO, line: Mapping[str, object]) -> None:
    file.write(json.dumps({"format": FORMAT, **line}) + "\n")
    file.flush()
    os.fsync(file.fileno())
