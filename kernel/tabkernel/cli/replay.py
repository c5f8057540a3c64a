"""`tabkernel replay`: progress on stderr, and the result as JSON on stdout."""

import argparse
import asyncio
import contextlib
import shutil
import sys
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from tabkernel import settings
from tabkernel.cli.exec import run_cell
from tabkernel.connect.choice import gateway_client
from tabkernel.connect.client import SessionClient
from tabkernel.connect.local import PrivateClient
from tabkernel.skills import folder
from tabkernel.skills.batch.results import Results
from tabkernel.skills.batch.runner import Batch, Task
from tabkernel.skills.batch.table import Table
from tabkernel.skills.calling import replay_code
from tabkernel.skills.folder import Manifest
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.files import Files

_MOST_WORKERS = 256
_ADVICE = {
    "failed": "--retry failed runs the failed rows again, from their first step.",
    "unknown": "Look at the site for the unknown rows. --retry unknown runs them again.",
    "not run": "The same command goes on with the rows that were not run.",
}


def _in_workspace(skill: str) -> str:
    """Cells reach only the workspace, so a folder from elsewhere is replayed from a copy."""
    place = Path(skill).resolve()
    place = place.parent if place.name == "SKILL.md" else place
    if not (place / "scripts").is_dir():
        return skill
    workspace = settings.load().workspace
    if place.is_relative_to(workspace):
        return f"./{place.relative_to(workspace).as_posix()}"
    copy = workspace / "imported-skills" / place.name
    shutil.copytree(place / "scripts", copy / "scripts", symlinks=True, dirs_exist_ok=True)
    return copy.relative_to(workspace).as_posix()


def _checked_manifest(arguments: argparse.Namespace, skill: str) -> Manifest:
    manifest = folder.read(Files(settings.load().workspace, []), skill)[0]
    given = dict(arguments.param + arguments.secret)
    takes = f"It takes: {', '.join(manifest.parameters) or 'none'}."
    if unknown := given.keys() - manifest.parameters.keys():
        raise BrowserError("invalid_argument", f"The skill has no parameter {min(unknown)}.", takes)
    for name, each in manifest.parameters.items():
        if each.required and name not in given and not arguments.rows:
            flag = f"--secret {name}=SECRET" if each.secret else f"--param {name}=VALUE"
            raise BrowserError(
                "invalid_argument", f"The skill needs the parameter {name}.", f"Add {flag}."
            )
    return manifest


def _replay_rows(arguments: argparse.Namespace, skill: str) -> int | str:
    if arguments.session or not 0 < arguments.workers <= _MOST_WORKERS:
        return f"Rows run in sessions of their own, with no -s, and 1 to {_MOST_WORKERS} --workers."
    manifest = _checked_manifest(arguments, skill)
    parameters, params, secrets = manifest.parameters, dict(arguments.param), dict(arguments.secret)
    table = Table(Path(arguments.rows), [*parameters])
    if twice := table.columns.keys() & (params | secrets):
        return f"{min(twice)} is both a column and a flag. Remove one of them. No row was run."
    open_ones = [name for name in parameters if name not in params | secrets | table.columns]
    table.check_covers([name for name in open_ones if parameters[name].required], open_ones)
    for note, names in ("Columns not used", table.unused), ("Left as recorded", open_ones):
        if names:
            print(f"{note}: {', '.join(names)}", file=sys.stderr)

    withheld = {name for name, each in parameters.items() if each.secret}
    task = Task(skill, manifest.name, params, secrets, withheld, arguments.timeout)
    places: list[Callable[[], SessionClient]]
    places = [partial(gateway_client, url) for url in settings.gateways()]
    workers = [*islice(cycle(places or [PrivateClient]), max(arguments.workers, len(places)))]
    out = Path(arguments.out or Path(arguments.rows).with_suffix(".results.jsonl"))
    with contextlib.closing(Results(out)) as results:
        batch = Batch(task, table, results, arguments.retry)
        try:
            asyncio.run(batch.run(workers))
        except KeyboardInterrupt:
            done = f"Stopped after {batch.counts.total()} of {table.count} rows. See {out}"
            print(
                done,
                "The same command goes on, and reports the rows that were cut short.",
                sep="\n",
                file=sys.stderr,
            )
            raise
    print(f"{', '.join(f'{n} {status}' for status, n in batch.counts.items() if n)}. See {out}")
    for status, advice in _ADVICE.items():
        if batch.counts[status]:
            print(advice, file=sys.stderr)
    return int(batch.counts["ok"] < table.count)


def run(arguments: argparse.Namespace) -> int | str:
    try:
        skill = _in_workspace(arguments.skill)
        if arguments.rows:
            return _replay_rows(arguments, skill)
        if not arguments.session:  # A named session may have another workspace.
            _checked_manifest(arguments, skill)
    except OSError as error:
        return str(error)
    except BrowserError as error:
        return f"{error.message} {error.suggestion}"
    if arguments.out or arguments.retry or arguments.workers != 1:
        return "--workers, --out and --retry go with --rows."
    code = replay_code(skill, dict(arguments.param), dict(arguments.secret), progress=True)
    code += "import json\nprint(json.dumps(_result, indent=2))"
    return run_cell(code, arguments.timeout, arguments.session)
