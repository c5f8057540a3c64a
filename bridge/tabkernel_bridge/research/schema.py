"""The schemas of `extract_data`."""

from typing import Any

from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core import numbers, selectors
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


class Converter:
    """Gives values their types. `unread` collects text with digits that is not one clear number."""

    def __init__(self, language: str) -> None:
        self.unread: list[str] = []
        self._language = language

    def records(self, found: list[Params], fields: dict[str, Params]) -> list[Params]:
        """Field by field, so that 12,50 in one record settles what 1.000 means in another."""
        typed: list[Params] = [{} for _ in found]
        for name, field in fields.items():
            groups = [each[name] if field["many"] else [each[name]] for each in found]
            values = iter(self._column([value for group in groups for value in group], field))
            for record, group in zip(typed, groups, strict=True):
                record[name] = [next(values) for _ in group] if field["many"] else next(values)
        return typed

    def _column(self, values: list[Any], field: Params) -> list[Any]:
        if field["type"] == "boolean":
            denies = ("false", "no", "0", "off", *(() if field["attribute"] else ("",)))
            return [v is not None and str(v).strip().lower() not in denies for v in values]
        present = [each for each in values if each is not None]
        if field["fields"] is not None:
            converted: list[Any] = self.records(present, field["fields"])
        elif field["type"] in ("number", "integer"):
            # An attribute is for programs, which write numbers in one way.
            mark = numbers.mark_among(present) or ("." if field["attribute"] else None)
            converted = [self._number(each, mark, field["type"] == "integer") for each in present]
        else:
            return values
        in_order = iter(converted)
        return [None if each is None else next(in_order) for each in values]

    def _number(self, text: str, mark: numbers.Mark | None, is_integer: bool) -> float | None:
        reading = numbers.read_number(text, self._language, mark)
        if reading and (not is_integer or reading.value == int(reading.value)):
            return int(reading.value) if is_integer else float(reading.value)
        self.unread += [text] * any(map(str.isdecimal, text))
        return None
