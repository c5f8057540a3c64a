"""The browser's process on Linux and macOS. It ends when its pipe closes, however we ended."""

import contextlib
import os
import signal
import socket
import subprocess
from pathlib import Path
from typing import IO

from tabkernel_bridge.chromium.transport import PipeTransport, Transport

SECONDS_TO_EXIT = 3
FOLDER_PREFIX = "tabkernel-browser-"
KEEP = "keep"  # A file that says that the folder is to outlast the browser.
# The shell outlives us, to remove the folder.
_JANITOR = f"""
    exec 3<&0 4>&0 </dev/null
    "$@" &
    exec 3<&- 4>&-
    wait
    [ -e "$0/{KEEP}" ] && exit
    for attempt in 1 2 3 4 5; do rm -rf "$0"; sleep 0.05; [ -e "$0" ] || break; done
"""
_LONGEST_SOCKET_FOLDER = 60


class BrowserProcess:
    port: int | None = None  # It has no debugging port.

    def __init__(
        self, command: list[str], environment: dict[str, str], folder: Path, log: IO[bytes]
    ) -> None:
        # Chromium puts a socket under TMPDIR, and a socket's path has to be short.
        short = len(str(folder)) <= _LONGEST_SOCKET_FOLDER
        self._pipe, theirs = socket.socketpair()
        with theirs:
            self._popen = subprocess.Popen(
                ["/bin/sh", "-c", _JANITOR, folder, *command, "--remote-debugging-pipe"],
                env=environment | {"TMPDIR": str(folder) if short else "/tmp"},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )

    async def connect(self, profile: Path) -> Transport:
        return await PipeTransport.open(self._pipe)

    def end(self) -> None:
        with contextlib.suppress(OSError):
            self._pipe.shutdown(socket.SHUT_RDWR)
        try:
            self._popen.wait(SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            os.killpg(self._popen.pid, signal.SIGKILL)
            self._popen.wait()
