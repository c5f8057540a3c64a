"""Finds an installed browser of the Chromium family."""

import os
import re
import shutil
import sys
from pathlib import Path

from tabkernel_bridge.core.errors import BrowserError

_COMMANDS = """google-chrome-stable google-chrome chromium chromium-browser microsoft-edge-stable
    microsoft-edge brave-browser brave"""
_LINUX_FOLDERS = ("/usr/bin", "/usr/local/bin", "/snap/bin")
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
    for candidate in [os.path.expanduser(chosen)] if chosen else candidates():
        if found := shutil.which(candidate):
            return _past_snap_script(found)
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


def candidates(system: str = sys.platform) -> list[str]:
    """MCP clients give a server a short PATH, and none of Windows' program folders."""
    commands = _COMMANDS.split()
    if system == "darwin":
        return commands + [
            f"{folder}/{app}.app/Contents/MacOS/{app}"
            for app in _MAC_APPS
            for folder in ("/Applications", Path.home() / "Applications")
        ]
    if system == "win32":
        drive = os.getenv("SYSTEMDRIVE", "C:")
        folders = [
            os.getenv("PROGRAMFILES", f"{drive}/Program Files"),
            os.getenv("PROGRAMFILES(X86)", f"{drive}/Program Files (x86)"),
            os.getenv("LOCALAPPDATA") or Path.home() / "AppData/Local",
        ]
        return commands + [f"{folder}/{each}" for each in _WINDOWS_PROGRAMS for folder in folders]
    return commands + [f"{folder}/{each}" for each in commands for folder in _LINUX_FOLDERS]


def _past_snap_script(program: str) -> str:
    """Ubuntu's chromium-browser is a script that runs the snap."""
    if Path(program).name == "chromium-browser":
        with open(program, "rb") as script:
            if named := re.search(rb"^exec (\S*/snap/bin/\w+)", script.read(1 << 14), re.MULTILINE):
                return shutil.which(os.fsdecode(named[1])) or program
    return program
