"""What the command line accepts."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from tabkernel.durations import milliseconds
from tabkernel.settings import Settings

_SWITCHES = (bool, bool | None)


def _duration(text: str) -> float:
    try:
        if limit := milliseconds(text):
            return limit
        raise ValueError("it has to be more than 0")
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE")
    return name, value


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number up to 65535")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("it has to be a whole number above 0")
    return int(text)


class _Joined(argparse.Action):
    """A flag that may be repeated. Its variable has the values with spaces between them."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, f"{getattr(namespace, self.dest, '')} {values}".strip())


def _settings_parser(listed: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tabkernel", add_help=False, allow_abbrev=False)
    where = (
        "Each is also an environment variable (TABKERNEL_MEMORY_MB) and a key in config.toml."
        if listed
        else "Accepts the settings that `tabkernel --help` lists."
    )
    group = parser.add_argument_group("settings", where)
    for setting in fields(Settings):
        action: Any = _Joined if setting.name == "gateway" else "store"
        group.add_argument(
            f"--{setting.name.replace('_', '-')}",
            action=argparse.BooleanOptionalAction if setting.type in _SWITCHES else action,
            help=setting.metadata["help"] if listed else argparse.SUPPRESS,
            default=argparse.SUPPRESS,
        )
    return parser


def _adder(
    parser: argparse.ArgumentParser, dest: str, settings: argparse.ArgumentParser, required: bool
) -> Callable[[str, str], argparse.ArgumentParser]:
    choices = parser.add_subparsers(dest=dest, required=required, metavar=dest.upper())
    return lambda name, help: choices.add_parser(
        name, help=help, description=help, parents=[settings]
    )


def _add_session_verbs(parser: argparse.ArgumentParser, settings: argparse.ArgumentParser) -> None:
    add = _adder(parser, "verb", settings, required=True)
    for verb, help in {
        "start": "Start a session, unless it is running.",
        "list": "List the sessions, running or with a saved login.",
        "status": "Show what a session is doing.",
        "auth": "Open a browser window in which you log in by hand.",
        "verify": "Check that a session is still logged in.",
        "end": "Stop a session. Its login is kept.",
    }.items():
        each = add(verb, help)
        if verb != "list":
            each.add_argument("name", help="the session's name")
        if verb in ("auth", "verify"):
            each.add_argument("--url", help="the page to open (default: as for the last auth)")
            each.add_argument("--success-url", help="logged in if the URL contains this text")
            each.add_argument("--success-selector", help="or if this element is visible")
            each.add_argument("--success-cookie", help="or if this cookie is set")
        if verb == "auth":
            each.add_argument(
                "--timeout", type=_duration, help="in ms, or with a unit: 5m (default: 120s)"
            )
        if verb == "end":
            each.add_argument(
                "--forget", action="store_true", help="also delete its cookies and profile"
            )


def _add_history_verbs(parser: argparse.ArgumentParser, settings: argparse.ArgumentParser) -> None:
    add = _adder(parser, "verb", settings, required=True)
    listing = add("list", "List the past sessions, newest first.")
    listing.add_argument("--limit", type=int, default=20, help="how many (default: 20)")
    show = add("show", "Print a session's cells and actions.")
    export = add("export", "Export a session as JSON Lines, a notebook or a skill.")
    for each in (listing, show):
        each.add_argument("--json", action="store_true", help="as JSON")
    for each in (show, export):
        each.add_argument("session", nargs="?", help="a session id or name (default: the latest)")
    export.add_argument("--format", choices=["jsonl", "ipynb", "skill"], default="jsonl")
    export.add_argument("--out", metavar="FILE", help="where to write it (default: stdout)")
    export.add_argument("--name", help="the skill's name")
    export.add_argument(
        "--first", type=int, default=1, metavar="ID", help="the skill's first action"
    )
    export.add_argument("--last", type=int, metavar="ID", help="the skill's last action")
    writes = add("writes", "List what a session sent that may have changed a site's data.")
    writes.add_argument("session", nargs="?", help="a session id or name (default: the latest)")
    writes.add_argument("--json", action="store_true", help="as JSON")
    prune = add("prune", "Delete history that exceeds --history-days or --history-mb.")
    prune.add_argument("--all", action="store_true", help="remove everything")


def _add_skill_verbs(parser: argparse.ArgumentParser, settings: argparse.ArgumentParser) -> None:
    add = _adder(parser, "verb", settings, required=True)
    listing = add("list", "List the skills in the workspace, in --skill-paths and in this project.")
    listing.add_argument("--json", action="store_true", help="as JSON")
    show = add("show", "Print a skill's parameters and steps.")
    show.add_argument("--script", action="store_true", help="print its run.py instead")
    install = add(
        "install",
        "Copy a skill from the workspace to .claude/skills, or from elsewhere to the workspace.",
    )
    install.add_argument("--to", metavar="FOLDER", help="copy it to this folder instead")
    export = add("export", "Write a test that replays a skill, with a copy of the skill.")
    export.add_argument("--pytest", action="store_true", required=True, help="for pytest")
    export.add_argument("--login", metavar="SKILL", help="a login skill to run first")
    export.add_argument(
        "--to", metavar="FOLDER", default="tests", help="where to write it (default: tests)"
    )
    export.add_argument(
        "--param",
        type=_pair,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter's value; for a password, the name of a secret",
    )
    for each in (show, install, export):
        each.add_argument("skill", help="a skill's name, or the path of its folder")
    for each in (install, export):
        each.add_argument("--force", action="store_true", help="overwrite existing files")


def _add_init(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-a",
        "--agent",
        dest="clients",
        action="append",
        default=[],
        metavar="CLIENT",
        help="a client to set up, such as cursor or claude-code (default: all that are detected)",
    )
    parser.add_argument(
        "--port", type=_port, help="with --portal, the server's port (default: 3001)"
    )
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask for confirmation")
    for flag, help in {
        "--full": "also offer each command as its own MCP tool",
        "--portal": "connect the clients to one shared `tabkernel serve`",
        "--service": "with --portal, run that server as a systemd or launchd user service",
        "--skill": "also add an Agent Skill that teaches the command line to agents with a shell",
        "--remove": "remove tabkernel from the clients",
        "--dry-run": "only show the changes",
    }.items():
        parser.add_argument(flag, action="store_true", help=help)


def as_run(words: list[str]) -> argparse.Namespace | None:
    """The session parses the words of `run`. Only the settings are taken out of them here."""
    if "run" not in words:
        return None
    end = words.index("--") if "--" in words else len(words)
    arguments, rest = _settings_parser().parse_known_args(words[:end])
    arguments.command, arguments.version, arguments.words = "run", False, rest[1:] + words[end:]
    return arguments if rest[:1] == ["run"] else None


def main_parser() -> argparse.ArgumentParser:
    settings = _settings_parser()
    parser = argparse.ArgumentParser(
        "tabkernel",
        description="A persistent, sandboxed Python kernel that drives a real Chromium. "
        "A cell is a piece of Python that runs in it.",
        usage="tabkernel COMMAND [SETTINGS]",
        parents=[_settings_parser(listed=True)],
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="tabkernel")

    def add(name: str, help: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=help, description=help, parents=[settings])

    mcp = add("mcp", "Run the MCP server on stdio (tools: execute, search, connect_tab).")
    serve = add("serve", "Serve the REST API, MCP over HTTP and the web UI on localhost.")
    serve.add_argument(
        "--port", type=_port, default=3001, help="0 picks a free port (default: 3001)"
    )
    serve.add_argument(
        "--no-pause", action="store_true", help="do not freeze pages between REST requests"
    )
    for each in (mcp, serve):
        each.add_argument(
            "--full", action="store_true", help="also serve each command as an MCP tool"
        )
        each.add_argument(
            "--max-tools",
            type=_count,
            metavar="N",
            help="with --full, list only the N most useful tools, for clients with a tool limit",
        )
        each.add_argument(
            "--skills", action="store_true", help="also serve each saved skill as an MCP tool"
        )
        each.add_argument("--step", action="store_true", help="freeze pages between MCP cells")
    _add_history_verbs(
        commands.add_parser("history", help="List, show and export past sessions."), settings
    )
    tools = commands.add_parser("tools", help="List every browser command.")
    tools.add_argument("--json", action="store_true", help="as MCP tools, with their schemas")
    commands.add_parser("run", help="Run one browser action in a named session: run NAME goto URL.")
    _add_session_verbs(
        commands.add_parser(
            "session", help="Manage named sessions, which keep a browser and its logins."
        ),
        settings,
    )
    run = add("exec", "Run one cell of Python in the sandbox.")
    source = run.add_mutually_exclusive_group(required=True)
    source.add_argument("-c", dest="code", metavar="CODE", help="the cell's code")
    source.add_argument("file", nargs="?", help="a file with the code, or - for standard input")
    run.add_argument(
        "--timeout",
        type=_duration,
        default=50_000,
        help="in ms, or with a unit: 120s (default: 50s)",
    )
    record = add("record", "Record what you do in a browser window as a skill.")
    record.add_argument("url", help="the page to start on")
    record.add_argument("--name", required=True, help="the skill's name, such as send-invoice")
    record.add_argument("--description", help="when an agent should use it")
    replay = add("replay", "Run a skill (a saved task), once or for each row of a spreadsheet.")
    replay.add_argument("skill", help="a skill's name, or the path of its folder")
    for flag, value, help in (
        ("--param", "VALUE", "set a parameter"),
        ("--secret", "SECRET", "set a parameter from TABKERNEL_SECRET_<SECRET> or the keyring"),
    ):
        replay.add_argument(
            flag, type=_pair, action="append", default=[], metavar=f"NAME={value}", help=help
        )
    replay.add_argument(
        "--timeout",
        type=_duration,
        default=600_000,
        help="in ms, or with a unit: 120s (default: 10m)",
    )
    replay.add_argument(
        "--rows", metavar="FILE", help="run the skill for each row of this CSV or .xlsx file"
    )
    replay.add_argument("--sheet", help="the worksheet to read, if several match")
    for flag, help in (
        ("--skip-line", "ignore line N of the file"),
        ("--keep-line", "run line N even if it looks like a total or a footer"),
    ):
        replay.add_argument(flag, type=int, action="append", default=[], metavar="N", help=help)
    replay.add_argument("--encoding", help="a CSV file's encoding, such as cp1250 or shift_jis")
    replay.add_argument(
        "--date-order", choices=["dmy", "mdy"], help="how to read 02/03/2027, if nothing says"
    )
    replay.add_argument(
        "--decimal-mark", choices=[".", ","], metavar="MARK", help="the same for 1.000: . or ,"
    )
    changed = replay.add_mutually_exclusive_group()
    for flag, help in (
        ("--resume", "take a changed file as the same job, and skip its finished rows"),
        ("--new-run", "put the earlier results aside, and run every row"),
    ):
        changed.add_argument(flag, action="store_true", help=help)
    replay.add_argument(
        "--rehearse", action="store_true", help="print the first write, and send nothing"
    )
    replay.add_argument("--dry-run", action="store_true", help="only show how the file is read")
    replay.add_argument(
        "--login",
        metavar="SKILL",
        help="a login skill to run first, and again if the login expires",
    )
    replay.add_argument(
        "--workers", type=int, default=1, help="how many rows at a time (default: 1)"
    )
    replay.add_argument(
        "--out",
        metavar="FILE",
        help="the results, .jsonl or .xlsx (default: next to the --rows file)",
    )
    replay.add_argument(
        "--retry",
        choices=["failed", "unknown"],
        action="append",
        default=[],
        help="run the rows with this status again",
    )
    for each in (run, replay):
        each.add_argument(
            "-s",
            "--session",
            metavar="NAME",
            help="use this named session, which stays open (default: a temporary one)",
        )
    _add_skill_verbs(
        commands.add_parser("skill", help="List, show, install and export skills."), settings
    )
    _add_init(add("init", "Add tabkernel to your MCP clients, with the settings given here."))
    doctor = add("doctor", "Check the browser, the sandbox and the rest of the setup.")
    doctor.add_argument("--json", action="store_true", help="as JSON")
    extension = add("extension", "Show how to install and pair the extension for your own browser.")
    extension.add_argument("--new-code", action="store_true", help="replace the pairing code")

    demo = add("demo", "Run a demo on a bundled shop: a cell fails, is fixed and continues.")
    demo.add_argument("--serve", action="store_true", help="only serve the shop, to try things on")
    install = commands.add_parser(
        "install-kernel", help="Register the kernel with a Jupyter in another environment."
    )
    install.add_argument("--prefix", help="install under this prefix, not for the user")
    return parser
