"""Decides which rows a run sends, from the file and the earlier results."""

import re
import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import product

from tabkernel.errors import SessionError
from tabkernel.skills.batch import format_1
from tabkernel.skills.batch.columns import MARKS
from tabkernel.skills.batch.identity import Matching, Meaning, Params, meanings
from tabkernel.skills.batch.results import Entry, Results
from tabkernel.skills.batch.table import Row, Table
from tabkernel.skills.batch.task import Task
from tabkernel.skills.dates import ORDERS
from tabkernel.skills.parameters import converted

_CHOOSE = (
    "Add --resume to skip the rows that are finished, or --new-run to put the results aside and "
    "run every row. No row was run."
)


@dataclass
class Job:
    key: str
    row: Row
    can_look: bool  # The skill can tell whether the site has this very row.
    is_in_doubt: bool = False  # An earlier attempt may have saved it.
    is_open: bool = False  # It has been started, and has no result for that.
    is_fresh: bool = False  # That start was in this run.
    is_put_off: bool = False
    may_send: bool = True
    not_before: float = 0  # Until then a write that got no answer may still be saved.


@dataclass
class Plan:
    keys: list[str]
    jobs: list[Job] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def _stop(message: str, remedy: str = _CHOOSE) -> SessionError:
    return SessionError("invalid_argument", message, remedy)


def _earlier(task: Task, results: Results) -> tuple[list[Entry], bool]:
    """The entries of this job, and whether this skill made them."""
    entries = [each for each in results.entries.values() if each.status or each.is_cut_short]
    name = task.manifest.name

    def is_others(each: Entry) -> bool:
        old = each.format == 1 and each.params
        return bool(old and not each.key.startswith(format_1.hash_of(name, old)))

    own = [each for each in entries if not is_others(each)]
    if any(each.format == 1 and each.params for each in own):
        entries = own  # Format 1 could hold the rows of several skills.
    return entries, not entries or (results.skill == name if results.skill else own == entries)


def _params_of(entry: Entry, task: Task, names: Collection[str]) -> Params:
    """A parameter that was left out had its default, and is now often given."""
    params = dict(entry.params or {})
    for name in names:
        parameter, flag = task.manifest.parameters[name], task.call.params.get(name)
        if name not in params and parameter.default is not None:
            is_same = flag is not None and converted(name, parameter, flag) == parameter.default
            params[name] = str(flag if is_same else parameter.default)
    return params


def _check_same_flags(task: Task, now: Params, earlier: Params) -> None:
    """With another column or flag, every row that was done would look new."""
    flags = task.call.params.keys() & earlier.keys()
    if changed := now.keys() ^ earlier.keys() or {n for n in flags if now[n] != earlier[n]}:
        was = f", which was {earlier[min(changed)]!r}" if min(changed) in earlier else ""
        raise _stop(
            f"The earlier results differ in the parameter {min(changed)}{was}.",
            "Give it as before to resume, or add --new-run to run every row again.",
        )


def _pair_format_1(task: Task, table: Table, old: list[Entry], matching: Matching) -> None:
    """Its keys hold values as they were read then, and only those that were given."""
    marked = [(each.key.partition("-")[0], each) for each in old]
    flags = [{*task.call.params}, set[str](), *({*each.params} for each in old if each.params)]
    for kept in {frozenset(each & task.call.params.keys()) for each in flags}:
        hashes = []
        for row in table.rows:
            cells = [*row.cells, *[""] * len(table.header)]
            texts = {name: format_1.text_of(cells[at]) for name, at in table.columns.items()}
            public = task.public(Row(row.number, row.line, texts, row.cells))
            given = {name: text for name, text in public.items() if name in texts or name in kept}
            hashes.append(format_1.hash_of(task.manifest.name, given))
        matching.pair(hashes, marked)


def _matching(task: Task, table: Table, entries: list[Entry], meant: list[Meaning]) -> Matching:
    given, matching = [*map(task.public, table.rows)], Matching(len(table.rows))
    known = [each for each in entries if each.params is not None]
    earlier = [_params_of(each, task, given[0]) for each in known]
    if earlier:
        _check_same_flags(task, given[0], earlier[0])
    if old := [each for each in entries if each.format == 1]:
        _pair_format_1(task, table, old, matching)
    matching.pair(
        [frozenset(each.items()) for each in given],
        [(frozenset(each.items()), entry) for each, entry in zip(earlier, known, strict=True)],
    )
    matching.pair(meant, [*zip(meanings(earlier), known, strict=True)])
    for guess in product(ORDERS, MARKS):  # For what its own column leaves ambiguous.
        if not all(matching.entries) and len([*filter(None, matching.entries)]) < len(known):
            marked = [*zip(meanings(earlier, *guess), known, strict=True)]
            matching.pair(meanings(given, *guess), marked)
    return matching


def _check_same_file(results: Results, entries: list[Entry], keys: list[str]) -> None:
    # Format 1 kept no list of a run's rows. Of the results for one line, the last is that run's.
    before = {*(results.planned or {e.line or e.key: e.key for e in entries}.values())}
    gone = before - {*keys}
    left = sum(each.may_be_on_site and each.key in gone for each in entries)
    if left and (come := len({*keys} - before)):
        raise _stop(
            f"Since the last run, {left} finished row{'s have' if left > 1 else ' has'} left the "
            f"file and {come} other{'s have' if come > 1 else ' has'} come. It may be a new "
            "job, or a finished row may have been edited."
        )


def _check_zeros(table: Table, paired: list[Entry | None]) -> None:
    """A spreadsheet that has done this to finished rows has done it to the others too."""
    for row, entry in zip(table.rows, paired, strict=True):
        for name, was in (entry.params or {}).items() if entry else ():
            now = row.values.get(name, was)
            if re.fullmatch(r"[0+]\d+", was) and now != was and now == was.lstrip("+0"):
                raise _stop(
                    f"In line {row.line}, {name} was {was} and is now {now}. A spreadsheet drops "
                    "such first characters when it saves a CSV file.",
                    "Put the column right, or add --resume to run the other rows as they are.",
                )


def plan_for(
    task: Task, table: Table, results: Results, retry: Collection[str], intent: str | None
) -> Plan:
    """`intent` is "resume", "new" or None. Raises where the user has to say which."""
    meant = meanings([*map(task.public, table.rows)])
    entries, is_same_skill = _earlier(task, results)
    if intent == "new":
        matching = Matching(len(table.rows))
        keys = matching.keys(meant, lambda _: False)
        _check_has_ended(results, entries, keys)
    else:
        matching = _matching(task, table, entries, meant)
        keys = matching.keys(meant, {each.key for each in entries}.__contains__)
    asked = [tuple(e for e in each if e[0] in task.manifest.done_parameters) for each in meant]
    plan, twins = Plan(keys), Counter(asked)  # `done` cannot tell these apart.
    for row, key, entry, meaning in zip(table.rows, keys, matching.entries, asked, strict=True):
        can_look = bool(task.manifest.done) and twins[meaning] == 1
        job = Job(key, row, can_look and not (entry and entry.may_be_twice))
        if entry and (entry.is_cut_short or entry.status == "unknown"):
            job.is_in_doubt, job.is_open = True, entry.is_cut_short
            job.may_send = job.can_look or "unknown" in retry
            job.not_before = time.time() if job.is_open else results.changed_at
        is_due = job.is_open or (job.is_in_doubt and job.may_send)
        if entry and entry.status and not (is_due or entry.status in retry):
            plan.skipped[entry.status] += 1
        else:
            plan.jobs.append(job)
    if not intent:
        if not is_same_skill:
            raise _stop(f"The earlier results are from {results.skill or 'another skill'}.")
        _check_same_file(results, entries, keys)
        if plan.jobs:
            _check_zeros(table, matching.entries)
    return plan


def _check_has_ended(results: Results, entries: list[Entry], keys: list[str]) -> None:
    """After a crash, people repeat the command as it was."""
    is_under_way = len(entries) < len(keys) or any(each.is_cut_short for each in entries)
    has_sent = any(each.may_be_on_site for each in entries)
    if {*keys} == {*(results.planned or ())} and is_under_way and has_sent:
        raise _stop(
            "The last run of these same rows stopped before its end.",
            "Leave out --new-run to go on with it, or delete its results to send every row again.",
        )
