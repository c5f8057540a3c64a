"""The page scripts' waiting times and word lists, as the session uses them."""

import re
from pathlib import Path


def _entries(file: str, pattern: str) -> list[tuple[str, str]]:
    return re.findall(pattern, Path(__file__).with_name(file).read_text("utf-8"), re.MULTILINE)


class _Waits:
    """In seconds, by the table's names in snake case."""

    def __init__(self) -> None:
        for name, ms in _entries("waits.js", r"^  (\w+): ([\d_]+),"):
            setattr(self, re.sub("[A-Z]", r"_\g<0>", name).lower(), int(ms) / 1000)

    def __getattr__(self, name: str) -> float:
        raise AttributeError(f"waits.js has no entry for {name}")


WAIT = _Waits()
_WORDS = dict(_entries("words.js", r"^export const (\w+) =\s+/(.+)/i;$"))


def words(name: str) -> re.Pattern[str]:
    return re.compile(_WORDS[name], re.IGNORECASE)
