"""The session as a Jupyter kernel: it turns messages into requests, and replies into messages."""

import asyncio
import contextlib
import os
import re
import time
from importlib.metadata import version
from typing import Any, ClassVar, cast

import ipykernel

from tabkernel import framing, settings
from tabkernel.errors import SettingsError
from tabkernel.framing import JupyterMessage
from tabkernel.protocol import (
    Cell,
    CellReply,
    Fault,
    FileChange,
    Model,
    ReplyMessage,
    Request,
    RequestMessage,
    Transfer,
)
from tabkernel.session.asking import asking_through, check_mode
from tabkernel.session.core import SessionCore
from tabkernel.session.handlers import HANDLERS, time_limit
from tabkernel.session.jupyter import editing
from tabkernel.session.jupyter.broadcast import Broadcast
from tabkernel.session.jupyter.joining import MAGIC, Joined
from tabkernel.session.jupyter.shared_kernel import Incoming, SharedKernel
from tabkernel.session.queue import Turn
from tabkernel.state import directory
from tabkernel_bridge.chromium.launch import Chromium
from tabkernel_bridge.core.errors import CodedError, unexpected

_SUCCESS: JupyterMessage = {"status": "ok", "payload": [], "user_expressions": {}}
_BUSY, _IDLE = {"execution_state": "busy"}, {"execution_state": "idle"}


class SessionKernel(SharedKernel):
    implementation = "tabkernel"
    implementation_version = version("tabkernel")
    banner = "tabkernel: Python that drives a browser. Start with help()."
    language_info: ClassVar[JupyterMessage] = {  # type: ignore[misc]
        "name": "python",
        "mimetype": "text/x-python",
        "file_extension": ".py",
        "pygments_lexer": "python3",
        "codemirror_mode": {"name": "python", "version": 3},
    }

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.name = os.environ.pop(directory.NAME_VARIABLE, None)
        self._core: SessionCore | None = None
        self._joined: Joined | None = None
        self._failed_at: dict[str, float] = {}  # By notebook.

    def begin_session(
        self,
        own_ports: frozenset[int],
        loop: asyncio.AbstractEventLoop,
        early_browser: Chromium | None,
    ) -> None:
        self._own_ports, self.main_loop = own_ports, loop
        with contextlib.suppress(SettingsError):  # Each request tries them again, and reports it.
            core = self._opened(remote=False)
            if core.keeper:
                self._keeping = loop.create_task(core.keeper.keep())
            elif early_browser:
                self._starting = loop.create_task(core.shared.browsers.adopt(early_browser))
        RequestMessage.model_rebuild()  # Now, and not during the first request.

    def end_session(self) -> None:
        if self._core:
            self._core.end()

    def _opened(self, remote: bool) -> SessionCore:
        if remote and self._core and not self._core.shipping:  # It needs a workspace of its own.
            self._core.end()
            self._core = None
        self._core = self._core or SessionCore(settings.load(), self._own_ports, self.name, remote)
        return self._core

    @property
    def kernel_info(self) -> JupyterMessage:
        """The base class would load a debugger, to see whether it has one."""
        own = ("implementation", "implementation_version", "language_info", "banner", "help_links")
        about = {name: getattr(self, name) for name in own}
        spoken = ipykernel.kernel_protocol_version  # type: ignore[attr-defined]
        return about | {"protocol_version": spoken, "supported_features": []}

    async def serve(self, incoming: Incoming, turn: Turn) -> None:
        turn.is_from_notebook = framing.KEY not in incoming.message["metadata"]
        serve = self._serve_notebook if turn.is_from_notebook else self._serve_front_end
        try:
            self._reply(incoming, await serve(incoming, turn))
        except Exception as error:  # The reply itself could not be made or sent.
            fault = self._fault(error)
            failed = framing.failure(fault.code, fault.message, fault.suggestion)
            self._reply(incoming, failed | framing.pack(ReplyMessage(fault=fault).model_dump()))
        if incoming.is_watched:
            incoming.publish("status", _IDLE)

    def _reply(self, incoming: Incoming, content: JupyterMessage) -> None:
        incoming.answer("execute_reply", content | {"execution_count": self.execution_count})

    async def _serve_front_end(self, incoming: Incoming, turn: Turn) -> JupyterMessage:
        files: list[FileChange] = []
        try:
            if (packed := framing.unpack(incoming.message["metadata"])) is None:
                error = framing.other_release("Restart this client, and upgrade the older one.")
                return incoming.fail(framing.failure(error.code, str(error), str(error)))
            message = RequestMessage(**packed)
            request, remote = message.request, message.pid is None
            turn.pid, turn.can_ask = message.pid, message.can_ask
            turn.tell = lambda notice: incoming.answer(framing.NOTICE_TYPE, notice._asdict())
            turn.description = f"a {request.kind} request of " + (
                "a remote client" if remote else f"process {message.pid}"
            )
            # Three broadcasts cost a cell a millisecond. But a gateway culls a silent kernel.
            incoming.is_watched = request.streams or (remote and request.queued)
            if not request.queued:
                reply = (await self._handle(self._opened(remote), request, turn)).model_dump()
            else:
                async with self.queue.serving(turn, time_limit(request)):
                    core = self._opened(remote)
                    check_mode(core.writes_mode, message.writes)
                    self._begin(incoming, request, turn)
                    if message.step:
                        await core.shared.execution.prefer(True)
                    try:
                        reply = (await self._handle(core, request, turn)).model_dump()
                    finally:
                        if core.shipping and not isinstance(request, Transfer):
                            files = await asyncio.to_thread(core.shipping.changes)
            return _SUCCESS | framing.pack(ReplyMessage(reply=reply, files=files).model_dump())
        except (Exception, asyncio.CancelledError) as error:
            failed = ReplyMessage(fault=self._fault(error), files=files)
            return _SUCCESS | framing.pack(failed.model_dump())

    async def _serve_notebook(self, incoming: Incoming, turn: Turn) -> JupyterMessage:
        content = incoming.message["content"]
        incoming.silent = bool(content.get("silent"))
        try:
            async with self.queue.serving(turn):
                if turn.arrived_at < self._failed_at.get(turn.client, 0):
                    return {"status": "aborted"}
                code, allow_stdin = content["code"], content.get("allow_stdin", False)
                cell = Cell(code=code, audience="notebook", allow_stdin=allow_stdin)
                self._begin(incoming, cell, turn)
                outcome = await self._run_notebook_cell(cell, incoming, turn)
        except (Exception, asyncio.CancelledError) as error:
            fault = self._fault(error)
            name = "SettingsError" if isinstance(error, SettingsError) else fault.code
            text = f"{fault.message} {fault.suggestion}"
            outcome = incoming.fail(framing.failure(name, text, text))
        if outcome["status"] != "ok" and content.get("stop_on_error", True) and not incoming.silent:
            self._failed_at[turn.client] = time.monotonic()
        return outcome

    def _begin(self, incoming: Incoming, request: Request[Any], turn: Turn) -> None:
        if incoming.is_watched:
            incoming.publish("status", _BUSY)
        if request.streams:
            cell = request if isinstance(request, Cell) else Cell(code="", audience="shell")
            turn.output = Broadcast(incoming, cell)
            self.execution_count += not incoming.silent
            count = self.execution_count
            incoming.publish("execute_input", {"code": cell.code, "execution_count": count})

    async def _handle(self, core: SessionCore, request: Request[Any], turn: Turn) -> Model:
        async with contextlib.AsyncExitStack() as stack:
            if request.queued:
                stack.callback(core.shared.claims.release)
                stack.callback(core.history.add_writes)
                stack.enter_context(asking_through(core.shared.questions, turn))
            if core.keeper and request.queued:
                await stack.enter_async_context(core.keeper.in_use())
            if isinstance(turn.output, Broadcast):
                await stack.enter_async_context(turn.output.showing_progress())
            return await HANDLERS[type(request)](core, request, turn)

    def _fault(self, error: BaseException) -> Fault:
        coded = error if isinstance(error, CodedError) else unexpected(error, "The request")
        if self._core and coded is not error:
            coded.message = self._core.shared.secrets.redact(coded.message)
        return Fault.of(coded)

    async def _run_notebook_cell(
        self, cell: Cell, incoming: Incoming, turn: Turn
    ) -> JupyterMessage:
        if re.fullmatch(r"(exit|quit)(\(\))?", cell.code.strip()):
            return _SUCCESS | {"payload": [{"source": "ask_exit", "keepkernel": bool(self.name)}]}
        if (magic := MAGIC.fullmatch(cell.code)) and not self.name:
            incoming.publish("stream", {"name": "stdout", "text": await self._join(magic[1])})
            return _SUCCESS
        code = re.sub(r"\A\s*([\w.]+)\?\s*\Z", r"help(\1)", cell.code)
        cell = cell.model_copy(update={"code": code})
        if self._joined:
            reply = await self._joined.run(cell, incoming, turn.stop)
        else:
            reply = cast(CellReply, await self._handle(self._opened(remote=False), cell, turn))
        return (
            _SUCCESS
            if reply.ok
            else framing.failure(reply.error_name, reply.error_message, reply.text)
        )

    async def _join(self, name: str) -> str:
        joined = Joined(name) if name else None
        new = "new " * bool(joined and not directory.running(joined.name))
        if joined:
            await joined.client.start()
        left, self._joined = self._joined, joined
        if left:
            await left.client.close()
        if joined:
            return f"Cells now run in the {new}session {joined.name}. %session alone leaves it.\n"
        others = ", ".join(directory.running_names()) or "none"
        return f"Cells run in this notebook's own session. Named sessions: {others}.\n"

    async def do_complete(self, code: str, cursor_pos: int) -> JupyterMessage:
        return await self._edit("complete", code, cursor_pos)

    async def do_inspect(self, code: str, cursor_pos: int, *_: Any, **__: Any) -> JupyterMessage:
        return await self._edit("inspect", code, cursor_pos)

    async def do_is_complete(self, code: str) -> JupyterMessage:
        return editing.is_complete(code)

    async def _edit(self, kind: str, code: str, cursor: int) -> JupyterMessage:
        try:
            if self._joined:
                content = {"code": code, "cursor_pos": cursor}
                return await self._joined.client.jupyter_request(kind, content)
            ask = editing.complete if kind == "complete" else editing.inspect
            return await ask(self._opened(remote=False), code, cursor)
        except Exception as error:
            fault = self._fault(error)
            return framing.failure(fault.code, fault.message, fault.suggestion)

    async def do_shutdown(self, restart: bool) -> JupyterMessage:
        self.end_session()
        return {"status": "ok", "restart": restart}
