"""Tabs, dialogs, menus, toasts and frames, each in one checked step."""

from functools import partial
from typing import Literal

from tabkernel_bridge.browser.frames import Element, Moved, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, Text, command
from tabkernel_bridge.macros import parts
from tabkernel_bridge.macros.parts import confirm, element_in, eventually, in_frames, listing, ref
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.locate import Obstacle, keep_trying, locate, when_visible
from tabkernel_bridge.scripts.shapes import OverlayButton, Toast

_MOST_TOUR_STEPS = 40


@command(
    "tab_switch",
    smart="tab_switch",
    acts=True,
    effect="changes",
    keywords="aria tablist panel section pane",
    example='smart.tab_switch("Billing")["tab"]',
)
async def tab_switch(call: Call, name: str, wait_for: str | None = None) -> Outcome:
    """Select a tab within the page by its name, then wait for the selector `wait_for`."""

    async def find() -> tuple[Element, str]:
        answers = await in_frames(call, lambda agent: agent.findTab(name))
        for frame, found in answers:
            if found["handle"]:
                return element_in(frame, found["handle"]), found["names"][0]
        names = [each for _, found in answers for each in found["names"]]
        raise Obstacle(f"No one tab is named {name[:80]!r}; there are {listing(names)}")

    remedy = "Give one of those names. The browser's own tabs are for switch_tab."
    tab, label = await eventually(call, find, remedy, "element_not_found")
    await parts.click(call, tab)
    message = f"The tab {label!r} did not become the selected one"
    await confirm(
        call,
        lambda: tab.agent.isCurrentTab(),
        message,
        "See whether the page refused, with smart.snapshot().",
    )
    if wait_for:
        await call.step("wait_for_selector", wait_for)
    return call.joined(tab=label)


async def _is_gone(element: Element) -> bool:
    return not await element.agent.isOnShow()


async def _answer_in(overlay: Element, accept: bool) -> tuple[Element | None, OverlayButton]:
    found = await overlay.document.agent.answerIn(overlay.handle, accept)
    for handle, frame in (await overlay.frame.child_owners()).items():
        if not found["button"] and await overlay.agent.holdsHandle(handle):
            found = await frame.current().agent.answerIn(None, accept)
            if found["button"]:
                return element_in(frame, found["button"]), found
    return overlay.sibling(found["button"]) if found["button"] else None, found


async def _top_overlay(call: Call) -> Element:
    """Of the page, or else of a visible frame that is part of the same app."""
    scope = call.tab.scope
    if handle := await scope.current().agent.topOverlay():
        return element_in(scope, handle)
    for owner, frame in (await scope.child_owners()).items():
        is_part = frame.origin == scope.origin and await element_in(scope, owner).agent.isVisible()
        if is_part and (handle := await frame.current().agent.topOverlay()):
            return element_in(frame, handle)
    raise Obstacle


async def _step_through_tour(call: Call, step: Element, says: str) -> tuple[Element, str]:
    """The last resort for a tour that cannot be closed. Returns its last step and button."""
    for number in range(_MOST_TOUR_STEPS):
        if call.tab.dialog or call.tab.closed:
            break
        if not (found := await if_possible(step.agent.tourButton(number > 0))):
            break
        await parts.click(call, step.sibling(found["button"]))
        says = found["says"]
        if found["ends"] or call.tab.dialog or call.tab.closed:
            break
        call.deadline.restart()
        try:
            step = await keep_trying(call, lambda: _top_overlay(call))
        except (Obstacle, Moved):
            break
    return step, says


async def _confirm_uncovered(call: Call) -> None:
    """A backdrop may stay for another dialog, but not by itself."""

    async def is_uncovered() -> bool:
        document = call.tab.scope.current()
        if not await document.agent.backdrop():
            return True
        if another := await document.agent.topOverlay():
            call.tab.warn(f"Another dialog is open now [ref={document.ref(another)}].")
        return bool(another)

    message = "It has closed, but its backdrop still covers the page"
    await confirm(call, is_uncovered, message, 'Try smart.press("Escape"), or smart.reload().')


@command(
    "modal_dismiss",
    smart="modal_dismiss",
    needs="tab",
    acts=True,
    timeout=2000,
    keywords="cookie consent banner popup overlay close reject get rid tour onboarding",
    example='smart.modal_dismiss(timeout=200)["dismissed"]',
)
async def modal_dismiss(call: Call, accept: bool = False, target: Target | None = None) -> Outcome:
    """Close the topmost dialog, product tour or cookie banner. It declines unless told to `accept`.

    `dismissed` is False if there was none. `button` is what was clicked.
    """
    if call.tab.dialog:
        await call.step("handle_dialog", accept)
        return call.joined(dismissed=True, button=None)

    find = partial(_top_overlay, call)
    try:
        overlay = await (keep_trying(call, find) if target is None else element_for(call, target))
    except (Obstacle, Moved):
        is_covered = await call.tab.scope.current().agent.backdrop()
        call.tab.warn(
            "A layer with no text or button covers the page, and was left. Take a screenshot."
            if is_covered
            else "No dialog, overlay or banner was visible."
        )
        return call.joined(dismissed=False, button=None)
    button, found = await _answer_in(overlay, accept)
    says = found["says"]
    if button:
        await parts.click(call, button)
    elif not accept:
        await call.step("browser_press_key", "Escape")
    if not button:
        overlay, says = await _step_through_tour(call, overlay, says)
    tried = f"{says!r} was clicked" if says or button else "no button was found for that"
    await confirm(
        call,
        lambda: _is_gone(overlay),
        f"It is still open: {tried}. Its buttons are {listing(found['buttons'])}",
        "Click one of its buttons, or pass accept=True if accepting is the only way on.",
    )
    await _confirm_uncovered(call)
    return call.joined(dismissed=True, button=says or None)


@command(
    "hover_reveal",
    smart="hover_reveal",
    acts=True,
    keywords="submenu flyout mega menu item",
    example='smart.hover_reveal("text=Account", click="text=Save")',
)
async def hover_reveal(call: Call, target: Target, click: str) -> Outcome:
    """Hover over a trigger, and `click` an item that this reveals."""
    trigger = await element_for(call, target)
    await call.step("browser_hover", ref(trigger))
    try:
        item = await locate(call, click, when_visible)
    except BrowserError as error:
        if error.code != "ambiguous_selector":
            error.suggestion = "Hovering did not reveal it. The menu may open on a click instead."
        raise
    await parts.click(call, item)
    return call.joined(hovered=target, clicked=click)


@command(
    "wait_toast",
    smart="wait_toast",
    acts=True,
    effect="changes",
    keywords="notification snackbar flash message confirmation saved",
    example='smart.click("text=Save")\nsmart.wait_toast()["toast"]',
)
async def wait_toast(call: Call, dismiss: bool = False) -> Outcome:
    """Return the `toast` that the last action raised, even if it has gone, or wait for one."""

    async def find() -> tuple[Element, Toast]:
        for frame, found in await in_frames(call, lambda agent: agent.lastToast()):
            if found:
                return element_in(frame, found["handle"]), found
        raise Obstacle("No toast appeared")

    remedy = "The last action's `changes` say what it did. Or pass a longer timeout."
    toast, found = await eventually(call, find, remedy, "timeout")
    if dismiss and found["handle"] and (answer := await if_possible(_answer_in(toast, False))):
        try:
            await parts.click(call, answer[0] or toast)
        except BrowserError as error:
            if error.code != "stale_ref" and await if_possible(toast.agent.isOnShow()):
                raise
        message = f"The toast {found['text']!r} did not close"
        await confirm(
            call, lambda: _is_gone(toast), message, "Leave out dismiss; it may go by itself."
        )
    return call.joined(toast=found["text"])


@command(
    "iframe_action",
    smart="iframe_action",
    acts=True,
    recorded=False,
    keywords="inside embedded frame",
    example='smart.iframe_action("iframe", "read", "p")["content"]',
)
async def iframe_action(
    call: Call,
    frame: str,
    action: Literal["click", "fill", "read"],
    selector: str = "body",
    value: Text | None = None,
) -> Outcome:
    """Click, fill or read inside the one frame that the selector or name `frame` means."""
    named = [each for each in call.tab.main.walk() if each.parent and each.name == frame]
    owner = await (named[0].owner() if len(named) == 1 else element_for(call, frame))

    async def has_document() -> None:
        if owner.handle not in await owner.frame.child_owners():
            raise Obstacle(f"{frame!r} is not a frame that has loaded")

    await eventually(
        call, has_document, 'bridge.send("get_frame_tree") lists the frames.', "element_not_found"
    )
    inner = f"{ref(owner)} >> {selector}"
    if action == "read":
        return call.joined(content=await call.step("get_text", inner, record=True))
    await call.step(f"browser_{action}", inner, *([value] if action == "fill" else []), record=True)
    return call.joined()
