"""Parses an action's command-line arguments, and writes its help.

A word is a flag only if it begins with two hyphens, and text stays text: 007, true and -5 too.
"""

import json
import textwrap
from typing import Any

from tabkernel.durations import milliseconds
from tabkernel.session.shell.table import COMMON, MACROS, Action, Schema, action_named
from tabkernel_bridge.core.errors import BrowserError, closest
from tabkernel_bridge.core.secrets import Secret

_SPELLINGS = {"pass": "password"}
_ANSWERS = {"true": True, "false": False}
_SHARED = """\
  --timeout MS      or as 120s
  --no-snapshot     leave the snapshot out of the result
  --snapshot-depth N, --snapshot-max-lines N, --snapshot-selector SEL, --snapshot-full,
  --snapshot-interactive, --snapshot-compact, --snapshot-collapse, --snapshot-text-only
  --                the words after it are text, even if they begin with --"""


def _kinds(schema: Schema) -> set[str]:
    return {each.get("type", "any") for each in schema.get("anyOf", [schema])}


def _takes_secret(schema: Schema) -> bool:
    return "$secret" in str(schema)


def _flag(name: str) -> str:
    return "--pass" if name == "password" else f"--{name.replace('_', '-')}"


def _all_parameters(action: Action) -> dict[str, Schema]:
    view = action_named("snapshot")
    shared = {f"snapshot_{name}": view.parameters[name] for name in view.positional}
    shared |= {"snapshot": {"type": "boolean"}}
    if any(map(_takes_secret, action.parameters.values())):
        shared["secret"] = {"type": "string"}
    if action.command.renames.get("selector") == "target":
        shared |= {"ref": {"type": "string"}, "x": {"type": "number"}, "y": {"type": "number"}}
    return shared | action.parameters


def _value(name: str, word: str, schema: Schema) -> Any:
    kinds = _kinds(schema)
    if name == "timeout":
        return milliseconds(word)
    if kinds >= {"boolean", "array"}:
        return _ANSWERS.get(word, word.split(","))
    if "string" in kinds or not kinds & {"array", "object"}:
        return word
    if not word.lstrip().startswith(("[", "{")) and "array" in kinds:
        return [part.strip() for part in word.split(",")]
    as_text: dict[str, Any] = {"parse_int": str, "parse_float": str} if name == "fields" else {}
    try:
        return json.loads(word, **as_text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{_flag(name)} is not JSON: {error}.") from None


def _parsed(action: Action, words: list[str]) -> dict[str, Any]:
    schemas, values, loose = _all_parameters(action), dict[str, Any](), list[str]()
    remaining = iter(words)
    for word in remaining:
        if word == "--" or not word.startswith("--"):
            loose += remaining if word == "--" else [word]
            continue
        spelt, equals, given = word[2:].partition("=")
        name = spelt.replace("-", "_")
        name = name if name in schemas else _SPELLINGS.get(name, name)
        if name.startswith("no_") and "boolean" in _kinds(schemas.get(name[3:], {})):
            values[name[3:]] = False
        elif name not in schemas:
            nearest = closest(name, schemas)
            raise ValueError(
                f"There is no flag --{spelt[:60]}."
                + (f" Did you mean {_flag(nearest)}?" if nearest else "")
            )
        elif not equals and "boolean" in _kinds(schemas[name]):
            values[name] = True
        elif (text := given if equals else next(remaining, None)) is None:
            raise ValueError(f"--{spelt} needs a value.")
        else:
            is_switch = _kinds(schemas[name]) == {"boolean"}
            values[name] = (
                _ANSWERS.get(text.lower(), text) if is_switch else _value(name, text, schemas[name])
            )
    if "secret" in values:
        values[[k for k, v in action.parameters.items() if _takes_secret(v)][-1]] = Secret(
            values.pop("secret")
        )
    pointed = {"selector"} if values.keys() & {"ref", "x"} else set()
    in_order = action.positional[: len(action.command.positional)]
    free = [name for name in in_order if name not in values.keys() | pointed]
    if len(loose) > len(free):
        raise ValueError(
            f"{loose[len(free)][:60]!r} is one argument too many. Quote text that has spaces."
        )
    return values | {
        name: _value(name, word, schemas[name]) for name, word in zip(free, loose, strict=False)
    }


def parse(action: Action, words: list[str]) -> dict[str, Any]:
    try:
        return _parsed(action, words)
    except ValueError as error:
        raise BrowserError("invalid_argument", str(error), f"Write: {usage(action)}") from None


def _option(name: str, schema: Schema) -> str:
    if "boolean" in _kinds(schema):
        return _flag(f"no_{name}" if schema.get("default") else name)
    structured = not _kinds(schema) - {"array", "object"}
    placeholder = "JSON" if structured else name.rpartition("_")[2].upper()
    value = "|".join(schema.get("enum", ())) or placeholder
    return f"{_flag(name)} {value}"


def usage(action: Action) -> str:
    parts = [f"tabkernel run NAME {action.name}"]
    for name, parameter in zip(action.positional, action.command.parameters.values(), strict=True):
        needed = (
            parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL
        )
        bare = needed or (action.command.type == "browser_type" and name in ("selector", "text"))
        if action.name == "login" and needed:
            parts.append(_option(name, {}))
            continue
        parts.append(name.upper() if bare else f"[{_option(name, action.parameters[name])}]")
    return " ".join(parts)


def help_text(name: str | None) -> str:
    if name is None:
        groups = {"Actions": COMMON, "Macros, which check their own results": MACROS.split()}
        parts = [
            "usage: tabkernel run NAME ACTION [ARGS]",
            "Do one thing in the session NAME, which is started if need be and left running.",
        ]
        for title, names in groups.items():
            lines = (f"  {each:15}{action_named(each).doc.splitlines()[0]}" for each in names)
            parts.append("\n".join([f"{title}:", *lines]))
        closing = (
            "Any name from `tabkernel tools` is an action too. `tabkernel run NAME ACTION "
            "--help` explains one."
        )
        return "\n\n".join([*parts, closing, f"Every action takes:\n{_SHARED}"])
    action = action_named(name)
    options = [
        f"  {words}" if words.startswith("--") else f"  {_option(key, schema):17} {words}"
        for key, (schema, words) in action.options.items()
    ]
    if any(map(_takes_secret, action.parameters.values())):
        options.append(
            "  --secret NAME     take the text from TABKERNEL_SECRET_<NAME> or the keyring"
        )
    heading = textwrap.fill(
        f"usage: {usage(action)}", 100, subsequent_indent="    ", break_on_hyphens=False
    )
    by_flag = "Each argument can be given by its place, or as a flag of its name."
    return "\n\n".join([heading, action.doc, by_flag, "\n".join([*options, _SHARED])])
