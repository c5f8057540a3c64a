"""Starts Chromium with a fresh profile, so that neither outlives us."""

import json
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tabkernel_bridge.chromium import snap
from tabkernel_bridge.chromium.desktop import has_display
from tabkernel_bridge.chromium.discovery import find_browser
from tabkernel_bridge.chromium.process import FOLDER_PREFIX, KEEP
from tabkernel_bridge.chromium.transport import Connector, Transport
from tabkernel_bridge.core.errors import BrowserError

if sys.platform == "win32":
    from tabkernel_bridge.chromium.windows_process import BrowserProcess
else:
    from tabkernel_bridge.chromium.process import BrowserProcess

_FLAGS = """
    --no-first-run --no-default-browser-check --disable-search-engine-choice-screen
    --disable-background-networking --disable-component-update --disable-sync --disable-quic
    --disable-domain-reliability --disable-breakpad --metrics-recording-only --no-pings
    --disable-default-apps --disable-extensions --disable-component-extensions-with-background-pages
    --disable-background-timer-throttling --disable-backgrounding-occluded-windows
    --disable-renderer-backgrounding --disable-ipc-flooding-protection --disable-hang-monitor
    --disable-back-forward-cache --disable-smooth-scrolling --disable-popup-blocking
    --disable-prompt-on-repost --disable-dev-shm-usage --password-store=basic --use-mock-keychain
    --window-size=1280,860 --hide-crash-restore-bubble --disable-infobars
    --enable-features=WebMCP,DevToolsWebMCPSupport
"""
# The last is for the toolbar, which is drawn though nobody sees it. Pages still animate.
_HEADLESS_FLAGS = "--headless --hide-scrollbars --mute-audio --animation-duration-scale=0"
_DISABLED_FEATURES = """
    Translate MediaRouter OptimizationHints AutofillServerCommunication HttpsUpgrades
    NetworkTimeServiceQuerying PaintHolding Prerender2 DeferRendererTasksAfterInput
    RenderDocument WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess
    MacAppCodeSignClone
"""
# Their bubbles cover the page, and the password check would call Google.
_PREFERENCES = {
    "credentials_enable_service": False,
    "profile": {"password_manager_leak_detection": False},
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "browser": {"enable_spellchecking": False},
}


@dataclass(frozen=True)
class LaunchOptions:
    executable: str | None = None
    arguments: tuple[str, ...] = ()
    headless: bool | None = None
    profile: Path | None = None  # One that outlives the browser, and that nothing else is using.
    connector: Connector | None = None  # With it, nothing is launched.

    @property
    def is_headless(self) -> bool:
        return not has_display() if self.headless is None else self.headless


class Chromium:
    def __init__(
        self, options: LaunchOptions, policy_flags: list[str], folder: Path | None = None
    ) -> None:
        """`folder` is that of an earlier browser, which was told to keep it."""
        self.executable = find_browser(options.executable)
        self.headless, self.policy_flags = options.is_headless, policy_flags
        if not self.headless and not has_display():
            raise BrowserError(
                "no_display",
                "A visible browser was asked for, but there is no display.",
                "Run it on a desktop or under xvfb-run, or set TABKERNEL_HEADLESS=true.",
            )
        self._shared = shared = snap.shared_folder(self.executable)
        if shared:
            shared.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder or Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX, dir=shared))
        self.keep_folder(False)
        self._profile = options.profile or self.folder / "profile"
        if self._profile.is_symlink() and not self._profile.exists():  # The snap was removed.
            self._profile.unlink()
        if shared and options.profile:
            self._profile = snap.reachable_profile(options.profile, shared)
        preferences = self._profile / "Default/Preferences"
        preferences.parent.mkdir(parents=True, exist_ok=True)
        if not preferences.exists():
            preferences.write_text(json.dumps(_PREFERENCES), "utf-8")
        # Chromium keeps every form's values there, a card's number too. No flag turns that off.
        if (sessions := self._profile / "Default/Sessions").is_dir():
            shutil.rmtree(sessions)
        sessions.touch()
        for leftover in [*self._profile.glob("Singleton*"), self._profile / "DevToolsActivePort"]:
            leftover.unlink(missing_ok=True)
        self._log = tempfile.TemporaryFile(dir=shared)  # noqa: SIM115 - lives with the browser
        flags = [
            *_FLAGS.split(),
            f"--disable-features={','.join(_DISABLED_FEATURES.split())}",
            *(_HEADLESS_FLAGS.split() if self.headless else []),
            *(["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []),
            *(["--ozone-platform=wayland"] if not self.headless and _has_only_wayland() else []),
            *policy_flags,
            *options.arguments,
            f"--user-data-dir={self._profile}",
        ]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("TABKERNEL_")}
        command = [self.executable, *_merge_lists(flags), "about:blank"]
        self.process = BrowserProcess(command, environment, self.folder, self._log)

    async def connect(self) -> Transport:
        return await self.process.connect(self._profile)

    def readable(self, file: Path) -> Path:
        """The file, or a copy of it if the browser could not read it there."""
        return snap.reachable_copy(file, self.folder) if self._shared else file

    def keep_folder(self, keep: bool) -> None:
        """Whether its temporary profile is to outlast it, for a browser that takes its place."""
        self._keeps_folder = keep
        if keep:
            (self.folder / KEEP).touch()
        else:
            (self.folder / KEEP).unlink(missing_ok=True)

    def last_words(self) -> str:
        self._log.seek(0)
        return " ".join(self._log.read().decode(errors="replace").strip().splitlines()[-3:])[-600:]

    def end(self) -> None:
        """Blocks until the browser and its profile are gone. Any thread may call it."""
        self.process.end()
        if not self._keeps_folder:
            shutil.rmtree(self.folder, ignore_errors=True)
        self._log.close()


def _has_only_wayland() -> bool:
    return bool(os.getenv("WAYLAND_DISPLAY") and not os.getenv("DISPLAY"))


def _merge_lists(flags: list[str]) -> list[str]:
    """Chromium keeps only the last of a repeated flag, so the user's list would undo ours."""
    for name in ("--enable-features=", "--disable-features=", "--host-resolver-rules="):
        if values := [flag.removeprefix(name) for flag in flags if flag.startswith(name)]:
            flags = [flag for flag in flags if not flag.startswith(name)]
            flags.append(name + ",".join(values))
    return flags
