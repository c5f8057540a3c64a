"""What a command does for a skill before it runs: notes its value, and follows a replay's plan."""

from pathlib import PurePath
from typing import Any

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.registry import Command
from tabkernel_bridge.core.secrets import WITHHELD, Secret
from tabkernel_bridge.page.recognising import recognised_selector
from tabkernel_bridge.recording.plan import entry_key, last_part

_FILES = ("path", "files")
_NO_FIELDS = ("login", "handle_dialog")


async def follow_plan(call: Call, command: Command, values: dict[str, Any]) -> None:
    """It may put a ref in the place of a selector in `values`."""
    replaying, origin = call.replaying, call.remarks.origin
    if call.changes and not call.is_step:
        if replaying and origin and origin.replay:
            if failure := replaying.guard.failure:  # A write that the page had put off.
                raise BrowserError("check_failed", failure, "Look at what the page has sent.")
            replaying.guard.begin_step(origin.replay.step, call.planned)
        await call.browser.hold_writes(replaying.guard if replaying and replaying.plan else None)
    if not (call.records and command.acts):
        return
    if (spellings := _entered(command, values)) is not None:
        call.entry = call.shared.writes.enter(spellings, call.loaded_at)
    if not replaying:
        return
    asked = call.remarks.asked or last_part(str(values.get("target", "")))
    call.shortcuts.recorded = replaying.idle_work(call.planned, asked)
    if call.entry and (index := replaying.index_of(call.planned, asked)) is not None:
        call.entry.key = entry_key(call.planned, index)
        replaying.guard.entries[call.entry.key] = call.entry
    for name in ("source", "target"):
        if isinstance(selector := values.get(name), str) and not selector.startswith("ref="):
            values[name] = await recognised_selector(call, selector)


def _entered(command: Command, values: dict[str, Any]) -> list[str] | None:
    if command.type == "browser_check":
        return ["on"] * values["checked"]
    if not command.variables or command.type in _NO_FIELDS:
        return None
    value = values[command.variables[0]]
    given = value if isinstance(value, list) else [value]
    texts = [str(each) for each in given if isinstance(each, str | int | float)]
    return [PurePath(each).name for each in texts] if command.variables[0] in _FILES else texts


def check_origin(call: Call, text: str | Secret, origin: str) -> None:
    """A skill types a password only where its recording did, or where the user allows it."""
    secrets = call.shared.secrets
    is_asked_for = any(each["sensitive"] for each in call.located.values())
    if isinstance(text, str) and not (is_asked_for or secrets.redact_stored(text) == WITHHELD):
        return
    if isinstance(text, str):
        secrets.withhold(text)  # Already, since this same step may send it.
    call.remarks.secret_origins.append(origin)
    recorded = call.replaying.secret_origins(call.planned) if call.replaying else []
    if recorded and origin not in recorded and not secrets.is_meant_for(text, origin):
        raise denied(
            f"The skill typed its password on {', '.join(recorded)}. This field is on {origin}.",
            "If the site has moved, compile the skill again, or store the password as a secret "
            "and list this origin in TABKERNEL_SECRET_<NAME>_ORIGINS.",
        )
