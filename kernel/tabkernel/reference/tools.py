"""Every command as an MCP tool of its own."""

import functools
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

import tabkernel.reference.commands  # noqa: F401 - defining them registers them
from tabkernel.reference.mcp_tools import TOOLS, annotations
from tabkernel_bridge.core.registry import Command, distinct_commands

_SCALARS = [{"type": each} for each in ("string", "number", "boolean", "object")]
ANY_JSON = {"anyOf": [*_SCALARS, {"type": "array", "items": {"anyOf": _SCALARS}}]}
# They leave the site's data alone, but scroll, open tabs or move a baseline.
_NOT_ONLY_READING = ("compare_pages", "diff_snapshot", "extract", "extract_page", "scroll_capture")
_OVERWRITING = ("set_storage", "compile_recording", "repair_skill")
# What is kept where a client limits the number of tools. Next come those that `smart` has.
_ESSENTIAL = """handle_dialog handle_select handle_file_chooser list_tabs switch_tab close_tab
    create_tab get_download get_console_logs get_network_requests get_response_body get_markdown
    get_cookies set_viewport print_to_pdf start_recording stop_recording compile_recording
    load_skill list_writes"""


class _Schema(GenerateJsonSchema):
    """Kept to what every client takes: no titles, tuples, null alternatives or missing types."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def any_schema(self, schema: Any) -> dict[str, Any]:
        return dict(ANY_JSON)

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


@functools.cache
def inlined_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Callers share it, so none may change it."""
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


def _effect(command: Command) -> Literal["none", "changes", "destroys"]:
    """The worst that it can do, with any arguments."""
    if "path" in command.parameters or command.type in _OVERWRITING:
        return "destroys"
    return "changes" if command.type in _NOT_ONLY_READING else command.effect


def _tool(command: Command) -> dict[str, Any]:
    schema = parameters_schema(command)
    schema["properties"]["session"] = {"type": "string"}
    return {
        "name": command.type,
        "description": command.doc,
        "inputSchema": schema,
        "annotations": annotations(_effect(command), open_world=command.needs != "nothing"),
    }


@functools.cache
def command_tools() -> list[dict[str, Any]]:
    return [_tool(command) for command in distinct_commands()]


@functools.cache
def full_tools() -> dict[str, dict[str, Any]]:
    """By name, the most useful first."""
    has_smart_name = {each.type for each in distinct_commands() if each.smart}
    ranked = sorted(
        command_tools(),
        key=lambda tool: (
            tool["name"] not in _ESSENTIAL.split(),
            tool["name"] not in has_smart_name,
        ),
    )
    usual = {tool["name"]: tool for tool in TOOLS}
    return usual | {tool["name"]: tool for tool in ranked if tool["name"] not in usual}
