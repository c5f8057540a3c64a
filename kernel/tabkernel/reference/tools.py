"""Every command as an MCP tool of its own."""

import functools
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

import tabkernel.reference.commands  # noqa: F401 - defining them registers them
from tabkernel_bridge.core.registry import Command, distinct_commands


class _Schema(GenerateJsonSchema):
    """Kept to what every client takes: no titles, tuples or null alternatives."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def tuple_schema(self, schema: Any) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inlined(each, definitions) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {k: _inlined(v, definitions) for k, v in schema.items() if (k, v) != ("default", None)}


def inlined_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_Schema)
    return dict(_inlined(schema, schema.pop("$defs", {})))


def parameters_schema(command: Command) -> dict[str, Any]:
    """The JSON Schema of its parameters, as the bridge spells them."""
    schema = inlined_schema(command.model)
    properties = schema["properties"]
    spelling = command.spelling("bridge")
    order = dict.fromkeys([*command.parameters, *properties])
    required = [spelling.get(name, name) for name in schema.get("required", ())]
    return {
        "type": "object",
        "properties": {spelling.get(name, name): properties[name] for name in order},
        **({"required": required} if required else {}),
    }


def _tool(command: Command) -> dict[str, Any]:
    schema = parameters_schema(command)
    schema["properties"]["session"] = {"type": "string"}
    return {
        "name": command.type,
        "description": command.doc,
        "inputSchema": schema,
        "annotations": {
            "readOnlyHint": command.effect == "none",
            "destructiveHint": command.effect == "destroys",
        },
    }


@functools.cache
def command_tools() -> list[dict[str, Any]]:
    return [_tool(command) for command in distinct_commands()]
