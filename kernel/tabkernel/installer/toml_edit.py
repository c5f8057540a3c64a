"""Edits one table of a TOML file in place."""

import tomllib
from difflib import SequenceMatcher
from typing import Any

import tomlkit

load = tomllib.loads


def edit(text: str, section: str, name: str, entry: Any) -> str:
    """With None, the entry is removed."""
    document = tomlkit.parse(text)
    servers = document.setdefault(section, tomlkit.table(is_super_table=True))
    if name not in servers:
        servers[name] = entry
        return tomlkit.dumps(document)
    # tomlkit counts the comments above the next table as part of this one.
    old_lines = tomlkit.dumps(document).splitlines(keepends=True)
    if entry is None:
        del servers[name]
    else:
        servers[name] = entry
    return _with_comments_of(old_lines, tomlkit.dumps(document).splitlines(keepends=True))


def _with_comments_of(old: list[str], new: list[str]) -> str:
    kept = []
    for kind, start, end, new_start, new_end in SequenceMatcher(
        None, old, new, False
    ).get_opcodes():
        kept += new[new_start:new_end]
        if kind != "equal":
            kept += [line for line in old[start:end] if line.lstrip().startswith("#")]
    return "".join(kept)
