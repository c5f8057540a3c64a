"""Runs cells in a worker, and brings the variables back when one has to be killed."""

import asyncio
import contextlib
import os
import time
from pathlib import Path
from typing import Literal

from tabkernel.session.cell import CellEnd, CellHost, Failure, Vocabulary
from tabkernel.session.worker import messages
from tabkernel.session.worker.conversation import Conversation, Ending
from tabkernel.session.worker.process import Limits, WorkerGone, WorkerProcess

_SECONDS_FOR_REPLY = 0.003
_SECONDS_TO_OBEY = 0.5
_SECONDS_TO_RECOVER = 10
_SECONDS_TO_START = 60

_GAPS: dict[messages.Gap, str] = {
    "files": "files outside the workspace",
    "network": "the network",
    "programs": "starting programs",
    "signals": "signals to other processes",
    "processes": "the number of processes",
    "memory": "memory",
}
_WORKSPACE_REPLACED = (
    "The workspace folder was deleted after this session began, so open() cannot work here. "
    "Start the session again, or use another one."
)
_NEW_WORKER = "The Python worker ended between cells, so the variables were lost."


class Worker:
    process_type = WorkerProcess

    def __init__(
        self, workspace: Path, vocabulary: Vocabulary, limits: Limits, require_confinement: bool
    ) -> None:
        self.gaps: list[messages.Gap] | None = None
        self._workspace = workspace
        self._vocabulary = vocabulary
        self._limits = limits
        self._require_confinement = require_confinement
        self._process: WorkerProcess | None = None
        self._preparing: asyncio.Task[None] | None = None
        self._cells = 0

    def start(self) -> None:
        """Start the process without waiting for it, so that the first cell need not."""
        if self._process is None:
            self._workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._workspace_status = self._workspace.stat()
            self._process = self.process_type(self._workspace, self._vocabulary, self._limits)

    async def run(
        self,
        code: str,
        host: CellHost,
        *,
        timeout_ms: float | None,
        stop: asyncio.Event,
        describe: bool = False,
    ) -> CellEnd:
        """With `describe`, `code` is a dotted name, and the value says what it stands for."""
        try:
            process = await self._ready(host)
        except (WorkerGone, TimeoutError):
            self.close()
            remedy = "The Python worker did not start. Its error is on the session's stderr."
            return CellEnd("error", "lost", failure=Failure("WorkerError", remedy))
        if self.gaps and self._require_confinement:
            setting = "--packages" if self._limits.packages else "--require-confinement"
            message = f"{self._gaps_in_words()} Run without {setting} to accept that."
            return CellEnd("error", failure=Failure("ConfinementError", message))
        if stop.is_set():
            return CellEnd("interrupted")
        self._cells += not describe
        conversation = Conversation(process, host, self._limits.output_mb)
        process.send(
            {
                "type": "run",
                "code": code,
                "number": self._cells,
                "data": host.data_wanted,
                "describe": describe,
            }
        )
        following = asyncio.create_task(conversation.follow())
        try:
            stopped = await self._wait(following, timeout_ms, stop, host)
            if stopped:
                conversation.stop()
                process.interrupt()
                if not (await asyncio.wait([following], timeout=_SECONDS_TO_OBEY))[0]:
                    process.kill()
            ending = await self._ending(process, following)
        finally:
            following.cancel()
            await conversation.finish()
        if conversation.fault:
            raise conversation.fault
        return self._describe(ending, stopped, conversation, host)

    def close(self) -> None:
        if self._preparing:
            self._preparing.cancel()
        if self._process:
            self._process.close()
        self._process = self._preparing = None

    def end(self) -> None:
        """End the processes, from any thread, as the session exits."""
        if self._process:
            self._process.end()

    async def _ready(self, host: CellHost) -> WorkerProcess:
        if self._preparing:
            try:
                await self._preparing
                if self._process and self._process.vanished:
                    await asyncio.wait_for(_restoration(self._process), _SECONDS_TO_RECOVER)
                    self._process.promote_standby()
                    await self._prepare(self._process)
            except (WorkerGone, TimeoutError):
                self.close()
                host.note(_NEW_WORKER)
        self.start()
        assert self._process
        if not self._preparing:
            async with asyncio.timeout(_SECONDS_TO_START):
                first_time, self.gaps = self.gaps is None, await self._process.connect()
            if first_time and self.gaps and not self._require_confinement:
                host.note(self._gaps_in_words())
            await self._prepare(self._process)
        return self._process

    async def _prepare_after_reply(self, process: WorkerProcess) -> None:
        await asyncio.sleep(_SECONDS_FOR_REPLY)  # The fork would compete with it for a core.
        process.proceed()
        await self._prepare(process)

    async def _prepare(self, process: WorkerProcess) -> None:
        """Wait until the worker has its next standby."""
        async with asyncio.timeout(_SECONDS_TO_RECOVER):
            while not isinstance(message := await process.receive(), messages.Ready):
                await asyncio.sleep(0)  # Output of finalizers and of a killed worker.
        process.accept_standby(message.standby)

    async def _wait(
        self,
        following: asyncio.Task[Ending],
        timeout_ms: float | None,
        stop: asyncio.Event,
        host: CellHost,
    ) -> Literal["timeout", "interrupted"] | None:
        stopping = asyncio.create_task(stop.wait())
        end = None if timeout_ms is None else time.monotonic() + timeout_ms / 1000
        try:
            while True:
                left = None if end is None else end + host.seconds_excused - time.monotonic()
                waiting = asyncio.wait(
                    [following, stopping], timeout=left, return_when="FIRST_COMPLETED"
                )
                if (await waiting)[0] or (end and time.monotonic() >= end + host.seconds_excused):
                    break
        finally:
            stopping.cancel()
        if following.done():
            return None
        return "interrupted" if stop.is_set() else "timeout"

    async def _ending(
        self, process: WorkerProcess, following: asyncio.Task[Ending]
    ) -> Ending | None:
        with contextlib.suppress(WorkerGone, TimeoutError):
            ending = await asyncio.wait_for(following, _SECONDS_TO_RECOVER)
            if process.killed and ending != "restored":  # It finished just too late.
                ending = await asyncio.wait_for(_restoration(process), _SECONDS_TO_RECOVER)
            if ending == "restored":
                process.promote_standby()
            after = self._prepare if ending == "restored" else self._prepare_after_reply
            self._preparing = asyncio.create_task(after(process))
            return ending
        self.close()
        return None

    def _describe(
        self,
        ending: Ending | None,
        stopped: Literal["timeout", "interrupted"] | None,
        conversation: Conversation,
        host: CellHost,
    ) -> CellEnd:
        if not isinstance(ending, messages.Done):
            failure = None
            if conversation.out_of_memory:
                limit = f"The cell needed more than {self._limits.memory_mb} MB."
                remedy = "Work in smaller pieces, or raise TABKERNEL_MEMORY_MB."
                failure = Failure("MemoryError", f"{limit} {remedy}")
            return CellEnd(stopped or "died", "restored" if ending else "lost", failure=failure)
        if ending.reminders:
            host.note("sleep() takes milliseconds: sleep(1000) is one second.")
        for name in ending.rebound:
            host.note(f"The cell rebound the preloaded name {name}. `del {name}` brings it back.")
        failure = conversation.failure(ending.failure) if ending.failure else None
        if failure and not self._has_workspace():
            host.note(_WORKSPACE_REPLACED)
        return CellEnd(
            stopped or ("error" if failure else "ok"), "kept", conversation.value, failure
        )

    def _has_workspace(self) -> bool:
        """The OS sandbox is tied to the folder itself, not to its path."""
        path = self._workspace
        return path.is_dir() and os.path.samestat(path.stat(), self._workspace_status)

    def _gaps_in_words(self) -> str:
        open_to = ", ".join(_GAPS[gap] for gap in self.gaps or ())
        return f"The OS sandbox is incomplete here. It does not restrict: {open_to}."


async def _restoration(process: WorkerProcess) -> Literal["restored"]:
    while await process.receive() != messages.Notice(type="restored"):
        await asyncio.sleep(0)
    return "restored"
