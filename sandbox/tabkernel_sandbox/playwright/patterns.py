"""Texts, regular expressions and globs: as parts of selectors, and as tests of a URL."""

import re
from collections.abc import Callable
from typing import Any

Text = str | re.Pattern[str]
Url = Text | Callable[[str], bool]
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
# They would end the expression, or the part of the selector that it stands in.
_ESCAPES = {"/": r"\/", '"': r"\x22", "'": r"\x27", "\n": r"\n", " ": r"\x20", "(?P<": "(?<"}
_GLOB_TOKEN = re.compile(r"\\.|/\*\*/|\*\*+|\{[^}]*\}|.", re.DOTALL)
_WILDCARDS = {"/**/": "/(.*/)?", "**": ".*", "*": "[^/]*"}


def quoted(text: str) -> str:
    return '"' + str(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def text_part(text: Text, exact: bool | None = None) -> str:
    if not isinstance(text, re.Pattern):
        return quoted(text) + ("s" if exact else "i")

    def escaped(found: re.Match[str]) -> str:
        return _ESCAPES.get(found[0].removeprefix("\\") if found[0] != r"\\" else "", found[0])

    source = re.sub(r"""\\.|\(\?P<|[/"'\n]| (?=>>|\|\|)""", escaped, text.pattern, flags=re.DOTALL)
    source = re.sub(r"^\(\?[ims]+\)", "", source)
    return f"/{source}/" + "".join(letter for letter, flag in _FLAGS.items() if text.flags & flag)


def _from_glob(token: str) -> str:
    if token.startswith("{") and len(token) > 1:
        return f"({'|'.join(map(re.escape, token[1:-1].split(',')))})"
    return _WILDCARDS.get(token if token == "/**/" else token[:2]) or re.escape(token[-1])


def url_fits(wanted: Url | None, url: str) -> bool:
    if isinstance(wanted, re.Pattern):
        return bool(wanted.search(url))
    if not isinstance(wanted, str):
        return wanted is None or bool(wanted(url))
    pattern = "".join(map(_from_glob, _GLOB_TOKEN.findall(wanted)))
    return not wanted or f"{wanted}/" == url or bool(re.fullmatch(pattern, url))


def part_of_every(wanted: Any) -> str:
    """Text that each URL which fits has, so that the session need not hold the others."""
    is_plain = isinstance(wanted, str) and not {*"\\{"} & {*wanted}
    return max(re.split(r"/?\*+/?", wanted), key=len) if is_plain else ""
