"""What an action's answer says about whether the site took it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_CREATED = 201


def fits_path(path: str, pattern: str) -> bool:
    """* stands for one part of it."""
    found, wanted = (each.rstrip("/").split("/") for each in (path, pattern))
    return len(found) == len(wanted) and all(
        w in ("*", f) for f, w in zip(found, wanted, strict=True)
    )


def fits_text(text: str, pattern: str) -> bool:
    """Spaces and case do not count, and * stands for anything."""
    parts = (re.escape("".join(each.casefold().split())) for each in pattern.split("*"))
    return bool(re.search(".*?".join(parts), "".join(text.casefold().split())))


def texts_in(value: Any) -> Iterator[Any]:
    """The values among a call's arguments. Options such as `submit=True` say nothing."""
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
    elif value is not None and not isinstance(value, bool):
        yield value


def is_written_in(source: str, text: str) -> bool:
    """Whether a script has it as constants, so that it cannot come from a parameter."""
    return all(
        each in source or repr(each)[1:-1] in source or json.dumps(each)[1:-1] in source
        for each in text.split(" || ")
    )


@dataclass
class Evidence:
    """Of the actions of one step."""

    errors: list[str] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    writes: list[dict[str, Any]] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)
    is_accepted: bool = False  # The site has said so, in whatever words.

    def add(self, answer: dict[str, Any]) -> None:
        for each in answer["seen"]:
            (self.errors if each["kind"] == "error" else self.shown).append(each["text"])
            if each["kind"] == "message" or each["role"] in ("alert", "status"):
                self.messages.append(each["text"])
        self.roles += [each["role"].removeprefix("alert") for each in answer["seen"]]
        self.is_accepted |= any(each["is_success"] for each in answer["seen"]) or any(
            each["status"] == _CREATED or "true" in each["answer"].values()
            for each in answer["writes"]
            if each["submits"]
        )
        self.complaints += answer["complaints"]
        self.differences += answer["differences"]
        self.writes += answer["writes"]

    def has_shown(self, pattern: str) -> bool:
        """A toast may have gone by the time that the page is asked."""
        return any(fits_text(each, pattern) for each in self.shown)

    def fault_in_sending(self, expected: str) -> str | None:
        """`expected` is as "POST /issues 3xx". A form that is refused comes back with 200."""
        method, path, kind = expected.split(" ")
        sent = [w for w in self.writes if w["method"] == method and fits_path(w["path"], path)]
        if not sent:
            return f"The page did not send {method} {path}."
        if any(str(w["status"])[0] == kind[0] and not w["refused"] for w in sent):
            return None
        answer = "by asking for a login" if sent[-1]["refused"] else f"with {sent[-1]['status']}"
        return f"The site answered {method} {path} {answer}, and in the recording with {kind}."
