"""The OpenAPI description, made from the endpoints."""

import re
from importlib.metadata import version

from tabkernel.reference.tools import inlined_schema
from tabkernel.server.endpoint import Endpoint, Json
from tabkernel.state.directory import NAME

PREFIX = "/api/v1"
_TEXT, _NUMBER, _FLAG = ({"type": each} for each in ("string", "number", "boolean"))


def _record(*optional: str, nullable: bool = False, **properties: Json) -> Json:
    return {
        "type": ["object", "null"] if nullable else "object",
        "properties": properties,
        "required": [name for name in properties if name not in optional],
    }


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _named(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


_SCROLL = ("scrollX", "scrollY", "pageWidth", "pageHeight", "viewportWidth", "viewportHeight")
_SCHEMAS = {
    "Object": {"type": "object"},
    "List": _list({"type": "object"}),
    "Error": _record(
        "details", error=_TEXT, message=_TEXT, suggestion=_TEXT, details={"type": "object"}
    ),
    "Tab": _record(id=_TEXT, url=_TEXT, title=_TEXT, active=_FLAG),
    "Tabs": _list(_named("Tab")),
    "Picture": _record(nullable=True, data=_TEXT, format=_TEXT, width=_NUMBER, height=_NUMBER),
    "Reply": _record(
        "error",
        "message",
        ok=_FLAG,
        text=_TEXT,
        images=_list(_record(data=_TEXT, type=_TEXT)),
        error=_TEXT,
        message=_TEXT,
    ),
    "Step": _record(
        result={},
        changes=_TEXT,
        events=_list(_record(type=_TEXT, virtual_time_ms=_NUMBER, data={"type": "object"})),
        warnings=_list(_TEXT),
        scroll=_record(nullable=True, **dict.fromkeys(_SCROLL, _NUMBER)),
        cursor=_record(nullable=True, x=_NUMBER, y=_NUMBER, cursor_type=_TEXT),
        timing=_record(action_started_ms=_NUMBER, action_completed_ms=_NUMBER, duration_ms=_NUMBER),
        action_id={"type": ["integer", "null"]},
        screenshot_before=_named("Picture"),
        screenshot_after=_named("Picture"),
    ),
}
_SESSION = {
    "name": "session",
    "in": "query",
    "description": "A named session (default: the server's own)",
    "schema": {"type": "string", "pattern": f"^{NAME}$"},
}


def _content(answers: str) -> Json:
    return {answers: {}} if "/" in answers else {"application/json": {"schema": _named(answers)}}


def _operation(endpoint: Endpoint) -> Json:
    query = inlined_schema(endpoint.query)["properties"] if endpoint.query else {}
    in_path = re.findall(r"\{(\w+)\}", endpoint.path)
    operation: Json = {
        "operationId": "_".join(re.findall(r"\w+", f"{endpoint.method.lower()} {endpoint.path}")),
        "summary": endpoint.summary,
        "tags": [endpoint.path.split("/")[1]],
        "parameters": [
            *({"name": name, "in": "path", "required": True, "schema": _TEXT} for name in in_path),
            *({"name": name, "in": "query", "schema": schema} for name, schema in query.items()),
            *[_SESSION] * endpoint.in_session,
        ],
        "responses": {
            "200": {"description": "Done", "content": _content(endpoint.answers)},
            "default": {"description": "Not done", "content": _content("Error")},
        },
    }
    if endpoint.body:
        operation["requestBody"] = {"content": {"application/json": {"schema": endpoint.body}}}
    return operation


def description(endpoints: list[Endpoint]) -> Json:
    paths: dict[str, Json] = {}
    for each in endpoints:
        paths.setdefault(PREFIX + each.path, {})[each.method.lower()] = _operation(each)
    return {
        "openapi": "3.1.0",
        "info": {"title": "tabkernel", "version": version("tabkernel")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": _SCHEMAS,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
