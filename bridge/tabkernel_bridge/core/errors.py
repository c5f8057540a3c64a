"""The one error type that commands raise."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Literal

ErrorCode = Literal[
    "element_not_found",
    "element_not_actionable",
    "ambiguous_selector",
    "stale_ref",
    "dialog_open",
    "timeout",
    "network_error",
    "script_error",
    "page_unresponsive",
    "browser_closed",
    "browser_not_found",
    "no_display",
    "session_expired",
    "policy_denied",
    "invalid_argument",
    "unknown_command",
    "unsupported",
    "action_error",
]


class BrowserError(Exception):
    """A failed command.

    `message` and `details` may quote the page. `suggestion` never does, because replies
    show it outside the fence that marks page text as untrusted.
    """

    def __init__(self, code: ErrorCode, message: str, suggestion: str, **details: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.suggestion = suggestion
        self.details = details

    def as_dict(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "suggestion": self.suggestion,
            "details": self.details,
        }


def closest(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` is most likely a misspelling of."""
    matches = get_close_matches(name[:100], list(choices), n=1, cutoff=0.7)
    return matches[0] if matches else None


def letters(text: str) -> str:
    """What is left of a name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())
