"""Commands that wait for an element, the network or the DOM."""

import asyncio
import time
from typing import Literal

from tabkernel_bridge.browser.frames import Document, Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Milliseconds, command
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.locate import (
    Obstacle,
    keep_trying,
    locate,
    matches_of,
    not_found,
    note_target,
)


@command(
    "wait_for_selector",
    effect="none",
    smart="wait_for",
    acts=True,
    keywords="until appears loaded ready shows disappears gone spinner element exists",
    example='smart.wait_for("text=Loading", state="hidden")',
)
async def wait_for(
    call: Call,
    target: str,
    timeout: Milliseconds = 5000,
    state: Literal["visible", "hidden", "attached", "detached"] = "visible",
) -> Outcome:
    """Wait until any match is visible or attached, or until none is ("hidden", "detached").

    Actions already wait for what they cause, so this is for what comes later by itself.
    """
    total = 0

    async def attempt() -> None:
        nonlocal total
        try:
            matches = await matches_of(call, target)
        except BrowserError as error:
            if error.code != "stale_ref" or state in ("visible", "attached"):
                raise
            matches = []
        if "ref=" in target and matches and target not in call.located:
            await note_target(call, target, matches[0].element())
        total = sum(each.total for each in matches)
        visible = any(each.visible for each in matches)
        reached = {
            "visible": visible,
            "hidden": not visible,
            "attached": total,
            "detached": not total,
        }
        if not reached[state]:
            raise Obstacle

    async with Action(call) as action:
        try:
            await keep_trying(call, attempt)
        except (Obstacle, Moved):
            if not total:
                error = await not_found(call, target)
                error.code = "timeout"
                raise error from None
            message = f"{target!r} has {total} matches, and is not {state} after {timeout:g} ms."
            raise BrowserError(
                "timeout", message, "Pass a longer timeout, in milliseconds."
            ) from None
        action.skip_settling()
    return action.outcome


@command(
    "browser_wait",
    runs_page=True,
    effect="none",
    needs="nothing",
    keywords="sleep pause delay milliseconds",
    example='bridge.send("browser_wait", ms=100)',
)
async def wait(call: Call, ms: Milliseconds) -> Params:
    """Do nothing for `ms` milliseconds, as `sleep(ms)` does."""
    call.deadline.allow(ms / 1000)
    await asyncio.sleep(ms / 1000)
    return {"waited_ms": ms}


@command(
    "wait_for_idle",
    runs_page=True,
    smart="wait_for_idle",
    effect="none",
    recorded=True,
    keywords="stable quiet dom stops changing settle rendering finished streaming answer chat",
    example='smart.wait_for_idle()["status"]',
)
async def wait_for_idle(
    call: Call, timeout: Milliseconds = 5000, target: str | None = None, quiet: Milliseconds = 500
) -> Params:
    """Wait until the page, or the element `target`, has not changed for `quiet` ms.

    `status` is idle or timeout. It is not idle while the streamed answer to a POST is arriving.
    """
    began = time.monotonic()

    async def is_quiet(document: Document, handle: int | None) -> bool:
        left_ms = (call.deadline.left) * 1000
        return bool(await document.agent.quietDom(handle, quiet, left_ms))

    if target is not None:
        idle = await locate(call, target, lambda found: is_quiet(found.document, found.handle))
        return _waited(idle, began)
    try:
        return _waited(
            await keep_trying(call, lambda: is_quiet(call.tab.scope.current(), None)), began
        )
    except Moved:
        return _waited(False, began)


def _waited(idle: bool, began: float) -> Params:
    waited_ms = round((time.monotonic() - began) * 1000)
    return {"status": "idle" if idle else "timeout", "waited_ms": waited_ms}


@command(
    "wait_for_network_idle",
    runs_page=True,
    smart="wait_for_network_idle",
    effect="none",
    recorded=True,
    timeout=15_000,
    keywords="requests finish quiet ajax complete",
    example='smart.wait_for_network_idle()["status"]',
)
async def wait_for_network_idle(
    call: Call, timeout: Milliseconds = 15_000, idle_time: Milliseconds = 500
) -> Params:
    """Wait until no request has been open for `idle_time`. `status` is idle or timeout.

    `pending` lists those still open. Event streams and sockets do not count.
    """
    log, began = call.tab.network, time.monotonic()
    while True:
        pending = [each.url for each in log.in_flight.values() if each.type != "EventSource"]
        idle = not pending and time.monotonic() - max(log.last_activity, began) >= idle_time / 1000
        if idle or call.deadline.left <= 0:
            return _waited(idle, began) | {"pending": pending[:20]}
        await call.browser.next_pulse(0.02)
