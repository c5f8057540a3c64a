"""A checkpoint in progress. It lasts across the calls that wait for the person."""

import asyncio
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Success:
    url: str | None = None
    selector: str | None = None
    cookie: str | None = None


@dataclass
class Handover:
    success: Success
    message: str
    link: str | None
    restarted: bool = False
    finished: bool = False  # Set when the person says so.
    ended: asyncio.Task[str] = field(init=False)  # Gives what ended it.

    def is_about(self, success: Success, message: str) -> bool:
        """A caller that goes on waiting may repeat its arguments, or leave them out."""
        return success in (Success(), self.success) and message in ("", self.message)
