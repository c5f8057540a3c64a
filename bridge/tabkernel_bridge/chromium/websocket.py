"""CDP over a WebSocket. It has a file of its own because the library is slow to import."""

import asyncio
import contextlib
from typing import Self

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from tabkernel_bridge.chromium.transport import LARGEST_MESSAGE


class _WithoutRedirects(connect):
    """Another host must not be given the headers."""

    def process_redirect(self, exc: Exception) -> Exception | str:
        return exc


class WebSocketTransport:
    def __init__(self, websocket: ClientConnection) -> None:
        self._websocket = websocket
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._sending = asyncio.create_task(self._send_in_order())

    @classmethod
    async def open(
        cls, url: str, ping_seconds: float | None = None, headers: dict[str, str] | None = None
    ) -> Self:
        return cls(
            await (_WithoutRedirects if headers else connect)(
                url,
                additional_headers=headers,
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
