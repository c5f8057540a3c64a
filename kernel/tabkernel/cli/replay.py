"""`tabkernel replay`: progress on stderr, and the result as JSON on stdout."""

import argparse
import asyncio
import json

from tabkernel import settings
from tabkernel.cli import skill_places
from tabkernel.cli.progress import REFUSED, STOPPED, log
from tabkernel.cli.rehearsal import rehearse
from tabkernel.connect.choice import session_client
from tabkernel.framing import JupyterMessage
from tabkernel.protocol import Cell
from tabkernel.skills.calling import Ended, Invocation
from tabkernel.skills.folder import Manifest
from tabkernel.skills.parameters import names_for, refusal, spellings
from tabkernel_bridge.core.errors import CodedError

_ROW_FLAGS = [
    "out",
    "retry",
    "resume",
    "new_run",
    "dry_run",
    "sheet",
    "skip_line",
    "keep_line",
    "encoding",
    "date_order",
    "decimal_mark",
]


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
    manifest = skill_places.read(arguments.skill)[1]
    if login_skill := arguments.login or manifest.login:
        login, its_manifest = _prepared(login_skill, given, columns=False)
        taken = spellings(its_manifest)
    names_for(manifest, (given.params | given.secrets).keys() - taken.keys())
    return *_prepared(arguments.skill, given, bool(arguments.rows)), login


async def _replay_once(arguments: argparse.Namespace, calls: list[Invocation]) -> int:
    def show(kind: str, content: JupyterMessage) -> None:
        if kind == "stream":
            log(content["text"])

    async with session_client(arguments.session, show) as session:
        for call in calls:
            code, limit = call.replay_code(progress=True), arguments.timeout
            cell = Cell(code=code, timeout_ms=limit, audience="shell", shown_as=call.summary)
            reply = await session.request(cell, on_notice=lambda notice: log(notice.text))
            if reply.ok:
                reply = await session.request(Cell(code="_ended", audience="program", shown_as=""))
            if not reply.ok:
                log(f"Stopped: {reply.error_message}")
                return STOPPED
            if (ended := Ended.model_validate_json(reply.value)).result is None:
                return _report_failure(ended, is_first=call is calls[0])
    print(json.dumps(ended.result, indent=2))
    return 0


def _report_failure(ended: Ended, is_first: bool) -> int:
    if not ended.step:
        log(f"{ended.message} {ended.suggestion}")
        return REFUSED if is_first else STOPPED
    log(ended.message.partition("\n")[2])
    if ended.screenshot:
        log(f"Screenshot: {ended.screenshot}")
    if ended.video:
        log(f"Video: {ended.video}")
    log("It had sent data to the site." if ended.submitted else "It had sent nothing to the site.")
    log(f"{ended.code}: {ended.cause}")
    return STOPPED


def run(arguments: argparse.Namespace) -> int:
    has_begun = False
    try:
        if arguments.rows:
            from tabkernel.cli.rows import replay_rows

            return replay_rows(arguments, *_calls(arguments))
        misplaced = [flag for flag in _ROW_FLAGS if getattr(arguments, flag)]
        for flag in misplaced + ["workers"] * (arguments.workers != 1):
            raise refusal(f"--{flag.replace('_', '-')} goes with --rows.")
        if arguments.rehearse:
            call, _, login = _calls(arguments)
            return asyncio.run(rehearse(arguments, login, {None: call}))
        given = dict(arguments.param), dict(arguments.secret)
        call, login = Invocation(arguments.skill, *given, settings.load().video), None
        # A named session may have another workspace, in which it looks for the skill itself.
        if arguments.login or not arguments.session or skill_places.is_elsewhere(arguments.skill):
            call, _, login = _calls(arguments)
        has_begun = True
        return asyncio.run(_replay_once(arguments, [*filter(None, [login]), call]))
    except OSError as error:
        log(str(error))
    except CodedError as error:
        log(f"{error.message} {error.suggestion}")
        has_begun &= error.code == "session_expired"
    return STOPPED if has_begun else REFUSED
