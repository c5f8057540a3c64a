"""The worker process, its standby, and the socket that they share."""

import asyncio
import base64
import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from tabkernel import interpreter
from tabkernel.session.cell import Vocabulary
from tabkernel.session.worker import messages
from tabkernel.session.worker.fork_gate import ForkGate

if sys.platform == "win32":
    from tabkernel_bridge.core.job_object import Job

_INHERITED_VARIABLES = ("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "TZ", "SYSTEMROOT")


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 1024
    file_size_mb: int = 256
    output_mb: int = 16
    packages: tuple[str, ...] = ()


class WorkerGone(Exception):
    """The worker died and left no standby."""


class WorkerProcess:
    arguments = ("-m", "tabkernel_sandbox")
    can_fork = hasattr(os, "fork")

    def __init__(self, workspace: Path, vocabulary: Vocabulary, limits: Limits) -> None:
        self.secret_key = secrets.token_hex(16)
        self.killed = False
        self._pid: int | None = None
        self._group: int | None = None
        self._standby: int | None = None
        self._gate: ForkGate | None = None
        self._writer: asyncio.StreamWriter | None = None
        self._socket, theirs = socket.socketpair()
        settings = {
            **asdict(vocabulary),
            **asdict(limits),
            "workspace": str(workspace),
            "secret_key": self.secret_key,
            "max_message_bytes": messages.MAX_MESSAGE_BYTES,
            "fork": self.can_fork,
        }
        with theirs:
            self._spawn(theirs, settings)

    def _spawn(self, theirs: socket.socket, settings: dict[str, Any]) -> None:
        inherited = {k: v for k, v in os.environ.items() if k in _INHERITED_VARIABLES}
        command, environment = interpreter.python(inherited)
        command += ["-X", "utf8", *self.arguments]
        self._lifeline, their_lifeline = socket.socketpair()
        with their_lifeline:
            if sys.platform == "win32":
                self.job = Job(settings["memory_mb"])
                streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
                self._popen = self.job.start(
                    command, subprocess.DETACHED_PROCESS, env=environment, **streams
                )
                for name, each in ("socket", theirs), ("lifeline", their_lifeline):
                    settings[name] = base64.b64encode(each.share(self._popen.pid)).decode()
                with self._popen.stdin as pipe:
                    pipe.write(json.dumps(settings).encode() + b"\n")
                return
            self._popen = subprocess.Popen(
                command,
                env=environment,
                stdin=their_lifeline.fileno(),
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._lifeline.sendall(json.dumps(settings | {"socket": theirs.fileno()}).encode() + b"\n")

    async def connect(self) -> list[messages.Gap]:
        """Wait until the worker has confined itself, and return the gaps that it found."""
        if sys.platform == "linux":
            self._gate = ForkGate(self._lifeline)
        self._reader, self._writer = await asyncio.open_connection(
            sock=self._socket, limit=messages.MAX_MESSAGE_BYTES
        )
        started = await self.receive()
        if not isinstance(started, messages.Started):
            raise WorkerGone
        self._pid = self._group = started.pid  # No cell has run yet, so this is the truth.
        self.proceed()
        return started.gaps

    async def receive(self) -> messages.Message | None:
        """The next message, or None for one that is malformed or too long."""
        while True:
            try:
                line = await self._reader.readline()
            except ValueError:
                return None
            except ConnectionError:
                raise WorkerGone from None
            if not line:
                raise WorkerGone
            if line != b"\n":
                return messages.parse(line)

    def send(self, message: dict[str, Any]) -> None:
        assert self._writer
        # The leading newline ends whatever a killed worker left half read.
        self._writer.write(f"\n{json.dumps(message)}\n".encode())

    async def drain(self) -> None:
        assert self._writer
        with contextlib.suppress(ConnectionError):  # `receive` reports it.
            await self._writer.drain()

    def proceed(self) -> None:
        """Have the worker replace its standby. There are never more than two of them."""
        self._signal(self._standby, "SIGKILL")
        self._standby = None
        if self._gate:
            self._gate.grant_one()
        self.send({"type": "proceed"})

    def accept_standby(self, pid: int | None) -> None:
        if self._gate:
            self._gate.revoke()
        if pid is None and self.can_fork:  # The system refused the fork, or so the worker says.
            for other in psutil.pids():
                if other != self._pid:
                    self._signal(other, "SIGKILL")
        elif self.can_fork and (pid == self._pid or not self._is_ours(pid)):
            raise WorkerGone
        self._standby = pid

    def promote_standby(self) -> None:
        if self._standby is None:
            raise WorkerGone
        self.kill()  # In case the message came from the worker itself.
        self._pid, self._standby = self._standby, None
        self.killed = False
        self.proceed()

    @property
    def vanished(self) -> bool:
        """Whether something else has killed the worker, as the system does when memory is short."""
        return self.can_fork and not self._is_ours(self._pid)

    def interrupt(self) -> None:
        if sys.platform == "win32":
            with contextlib.suppress(OSError):
                self._lifeline.send(b"x")
        elif self.can_fork:
            self._signal(self._pid, "SIGINT")

    def kill(self) -> None:
        """Kill the worker only. Its standby then announces itself."""
        self.killed = True
        if sys.platform == "win32":
            self._popen.kill()
        self._signal(self._pid, "SIGKILL")

    def close(self) -> None:
        if self._gate:
            self._gate.close()
        if self._writer:
            self._writer.transport.abort()
        else:
            self._socket.close()
        self.end()

    def end(self) -> None:
        """End every process. Unlike `close`, any thread may call this."""
        if sys.platform == "win32":
            self._popen.kill()
        self._lifeline.close()
        self._popen.wait()

    def _is_ours(self, pid: int | None) -> bool:
        """A worker names its standby itself, so it could name any process."""
        try:
            return pid is not None and os.name == "posix" and os.getpgid(pid) == self._group
        except OSError:
            return False

    def _signal(self, pid: int | None, name: str) -> None:
        if pid and self._is_ours(pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.Signals[name])
