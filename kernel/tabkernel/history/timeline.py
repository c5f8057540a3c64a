"""A session's cells and steps as a person reviews them: numbered, searched and in full."""

from typing import Any, NamedTuple

from tabkernel.history.export import as_code, as_text, public
from tabkernel.history.store import ActionRow, Store

_SUMMARY_CHARACTERS = 160
_MOST_RUNS_READ = 2000
_RUNS_PER_SKILL = 5


class Listed(NamedTuple):
    """A cell, or a command that no cell made. They are numbered together, from 1."""

    number: int
    id: int
    failed: bool


def listed(store: Store, session: str) -> list[Listed]:
    rows = store.db.execute(
        "SELECT id, success = 0 AS failed FROM actions "
        "WHERE session = ? AND cell IS NULL ORDER BY id",
        (session,),
    )
    return [Listed(number, row["id"], bool(row["failed"])) for number, row in enumerate(rows, 1)]


def ids_holding(store: Store, session: str, words: str) -> set[int]:
    """Of those whose code, output or error has all the words, in any case."""
    wanted = words.casefold().split()
    rows = store.db.execute(
        "SELECT id, type, success, params, outcome FROM actions WHERE session = ? AND cell IS NULL",
        (session,),
    )
    texts = ((row["id"], f"{as_code(row)}\n{as_text(row)}".casefold()) for row in rows)
    return {row_id for row_id, text in texts if all(word in text for word in wanted)}


def summary(row: ActionRow, number: int) -> dict[str, Any]:
    about = {key: row[key] for key in ("id", "type", "success", "started", "duration_ms")}
    code = " ".join(as_code(row)[: 2 * _SUMMARY_CHARACTERS].split()) if row["params"] else ""
    return about | {"number": number, "summary": code[:_SUMMARY_CHARACTERS]}


def commands_of(
    store: Store, cell: ActionRow, offset: int, limit: int
) -> tuple[list[dict[str, Any]], int]:
    """Some of a cell's commands, and how many it has."""
    # They lie before the next cell, which spares a look at the rest of the session.
    where = """FROM actions WHERE session = :session AND id > :id AND cell = :id
        AND id < coalesce((SELECT min(id) FROM actions
            WHERE session = :session AND id > :id AND cell IS NULL), 1e18)"""
    values = {"session": cell["session"], "id": cell["id"], "offset": offset, "limit": limit}
    rows = store.db.execute(f"SELECT * {where} ORDER BY id LIMIT :limit OFFSET :offset", values)
    count = store.db.execute(f"SELECT count(*) AS count {where}", values).fetchone()["count"]
    return [*map(public, rows)], count


def skill_runs(store: Store) -> dict[str, list[dict[str, Any]]]:
    """The latest replays of each skill, newest first."""
    runs: dict[str, list[dict[str, Any]]] = {}
    rows = store.db.execute(
        "SELECT session, cell, started, success, outcome FROM actions "
        "WHERE type = 'load_skill' ORDER BY id DESC LIMIT ?",
        (_MOST_RUNS_READ,),
    )
    for row in rows:
        outcome = row.pop("outcome")
        if (
            "replayed" in outcome
            and len(runs.setdefault(outcome["replayed"], [])) < _RUNS_PER_SKILL
        ):
            runs[outcome["replayed"]].append(row | {"message": outcome.get("message", "")})
    return runs
