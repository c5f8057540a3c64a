"""Errors with a code, a message and a remedy."""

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
    "check_failed",
]


class CodedError(Exception):
    """`message` and `details` may quote the page. `suggestion` never does, because replies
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


class BrowserError(CodedError):
    """A failed command, with `code`, `message`, `suggestion` and `details`."""


def closest(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` is most likely a misspelling of."""
    matches = get_close_matches(name[:100], list(choices), n=1, cutoff=0.7)
    return matches[0] if matches else None


def letters(text: str) -> str:
    """What is left of a name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


def denied(message: str, suggestion: str = "") -> BrowserError:
    default = "Do the task another way. Only the user who runs tabkernel can change the policy."
    return BrowserError("policy_denied", message, suggestion or default)


def unexpected(error: BaseException, doing: str) -> BrowserError:
    """Give a code to an exception that has none."""
    if isinstance(error, BrowserError):
        return error
    if isinstance(error, OSError) and error.filename:
        remedy = "Check the free disk space, and that each folder of the path is a writable folder."
        return BrowserError("action_error", f"{error.filename}: {error.strerror}.", remedy)
    import logging  # `tabkernel run` imports this module, and has no use for it.

    logging.getLogger(__name__).error("%s failed", doing, exc_info=error)
    return BrowserError(
        "action_error",
        f"{doing} failed inside tabkernel: {error!r}",
        "Look at the page before you repeat it, and please report the fault.",
        may_have_run=True,
    )
