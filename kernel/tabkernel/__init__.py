"""A persistent, confined Python kernel that drives a real Chromium.

The names in `__all__` are the Python API. Every module is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tabkernel.api.sessions import AsyncSession, Session
    from tabkernel.api.values import CellError, Image, Result, secret
    from tabkernel.errors import SessionError
    from tabkernel_bridge.core.errors import BrowserError

__all__ = [
    "AsyncSession",
    "BrowserError",
    "CellError",
    "Image",
    "Result",
    "Session",
    "SessionError",
    "secret",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'tabkernel' has no attribute {name!r}")
    module = "values" if name == "secret" else "sessions"
    return getattr(importlib.import_module(f"tabkernel.api.{module}"), name)


def __dir__() -> list[str]:
    return __all__
