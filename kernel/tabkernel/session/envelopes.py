"""One step of the REST API: runs its commands, and builds the envelope that reports on them."""

import asyncio
import contextlib
import time
from typing import Any

from tabkernel.protocol import Command, Picture, StepReply
from tabkernel.session.core import SessionCore
from tabkernel.session.host import Host
from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.misspellings import lookup

_SECONDS_FOR_HISTORY = 0.5


def _now_ms() -> int:
    return round(time.time() * 1000)


async def _run_all(host: Host, commands: list[Command], results: list[Any]) -> None:
    thaws = any(lookup("bridge", each.name).runs_page for each in commands)
    for each in commands if len(commands) > 1 else ():  # A faulty batch does nothing at all.
        lookup("bridge", each.name).bind("bridge", [], each.kwargs)
    async with host.core.shared.execution.running() if thaws else contextlib.nullcontext():
        for each in commands:
            results.append((await host.call(each)).value)


def _events(core: SessionCore) -> tuple[list[dict[str, Any]], list[str]]:
    """Those since the last step, of every tab."""
    notices = core.shared.journal.take()
    events: list[Any] = notices.events
    shown = [
        {
            "type": event["type"],
            "virtual_time_ms": event.page_time_ms,
            "data": {"tab_id": event.tab_id}
            | ({"id": event.prompt_id} if event.prompt_id else {})
            | event["data"],
        }
        for event in events
    ]
    redact = core.shared.secrets.redact
    return redact(shown), redact(notices.warnings)


async def _surroundings(core: SessionCore, tab_id: str | None) -> dict[str, Any]:
    tab, found = core.camera.tab(tab_id), None
    with contextlib.suppress(BrowserError):
        if tab and tab.main.document:
            found = await if_possible(tab.main.document.agent.surroundings(*tab.input.pointer), 1)
    return found or {"scroll": None, "cursor": None}


async def run_step(
    host: Host, commands: list[Command], screenshot: dict[str, Any] | None
) -> StepReply:
    """The page is frozen before the last picture, so that the picture stays true."""
    core, tab_id = host.core, commands[0].kwargs.get("tab_id")
    tab_id = tab_id if isinstance(tab_id, str) else None

    async def picture() -> Picture | None:
        return None if screenshot is None else await core.camera.take(tab_id, **screenshot)

    before, started, results = await picture(), _now_ms(), list[Any]()
    earlier = core.history.latest
    try:
        await _run_all(host, commands, results)
    except BrowserError as error:
        error.details |= {"completed": len(results)} if len(commands) > 1 else {}
        raise
    finally:
        completed, entry = _now_ms(), core.history.latest
        after, surroundings = await asyncio.gather(picture(), _surroundings(core, tab_id))
        if entry and entry is not earlier:
            core.history.writer.write(entry, before=before, after=after)
            await asyncio.to_thread(core.history.writer.flush, _SECONDS_FOR_HISTORY)
    events, warnings = _events(core)
    acted = [r for r, c in zip(results, commands, strict=True) if lookup("bridge", c.name).acts]
    return StepReply(
        result=results,
        changes="\n".join(filter(None, (each["changes"] for each in acted))),
        events=events,
        warnings=[*warnings, *host.notes.values(), *filter(None, [core.history.untold_fault()])],
        **surroundings,
        timing={
            "action_started_ms": started,
            "action_completed_ms": completed,
            "duration_ms": completed - started,
        },
        action_id=entry.id if entry else None,
        screenshot_before=before,
        screenshot_after=after,
    )
