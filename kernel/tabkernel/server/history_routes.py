"""The history, a page at a time."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field
from starlette.responses import Response

from tabkernel.history.export import public
from tabkernel.history.store import ActionRow, Moment, Store
from tabkernel.server.endpoint import Asked, Endpoint, Json
from tabkernel.server.refusals import Refusal

Position = Annotated[int, Field(ge=0, lt=2**53)]


class Page(BaseModel):
    limit: Annotated[int, Field(ge=1, le=500)] = 100


class _Sessions(Page):
    offset: Position = 0


class _Actions(Page):
    session: Annotated[str | None, Field(description="A past session's id or name")] = None
    after: Annotated[Position, Field(description="The `next` of the page before")] = 0


class _Which(BaseModel):
    type: Moment = "after"


def _sessions(store: Store, asked: Asked) -> Json:
    page = asked.query(_Sessions)
    rows = store.sessions(page.limit, page.offset)
    return {"sessions": rows, "next": page.offset + page.limit if len(rows) == page.limit else None}


def _rows(store: Store, asked: Asked, with_events: bool) -> tuple[list[ActionRow], int | None]:
    page = asked.query(_Actions)
    session = store.session_id(page.session) if page.session else None
    rows = [*store.actions(session, page.after, page.limit, with_events)]
    return rows, rows[-1]["id"] if len(rows) == page.limit else None


def _actions(store: Store, asked: Asked) -> Json:
    rows, last = _rows(store, asked, with_events=False)
    return {"actions": [*map(public, rows)], "next": last}


def _events(store: Store, asked: Asked) -> Json:
    rows, last = _rows(store, asked, with_events=True)
    events = [
        {"action_id": row["id"], "session": row["session"], **event}
        for row in rows
        for event in row["events"] or ()
        if isinstance(event, dict)
    ]
    return {"events": events, "next": last}


def action_of(store: Store, asked: Asked) -> ActionRow:
    if asked.id.isdecimal() and len(asked.id) < 16 and (row := store.action(int(asked.id))):
        return row
    raise Refusal("not_found", "The history has no such action.", "/history/actions lists them.")


def _action(store: Store, asked: Asked) -> Json:
    return public(action_of(store, asked))


def _picture(store: Store, asked: Asked) -> Response:
    if not (found := store.picture(action_of(store, asked), asked.query(_Which).type)):
        raise Refusal(
            "not_found",
            "It has no such picture.",
            "Steps, screenshots and failures keep pictures, until they are pruned.",
        )
    return Response(found[0], media_type=found[1])


def with_store(
    route: str, summary: str, read: Callable[[Store, Asked], Any], **traits: Any
) -> Endpoint:
    def work(asked: Asked) -> Any:
        with contextlib.closing(Store(asked.service.settings.session_dir)) as store:
            return read(store, asked)

    method, path = route.split()
    return Endpoint(
        method,
        path,
        summary,
        lambda asked: asyncio.to_thread(work, asked),
        in_session=False,
        **traits,
    )


ENDPOINTS = [
    with_store(
        "GET /history/sessions", "List the past sessions, newest first.", _sessions, query=_Sessions
    ),
    with_store(
        "GET /history/actions", "List cells and actions, oldest first.", _actions, query=_Actions
    ),
    with_store("GET /history/actions/{id}", "Get one of them.", _action),
    with_store(
        "GET /history/actions/{id}/screenshot",
        "Get its picture.",
        _picture,
        query=_Which,
        answers="image/*",
    ),
    with_store(
        "GET /history/events", "List the events of a page of actions.", _events, query=_Actions
    ),
]
