"""Sliders."""

import contextlib
import math

from tabkernel_bridge.browser.frames import Element, Moved, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.page import keyboard, mouse
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.locate import Obstacle

_MOST_SLIDER_KEYS = 2000


async def _pressed(call: Call, slider: Element, key: str, before: float) -> float:
    """The slider's value after the key."""
    call.deadline.restart()
    await keyboard.press(call.tab, keyboard.key_named(key))
    if (now := (await slider.agent.sliderState())["value"]) == before:
        await slider.document.agent.nextFrames()
        now = (await slider.agent.sliderState())["value"]
    return float(now)


async def _step_to(call: Call, slider: Element, value: float) -> None:
    """By page keys and then arrow keys, until it arrives, passes the value or stops moving."""
    now = (await slider.agent.sliderState())["value"]
    for up, down in (("PageUp", "PageDown"), ("ArrowRight", "ArrowLeft"), ("ArrowUp", "ArrowDown")):
        rising = value > now
        for _ in range(_MOST_SLIDER_KEYS):
            if now >= value if rising else now <= value:
                break
            before, now = now, await _pressed(call, slider, up if rising else down, now)
            if abs(now - value) >= abs(before - value):
                break


async def _set_native(call: Call, slider: Element, value: float) -> None:
    """Apps take the value when a real key is released, so a key makes the last step."""
    # A widget that handles the key itself steps from its own value, and has to be told of ours.
    for announces in (False, True):
        if not (step := await slider.agent.standBeside(value, announces)):
            return
        before = (await slider.agent.sliderState())["value"]
        if math.isclose(await _pressed(call, slider, step["key"], before), step["goal"]):
            return
    await slider.agent.setValue(f"{value:.15g}")


async def _release_pointer(call: Call, slider: Element) -> None:
    """For apps that take the value only then. A press on the thumb does not move it."""
    await mouse.aim_at(slider)
    if thumb := await slider.agent.thumbPoint():
        (point,) = await slider.frame.to_viewport([thumb])
        await mouse.press(call.tab, mouse.Aim(point["x"], point["y"]))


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
    state = await element.agent.sliderState()
    if state["value"] is None:
        message = f"{target!r} is not a slider that tells its value."
        raise BrowserError("element_not_actionable", message, "Use smart.drag on its handle.")
    thumb = element.sibling(state["handle"])
    reached = value
    async with Action(call) as action:
        if await action.begin_at(thumb, "none"):
            await (_set_native if state["native"] else _step_to)(call, thumb, value)
        await action.settle()
        if state["native"] and not (
            state["disabled"] or action.writes() or call.tab.main.navigation
        ):
            with contextlib.suppress(Obstacle, Moved):
                await _release_pointer(call, thumb)
                await action.settle()
        after = None if call.tab.main.navigation else await if_possible(thumb.agent.sliderState())
        if not after:
            action.unchecked("The slider")
        elif not math.isclose(reached := after["value"], value):
            message = f"The slider is at {reached:g}, not {value:g}."
            action.call.differs(message, refused=reached == state["value"])
    return action.outcome | {"value": reached}
