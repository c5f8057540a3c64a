"""`AsyncSession` has the logic. `Session` runs one on a thread, so it works inside a notebook."""

import asyncio
import atexit
import contextlib
import json
import threading
from collections.abc import Coroutine
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from tabkernel import settings
from tabkernel.api.calling import Caller
from tabkernel.api.values import CellError, Image, Result
from tabkernel.connect.pool import Pool
from tabkernel.environment import overridden
from tabkernel.errors import SessionEnded, SessionError
from tabkernel.protocol import Cell, Reply, Request
from tabkernel_sandbox import surfaces
from tabkernel_sandbox.playwright.page import Page

if TYPE_CHECKING:
    from tabkernel.api.typed import AsyncBridge, AsyncSmart, Bridge, Smart

T = TypeVar("T")


def _closed() -> SessionError:
    return SessionError("session_expired", "The session has been closed.", "Make another.")


class AsyncSession:
    """A browser and a sandbox, private unless it has a `name`. It starts on first use.

    Any setting is a keyword, as in `headless=True` or `gateway="http://host:8888"`.
    """

    def __init__(self, name: str | None = None, **chosen: Any) -> None:
        known = [each.name for each in fields(settings.Settings)]
        if unknown := chosen.keys() - known:
            raise TypeError(f"There is no setting {min(unknown)}. There are: {', '.join(known)}.")
        self._name, self._settings = name, chosen
        self._pool: Pool | None = Pool()
        self._turn = asyncio.Lock()  # So that a cell's timeout begins after the calls before it.
        caller = Caller(self._request, self.execute)
        self.smart = cast("AsyncSmart", surfaces.Smart(caller))
        self.bridge = cast("AsyncBridge", surfaces.Bridge(caller))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """End a private session, or leave a named one running."""
        pool, self._pool = self._pool, None
        if pool:
            await pool.close()

    async def execute(
        self, code: str, timeout_ms: float | None = None, *, check: bool = True
    ) -> Result:
        """Run a cell in the sandbox. If it fails, raise `CellError` unless `check` is false."""
        reply = await self._request(Cell(code=code, timeout_ms=timeout_ms, audience="program"))
        value = None
        with contextlib.suppress(ValueError):  # Past the output limit, as `text` says.
            value = json.loads(reply.value)
        images = [
            Image(data=each.data, format=each.type.removeprefix("image/")) for each in reply.images
        ]
        result = Result(reply.ok, value, reply.output, reply.text, images)
        if check and not result.ok:
            raise CellError(reply.cause.code if reply.cause else reply.error_name, result)
        return result

    async def _request(self, request: Request[Reply]) -> Reply:
        async with self._turn:
            if not self._pool:
                raise _closed()
            try:
                with overridden(self._settings):
                    return await self._pool.request(self._name, request)
            except SessionEnded as error:
                raise (error if self._pool else _closed()) from None


class Session:
    """A browser and a sandbox, private unless it has a `name`. It starts on first use.

    Any setting is a keyword, as in `headless=True` or `gateway="http://host:8888"`.
    """

    def __init__(self, name: str | None = None, **chosen: Any) -> None:
        self._twin = twin = AsyncSession(name, **chosen)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        _open_sessions.add(self)
        caller = Caller(twin._request, twin.execute, self._wait)
        self.smart = cast("Smart", surfaces.Smart(caller))
        self.bridge = cast("Bridge", surfaces.Bridge(caller))
        self.page: Page = caller.link.page_of(None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End a private session, or leave a named one running."""
        _open_sessions.discard(self)
        if not self._loop.is_closed():
            self._wait(self._twin.close())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def execute(self, code: str, timeout_ms: float | None = None, *, check: bool = True) -> Result:
        """Run a cell in the sandbox. If it fails, raise `CellError` unless `check` is false."""
        return self._wait(self._twin.execute(code, timeout_ms, check=check))

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._loop.is_closed():
            work.close()
            raise _closed()
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C, this stops the cell.


_open_sessions: set[Session] = set()


@atexit.register
def _close_forgotten() -> None:
    for session in list(_open_sessions):
        # By now no host name can be looked up, so a gateway's kernel is left to its watchdog.
        with contextlib.suppress(RuntimeError):
            session.close()
