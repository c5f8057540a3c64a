"""`tabkernel replay`: progress on stderr, and the result as JSON on stdout."""

import argparse
import asyncio
import contextlib
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from tabkernel import settings
from tabkernel.cli import skill_places
from tabkernel.connect.choice import gateway_client, session_client
from tabkernel.connect.client import SessionClient
from tabkernel.connect.local import PrivateClient
from tabkernel.framing import JupyterMessage
from tabkernel.protocol import Cell
from tabkernel.skills.batch.results import Results
from tabkernel.skills.batch.runner import Batch, Task
from tabkernel.skills.batch.sheets import is_excel
from tabkernel.skills.batch.table import Table
from tabkernel.skills.calling import Ended, Invocation
from tabkernel.skills.folder import Manifest
from tabkernel.skills.parameters import converted, names_for, refusal, spellings
from tabkernel.untrusted_text import printable
from tabkernel_bridge.core.errors import BrowserError, CodedError
from tabkernel_bridge.core.secrets import WITHHELD

STOPPED, REFUSED = 1, 2
_MOST_WORKERS = 256
_ROWS_SHOWN = 5
_ROW_FLAGS = ("out", "retry", "sheet", "skip_line", "keep_line", "dry_run")
_ADVICE = {
    "failed": "--retry failed runs the failed rows again, from their first step.",
    "unknown": "Look at the site for the unknown rows. --retry unknown runs them again.",
    "not run": "The same command goes on with the rows that were not run.",
}


def _log(text: str) -> None:
    """Without a terminal, as from cron, each line has its time."""
    stamp = "" if sys.stderr.isatty() else time.strftime("%Y-%m-%d %H:%M:%S ")
    for line in printable(text).splitlines():
        print(stamp + line, file=sys.stderr, flush=True)


def _prepared(skill: str, given: Invocation, columns: bool) -> tuple[Invocation, Manifest]:
    """The call of this skill, with those of the given values that it takes."""
    place, manifest, _ = skill_places.read(skill)
    known = spellings(manifest)
    params, secrets = (
        {name: each[key] for name, key in names_for(manifest, each.keys() & known).items()}
        for each in (given.params, given.secrets)
    )
    for name, each in manifest.parameters.items():
        if each.required and name not in params | secrets and not columns:
            flag = f"--secret {name}=SECRET" if each.secret else f"--param {name}=VALUE"
            raise refusal(f"The skill {manifest.name} needs the parameter {name}.", f"Add {flag}.")
    call = Invocation(skill_places.in_workspace(place), params, secrets, settings.load().video)
    return call, manifest


def _calls(arguments: argparse.Namespace) -> tuple[Invocation, Manifest, Invocation | None]:
    given = Invocation(arguments.skill, dict(arguments.param), dict(arguments.secret))
    login, taken = None, dict[str, str]()
    if arguments.login:
        login, manifest = _prepared(arguments.login, given, columns=False)
        taken = spellings(manifest)
    manifest = skill_places.read(arguments.skill)[1]
    names_for(manifest, (given.params | given.secrets).keys() - taken.keys())
    return *_prepared(arguments.skill, given, bool(arguments.rows)), login


def _table(arguments: argparse.Namespace, call: Invocation, manifest: Manifest) -> Table:
    parameters, given = manifest.parameters, call.params | call.secrets
    lines = arguments.skip_line, arguments.keep_line
    table = Table(Path(arguments.rows), spellings(manifest), arguments.sheet, *lines)
    if twice := table.columns.keys() & given:
        raise refusal(f"{min(twice)} is both a column and a flag.", "Remove one of them.")
    open_ones = [name for name in parameters if name not in given | table.columns]
    table.check_covers([name for name in open_ones if parameters[name].required], open_ones)
    for note, names in ("Columns not used", table.unused), ("Left as recorded", open_ones):
        if names:
            _log(f"{note}: {', '.join(names)}")
    return table


def _show_reading(table: Table, manifest: Manifest) -> int:
    print(
        f"{table.count} rows, by {table.reading.name}, under the header in line {table.header_line}"
    )
    for name, place in table.columns.items():
        print(printable(f"  {name} is the column {table.header[place].strip()!r}"))
    faults = 0
    for row in table:
        values, fault = {}, ""
        for name, text in row.values.items():
            parameter = manifest.parameters[name]
            try:
                values[name] = WITHHELD if parameter.secret else converted(name, parameter, text)
            except BrowserError as error:
                fault = f" will fail: {error.message}"
        faults += bool(fault)
        if fault or row.number <= _ROWS_SHOWN or row.number > table.count - _ROWS_SHOWN:
            print(
                printable(
                    f"Line {row.line}{fault or ': ' + json.dumps(values, ensure_ascii=False)}"
                )
            )
        elif row.number == _ROWS_SHOWN + 1:
            print("...")
    return REFUSED * bool(faults)


def _replay_rows(arguments: argparse.Namespace) -> int:
    if arguments.session or not 0 < arguments.workers <= _MOST_WORKERS:
        message = (
            f"Rows run in sessions of their own, with no -s, and 1 to {_MOST_WORKERS} --workers."
        )
        raise refusal(message)
    call, manifest, login = _calls(arguments)
    table = _table(arguments, call, manifest)
    if arguments.dry_run:
        return _show_reading(table, manifest)
    withheld = {name for name, each in manifest.parameters.items() if each.secret}
    task = Task(call, manifest.name, withheld, arguments.timeout, login)
    places: list[Callable[[], SessionClient]]
    places = [partial(gateway_client, url) for url in settings.gateways()]
    workers = [*islice(cycle(places or [PrivateClient]), max(arguments.workers, len(places)))]
    out = Path(arguments.out or Path(arguments.rows).with_suffix(".results.jsonl"))
    if out.resolve() == Path(arguments.rows).resolve():
        raise refusal("--out would replace the rows.", "Choose another file.")
    journal = out.with_name(f"{out.name}.jsonl") if is_excel(out) else out
    if journal != out and out.exists() and not journal.exists():
        raise refusal(f"{out} is there, and is not from a replay.", "Choose another --out.")
    with contextlib.closing(Results(journal)) as results:
        batch = Batch(task, table, results, arguments.retry, _log)
        try:
            asyncio.run(batch.run(workers))
        except KeyboardInterrupt:
            _log(f"Stopped after {batch.counts.total()} of {table.count} rows. See {out}")
            _log("The same command goes on, and reports the rows that were cut short.")
            raise
        finally:
            if journal != out:
                _write_excel(out, results)
    for status, advice in _ADVICE.items():
        if batch.counts[status]:
            _log(advice)
    print(f"{', '.join(f'{n} {status}' for status, n in batch.counts.items() if n)}. See {out}")
    if batch.counts["ok"] == table.count:
        return 0
    return REFUSED if batch.counts["not run"] and not batch.started else STOPPED


def _write_excel(out: Path, results: Results) -> None:
    from tabkernel.skills.batch.workbook import write_workbook

    try:
        write_workbook(out, results.latest())
    except OSError as error:
        _log(
            f"{out} cannot be written: {error.strerror}. Close it, and run the same command again."
        )


async def _replay_once(arguments: argparse.Namespace, calls: list[Invocation]) -> int:
    def show(kind: str, content: JupyterMessage) -> None:
        if kind == "stream":
            _log(content["text"])

    async with session_client(arguments.session, show) as session:
        for call in calls:
            name = time.strftime(f"failures/{Path(call.skill).name}-%Y%m%d-%H%M%S.png")
            code = call.replay_code(name, progress=True)
            cell = Cell(code=code, timeout_ms=arguments.timeout, audience="shell")
            reply = await session.request(cell, on_notice=lambda notice: _log(notice.text))
            if reply.ok:
                reply = await session.request(Cell(code="_ended", audience="program"))
            if not reply.ok:
                _log(f"Stopped: {reply.error_message}")
                return STOPPED
            if (ended := Ended.model_validate_json(reply.value)).result is None:
                return _report_failure(ended, is_first=call is calls[0])
    print(json.dumps(ended.result, indent=2))
    return 0


def _report_failure(ended: Ended, is_first: bool) -> int:
    if not ended.step:
        _log(f"{ended.message} {ended.suggestion}")
        return REFUSED if is_first else STOPPED
    _log(ended.message.partition("\n")[2])
    if ended.screenshot:
        _log(f"Screenshot: {ended.screenshot}")
    if ended.video:
        _log(f"Video: {ended.video}")
    _log("It had sent data to the site." if ended.submitted else "It had sent nothing to the site.")
    _log(f"{ended.code}: {ended.cause}")
    return STOPPED


def run(arguments: argparse.Namespace) -> int:
    has_begun = False
    try:
        if arguments.rows:
            return _replay_rows(arguments)
        if arguments.workers != 1 or any(getattr(arguments, flag) for flag in _ROW_FLAGS):
            flags = ", ".join(f"--{flag.replace('_', '-')}" for flag in ("workers", *_ROW_FLAGS))
            raise refusal(f"{flags} go with --rows.")
        given = dict(arguments.param), dict(arguments.secret)
        call, login = Invocation(arguments.skill, *given, settings.load().video), None
        # A named session may have another workspace, in which it looks for the skill itself.
        if arguments.login or not arguments.session or skill_places.is_elsewhere(arguments.skill):
            call, _, login = _calls(arguments)
        has_begun = True
        return asyncio.run(_replay_once(arguments, [*filter(None, [login]), call]))
    except OSError as error:
        _log(str(error))
    except CodedError as error:
        _log(f"{error.message} {error.suggestion}")
        has_begun &= error.code == "session_expired"
    return STOPPED if has_begun else REFUSED
