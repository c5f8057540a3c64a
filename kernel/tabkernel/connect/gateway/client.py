"""A session whose kernel is on a gateway. Its messages travel over one WebSocket."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from typing import Any

from filelock import AsyncFileLock
from jupyter_client.jsonutil import json_default
from jupyter_client.session import Session
from websockets.exceptions import ConnectionClosed

from tabkernel import settings
from tabkernel.connect.client import Message, SessionClient
from tabkernel.connect.gateway.kernels import Gateway
from tabkernel.connect.gateway.mirror import Mirror
from tabkernel.errors import SessionEnded, SessionError
from tabkernel.state import directory

_SECONDS_TO_LEAVE = 15


class GatewaySession(SessionClient):
    def __init__(
        self, url: str, name: str | None, on_output: Callable[[str, Message], None] | None
    ) -> None:
        def with_local_paths(kind: str, content: Message) -> None:
            assert on_output
            on_output(kind, self._mirror.with_local_paths(content, {}))

        super().__init__(with_local_paths if on_output else None)
        chosen = settings.load()
        if chosen.policy or chosen.require_confinement:
            raise SessionError(
                "policy_denied",
                "A policy or confinement is asked for, but a gateway's sessions have its settings.",
                "Set it on the gateway's machine, and not here.",
            )
        self.gateway = Gateway(url, chosen)
        self._name = name and directory.checked(name)
        self._mirror = Mirror(chosen.workspace, self._transfer)
        self._session = Session()
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._turn = asyncio.Lock()
        self._readers = []

    async def start(self) -> None:
        if not self._name:
            await self.gateway.start(None)
        else:
            async with AsyncFileLock(self.gateway.record(self._name).with_suffix(".lock")):
                if not await self.gateway.find(self._name):
                    await self.gateway.start(self._name)
        try:
            self._socket = await self.gateway.channels()
            self._readers = [asyncio.create_task(work) for work in (self._listen(), self._write())]
            status = await self._answer(plain="get_connection_status", params={})
        except BaseException:
            await self.close()
            raise
        self._mirror.remote_workspace = status["result"]["workspace"]

    async def execute(
        self, code: str, stop: asyncio.Event | None = None, **options: Any
    ) -> Message:
        async with self._turn:
            await self._mirror.send_ahead([code, options])
            stop = stop or asyncio.Event()
            running = asyncio.create_task(self._run(code, stop, options))
            try:
                return await asyncio.shield(running)
            except asyncio.CancelledError:  # What it has written so far is still to come back.
                stop.set()
                with contextlib.suppress(SessionError, TimeoutError):
                    await asyncio.wait_for(running, _SECONDS_TO_LEAVE)
                raise

    async def _run(self, code: str, stop: asyncio.Event, options: Message) -> Message:
        content = await super().execute(code, stop, remote=True, **options)
        brought = await self._mirror.bring_back(content.pop("files", []))
        content = dict(self._mirror.with_local_paths(content, brought))
        for path, file in self._mirror.renamed(brought).items():
            note = f"Note: A different {path} was here already, so the new one is {file}."
            if self._on_output:
                self._on_output("stream", {"name": "stderr", "text": f"{note}\n"})
            elif "reply" in content:
                content["reply"]["text"] += f"\n{note}"
        return content

    async def close(self) -> None:
        for task in self._readers:
            task.cancel()
        if self._readers:
            self._socket.transport.abort()
        if not self._name:
            with contextlib.suppress(SessionError, TimeoutError):  # The gateway itself has gone.
                await asyncio.wait_for(self.gateway.shut_down(), _SECONDS_TO_LEAVE)

    async def _answer(self, **options: Any) -> Message:
        content = await super().execute("", remote=True, **options)
        if not (answer := content["answer"])["ok"]:
            raise SessionError(answer["error"], answer["message"], answer["suggestion"])
        await self._mirror.bring_back(content.get("files", []))
        return dict(answer)

    async def _transfer(self, **chunk: Any) -> Message:
        return await self._answer(transfer=chunk)

    async def _check_alive(self) -> None:
        if self._readers[0].done():
            raise SessionEnded(f"The session on {self.gateway.url} ended, with its unsent files.")

    def _send(self, channel: str, message: Message) -> None:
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
                self._take(message | {"msg_type": message["header"]["msg_type"]})
