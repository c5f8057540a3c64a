"""`%session NAME`: a notebook's cells run in a named session, which goes on when it leaves."""

import asyncio
import re
from typing import Any

from tabkernel.connect.client import Message, NamedClient
from tabkernel.session.jupyter.broadcast import Broadcast
from tabkernel.state import directory

MAGIC = re.compile(r"\s*%session\b[ \t]*(\S*)\s*")
_PASSED_ON = ("stream", "display_data", "update_display_data", "execute_result", "error")


class Joined:
    def __init__(self, name: str) -> None:
        self.name = directory.checked(name)
        self.client = NamedClient(self.name, self._pass_on)
        self._asking: asyncio.Task[None] | None = None

    async def execute(
        self, code: str, output: Broadcast, stop: asyncio.Event, allow_stdin: bool, count: int
    ) -> Message:
        self._output, self._own_count = output, {"execution_count": count}
        try:
            reply = await self.client.execute(code, stop, allow_stdin=allow_stdin, notebook=True)
        finally:
            if self._asking:
                self._asking.cancel()
        return reply

    def _pass_on(self, kind: str, content: dict[str, Any]) -> None:
        if kind == "input_request":
            self._asking = asyncio.create_task(self._ask(content))
        elif kind in _PASSED_ON:
            self._output.send(kind, content | (self._own_count if kind == "execute_result" else {}))

    async def _ask(self, question: Message) -> None:
        answer = await self._output.ask_person(question["prompt"], question["password"])
        self.client.answer_input(answer or "")
