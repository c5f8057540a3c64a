"""Keeps two sessions from writing one file at once. A session holds a path until its cell ends."""

import asyncio
import contextlib
import hashlib
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from tabkernel_bridge.core.errors import BrowserError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_SECONDS_TO_WAIT = 45
_SECONDS_BETWEEN_TRIES = 0.05
_MOST_HELD = 100
WAITED = "Another session was writing a file of the same name. This one waited, and replaced it."


class Claims:
    def __init__(self, folder: Path | None) -> None:
        """`folder` is for the lock files. Without it, nothing else shares the workspace."""
        self._folder = folder
        self._held: dict[Path, BaseFileLock] = {}

    @property
    def paths(self) -> list[Path]:
        return [*self._held]

    async def claim(self, path: Path) -> bool:
        """Returns whether it had to wait."""
        from filelock import FileLock, Timeout

        if path in self._held or not self._folder:
            return False
        name = hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:32]
        lock = FileLock(self._folder / name, blocking=False, thread_local=False)
        began, has_waited = time.monotonic(), False
        while time.monotonic() - began < _SECONDS_TO_WAIT:
            with contextlib.suppress(Timeout):
                lock.acquire()
                self._held[path] = lock
                if len(self._held) > _MOST_HELD:
                    self._held.pop(next(iter(self._held))).release()
                return has_waited
            has_waited = True
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
            if path in self._held:  # A concurrent command of this session has got it.
                return True
        message = f"Another session has been writing {path.name} for {_SECONDS_TO_WAIT} s."
        raise BrowserError("action_error", message, "Give each its own file name.")

    def release(self) -> None:
        while self._held:
            self._held.popitem()[1].release()
