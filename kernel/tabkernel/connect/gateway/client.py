"""The client of a session on a gateway. Its messages travel over one WebSocket."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable
from typing import Any

from filelock import AsyncFileLock
from jupyter_client.jsonutil import json_default
from jupyter_client.session import Session as Signer
from websockets.exceptions import ConnectionClosed

from tabkernel import settings
from tabkernel.connect.client import OnOutput, SessionClient
from tabkernel.connect.gateway.kernels import Gateway
from tabkernel.connect.gateway.mirror import Mirror
from tabkernel.connect.gateway.watchdog import Orphan, Watchdog
from tabkernel.connect.named import new_session
from tabkernel.errors import SessionEnded, SessionError
from tabkernel.framing import JupyterMessage, OnNotice
from tabkernel.protocol import Chunk, ReplyMessage, Request, Status, Transfer
from tabkernel.questions import Asker
from tabkernel.state import directory

_SECONDS_TO_LEAVE = 15


class GatewayClient(SessionClient):
    is_remote = True

    def __init__(self, url: str, name: str | None, on_output: OnOutput | None) -> None:
        def with_local_paths(kind: str, content: JupyterMessage) -> None:
            assert on_output
            on_output(kind, self._mirror.with_local_paths(content, {}))

        super().__init__(with_local_paths if on_output else None)
        chosen = settings.load()
        if chosen.policy or chosen.require_confinement:
            raise SessionError(
                "policy_denied",
                "A gateway's sessions use its own policy and sandbox settings, not yours.",
                "Set it on the gateway's machine, and not here.",
            )
        self.gateway = Gateway(url, chosen.gateway_token, chosen.home)
        self._name = name and directory.checked(name)
        self._mirror = Mirror(chosen.workspace, self._transfer)
        self._signer = Signer()
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._turn = asyncio.Lock()
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        gateway, name = self.gateway, self._name
        if not name:
            await gateway.start(None)
        else:
            async with AsyncFileLock(gateway.record(name).with_suffix(".lock")):
                if not await gateway.find(name):
                    self._greeting = new_session(name, gateway.names())
                    await gateway.start(name)
        client = self._signer.session if name else None
        self._watchdog = Watchdog(Orphan(gateway.url, gateway.token, gateway.kernel_id, client))
        try:
            self._socket = await gateway.channels()
            self._tasks = [asyncio.create_task(work) for work in (self._listen(), self._write())]
            self._mirror.remote_workspace = (
                (await self._exchange(Status())).result(Status()).workspace
            )
        except BaseException:
            await self.close()
            raise

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            self._socket.transport.abort()
        if not self._name:
            with contextlib.suppress(SessionError, TimeoutError):  # The gateway itself has gone.
                await asyncio.wait_for(self.gateway.shut_down(), _SECONDS_TO_LEAVE)
        self._watchdog.dismiss()

    async def _exchange(
        self,
        request: Request[Any],
        stop: asyncio.Event | None = None,
        step: bool = False,
        on_notice: OnNotice | None = None,
        ask: Asker | None = None,
    ) -> ReplyMessage:
        if not request.queued:
            return await super()._exchange(request)
        async with self._turn:
            await self._mirror.send_ahead(request.model_dump())
            stop = stop or asyncio.Event()
            sending = super()._exchange(request, stop, step, on_notice, ask)
            running = asyncio.create_task(self._with_files(sending))
            try:
                return await asyncio.shield(running)
            except asyncio.CancelledError:  # What it has written so far is still to come back.
                stop.set()
                with contextlib.suppress(SessionError, TimeoutError):
                    await asyncio.wait_for(running, _SECONDS_TO_LEAVE)
                raise

    async def _with_files(self, sending: Awaitable[ReplyMessage]) -> ReplyMessage:
        message = await sending
        brought = await self._mirror.bring_back(message.files)
        local = self._mirror.with_local_paths(message.model_dump(exclude={"files"}), brought)
        for path, file in self._mirror.renamed(brought).items():
            note = f"Note: A different {path} was here already, so the new one is {file}."
            if self._on_output:
                self._on_output("stream", {"name": "stderr", "text": f"{note}\n"})
            elif "text" in local["reply"]:
                local["reply"]["text"] += f"\n{note}"
        return ReplyMessage(**local)

    async def _transfer(self, request: Transfer) -> Chunk:
        return (await super()._exchange(request)).result(request)

    async def _check_alive(self) -> None:
        if self._tasks[0].done():
            raise SessionEnded(f"The session on {self.gateway.url} ended, with its unsent files.")

    def _send(self, channel: str, message: JupyterMessage) -> None:
        self._outbox.put_nowait(json.dumps(message | {"channel": channel}, default=json_default))

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                await self._socket.send(await self._outbox.get())

    async def _listen(self) -> None:
        """A kernel that the gateway has restarted is no longer the same session."""
        with contextlib.suppress(ConnectionClosed):
            async for text in self._socket:
                message = json.loads(text)
                if message["content"].get("execution_state") in ("restarting", "dead"):
                    return
                self._take(message)
