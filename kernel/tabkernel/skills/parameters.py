"""A skill's parameters: how they are named, and how given values are matched to them."""

import contextlib
import datetime
import json
import keyword
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from tabkernel.skills import dates
from tabkernel.skills.folder import Kind, Manifest, Numeral, Parameter
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.numbers import mark_among
from tabkernel_bridge.core.secrets import WITHHELD

_FILLER = [
    "required",
    "optional",
    "mandatory",
    "please",
    "enter",
    "your",
    "the",
    "a",
    "an",
    "wp",
    "input",
    "field",
    "txt",
]
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Excel saves TRUE and FALSE in its own language.
_YES = [
    "true",
    "yes",
    "y",
    "1",
    "on",
    "x",
    "wahr",
    "vrai",
    "verdadero",
    "verdadeiro",
    "vero",
    "waar",
    "sant",
    "sand",
    "ja",
    "oui",
]
_NO = [
    "",
    *[
        "false",
        "no",
        "n",
        "0",
        "off",
        "falsch",
        "faux",
        "falso",
        "onwaar",
        "falskt",
        "falsk",
        "nein",
        "nej",
        "non",
    ],
]
_EXPECTED = {
    "date": "a date that exists, written as 2027-03-01",
    "boolean": "yes or no",
    "integer": "a whole number",
    "number": "a number such as 1250.5",
    "list": "a list, with semicolons between its items",
}


def identifier(label: str, fallback: str) -> str:
    """Three short words at most, which is too little for a page to give an order in."""
    plain = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label))
    plain = plain.encode("ascii", "ignore").decode().lower()
    plain = plain.replace("e-mail", "email").replace(WITHHELD, "")
    words = re.findall(r"[a-z][a-z0-9]*", re.sub(r"\(.*?\)", "", plain))
    words = [each for each in words if each not in _FILLER]
    name = "_".join(words[:3])[:24].strip("_")
    return name if name and not keyword.iskeyword(name) else fallback


def unused(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    return next(
        n for n in (name, *(f"{name}_{i}" for i in range(2, len(used) + 3))) if n not in used
    )


def kind_of(value: Any) -> Kind:
    if isinstance(value, str):
        return "date" if _ISO_DATE.fullmatch(value) and _is_real_date(value) else "text"
    kinds: dict[type, Kind] = {list: "list", bool: "boolean", int: "integer", float: "number"}
    return kinds.get(type(value), "text")


def numeral_of(value: Any) -> Numeral | None:
    """How a recorded text wrote its number, if it was one. A leading zero marks a code."""
    if not (isinstance(value, str) and re.fullmatch(r"-?(?!0\d)\d[\d.,]*", value)):
        return None
    if value.lstrip("-").isdigit():
        return "9"
    mark = mark_among([value])
    return ("9.9" if mark == "." else "9,9") if mark and mark in value else None


def spellings(manifest: Manifest) -> dict[str, str]:
    """Each accepted name, with the parameter that it means."""
    parameters = manifest.parameters
    older = {alias: name for name, each in parameters.items() for alias in each.aliases}
    return older | {name: name for name in parameters}


def names_for(manifest: Manifest, given: Iterable[str]) -> dict[str, str]:
    """For each parameter that was given, the name that it was given by."""
    known, found = spellings(manifest), dict[str, str]()
    for key in given:
        if key not in known:
            takes = f"It takes: {', '.join(manifest.parameters) or 'none'}."
            raise refusal(f"The skill has no parameter {key[:60]!r}. {takes}")
        if found.setdefault(known[key], key) != key:
            raise refusal(f"{key} and {found[known[key]]} are one parameter. Give one of them.")
    return found


def refusal(message: str, remedy: str = "") -> BrowserError:
    return BrowserError(
        "invalid_argument", message, f"{remedy} Nothing was done to the page.".strip()
    )


def converted(name: str, parameter: Parameter, value: Any) -> Any:
    """A shell and a table give only text. An empty cell leaves a number at its default."""
    if not isinstance(value, str) or parameter.type == "text":
        return value
    text = value.strip()
    with contextlib.suppress(ValueError, LookupError):
        match parameter.type:
            case "date" if not re.search(r"\d{4}|\d[./-]\d", text):  # Empty, or as "tomorrow".
                return value
            case "date" if _ISO_DATE.match(text) and _is_real_date(text[:10]):
                return text
            case "date":
                return _iso_date(name, text)
            case "list":
                return _items(text)
            case "boolean":
                return (dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False))[text.lower()]
            case "integer" | "number" if not text and not parameter.required:
                return parameter.default
            case "integer" | "number" if re.fullmatch(r"0\d\d+", text):
                remedy = "Remove the zero, or annotate that argument with str and compile again."
                raise refusal(f"{name} is a number, so {text!r} would lose its first zero.", remedy)
            case "integer" | "number" if re.fullmatch(r"[+-]?\d+(\.\d+)?", text):
                whole, _, fraction = text.partition(".")
                is_whole = not (fraction.strip("0") if parameter.type == "integer" else fraction)
                return int(whole) if is_whole else float(text)
    raise refusal(f"{name} is {value[:60]!r}, and has to be {_EXPECTED[parameter.type]}.")


def _is_real_date(text: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool(datetime.date.fromisoformat(text))
    return False


def _iso_date(name: str, text: str) -> str:
    days = sorted({*dates.readings(text).values()})
    if len(days) > 1:
        raise refusal(f"{name} is {text!r}, which may be {' or '.join(days)}.", "Write it so.")
    return days[0]


def _items(text: str) -> list[Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(text), list):
            return listed
    return [each.strip() for each in re.split(r"[;\n]", text) if each.strip()]
