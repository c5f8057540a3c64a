"""The transports of CDP. Writes never block, so calls keep their order."""

import asyncio
import socket
from typing import Any, Protocol, Self

from websockets.exceptions import ConnectionClosed

LARGEST_MESSAGE = 512 << 20


class Transport(Protocol):
    def write(self, message: str) -> None: ...

    async def recv(self) -> str | bytes:
        """Raises ConnectionClosed at the end, which is what cdp-use expects."""

    def abort(self) -> None: ...


class Interruptible:
    """A transport whose link can be down for a while, and which fails calls by itself."""

    def await_answer(self, call_id: int, answer: asyncio.Future[Any]) -> None:
        raise NotImplementedError

    def check_link(self) -> None:
        raise NotImplementedError


class Connector(Protocol):
    """A way to a browser that is already running."""

    name: str  # Of the transport.
    is_local: bool

    async def open(self) -> Transport: ...


class PipeTransport:
    """--remote-debugging-pipe, which opens no port to the machine's other users."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def open(cls, pipe: socket.socket) -> Self:
        return cls(*await asyncio.open_connection(sock=pipe, limit=LARGEST_MESSAGE))

    def write(self, message: str) -> None:
        self._writer.write(message.encode() + b"\0")

    async def recv(self) -> str:
        try:
            return (await self._reader.readuntil(b"\0"))[:-1].decode(errors="replace")
        except (asyncio.IncompleteReadError, ConnectionError):
            raise ConnectionClosed(None, None) from None

    def abort(self) -> None:
        self._writer.transport.abort()
