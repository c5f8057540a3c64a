"""Shortens the imports of the two processes that a first page waits for."""

import contextlib
import gc
import importlib.util
import os
import sys
from collections.abc import Iterator
from typing import Any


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


def defer_package(name: str) -> None:
    """Import its submodules without its `__init__`, which runs once a name of its own is used."""
    if name in sys.modules:
        return
    spec = importlib.util.find_spec(name)
    assert spec and spec.loader
    package, loader = importlib.util.module_from_spec(spec), spec.loader

    def finish(attribute: str) -> Any:
        del package.__dict__["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    package.__dict__["__getattr__"] = finish
    sys.modules[name] = package
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
