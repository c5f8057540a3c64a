"""A ring buffer that counts the entries it has dropped."""

from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class Ring(Generic[T]):
    def __init__(self, size: int = 1000) -> None:
        self.dropped = 0
        self._entries: deque[T] = deque(maxlen=size)

    def __iter__(self) -> Iterator[T]:
        return iter(list(self._entries))

    def __reversed__(self) -> Iterator[T]:
        return reversed(self._entries)

    def add(self, entry: T) -> T | None:
        """Returns the entry that had to make room, if any."""
        oldest = self._entries[0] if len(self._entries) == self._entries.maxlen else None
        self.dropped += oldest is not None
        self._entries.append(entry)
        return oldest

    def clear(self) -> None:
        self._entries.clear()
        self.dropped = 0
