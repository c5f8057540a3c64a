"""Runs rows on workers, each of which is a session that gives every row a clean context."""

import asyncio
import contextlib
import hashlib
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tqdm import tqdm

from tabkernel.connect.client import SessionClient
from tabkernel.errors import SessionError
from tabkernel.protocol import Cell, CellReply
from tabkernel.skills.batch.results import Line, Results
from tabkernel.skills.batch.table import Row, Table
from tabkernel.skills.calling import check_code, replay_code
from tabkernel_bridge.core.errors import CodedError
from tabkernel_bridge.core.redaction import Redactor
from tabkernel_bridge.core.secrets import WITHHELD

# A browser and a session both grow a little with each page, so a worker gets new ones.
_ROWS_PER_SESSION = 100
_CLEAN_CONTEXT = """
used = [tab["id"] for tab in bridge.send("list_tabs") if "connected" not in tab]
bridge.send("create_browser_context")
for tab_id in used:
    bridge.send("close_tab", tab_id=tab_id)
"""
_CUT_SHORT = "An earlier run ended while this row was under way."


@dataclass(frozen=True)
class Task:
    skill: str
    name: str
    params: dict[str, str]
    secrets: dict[str, str]
    withheld: set[str]  # The parameters that are written to no file.
    timeout_ms: float


class Batch:
    def __init__(self, task: Task, table: Table, results: Results, retry: list[str]) -> None:
        self.counts = Counter[str]()
        self._task = task
        self._results = results
        self._check_same_job(next(iter(table)))
        self._bar = tqdm(total=table.count, unit="row", disable=None)
        self._pending = self._to_run(table, retry)
        self._put_back: list[tuple[str, Row]] = []

    async def run(self, workers: list[Callable[[], SessionClient]]) -> None:
        with self._bar:
            await asyncio.gather(*map(self._work, workers))
            self.counts["not run"] = len(self._put_back) + sum(1 for _ in self._pending)

    def _check_same_job(self, row: Row) -> None:
        """With another column or flag, every row that was done would look new."""
        now, earlier = self._public(row), self._results.earlier_params
        changed = earlier and (
            now.keys() ^ earlier.keys() or {n for n in self._task.params if now[n] != earlier[n]}
        )
        if changed:
            raise SessionError(
                "invalid_argument",
                f"The earlier results differ in the parameter {min(changed)}.",
                "Give it as before to resume, or choose another --out to run every row again.",
            )

    def _to_run(self, table: Table, retry: list[str]) -> Iterator[tuple[str, Row]]:
        """A row is known by its values, so the file may be sorted or added to between runs."""
        twins = Counter[str]()
        for row in table:
            told = [self._task.name, sorted(self._public(row).items())]
            values = hashlib.sha256(json.dumps(told).encode()).hexdigest()[:20]
            twins[values] += 1
            key = f"{values}-{twins[values]}"
            status = self._results.statuses.get(key)
            if key in self._results.cut_short:
                status = self._write(key, row, {"status": "unknown", "message": _CUT_SHORT})
            if status is None or status in retry:
                yield key, row
            else:
                self._count(status)

    def _next(self) -> tuple[str, Row] | None:
        return self._put_back.pop() if self._put_back else next(self._pending, None)

    async def _work(self, new_session: Callable[[], SessionClient]) -> None:
        """A worker that cannot get a browser leaves the rows to the others."""
        while job := self._next():
            try:
                async with new_session() as session:
                    for done in range(_ROWS_PER_SESSION):
                        try:
                            await self._prepare(session, job[1])
                        except CodedError:
                            if not done:
                                raise
                            break
                        taken, job = job, None
                        if not await self._replay(session, *taken) or not (job := self._next()):
                            break
            except CodedError as error:
                self._bar.write(f"A worker stopped. {error.message} {error.suggestion}", sys.stderr)
                return
            finally:
                self._put_back += [job] if job else []

    async def _prepare(self, session: SessionClient, row: Row) -> None:
        code = check_code(self._task.skill, self._task.params | row.values, self._task.secrets)
        cell = Cell(code=code + _CLEAN_CONTEXT, timeout_ms=180_000, audience="program")
        if not (reply := await session.request(cell)).ok:
            suggestion = reply.cause.suggestion if reply.cause else ""
            raise SessionError("action_error", reply.error_message, suggestion)

    async def _replay(self, session: SessionClient, key: str, row: Row) -> bool:
        """Returns whether the session can go on."""
        task = self._task
        code = replay_code(task.skill, task.params | row.values, task.secrets) + "_result"
        self._results.begin(key)
        try:
            cell = Cell(code=code, timeout_ms=task.timeout_ms, audience="program")
            outcome = _outcome(await session.request(cell))
        except CodedError as error:
            outcome = {"status": "unknown", "message": error.message}
        self._count(status := self._write(key, row, outcome))
        return status != "unknown"

    def _public(self, row: Row) -> dict[str, str]:
        given = self._task.params | row.values
        return {name: WITHHELD if name in self._task.withheld else given[name] for name in given}

    def _write(self, key: str, row: Row, outcome: Line) -> str:
        passwords, given = Redactor(), self._task.params | row.values
        for name in self._task.withheld & given.keys():
            passwords.learn(given[name], WITHHELD)
        status, told = str(outcome.pop("status")), passwords.redact(outcome, keys=False)
        about = {"row": row.number, "line": row.line, "status": status, "params": self._public(row)}
        self._results.end(about | told | {"key": key})
        if status != "ok":
            reason = told["message"].partition("\n")[0][:300]
            self._bar.write(f"Row {row.number} (line {row.line}) {status}: {reason}", sys.stderr)
        return status

    def _count(self, status: str) -> None:
        self.counts[status] += 1
        self._bar.update()


def _outcome(reply: CellReply) -> Line:
    if reply.ok:
        with contextlib.suppress(ValueError):
            return {"status": "ok", "result": json.loads(reply.value)}
        return {"status": "ok", "result": None, "message": "Its result was too large to keep."}
    # Nobody saw how a step ended if the cell was stopped, or the browser or its link was lost.
    cause = reply.cause
    is_lost = cause and (cause.code == "browser_closed" or cause.details.get("may_have_run"))
    is_known = reply.status == "error" and not is_lost
    return {"status": "failed" if is_known else "unknown", "message": reply.error_message}
