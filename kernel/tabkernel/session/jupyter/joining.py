"""`%session NAME`: a notebook's cells run in a named session, which goes on when it leaves."""

import asyncio
import re

from tabkernel.connect.local import NamedClient
from tabkernel.errors import SessionEnded
from tabkernel.framing import JupyterMessage, Notice
from tabkernel.protocol import Cell, CellReply
from tabkernel.session.jupyter.shared_kernel import Incoming
from tabkernel.state import directory

MAGIC = re.compile(r"\s*%session\b[ \t]*(\S*)\s*")
_PASSED_ON = ("stream", "display_data", "update_display_data", "execute_result", "error")


class Joined:
    def __init__(self, name: str) -> None:
        self.name = directory.checked(name)
        self.client = NamedClient(self.name, self._pass_on)
        self._asking: asyncio.Task[None] | None = None

    async def run(self, cell: Cell, incoming: Incoming, stop: asyncio.Event) -> CellReply:
        def show(notice: Notice) -> None:
            if notice.topic != "new_session":  # %session has said that.
                incoming.publish("stream", {"name": "stderr", "text": f"{notice.text}\n"})

        self._incoming = incoming
        try:
            return await self.client.request(cell, stop=stop, on_notice=show)
        except SessionEnded as error:
            error.suggestion = "Run %session again."
            raise
        finally:
            if self._asking:
                self._asking.cancel()

    def _pass_on(self, kind: str, content: JupyterMessage) -> None:
        count = {"execution_count": self._incoming.kernel.execution_count}
        if kind == "input_request":
            self._asking = asyncio.create_task(self._ask(content))
        elif kind in _PASSED_ON:
            self._incoming.publish(kind, content | (count if kind == "execute_result" else {}))

    async def _ask(self, question: JupyterMessage) -> None:
        self.client.answer_input(await self._incoming.ask(question["prompt"], question["password"]))
