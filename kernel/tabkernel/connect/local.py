"""Clients of a session on this machine, over jupyter_client's sockets."""

import asyncio
import contextlib
import shutil
import subprocess
import warnings
from abc import abstractmethod
from pathlib import Path
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from tabkernel.connect import named
from tabkernel.connect.client import OnOutput, SessionClient
from tabkernel.connect.sockets import private_sockets
from tabkernel.environment import environment
from tabkernel.errors import SessionEnded
from tabkernel.framing import SIGNATURES_REMEMBERED, JupyterMessage

KERNELSPEC = Path(__file__).parents[1] / "kernelspec"
# On Windows, pyzmq adds a thread to asyncio's usual loop, and says so.
warnings.filterwarnings("ignore", "Proactor event loop does not implement", RuntimeWarning)


class _Manager(AsyncKernelManager):
    shutdown_wait_time = 30  # Half of it passes before a signal. A page may have a save to send.

    @property
    def kernel_spec(self) -> KernelSpec:
        """Ours, whatever else is installed under the name."""
        return KernelSpec.from_resource_dir(str(KERNELSPEC))


class _LocalClient(SessionClient):
    @abstractmethod
    async def _connect(self) -> Any: ...

    async def start(self) -> None:
        """Without `on_output` it returns once the process exists: requests wait in the socket."""
        self._client = client = await self._connect()
        self._signer = client.session
        client.session.digest_history_size = SIGNATURES_REMEMBERED
        client.context.reconnect_ivl = 10
        streams = self._on_output is not None
        client.start_channels(iopub=streams, stdin=streams, hb=False, control=False)
        channels = [client.shell_channel]
        if streams:  # Output that is sent before the subscription's welcome would be lost.
            await self._while_alive(asyncio.create_task(client.iopub_channel.get_msg()))
            channels += [client.iopub_channel, client.stdin_channel]
        self._readers = [asyncio.create_task(self._read(channel)) for channel in channels]

    async def close(self) -> None:
        self._abandon_requests()
        for reader in self._readers:
            reader.cancel()
        await asyncio.wait(self._readers)
        self._client.stop_channels()

    def _send(self, channel: str, message: JupyterMessage) -> None:
        """The channel's own `send` goes around asyncio, and takes the signal that a reply has
        come. The reader would then never wake again.
        """
        if socket := getattr(self._client, f"{channel}_channel").socket:  # None once closed.
            socket.send_multipart(self._signer.serialize(message))

    async def _read(self, channel: Any) -> None:
        while True:
            self._take(await channel.get_msg())


class PrivateClient(_LocalClient):
    """Starts a session of its own, which ends with it."""

    async def _connect(self) -> Any:
        self._manager = _Manager(**private_sockets())
        await self._manager.start_kernel(stdout=subprocess.DEVNULL, env=environment())
        return self._manager.client()

    async def _check_alive(self) -> None:
        if not await self._manager.is_alive():
            raise SessionEnded

    async def close(self) -> None:
        await super().close()
        folder = Path(self._manager.connection_file).parent
        with contextlib.suppress(RuntimeError):  # It has ended already.
            await self._manager.shutdown_kernel()
        shutil.rmtree(folder, ignore_errors=True)


class NamedClient(_LocalClient):
    """Joins a named session, starting it if need be, and leaves it running."""

    def __init__(self, name: str, on_output: OnOutput | None = None) -> None:
        super().__init__(on_output)
        self._name = name

    async def _connect(self) -> Any:
        self._record, self._greeting = await asyncio.to_thread(named.reach, self._name)
        client = AsyncKernelClient()
        client.load_connection_info(self._record)  # type: ignore[arg-type]
        return client

    async def _check_alive(self) -> None:
        named.check_alive(self._record)
