"""Cancels work when its client asks for that."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from tabkernel_bridge.core.errors import BrowserError

T = TypeVar("T")


async def until_stopped(work: Coroutine[Any, Any, T], stop: asyncio.Event) -> T:
    working, stopping = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        if not stop.is_set():
            await asyncio.wait([working, stopping], return_when="FIRST_COMPLETED")
        if working.done():
            return working.result()
    finally:
        stopping.cancel()
        working.cancel()
    await asyncio.wait([working])
    raise BrowserError("timeout", "The command was cancelled.", "Look at the page before going on.")
