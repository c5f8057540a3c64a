"""Edits one member of a JSON file in place, keeping comments and trailing commas."""

import json
import re
from dataclasses import dataclass
from typing import Any

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_TOKEN = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)|[{{}}\[\],:]", re.DOTALL)


@dataclass
class _Member:
    key: str
    start: int
    value: int = 0
    end: int = 0
    comma: int | None = None


def _without_comments(text: str) -> str:
    """Blanks take their place, so that positions stay the same."""

    def blank(token: re.Match[str]) -> str:
        is_comment = token[0].startswith("//") or (
            token[0].startswith("/*") and token[0].endswith("*/")
        )
        return re.sub(r"[^\n]", " ", token[0]) if is_comment else token[0]

    return _TOKEN.sub(blank, text)


def load(text: str) -> Any:
    strict = re.sub(rf"({_STRING})|,(?=\s*[}}\]])", lambda m: m[1] or " ", _without_comments(text))
    return json.loads(strict) if strict.strip() else {}


def _members(bare: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    depth, current = 0, None
    for token in _TOKEN.finditer(bare, opening):
        depth += (token[0] in "{[") - (token[0] in "}]")
        if current and (depth == 0 or (depth == 1 and token[0] == ",")):
            value = bare[current.value : token.start()]
            current.end = current.value + len(value.rstrip())
            current.value += len(value) - len(value.lstrip())
            current.comma, current = token.start() if depth else None, None
        elif depth == 1 and not current and token[0].startswith('"'):
            members.append(current := _Member(json.loads(token[0]), token.start()))
        elif depth == 1 and current and token[0] == ":":
            current.value = token.end()
        if depth == 0:
            break
    return members


def _named(members: list[_Member], key: str) -> _Member | None:
    return next((each for each in reversed(members) if each.key == key), None)


def _set(text: str, opening: int, key: str, value: Any, level: int) -> str:
    """A new member goes first, where it needs no comma on another's line."""
    bare = _without_comments(text)
    indented = re.search(r"^([ \t]+)\"", bare, re.MULTILINE)
    unit, members = indented[1] if indented else "  ", _members(bare, opening)
    margin = "\n" + unit * level
    written = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", margin)
    if old := _named(members, key):
        return text[: old.value] + written + text[old.end :]
    comment = re.compile(r"[ \t]*//[^\r\n]*|").match(text, opening + 1)
    at = comment.end() if comment else opening + 1
    ending = "," if members else "\n" + unit * (level - 1) if text[at] == "}" else ""
    return f"{text[:at]}{margin}{json.dumps(key)}: {written}{ending}{text[at:]}"


def _remove(text: str, opening: int, key: str) -> str:
    members = _members(_without_comments(text), opening)
    if not (old := _named(members, key)):
        return text
    start = len(text[: old.start].rstrip())
    if "\n" in text[start : old.start] and not re.match(r",?[ \t]*\r?\n", text[old.end :]):
        start = old.start  # The line before may end in a comment, which would swallow what follows.
    rest = text[old.end :]
    if old.comma is not None:
        return text[:start] + text[old.end : old.comma] + text[old.comma + 1 :]
    before = members[-2].comma if len(members) > 1 else None
    return (text[:start] if before is None else text[:before] + text[before + 1 : start]) + rest


def edit(text: str, section: str, name: str, entry: Any) -> str:
    """With None, the entry is removed."""
    if not _without_comments(text).strip():
        text += "\n" * (bool(text) and not text.endswith("\n")) + "{}\n"
    bare = _without_comments(text)
    servers = _named(_members(bare, bare.index("{")), section)
    if not servers or bare[servers.value] != "{":
        return _set(text, bare.index("{"), section, {name: entry}, 1)
    if entry is None:
        return _remove(text, servers.value, name)
    return _set(text, servers.value, name, entry, 2)
