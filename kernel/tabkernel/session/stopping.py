"""Cancelling a command that no cell is running."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from tabkernel_bridge.core.errors import BrowserError

T = TypeVar("T")


async def until_stopped(work: Coroutine[Any, Any, T], stop: asyncio.Event) -> T:
    working, stopping = asyncio.create_task(work), asyncio.create_task(stop.wait())
    if not stop.is_set():
        await asyncio.wait([working, stopping], return_when="FIRST_COMPLETED")
    stopping.cancel()
    if working.done():
        return working.result()
    working.cancel()
    await asyncio.wait([working])
    raise BrowserError("timeout", "The command was cancelled.", "Look at the page before going on.")
