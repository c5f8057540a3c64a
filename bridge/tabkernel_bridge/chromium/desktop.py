"""Finds the desktop's display and message bus, which MCP clients leave out of the environment."""

import contextlib
import os
import subprocess
import sys

import psutil

_VARIABLES = """DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS
    XDG_CURRENT_DESKTOP XDG_SESSION_TYPE KDE_SESSION_VERSION"""
_RUNTIME_FOLDERS = "/run/user"
_SECONDS_TO_ANSWER = 2


def has_display() -> bool:
    if sys.platform in ("darwin", "win32"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def missing_variables() -> dict[str, str]:
    """From the client that started us or, if its environment is hidden, from the user's systemd."""
    if sys.platform != "linux" or "XDG_RUNTIME_DIR" in os.environ:  # No client has stripped it.
        return {}
    found = _of_ancestors()
    if not found.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SSH_CONNECTION"}:
        found |= _of_systemd()
    return {name: found[name] for name in (found.keys() & _VARIABLES.split()) - os.environ.keys()}


def _of_ancestors() -> dict[str, str]:
    """The nearest that has any, since a launcher or a shell may lie between the client and us."""
    for ancestor in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            environment = ancestor.environ()
            if environment.keys() & {*_VARIABLES.split(), "SSH_CONNECTION"}:
                return environment
    return {}


def _of_systemd() -> dict[str, str]:
    """Electron apps overwrite their environment with their title."""
    runtime = f"{_RUNTIME_FOLDERS}/{os.getuid()}"
    if not os.path.exists(f"{runtime}/bus"):
        return {}
    found = {"XDG_RUNTIME_DIR": runtime, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime}/bus"}
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        told = subprocess.check_output(
            ["systemctl", "--user", "show-environment"],
            env=os.environ | found,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_SECONDS_TO_ANSWER,
        )
        found |= dict(line.partition("=")[::2] for line in os.fsdecode(told).splitlines())
    return found
