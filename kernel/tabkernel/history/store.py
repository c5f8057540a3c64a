"""The history's folder: history.db, and pictures/. Several processes may use it at once."""

import contextlib
import json
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Final, Literal, TypedDict

from filelock import FileLock

from tabkernel.errors import SessionError
from tabkernel.state.files import private_folder

Moment = Literal["before", "after"]
MOMENTS: tuple[Moment, ...] = ("before", "after")
FORMAT = 1
JSON_COLUMNS: Final = ("params", "outcome", "events", "steps")
_SCHEMA = f"""
    PRAGMA auto_vacuum = INCREMENTAL;
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, name TEXT, started REAL NOT NULL);
    CREATE TABLE IF NOT EXISTS actions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        cell INTEGER,
        type TEXT NOT NULL,
        started REAL NOT NULL,
        duration_ms REAL,
        success INTEGER,
        bytes INTEGER NOT NULL DEFAULT 0,
        before TEXT,
        after TEXT,
        params TEXT,
        outcome TEXT,
        events TEXT,
        steps TEXT
    );
    CREATE INDEX IF NOT EXISTS actions_by_session ON actions (session, id);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
# Earlier releases of this format ignore it.
_WRITES = """
    CREATE TABLE IF NOT EXISTS writes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, action INTEGER, entry TEXT
    );
    CREATE INDEX IF NOT EXISTS writes_by_session ON writes (session, id);
"""
_SECONDS_FOR_LOCK = 5


class SessionRow(TypedDict):
    id: str
    name: str | None
    started: float
    actions: int
    failed: int
    skill: str | None  # The last that it replayed.


class ActionRow(TypedDict):
    """A cell or a command. While it runs, all that follows `bytes` is None."""

    id: int
    session: str
    cell: int | None
    type: str
    started: float
    bytes: int
    duration_ms: float | None
    success: bool | None
    before: str | None  # The name of a file in pictures/.
    after: str | None
    params: dict[str, Any] | None
    outcome: Any
    events: list[Any] | None
    steps: list[Any] | None


def _decoded(cursor: sqlite3.Cursor, values: tuple[Any, ...]) -> dict[str, Any]:
    row = {column[0]: value for column, value in zip(cursor.description, values, strict=True)}
    if row.get("success") is not None:
        row["success"] = bool(row["success"])
    return row | {name: json.loads(row[name]) for name in JSON_COLUMNS if row.get(name)}


class Store:
    def __init__(self, folder: Path) -> None:
        file = folder / "history.db"
        try:
            self.pictures = private_folder(private_folder(folder) / "pictures")
            if not file.exists():
                file.touch(0o600)
            # SQLite before 3.51.3 can corrupt a WAL database if one process writes while another
            # checkpoints. Any write may checkpoint, so whoever writes holds this.
            self.writing = FileLock(folder / "history.lock", _SECONDS_FOR_LOCK, mode=0o600)
            self.db = sqlite3.connect(file, timeout=_SECONDS_FOR_LOCK, isolation_level=None)
            format = self.db.execute("PRAGMA user_version").fetchone()[0]
            if format > FORMAT:
                self.db.close()
                raise SessionError("unsupported", f"{file} is from a newer tabkernel.", "Upgrade.")
            if not format:
                with self.writing:
                    self.db.executescript(_SCHEMA)
            if not self.db.execute("PRAGMA table_info(writes)").fetchall():
                with self.writing:
                    self.db.executescript(_WRITES)
            self.db.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = 64"
            )
        except (OSError, sqlite3.Error) as error:
            raise SessionError(
                "action_error",
                f"The history {file} cannot be opened: {error}.",
                "Free some space, move a damaged file away, or choose a folder with --session-dir.",
            ) from None
        self.db.row_factory = _decoded

    def close(self) -> None:
        self.db.close()

    def sessions(self, limit: int, offset: int = 0) -> list[SessionRow]:
        """The newest first."""
        return self.db.execute(
            """SELECT sessions.*,
                (SELECT count(*) FROM actions WHERE session = sessions.id) AS actions,
                (SELECT count(*) FROM actions WHERE session = sessions.id AND success = 0)
                    AS failed,
                (SELECT json_extract(outcome, '$.replayed') FROM actions
                    WHERE session = sessions.id AND type = 'load_skill'
                    ORDER BY id DESC LIMIT 1) AS skill
            FROM sessions ORDER BY started DESC LIMIT ? OFFSET ?""",
            (limit, offset),
        ).fetchall()

    def session_id(self, given: str | None) -> str:
        """By its id, or the latest of that name, or with None the latest of all."""
        found = self.db.execute(
            """SELECT id FROM sessions WHERE :given IS NULL OR id = :given OR name = lower(:given)
            ORDER BY started DESC LIMIT 1""",
            {"given": given},
        ).fetchone()
        if not found:
            what = f"no session {given[:80]!r}" if given else "nothing"
            suggestion = "`tabkernel history list` shows what it has."
            raise SessionError("invalid_argument", f"The history has {what}.", suggestion)
        return str(found["id"])

    def actions(
        self, session: str | None, after: int = 0, limit: int = -1, with_events: bool = False
    ) -> Iterable[ActionRow]:
        """The oldest first. A cell comes before its commands, whose `cell` is its id."""
        where = "id > :after" + " AND session = :session" * bool(session)
        where += " AND events != '[]'" * with_events
        return self.db.execute(
            f"SELECT * FROM actions WHERE {where} ORDER BY id LIMIT :limit",
            {"after": after, "session": session, "limit": limit},
        )

    def writes(self, session: str) -> list[dict[str, Any]]:
        """Each with the `id` of its row, and the `action`, a cell or command, that sent it."""
        rows = self.db.execute("SELECT * FROM writes WHERE session = ? ORDER BY id", (session,))
        return [{"id": e["id"], "action": e["action"], **json.loads(e["entry"])} for e in rows]

    def action(self, action_id: int) -> ActionRow | None:
        return next(self.db.execute("SELECT * FROM actions WHERE id = ?", (action_id,)), None)

    def picture(self, row: ActionRow, which: Moment) -> tuple[bytes, str] | None:
        """Its content and its media type."""
        with contextlib.suppress(OSError):
            if name := row[which]:
                file = self.pictures / Path(name).name
                return file.read_bytes(), f"image/{file.suffix[1:]}"
        return None

    def prune(self, days: float, megabytes: float) -> int:
        """Remove what is older, then the oldest of what does not fit. Returns how many went."""
        last = self.db.execute(
            """SELECT max(id) AS id FROM
                (SELECT id, started, sum(bytes) OVER (ORDER BY id DESC) AS total FROM actions)
            WHERE started < ? OR total > ?""",
            (time.time() - days * 86_400, megabytes * 2**20),
        ).fetchone()["id"]
        if last is None:
            return 0
        pictured = (
            "SELECT before, after FROM actions WHERE id <= ? AND coalesce(before, after) > ''"
        )
        for row in self.db.execute(pictured, (last,)):
            for name in filter(None, row.values()):
                (self.pictures / Path(name).name).unlink(missing_ok=True)
        with self.writing:
            removed = self.db.execute("DELETE FROM actions WHERE id <= ?", (last,)).rowcount
            self.db.execute("DELETE FROM writes WHERE coalesce(action, 0) <= ?", (last,))
            self.db.executescript(
                """DELETE FROM sessions WHERE id NOT IN (SELECT session FROM actions);
                PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)"""
            )
        return removed
