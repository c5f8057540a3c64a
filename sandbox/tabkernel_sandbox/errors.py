"""The error that a cell gets from a failed command."""

from typing import Any


class BrowserError(Exception):
    """A failed browser command, with `code`, `message`, `suggestion` and `details`."""

    def __init__(
        self,
        message: str = "",
        code: str = "action_error",
        suggestion: str = "",
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.suggestion = suggestion
        self.details = details or {}
        # The session keeps its own record of each error, and trusts only that.
        self._number: int | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
