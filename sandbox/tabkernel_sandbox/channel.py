"""The worker's end of its one socket: a JSON object per line."""

import contextlib
import datetime
import json
import os
import select
import socket
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tabkernel_sandbox import packages


class Stop(BaseException):
    """Raised in a cell that ran out of time or was interrupted."""


class SecretHandle:
    """Stands for a secret's value, which only the session knows."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"secret({self.name!r})"

    def __format__(self, spec: str) -> str:
        raise TypeError(
            f"{self!r} cannot be made part of other text. Pass it whole to smart.fill or "
            "smart.type."
        )


class Channel:
    def __init__(self, connection: socket.socket, secret_key: str, max_bytes: int) -> None:
        connection.setblocking(True)
        self._connection = connection
        self._secret_key = secret_key
        self._max_bytes = max_bytes
        self._unread = bytearray()
        self._holds = 0
        self._stop_held = False
        self.stopped = False

    @property
    def busy(self) -> bool:
        return self._holds > 0

    def stop(self) -> None:
        """Raise `Stop` now or, in the middle of a message, once it is whole."""
        self.stopped = True
        if not self.busy:
            raise Stop
        self._stop_held = True

    @contextlib.contextmanager
    def uninterrupted(self) -> Iterator[None]:
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
        if self._stop_held and not self.busy:
            self._stop_held = False
            raise Stop

    def send(self, message: dict[str, Any]) -> None:
        text = json.dumps(message, default=self._plain, ensure_ascii=False)
        # The leading newline ends whatever a killed worker left half written.
        line = memoryview(f"\n{text}\n".encode(errors="replace"))
        if len(line) > self._max_bytes:
            raise ValueError(
                f"A call's arguments may take {self._max_bytes >> 20} MB at most. "
                "Send less at a time, or write the data to a file."
            )
        with self.uninterrupted():
            if os.name == "nt":
                self._connection.sendall(line)
                return
            while line:  # The OS sandbox allows no call that could name an address, such as `send`.
                line = line[os.write(self._connection.fileno(), line) :]

    def receive(self, kind: str, call_id: int | None = None) -> dict[str, Any]:
        """The next such message. Any other belongs to a cell that was stopped."""
        while True:
            try:
                message: dict[str, Any] = json.loads(self._line())
            except ValueError:
                continue
            if message["type"] == kind and message.get("id") == call_id:
                return message

    def forget_unread(self) -> None:
        self._unread.clear()

    def _line(self) -> bytearray:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            # On Windows no signal ends a wait, so its handler can run only between two.
            while os.name == "nt" and not select.select([self._connection], [], [], 0.05)[0]:
                pass
            chunk = self._connection.recv(1 << 16)
            if not chunk:
                os._exit(0)
            self._unread += chunk
        line = self._unread[:end]
        del self._unread[: end + 1]
        return line or self._line()

    def _plain(self, value: object) -> object:
        if isinstance(value, SecretHandle):
            return {self._secret_key: value.name}
        if (data := packages.as_data(value)) is not value:
            return data
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
            return list(value)
        if hasattr(value, "as_integer_ratio"):  # Decimal and Fraction keep their exact spelling.
            return str(value)
        raise TypeError(
            f"A {type(value).__name__} cannot be sent to the browser. "
            "Pass text, numbers, lists and dicts."
        )
