"""The lines of the policy's [writes], which let a write pass: `POST /rpc *.read *.search`."""

import json
import re
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

SOCKET = "WEBSOCKET"  # The method of a socket, and of a message on it.
_RULE = re.compile(r"[A-Z]+ +[^\s/]*/\S*( +\S+)*|WEBSOCKET +[^\s/]+")


def checked_rule(rule: str) -> str:
    method, _, rest = rule.strip().partition(" ")
    if not _RULE.fullmatch(written := f"{method.upper()} {rest.strip()}"):
        raise ValueError(
            f'{rule!r} is no rule. Write "POST /api/search", "POST example.com/rpc *.read" or '
            '"WEBSOCKET example.com"'
        )
    return written


def allows(rule: str, method: str, url: str, operation: str | None) -> bool:
    """Each call of a batch has to be allowed. A path's `?name=value` has to be in the query."""
    wanted, place, *operations = rule.split()
    host, slash, path = place.partition("/")
    path, _, query = f"{slash}{path}".partition("?")
    parts = urlsplit(url)
    names = operation.split(", ") if operation else [""]
    asked = [each for each in parts.query.split("&") if each.startswith(f"{query.split('=')[0]}=")]
    return (
        wanted == method
        and (not host or fnmatchcase(parts.hostname or "", host.lower()))
        and (not path or fnmatchcase(parts.path, path))
        and (not query or (bool(asked) and all(fnmatchcase(each, query) for each in asked)))
        and (not operations or all(any(fnmatchcase(n, e) for e in operations) for n in names))
    )


def rule_for(method: str, url: str, operation: str | None) -> str:
    """The narrowest rule for its kind. Numbers in its path may differ."""
    parts = urlsplit(url)
    path = re.sub(r"(?<=/)\d+(?=/|$)", "[0-9]*", re.sub(r"([*?\[])", r"[\1]", parts.path))
    names = re.sub(r"[*?\[]", "_", operation or "").replace(",", "")
    return f"{method} {parts.hostname}{path * (method != SOCKET)} {names}".strip()


def line_for(rule: str) -> str:
    return f"allow = [{json.dumps(rule)}]"
