"""Clicking, hovering and scrolling."""

from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.page import mouse
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.earlier_work import finish_saves
from tabkernel_bridge.page.keyboard import modifier_bits
from tabkernel_bridge.page.locate import locate, when_visible
from tabkernel_bridge.page.mouse import BUTTON_BITS, Aim, Button, Point


@command(
    "browser_click",
    smart="click",
    acts=True,
    keywords="press button link submit right mouse element coordinates",
    example="""smart.click("role=button[name='Save']")["changes"]""",
)
async def click(
    call: Call,
    target: Target,
    button: Button = "left",
    click_count: Annotated[int, Field(ge=1, le=3)] = 1,
    modifiers: list[str] | None = None,
    position: Point | None = None,
    force: bool = False,
) -> Outcome:
    """Click an element or a point, and wait for what the click causes.

    `position` is (x, y) within the element. `force` clicks there whatever covers or disables it.
    """
    tab = call.tab
    bits = modifier_bits(tab, modifiers or []) | tab.input.held_modifiers

    async def press(element: Element) -> Aim:
        if force and not await element.agent.isVisible():
            message = f"Element is not visible, so {target!r} has no place to click."
            raise BrowserError("element_not_actionable", message, "Open what holds it first.")
        return await mouse.click_element(
            action, tab, element, button, click_count, bits, position, force
        )

    async with Action(call) as action:
        if isinstance(target, str):
            at = await locate(call, target, press)
        else:
            await finish_saves(action, "button")
            at = await mouse.aim(call, target)
            await action.begin()
            await mouse.press(tab, at, button, click_count, bits)
        tab.prompts.open_select = (
            at.element if at.options is not None and button == "left" else None
        )
        if tab.prompts.open_select:
            tab.emit("select_open", options=[each["label"] for each in at.options or ()][:200])
        await action.settle()
        if not isinstance(target, str):
            await mouse.note_open_select(tab)
    return action.outcome


@command(
    "browser_double_click",
    acts=True,
    keywords="twice dblclick",
    example='bridge.send("browser_double_click", selector="h1")',
)
async def double_click(call: Call, target: Target) -> Outcome:
    """Double-click an element or a point."""
    return await click(call, target, click_count=2)


@command(
    "browser_tap",
    smart="tap",
    acts=True,
    keywords="touch finger phone mobile",
    example='smart.tap("text=Account")',
)
async def tap(
    call: Call, target: Target, position: Point | None = None, force: bool = False
) -> Outcome:
    """Touch an element or a point, as on a phone."""
    async with Action(call) as action:
        take_aim = partial(mouse.aim_at, enabled=True, position=position, force=force)
        at = await (
            locate(call, target, take_aim) if isinstance(target, str) else mouse.aim(call, target)
        )
        await action.begin(at.frame)
        for kind, points in ("touchStart", [{"x": at.x, "y": at.y}]), ("touchEnd", []):
            touch = {"type": kind, "touchPoints": points}
            await call.tab.session.send_raw("Input.dispatchTouchEvent", touch)
        action.need_frame()
        await action.settle()
    return action.outcome


@command(
    "browser_hover",
    effect="changes",
    smart="hover",
    acts=True,
    keywords="mouse over move tooltip menu pointer",
    example='smart.hover("text=Account")["changes"]',
)
async def hover(
    call: Call, target: Target, position: Point | None = None, force: bool = False
) -> Outcome:
    """Move the pointer over an element or a point, as for a tooltip or a hover menu."""
    async with Action(call) as action:
        if isinstance(target, str):
            at = await locate(call, target, partial(mouse.aim_at, position=position, force=force))
        else:
            at = await mouse.aim(call, target)
        await action.begin(at.frame)
        await _move(call, at)
        await action.settle()
    return action.outcome


async def _move(call: Call, to: Aim) -> None:
    held, modifiers = call.tab.input.held_button, call.tab.input.held_modifiers
    buttons = {"button": held, "buttons": BUTTON_BITS[held]} if held else {}
    await mouse.send(call.tab, "mouseMoved", to, modifiers=modifiers, **buttons)


@command(
    "browser_mouse",
    smart="mouse",
    acts=True,
    keywords="button down up hold release move draw canvas path",
    example='smart.mouse("down", (20, 20))\nsmart.mouse("up", (80, 60), steps=5)',
)
async def use_mouse(
    call: Call,
    action: Literal["move", "down", "up"],
    to: Point | None = None,
    button: Button = "left",
    click_count: Annotated[int, Field(ge=1, le=3)] = 1,
    steps: Annotated[int, Field(ge=1, le=500)] = 1,
) -> Outcome:
    """Move the pointer `to` a point, and then press or release a button."""
    tab = call.tab
    (x, y), (end_x, end_y) = tab.input.pointer, to or tab.input.pointer
    async with Action(call) as using:
        await using.begin()
        for part in [(each + 1) / steps for each in range(steps)] if to else ():
            call.deadline.restart()
            await _move(call, Aim(x + (end_x - x) * part, y + (end_y - y) * part))
        if action != "move":
            is_down, tab.input.held_button = action == "down", button if action == "down" else None
            await mouse.send(
                tab,
                "mousePressed" if is_down else "mouseReleased",
                Aim(end_x, end_y),
                button=button,
                buttons=BUTTON_BITS[button] * is_down,
                clickCount=click_count,
                modifiers=tab.input.held_modifiers,
            )
        await using.settle()
    return using.outcome


@command(
    "browser_scroll",
    effect="changes",
    smart="scroll",
    acts=True,
    renames={"delta_x": "dx", "delta_y": "dy"},
    keywords="down up wheel bottom into view",
    example='smart.scroll(dy=600)["changes"]',
)
async def scroll(call: Call, target: Target | None = None, dx: float = 0, dy: float = 0) -> Outcome:
    """Turn the wheel by `dx` and `dy` pixels over the target or the middle of the page.

    With a selector and no distance, bring that element into view.
    """
    tab = call.tab
    async with Action(call) as action:
        if dx or dy:
            viewport = await tab.main.current().agent.viewport()
            at = await mouse.aim(call, target or (viewport["width"] / 2, viewport["height"] / 2))
            await action.begin(at.frame)
            await mouse.send(tab, "mouseMoved", at)
            if dx:
                await tab.main.current().agent.containOverscroll()
            await mouse.send(tab, "mouseWheel", at, deltaX=dx, deltaY=dy)
            # The wheel scrolls in the compositor, and the page hears of it a frame later.
            await tab.main.current().agent.nextFrames()
        elif isinstance(target, str):
            element = await locate(call, target, when_visible)
            await action.begin(element.frame)
            await element.agent.box("center")
        else:
            raise BrowserError(
                "invalid_argument",
                "scroll was given no distance and no element.",
                'Write smart.scroll(dy=600), or smart.scroll("#footer").',
            )
        action.need_frame()
        await action.settle()
        if (dx or dy) and call.settle and not action.changes():
            tab.warn("Nothing scrolled. It is at its end, or another element is the scroller.")
    return action.outcome
