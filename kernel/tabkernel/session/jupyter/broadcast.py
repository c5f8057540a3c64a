"""A cell's output as Jupyter's messages."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import AsyncIterator
from typing import Literal

from tabkernel.framing import JupyterMessage, failure
from tabkernel.protocol import Cell, CellReply
from tabkernel.session.cell import Shown
from tabkernel.session.jupyter.html import as_html
from tabkernel.session.jupyter.shared_kernel import Incoming
from tabkernel.session.replies.images import media_type
from tabkernel.session.replies.report import Report, Sink
from tabkernel.untrusted_text import fenced, printable

_SECONDS_BEFORE_PROGRESS = 3


class Broadcast(Sink):
    """Sends a cell's output to Jupyter clients as it comes."""

    def __init__(self, incoming: Incoming, cell: Cell) -> None:
        self.data_wanted = "sample" if cell.audience == "notebook" else "none"
        self.send = incoming.publish
        self._incoming = incoming
        self._cell = cell
        self._commands, self._latest = 0, ""
        self._is_asking = False

    def stream(self, name: Literal["stdout", "stderr"], text: str) -> None:
        self.send("stream", {"name": name, "text": printable(text)})

    def display(self, shown: Shown) -> None:
        for data in self._bundles(shown):
            self.send("display_data", {"data": data, "metadata": {}})

    def began(self, command: str) -> None:
        self._commands, self._latest = self._commands + 1, command

    @contextlib.asynccontextmanager
    async def showing_progress(self) -> AsyncIterator[None]:
        if self._cell.audience != "notebook":
            yield
            return
        progress = asyncio.create_task(self._show_progress())
        try:
            yield
        finally:
            progress.cancel()
            await asyncio.wait([progress])

    async def _show_progress(self) -> None:
        """A line that is kept up to date until this is cancelled. Consoles show no HTML."""
        began, kind = time.monotonic(), "display_data"
        about = {"metadata": {}, "transient": {"display_id": secrets.token_hex(8)}}
        await asyncio.sleep(_SECONDS_BEFORE_PROGRESS)
        try:
            while True:
                done = f", at command {self._commands}: {self._latest}" if self._latest else ""
                if not self._is_asking:
                    line = f"<small>Running for {time.monotonic() - began:.0f} s{done}</small>"
                    self.send(kind, about | {"data": {"text/html": line}})
                    kind = "update_display_data"
                await asyncio.sleep(0.5)
        finally:
            if kind == "update_display_data":
                self.send(kind, about | {"data": {"text/html": ""}})

    async def ask_person(self, prompt: str, password: bool) -> str | None:
        if not self._cell.allow_stdin:
            return None
        self._is_asking = True
        try:
            return await self._incoming.ask(prompt, password)
        finally:
            self._is_asking = False

    def finish(self, report: Report) -> CellReply:
        if report.value:
            *before, last = self._bundles(report.value) or [{"text/plain": "''"}]
            for data in before:
                self.send("display_data", {"data": data, "metadata": {}})
            count = self._incoming.kernel.execution_count
            self.send("execute_result", {"data": last, "metadata": {}, "execution_count": count})
        theirs, for_shell = report.untrusted(), self._cell.audience == "shell"
        theirs = fenced(theirs) if theirs and for_shell and report.saw_pages else theirs
        ours = report.trusted("--timeout", self._cell.ends_session)
        ending = "\n".join(filter(None, [theirs, ours]))
        if not report.ok:
            self._incoming.fail(failure(report.error_name, report.error_message, ending))
        elif ending:
            self.stream("stderr", ending + "\n")
        return report.reply(text=ending)

    def _bundles(self, shown: Shown) -> list[JupyterMessage]:
        text = {"text/plain": printable(shown.text)} if shown.text else {}
        if shown.data and (html := as_html(shown.data)):
            text["text/html"] = printable(html)
        pictures = [{media_type(data): data} for data in shown.images]
        if len(pictures) == 1 and shown.text.startswith("<image "):
            return [pictures[0] | text]
        return [*pictures, *([text] if text else [])]
