"""One request of the REST server: commands, and the envelope that says what they did."""

import asyncio
import contextlib
import time
from typing import Any

from tabkernel.session.core import Session
from tabkernel.session.worker.messages import with_secrets
from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import lookup

Message = dict[str, Any]
_SECONDS_FOR_HISTORY = 0.5


def _now_ms() -> int:
    return round(time.time() * 1000)


async def run_plain(session: Session, type: str, params: Message) -> Message:
    session.dispatcher.note = lambda text: None
    result = await session.dispatcher.run_unobserved(type, **params)
    return {"ok": True, "result": result}


async def _run_all(session: Session, commands: list[Message], results: list[Any]) -> None:
    thaws = any(lookup("bridge", each["type"]).runs_page for each in commands)
    calls = [(each["type"], with_secrets(each["params"], "$secret")) for each in commands]
    for type, params in calls if len(calls) > 1 else ():  # A faulty batch does nothing at all.
        lookup("bridge", type).bind("bridge", [], params)
    async with session.execution.running() if thaws else contextlib.nullcontext():
        for type, params in calls:
            results.append(await session.dispatcher.run("bridge", type, [], params))


def _events(session: Session) -> tuple[list[Message], list[str]]:
    """Those since the last step, of every tab."""
    notices = session.dispatcher.setting.journal.take()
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
    redact = session.dispatcher.secrets.redact
    return redact(shown), redact(notices.warnings)


async def _surroundings(session: Session, tab_id: str | None) -> Message:
    tab, found = session.camera.tab(tab_id), None
    with contextlib.suppress(BrowserError):
        if tab and tab.main.document:
            found = await if_possible(tab.main.document.call("surroundings", *tab.pointer), 1)
    return found or {"scroll": None, "cursor": None}


async def run_step(
    session: Session, commands: list[Message], screenshot: Message | None
) -> Message:
    """The page is frozen before the last picture, so that the picture stays true."""
    notes: list[str] = []
    session.dispatcher.note = notes.append
    tab_id = commands[0]["params"].get("tab_id")
    tab_id = tab_id if isinstance(tab_id, str) else None

    async def picture() -> Message | None:
        return None if screenshot is None else await session.camera.take(tab_id, **screenshot)

    before, started, results = await picture(), _now_ms(), list[Any]()
    earlier = session.history.latest
    try:
        await _run_all(session, commands, results)
    except BrowserError as error:
        error.details |= {"completed": len(results)} if len(commands) > 1 else {}
        raise
    finally:
        completed, entry = _now_ms(), session.history.latest
        after, surroundings = await asyncio.gather(picture(), _surroundings(session, tab_id))
        if entry and entry is not earlier:
            session.history.writer.write(entry, before=before, after=after)
            await asyncio.to_thread(session.history.writer.flush, _SECONDS_FOR_HISTORY)
    events, warnings = _events(session)
    acted = [r for r, c in zip(results, commands, strict=True) if lookup("bridge", c["type"]).acts]
    envelope = {
        "result": results,
        "changes": "\n".join(filter(None, (each["changes"] for each in acted))),
        "events": events,
        "warnings": [*warnings, *notes, *filter(None, [session.history.untold_fault()])],
        **surroundings,
        "timing": {
            "action_started_ms": started,
            "action_completed_ms": completed,
            "duration_ms": completed - started,
        },
        "action_id": entry.id if entry else None,
        "screenshot_before": before,
        "screenshot_after": after,
    }
    return {"ok": True, "result": envelope}
