"""How a person is asked about a write, in words and at a terminal."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable
from typing import Any, Literal

from tabkernel.untrusted_text import printable

Decision = Literal["once", "kind", "refuse"]
Asker = Callable[[dict[str, Any]], Awaitable[Decision]]
CHOICES = "Allow it [o]nce, [a]llow its kind for this session, or [r]efuse?"


def in_words(question: dict[str, Any]) -> str:
    """All that comes from the page is quoted, so that it cannot pose as our own lines."""
    quote = json.JSONEncoder(ensure_ascii=False).encode
    by = f", by the button {quote(question['button'])}" * bool(question["button"])
    lines = [f"{question['site']} is about to be sent {quote(question['request'])}{by}"]
    lines += [f"  {quote(name)}: {quote(value)}" for name, value in question["fields"].items()]
    return printable("\n".join([*lines, f"Its kind is {quote(question['kind'])}."]))


def decision_from(typed: str) -> Decision:
    answers: dict[str, Decision] = {"o": "once", "once": "once", "a": "kind", "allow": "kind"}
    return answers.get(typed.strip().lower(), "refuse")


def terminal_asker() -> Asker | None:
    """Windows' event loop cannot wait for a console."""
    streams = (sys.stdin, sys.stderr)
    has_terminal = all(each and not each.closed and each.isatty() for each in streams)
    return _ask_at_terminal if has_terminal and sys.platform != "win32" else None


_terminal = asyncio.Lock()  # The workers of a batch share it.


async def _ask_at_terminal(question: dict[str, Any]) -> Decision:
    import termios

    async with _terminal:
        loop, typed = asyncio.get_running_loop(), asyncio.Event()
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # What was typed before is no answer.
        print(in_words(question), CHOICES, sep="\n", end=" ", file=sys.stderr, flush=True)
        loop.add_reader(sys.stdin, typed.set)
        try:
            await typed.wait()
        finally:
            loop.remove_reader(sys.stdin)
        return decision_from(sys.stdin.readline())
