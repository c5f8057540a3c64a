"""The types of the Python API's `smart` and `bridge`, from the commands' definitions."""

import inspect
import json

from tabkernel.reference.tools import ANY_JSON, inlined_schema
from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core.registry import commands

_OPENING = """\
# Made by `make docs`.
from collections.abc import Mapping, Sequence
from datetime import date, time
from os import PathLike
from typing import Any, Literal, TypeAlias

from tabkernel.api.values import Image, Secret

Command: TypeAlias = Literal[{types}]
"""
_BRIDGE = '''
class {prefix}Bridge:
    {define} send(
        self, command: Command | Mapping[str, Any], timeout: float | None = ..., **params: Any
    ) -> Any:
        """Run a command, given by its type or as a dict with a `type`."""
    {define} send_all(
        self, commands: Sequence[Mapping[str, Any]], timeout: float | None = ...
    ) -> list[Any]:
        """Run commands in turn."""
'''
_PLAIN = {"string": "str", "number": "float", "integer": "int", "boolean": "bool"}


def _type(schema):
    if "anyOf" in schema and schema != ANY_JSON:
        return " | ".join(dict.fromkeys(map(_type, schema["anyOf"])))
    if "enum" in schema:
        return f"Literal{json.dumps(schema['enum'])}"
    if schema.get("type") == "array":
        return f"Sequence[{_type(schema.get('items', {}))}]"
    if schema.get("type") == "object":
        return "Secret" if "$secret" in schema.get("required", ()) else "Mapping[str, Any]"
    return _PLAIN.get(schema.get("type"), "Any")


def _method(command, prefix, define):
    properties, parts = inlined_schema(command.model)["properties"], ["self"]

    def declared(name):
        field = command.model.model_fields[name]
        default = "" if field.is_required() else f" = {field.default!r}"
        is_optional = type(None) in getattr(field.annotation, "__args__", ())
        also = " | float | date | time" * (name in command.variables and name != "path")
        also += " | PathLike[str]" * (name == "path") + " | None" * is_optional
        return f"{name}: {_type(properties[name])}{also}{default}"

    for name, parameter in command.parameters.items():
        parts.append(
            f"*{name}: Any" if parameter.kind is parameter.VAR_POSITIONAL else declared(name)
        )
    if common := [name for name in properties if name not in command.parameters]:
        parts += ["*"] * (not parts[-1].startswith("*")) + [*map(declared, common)]
    returned = inspect.formatannotation(inspect.signature(command.handler).return_annotation)
    result = {"image": "Image", "tab": f"{prefix}Smart"}.get(
        command.returns, returned.replace("typing.", "")
    )
    heading = f"    {define} {command.smart}({', '.join(parts)}) -> {result}:"
    return f"{heading}\n        {json.dumps(command.summary)}\n"


def _kind(prefix, define):
    text = _BRIDGE.format(prefix=prefix, define=define)
    for name, methods in NAMESPACES.items():
        text += f"\nclass _{prefix}{name.title()}:\n"
        for method in methods:
            target = ", target: str = ..." * (method == "get_state")
            text += f"    {define} {method}(self{target}) -> Any: ...\n"
    text += f"\nclass {prefix}Smart:\n    tab_id: str | None\n"
    text += "".join(f"    {name}: _{prefix}{name.title()}\n" for name in NAMESPACES)
    return text + "".join(
        _method(each, prefix, define) for _, each in sorted(commands("smart").items())
    )


def stubs():
    types = "".join(f'\n    "{name}",' for name in sorted(commands("bridge")))
    return _OPENING.format(types=f"{types}\n") + _kind("", "def") + _kind("Async", "async def")
