"""`tabkernel init`"""

import argparse
import os
import re
import shutil
import sys
import sysconfig
from dataclasses import fields
from pathlib import Path

import tabkernel
from tabkernel import settings
from tabkernel.cli.skill_places import PROJECT_FOLDERS
from tabkernel.environment import variable
from tabkernel.errors import SettingsError
from tabkernel.installer import service
from tabkernel.installer.catalogue import MAX_TOOLS, Client, Launch, Portal, clients
from tabkernel.installer.changes import Change, ConfigFile, Untouchable, whole_file
from tabkernel.server.token import bearer_token
from tabkernel_bridge.core.errors import letters

_SERVICE = "The service"
_TOKENS = re.compile(
    r"""(Bearer |[?&]token=|TABKERNEL_(?:\w*TOKEN|PROXY)["']? ?[=:] ?["']?)[^\s"']+"""
)


def _named(given: str) -> list[Client]:
    """Two, if old and new releases of it read different files."""

    def names(client: Client) -> list[str]:
        return [client.name, client.label, client.name.removesuffix("-cli"), *client.aliases]

    if found := [each for each in clients() if letters(given) in map(letters, names(each))]:
        return found
    known = ", ".join(client.name for client in clients())
    raise SettingsError(f"There is no client {given!r}. There are: {known}.")


def _launch(chosen: settings.Settings, *words: str) -> Launch:
    """With the settings that init was given. Clients start it from any folder, without our PATH."""
    script = shutil.which("tabkernel", path=sysconfig.get_path("scripts"))
    environment = {}
    for each in fields(chosen):
        if given := os.getenv(variable(each.name)):
            value = getattr(chosen, each.name)
            if each.name == "skill_paths":
                given = os.pathsep.join(map(str, value))
            environment[variable(each.name)] = str(value) if isinstance(value, Path) else given
    if words[0] != "serve":
        environment.pop(variable("token"), None)
    program = [script] if script else [sys.executable, "-P", "-m", "tabkernel"]
    return Launch([*program, *words], environment)


def _plan(arguments: argparse.Namespace, chosen: list[Client]) -> tuple[dict[str, Change], bool]:
    """The changes by their client's label, and whether every file could be read."""
    loaded, flags = settings.load(), ["--full"] * arguments.full
    changes, is_whole = {}, True
    token = arguments.portal and (bearer_token(loaded, create=not arguments.dry_run) or "TOKEN")
    for client in chosen:
        is_limited = arguments.full and client.limits_tools
        launch = _launch(loaded, "mcp", *flags, *["--max-tools", str(MAX_TOOLS)] * is_limited)
        url = f"http://127.0.0.1:{arguments.port}/mcp" + f"?max_tools={MAX_TOOLS}" * is_limited
        portal = Portal(url, token) if token else None
        try:
            file = ConfigFile(client)
            entry = client.entry(launch, portal, file.entry or {})
            change = file.removing() if arguments.remove else file.setting(entry)
        except Untouchable as reason:
            print(f"{client.label}: {client.file} is left untouched. {reason}.", file=sys.stderr)
            is_whole = False
            continue
        if portal and client.http is None:
            print(f"{client.label} takes no local HTTP server, so it starts its own.")
        if change:
            changes[client.label] = change
        elif arguments.clients or not arguments.remove:
            print(f"{client.label}: nothing to change.")
    unit = service.service_file()
    if unit and (arguments.service or (arguments.remove and not arguments.clients)):
        serve = _launch(loaded, "serve", "--port", str(arguments.port), *flags)
        if change := whole_file(unit, None if arguments.remove else service.definition(serve)):
            changes[_SERVICE] = change
    if arguments.skill or (arguments.remove and not arguments.clients):
        text = (Path(tabkernel.__file__).with_name("agent_skill") / "tabkernel/SKILL.md").read_text(
            "utf-8"
        )
        for folder in PROJECT_FOLDERS:
            place = Path.home() / folder / "tabkernel/SKILL.md"
            if change := whole_file(place, None if arguments.remove else text):
                changes[f"The Agent Skill in {folder}"] = change
    return changes, is_whole


def _agreed() -> bool:
    try:
        return input("Make these changes? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


def _make(label: str, change: Change, private: bool) -> bool:
    fault = service.stop() if label == _SERVICE and change.new is None else None
    try:
        backup = change.make(private)
    except (Untouchable, OSError) as error:
        print(f"{label}: {change.file} is left untouched. {error}.", file=sys.stderr)
        return False
    print(f"{label}: done." + (f" The old file is {backup}" if backup else ""))
    if fault := service.start() if label == _SERVICE and change.new else fault:
        print(f"{fault}\nStart or stop `tabkernel serve` by hand.", file=sys.stderr)
    return not fault


def run(arguments: argparse.Namespace) -> int | str:
    if (arguments.service or arguments.port) and not arguments.portal:
        return "--service and --port go with --portal."
    if arguments.service and not service.service_file():
        return "A service needs systemd or launchd. Leave out --service, and run `tabkernel serve`."
    arguments.port = arguments.port or 3001
    named = {each.name: each for given in arguments.clients for each in _named(given)}
    chosen = [*named.values()] or [c for c in clients() if c.is_installed()]
    if not (chosen or arguments.remove or arguments.service or arguments.skill):
        return f"No MCP client was found. Name one with -a: {', '.join(c.name for c in clients())}."
    changes, is_whole = _plan(arguments, chosen)
    for label, change in changes.items():
        shown = _TOKENS.sub(r"\1…", change.diff())
        print(f"{label}: {change.file}\n{shown}\n")
    if not changes or arguments.dry_run:
        print("Nothing was changed.")
        return int(not is_whole)
    if not (arguments.yes or _agreed()):
        return "Nothing was changed. --yes makes the changes without asking."
    has_token = arguments.portal or bool(settings.gateways())
    made = [_make(label, change, has_token) for label, change in changes.items()]
    if arguments.portal and not arguments.service:
        print(
            f"Keep `tabkernel serve --port {arguments.port}{' --full' * arguments.full}` running, "
            "or add --service."
        )
    if not (arguments.skill or arguments.remove):
        print("For an agent that has only a shell, `tabkernel init --skill` adds an Agent Skill.")
    print("Restart any of these clients that is open.")
    return int(not (is_whole and all(made)))
