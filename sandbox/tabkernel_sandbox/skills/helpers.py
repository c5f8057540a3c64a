"""Functions with which a skill's script builds selectors, addresses and values."""

import re
from urllib.parse import quote

from tabkernel_sandbox.errors import BrowserError


def one_of(*selectors: str) -> str:
    return " || ".join(selectors)


def quoted(text: object) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def exactly(selector: str) -> str:
    """The selector, with the text or name at its end having to match as a whole."""
    start, joint, last = selector.rpartition(" >> ")
    if re.match(r"text=[^\"']", last):
        last = f"text={quoted(last.removeprefix('text='))}"
    elif last.startswith("role=") and "[exact]" not in last:
        last += "[exact]"
    return start + joint + last


def whole_rows(selector: str) -> str:
    return selector.replace(":has-text(", ":has-whole-text(")


def in_url(text: object, keep: str = "") -> str:
    return quote(str(text), safe=keep)


def between(text: object, before: str, after: str) -> str:
    """The part of what was read that the recording used. Numbers around it may differ."""
    start, end = (re.sub(r"\d+", r"\\d+", re.escape(each)) for each in (before, after))
    if not (found := re.fullmatch(f"{start}(.+?){end}", str(text), re.DOTALL)):
        message = f"{str(text)[:100]!r} was read, and {before + '…' + after!r} was expected."
        raise BrowserError(message, "check_failed")
    return found[1]
