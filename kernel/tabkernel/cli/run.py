"""`tabkernel run`: one action, and one JSON object on stdout."""

import os
import re
from typing import TYPE_CHECKING, Any

from tabkernel.cli.output import print_answer, print_notice
from tabkernel.connect import named, wire
from tabkernel.environment import may_set
from tabkernel.errors import SessionError

if TYPE_CHECKING:
    import argparse


def _writes_mode() -> str:
    if not may_set("writes"):
        return "allow"
    from tabkernel import settings

    return settings.load().writes


def _gateways() -> list[str]:
    from tabkernel import settings

    return settings.gateways()


def perform(name: str, action: str, words: list[str]) -> Any:
    if may_set("gateway") and (urls := _gateways()):
        import asyncio

        from tabkernel.cli import remote_sessions

        return asyncio.run(remote_sessions.perform(urls[0], name, action, words, print_notice))
    record, notice = named.reach(name)
    if notice:
        print_notice(notice)
    request = {"kind": "action", "name": action, "words": words, "cwd": os.getcwd()}
    message = wire.exchange(record, request, print_notice, _writes_mode())
    if fault := message["fault"]:
        raise SessionError(fault["code"], fault["message"], fault["suggestion"], **fault["details"])
    return message["reply"]["value"]


def _help(action: str | None) -> int | str:
    from tabkernel.session.shell.words import help_text
    from tabkernel_bridge.core.errors import BrowserError

    try:
        print(help_text(action))
    except BrowserError as error:
        return f"{error.message} {error.suggestion}"
    return 0


def run(arguments: "argparse.Namespace") -> int | str:
    return run_words(arguments.words)


def run_words(words: list[str]) -> int | str:
    flags = words[: words.index("--")] if "--" in words else words
    if "--help" in flags or "-h" in flags[:2]:
        given = [word for word in flags if not word.startswith("-")]
        return _help(given[:2][-1] if given else None)

    def work() -> Any:
        if len(words) < 2 or not re.fullmatch(r"[\w-]+", words[1]):
            raise SessionError(
                "invalid_argument",
                "A session's name has to come first, and then an action.",
                "Write: tabkernel run NAME goto URL",
            )
        return perform(words[0], words[1], words[2:])

    return print_answer(words[1] if words[1:] else "", words[0] if words else None, work)
