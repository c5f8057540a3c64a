"""Lets `await` stand before any call."""

import inspect
from typing import Any


async def _already(value: Any) -> Any:
    return value


def awaitable(value: Any) -> Any:
    """Browser calls have ended by the time they return, so `await` just passes their result on."""
    return value if inspect.isawaitable(value) else _already(value)
