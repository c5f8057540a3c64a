"""Trusted pointer input at a point where the element really is."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from tabkernel_bridge.browser.frames import Document, Element, Frame, Moved, if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.page.earlier_work import Moment, finish_saves
from tabkernel_bridge.page.filled import check_filled
from tabkernel_bridge.page.locate import Obstacle, element_at, keep_trying, locate, note_target
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.scripts.shapes import AimNeeds, ChangedField, Option

Point = tuple[float, float]
Button = Literal["left", "right", "middle"]
BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_SCROLL_ATTEMPTS = 4
# A guard lapses after 2 s, and a background tab may draw only one frame a second.
_GUARD_RENEWAL = 0.5


@dataclass(frozen=True)
class Aim:
    x: float
    y: float
    element: Element | None = None
    options: list[Option] | None = None
    unheard: bool = False  # No handler would hear a click there yet.
    press: str | None = None  # "submit", "link" or "button".
    changed: list[ChangedField] = field(default_factory=list)  # Filled fields that now differ.

    @property
    def frame(self) -> Frame | None:
        return self.element.frame if self.element else None


def _documents(element: Element) -> list[Document]:
    """From the element's frame outwards."""
    documents, frame = [element.document], element.frame.parent
    while frame and frame.document:
        documents.append(frame.document)
        frame = frame.parent
    return documents


async def aim_at(
    element: Element,
    *,
    enabled: bool = False,
    guard: bool = False,
    position: Point | None = None,
    force: bool = False,
    resumes: bool = False,
) -> Aim:
    """A point in the tab's viewport, hit-tested in the element's frame and each one above it."""
    for attempt in range(_SCROLL_ATTEMPTS):
        needs = AimNeeds(
            enabled=enabled,
            guard=guard,
            scroll=attempt,
            position=position,
            force=force,
            resumes=resumes,
        )
        found = await element.agent.aim(needs)
        if "obstacle" in found:
            raise Obstacle(found["obstacle"])
        point, frame, crosses_processes = found, element.frame, False
        armed_at = time.monotonic()
        while frame.parent and "obstacle" not in point:
            owner = await frame.owner()
            if frame.session is not frame.parent.session:
                crosses_processes = True
                if found["scrolled"]:  # The scroll reaches another process a little later.
                    await owner.document.agent.nextFrames()
            point = await owner.agent.aimThrough({"x": point["x"], "y": point["y"]}, guard)
            frame = frame.parent
        if "obstacle" not in point:
            if crosses_processes:  # The browser routes input by what it has last drawn.
                await element.document.agent.nextFrames()
            if guard and element.frame.parent and time.monotonic() - armed_at > _GUARD_RENEWAL:
                await asyncio.gather(*(each.agent.renewGuard() for each in _documents(element)))
            about = found["options"], found["unheard"], found["press"], found["changed"]
            return Aim(point["x"], point["y"], element, *about)
    raise Obstacle(point["obstacle"])


async def _aim_past_covers(element: Element) -> Aim:
    """During a drag, the thing being dragged or a drop hint may rightly lie over the target."""
    if not (corners := await element.agent.box("nearest")):
        raise Obstacle("not visible")
    first, last = await element.frame.to_viewport(corners)
    return Aim((first["x"] + last["x"]) / 2, (first["y"] + last["y"]) / 2, element)


async def aim(call: Call, target: str | Point, past_covers: bool = False) -> Aim:
    if isinstance(target, str):
        return await locate(call, target, _aim_past_covers if past_covers else aim_at)
    viewport = await call.tab.main.current().agent.viewport()
    if not (0 <= target[0] < viewport["width"] and 0 <= target[1] < viewport["height"]):
        raise BrowserError(
            "invalid_argument",
            f"The point {target} is outside the {viewport['width']}x{viewport['height']} viewport.",
            "Points are CSS pixels from the viewport's top left corner. Scroll first.",
        )
    await note_target(call, target, await element_at(call, target))
    return Aim(*target)


async def send(tab: Tab, kind: str, at: Aim, **fields: object) -> None:
    tab.input.pointer = at.x, at.y
    event = {"type": kind, "x": at.x, "y": at.y, **fields}
    await tab.session.send_raw("Input.dispatchMouseEvent", event)


async def press(
    tab: Tab, at: Aim, button: Button = "left", count: int = 1, modifiers: int = 0
) -> None:
    """Sent without waiting in between. A lone move would be held until the next frame."""
    events = [send(tab, "mouseMoved", at, modifiers=modifiers)]
    for number in range(1, count + 1):
        click = {"button": button, "clickCount": number, "modifiers": modifiers}
        events.append(
            send(tab, "mousePressed", at, buttons=BUTTON_BITS[button], force=0.5, **click)
        )
        events.append(send(tab, "mouseReleased", at, buttons=0, **click))
    await asyncio.gather(*events)


async def _waited_for_handler(call: Call, element: Element) -> bool:
    """A server-rendered page shows its buttons before the code that works them has run."""
    began, waited = time.monotonic(), False
    while time.monotonic() - began < WAIT.hydration and await element.agent.stillAwaitsHandler(
        bool(call.tab.traffic.loading_code)
    ):
        waited = True
        call.deadline.restart()
        await asyncio.sleep(0.03)
    return waited


async def _approach(tab: Tab, element: Element) -> None:
    """The buttons of a row or a panel often show only while the pointer is on it."""
    if (handle := await element.agent.unhoveredHolder()) is not None:
        with contextlib.suppress(Obstacle):
            holder = Element(element.frame, element.document, handle)
            await send(tab, "mouseMoved", await aim_at(holder))


async def click_element(
    action: Action,
    tab: Tab,
    element: Element,
    button: Button = "left",
    count: int = 1,
    modifiers: int = 0,
    position: Point | None = None,
    force: bool = False,
) -> Aim:
    """Raises Obstacle only if the page saw nothing of the press, so that trying again is safe."""
    take_aim = partial(aim_at, element, enabled=True, guard=True, position=position, force=force)
    try:
        at = await take_aim()
    except Obstacle:
        await _approach(tab, element)
        raise
    try:
        check_filled(action, at.press, at.changed)
    except BrowserError:
        await _verdicts(tab, element)
        raise
    moment: Moment = "leaving" if at.press == "link" else "button"
    has_saved = at.press in ("link", "button") and await finish_saves(action, moment)
    if has_saved or (at.unheard and await _waited_for_handler(action.call, element)):
        at = await take_aim()
    await action.begin(but_for=element.frame)
    await press(tab, at, button, count, modifiers)
    verdicts = await _verdicts(tab, element)
    if "stopped" in verdicts:
        raise Obstacle("covered by something that appears as the pointer arrives")

    async def resume() -> list[str | None]:
        await if_possible(element.document.agent.nextFrames())
        if not await if_possible(element.agent.isVisible()):
            # It has acted on the press and gone, as a list's option does. This makes no click.
            await send(tab, "mouseReleased", at, button=button, clickCount=1, modifiers=modifiers)
            return ["hit"]
        await press(tab, await take_aim(resumes=True), button, count, modifiers)
        if "stopped" in (resumed := await _verdicts(tab, element)):
            raise Obstacle("still moving")
        return resumed

    if "interrupted" in verdicts:
        with contextlib.suppress(Obstacle, Moved):
            verdicts = await keep_trying(action.call, resume)
    if {"interrupted", "missed"} & {*verdicts}:
        lacks = "only one click" if "missed" in verdicts else "no click"
        message = f"The element moved away while it was pressed, so it got {lacks}."
        raise BrowserError("action_error", message, "Look at the page, then click again.")
    if verdicts and verdicts[0] == "" and not force:
        tab.warn("The click was sent, but the element's frame did not see it.")
    return at


async def note_open_select(tab: Tab) -> None:
    """For input at a point, of which nothing says beforehand that it will open a native list."""
    for frame in tab.main.walk() if not tab.main.navigation else ():
        document = frame.document
        if document and (found := await if_possible(document.agent.openDropDown(), 1)):
            tab.prompts.open_select = Element(frame, document, found["handle"])
            tab.emit("select_open", options=[each["label"] for each in found["options"]][:200])


async def _verdicts(tab: Tab, element: Element) -> list[str | None]:
    """What the guards saw, from the element's frame outwards. A page that is leaving took it."""
    documents = _documents(element)

    async def ask() -> list[str | None]:
        return [await if_possible(document.agent.disarm()) for document in documents]

    def is_leaving() -> bool:
        return bool(element.frame.navigation or tab.main.navigation)

    return await tab.browser.unless(is_leaving, ask) or []
