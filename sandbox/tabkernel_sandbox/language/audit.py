"""Checks on what library code does for a cell, made through the interpreter's audit events.

They keep `open` and pathlib in the workspace on every system, with a better message than the
OS sandbox gives.
"""

import ast
import genericpath
import os
import sys
from collections.abc import Callable
from typing import Any

from tabkernel_sandbox.confinement.runtime import time_zone_folders
from tabkernel_sandbox.language import Refused, attributes

_READ_EVENTS = ("os.listdir", "os.scandir")
_WRITE_EVENTS = ("os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.utime")
_REFUSED_EVENTS = """
    os.link os.symlink os.chmod os.chown os.chdir os.system os.exec os.posix_spawn os.spawn os.kill
    os.killpg subprocess.Popen socket.__new__ socket.getaddrinfo socket.getnameinfo ctypes.dlopen
    _thread.start_new_thread os.startfile _winapi.CreateProcess _winapi.CreateJunction
"""


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def install(workspace: str) -> None:
    time_zones = time_zone_folders()

    if sys.platform == "win32":
        _keep_off_other_drives([workspace, *time_zones])

    def check_path(path: Any, reading: bool) -> None:
        if isinstance(path, int):
            raise PermissionError("Cells open files by name, not by descriptor.")
        real = os.path.realpath(os.fsdecode("." if path is None else path))
        if not any(_within(real, f) for f in [workspace, *(time_zones if reading else ())]):
            raise PermissionError(
                f"{path} is outside the workspace ({workspace}). "
                'Use a relative path, such as "data.csv".'
            )

    def check_open(path: Any, mode: object, flags: int) -> None:
        check_path(path, reading=not flags & (os.O_WRONLY | os.O_RDWR | os.O_TRUNC | os.O_CREAT))

    def check_rename(source: Any, target: Any, *_: object) -> None:
        check_path(source, reading=False)
        check_path(target, reading=False)

    checks: dict[str, Callable[..., None]] = {
        "open": check_open,
        "os.rename": check_rename,
        "compile": _check_annotation,
        **dict.fromkeys(_READ_EVENTS, lambda path, *_: check_path(path, reading=True)),
        **dict.fromkeys(_WRITE_EVENTS, lambda path, *_: check_path(path, reading=False)),
        **{event: _refusing(event) for event in _REFUSED_EVENTS.split()},
    }

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in checks and not sys._getframe(1).f_code.co_filename.startswith("<frozen import"):
            checks[event](*args)

    real_stat = os.stat

    def stat(path: Any, **options: Any) -> os.stat_result:
        """It has no audit event. What lies outside the workspace does not seem to exist."""
        try:
            check_path(path, reading=True)
        except PermissionError as error:
            raise FileNotFoundError(2, str(error)) from None
        return real_stat(path, **options)

    os.stat = stat
    sys.addaudithook(hook)


def _keep_off_other_drives(folders: list[str]) -> None:
    """Merely looking at a UNC path makes Windows log in to that host, as the user."""
    drives, resolve = {os.path.splitdrive(each)[0].lower() for each in folders}, os.path.realpath

    def realpath(path: Any, **options: Any) -> Any:
        absolute = os.path.abspath(path)
        is_ours = os.path.splitdrive(absolute)[0].lower() in drives
        return resolve(path, **options) if is_ours else absolute

    vars(os.path)["realpath"] = realpath
    for name in ("exists", "lexists", "isfile", "isdir", "islink", "isjunction"):
        if hasattr(genericpath, name):  # Windows' own versions go round os.stat.
            vars(os.path)[name] = getattr(genericpath, name)


def _refusing(event: str) -> Callable[..., None]:
    def refuse(*_: object) -> None:
        raise PermissionError(f"Cells cannot use {event}. They work with plain workspace files.")

    return refuse


def _check_annotation(source: Any, filename: object) -> None:
    """typing compiles a quoted annotation, and singledispatch has it evaluated."""
    if sys._getframe(2).f_globals.get("__name__") not in ("typing", "annotationlib"):
        return
    for node in ast.walk(ast.parse(source)):
        name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
        hidden = isinstance(node, ast.Attribute) and attributes.verdict(name) != "free"
        if hidden or name.startswith("__") or isinstance(node, ast.Call):
            raise Refused("A quoted annotation may only name types. Remove the quotes.")
