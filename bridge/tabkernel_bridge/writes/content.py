"""What a request or a socket message says: its operation, its fields, and whether it only reads."""

import json
import re
from dataclasses import dataclass, field
from email import message_from_string
from typing import Any
from urllib.parse import parse_qsl, urlsplit

READS = ("GET", "HEAD", "OPTIONS")
_GRAPHQL_TEXT = re.compile(r'"""[\s\S]*?"""|"(?:[^"\\]|\\.)*"|#.*')
_GRAPHQL_START = re.compile(r"\s*(\{|(query|mutation|subscription|fragment)\b[^{]*\{)")
_GRAPHQL_NAME = re.compile(r"\b(?:query|mutation|subscription)\s+(\w+)")
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions", "id"}
_VERDICTS = ("ok", "success", "status")
_NO_ERROR = ("0", "ok", "none", "false", "null")
_LONGEST_ERROR = 200
_WORD = re.compile(r"[A-Za-z_]{1,20}")
_OUTCOMES = ("status", "result", "outcome")
_MOST_KEYS_OF_A_VERDICT = 5


@dataclass(frozen=True)
class Content:
    operation: str | None = None  # Of GraphQL or JSON-RPC.
    fields: dict[str, Any] = field(default_factory=dict)
    only_reads: bool = False


def content_of(url: str, media_type: str, body: str) -> Content:
    query = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    if media_type.startswith("multipart/form-data"):
        return Content(fields=query | _parts(media_type, body))
    if (data := _json(body)) is None:
        is_form = media_type.startswith("application/x-www-form-urlencoded")
        return Content(fields=query | (_form(body) if is_form else {"body": body} if body else {}))
    calls = [*map(_call, data if isinstance(data, list) else [data])]
    names = [name for name, _ in calls if name]
    return Content(
        ", ".join(dict.fromkeys(names)) or None,
        query | (data if isinstance(data, dict) else {"body": data}),
        bool(calls) and all(only_reads for _, only_reads in calls),
    )


def verdict_in(answer: str, sent: dict[str, Any]) -> dict[str, str]:
    """The flags of a short answer. Those of a record, which a longer one holds, are data."""
    data = _json(answer)
    if not isinstance(data, dict) or len(data) > _MOST_KEYS_OF_A_VERDICT:
        return {}
    return {
        key[:40]: json.dumps(value)
        for key, value in data.items()
        if key not in sent
        and (key in _VERDICTS or "id" not in data)
        and (isinstance(value, bool) or (key in _OUTCOMES and _WORD.fullmatch(str(value))))
    }


def error_in(answer: str, is_call: bool = True) -> str | None:
    """GraphQL, JSON-RPC and many other APIs report a failure in the body, under the status 200.

    A list holds one answer for each call of a batch, and otherwise records.
    """
    data = _json(answer)
    for each in data if isinstance(data, list) and is_call else [data]:
        if not isinstance(each, dict) or any(each.get(key) is True for key in _VERDICTS):
            continue
        verdicts = map(each.get, _VERDICTS)
        error = each.get("error") or each.get("errors")
        if isinstance(error, str) and error.lower() in _NO_ERROR:
            error = None
        if error or any(one is False or one in ("error", "fail", "failed") for one in verdicts):
            first = error[0] if isinstance(error, list) else error
            first = each.get("message") or answer if first in (None, True) else first
            return str(first.get("message", first) if isinstance(first, dict) else first)[
                :_LONGEST_ERROR
            ]
    return None


def _json(text: str) -> dict[str, Any] | list[Any] | None:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict | list) else None


def _call(data: object) -> tuple[str | None, bool]:
    """The operation's name, and whether it is known to be a read."""
    if not isinstance(data, dict):
        return None, False
    source = data.get("query") if data.keys() <= _GRAPHQL_KEYS else None
    if isinstance(source, str) and _GRAPHQL_START.match(code := _GRAPHQL_TEXT.sub(" ", source)):
        named = _GRAPHQL_NAME.search(code)
        mutates = re.search(r"(^|\})[\s,]*mutation\b", code)
        kind = "mutation" if mutates else "query"
        return str(data.get("operationName") or (named[1] if named else kind)), not mutates
    is_rpc = "jsonrpc" in data or "params" in data
    name = data.get("method") if is_rpc else data.get("operationName")
    return name if isinstance(name, str) else None, False


def _form(body: str) -> dict[str, Any]:
    return _by_name(parse_qsl(body, keep_blank_values=True))


def _parts(media_type: str, body: str) -> dict[str, Any]:
    """A file stands for itself by its name."""
    message = message_from_string(f"Content-Type: {media_type}\r\n\r\n{body}")
    return _by_name(
        [
            (
                str(part.get_param("name", "", "content-disposition")),
                part.get_filename() or str(part.get_payload()),
            )
            for part in message.walk()
            if not part.is_multipart()
        ]
    )


def _by_name(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    grouped: dict[str, list[str]] = {}
    for name, value in pairs:
        grouped.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in grouped.items()}
