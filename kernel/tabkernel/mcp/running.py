"""A tool call that may have to wait for a person, for longer than its client waits for it."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from typing import Any

import mcp_types as types
from mcp import MCPError

from tabkernel.framing import Notice
from tabkernel.protocol import CellReply
from tabkernel.questions import Decision, in_words

SECONDS_PER_CALL = 45  # Some clients give up at 60, whatever progress they are told of.
_LOOK_SECONDS = 0.05
_DECISIONS: dict[str, Decision] = {
    "Allow it once": "once",
    "Allow its kind for this session": "kind",
    "Refuse": "refuse",
}
_FORM = {
    "type": "object",
    "properties": {
        "decision": {"type": "string", "title": "May it be sent?", "enum": [*_DECISIONS]}
    },
    "required": ["decision"],
}


def can_elicit(context: Any) -> bool:
    form = types.ElicitationCapability(form=types.FormElicitationCapability())
    return bool(context.session.check_client_capability(types.ClientCapabilities(elicitation=form)))


def _decision_in(answer: Any) -> Decision:
    is_given = isinstance(answer, types.ElicitResult) and answer.action == "accept"
    return (
        _DECISIONS.get(str((answer.content or {}).get("decision")), "refuse")
        if is_given
        else "refuse"
    )


class Running:
    def __init__(self, context: Any) -> None:
        self.notices: list[Notice] = []
        self.reply: asyncio.Task[CellReply]
        self._context = context
        self._question: tuple[dict[str, Any], asyncio.Future[Decision]] | None = None
        self._has_waited = False

    def start(self, request: Callable[..., Coroutine[Any, Any, CellReply]]) -> None:
        ask = self._ask if can_elicit(self._context) else None
        self.reply = asyncio.create_task(request(self._notice, ask))

    def _notice(self, notice: Notice) -> None:
        self.notices.append(notice)
        self._has_waited |= notice.topic == "person"

    async def _ask(self, question: dict[str, Any]) -> Decision:
        self._has_waited, session = True, self._context.session
        if session.can_send_request:
            with contextlib.suppress(MCPError):
                return _decision_in(await session.elicit_form(in_words(question), _FORM))
            return "refuse"
        # Since revision 2026-07-28 the question is the call's result, and the client calls again.
        self._question = question, asyncio.get_running_loop().create_future()
        try:
            return await self._question[1]
        finally:
            self._question = None

    def take_answers(self, answers: Any) -> None:
        if self._question and (answer := (answers or {}).get(self._question[0]["id"])):
            self._question[1].set_result(_decision_in(answer))

    async def outcome(self) -> CellReply | types.InputRequiredResult | None:
        """None if it still waits for the person when this call has to return."""
        began = time.monotonic()
        while not (await asyncio.wait([self.reply], timeout=_LOOK_SECONDS))[0]:
            if self._question and not self._question[1].done():
                question = self._question[0]
                form = types.ElicitRequestFormParams(
                    message=in_words(question), requested_schema=_FORM
                )
                return types.InputRequiredResult(
                    input_requests={question["id"]: types.ElicitRequest(params=form)}
                )
            if self._has_waited and time.monotonic() > began + SECONDS_PER_CALL:
                return None
        return self.reply.result()
