"""Asks a person whether a write may leave. Only a front end can answer."""

import asyncio
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Decision = Literal["once", "kind", "refuse"]
SECONDS_TO_ANSWER = 600
_LOOK_SECONDS = 0.05


@dataclass
class Question:
    """`shown` has the `site`, `button`, `request`, `kind` and `fields`, without secrets."""

    shown: dict[str, Any]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    decision: Decision | None = None


class Questions:
    def __init__(self) -> None:
        self.open: Question | None = None
        self.turn = asyncio.Lock()  # One is asked at a time.
        # Tells the front ends of a question, or of its end. Returns whether anybody can answer.
        self.announce: Callable[[Question | None], bool] = lambda question: False
        self._seconds_before = 0.0
        self._opened_at = 0.0

    @property
    def seconds_waited(self) -> float:
        """In all, so that time limits can leave it out."""
        return self._seconds_before + (time.monotonic() - self._opened_at if self.open else 0)

    async def ask(self, shown: dict[str, Any], is_wanted: Callable[[], bool]) -> Decision | str:
        """The decision, or why there is none."""
        self.open, self._opened_at = (question := Question(shown)), time.monotonic()
        try:
            if not self.announce(question):
                return "nobody could be asked"
            while not question.decision and is_wanted():
                if time.monotonic() > self._opened_at + SECONDS_TO_ANSWER:
                    return "the user did not answer"
                await asyncio.sleep(_LOOK_SECONDS)
            return question.decision or "the page gave it up before the user answered"
        finally:
            self._seconds_before, self.open = self.seconds_waited, None
            self.announce(None)

    def decide(self, question_id: str | None, decision: Decision) -> bool:
        """False if that question is no longer open. None stands for whichever is."""
        if not self.open or self.open.decision or question_id not in (None, self.open.id):
            return False
        self.open.decision = decision
        return True

    async def until_answered(self) -> bool:
        """Returns whether it had to wait."""
        was_open = self.open is not None
        while self.open or self.turn.locked():
            await asyncio.sleep(_LOOK_SECONDS)
        return was_open
