"""Editing the DOM, and looking at styles and painting."""

from collections.abc import Awaitable, Callable
from typing import Literal

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import ask_page, element_for
from tabkernel_bridge.page.locate import locate, selector_for
from tabkernel_bridge.scripts.protocol import ElementMethods

PseudoState = Literal[
    "hover", "active", "focus", "focus-visible", "focus-within", "visited", "target"
]


async def _edit(
    call: Call, target: Target, edit: Callable[[ElementMethods], Awaitable[None]]
) -> Outcome:
    async with Action(call) as action:
        element = await element_for(call, target)
        await action.begin(element.frame)
        await edit(element.agent)
        await action.settle()
    return action.outcome


@command(
    "set_outer_html",
    acts=True,
    keywords="replace edit markup element inject",
    example='bridge.send("set_outer_html", selector="h1", html="<h2>New</h2>")',
)
async def set_outer_html(call: Call, target: Target, html: str) -> Outcome:
    """Replace an element with this markup."""
    async with Action(call) as action:
        element = await element_for(call, target)
        node = {"nodeId": await element.node_id(), "outerHTML": html}
        await action.begin(element.frame)
        await element.document.send("DOM.setOuterHTML", node)  # Trusted Types would stop a script.
        await action.settle()
    return action.outcome


@command(
    "set_attribute",
    acts=True,
    keywords="change edit element property class",
    example='bridge.send("set_attribute", selector="h1", name="title", value="Hello")',
)
async def set_attribute(call: Call, target: Target, name: str, value: str) -> Outcome:
    """Set an attribute of an element."""
    return await _edit(call, target, lambda agent: agent.setAttribute(name, value))


@command(
    "remove_attribute",
    acts=True,
    keywords="delete edit element disabled readonly",
    example='bridge.send("remove_attribute", selector="h1", name="title")',
)
async def remove_attribute(call: Call, target: Target, name: str) -> Outcome:
    """Remove an attribute of an element."""
    return await _edit(call, target, lambda agent: agent.removeAttribute(name))


@command(
    "remove_node",
    acts=True,
    keywords="delete element hide overlay",
    example='bridge.send("remove_node", selector="h1")',
)
async def remove_node(call: Call, target: Target) -> Outcome:
    """Take an element out of the page."""
    return await _edit(call, target, lambda agent: agent.removeNode())


@command(
    "get_computed_style",
    verbatim=True,
    reads=True,
    keywords="css colour color font size background element property",
    example='bridge.send("get_computed_style", selector="h1", properties=["color", "font-size"])',
)
async def get_computed_style(
    call: Call, target: Target, properties: list[str] | None = None
) -> Params:
    """Return an element's computed CSS as a dict: these properties, or all."""
    selector = await selector_for(call, target)
    return await locate(call, selector, lambda found: found.agent.computedStyle(properties))


@command(
    "force_pseudo_state",
    shapes_run=True,
    keywords="css hover focus active style hold",
    example='bridge.send("force_pseudo_state", selector="h1", states=["hover"])',
)
async def force_pseudo_state(call: Call, target: Target, states: list[PseudoState]) -> Params:
    """Have CSS treat an element as hovered, focused and so on. [] ends that."""
    element = await element_for(call, target)
    forced = {"nodeId": await element.node_id(), "forcedPseudoClasses": states}
    await element.document.send("CSS.forcePseudoState", forced)
    return {"ref": element.ref, "states": states}


@command(
    "detect_fonts",
    effect="none",
    timeout=15_000,
    keywords="typeface typography family webfont used",
    example='bridge.send("detect_fonts")["fonts"]',
)
async def detect_fonts(call: Call) -> Params:
    """Return the `fonts` that text asks for, what each is `rendered_as`, and `web_fonts`."""
    found: Params = await ask_page(call, lambda agent: agent.fonts())
    frame = call.tab.scope
    for font in found["fonts"]:
        element = Element(frame, frame.current(), font.pop("handle"))
        node = {"nodeId": await element.node_id()}
        used = await element.document.send("CSS.getPlatformFontsForNode", node)
        font["rendered_as"] = [each["familyName"] for each in used["fonts"]]
    return found


async def _overlay(call: Call, method: str, params: Params) -> None:
    for each, given in (("DOM.enable", {}), ("Overlay.enable", {}), (f"Overlay.{method}", params)):
        await call.tab.session.send_raw(each, given)
    await ask_page(call, lambda agent: agent.nextFrames())


@command(
    "highlight_element",
    keywords="show point out mark outline",
    example='bridge.send("highlight_element", selector="h1")',
)
async def highlight_element(call: Call, target: Target | None = None) -> Params:
    """Tint an element on screen and in screenshots, leaving the page as it is. None ends that."""
    if target is None:
        await _overlay(call, "hideHighlight", {})
        return {"ref": None}
    element = await element_for(call, target)
    first, last = await element.frame.to_viewport(
        await element.agent.box("nearest") or [{"x": 0, "y": 0}] * 2
    )
    quad = [
        first["x"],
        first["y"],
        last["x"],
        first["y"],
        last["x"],
        last["y"],
        first["x"],
        last["y"],
    ]
    blue = {"r": 30, "g": 110, "b": 255}
    await _overlay(
        call, "highlightQuad", {"quad": quad, "color": blue | {"a": 0.35}, "outlineColor": blue}
    )
    return {"ref": element.ref}


@command(
    "show_layout_shifts",
    keywords="cls jumps visualise debug overlay",
    example='bridge.send("show_layout_shifts", enabled=True)',
)
async def show_layout_shifts(call: Call, enabled: bool = True) -> Params:
    """Flash the regions that shift, on screen and in screenshots."""
    await _overlay(call, "setShowLayoutShiftRegions", {"result": enabled})
    return {"enabled": enabled}


@command(
    "show_paint_rects",
    keywords="repaint flashing visualise debug overlay",
    example='bridge.send("show_paint_rects", enabled=True)',
)
async def show_paint_rects(call: Call, enabled: bool = True) -> Params:
    """Flash the regions that are repainted, on screen and in screenshots."""
    await _overlay(call, "setShowPaintRects", {"result": enabled})
    return {"enabled": enabled}
