"""Step mode: pages are frozen unless a command, a cell or a person needs them to run."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Protocol

_RENEWAL_SECONDS = 1


class Freezable(Protocol):
    def follow_all(self) -> None: ...
    async def freeze(self) -> None: ...
    def thaw(self) -> None: ...


class Execution:
    def __init__(self) -> None:
        self.clocks: Callable[[], Sequence[Freezable]] = list  # Those of the open tabs.
        self.frozen = False
        self.thaws = 0
        self._chosen: bool | None = None
        self._preferred = False
        self._needs: set[object] = set()
        self._renewing: asyncio.Task[None] | None = None

    @property
    def enabled(self) -> bool:
        return self._preferred if self._chosen is None else self._chosen

    async def prefer(self, enabled: bool) -> None:
        """A front end's default, which `choose` overrules."""
        if enabled != self._preferred:
            self._preferred = enabled
            await self._switch()

    async def choose(self, enabled: bool | None) -> None:
        """It takes effect at once, even in the middle of a cell."""
        self._chosen = enabled
        self._needs.discard("cell")
        await self._switch()

    @contextlib.asynccontextmanager
    async def running(self, need: object = None) -> AsyncIterator[None]:
        need = need or object()
        self._needs.add(need)
        self._thaw()
        try:
            yield
        finally:
            self._needs.discard(need)
            await self.settle()

    async def settle(self) -> None:
        """Freeze, if that is wanted now. It also catches tabs and frames that are new."""
        if not self.enabled or self._needs:
            return
        self.frozen = True
        self._renewing = self._renewing or asyncio.create_task(self._renew())
        await self._freeze()

    async def _switch(self) -> None:
        for clock in self.clocks():
            clock.follow_all()
        if not self.enabled:
            self._thaw()
        await self.settle()

    async def _freeze(self) -> None:
        await asyncio.gather(*(clock.freeze() for clock in self.clocks()))

    def _thaw(self) -> None:
        if self._renewing:
            self._renewing.cancel()
            self._renewing = None
        if self.frozen:
            self.frozen = False
            self.thaws += 1
            for clock in self.clocks():
                clock.thaw()

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(_RENEWAL_SECONDS)
            await self._freeze()
