"""`tabkernel history`"""

import argparse
import contextlib
import json
import sys
import textwrap
import time
from pathlib import Path

from tabkernel import settings
from tabkernel.history import export
from tabkernel.history.store import Store
from tabkernel.untrusted_text import printable
from tabkernel_bridge.core.atomic import replacing

_LINES_SHOWN = 12


def _list(store: Store, arguments: argparse.Namespace) -> None:
    sessions = store.sessions(arguments.limit)
    if arguments.json:
        print(json.dumps(sessions, indent=2))
        return
    print(f"{'ID':22}{'STARTED':18}{'ACTIONS':>7}{'FAILED':>8}  NAME")
    for each in sessions:
        started = time.strftime("%Y-%m-%d %H:%M", time.localtime(each["started"]))
        print(
            f"{each['id']:22}{started:18}{each['actions']:7}{each['failed']:8}  "
            f"{each['name'] or '-'}"
        )


def _show(store: Store, arguments: argparse.Namespace) -> None:
    rows = store.actions(store.session_id(arguments.session))
    if arguments.json:
        print(json.dumps([*map(export.public, rows)], indent=2))
        return
    for row in rows:
        state = {True: "ok", False: "FAILED", None: "unfinished"}[row["success"]]
        heading = f"{row['id']}. {state}, {row['duration_ms'] or 0:.0f} ms"
        if row["cell"]:
            print(printable(f"    {heading}: {export.as_code(row)[:160]}"))
            continue
        result = "\n".join(line[:200] for line in export.as_text(row).splitlines()[:_LINES_SHOWN])
        parts = [
            heading,
            textwrap.indent(export.as_code(row), "  >>> "),
            textwrap.indent(result, "  "),
        ]
        print(printable("\n".join(filter(None, parts))))


def _writes(store: Store, arguments: argparse.Namespace) -> None:
    writes = store.writes(store.session_id(arguments.session))
    if arguments.json:
        print(json.dumps(writes, indent=2))
        return
    for each in writes:
        button = f" {json.dumps(each['button'], ensure_ascii=False)}" * bool(each["button"])
        answer = " ".join(map(str, filter(None, [each["status"] or each["state"], each["error"]])))
        request = " ".join(filter(None, [each["method"], each["url"], each["operation"]]))
        lines = [f"{each['time']} {each['action']}. {each['step']}{button}: {request}: {answer}"]
        lines += [f"    {k!r}: {v!r}"[:200] for k, v in each["fields"].items() if v != ""]
        print(printable("\n".join(lines)))
    if not writes:
        print("It sent nothing that may have changed a site's data.")


def _compile(store: Store, session: str, arguments: argparse.Namespace) -> str | None:
    from tabkernel.skills.compiling import compile_steps
    from tabkernel_bridge.core.errors import BrowserError
    from tabkernel_bridge.policy.files import Files

    if not arguments.name:
        return "A skill needs a name. Add --name, as in --name send-invoice."
    recording = export.recording(store, session, arguments.first, arguments.last)
    try:
        skill = compile_steps(Files(settings.load().workspace, []), recording, arguments.name, None)
    except BrowserError as error:
        return f"{error.message} `tabkernel history show` lists the actions for --first and --last."
    print(f"Saved {skill['path']}\nParameters: {', '.join(skill['parameters']) or 'none'}")
    for warning in skill["warnings"]:
        print(warning, file=sys.stderr)
    return None


def _export(store: Store, arguments: argparse.Namespace) -> str | None:
    session = store.session_id(arguments.session)
    if arguments.format == "skill":
        return _compile(store, session, arguments)
    lines = (export.notebook if arguments.format == "ipynb" else export.json_lines)(store, session)
    if not arguments.out:
        sys.stdout.writelines(lines)
        return None
    try:
        with replacing(Path(arguments.out).resolve(), "w", encoding="utf-8") as file:
            file.writelines(lines)
    except OSError as error:
        return f"{arguments.out} cannot be written: {error.strerror}. Choose another --out."
    return None


def _prune(store: Store, arguments: argparse.Namespace) -> None:
    chosen = settings.load()
    removed = store.prune(0 if arguments.all else chosen.history_days, chosen.history_mb)
    print(f"Removed {removed} actions.")


def run(arguments: argparse.Namespace) -> int | str:
    verb = {"list": _list, "show": _show, "writes": _writes, "export": _export, "prune": _prune}[
        arguments.verb
    ]
    with contextlib.closing(Store(settings.load().session_dir)) as store:
        return verb(store, arguments) or 0
