"""The lines of the policy's [writes], which let a write pass: `POST /rpc *.read *.search`."""

import json
import re
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from tabkernel_bridge.scripts.conventions import words

SOCKET = "WEBSOCKET"  # The method of a socket, and of a message on it.
_ACTION_FIELD = words("ACTION_FIELD")
_LONGEST_WORD, _MOST_NAMES = 40, 6
_RULE = re.compile(r"[A-Z]+ +[^\s/]*/\S*( +\S+)*|WEBSOCKET +[^\s/]+")


def checked_rule(rule: str) -> str:
    method, _, rest = rule.strip().partition(" ")
    if not _RULE.fullmatch(written := f"{method.upper()} {rest.strip()}"):
        raise ValueError(
            f'{rule!r} is no rule. Write "POST /api/search", "POST example.com/rpc *.read" or '
            '"WEBSOCKET example.com"'
        )
    return written


def allows(rule: str, method: str, url: str, operation: str | None, fields: dict[str, Any]) -> bool:
    """Each call of a batch has to be allowed, and each `name=value` has to fit all of that name."""
    wanted, place, *terms = rule.split()
    host, slash, path = place.partition("/")
    parts, names = urlsplit(url), operation.split(", ") if operation else [""]
    operations = [each for each in terms if "=" not in each]
    sent = [*parse_qsl(parts.query, keep_blank_values=True), *fields.items()]

    def holds(name: str, pattern: str) -> bool:
        values = [str(value) for each, value in sent if each == name]
        return bool(values) and all(fnmatchcase(each, pattern) for each in values)

    return (
        wanted == method
        and (not host or fnmatchcase(parts.hostname or "", host.lower()))
        and (not slash or fnmatchcase(parts.path, slash + path))
        and all(holds(*each.split("=", 1)) for each in terms if "=" in each)
        and (not operations or all(any(fnmatchcase(n, e) for e in operations) for n in names))
    )


def _literally(text: str) -> str:
    return re.sub(r"\s", "?", re.sub(r"([*?\[])", r"[\1]", text))


def rule_for(
    method: str, url: str, operation: str | None, fields: dict[str, Any], button: str
) -> str:
    """The narrowest rule for its kind. Numbers in its path may differ.

    Many apps have one address, and tell by the button, an action field or the query what to do.
    """
    parts = urlsplit(url)
    path = re.sub(r"(?<=/)\d+(?=/|$)", "[0-9]*", _literally(parts.path)) * (method != SOCKET)
    names = re.sub(r"[*?\[=]", "_", operation or "").replace(",", "")
    telling = {
        name: _literally(value)
        for name, value in fields.items()
        if isinstance(value, str) and len(value) < _LONGEST_WORD and re.fullmatch(r"[^\s=]+", name)
        if _ACTION_FIELD.search(name) or f"{name}={value}" == button
    }
    query = [name for name, _ in parse_qsl(parts.query, True) if re.fullmatch(r"\w+", name)]
    said = {} if operation else telling or dict.fromkeys(query[:_MOST_NAMES], "*")
    return " ".join(
        [f"{method} {parts.hostname}{path}", *names.split(), *map("=".join, said.items())]
    )


def line_for(rule: str) -> str:
    return f"allow = [{json.dumps(rule)}]"
