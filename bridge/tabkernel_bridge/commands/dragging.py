"""Dragging, at a pace that sortable lists and node editors follow, and a check of the result."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import Field

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.page import mouse
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.locate import element_at, locate, when_visible
from tabkernel_bridge.page.mouse import Aim
from tabkernel_bridge.scripts.protocol import DocumentMethods
from tabkernel_bridge.scripts.shapes import Point

# Some lists start a drag only after a press of up to 250 ms. A long press begins at about 500.
_HOLD_SECONDS = 0.3
# An editor measures from the first move that it notices, and others wait for 10 pixels or so.
_FIRST_MOVES_PX = (2, 6, 12)
# Lists look at the pointer on a timer, or ignore it for a moment after a swap.
_DWELL_SECONDS = 0.06
_MOST_CORRECTIONS = 4
_SECONDS_FOR_A_MOVE = 5
_LISTS = {
    "same": "the list",
    "own": "its own list still",
    "target": "the target's list",
    "other": "another list",
}
_WARNINGS = {
    "unmoved": "The drag did nothing: the source is still at {at}, and the page has not changed. "
    "It may have to be dragged by a handle, or the target may not take it.",
    "unseen": "The drop could not be checked: the page got it, but shows no change, and the "
    "source is still at {at}.",
    "elsewhere": "The source moved to {at}, which is not on the target.",
    "misplaced": "The source did not take the target's place, number {wanted}. It is number "
    "{place} of {of} in {list}.",
    "lost": "The drag could not be checked: the source is no longer in either list.",
    "canvas": "The drag could not be checked, as it was on a canvas. See smart.screenshot().",
}


class _Hand:
    """The pointer while its button is down."""

    def __init__(self, call: Call, source: Element, at: Aim) -> None:
        self.at = at
        self._call = call
        self._source = source

    async def point(
        self, question: Callable[[DocumentMethods], Awaitable[Point | None]]
    ) -> Aim | None:
        """A point that the source's frame gives, in the tab's viewport."""
        if not (found := await if_possible(question(self._source.document.agent))):
            return None
        [point] = await self._source.frame.to_viewport([found])
        return Aim(point["x"], point["y"])

    async def move_to(self, end: Aim, steps: int = 1) -> None:
        start = self.at
        for step in range(1, steps + 1):
            self._call.deadline.allow(_SECONDS_FOR_A_MOVE)
            self.at = _between(start, end, step / steps)
            await mouse.send(self._call.tab, "mouseMoved", self.at, button="left", buttons=1)
            # Moving over an item that is still making way would swap it back.
            await if_possible(self._source.document.agent.dragShuffled())

    async def set_off(self, towards: Aim) -> None:
        start, distance = self.at, _distance(self.at, towards)
        for pixels in _FIRST_MOVES_PX:
            if pixels < distance:
                await self.move_to(_between(start, towards, pixels / distance))
        await asyncio.sleep(_DWELL_SECONDS)

    async def dwell(self) -> None:
        """Drop zones want a second dragover, and a list one after it has made way."""
        for _ in range(2):
            await self.move_to(self.at)
            await asyncio.sleep(_DWELL_SECONDS)
        await if_possible(self._source.document.agent.dragShuffled())

    async def home_in(self) -> None:
        """The drag itself may have shifted the target, or put the item one place off."""
        if (point := await self.point(lambda agent: agent.dropPoint())) and _distance(
            point, self.at
        ) > 3:
            await self.move_to(point, 3)
            await self.dwell()
        for _ in range(_MOST_CORRECTIONS):
            if not (point := await self.point(lambda agent: agent.dropCorrection())):
                return
            await self.move_to(point, 4)
            await self.dwell()


def _between(start: Aim, end: Aim, part: float) -> Aim:
    return Aim(start.x + (end.x - start.x) * part, start.y + (end.y - start.y) * part)


def _distance(one: Aim, other: Aim) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)


async def _warning(source: Element, corner: Point, is_one_frame: bool) -> str | None:
    if not (result := await if_possible(source.document.agent.dragResult())):
        return None  # The drop led to another page.
    if result["verdict"] in ("unmoved", "unseen") and not is_one_frame:
        return (
            "The drag could not be checked: the source stayed, and the drop was in another frame."
        )
    x, y = result.get("at", (0, 0))
    at = round(x + corner["x"]), round(y + corner["y"])
    words = {**result, "at": at, "list": _LISTS.get(result.get("list", ""))}
    return _WARNINGS.get(result["verdict"], "").format(**words)


@command(
    "browser_drag",
    smart="drag",
    acts=True,
    keywords="drop move reorder sort card",
    example='smart.drag("#card", "#done")',
)
async def drag(
    call: Call, source: Target, target: Target, steps: Annotated[int, Field(ge=1, le=500)] = 10
) -> Outcome:
    """Drag from one element or point to another. HTML5 and pointer dragging both work.

    In a list, the source takes the target's place. A warning says if it ended up elsewhere.
    """
    tab = call.tab
    async with Action(call) as action:
        # Found first, so that a wrong target drags nothing.
        goal = await locate(call, target, when_visible) if isinstance(target, str) else None
        end = None if goal else await mouse.aim(call, target)
        at = await mouse.aim(call, source)
        held = at.element or await element_at(call, (at.x, at.y))
        near_goal = goal.handle if goal and goal.document is held.document else 0
        call.deadline.allow(_SECONDS_FOR_A_MOVE)
        await action.begin(held.frame)
        await mouse.send(tab, "mouseMoved", at)
        hand, [corner] = _Hand(call, held, at), await held.frame.to_viewport([{"x": 0, "y": 0}])
        press: Point = {"x": at.x, "y": at.y}
        heading = await hand.point(
            lambda agent: agent.beginDrag(held.handle, near_goal, press, corner)
        )
        await mouse.send(tab, "mousePressed", at, clickCount=1, force=0.5, button="left", buttons=1)
        try:
            await asyncio.sleep(_HOLD_SECONDS)
            # The drag has to start before aiming at the target scrolls the source away.
            await hand.set_off(end or heading or Aim(at.x + 100, at.y))
            if not (end := end or await hand.point(lambda agent: agent.firstDropPoint())):
                call.deadline.restart()
                end = await mouse.aim(call, target, past_covers=True)
            await hand.move_to(end, steps)
            await hand.dwell()
            await hand.home_in()
        except BaseException:
            tab.session.post("Input.cancelDragging")
            release = {"type": "mouseReleased", "x": hand.at.x, "y": hand.at.y, "button": "left"}
            tab.session.post("Input.dispatchMouseEvent", release)
            raise
        await mouse.send(tab, "mouseReleased", hand.at, button="left", clickCount=1)
        action.need_frame()
        await action.settle()
        is_one_frame = not goal or bool(near_goal)
        if call.settle and (warning := await _warning(held, corner, is_one_frame)):
            tab.warn(warning)
    return action.outcome
