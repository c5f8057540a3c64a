"""Finds the passwords that are written in a cell, whether or not their line has run."""

import ast
import contextlib
from collections.abc import Iterator

from tabkernel_bridge.scripts.conventions import words

_SOUNDS_SECRET = words("SECRET_NAME")


def passwords_in(code: str) -> set[str]:
    """In a cell that is not valid Python, each line is looked at by itself."""
    if not ("login" in code or _SOUNDS_SECRET.search(code)):
        return set()
    trees = _parsed(code) or [tree for line in code.splitlines() for tree in _parsed(line.strip())]
    return {
        value.value
        for tree in trees
        for node in ast.walk(tree)
        for value in _values_given_as_secret(node)
        if isinstance(value, ast.Constant) and isinstance(value.value, str)
    }


def _parsed(code: str) -> list[ast.AST]:
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        return [ast.parse(code)]
    return []


def _sounds_secret(node: ast.AST | None) -> bool:
    name = (
        getattr(node, "value", None) if isinstance(node, ast.Constant) else getattr(node, "id", "")
    )
    return isinstance(name, str) and bool(_SOUNDS_SECRET.search(name.replace("_", " ")))


def _values_given_as_secret(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Call(func=ast.Attribute(attr="login"), args=[_, password, *_]):
            yield password
        case ast.Call(func=ast.Attribute(attr="fill" | "type"), args=[target, value, *_]):
            yield from [value] * _sounds_secret(target)
        case ast.keyword(arg="password", value=value):
            yield value
        case ast.Dict(keys=keys, values=values):
            yield from (v for k, v in zip(keys, values, strict=True) if _sounds_secret(k))
        case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)):
            yield from (v for k, v in zip(names, values, strict=False) if _sounds_secret(k))
        case ast.Assign(targets=[name], value=value):
            yield from [value] * _sounds_secret(name)
