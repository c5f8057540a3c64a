"""The schemas of `extract_data`."""

import re
from typing import Any

from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core import selectors
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import one_of

_DEEPEST = 10
_KEYS = ("selector", "attribute", "type", "fields", "multiple")
_TYPES = {
    **dict.fromkeys(["text", "string", "str", "object"], "text"),
    **dict.fromkeys(["number", "float"], "number"),
    **dict.fromkeys(["integer", "int"], "integer"),
    **dict.fromkeys(["boolean", "bool"], "boolean"),
    **dict.fromkeys(["list", "array"], "list"),
}
_NUMBER = re.compile(r"([-\u2212]?)[$€£¥]?(\d+(?:[.,'\u00a0\u202f]\d+| \d{3}\b)*|\.\d+)")


def _invalid(message: str) -> BrowserError:
    example = '{"title": "h1", "items": [{"selector": "li", "fields": {"name": "a"}}]}'
    return BrowserError("invalid_argument", message, f"A schema is such as {example}.")


def parse(schema: Any, depth: int = 0) -> dict[str, Params]:
    if not isinstance(schema, dict) or depth > _DEEPEST:
        raise _invalid(f"Fields are a dict, nested {_DEEPEST} levels deep at most.")
    return {name: _field(name, given, depth) for name, given in schema.items()}


def _field(name: str, given: Any, depth: int) -> Params:
    many = isinstance(given, list) and len(given) == 1
    spec = given[0] if many else given
    spec = {"selector": spec} if isinstance(spec, str) else spec
    if not isinstance(spec, dict):
        raise _invalid(f"The field {name[:60]!r} is not a selector, a dict or a list of one.")
    if "selector" not in spec and "attribute" not in spec:
        spec = {"fields": spec}
    spec = {one_of("key of a field", str(key), _KEYS): value for key, value in spec.items()}
    kind = _TYPES[one_of("type", str(spec.get("type", "text")), _TYPES)]
    steps = selectors.parse(str(spec["selector"])) if spec.get("selector") else ()
    if any(step.engine in ("nth", "ref") for step in steps):
        raise _invalid(f"The field {name[:60]!r} cannot use nth= or ref=. Use :nth-of-type().")
    return {
        "steps": [*map(vars, steps)],
        "attribute": spec.get("attribute") and str(spec["attribute"]),
        "many": many or kind == "list" or bool(spec.get("multiple")),
        "type": kind,
        "fields": parse(spec["fields"], depth + 1) if "fields" in spec else None,
    }


def _number(text: str) -> float | None:
    """As in "$1,234.50" or "1.234,50 €". A lone comma before three digits groups thousands."""
    if not (found := _NUMBER.search(text)):
        return None
    digits = re.sub(r"[^\d.,]", "", found[2])
    *whole, last = re.split(r"[.,]", digits)
    marks = re.findall(r"[.,]", digits)
    grouped = len(set(marks)) == 1 and len(last) == 3 and (len(marks) > 1 or marks == [","])
    is_fraction = bool(marks) and not (grouped and whole != ["0"])
    return float("".join(whole) + "." * is_fraction + last) * (-1 if found[1] else 1)


def _converted(value: Any, field: Params) -> Any:
    if field["type"] == "boolean":
        denies = ("false", "no", "0", "off", *(() if field["attribute"] else ("",)))
        return value is not None and str(value).strip().lower() not in denies
    if value is None or field["fields"] is not None:
        return value and typed(value, field["fields"])
    if field["type"] in ("number", "integer"):
        number = _number(value[:200])
        return int(number) if number is not None and field["type"] == "integer" else number
    return value


def typed(found: Params, fields: dict[str, Params]) -> Params:
    return {
        name: [_converted(each, field) for each in found[name]]
        if field["many"]
        else _converted(found[name], field)
        for name, field in fields.items()
    }
