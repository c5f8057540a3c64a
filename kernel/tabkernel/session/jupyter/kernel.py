"""The session as a Jupyter kernel.

Our own front ends put options under "tabkernel" in a request's metadata: `timeout_ms`, `step`,
`reply` (collect the output into one capped reply), `whole` (uncut, with the value as data),
`notebook`, `remote` (ship the workspace's files) and, in place of code, `connect_tab`, `tool`,
`demonstrate` or one of `requests.IN_TURN`.
"""

import asyncio
import contextlib
import os
import re
from importlib.metadata import version
from typing import Any, ClassVar

from ipykernel._version import kernel_protocol_version

from tabkernel import settings
from tabkernel.errors import SessionError
from tabkernel.session import requests
from tabkernel.session.core import Session
from tabkernel.session.jupyter import editing
from tabkernel.session.jupyter.broadcast import Broadcast
from tabkernel.session.jupyter.joining import MAGIC, Joined
from tabkernel.session.jupyter.shared_kernel import SharedKernel
from tabkernel.session.replies.reply import Reply, WholeReply
from tabkernel.session.replies.report import Report
from tabkernel.state import directory
from tabkernel.state.directory import NAME_VARIABLE

Message = dict[str, Any]
_SUCCESS: Message = {"status": "ok", "payload": [], "user_expressions": {}}


class SessionKernel(SharedKernel):
    implementation = "tabkernel"
    implementation_version = version("tabkernel")
    banner = "tabkernel: Python that drives a browser. Start with help()."
    language_info: ClassVar[Message] = {  # type: ignore[misc]
        "name": "python",
        "mimetype": "text/x-python",
        "file_extension": ".py",
        "pygments_lexer": "python3",
        "codemirror_mode": {"name": "python", "version": 3},
    }

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.name = os.environ.pop(NAME_VARIABLE, None)
        self.control_handlers["aside_request"] = self.aside_request
        self._core: Session | None = None
        self._joined: Joined | None = None
        self._own_ports: frozenset[int] = frozenset()
        self._asides: set[asyncio.Task[None]] = set()

    def open_session(self, own_ports: frozenset[int], remote: bool = False) -> str | None:
        """Returns what is wrong with the settings, if anything. Each cell tries them again."""
        self._own_ports = own_ports
        if remote and self._core and not self._core.shipping:  # It needs a workspace of its own.
            self._core.end()
            self._core = None
        try:
            self._core = self._core or Session(settings.load(), own_ports, self.name, remote)
        except settings.SettingsError as error:
            return str(error)
        return None

    def keep_house(self, loop: asyncio.AbstractEventLoop) -> None:
        self.main_loop = loop
        if self._core and self._core.keeper:
            self._keeping = loop.create_task(self._core.keeper.keep())

    def end_session(self) -> None:
        if self._core:
            self._core.end()

    @property
    def kernel_info(self) -> Message:
        """The base class would load a debugger, to see whether it has one."""
        own = ("implementation", "implementation_version", "language_info", "banner", "help_links")
        about = {name: getattr(self, name) for name in own}
        return about | {"protocol_version": kernel_protocol_version, "supported_features": []}

    async def take_turn(
        self, code: str, silent: bool, request: Message, stop: asyncio.Event
    ) -> Message:
        options = request["metadata"].get("tabkernel", {})
        output = Broadcast(self, silent, rich=not options or "notebook" in options)
        if not options and (done := await self._for_notebook(code, request, output, stop)):
            return done
        if fault := self.open_session(self._own_ports, bool(options.get("remote"))):
            output.error("SettingsError", fault, fault)
            answer = requests.failure("invalid_argument", fault, "Correct that, and call again.")
            told = {"reply": {"text": fault, "images": []}, "answer": answer}
            return _failure("SettingsError", fault, fault) | told
        core = self._core
        assert core
        async with core.keeper.in_use() if core.keeper else contextlib.nullcontext():
            content = await _serve(core, code, options, output, stop)
        if core.shipping and "transfer" not in options:
            content = content | {"files": await asyncio.to_thread(core.shipping.changes)}
        return content

    async def _for_notebook(
        self, code: str, request: Message, output: Broadcast, stop: asyncio.Event
    ) -> Message | None:
        if re.fullmatch(r"(exit|quit)(\(\))?", code.strip()):
            return _SUCCESS | {"payload": [{"source": "ask_exit", "keepkernel": bool(self.name)}]}
        try:
            if (magic := MAGIC.fullmatch(code)) and not self.name:
                output.stream("stdout", await self._join(magic[1]))
                return _SUCCESS
            if self._joined:
                allow_stdin = request["content"].get("allow_stdin", False)
                return await self._joined.execute(
                    code, output, stop, allow_stdin, self.execution_count
                )
        except SessionError as error:
            message = f"{error.message} {error.suggestion if magic else 'Run %session again.'}"
            output.error(error.code, message, message)
            return _failure(error.code, message, message)
        return None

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

    async def do_complete(self, code: str, cursor_pos: int) -> Message:
        return await self._edit("complete", code, cursor_pos)

    async def do_inspect(self, code: str, cursor_pos: int, *_: Any, **__: Any) -> Message:
        return await self._edit("inspect", code, cursor_pos)

    async def do_is_complete(self, code: str) -> Message:
        return editing.is_complete(code)

    async def _edit(self, kind: str, code: str, cursor: int) -> Message:
        with contextlib.suppress(SessionError):
            if self._joined:
                return await self._joined.client.ask(kind, {"code": code, "cursor_pos": cursor})
            if self._core:
                ask = editing.complete if kind == "complete" else editing.inspect
                return await ask(self._core, code, cursor)
        return _failure("SessionError", "There is no session.", "Run a cell to see why.")

    async def aside_request(self, stream: Any, ident: Any, parent: Message) -> None:
        """Arrives on the control thread, which must not be kept from the next interrupt."""

        async def answer() -> None:
            found = requests.failure(
                "invalid_argument", "The session's settings are faulty.", "Run a cell to see why."
            )
            if self._core:
                work = requests.answer_aside(self._core, parent["content"], bool(self._running))
                found = await asyncio.wrap_future(
                    asyncio.run_coroutine_threadsafe(work, self.main_loop)
                )
            assert self.session
            self.session.send(
                stream, "aside_reply", {"status": "ok", "answer": found}, parent, ident=ident
            )

        self._asides.add(task := asyncio.create_task(answer()))
        task.add_done_callback(self._asides.discard)

    async def do_shutdown(self, restart: bool) -> Message:
        self.end_session()
        return {"status": "ok", "restart": restart}


async def _serve(
    core: Session, code: str, options: Message, output: Broadcast, stop: asyncio.Event
) -> Message:
    if options.get("step"):
        await core.execution.prefer(True)
    if requests.IN_TURN & options.keys():
        return _SUCCESS | {"answer": await requests.answer_in_turn(core, options, stop)}
    kind = WholeReply if options.get("whole") else Reply
    reply = kind(core.kept_replies) if options.get("reply") else None
    is_notebook = not reply and output.data_wanted == "sample"
    if "connect_tab" in options:
        report = await core.connect_tab(
            options["connect_tab"], reply or output, options.get("reader")
        )
    elif "tool" in options:
        report = await core.run_tool(options["tool"], options["params"], reply or output, stop)
    elif "demonstrate" in options:
        report = await core.demonstrate(options["demonstrate"], output, stop)
    elif is_notebook:
        progress = asyncio.create_task(output.show_progress())
        code = re.sub(r"\A\s*([\w.]+)\?\s*\Z", r"help(\1)", code)
        try:
            report = await core.run_cell(code, output, None, stop)
        finally:
            progress.cancel()
            await asyncio.wait([progress])
    else:
        report = await core.run_cell(
            code, reply or output, options.get("timeout_ms"), stop, options.get("reader")
        )
    if not reply:
        return _content(report, output.finish(report, fence=not is_notebook))
    if options.get("flush"):  # Its caller may read the history next.
        await asyncio.to_thread(core.history.writer.flush, 0.5)
    return _content(report, "") | {"reply": reply.finish(report)}


def _content(report: Report, ending: str) -> Message:
    return (
        _SUCCESS if report.ok else _failure(report.error_name, report.error_message[:2000], ending)
    )


def _failure(name: str, message: str, ending: str) -> Message:
    return {"status": "error", "ename": name, "evalue": message, "traceback": ending.splitlines()}
