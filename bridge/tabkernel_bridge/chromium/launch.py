"""Starts Chromium with a fresh profile, so that neither outlives us."""

import asyncio
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tabkernel_bridge.chromium.discovery import find_browser, has_display
from tabkernel_bridge.chromium.transport import (
    Connector,
    PipeTransport,
    Transport,
    WebSocketTransport,
)
from tabkernel_bridge.core.errors import BrowserError

_FLAGS = """
    --no-first-run --no-default-browser-check --disable-search-engine-choice-screen
    --disable-background-networking --disable-component-update --disable-sync --disable-quic
    --disable-domain-reliability --disable-breakpad --metrics-recording-only --no-pings
    --disable-default-apps --disable-extensions --disable-component-extensions-with-background-pages
    --disable-background-timer-throttling --disable-backgrounding-occluded-windows
    --disable-renderer-backgrounding --disable-ipc-flooding-protection --disable-hang-monitor
    --disable-back-forward-cache --disable-smooth-scrolling --disable-popup-blocking
    --disable-prompt-on-repost --disable-dev-shm-usage --password-store=basic --use-mock-keychain
    --window-size=1280,860 --hide-crash-restore-bubble
"""
_DISABLED_FEATURES = """
    Translate MediaRouter OptimizationHints AutofillServerCommunication HttpsUpgrades
    NetworkTimeServiceQuerying PaintHolding Prerender2 DeferRendererTasksAfterInput
    RenderDocument WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess
"""
# Their bubbles cover the page, and the password check would call Google.
_PREFERENCES = {
    "credentials_enable_service": False,
    "profile": {"password_manager_leak_detection": False},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "browser": {"enable_spellchecking": False},
}
# Chromium exits when its pipe closes, however we ended. The shell then removes the profile.
_JANITOR = """
    exec 3<&0 4>&0 </dev/null
    "$@" &
    exec 3<&- 4>&-
    wait
    [ -e "$0/keep" ] && exit
    for attempt in 1 2 3 4 5; do rm -rf "$0"; sleep 0.05; [ -e "$0" ] || break; done
"""
_LONGEST_SOCKET_FOLDER = 60
_SECONDS_TO_EXIT = 3


@dataclass(frozen=True)
class LaunchOptions:
    executable: str | None = None
    arguments: tuple[str, ...] = ()
    headless: bool | None = None
    profile: Path | None = None  # One that outlives the browser, and that nothing else is using.
    connector: Connector | None = None  # With it, nothing is launched.


class Chromium:
    def __init__(
        self, options: LaunchOptions, policy_flags: list[str], folder: Path | None = None
    ) -> None:
        """`folder` is that of an earlier browser, which was told to keep it."""
        self.executable = find_browser(options.executable)
        self.headless = not has_display() if options.headless is None else options.headless
        if not self.headless and not has_display():
            raise BrowserError(
                "no_display",
                "A visible browser was asked for, but there is no display.",
                "Run it on a desktop or under xvfb-run, or set TABKERNEL_HEADLESS=true.",
            )
        self.folder = folder or Path(tempfile.mkdtemp(prefix="tabkernel-browser-"))
        self.keep_folder(False)
        self._profile = options.profile or self.folder / "profile"
        preferences = self._profile / "Default/Preferences"
        preferences.parent.mkdir(parents=True, exist_ok=True)
        if not preferences.exists():
            preferences.write_text(json.dumps(_PREFERENCES))
        for leftover in [*self._profile.glob("Singleton*"), self._profile / "DevToolsActivePort"]:
            leftover.unlink(missing_ok=True)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the browser
        flags = [
            *_FLAGS.split(),
            f"--disable-features={','.join(_DISABLED_FEATURES.split())}",
            *(["--headless", "--hide-scrollbars", "--mute-audio"] if self.headless else []),
            *(["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []),
            *policy_flags,
            *options.arguments,
            f"--user-data-dir={self._profile}",
        ]
        self._spawn([self.executable, *_merge_lists(flags), "about:blank"])

    def _spawn(self, command: list[str]) -> None:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("TABKERNEL_")}
        if sys.platform == "win32":
            command.append("--remote-debugging-port=0")
            self._popen = subprocess.Popen(command, env=environment, stderr=self._log)
            return
        # Chromium puts a socket under TMPDIR, and a socket's path has to be short.
        short = len(str(self.folder)) <= _LONGEST_SOCKET_FOLDER
        environment["TMPDIR"] = str(self.folder) if short else "/tmp"
        self._pipe, theirs = socket.socketpair()
        with theirs:
            self._popen = subprocess.Popen(
                ["/bin/sh", "-c", _JANITOR, self.folder, *command, "--remote-debugging-pipe"],
                env=environment,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                start_new_session=True,
            )

    async def connect(self) -> Transport:
        if os.name == "posix":
            return await PipeTransport.open(self._pipe)
        address = self._profile / "DevToolsActivePort"
        while not (address.exists() and len(parts := address.read_text().split()) == 2):
            if self._popen.poll() is not None:
                raise ConnectionError
            await asyncio.sleep(0.02)
        return await WebSocketTransport.open(f"ws://127.0.0.1:{parts[0]}{parts[1]}")

    def keep_folder(self, keep: bool) -> None:
        """Whether its temporary profile is to outlast it, for a browser that takes its place."""
        self._keeps_folder = keep
        if keep:
            (self.folder / "keep").touch()
        else:
            (self.folder / "keep").unlink(missing_ok=True)

    def last_words(self) -> str:
        self._log.seek(0)
        return " ".join(self._log.read().decode(errors="replace").strip().splitlines()[-3:])[-600:]

    def end(self) -> None:
        """Blocks until the browser and its profile are gone. Any thread may call it."""
        if sys.platform == "win32":
            self._popen.terminate()
        else:
            with contextlib.suppress(OSError):
                self._pipe.shutdown(socket.SHUT_RDWR)
        try:
            self._popen.wait(_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            os.killpg(self._popen.pid, signal.SIGKILL)
            self._popen.wait()
        if not self._keeps_folder:
            shutil.rmtree(self.folder, ignore_errors=True)
        self._log.close()


def _merge_lists(flags: list[str]) -> list[str]:
    """Chromium keeps only the last of a repeated flag, so the user's list would undo ours."""
    for name in ("--disable-features=", "--host-resolver-rules="):
        if values := [flag.removeprefix(name) for flag in flags if flag.startswith(name)]:
            flags = [flag for flag in flags if not flag.startswith(name)]
            flags.append(name + ",".join(values))
    return flags
