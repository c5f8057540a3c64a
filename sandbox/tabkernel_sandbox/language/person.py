"""`input` and `getpass`, which work where the cell's client has a person at it."""

from collections.abc import Callable

from tabkernel_sandbox.language import Refused

# Replaced once the worker has its line to the session. It gives None if nobody is there.
ask: Callable[[str, bool], str | None] = lambda prompt, password: None  # noqa: E731


def _answer(prompt: object, password: bool) -> str:
    if (text := ask(str(prompt)[:1000], password)) is None:
        raise Refused(
            "Cells cannot call input() or getpass() outside a notebook or console. "
            'Put the value in the cell, or use secret("NAME") for a password.'
        )
    return text


def input(prompt: object = "", /) -> str:
    """Ask the person at the notebook for a line of text."""
    return _answer(prompt, False)


def getpass(prompt: object = "Password: ", stream: object = None) -> str:
    """Ask the person at the notebook for a password, which the history then withholds."""
    return _answer(prompt, True)
