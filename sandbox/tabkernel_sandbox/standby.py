"""A forked copy of the worker that takes over, variables and all, if the worker dies."""

import contextlib
import os
import random
import weakref
from typing import IO, Any

from tabkernel_sandbox.channel import Channel


class Standbys:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._to_copy: int | None = None
        self._files: weakref.WeakSet[IO[Any]] = weakref.WeakSet()

    def watch(self, file: IO[Any]) -> None:
        """A copy shares this file's offset and would repeat its buffered writes."""
        self._files.add(file)

    def flush_files(self) -> None:
        for file in list(self._files):
            with contextlib.suppress(OSError, ValueError):  # Closed, or past the size limit.
                file.flush()

    def renew(self) -> int | None:
        """Replace the copy with one of the present state, and return its process id."""
        if self._to_copy is not None:
            with contextlib.suppress(BrokenPipeError):
                os.write(self._to_copy, b"x")
            os.close(self._to_copy)
            self._to_copy = None
        offsets = self._offsets()
        generator = random.getstate()
        while True:
            from_worker, to_copy = os.pipe()
            try:
                pid = os.fork()
            except OSError:
                os.close(from_worker)
                os.close(to_copy)
                return None
            if pid:
                os.close(from_worker)
                self._to_copy = to_copy
                return pid
            os.close(to_copy)
            if os.read(from_worker, 1):
                os._exit(0)
            os.close(from_worker)
            self._take_over(offsets, generator)

    def _offsets(self) -> dict[int, int]:
        offsets = {}
        for file in list(self._files):
            with contextlib.suppress(OSError, ValueError):
                offsets[file.fileno()] = os.lseek(file.fileno(), 0, os.SEEK_CUR)
        return offsets

    def _take_over(self, offsets: dict[int, int], generator: tuple[Any, ...]) -> None:
        for descriptor, offset in offsets.items():
            os.lseek(descriptor, offset, os.SEEK_SET)
        random.setstate(generator)  # A fork reseeds it.
        self._channel.forget_unread()
        self._channel.send({"type": "restored"})
        self._channel.receive("proceed")
