"""What the page for people needs to review a session, and to make something of it."""

from typing import Annotated

from pydantic import BaseModel, Field
from starlette.responses import Response

from tabkernel.history import export, timeline
from tabkernel.history.store import Store
from tabkernel.reference.tools import inlined_schema
from tabkernel.server.endpoint import Asked, Body, Endpoint, Json, parsed
from tabkernel.server.history_routes import Page, Position, action_of, with_store
from tabkernel.server.refusals import Refusal
from tabkernel.skills import folder
from tabkernel.skills.compiling import compile_steps
from tabkernel_bridge.policy.files import Files

_MOST_WRITES_SHOWN = 200
_Number = Annotated[int, Field(ge=1, lt=2**53, description="A number in the session's timeline")]


class _Part(Page):
    offset: Position = 0


class _Window(_Part):
    q: Annotated[str, Field(max_length=200, description="Words in its code or output")] = ""
    failed: bool = False
    writes: Annotated[bool, Field(description="Only those that sent a write")] = False
    latest: Annotated[bool, Field(description="The last page, whatever the offset")] = False
    find: Annotated[Position, Field(description="An action whose `position` is wanted")] = 0


class _Range(BaseModel):
    first: _Number = 1
    last: _Number | None = None


class _NewSkill(_Range, Body):
    name: str
    description: Annotated[str | None, Field(max_length=1024)] = None
    replace: bool = False


def _timeline(store: Store, asked: Asked) -> Json:
    """A session that has done nothing yet is not in the history, and has an empty one."""
    window = asked.query(_Window)
    shown = everything = timeline.listed(store, asked.id)
    if window.failed:
        shown = [each for each in shown if each.failed]
    if window.writes:
        senders = {each["action"] for each in store.writes(asked.id)}
        shown = [each for each in shown if each.id in senders]
    if window.q.strip():
        found = timeline.ids_holding(store, asked.id, window.q)
        shown = [each for each in shown if each.id in found]
    offset = max(len(shown) - window.limit, 0) if window.latest else window.offset
    rows = [(store.action(each.id), each.number) for each in shown[offset : offset + window.limit]]
    about = store.db.execute("SELECT * FROM sessions WHERE id = ?", (asked.id,)).fetchone()
    return {
        "session": about,
        "total": len(everything),
        "failed": sum(each.failed for each in everything),
        "matching": len(shown),
        "offset": offset,
        "position": next((at for at, each in enumerate(shown) if each.id == window.find), None),
        "entries": [timeline.summary(row, number) for row, number in rows if row],
    }


def _entry(store: Store, asked: Asked) -> Json:
    row, part = action_of(store, asked), asked.query(_Part)
    commands, count = timeline.commands_of(store, row, part.offset, part.limit)
    numbers = {each.id: each.number for each in timeline.listed(store, row["session"])}
    more = {"number": numbers.get(row["id"]), "commands": commands, "command_count": count}
    writes = [each for each in store.writes(row["session"]) if each["action"] == row["id"]]
    return export.public(row) | more | {"writes": writes[:_MOST_WRITES_SHOWN]}


def _ids(store: Store, session: str, wanted: _Range) -> tuple[int, int | None]:
    """The first and last row of a range, the commands of its last cell included."""
    entries = timeline.listed(store, session)
    last = min(wanted.last or len(entries), len(entries))
    if wanted.first > last:
        message = f"The range is empty. The session has the numbers 1 to {len(entries)}."
        raise Refusal(
            "invalid_argument", message, "Choose a first number that is not past the last."
        )
    return entries[wanted.first - 1].id, entries[last].id - 1 if last < len(entries) else None


def _notebook(store: Store, asked: Asked) -> Response:
    session = store.session_id(asked.id)
    text = "".join(export.notebook(store, session, *_ids(store, session, asked.query(_Range))))
    return Response(text, media_type="application/x-ipynb+json")


def _files(asked: Asked) -> Files:
    chosen = asked.service.settings
    return Files(chosen.workspace, [], chosen.skill_paths)


def _save_skill(store: Store, asked: Asked) -> Json:
    wanted, session, files = (
        parsed(_NewSkill, asked.body),
        store.session_id(asked.id),
        _files(asked),
    )
    folder.check_name(wanted.name)
    if files.to_save(f"skills/{wanted.name}").exists() and not wanted.replace:
        message = f"There is a skill {wanted.name} already."
        raise Refusal("invalid_argument", message, "Choose another name, or replace it.")
    recording = export.recording(store, session, *_ids(store, session, wanted))
    skill = compile_steps(files, recording, wanted.name, wanted.description)
    return {key: skill[key] for key in ("name", "path", "parameters", "warnings")}


def _skills(store: Store, asked: Asked) -> list[Json]:
    runs = timeline.skill_runs(store)
    return [
        each.model_dump(include={"name", "description", "parameters", "steps"})
        | {"runs": runs.get(each.name, [])}
        for each in folder.saved(_files(asked))
    ]


ENDPOINTS: list[Endpoint] = [
    with_store(
        "GET /history/sessions/{id}/timeline",
        "List a session's cells and steps, with their numbers.",
        _timeline,
        query=_Window,
    ),
    with_store(
        "GET /history/actions/{id}/commands", "Get a cell with its commands.", _entry, query=_Part
    ),
    with_store(
        "GET /history/sessions/{id}/notebook",
        "Get a range of them as a notebook.",
        _notebook,
        query=_Range,
        answers="application/x-ipynb+json",
    ),
    with_store(
        "POST /history/sessions/{id}/skill",
        "Save a range of them as a skill.",
        _save_skill,
        body=inlined_schema(_NewSkill),
    ),
    with_store("GET /skills", "List the skills and their latest runs.", _skills, answers="List"),
]
