"""Shortens the imports of the two processes that a first page waits for."""

import contextlib
import gc
import os
from collections.abc import Iterator


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Garbage collection would take a tenth of the time, and the search for plugins 25 ms."""
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Spares each later collection the walk over every imported module.
        gc.enable()
