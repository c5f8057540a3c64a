"""`tabkernel skill`"""

import argparse
import json
import sys
from pathlib import Path

from tabkernel import settings
from tabkernel.cli import skill_places
from tabkernel.skills import folder
from tabkernel.skills.markdown import inert, skill_markdown
from tabkernel.skills.values import literal
from tabkernel.untrusted_text import printable
from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError

_TEST = '''\
"""Replays the skill {name}, and fails if any of its steps or checks does."""

from pathlib import Path

from tabkernel import {imports}

SKILLS = Path(__file__).parent / "skills"


def test_{function}(tmp_path):
    with Session(headless=True, workspace=tmp_path, skill_paths=[SKILLS]) as session:
{runs}
'''


def _list(arguments: argparse.Namespace) -> None:
    files = skill_places.visible_files()
    skills = [
        {
            "name": each.name,
            "description": inert(each.description),
            "parameters": [*each.parameters],
            "path": str(folder.find(files, each.name)),
        }
        for each in folder.saved(files)
    ]
    if arguments.json:
        print(json.dumps(skills, indent=2))
        return
    for each in skills:
        heading = f"{each['name']}({', '.join(each['parameters'])})"
        print(heading, each["description"], each["path"], sep="\n  ")
    if not skills:
        print(
            "There are no skills. compile_recording or `tabkernel record` makes one.",
            file=sys.stderr,
        )


def _show(arguments: argparse.Namespace) -> None:
    _, manifest, source = skill_places.read(arguments.skill)
    print(printable(source if arguments.script else skill_markdown(manifest)), end="")


def _copy(place: Path, manifest: folder.Manifest, parent: Path, force: bool) -> str | None:
    target = parent / manifest.name
    script = target / "scripts/run.py"
    if target.resolve() == place.resolve():
        return f"The skill is in {parent} already."
    is_same = script.is_file() and script.read_bytes() == (place / "scripts/run.py").read_bytes()
    if target.exists() and not (is_same or force):
        return f"{target} holds another skill of that name. --force replaces it."
    skill_places.copy(place, target)
    print(f"Copied to {target}")
    return None


def _install(arguments: argparse.Namespace) -> str | None:
    place, manifest, _ = skill_places.read(arguments.skill)
    workspace = settings.load().workspace
    is_own = place.is_relative_to(workspace)
    usual = Path(skill_places.PROJECT_FOLDERS[0]) if is_own else workspace / "skills"
    return _copy(place, manifest, Path(arguments.to or usual), arguments.force)


def _test_params(manifest: folder.Manifest, given: dict[str, str]) -> str:
    values = {}
    for name, each in manifest.parameters.items():
        if each.secret:
            values[name] = f"secret({literal(given.get(name) or each.secret_name or name.upper())})"
        elif each.required and name not in given:
            message = f"The test needs a value for {name}."
            raise BrowserError("invalid_argument", message, f"Add --param {name}=VALUE.")
        else:
            values[name] = literal(given.get(name, each.default))
    return "{" + ", ".join(f"{literal(name)}: {value}" for name, value in values.items()) + "}"


def _export(arguments: argparse.Namespace) -> str | None:
    skills = [skill_places.read(each)[:2] for each in (arguments.login, arguments.skill) if each]
    name, given = skills[-1][1].name, dict(arguments.param)
    function = name.replace("-", "_")
    file = Path(arguments.to) / f"test_{function}.py"
    if file.exists() and not arguments.force:
        return f"{file} is there already. --force replaces it."
    parameters = [each for _, manifest in skills for each in manifest.parameters.items()]
    if unknown := given.keys() - dict(parameters).keys():
        return f"The skill has no parameter {min(unknown)}."
    runs = [
        f"        session.smart.run_skill({literal(each.name)}, {_test_params(each, given)})"
        for _, each in skills
    ]
    for place, manifest in skills:
        if fault := _copy(place, manifest, file.parent / "skills", arguments.force):
            return fault
    imports = "Session" + ", secret" * any(each.secret for _, each in parameters)
    text = _TEST.format(name=name, function=function, imports=imports, runs="\n".join(runs))
    write_atomically(file, text.encode())
    print(f"Wrote {file}")
    return None


def run(arguments: argparse.Namespace) -> int | str:
    verbs = {"list": _list, "show": _show, "install": _install, "export": _export}
    try:
        return verbs[arguments.verb](arguments) or 0
    except OSError as error:
        return f"{error}. Check that folder's permissions."
