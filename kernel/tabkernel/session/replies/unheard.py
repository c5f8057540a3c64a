"""What a cell did whose reply its client never read, for that client's next reply."""

import time
from dataclasses import dataclass

_MOST_CLIENTS = 16
_PRINTED_CHARACTERS = 2000
# Many clients give up after a minute, and some without saying so.
_SECONDS_OF_PATIENCE = 55
_SECONDS_BEFORE_OVERLAP_COUNTS = 5


@dataclass(frozen=True)
class _Cell:
    began_at: float
    ended_at: float
    was_stopped: bool
    account: str


class Unheard:
    def __init__(self) -> None:
        self._by_client: dict[str, _Cell] = {}

    def keep(
        self, client: str, began_at: float, was_stopped: bool, printed: str, sent: str
    ) -> None:
        cut = "…" * (len(printed) > _PRINTED_CHARACTERS) + printed[-_PRINTED_CHARACTERS:].strip()
        account = f"{sent}\n" + (f"It printed:\n{cut}" if cut else "It printed nothing.")
        self._by_client.pop(client, None)
        self._by_client[client] = _Cell(began_at, time.monotonic(), was_stopped, account)
        if len(self._by_client) > _MOST_CLIENTS:
            del self._by_client[next(iter(self._by_client))]

    def take(self, client: str, arrived_at: float) -> str:
        """Empty unless there is reason to think that the client missed the last reply."""
        if not (cell := self._by_client.pop(client, None)):
            return ""
        if cell.was_stopped:
            return f"Your last cell was cancelled. {cell.account}"
        seconds = cell.ended_at - cell.began_at
        overlapped = cell.began_at + _SECONDS_BEFORE_OVERLAP_COUNTS < arrived_at < cell.ended_at
        if overlapped or seconds > _SECONDS_OF_PATIENCE:
            return f"Your last cell ran for {seconds:.0f} s, and ended. {cell.account}"
        return ""
