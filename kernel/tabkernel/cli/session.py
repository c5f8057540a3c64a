"""`tabkernel session`"""

import argparse
import asyncio
from typing import Any

from tabkernel import settings
from tabkernel.cli.output import print_answer
from tabkernel.cli.run import perform
from tabkernel.connect import named, processes
from tabkernel.connect.listing import status, statuses
from tabkernel.errors import SessionError
from tabkernel.state import directory

_PASSED_ON = ("url", "success_url", "success_selector", "success_cookie", "timeout")


def _work(arguments: argparse.Namespace) -> Any:
    urls = settings.gateways()
    if urls and arguments.verb not in ("auth", "verify"):
        from tabkernel.cli.remote_sessions import manage

        given = directory.checked(arguments.name) if "name" in arguments else None
        return asyncio.run(manage(urls[0], arguments.verb, given))
    if arguments.verb == "list":
        return {"sessions": [each for each in statuses() if each["name"][0] != "_"]}
    name = directory.checked(arguments.name)
    if arguments.verb == "start":
        (directory.login_folder(name) / "expired").unlink(missing_ok=True)
        named.reach(name)
    elif arguments.verb != "auth" and not urls and name not in directory.names():
        raise SessionError(
            "invalid_argument",
            f"There is no session {name}.",
            "`tabkernel session list` shows them.",
        )
    if arguments.verb in ("auth", "verify"):
        words = [
            f"--{key}={value}" for key in _PASSED_ON if (value := getattr(arguments, key, None))
        ]
        return perform(name, arguments.verb, [*words, "--no-snapshot"])
    if arguments.verb == "end":
        ended = processes.end(name, arguments.forget)
        return {"ended": ended, "login_kept": not arguments.forget}
    return status(name)


def run(arguments: argparse.Namespace) -> int:
    return print_answer(arguments.verb, getattr(arguments, "name", None), lambda: _work(arguments))
