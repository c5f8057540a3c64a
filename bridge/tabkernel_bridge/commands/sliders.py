"""Sliders."""

import math

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.page import keyboard
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import element_for

_MOST_SLIDER_KEYS = 2000


async def _pressed(call: Call, slider: Element, key: str, before: float) -> float:
    """The slider's value after the key."""
    call.restart_clock()
    await keyboard.press(call.tab, keyboard.key_named(key))
    if (now := (await slider.call("sliderState"))["value"]) == before:
        await slider.document.call("nextFrames")
        now = (await slider.call("sliderState"))["value"]
    return float(now)


async def _step_to(call: Call, slider: Element, value: float) -> None:
    """By page keys and then arrow keys, until it arrives, passes the value or stops moving."""
    now = (await slider.call("sliderState"))["value"]
    for up, down in (("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown")):
        rising = value > now
        for _ in range(_MOST_SLIDER_KEYS):
            if now >= value if rising else now <= value:
                break
            before, now = now, await _pressed(call, slider, up if rising else down, now)
            if abs(now - value) >= abs(before - value):
                break


@command(
    "browser_slider",
    acts=True,
    variables=("value",),
    keywords="range volume thumb set move",
    example='bridge.send("browser_slider", selector="input[type=range]", value=30)',
)
async def slider(call: Call, target: Target, value: float) -> Outcome:
    """Set a range input or an ARIA slider. The outcome has the `value` that it took."""
    element = await element_for(call, target)
    state = await element.call("sliderState")
    if state["value"] is None:
        message = f"{target!r} is not a slider that tells its value."
        raise BrowserError("element_not_actionable", message, "Use smart.drag on its handle.")
    thumb = element.sibling(state["handle"])
    reached = value
    async with Action(call) as action:
        if await action.begin_at(thumb, "none") and not state["native"]:
            await _step_to(call, thumb, value)
        elif state["native"] and not state["disabled"]:
            await thumb.call("setValue", f"{value:.15g}")
        await action.settle()
        after = None if call.tab.main.navigation else await if_possible(thumb.call("sliderState"))
        if not after:
            action.unchecked("The slider")
        elif not math.isclose(reached := after["value"], value):
            message = f"The slider is at {reached:g}, not {value:g}."
            action.differs(message, refused=reached == state["value"])
    return action.outcome | {"value": reached}
