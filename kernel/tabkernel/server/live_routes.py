"""The running sessions, and their live view. None of it waits for a running cell."""

import asyncio
import re
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from tabkernel.connect import wire
from tabkernel.connect.listing import statuses
from tabkernel.errors import checkpoint_ended
from tabkernel.protocol import Decide, Live, Stop
from tabkernel.reference.tools import inlined_schema
from tabkernel.server.endpoint import Asked, Body, Endpoint, parsed
from tabkernel.server.guard import TICKET_HEADER
from tabkernel.server.refusals import Refusal
from tabkernel.state import directory
from tabkernel_bridge.person.gestures import Gesture

_Viewer = Annotated[str | None, Field(max_length=64, description="Any word, to take control by")]


class _Frame(BaseModel):
    tab_id: str | None = None
    viewer: _Viewer = None
    seen: Annotated[str | None, Field(description="The `digest` of the last picture")] = None


class _Input(Body):
    tab_id: str | None = None
    viewer: _Viewer = None
    gestures: Annotated[list[Gesture], Field(max_length=200)]


class _Stop(Body):
    activity: Annotated[int, Field(description="The `id` of the live view's `running`")]


class _Decision(Body):
    question: Annotated[str, Field(description="The `id` of the live view's `question`")]
    decision: Literal["once", "kind", "refuse"]


async def _decide(asked: Asked) -> Any:
    request = Decide(**parsed(_Decision, asked.body).model_dump())
    return (await asyncio.to_thread(wire.request, _record(asked), request)).model_dump()


async def _sessions(asked: Asked) -> Any:
    return await asyncio.to_thread(statuses)


def _record(asked: Asked) -> directory.Record:
    is_name = re.fullmatch(f"{directory.NAME}|_[0-9]{{1,10}}", asked.id)
    if record := is_name and directory.running(asked.id):
        return record
    if not asked.request.scope["has_token"]:  # A guess must not tell which sessions there are.
        raise checkpoint_ended()
    raise Refusal("not_found", "That session is not running.", "/sessions lists them.")


async def _ask(asked: Asked, question: BaseModel) -> Any:
    ticket = None if asked.request.scope["has_token"] else asked.request.headers[TICKET_HEADER]
    request = Live(ticket=ticket, **question.model_dump())
    return (await asyncio.to_thread(wire.request, _record(asked), request)).value


async def _stop(asked: Asked) -> Any:
    request = Stop(activity=parsed(_Stop, asked.body).activity)
    return (await asyncio.to_thread(wire.request, _record(asked), request)).model_dump()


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
    Endpoint(
        "POST",
        "/sessions/{id}/stop",
        "Stop the cell or command that is running.",
        _stop,
        inlined_schema(_Stop),
        in_session=False,
    ),
    Endpoint(
        "POST",
        "/sessions/{id}/decide",
        "Give a person's answer to the question whether a write may be sent.",
        _decide,
        inlined_schema(_Decision),
        in_session=False,
    ),
]
