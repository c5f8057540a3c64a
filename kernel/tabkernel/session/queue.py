"""The order in which a session serves its clients: one request at a time, as they arrived."""

import asyncio
import contextlib
import functools
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

import psutil

from tabkernel.errors import SessionError
from tabkernel.framing import Notice, OnNotice
from tabkernel.session.replies.report import Sink
from tabkernel.session.stopping import until_stopped

_SECONDS_BEFORE_NOTICE = 1
_CLIENT_CHECK_SECONDS = 0.05
_process = functools.lru_cache(16)(psutil.Process)  # Making one costs more than asking it.


@dataclass(eq=False)
class Turn:
    """One request, from its arrival to its reply."""

    queue: "Queue"
    client: str
    msg_id: str
    tell: OnNotice
    description: str = "a notebook's request"
    pid: int | None = None  # The client's process. The request is stopped when that ends.
    is_from_notebook: bool = False
    can_ask: bool = False  # Its client has a person to ask about a write.
    output: Sink | None = None  # For a request whose output is streamed.
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    arrived_at: float = field(default_factory=time.monotonic)
    waited_ms: float = 0
    waited_for: str = ""  # Set if the wait was long enough to mention.
    is_first: asyncio.Event = field(default_factory=asyncio.Event)


def is_running(pid: int) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return bool(_process(pid).status() != psutil.STATUS_ZOMBIE)
    return False


class Queue:
    def __init__(self) -> None:
        self.turns: list[Turn] = []  # The first is running.

    @contextlib.asynccontextmanager
    async def serving(self, turn: Turn, limit_ms: float | None = None) -> AsyncIterator[None]:
        """Wait until the requests ahead have ended, or raise if that takes past the limit."""
        self.turns.append(turn)
        asyncio.get_running_loop().call_later(_CLIENT_CHECK_SECONDS, self._check_client, turn)
        try:
            if self.turns[0] is not turn:
                await self._wait(turn, limit_ms)
            yield
        finally:
            self.turns.remove(turn)
            if self.turns:
                self.turns[0].is_first.set()

    async def _wait(self, turn: Turn, limit_ms: float | None) -> None:
        def mention() -> None:
            turn.waited_for = self.turns[0].description
            turn.tell(Notice("waiting", f"The session is busy. Waiting for {turn.waited_for}."))

        ahead = self.turns[0].description
        reminder = asyncio.get_running_loop().call_later(_SECONDS_BEFORE_NOTICE, mention)
        try:
            async with asyncio.timeout(limit_ms and limit_ms / 1000):
                await until_stopped(turn.is_first.wait(), turn.stop)
        except TimeoutError:
            raise SessionError(
                "timeout",
                f"For all of {limit_ms:g} ms the session was busy with {ahead}. Nothing was run.",
                "Call again with a longer timeout, or use another session.",
            ) from None
        finally:
            reminder.cancel()
        turn.waited_ms = (time.monotonic() - turn.arrived_at) * 1000

    def _check_client(self, turn: Turn) -> None:
        if turn.pid and turn in self.turns:
            if not is_running(turn.pid):
                turn.stop.set()
                return
            asyncio.get_running_loop().call_later(_CLIENT_CHECK_SECONDS, self._check_client, turn)
