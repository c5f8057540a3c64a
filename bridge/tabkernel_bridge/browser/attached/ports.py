"""Finds a running browser's debugging port, from an address or from its profile folder."""

import asyncio
import json
import os
import re
import sys
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from websockets.exceptions import InvalidStatus, WebSocketException

from tabkernel_bridge.chromium.transport import Transport
from tabkernel_bridge.chromium.websocket import WebSocketTransport
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import with_secrets

_SECONDS_TO_ANSWER = 10
_SECONDS_TO_APPROVE = 120
_PING_SECONDS = 20
_BRAVE = "BraveSoftware/Brave-Browser"
_USER_DATA = {
    "darwin": ("Google/Chrome", "Google/Chrome Beta", "Chromium", "Microsoft Edge", _BRAVE),
    "win32": ("Google/Chrome", "Google/Chrome Beta", "Chromium", "Microsoft/Edge", _BRAVE),
    "linux": ("google-chrome", "google-chrome-beta", "chromium", "microsoft-edge", _BRAVE),
}
_SANDBOXED = (
    "snap/chromium/common/chromium",
    ".var/app/com.google.Chrome/config/google-chrome",
    ".var/app/org.chromium.Chromium/config/chromium",
)
_SWITCH_ON = (
    "The person switches on chrome://inspect/#remote-debugging (Chrome 144 or later), or names "
    "the browser's folder with --user-data-dir. `tabkernel extension` is another way."
)


def user_data_folders() -> list[Path]:
    home, names = Path.home(), _USER_DATA.get(sys.platform, _USER_DATA["linux"])
    if sys.platform == "win32":
        local = os.getenv("LOCALAPPDATA") or home / "AppData/Local"
        return [Path(local, name, "User Data") for name in names]
    if sys.platform == "darwin":
        return [home / "Library/Application Support" / name for name in names]
    config = Path(os.getenv("XDG_CONFIG_HOME") or home / ".config")
    return [*(config / name for name in names), *(home / name for name in _SANDBOXED)]


@dataclass
class ActivePort:
    """Reads DevToolsActivePort, and so scans no port. Each connection asks the person once."""

    folders: list[Path] = field(default_factory=user_data_folders)
    name: str = "attached"
    is_local: bool = True

    async def open(self) -> Transport:
        found, unreadable = [], None
        for file in (folder / "DevToolsActivePort" for folder in self.folders):
            try:
                found.append((file.stat().st_mtime, file.read_text("utf-8-sig", "replace")))
            except PermissionError:
                unreadable = unreadable or file
            except OSError:
                pass
        for _, text in sorted(found, reverse=True):
            if not (parts := re.fullmatch(r"\s*(\d{1,5})\s+(/\S*)\s*", text)):
                continue
            try:
                opening = WebSocketTransport.open(f"ws://127.0.0.1:{parts[1]}{parts[2]}")
                return await asyncio.wait_for(opening, _SECONDS_TO_APPROVE)
            except TimeoutError:
                raise _not_approved(f"was not answered in {_SECONDS_TO_APPROVE} s") from None
            except (OSError, ValueError, WebSocketException) as error:
                if isinstance(error, InvalidStatus) and error.response.status_code == 403:
                    raise _not_approved("was declined") from None
                # Otherwise a browser that has ended left the file behind.
        if unreadable:
            raise BrowserError(
                "browser_not_found",
                f"The system does not let tabkernel read {unreadable}.",
                "On macOS, give the terminal or the MCP client Full Disk Access, under "
                "Privacy & Security. `tabkernel extension` is another way.",
            )
        message = "No running browser has remote debugging switched on."
        raise BrowserError("browser_not_found", message, _SWITCH_ON)


def _not_approved(fate: str) -> BrowserError:
    return BrowserError(
        "browser_not_found",
        f"The browser's question about remote debugging {fate}.",
        "Ask the user to choose Allow in their browser, then call again.",
    )


class Address:
    name = "attached"

    def __init__(self, url: str, headers: dict[str, str] | None = None) -> None:
        """Raises ValueError for what is no such address."""
        self._parts = urlsplit(url if "://" in url else f"http://{url}")
        if self._parts.scheme not in ("http", "https", "ws", "wss") or not self._parts.hostname:
            raise ValueError
        self._headers = headers or {}
        # The rest of it may hold a token.
        self._shown = f"{self._parts.hostname}:{self._parts.port or ''}".rstrip(":")
        self.is_local = self._parts.hostname in ("localhost", "127.0.0.1", "::1")

    async def open(self) -> Transport:
        headers = {k: await asyncio.to_thread(with_secrets, v) for k, v in self._headers.items()}
        try:
            async with asyncio.timeout(_SECONDS_TO_APPROVE if self.is_local else 30):
                url = await asyncio.to_thread(self._socket_url, headers)
                return await WebSocketTransport.open(url, _PING_SECONDS, headers)
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            HTTPException,
            WebSocketException,
        ) as error:
            fault = str(error).replace(self._parts.query or "?", "…")[:200] or "no answer"
            if any(each.strip()[:20] in fault for each in headers.values() if len(each) > 3):
                fault = "a value in cdp_headers is not valid"
            raise BrowserError(
                "browser_not_found",
                f"No browser could be reached at {self._shown}: {fault}.",
                "Check --cdp-url and --cdp-headers, and that the browser runs with "
                "--remote-debugging-port. One that was switched on at "
                "chrome://inspect is reached with --attach instead.",
            ) from None

    def _socket_url(self, headers: dict[str, str]) -> str:
        given = self._parts
        if given.scheme.startswith("ws"):
            return given.geturl()
        path = given.path.rstrip("/").removesuffix("/json/version") + "/json/version"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        request = urllib.request.Request(given._replace(path=path).geturl())
        for name, value in headers.items():
            request.add_unredirected_header(name, value)
        with direct.open(request, timeout=_SECONDS_TO_ANSWER) as answer:
            told = urlsplit(str(json.loads(answer.read(1 << 16))["webSocketDebuggerUrl"]))
        # Behind a tunnel or in a container, the browser does not know its own address.
        scheme, query = given.scheme.replace("http", "ws"), told.query or given.query
        return told._replace(scheme=scheme, netloc=given.netloc, query=query).geturl()
