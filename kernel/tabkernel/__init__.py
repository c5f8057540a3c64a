"""A persistent, sandboxed Python kernel that drives a real Chromium.

The names in `__all__` are the Python API. Every module but `playwright` is internal.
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
_MODULES = {
    "AsyncSession": "tabkernel.api.sessions",
    "Session": "tabkernel.api.sessions",
    "SessionError": "tabkernel.errors",
    "BrowserError": "tabkernel_bridge.core.errors",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line does not wait for it."""
    if name not in __all__:
        raise AttributeError(f"module 'tabkernel' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES.get(name, "tabkernel.api.values")), name)


def __dir__() -> list[str]:
    return __all__
