"""The browser's process on Windows. It is in a job object, and is reached on a loopback port."""

import asyncio
import contextlib
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import IO

assert sys.platform == "win32"

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tabkernel_bridge.chromium.process import FOLDER_PREFIX, KEEP, SECONDS_TO_EXIT
from tabkernel_bridge.chromium.transport import Transport
from tabkernel_bridge.chromium.websocket import WebSocketTransport
from tabkernel_bridge.core.job_object import Job

# Without these, Chrome and Edge may start themselves anew, outside the job.
_FLAGS = ["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch", "--remote-debugging-port=0"]
_IN_USE = "in-use"  # Windows lets nobody delete a file that is open.
_PAUSE_SECONDS = 0.02


class BrowserProcess:
    port: int | None = None

    def __init__(
        self, command: list[str], environment: dict[str, str], folder: Path, log: IO[bytes]
    ) -> None:
        self._in_use = (folder / _IN_USE).open("wb")
        _remove_abandoned(folder.parent)
        self._url: str | None = None
        self._job = Job()
        self._popen = self._job.start(
            [*command, *_FLAGS],
            subprocess.CREATE_NO_WINDOW,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
        )

    async def connect(self, profile: Path) -> Transport:
        while not self._url:
            if self._job.is_empty:
                raise ConnectionError
            await asyncio.sleep(_PAUSE_SECONDS)
            with contextlib.suppress(OSError, ValueError):  # It is not written yet.
                port, path = (profile / "DevToolsActivePort").read_text("utf-8").split()
                self.port, self._url = int(port), f"ws://127.0.0.1:{port}{path}"
        return await WebSocketTransport.open(self._url)

    def end(self) -> None:
        """Ask first, since a browser that is killed has not saved all of its profile."""
        if self._url and not self._job.is_empty:
            with (
                contextlib.suppress(OSError, WebSocketException),
                connect(self._url, proxy=None, open_timeout=1, close_timeout=1) as socket,
            ):
                socket.send(json.dumps({"id": 1, "method": "Browser.close"}))
                socket.recv(SECONDS_TO_EXIT)
            self._wait()
        self._job.kill()
        self._wait()
        self._in_use.close()

    def _wait(self) -> None:
        deadline = time.monotonic() + SECONDS_TO_EXIT
        while not self._job.is_empty and time.monotonic() < deadline:
            time.sleep(_PAUSE_SECONDS)


def _remove_abandoned(parent: Path) -> None:
    """The folders of sessions that were killed, which nothing outlives here."""
    for folder in parent.glob(f"{FOLDER_PREFIX}*"):
        with contextlib.suppress(OSError):
            if not (folder / KEEP).exists():
                (folder / _IN_USE).unlink()
                shutil.rmtree(folder, ignore_errors=True)
