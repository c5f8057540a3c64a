"""Runs rows on workers, each of which is a session that gives every row a clean context."""

import asyncio
import hashlib
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tqdm import tqdm

from tabkernel.connect.client import SessionClient
from tabkernel.errors import SessionError
from tabkernel.protocol import Cell, CellReply
from tabkernel.skills.batch.results import Attempt, Results, Status
from tabkernel.skills.batch.table import Row, Table
from tabkernel.skills.calling import Ended, Invocation
from tabkernel_bridge.core.errors import CodedError
from tabkernel_bridge.core.redaction import Redactor
from tabkernel_bridge.core.secrets import WITHHELD

# A browser and a session both grow a little with each page, so a worker gets new ones.
_ROWS_PER_SESSION = 100
_NEW_TAB = """
used = [tab["id"] for tab in bridge.send("list_tabs") if "connected" not in tab]
{opening}
for tab_id in used:
    bridge.send("close_tab", tab_id=tab_id)
"""
_CLEAN_CONTEXT = _NEW_TAB.format(opening='bridge.send("create_browser_context")')
_SAME_LOGIN = _NEW_TAB.format(opening='bridge.send("create_tab")')
_MS_TO_PREPARE = 180_000
_CUT_SHORT = "An earlier run ended while this row was under way."


@dataclass(frozen=True)
class Task:
    call: Invocation  # With the parameters that hold for every row.
    name: str
    withheld: set[str]  # The parameters that are written to no file.
    timeout_ms: float
    login: Invocation | None = None

    def call_for(self, row: Row) -> Invocation:
        return replace(self.call, params=self.call.params | row.values)

    def screenshot_for(self, what: str) -> str:
        return time.strftime(f"failures/{self.name}-%Y%m%d-%H%M%S-{what}.png")


class Batch:
    def __init__(
        self,
        task: Task,
        table: Table,
        results: Results,
        retry: list[str],
        log: Callable[[str], None],
    ) -> None:
        self.started = 0
        self._columns = set(table.columns)
        self._log = log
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
            now.keys() ^ earlier.keys()
            or {n for n in self._task.call.params if now[n] != earlier[n]}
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
                            await self._prepare(session, is_first=not done)
                        except CodedError:
                            if not done:
                                raise
                            break
                        taken, job = job, None
                        if not await self._replay(session, *taken) or not (job := self._next()):
                            break
            except CodedError as error:
                self._tell(f"A worker stopped. {error.message} {error.suggestion}")
                return
            finally:
                self._put_back += [job] if job else []

    async def _prepare(self, session: SessionClient, is_first: bool) -> None:
        task = self._task
        # Only what holds for every row, since a row's own bad value fails just that row.
        given = task.call.params | dict.fromkeys(task.withheld & self._columns, "")
        code = replace(task.call, params=given).check_code() if is_first else ""
        await self._run(
            session, code + (_SAME_LOGIN if task.login and not is_first else _CLEAN_CONTEXT)
        )
        if task.login and is_first:
            await self._log_in(session, task.login)

    async def _run(self, session: SessionClient, code: str) -> CellReply:
        reply = await session.request(
            Cell(code=code, timeout_ms=_MS_TO_PREPARE, audience="program")
        )
        if not reply.ok:
            suggestion = reply.cause.suggestion if reply.cause else ""
            raise SessionError("action_error", reply.error_message, suggestion)
        return reply

    async def _log_in(self, session: SessionClient, login: Invocation) -> None:
        code = login.replay_code(self._task.screenshot_for("login")) + "_ended"
        if (ended := Ended.model_validate_json((await self._run(session, code)).value)).code:
            seen = f"See {ended.screenshot}" if ended.screenshot else ended.suggestion
            raise SessionError("action_error", f"The login failed. {ended.cause}", seen)

    async def _replay(self, session: SessionClient, key: str, row: Row) -> bool:
        """Returns whether the session can go on."""
        self._results.begin(key)
        self.started += 1
        outcome, login, can_go_on = await self._attempt(session, row), self._task.login, True
        # Sites show a lapsed login in many ways. Where nothing was sent, trying again does no harm.
        if login and outcome["status"] == "failed" and outcome["step"] and not outcome["submitted"]:
            try:
                await self._run(session, _CLEAN_CONTEXT)
                await self._log_in(session, login)
                outcome = await self._attempt(session, row)
            except CodedError:
                can_go_on = False
        self._count(status := self._write(key, row, outcome))
        return can_go_on and status != "unknown"

    async def _attempt(self, session: SessionClient, row: Row) -> Attempt:
        task = self._task
        code = task.call_for(row).replay_code(task.screenshot_for(f"line-{row.line}")) + "_ended"
        try:
            cell = Cell(code=code, timeout_ms=task.timeout_ms, audience="program")
            return _outcome(await session.request(cell))
        except CodedError as error:
            return {"status": "unknown", "message": error.message}

    def _public(self, row: Row) -> dict[str, str]:
        given = self._task.call_for(row).params
        return {name: WITHHELD if name in self._task.withheld else given[name] for name in given}

    def _tell(self, text: str) -> None:
        with self._bar.external_write_mode(sys.stderr):
            self._log(text)

    def _write(self, key: str, row: Row, outcome: Attempt) -> Status:
        passwords, given = Redactor(), self._task.call_for(row).params
        for name in self._task.withheld & given.keys():
            passwords.learn(given[name], WITHHELD)
        status = outcome["status"]
        told = passwords.redact({k: v for k, v in outcome.items() if k != "status"}, keys=False)
        about = {"row": row.number, "line": row.line, "status": status, "params": self._public(row)}
        self._results.end(about | told | {"key": key})
        if status != "ok":
            seen = f" See {told['screenshot']}" if told.get("screenshot") else ""
            self._tell(
                f"Row {row.number} (line {row.line}) {status}: {told['message'][:400]}{seen}"
            )
        return status

    def _count(self, status: str) -> None:
        self.counts[status] += 1
        self._bar.update()


def _outcome(reply: CellReply) -> Attempt:
    """Nobody saw how a step ended if the cell was stopped, or the browser or its link was lost."""
    if not reply.ok:
        return {"status": "unknown", "message": reply.error_message}
    try:
        ended = Ended.model_validate_json(reply.value)
    except ValueError:
        return {"status": "ok", "result": None, "message": "Its result was too large to keep."}
    if ended.result is not None:
        return {"status": "ok", "url": ended.result["url"], "result": ended.result}
    is_lost = ended.code == "browser_closed" or ended.may_have_run
    failure: Attempt = {
        "status": "unknown" if is_lost else "failed",
        "message": f"{ended.code}: {ended.cause}",
        "step": ended.step,
        "page_message": ended.page_message,
        "submitted": ended.submitted,
        "url": ended.url,
        "data": ended.data,
        "screenshot": ended.screenshot,
    }
    if ended.video:
        failure["video"] = ended.video
    return failure
