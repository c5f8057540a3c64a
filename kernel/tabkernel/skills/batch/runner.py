"""Runs a plan's rows on workers, and writes down how each one ended."""

import asyncio
import contextlib
import sys
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field

from tqdm import tqdm

from tabkernel.connect.client import SessionClient
from tabkernel.skills.batch.plan import Job, Plan
from tabkernel.skills.batch.results import Attempt, Results, Status
from tabkernel.skills.batch.stopping import Streak, is_refused_login, reason_of
from tabkernel.skills.batch.task import Task
from tabkernel.skills.batch.worker import LoginRefused, Logins, Worker
from tabkernel.skills.calling import Ended
from tabkernel_bridge.core.errors import CodedError
from tabkernel_bridge.core.redaction import Redactor
from tabkernel_bridge.core.secrets import WITHHELD

# A browser and a session both grow a little with each page, so a worker gets new ones.
_REPLAYS_PER_SESSION = 100
_SECONDS_FOR_A_LATE_SAVE = 30
_CUT_SHORT = "An earlier run ended while this row was under way."


@dataclass
class Tally:
    skipped: Counter[str]
    _run: dict[str, str] = field(default_factory=dict)
    _found: set[str] = field(default_factory=set)  # Done without being sent in this run.

    @property
    def run(self) -> Counter[str]:
        return Counter(self._run.values())

    @property
    def found(self) -> int:
        return len(self._found)

    @property
    def statuses(self) -> Counter[str]:
        return self.skipped + self.run + Counter(ok=self.found)

    def add(self, key: str, status: str, is_run: bool) -> bool:
        """Returns whether the row had not been counted yet."""
        is_new = key not in self._run
        if is_run or not is_new:
            self._run[key] = status
        elif status == "ok":
            self._found.add(key)
        else:
            self.skipped[status] += 1
        return is_new


class Batch:
    def __init__(
        self, task: Task, plan: Plan, results: Results, log: Callable[[str], None]
    ) -> None:
        self.tally = Tally(plan.skipped.copy())
        self._task, self._results, self._log = task, results, log
        self._bar = tqdm(
            total=len(plan.keys), initial=plan.skipped.total(), unit="row", disable=None
        )
        self._logins, self._streak = Logins(), Streak()
        self._is_stopped = False
        self._pending: deque[Job] = deque()
        self._later: deque[Job] = deque()  # To be looked for again when the others have run.
        self._attempts: dict[str, Attempt] = {}  # Of those.
        self._writers: dict[str, int] = {}  # The row that wrote each file.
        for job in plan.jobs:
            if job.is_open and not job.can_look and not job.may_send:
                self._write(job, {"status": "unknown", "message": _CUT_SHORT}, is_run=False)
            else:
                job.not_before += _SECONDS_FOR_A_LATE_SAVE
                self._pending.append(job)

    async def run(self, workers: list[Callable[[], SessionClient]]) -> None:
        with self._bar:
            await asyncio.gather(*map(self._work, workers))
            for job in [*self._pending, *self._later]:
                if attempt := self._attempts.get(job.key):
                    self._write(job, attempt)

    def _next(self) -> Job | None:
        queue = self._pending or self._later
        return queue.popleft() if queue and not self._is_stopped else None

    def _stop(self, why: str) -> None:
        if not self._is_stopped:
            self._is_stopped = True
            self._tell(why)

    async def _work(self, new_session: Callable[[], SessionClient]) -> None:
        """A worker that cannot get a browser leaves the rows to the others."""
        while job := self._next():
            worker = None
            try:
                async with new_session() as session:
                    worker = Worker(session, self._task, self._logins)
                    while job:
                        await self._do(worker, job)
                        is_spent = worker.is_broken or worker.replays >= _REPLAYS_PER_SESSION
                        job = None if is_spent else self._next()
            except LoginRefused as error:
                self._stop(f"{error.message} {error.suggestion}")
            except CodedError as error:
                if not (worker and worker.replays):
                    self._tell(f"A worker stopped. {error.message} {error.suggestion}")
                    return
            finally:
                self._pending.extendleft([job] if job else [])

    async def _do(self, worker: Worker, job: Job) -> None:
        """If it raises, the job is as it should be for another try."""
        if job.key in self._attempts or (job.is_in_doubt and job.can_look):
            is_missing = await self._settle(worker, job)
            if not (is_missing and job.may_send):
                return None
        elif job.can_look:
            ended = await self._attempt(worker, job, "look")
            if (found := _finding(ended)) is not False:
                self._write(job, _FOUND if found else _not_looked(ended, "failed"), not found)
                self._note_ending(ended, job)
                return None
        if self._is_stopped:
            return None
        ended = await self._attempt(worker, job, "run")
        outcome = _outcome(ended)
        self._note_files(job, ended.files)
        can_settle = outcome["status"] == "unknown" and job.can_look and not ended.may_be_twice
        self._write(job, outcome, is_quiet=can_settle)
        if can_settle:
            self._attempts[job.key], job.may_send = outcome, False
            job.not_before = time.time() + _SECONDS_FOR_A_LATE_SAVE * ended.may_come_late
            if worker.is_broken:
                self._pending.appendleft(job)
            elif await self._settle(worker, job) is False:
                return self._note_ending(Ended(result={}), job)
        return self._note_ending(ended, job)

    async def _settle(self, worker: Worker, job: Job) -> bool | None:
        """Look for a row that may have been saved. Returns whether it is missing, or None."""
        if job.is_put_off:
            await asyncio.sleep(job.not_before - time.time())
        worker.is_logged_in = False  # A page that hides its records from strangers would say no.
        is_early = not job.is_put_off and time.time() < job.not_before
        ended = await self._attempt(worker, job, "look")
        found, attempt = _finding(ended), self._attempts.get(job.key)
        if not found and (is_early or (found is None and not job.is_put_off)):
            job.is_put_off = True
            self._later.append(job)
            return None
        if found:
            self._write(job, _FOUND, is_run=False)
        elif found is None:
            earlier = attempt or {"status": "unknown", "message": _CUT_SHORT}
            message = f"{earlier['message']} {_not_looked(ended, 'unknown')['message']}"
            self._write(job, earlier | {"message": message}, is_run=False)
        elif attempt:
            message = f"The site does not have it. {attempt['message']}"
            self._write(job, attempt | {"status": "failed", "found": False, "message": message})
        return None if found is None else not found

    async def _attempt(self, worker: Worker, job: Job, mode: str) -> Ended:
        ended = await self._replay(worker, job, mode)
        if not (self._task.login and ended.code and ended.step) or worker.is_broken:
            return ended
        # Sites show a lapsed login in many ways. Where nothing was sent, trying again does no harm.
        is_harmless = not (ended.submitted or ended.may_have_run or ended.is_outage)
        # A link may change data too, and no write shows that.
        is_harmless &= not ended.has_pressed or ended.asks_for_login or ended.status == 401
        if is_harmless or (not ended.is_outage and reason_of(ended, job.row)):
            worker.is_logged_in = False
        if not is_harmless:
            return ended
        self._withdraw(job, mode)
        return await self._replay(worker, job, mode)

    async def _replay(self, worker: Worker, job: Job, mode: str) -> Ended:
        """A skill that logs in by itself runs alone, until its password has worked once."""
        logins = self._logins
        logs_in = not self._task.login and self._task.shares_a_password(job.row)
        await worker.prepare(job.row)
        async with contextlib.AsyncExitStack() as turn:
            if logs_in and not logins.has_worked:
                await turn.enter_async_context(logins.turn)
                if logins.has_worked:
                    await turn.aclose()
            if logins.refusal:
                raise logins.refusal
            if mode == "run" and not job.is_open:
                self._results.begin(job.key, self._task.public(job.row))
                job.is_open = job.is_fresh = True
            ended = await worker.replay(job.row, mode)
            is_out = ended.at_login or (ended.asks_for_login and not logins.has_worked)
            if logs_in and is_out and is_refused_login(ended):
                logins.refusal = LoginRefused(ended)
                if not ended.submitted:
                    self._withdraw(job, mode)
                    raise logins.refusal
            logins.has_worked |= (mode == "run" and not ended.code) or (
                ended.has_typed_secret and not is_out
            )
        return ended

    def _withdraw(self, job: Job, mode: str) -> None:
        if mode == "run" and job.is_fresh:
            self._results.withdraw(job.key)
            job.is_open = job.is_fresh = False

    def _note_ending(self, ended: Ended, job: Job) -> None:
        reason = None if ended.result is not None else reason_of(ended, job.row)
        if self._streak.is_too_long_after(reason) and self._pending:
            self._stop("Several rows in a row have failed alike, so the others are not run.")

    def _note_files(self, job: Job, paths: list[str]) -> None:
        for path in paths:
            if (first := self._writers.setdefault(path, job.row.number)) not in (0, job.row.number):
                self._writers[path] = 0
                self._tell(
                    f"Rows {first} and {job.row.number} both wrote {path}, so only the last row's "
                    "is kept. Give each row's file a name of its own."
                )

    def _tell(self, text: str) -> None:
        with self._bar.external_write_mode(sys.stderr):
            self._log(text)

    def _write(
        self, job: Job, outcome: Attempt, is_run: bool = True, is_quiet: bool = False
    ) -> None:
        row, task, passwords = job.row, self._task, Redactor()
        given, params = task.call_for(row).params, task.public(row)
        for name in task.withheld & given.keys():
            passwords.learn(given[name], WITHHELD)
        status = outcome["status"]
        told = passwords.redact({k: v for k, v in outcome.items() if k != "status"}, keys=False)
        about = {"row": row.number, "line": row.line, "status": status, "params": params}
        if not job.is_open:
            self._results.begin(job.key, params)
        self._results.end(about | told | {"key": job.key})
        job.is_open = job.is_fresh = False
        self._bar.update(self.tally.add(job.key, status, is_run))
        if status != "ok" and not is_quiet:
            seen = f" See {told['screenshot']}" if told.get("screenshot") else ""
            self._tell(
                f"Row {row.number} (line {row.line}) {status}: {told['message'][:600]}{seen}"
            )


_FOUND: Attempt = {"status": "ok", "result": None, "found": True}


def _finding(ended: Ended) -> bool | None:
    said = (ended.result or {}).get("result")
    return None if said is None else bool(said)


def _not_looked(ended: Ended, status: Status) -> Attempt:
    outcome: Attempt = {
        "status": status,
        "message": f"done could not tell if it is there. {ended.cause}",
    }
    return outcome | {"submitted": False, "screenshot": ended.screenshot}


def _outcome(ended: Ended) -> Attempt:
    if ended.result is not None:
        if ended.result.get("is_too_large"):
            message = "Its result was too large to keep."
            return {"status": "ok", "url": ended.result["url"], "result": None, "message": message}
        return {"status": "ok", "url": ended.result["url"], "result": ended.result}
    if not ended.code:
        return {"status": "unknown", "message": ended.message}
    failure: Attempt = {
        "status": "unknown" if ended.may_have_run or ended.code == "browser_closed" else "failed",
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
    if ended.may_be_twice:
        failure["may_be_twice"] = True
    return failure
