"""`tabkernel replay --rows`: problems on stderr, and a summary on stdout."""

import argparse
import asyncio
import contextlib
import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from tabkernel import settings
from tabkernel.cli import skill_places
from tabkernel.cli.progress import REFUSED, STOPPED, log
from tabkernel.cli.rehearsal import rehearse
from tabkernel.connect.choice import gateway_client
from tabkernel.connect.client import SessionClient
from tabkernel.connect.local import PrivateClient
from tabkernel.skills.batch.plan import Plan, plan_for
from tabkernel.skills.batch.results import Results
from tabkernel.skills.batch.runner import Batch
from tabkernel.skills.batch.sheets import is_excel
from tabkernel.skills.batch.table import Choices, Row, Table
from tabkernel.skills.batch.task import Task
from tabkernel.skills.calling import Invocation
from tabkernel.skills.folder import Manifest
from tabkernel.skills.parameters import converted, refusal
from tabkernel.untrusted_text import printable
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import WITHHELD

_MOST_WORKERS = 256
_ROWS_SHOWN = 5
_ADVICE = {
    "failed": "--retry failed runs the failed rows again, from their first step.",
    "unknown": "Look at the site for the unknown rows. --retry unknown runs them again.",
}


def _table(arguments: argparse.Namespace, task: Task) -> Table:
    given, manifest = task.call.params | task.call.secrets, task.manifest
    choices = Choices(
        arguments.sheet,
        {*arguments.skip_line},
        {*arguments.keep_line},
        arguments.encoding,
        arguments.date_order,
        arguments.decimal_mark,
    )
    table = Table(Path(arguments.rows), manifest, choices)
    if twice := table.columns.keys() & given:
        raise refusal(f"{min(twice)} is both a column and a flag.", "Remove one of them.")
    defaults = table.check_covers(given)
    for note, names in ("Columns not used", table.unused), ("Left at their defaults", defaults):
        if names:
            log(f"{note}: {', '.join(names)}")
    encoding = table.reading.encoding
    if encoding and not (arguments.encoding or encoding.startswith("utf")):
        texts = (text for row in table.rows for text in task.public(row).values())
        if sample := next((text for text in texts if not text.isascii()), None):
            log(f"Read as {encoding}, which gives {sample[:60]!r}. --encoding names another.")
    return table


def _remark_on(row: Row, manifest: Manifest) -> tuple[dict[str, object], str]:
    """Its values as the skill gets them, and what is wrong with them."""
    values: dict[str, object] = {}
    empty = []
    for name, text in row.values.items():
        parameter = manifest.parameters[name]
        try:
            values[name] = WITHHELD if parameter.secret else converted(name, parameter, text)
        except BrowserError as error:
            return {}, f" will fail: {error.message}"
        if not text and parameter.type != "boolean" and (parameter.required or parameter.default):
            empty.append(name)
    return values, f" has no {' and no '.join(empty)}, which the recording had" * bool(empty)


def _show_reading(table: Table, manifest: Manifest) -> int:
    reading, count, faults = table.reading, len(table.rows), 0
    how = reading.name + f" and encoding {reading.encoding}" * bool(reading.encoding)
    print(printable(f"{count} rows, by {how}, under the header in line {table.header_line}"))
    for name, place in table.columns.items():
        print(printable(f"  {name} is the column {table.header[place].strip()!r}"))
    for row in table.rows:
        values, remark = _remark_on(row, manifest)
        faults += not values
        if remark or row.number <= _ROWS_SHOWN or row.number > count - _ROWS_SHOWN:
            shown = f": {json.dumps(values, ensure_ascii=False)}" * bool(values)
            print(printable(f"Line {row.line}{remark}{shown}"))
        elif row.number == _ROWS_SHOWN + 1:
            print("...")
    return REFUSED * bool(faults)


def _places(arguments: argparse.Namespace) -> tuple[Path, Path]:
    """Where the results are shown, and where they are kept."""
    out = Path(arguments.out or Path(arguments.rows).with_suffix(".results.jsonl"))
    if out.resolve() == Path(arguments.rows).resolve():
        raise refusal("--out would replace the rows.", "Choose another file.")
    journal = out.with_name(f"{out.name}.jsonl") if is_excel(out) else out
    if journal != out and out.exists() and not journal.exists():
        raise refusal(f"{out} is there, and is not from a replay.", "Choose another --out.")
    return out, journal


def _plan(arguments: argparse.Namespace, task: Task, table: Table, results: Results) -> Plan:
    intent = "new" if arguments.new_run else "resume" if arguments.resume else None
    return plan_for(task, table, results, arguments.retry, intent)


def _counted(what: str, statuses: Counter[str]) -> str:
    each = ", ".join(f"{n} {status}" for status, n in sorted(statuses.items(), key=_ok_first) if n)
    return f"{statuses.total()} {what}" + f" ({each})" * bool(each)


def _ok_first(pair: tuple[str, int]) -> tuple[bool, str]:
    return pair[0] != "ok", pair[0]


def _summary(batch: Batch, count: int) -> str:
    parts = [_counted("run now", batch.tally.run), _counted("skipped", batch.tally.skipped)]
    if found := batch.tally.found:
        parts.append(f"{found} found on the site already")
    if left := count - batch.tally.statuses.total():
        parts.append(f"{left} not run")
    return ", ".join(parts)


def replay_rows(
    arguments: argparse.Namespace, call: Invocation, manifest: Manifest, login: Invocation | None
) -> int:
    if arguments.session or not 0 < arguments.workers <= _MOST_WORKERS:
        message = (
            f"Rows run in sessions of their own, with no -s, and 1 to {_MOST_WORKERS} --workers."
        )
        raise refusal(message)
    task = Task(call, manifest, skill_places.read(arguments.skill)[2], arguments.timeout, login)
    table, (out, journal) = _table(arguments, task), _places(arguments)
    count = len(table.rows)
    if arguments.dry_run:
        status = _show_reading(table, manifest)
        if journal.exists():
            with contextlib.closing(Results(journal)) as results:
                plan = _plan(arguments, task, table, results)
            print(f"{len(plan.jobs)} would run, {_counted('would be skipped', plan.skipped)}")
        return status
    if arguments.rehearse:
        calls: dict[int | None, Invocation] = {row.line: task.call_for(row) for row in table.rows}
        return asyncio.run(rehearse(arguments, login, calls))
    places: list[Callable[[], SessionClient]]
    places = [partial(gateway_client, url) for url in settings.gateways()]
    workers = [*islice(cycle(places or [PrivateClient]), max(arguments.workers, len(places)))]
    go_on = "The same command" + " without --new-run" * arguments.new_run + " goes on"
    with contextlib.closing(Results(journal)) as results:
        plan = _plan(arguments, task, table, results)
        if arguments.new_run and results.entries:
            log(f"The earlier results are kept as {results.put_aside()}")
        results.note_plan(manifest.name, plan.keys)
        batch = Batch(task, plan, results, log)
        try:
            asyncio.run(batch.run(workers))
        except KeyboardInterrupt:
            log(f"Stopped with {_summary(batch, count)}. See {out}")
            log(f"{go_on}, and reports the rows that were cut short.")
            raise
        finally:
            if journal != out:
                _write_excel(out, results)
    statuses = batch.tally.statuses
    for status_name, advice in _ADVICE.items():
        if statuses[status_name]:
            log(advice)
    if statuses.total() < count:
        log(f"{go_on} with the rows that were not run.")
    print(f"{_summary(batch, count)}. See {out}")
    if statuses["ok"] == count:
        return 0
    return REFUSED if statuses.total() < count and not batch.tally.run else STOPPED


def _write_excel(out: Path, results: Results) -> None:
    from tabkernel.skills.batch.results_workbook import write_workbook

    try:
        write_workbook(out, results.latest())
    except OSError as error:
        log(f"{out} cannot be written: {error.strerror}. Close it, and run the same command again.")
