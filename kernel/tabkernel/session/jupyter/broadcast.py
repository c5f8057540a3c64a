"""A cell's output as Jupyter's messages."""

import asyncio
import secrets
import time
from typing import Any, Literal

from tabkernel.session.cell import Shown
from tabkernel.session.jupyter.html import as_html
from tabkernel.session.replies.images import media_type
from tabkernel.session.replies.report import Report, Sink, fenced, printable

Message = dict[str, Any]


_SECONDS_BEFORE_PROGRESS = 3
_LISTENING_SECONDS = 0.03


class Broadcast(Sink):
    """Sends a cell's output to Jupyter clients as it comes."""

    def __init__(self, kernel: Any, silent: bool, rich: bool) -> None:
        self.data_wanted = "sample" if rich else "none"
        self._commands, self._latest = 0, ""
        self._is_asking = False
        self._kernel = kernel
        self._request = self._kernel.get_parent("shell")  # Now: another task may see an older one.
        self._silent = silent

    def stream(self, name: Literal["stdout", "stderr"], text: str) -> None:
        self.send("stream", {"name": name, "text": printable(text)})

    def display(self, shown: Shown) -> None:
        for data in self._bundles(shown):
            self.send("display_data", {"data": data, "metadata": {}})

    def began(self, command: str) -> None:
        self._commands, self._latest = self._commands + 1, command

    async def show_progress(self) -> None:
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
        """The kernel's own `raw_input` would block the event loop, and the browser with it."""
        kernel, request, socket = self._kernel, self._request, self._kernel.stdin_socket
        if not request["content"].get("allow_stdin"):
            return None
        while socket.poll(0):  # Answers to questions that were interrupted.
            socket.recv_multipart()
        question = {"prompt": prompt, "password": password}
        kernel.session.send(socket, "input_request", question, request, ident=kernel.asker)
        self._is_asking = True
        try:
            while not socket.poll(0):
                await asyncio.sleep(_LISTENING_SECONDS)
        finally:
            self._is_asking = False
        return str(kernel.session.recv(socket)[1]["content"]["value"])

    def error(self, name: str, message: str, ending: str) -> None:
        self.send("error", {"ename": name, "evalue": message, "traceback": ending.splitlines()})

    def finish(self, report: Report, fence: bool) -> str:
        if report.value:
            *before, last = self._bundles(report.value) or [{"text/plain": "''"}]
            for data in before:
                self.send("display_data", {"data": data, "metadata": {}})
            count = self._kernel.execution_count
            self.send("execute_result", {"data": last, "metadata": {}, "execution_count": count})
        theirs = report.untrusted()
        theirs = fenced(theirs) if theirs and fence and report.saw_pages else theirs
        ending = "\n".join(filter(None, [theirs, report.trusted()]))
        if not report.ok:
            self.error(report.error_name, report.error_message, ending)
        elif ending:
            self.stream("stderr", ending + "\n")
        return ending

    def _bundles(self, shown: Shown) -> list[Message]:
        text = {"text/plain": printable(shown.text)} if shown.text else {}
        if shown.data and (html := as_html(shown.data)):
            text["text/html"] = printable(html)
        pictures = [{media_type(data): data} for data in shown.images]
        if len(pictures) == 1 and shown.text.startswith("<image "):
            return [pictures[0] | text]
        return [*pictures, *([text] if text else [])]

    def send(self, kind: str, content: Message) -> None:
        if not self._silent:
            self._kernel.session.send(self._kernel.iopub_socket, kind, content, self._request)
