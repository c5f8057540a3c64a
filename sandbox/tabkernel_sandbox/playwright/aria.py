"""The page model in Playwright's notation, and whether it matches a template in that."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_STATES = ("checked", "disabled", "expanded", "level", "pressed", "selected")
_LINE = re.compile(
    r"""( *)- '?([/\w]+)(?: ("(?:\\.|[^"\\])*"|/(?:\\.|[^/\\])+/))?"""
    r"""((?: \[[^\]]*\])*)'?(?::\s*(.*))?"""
)


@dataclass
class Node:
    role: str
    name: str = ""
    states: list[str] = field(default_factory=list)
    text: str = ""
    children: list["Node"] = field(default_factory=list)


def _nested(rows: list[tuple[int, Node]]) -> list[Node]:
    path = [(-1, root := Node(""))]
    for depth, node in rows:
        path = [each for each in path if each[0] < depth]
        path[-1][1].children.append(node)
        path.append((depth, node))
    return root.children


def tree_of(outline: list[list[Any]]) -> list[Node]:
    rows = []
    for depth, role, name, states, _, text, url, _ in outline:
        if role in ("", "generic", "text"):
            rows += [(depth, Node("text", text=text or name))] * bool(text or name)
        elif not role.startswith("omitted"):
            kept = [each for each in states if each.partition("=")[0] in _STATES]
            rows.append((depth, Node(role, name, sorted(kept), text)))
            rows += [(depth + 1, Node("/url", text=url))] * bool(url)
    return _nested(rows)


def written(nodes: list[Node], depth: int | None = None) -> str:
    lines = []
    for node in nodes:
        inner = "" if depth == 0 else written(node.children, depth and depth - 1)
        name = f" {json.dumps(node.name, ensure_ascii=False)}" * bool(node.name)
        line = f"- {node.role}{name}" + "".join(f" [{each}]" for each in node.states)
        lines.append(line + (f": {node.text}" if node.text else ":" * bool(inner)))
        lines += [f"  {each}" for each in inner.splitlines()]
    return "\n".join(lines)


def parsed(template: str) -> list[Node]:
    rows = []
    for line in filter(str.strip, template.splitlines()):
        if not (found := _LINE.fullmatch(line.rstrip())):
            raise ValueError(f"{line.strip()!r} is not a line of an ARIA snapshot.")
        states = re.findall(r"\[([^\]]*?)(?:=true)?\]", found[4])
        rows.append((len(found[1]), Node(found[2], found[3] or "", states, found[5] or "")))
    return _nested(rows)


def _text_fits(wanted: str, text: str) -> bool:
    if len(wanted) > 2 and wanted[0] == wanted[-1] == "/":
        return bool(re.search(wanted[1:-1], text)) or wanted == text
    return not wanted or (json.loads(wanted) if wanted[0] == '"' else wanted) == text


def _fits(wanted: Node, node: Node, mode: str) -> bool:
    own = [each.text for each in wanted.children if each.role == "/children"]
    mode = own[0] if own else "deep-equal" if mode == "deep-equal" else "contain"
    inner = [each for each in wanted.children if each.role != "/children"]
    return (
        wanted.role == node.role
        and _text_fits(wanted.name, node.name)
        and _text_fits(wanted.text, node.text)
        and all(
            each.removesuffix("=false") not in node.states
            if "=false" in each
            else each in node.states
            for each in wanted.states
        )
        and _in_order(inner, node.children, mode)
    )


def _in_order(wanted: list[Node], nodes: list[Node], mode: str) -> bool:
    rest = iter(nodes)
    has_all = mode == "contain" or len(wanted) == len(nodes)
    return has_all and all(any(_fits(each, node, mode) for node in rest) for each in wanted)


def holds(nodes: list[Node], template: list[Node]) -> bool:
    """At any depth."""
    return _in_order(template, nodes, "contain") or any(holds(e.children, template) for e in nodes)
