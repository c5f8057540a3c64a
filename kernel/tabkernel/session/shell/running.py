"""Runs one action, and composes the JSON object that `tabkernel run` prints."""

import contextlib
import re
import time
from pathlib import Path
from typing import Any

from tabkernel import protocol
from tabkernel.framing import OnNotice
from tabkernel.session.host import Host
from tabkernel.session.shell.table import Action, action_named
from tabkernel.session.shell.walls import WallActions
from tabkernel.session.shell.words import parse, usage
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.glance import surroundings

_UPLOADS = ("file_upload", "browser_file_upload", "handle_file_chooser")
_BRIDGE_CALL = re.compile(
    r"""bridge\.send\("(\w+)"[^)]*\)|smart\.(\w+)(?:\((?:[^()]|\([^()]*\))*\))?"""
)


def _for_a_shell(suggestion: str) -> str:
    return _BRIDGE_CALL.sub(lambda found: f"`{found[1] or found[2].replace('_', '-')}`", suggestion)


def time_limit_of(request: protocol.Action) -> float | None:
    with contextlib.suppress(BrowserError):  # Running it will report that.
        return parse(action_named(request.name), request.words).get("timeout")
    return None


async def _perform(host: Host, action: Action, params: Params, cwd: str, tell: OnNotice) -> Any:
    if special := WallActions(host, tell).by_name(action.name):
        return await special(params)
    stable = params.pop("wait_stable", action.name == "click-wait")
    is_named_by_us = action.command.returns == "image" and "path" not in params
    if is_named_by_us:
        name = time.strftime(f"%Y%m%d-%H%M%S.{params.get('format', 'png')}")
        params["path"] = str(host.core.shared.files.reserve("screenshots", name))
    for name in ("path", "files") if action.command.type in _UPLOADS else ():
        if isinstance(params.get(name), str) and Path(cwd, params[name]).is_file():
            params[name] = str(Path(cwd, params[name]))  # The policy still decides.
    try:
        result = await host.send(action.command.type, **params)
    except BaseException:
        if is_named_by_us:
            Path(params["path"]).unlink(missing_ok=True)
        raise
    if stable and result["settled"]:
        result["stable"] = (await host.send("wait_for_idle"))["status"] == "idle"
    if action.command.returns == "image":
        del result["data"]
    return result


async def _result(host: Host, request: protocol.Action, tell: OnNotice) -> Params:
    action = action_named(request.name)
    params = parse(action, request.words)
    wanted = params.pop("snapshot", True)
    view = {
        key.removeprefix("snapshot_"): params.pop(key)
        for key in list(params)
        if key.startswith("snapshot_")
    }
    action_named("snapshot").command.bind("bridge", [], view)  # Before anything is done.
    if request.name == "snapshot":
        params, wanted = params | view, False
    try:
        value = await _perform(host, action, params, request.cwd, tell)
    except BrowserError as error:
        if "usage" in error.details:
            error.suggestion = f"Write: {usage(action)}"
        raise
    is_record = isinstance(value, dict) and action.command.type != "browser_evaluate"
    result = dict(value) if is_record else {action.result_key: value}
    if tab := host.tab():
        result.setdefault("url", host.core.shared.secrets.redact(tab.url))
        if wanted:
            snapshot = protocol.Command(
                surface="smart", name="snapshot", kwargs=view, tab_id=tab.id
            )
            try:
                result["snapshot"] = (await host.call(snapshot)).value
            except BrowserError as error:  # The action itself has been done.
                result |= {"snapshot": None, "snapshot_error": error.message}
    notes = [note for topic, note in host.notes.items() if not topic.startswith("wall:")]
    return result | ({"notes": notes} if notes else {})


async def run_action(host: Host, request: protocol.Action, tell: OnNotice) -> Params:
    shared = host.core.shared
    try:
        return await _result(host, request, tell)
    except BrowserError as error:
        if (tab := host.tab()) and "--no-snapshot" not in request.words:
            error.details = {"snapshot": await surroundings(shared, tab.id, error)}
        else:
            error.details = {}
        error.suggestion = _for_a_shell(error.suggestion)
        raise
    finally:
        shared.journal.take()
