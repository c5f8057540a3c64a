"""The thread that writes a session's history, so that no action waits for the disk."""

import base64
import contextlib
import json
import queue
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from tabkernel.errors import SessionError
from tabkernel.history.store import JSON_COLUMNS, MOMENTS, Store
from tabkernel.settings import Settings
from tabkernel_bridge.core.atomic import write_atomically

_MOST_WAITING = 1000
_BYTES_PER_ROW = 200
_PRUNINGS_PER_LIMIT = 20
_SECONDS_TO_GATHER = 0.15
_MOST_AT_ONCE = 50


@dataclass
class Entry:
    type: str
    started: float
    cell: "Entry | None" = None
    id: int | None = None  # Known once it has been written.


Job = tuple[Entry, dict[str, Any]] | Callable[[Store], None] | threading.Event


class Writer:
    def __init__(self, settings: Settings, name: str | None, redact: Callable[[Any], Any]) -> None:
        self.session_id = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self.fault: str | None = None
        self._settings = settings
        self._about = self.session_id, name, time.time()
        self._redact = redact
        self._jobs: queue.Queue[Job] = queue.Queue()
        self._store: Store | None = None
        self._urgent = threading.Event()
        self._unpruned_bytes = float("inf")
        if settings.history:
            threading.Thread(target=self._work, daemon=True).start()

    def write(self, entry: Entry, **columns: Any) -> None:
        """Add the entry, or add to it. `before` and `after` are screenshots, or None."""
        self._put((entry, columns))

    def write_sent(self, entries: list[tuple[Entry, dict[str, Any]]]) -> None:
        """Add writes to the account, or bring them up to date. An entry's `cell` has sent it."""
        self._put(partial(self._write_sent, entries))

    def _write_sent(self, entries: list[tuple[Entry, dict[str, Any]]], store: Store) -> None:
        with store.writing, store.db:
            store.db.execute("BEGIN IMMEDIATE")
            for entry, shown in entries:
                text = json.dumps(self._redact(shown), default=str)
                values = entry.id, self.session_id, entry.cell and entry.cell.id, text
                entry.id = store.db.execute(
                    "REPLACE INTO writes VALUES (?, ?, ?, ?)", values
                ).lastrowid

    def scrub(self) -> None:
        """A value has turned out to be a secret, and earlier rows may quote it."""
        self._put(self._scrub)

    def flush(self, seconds: float) -> None:
        if self._settings.history:
            self._jobs.put(written := threading.Event())
            self._urgent.set()
            written.wait(seconds)

    def _put(self, job: Job) -> None:
        if self._jobs.qsize() > _MOST_WAITING:
            self.fault = "the disk is too slow."
        elif self._settings.history:
            self._jobs.put(job)

    def _gathered(self) -> list[Job]:
        jobs = [self._jobs.get()]
        if self._jobs.qsize() < _MOST_AT_ONCE and not isinstance(jobs[0], threading.Event):
            self._urgent.wait(_SECONDS_TO_GATHER)  # Not while the reply is being made.
        self._urgent.clear()
        return jobs + [self._jobs.get() for _ in range(min(self._jobs.qsize(), _MOST_AT_ONCE))]

    def _work(self) -> None:
        while True:
            # Taking the lock costs more than writing a row, so rows share it.
            for are_rows, jobs in groupby(self._gathered(), lambda job: isinstance(job, tuple)):
                for work in [partial(self._write_all, [*jobs])] if are_rows else jobs:
                    if isinstance(work, threading.Event):
                        work.set()
                    elif callable(work):
                        with self._noting_faults():
                            self._store = self._store or Store(self._settings.session_dir)
                            work(self._store)
                            self._prune_if_due(self._store)

    @contextlib.contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except SessionError as error:
            self.fault = error.message
        except (OSError, sqlite3.Error) as error:
            self.fault = f"{error}."

    def _write_all(self, rows: list[Any], store: Store) -> None:
        with store.writing:
            for entry, columns in rows:
                with self._noting_faults():
                    self._write(store, entry, columns)

    def _prune_if_due(self, store: Store) -> None:
        settings = self._settings
        if self._unpruned_bytes > settings.history_mb * 2**20 / _PRUNINGS_PER_LIMIT:
            self._unpruned_bytes = 0
            store.prune(settings.history_days, settings.history_mb)

    def _encoded(self, columns: dict[str, Any]) -> dict[str, str]:
        return {
            name: json.dumps(self._redact(columns[name]), default=str)
            for name in JSON_COLUMNS
            if columns.get(name) is not None
        }

    def _write(self, store: Store, entry: Entry, columns: dict[str, Any]) -> None:
        texts = self._encoded(columns)
        size = _BYTES_PER_ROW + sum(map(len, texts.values()))
        values = texts | {k: columns[k] for k in ("success", "duration_ms") if k in columns}
        with store.db:
            store.db.execute("BEGIN IMMEDIATE")
            store.db.execute("INSERT OR IGNORE INTO sessions VALUES (?, ?, ?)", self._about)
            row_id = (
                entry.id
                or store.db.execute(
                    "INSERT INTO actions (session, cell, type, started) VALUES (?, ?, ?, ?)",
                    (self.session_id, entry.cell and entry.cell.id, entry.type, entry.started),
                ).lastrowid
            )
            for which in MOMENTS:
                if picture := columns.get(which):
                    values[which] = f"{self.session_id}-{row_id}-{which}.{picture.format}"
                    content = base64.b64decode(picture.data)
                    write_atomically(store.pictures / values[which], content)
                    size += len(content)
            assignments = "".join(f", {name} = :{name}" for name in values)
            store.db.execute(
                f"UPDATE actions SET bytes = bytes + :size{assignments} WHERE id = :id",
                values | {"size": size, "id": row_id},
            )
        entry.id = row_id
        self._unpruned_bytes += size

    def _scrub(self, store: Store) -> None:
        changes = [
            (row["id"], name, json.dumps(clean))
            for row in store.actions(self.session_id)
            for name in JSON_COLUMNS
            if (clean := self._redact(row[name])) != row[name]
        ]
        sent = store.db.execute(
            "SELECT id, entry FROM writes WHERE session = ?", (self.session_id,)
        )
        cleaned = [(json.dumps(self._redact(json.loads(row["entry"]))), row) for row in sent]
        rewritten = [(text, row["id"]) for text, row in cleaned if text != row["entry"]]
        if not (changes or rewritten):
            return
        with store.writing.acquire(timeout=-1):  # Giving up would leave the secret on disk.
            store.db.executemany("UPDATE writes SET entry = ? WHERE id = ?", rewritten)
            for row_id, name, text in changes:
                store.db.execute(f"UPDATE actions SET {name} = ? WHERE id = ?", (text, row_id))
            with contextlib.suppress(sqlite3.OperationalError):  # The log has the old text too.
                store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
