"""The pipe and WebSocket transports of CDP. Writes never block, so calls keep their order."""

import asyncio
import contextlib
import socket
from typing import Any, Protocol, Self

from websockets.asyncio.client import ClientConnection, connect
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


class WebSocketTransport:
    def __init__(self, websocket: ClientConnection) -> None:
        self._websocket = websocket
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._sending = asyncio.create_task(self._send_in_order())

    @classmethod
    async def open(cls, url: str, ping_seconds: float | None = None) -> Self:
        return cls(
            await connect(
                url,
                proxy=None,
                compression=None,
                open_timeout=None,  # A person may have to approve it.
                ping_interval=ping_seconds,
                ping_timeout=60,
                max_size=LARGEST_MESSAGE,
            )
        )

    def write(self, message: str) -> None:
        self._outbox.put_nowait(message)

    async def recv(self) -> str | bytes:
        return await self._websocket.recv()

    def abort(self) -> None:
        self._sending.cancel()
        self._websocket.transport.abort()

    async def _send_in_order(self) -> None:
        with contextlib.suppress(ConnectionClosed):  # `recv` reports it.
            while True:
                await self._websocket.send(await self._outbox.get())
