"""A server's connections: to its private session, and to the named ones that callers ask for."""

import asyncio
import contextlib

from tabkernel.connect.choice import session_client
from tabkernel.connect.client import SessionClient
from tabkernel.errors import SessionEnded, SessionError
from tabkernel.framing import OnNotice
from tabkernel.protocol import Reply, Request, StopStepping
from tabkernel.questions import Asker
from tabkernel.state import directory

MOST_NAMED = 16
SESSION_HEADER = "X-Tabkernel-Session"


class Pool:
    def __init__(self, private: SessionClient | None = None) -> None:
        self._clients = {"": private} if private else {}
        self._stepped: set[str] = set()
        self._starting = asyncio.Lock()

    async def request(
        self,
        name: str | None,
        request: Request[Reply],
        step: bool = False,
        on_notice: OnNotice | None = None,
        ask: Asker | None = None,
    ) -> Reply:
        name = directory.checked(name) if name else ""
        client = await self._client(name)
        if name and step:
            self._stepped.add(name)
        try:
            return await client.request(request, step=step, on_notice=on_notice, ask=ask)
        except SessionEnded:
            if self._clients.get(name) is client:
                await self._clients.pop(name).close()
            raise

    async def close(self) -> None:
        for name in self._stepped & self._clients.keys():  # They go on, and should not stay frozen.
            with contextlib.suppress(SessionError, TimeoutError):
                await asyncio.wait_for(self._clients[name].request(StopStepping()), 2)
        clients, self._clients = self._clients, {}
        await asyncio.gather(*(client.close() for client in clients.values()))

    async def _client(self, name: str) -> SessionClient:
        if name in self._clients:
            return self._clients[name]
        async with self._starting:
            if name not in self._clients:
                live = directory.running_names() if name else []
                if name and name not in live and len(live) >= MOST_NAMED:
                    raise SessionError(
                        "invalid_argument",
                        f"{len(live)} named sessions are running: {', '.join(live)}.",
                        "Use one of them, or have one ended with `tabkernel session end`.",
                    )
                self._clients[name] = await session_client(name).__aenter__()
        return self._clients[name]
