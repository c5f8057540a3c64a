"""`tabkernel doctor`: tries each part for real, and gives a remedy for each fault."""

import argparse
import asyncio
import contextlib
import json
import os
import shutil
import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

from tabkernel import settings
from tabkernel.connect.choice import session_client
from tabkernel.connect.client import SessionClient
from tabkernel.environment import variable
from tabkernel.errors import SettingsError
from tabkernel.installer.catalogue import Client, clients
from tabkernel.installer.changes import ConfigFile, Untouchable
from tabkernel.protocol import Cell, Query, Status
from tabkernel.state import keys, servers
from tabkernel.state.pairing import PAIRING_FILE, pairing
from tabkernel_bridge.browser.attached.relay import Extension
from tabkernel_bridge.chromium import desktop, snap
from tabkernel_bridge.chromium.discovery import find_browser
from tabkernel_bridge.core.errors import BrowserError

_SECONDS_FOR_EXTENSION = 3
_TO_CONFINE = {
    "darwin": "macOS offers no more. For all of it, run tabkernel from its Dockerfile.",
    "win32": "Windows offers only a job object. For all of it, use WSL 2 or the Dockerfile.",
}

_TO_CLOSE_GAP = {
    "files": "That needs Landlock, from Linux 5.13. gVisor has none: there, give the container no "
    "files that a cell should not reach.",
    "programs": "That needs seccomp: install libseccomp, and let a container use it.",
    "processes": "That needs the one seccomp listener that a process may have. gVisor has none, "
    "and WSL 2 takes it for mirrored networking: set networkingMode=NAT in .wslconfig.",
}


class Finding(NamedTuple):
    """A `note` is about something optional, and does not fail the check."""

    part: str
    state: Literal["ok", "note", "fault"]
    detail: str
    remedy: str = ""


async def _command(session: SessionClient, type: str, **params: Any) -> Any:
    return (await session.request(Query(name=type, kwargs=params))).value


async def _browser(session: SessionClient) -> Finding:
    try:
        tab = await _command(session, "create_tab")
        await _command(session, "browser_snapshot")
        status = await _command(session, "get_connection_status")
        transport = (await _command(session, "get_capabilities"))["transport"]
        await _command(session, "close_tab", tab_id=tab["id"])
    except BrowserError as error:
        return Finding("browser", "fault", error.message, error.suggestion)
    seen = "hidden" if status["headless"] else "visible"
    return Finding("browser", "ok", f"{status['browser']}, {transport}, {seen}")


def to_confine(gaps: list[str], system: str) -> str:
    # Without seccomp there is no listener either.
    causes = [each for each in gaps if each != "processes" or "programs" not in gaps]
    on_linux = " ".join(_TO_CLOSE_GAP[each] for each in causes if each in _TO_CLOSE_GAP)
    return _TO_CONFINE.get(system, on_linux)


async def _session() -> AsyncIterator[Finding]:
    async with session_client() as session:
        reply = await session.request(Cell(code="6 * 7", timeout_ms=30_000))
        if reply.ok:
            yield Finding("cell", "ok", f"6 * 7 gave {reply.text.splitlines()[0]}")
        else:
            yield Finding("cell", "fault", reply.error_message, "Correct that, and run this again.")
        if gaps := (await session.request(Status())).gaps:
            remedy = to_confine(gaps, sys.platform)
            yield Finding(
                "confinement", "note", f"incomplete: it does not restrict {', '.join(gaps)}", remedy
            )
        elif gaps is not None:
            yield Finding("confinement", "ok", "full: files, network, programs, signals and memory")
        yield await _browser(session)


def _desktop(chosen: settings.Settings) -> Iterator[Finding]:
    if not desktop.has_display():
        remedy = "To watch it, use `tabkernel serve`. On a desktop, set DISPLAY or WAYLAND_DISPLAY."
        yield Finding("display", "note", "There is none, so the browser is hidden", remedy)
    with contextlib.suppress(BrowserError):  # The browser's own finding has said so.
        if shared := snap.shared_folder(find_browser(chosen.browser)):
            yield Finding("snap", "ok", f"The browser is one, so its files go through {shared}")
    try:
        keys.from_keyring()
        yield Finding("keyring", "ok", "It answers")
    except keys.KeyringUnavailable as reason:
        remedy = (
            "Unlock it. Until then logins are saved under a key file, those under its key wait, "
            "and secrets come from TABKERNEL_SECRET_<NAME>."
        )
        yield Finding("keyring", "note", f"It is absent or locked ({reason})", remedy)


def _kernelspec() -> Finding:
    remedy = "Run `tabkernel install-kernel`."
    try:
        spec = KernelSpecManager().get_kernel_spec("tabkernel")
    except (NoSuchKernel, ValueError):
        return Finding("kernelspec", "note", "Jupyter does not find it", remedy)
    if spec.argv[0] != "python" and not shutil.which(spec.argv[0]):
        return Finding("kernelspec", "fault", f"It runs {spec.argv[0]}, which is gone", remedy)
    return Finding("kernelspec", "ok", spec.resource_dir)


async def _extension(chosen: settings.Settings) -> Finding:
    remedy = "To work in your own browser, `tabkernel extension` has the steps."
    if not (chosen.home / PAIRING_FILE).exists():
        return Finding("extension", "note", "not set up", remedy)
    try:
        (await asyncio.wait_for(Extension(pairing(chosen)).open(), _SECONDS_FOR_EXTENSION)).abort()
    except TimeoutError:
        return Finding("extension", "note", "It did not connect. Is its browser open?", remedy)
    except BrowserError as error:
        return Finding("extension", "note", error.message, error.suggestion)
    return Finding("extension", "ok", "paired, and it connects")


def _client(client: Client) -> Finding:
    again = f"Run `tabkernel init -a {client.name}`."
    try:
        entry = ConfigFile(client).entry
    except Untouchable as reason:
        return Finding(client.label, "fault", f"{client.file}: {reason}", f"Repair it. {again}")
    if entry is None:
        return Finding(client.label, "note", "It does not have tabkernel", again)
    if url := entry.get(client.key("url")):
        port = urlsplit(str(url)).netloc.rpartition(":")[2]
        if port not in map(str, servers.ports()):
            remedy = f"Run `tabkernel serve --port {port}`."
            return Finding(client.label, "fault", f"No server is running at {url}", remedy)
        return Finding(client.label, "ok", str(url))
    command = entry.get(client.key("command"))
    program = str(command[0] if command and isinstance(command, list) else command)
    if not shutil.which(program):
        return Finding(client.label, "fault", f"It runs {program}, which is gone", again)
    words = entry.get(client.key("args")) or ()
    if client.limits_tools and "--full" in words and "--max-tools" not in str(words):
        remedy = f"Run `tabkernel init --full -a {client.name}`, which adds --max-tools."
        return Finding(client.label, "fault", "--full has more tools than it may take", remedy)
    return Finding(client.label, "ok", str(client.file))


def _clients() -> Iterator[Finding]:
    installed = [client for client in clients() if client.is_installed()]
    yield from map(_client, installed)
    if not installed:
        yield Finding(
            "clients", "note", "No MCP client was found", "`tabkernel init -a` names one."
        )


async def _examine() -> AsyncIterator[Finding]:
    try:
        chosen = settings.load()
        settings.load_policy(chosen)
        yield Finding("settings", "ok", f"home is {chosen.home}")
        if urls := settings.gateways():
            yield Finding("gateway", "note", f"Cells run on {urlsplit(urls[0]).netloc}, not here")
        async for finding in _session():
            yield finding
        for finding in _desktop(chosen):
            yield finding
        yield await _extension(chosen)
    except SettingsError as error:
        yield Finding("settings", "fault", str(error), "Correct that, and run this again.")
    for finding in (_kernelspec(), *_clients()):
        yield finding


async def _report(as_json: bool) -> int:
    findings = []
    async for each in _examine():
        findings.append(each)
        if not as_json:
            remedy = f"\n{'':23}{each.remedy}" if each.remedy else ""
            print(f"{each.state:7}{each.part:16}{each.detail}{remedy}", flush=True)
    if as_json:
        json.dump([each._asdict() for each in findings], sys.stdout, indent=2)
    return int(any(each.state == "fault" for each in findings))


def run(arguments: argparse.Namespace) -> int:
    os.environ[variable("history")] = "false"
    os.environ.update(desktop.missing_variables())
    return asyncio.run(_report(arguments.json))
