"""Starts the Python that we run on, in another process."""

import contextlib
import subprocess
import sys
from collections.abc import Mapping
from typing import Any


def python(environment: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The command, and the environment to give it.

    In a virtual environment on Windows, python.exe only starts the base interpreter. The process
    id would be another's, and the child would open a console window.
    """
    if sys.platform == "win32" and sys._base_executable != sys.executable:
        return [sys._base_executable, "-P"], {**environment, "__PYVENV_LAUNCHER__": sys.executable}
    return [sys.executable, "-P"], dict(environment)


def start_detached(
    arguments: list[str], environment: Mapping[str, str], **streams: Any
) -> "subprocess.Popen[bytes]":
    """A process that outlives us, our terminal and, if that allows it, our Windows job."""
    command, environment = python(environment)
    command += arguments
    if sys.platform != "win32":
        return subprocess.Popen(command, env=environment, start_new_session=True, **streams)
    flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    with contextlib.suppress(PermissionError):
        leaving = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
        return subprocess.Popen(command, env=environment, creationflags=leaving, **streams)
    return subprocess.Popen(command, env=environment, creationflags=flags, **streams)
