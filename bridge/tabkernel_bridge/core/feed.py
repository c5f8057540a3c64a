"""The events that a caller has subscribed to, until it takes them."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any

_MOST_KEPT = 5000


class Feed:
    def __init__(self) -> None:
        self.kinds: frozenset[str] = frozenset()
        self.routed: list[str] = []  # A request whose URL has one of these waits for an answer.
        self.takes_dialogs: Callable[[], bool] = lambda: False
        self.has_any = asyncio.Event()
        self.has_question = asyncio.Event()  # The page cannot go on before the caller answers.
        self._events: deque[dict[str, Any]] = deque()

    def add(self, event: dict[str, Any], is_question: bool) -> None:
        if is_question or len(self._events) < _MOST_KEPT:
            self._events.append(event)
        self.has_any.set()
        if is_question:
            self.has_question.set()

    def take(self) -> list[dict[str, Any]]:
        events, self._events = [*self._events], deque()
        self.has_any.clear()
        self.has_question.clear()
        return events
