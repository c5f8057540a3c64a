"""The page script's side of the schema in tabkernel_bridge.scripts, as TypeScript."""

import types
import typing
from typing import Any, Literal, Union

from tabkernel_bridge.scripts import protocol, shapes

_HEADER = "// Made from protocol.py and shapes.py by `make docs`.\n"
_PLAIN = {int: "number", float: "number", str: "string", bool: "boolean", Any: "any"}
_FIRST = {
    protocol.DocumentMethods: [],
    protocol.ElementMethods: ["handle: number"],
    protocol.MatchMethods: ["search: Search"],
}


def _type(kind: Any, none: str = "null") -> str:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (Union, types.UnionType):
        return " | ".join(_type(each, none) for each in parts)
    if origin is Literal:
        return " | ".join(f'"{each}"' for each in parts)
    if origin is list or parts[1:] == (...,):
        return f"Array<{_type(parts[0], none)}>"
    if origin is tuple:
        return f"[{', '.join(map(_type, parts))}]"
    if origin is dict:
        return f"Record<string, {_type(parts[1])}>"
    return none if kind is types.NoneType else _PLAIN.get(kind) or kind.__name__


def _shape(name: str, shape: Any) -> str:
    fields = typing.get_type_hints(shape)
    if issubclass(shape, tuple):
        return f"export type {name} = [{', '.join(map(_type, fields.values()))}];"
    members = (
        f"{key}{'?' * (key in shape.__optional_keys__)}: {_type(kind)};"
        for key, kind in fields.items()
    )
    return f"export interface {name} {{ {' '.join(members)} }}"


def _method(name: str, method: Any, first: list[str]) -> str:
    hints = typing.get_type_hints(method)
    result = hints.pop("return")
    # JSON leaves out what is undefined, and the session reads that as None.
    returns = "unknown" if result is types.NoneType else _type(result, "null | undefined")
    taken = ", ".join([*first, *(f"{key}: {_type(kind)}" for key, kind in hints.items())])
    return f"  {name}: ({taken}) => Answer<{returns}>;"


def page_protocol() -> str:
    own = [
        _shape(name, each)
        for name, each in vars(shapes).items()
        if isinstance(each, type) and each.__module__ == shapes.__name__
    ]
    methods = [
        _method(name, each, first)
        for group, first in _FIRST.items()
        for name, each in vars(group).items()
        if not name.startswith("_")
    ]
    ending = ["type Answer<T> = T | Promise<T>;", "export interface Methods {", *methods, "}", ""]
    return "\n".join([_HEADER, *own, *ending])
