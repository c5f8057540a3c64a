"""How our front ends reach a session and run cells in it, through jupyter_client."""

import asyncio
import contextlib
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from tabkernel import settings
from tabkernel.connect.sockets import private_sockets
from tabkernel.errors import SessionEnded
from tabkernel.state import directory

Message = dict[str, Any]

KERNELSPEC = Path(__file__).with_name("kernelspec")
_LIVENESS_SECONDS = 0.25


class _Manager(AsyncKernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        """Ours, whatever else is installed under the name."""
        return KernelSpec.from_resource_dir(str(KERNELSPEC))


class SessionClient:
    """Starts a private session, which ends with it."""

    def __init__(self, on_output: Callable[[str, Message], None] | None = None) -> None:
        """With `on_output`, output is streamed to it. Otherwise it comes as one `reply`."""
        self._on_output = on_output
        self._waiting: dict[tuple[str, str], asyncio.Future[Message]] = {}
        self._subscribed: asyncio.Future[Message] | None = None

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def start(self) -> None:
        """Returns once the process exists. Requests wait in the socket until it is ready."""
        self._client = await self._connect()
        self._session = self._client.session
        self._client.context.reconnect_ivl = 10
        streams = self._on_output is not None
        self._client.start_channels(iopub=streams, stdin=streams, hb=False)
        channels = [self._client.shell_channel, self._client.control_channel]
        channels += [self._client.iopub_channel, self._client.stdin_channel] if streams else []
        self._subscribed = self._expect("iopub_welcome", "") if streams else None
        self._readers = [asyncio.create_task(self._read(channel)) for channel in channels]

    async def _connect(self) -> Any:
        self._manager = _Manager(**private_sockets())
        await self._manager.start_kernel(stdout=subprocess.DEVNULL, env=settings.environment())
        return self._manager.client()

    async def _check_alive(self) -> None:
        if not await self._manager.is_alive():
            raise SessionEnded

    async def _leave(self) -> None:
        folder = Path(self._manager.connection_file).parent
        with contextlib.suppress(RuntimeError):  # It has ended already.
            await self._manager.shutdown_kernel()
        shutil.rmtree(folder, ignore_errors=True)

    async def execute(
        self, code: str, stop: asyncio.Event | None = None, **options: Any
    ) -> Message:
        """The reply's content. Setting `stop` or cancelling stops this cell, and no other."""
        if self._subscribed:
            await self._while_alive(self._subscribed)
        content = {
            "code": code,
            "silent": False,
            "stop_on_error": False,
            "allow_stdin": options.pop("allow_stdin", False),
        }
        metadata = {"tabkernel": options | {"reply": not self._on_output}}
        request = self._session.msg("execute_request", content, metadata=metadata)
        msg_id = request["header"]["msg_id"]
        answer = self._expect("execute_reply", msg_id)
        idle = self._expect("idle", msg_id) if self._on_output else None
        self._send("shell", request)

        def interrupt() -> None:
            self._send("control", self._session.msg("interrupt_request", {"msg_id": msg_id}))

        async def interrupt_at(signal: asyncio.Event) -> None:
            await signal.wait()
            interrupt()

        if stop:
            stopping = asyncio.create_task(interrupt_at(stop))
            answer.add_done_callback(lambda _: stopping.cancel())
        try:
            if idle:
                await self._while_alive(idle)
            return await self._while_alive(answer)
        except asyncio.CancelledError:
            interrupt()
            raise
        finally:
            self._waiting.pop(("idle", msg_id), None)

    async def ask(self, kind: str, content: Message, channel: str = "shell") -> Message:
        """Any other request of Jupyter's, such as "complete"."""
        request = self._session.msg(f"{kind}_request", content)
        answer = self._expect(f"{kind}_reply", request["header"]["msg_id"])
        self._send(channel, request)
        return await self._while_alive(answer)

    def answer_input(self, text: str) -> None:
        self._send("stdin", self._session.msg("input_reply", {"value": text}))

    async def close(self) -> None:
        for reader in self._readers:
            reader.cancel()
        await asyncio.wait(self._readers)
        self._client.stop_channels()
        await self._leave()

    def _send(self, channel: str, message: Message) -> None:
        getattr(self._client, f"{channel}_channel").send(message)

    def _expect(self, kind: str, msg_id: str) -> asyncio.Future[Message]:
        future = self._waiting[kind, msg_id] = asyncio.get_running_loop().create_future()
        return future

    async def _while_alive(self, future: asyncio.Future[Message]) -> Message:
        while not (await asyncio.wait([future], timeout=_LIVENESS_SECONDS))[0]:
            await self._check_alive()
        return future.result()

    async def _read(self, channel: Any) -> None:
        while True:
            self._take(await channel.get_msg())

    def _take(self, message: Message) -> None:
        kind, content = message["msg_type"], message["content"]
        parent = message["parent_header"].get("msg_id", "")
        if future := self._waiting.pop((content.get("execution_state", kind), parent), None):
            future.set_result(content)
        elif self._on_output and ("idle", parent) in self._waiting:  # Not another client's output.
            self._on_output(kind, content)


class NamedClient(SessionClient):
    """Joins a named session, starting it if need be, and leaves it running."""

    def __init__(self, name: str, on_output: Callable[[str, Message], None] | None = None) -> None:
        super().__init__(on_output)
        self._name = name

    async def _connect(self) -> Any:
        self._record = await asyncio.to_thread(directory.reach, self._name)
        client = AsyncKernelClient()
        client.load_connection_info(self._record)  # type: ignore[arg-type]
        return client

    async def _check_alive(self) -> None:
        if not directory.is_alive(self._record):
            directory.report_expiry(self._name)
            raise SessionEnded

    async def _leave(self) -> None:
        pass


def session_client(
    name: str | None = None, on_output: Callable[[str, Message], None] | None = None
) -> SessionClient:
    if urls := settings.gateways():
        from tabkernel.connect.gateway import gateway_client

        return gateway_client(urls[0], name, on_output)
    return NamedClient(name, on_output) if name else SessionClient(on_output)
