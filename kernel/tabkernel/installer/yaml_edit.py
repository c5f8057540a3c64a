"""Edits one mapping of a YAML file in place."""

import json
import textwrap
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode


def load(text: str) -> Any:
    try:
        return yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def _pair(mapping: Node | None, key: str) -> tuple[Node, Node] | None:
    pairs = mapping.value if isinstance(mapping, MappingNode) else []
    return next((pair for pair in pairs if pair[0].value == key), None)


def _line_start(text: str, node: Node) -> int:
    return text.rfind("\n", 0, node.start_mark.index) + 1


def _after_last_line(text: str, node: Node) -> int:
    """A block's own end lies beyond the comments that follow it."""
    while not isinstance(node, ScalarNode) and not getattr(node, "flow_style", True):
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return text.find("\n", node.end_mark.index - 1) + 1


def _block(name: str, entry: Any, column: int) -> str:
    written = yaml.safe_dump({name: entry}, sort_keys=False, allow_unicode=True, width=10_000)
    return textwrap.indent(written, " " * column)


def edit(text: str, section: str, name: str, entry: Any) -> str:
    """With None, the entry is removed."""
    text += "\n" * (bool(text) and not text.endswith("\n"))
    if not (found := _pair(yaml.compose(text), section)):
        return text + _block(section, {name: entry}, 0)
    key, servers = found
    start, end = servers.start_mark.index, servers.end_mark.index
    if not isinstance(servers, MappingNode) or not servers.value:
        at = text.index("\n", end) + 1
        return (
            text[:start].rstrip(" ")
            + text[end:at]
            + _block(name, entry, key.start_mark.column + 2)
            + text[at:]
        )
    if servers.flow_style:
        all_of_them = load(text)[section] | {name: entry}
        kept = {k: v for k, v in all_of_them.items() if k != name or entry}
        return text[:start] + json.dumps(kept, default=str) + text[end:]
    column = servers.value[0][0].start_mark.column
    start = end = text.index("\n", key.end_mark.index) + 1
    if old := _pair(servers, name):
        start, end = _line_start(text, old[0]), _after_last_line(text, old[1])
    if entry is None and len(servers.value) == 1:
        colon = text.index(":", key.end_mark.index) + 1
        return f"{text[:colon]} {{}}{text[colon:start]}{text[end:]}"
    return text[:start] + (_block(name, entry, column) if entry else "") + text[end:]
