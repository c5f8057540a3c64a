"""Runs one action, and composes the JSON object that `tabkernel run` prints."""

import contextlib
import re
import time
from pathlib import Path
from typing import Any

from tabkernel.session.shell.table import Action, action_named
from tabkernel.session.shell.walls import Result, Tell, WallActions
from tabkernel.session.shell.words import parse, usage
from tabkernel.state.login import Login
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.page.glance import surroundings
from tabkernel_bridge.page.walls import SUGGESTIONS

_UPLOADS = ("file_upload", "browser_file_upload", "handle_file_chooser")
_BRIDGE_CALL = re.compile(
    r"""bridge\.send\("(\w+)"[^)]*\)|smart\.(\w+)(?:\((?:[^()]|\([^()]*\))*\))?"""
)


def _for_a_shell(suggestion: str) -> str:
    return _BRIDGE_CALL.sub(lambda found: f"`{found[1] or found[2].replace('_', '-')}`", suggestion)


async def _perform(
    dispatcher: Dispatcher, login: Login | None, action: Action, params: Result, cwd: str
) -> Any:
    if special := WallActions(dispatcher, login).by_name(action.name):
        return await special(params)
    stable = params.pop("wait_stable", action.name == "click-wait")
    if action.command.returns == "image":
        params.setdefault(
            "path",
            str(
                dispatcher.files.unused(
                    "screenshots", time.strftime(f"%Y%m%d-%H%M%S.{params.get('format', 'png')}")
                )
            ),
        )
    for name in ("path", "files") if action.command.type in _UPLOADS else ():
        if isinstance(params.get(name), str) and Path(cwd, params[name]).is_file():
            params[name] = str(Path(cwd, params[name]))  # The policy still decides.
    result = await dispatcher.run("bridge", action.command.type, [], params)
    if stable and result["settled"]:
        result["stable"] = (await dispatcher.run("bridge", "wait_for_idle", [], {}))[
            "status"
        ] == "idle"
    if action.command.returns == "image":
        del result["data"]
    return result


async def _answer(
    dispatcher: Dispatcher, login: Login | None, name: str, words: list[str], cwd: str
) -> Result:
    action = action_named(name)
    params = parse(action, words)
    wanted = params.pop("snapshot", True)
    view = {
        key.removeprefix("snapshot_"): params.pop(key)
        for key in list(params)
        if key.startswith("snapshot_")
    }
    action_named("snapshot").command.bind("bridge", [], view)  # Before anything is done.
    if name == "snapshot":
        params, wanted = params | view, False
    try:
        value = await _perform(dispatcher, login, action, params, cwd)
    except BrowserError as error:
        if "Call it as" in error.suggestion:
            error.suggestion = f"Write: {usage(action)}"
        raise
    is_record = isinstance(value, dict) and action.command.type != "browser_evaluate"
    result = dict(value) if is_record else {action.result_key: value}
    browser = dispatcher.running_browser
    if tab := browser and (browser.tabs.get(params.get("tab_id", "")) or browser.active):
        result.setdefault("url", dispatcher.secrets.redact(tab.url))
        if wanted:
            try:
                result["snapshot"] = await dispatcher.run(
                    "smart", "snapshot", [], view | {"tab_id": tab.id}
                )
            except BrowserError as error:  # The action itself has been done.
                result |= {"snapshot": None, "snapshot_error": error.message}
    return result


async def run_action(
    dispatcher: Dispatcher, login: Login | None, name: str, words: list[str], cwd: str
) -> Result:
    notes: list[str] = []
    dispatcher.note = notes.append
    try:
        result = await _answer(dispatcher, login, name, words, cwd)
        notes = [
            note for note in dict.fromkeys(notes) if not note.endswith(tuple(SUGGESTIONS.values()))
        ]
        return {"ok": True, "result": result | ({"notes": notes} if notes else {})}
    except Tell as telling:
        return {"tell": str(telling)}
    except BrowserError as error:
        browser, snapshot = dispatcher.running_browser, None
        if browser and browser.active and "--no-snapshot" not in words:
            with contextlib.suppress(BrowserError):
                snapshot = await surroundings(dispatcher, browser.active.id, error)
        failure = {
            "error": error.code,
            "message": error.message,
            "suggestion": _for_a_shell(error.suggestion),
        }
        return {"ok": False, **failure, "snapshot": snapshot}
    finally:
        dispatcher.setting.journal.take()
