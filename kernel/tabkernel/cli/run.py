"""`tabkernel run`: one action, and one JSON object on stdout."""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from tabkernel import settings
from tabkernel.connect import wire
from tabkernel.errors import SessionError
from tabkernel.state import directory

Answer = dict[str, Any]


def print_answer(command: str, name: str | None, work: Callable[[], Answer]) -> int:
    try:
        answer = work()
    except SessionError as error:
        failure = {"error": error.code, "message": error.message, "suggestion": error.suggestion}
        answer = {"ok": False, **failure, "snapshot": None}
    text = json.dumps(
        {"ok": answer["ok"], "command": command, "session": name} | answer, ensure_ascii=False
    )
    sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")
    return int(not answer["ok"])


def perform(name: str, action: str, words: list[str]) -> Answer:
    if urls := settings.gateways():
        import asyncio

        from tabkernel.connect.gateway import management

        return asyncio.run(management.perform(urls[0], name, action, words))
    record = directory.reach(name)
    while "tell" in (answer := wire.request(record, action=action, words=words, cwd=os.getcwd())):
        print(answer["tell"], file=sys.stderr, flush=True)
    return answer


def _help(action: str | None) -> int | str:
    from tabkernel.session.shell.words import help_text
    from tabkernel_bridge.core.errors import BrowserError

    try:
        print(help_text(action))
    except BrowserError as error:
        return f"{error.message} {error.suggestion}"
    return 0


def run(arguments: argparse.Namespace) -> int | str:
    words: list[str] = arguments.words
    flags = words[: words.index("--")] if "--" in words else words
    if "--help" in flags or "-h" in flags[:2]:
        named = [word for word in flags if not word.startswith("-")]
        return _help(named[:2][-1] if named else None)

    def work() -> Answer:
        if len(words) < 2 or not re.fullmatch(r"[\w-]+", words[1]):
            raise SessionError(
                "invalid_argument",
                "A session's name has to come first, and then an action.",
                "Write: tabkernel run NAME goto URL",
            )
        return perform(words[0], words[1], words[2:])

    return print_answer(words[1] if words[1:] else "", words[0] if words else None, work)
