"""What Python itself needs from outside the workspace."""

import contextlib
import importlib
import importlib.util
import os
import sys
import sysconfig
import time
import zoneinfo

from tabkernel_sandbox import packages


def load_native_libraries() -> None:
    """Load now what needs the system's shared libraries, which the OS sandbox will hide."""
    for name in ("_hashlib", "_decimal", "_uuid", "binascii", "zlib"):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    sys.modules["ssl"] = None  # type: ignore[assignment]  # asyncio does without it.
    sys.dont_write_bytecode = True
    time.localtime()


def _package_folders(name: str) -> list[str]:
    spec = importlib.util.find_spec(name)
    return list(spec.submodule_search_locations or ()) if spec else []


def _existing(folders: list[str]) -> list[str]:
    return [os.path.realpath(folder) for folder in folders if os.path.isdir(folder)]


_TIME_ZONES = _existing([*zoneinfo.TZPATH, *_package_folders("tzdata")])
importlib.import_module("tzdata")  # Its parent folder will be hidden.


def time_zone_folders() -> list[str]:
    return _TIME_ZONES


def readable_folders() -> list[str]:
    extensions = [folder for folder in sys.path if folder.endswith("lib-dynload")]
    code = [sysconfig.get_path("stdlib"), *extensions, *_package_folders("tabkernel_sandbox")]
    return _existing(code + packages.readable_folders()) + _TIME_ZONES
