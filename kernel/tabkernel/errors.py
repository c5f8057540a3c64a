"""What can go wrong between a front end and a session."""

from tabkernel_bridge.core.errors import CodedError


class SessionError(CodedError):
    """It has `code`, `message` and `suggestion`, as a BrowserError has."""

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.suggestion}"


class SessionEnded(SessionError):
    def __init__(
        self, message: str = "The session's process ended, with its browser and variables."
    ) -> None:
        super().__init__("session_expired", message, "The next call starts a new one.")


class SettingsError(SessionError):
    def __init__(self, message: str) -> None:
        super().__init__("invalid_argument", message, "Correct that, and call again.")

    def __str__(self) -> str:
        return self.message


def checkpoint_ended() -> SessionError:
    return SessionError("session_expired", "This checkpoint has ended.", "You can close this page.")
