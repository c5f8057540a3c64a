"""Finds an installed browser of the Chromium family."""

import os
import shutil
import sys
from pathlib import Path

from tabkernel_bridge.core.errors import BrowserError

_COMMANDS = """google-chrome-stable google-chrome chromium chromium-browser microsoft-edge-stable
    microsoft-edge brave-browser brave"""
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
)
_INSTALL = {
    "darwin": "brew install --cask google-chrome",
    "win32": "winget install Google.Chrome",
}


def find_browser(chosen: str | None = None) -> str:
    for candidate in [os.path.expanduser(chosen)] if chosen else _candidates():
        if found := shutil.which(candidate):
            return found
    if chosen:
        raise BrowserError(
            "browser_not_found",
            f"The browser setting names {chosen}, which is not a program.",
            "Set TABKERNEL_BROWSER to a browser's executable, or unset it to have one found.",
        )
    install = _INSTALL.get(sys.platform, "sudo apt-get install chromium")
    raise BrowserError(
        "browser_not_found",
        "No Chrome, Chromium, Edge or Brave is installed.",
        f"Install one ({install}) and call again, or set TABKERNEL_BROWSER to its executable.",
    )


def _candidates() -> list[str]:
    mac = [
        f"{folder}/{app}.app/Contents/MacOS/{app}"
        for app in _MAC_APPS
        for folder in ("/Applications", Path.home() / "Applications")
    ]
    windows = [
        f"{os.environ[folder]}/{program}"
        for program in _WINDOWS_PROGRAMS
        for folder in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
        if folder in os.environ
    ]
    return [*_COMMANDS.split(), *mac, *windows]


def has_display() -> bool:
    if sys.platform in ("darwin", "win32"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
