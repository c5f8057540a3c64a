"""Step mode."""

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.registry import command


@command(
    "set_execution",
    needs="nothing",
    runs_page=False,
    keywords="freeze pause stop time clock step mode resume unfreeze",
    example='bridge.send("set_execution", paused=False)',
)
async def set_execution(call: Call, paused: bool) -> Params:
    """Turn step mode on or off. In it, every tab is frozen except during a cell or an action.

    Timers, animations, media and the page's clocks then stand still, and replies carry a picture.
    """
    await call.shared.execution.choose(paused)
    return await get_execution(call)


@command(
    "get_execution",
    needs="nothing",
    effect="none",
    keywords="frozen paused step mode state",
    example='bridge.send("get_execution")',
)
async def get_execution(call: Call) -> Params:
    """Return `paused` (step mode), whether the tabs are `frozen` now, and the page's time."""
    execution, browser = call.shared.execution, call.shared.browsers.running_browser
    return {
        "paused": execution.enabled,
        "frozen": execution.frozen,
        "virtual_time_ms": browser.active.now_ms() if browser and browser.active else None,
    }
