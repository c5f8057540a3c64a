"""The running sessions, and their live view. None of it waits for a running cell."""

import asyncio
import re
from typing import Annotated, Any

from pydantic import BaseModel, Field

from tabkernel.connect import wire
from tabkernel.connect.listing import statuses
from tabkernel.errors import checkpoint_ended
from tabkernel.protocol import Live
from tabkernel.reference.tools import inlined_schema
from tabkernel.server.endpoint import Asked, Body, Endpoint, parsed
from tabkernel.server.guard import TICKET_HEADER
from tabkernel.server.refusals import Refusal
from tabkernel.state import directory
from tabkernel_bridge.person.live import Gesture


class _Frame(BaseModel):
    tab_id: str | None = None
    seen: Annotated[str | None, Field(description="The `digest` of the last picture")] = None


class _Input(Body):
    tab_id: str | None = None
    gestures: Annotated[list[Gesture], Field(max_length=200)]


async def _sessions(asked: Asked) -> Any:
    return await asyncio.to_thread(statuses)


async def _ask(asked: Asked, question: BaseModel) -> Any:
    ticket = None if asked.request.scope["has_token"] else asked.request.headers[TICKET_HEADER]
    is_name = re.fullmatch(f"{directory.NAME}|_[0-9]{{1,10}}", asked.id)
    if not (record := is_name and directory.running(asked.id)):
        if ticket is not None:  # A guess must not tell which sessions there are.
            raise checkpoint_ended()
        raise Refusal("not_found", "That session is not running.", "/sessions lists them.")
    request = Live(ticket=ticket, **question.model_dump())
    return (await asyncio.to_thread(wire.request, record, request)).value


ENDPOINTS = [
    Endpoint("GET", "/sessions", "List the sessions.", _sessions, answers="List", in_session=False),
    Endpoint(
        "GET",
        "/sessions/{id}/live",
        "Get a picture of the tab, its dialog and its checkpoint.",
        lambda asked: _ask(asked, asked.query(_Frame)),
        query=_Frame,
        in_session=False,
    ),
    Endpoint(
        "POST",
        "/sessions/{id}/live",
        "Pass on a person's mouse and keyboard.",
        lambda asked: _ask(asked, parsed(_Input, asked.body)),
        inlined_schema(_Input),
        in_session=False,
    ),
]
