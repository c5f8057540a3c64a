"""From a target to the element that takes the input."""

from collections.abc import Awaitable
from dataclasses import dataclass

from tabkernel_bridge.browser.frames import Element, Frame
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page import mouse
from tabkernel_bridge.page.comparing import LONGEST_QUOTE
from tabkernel_bridge.page.locate import Obstacle, locate
from tabkernel_bridge.scripts.shapes import FieldInfo


@dataclass(frozen=True)
class Field:
    """`name` is what a warning calls it. `info` is the agent's `inspectField`."""

    element: Element
    info: FieldInfo
    name: str

    @property
    def kind(self) -> str:
        return str(self.info["kind"])


def name_of(target: object) -> str:
    return repr(target) if isinstance(target, str) else "The field"


async def focused(frame: Frame) -> Element | None:
    document = frame.current()
    handle = await document.agent.focused()
    child = (await frame.child_owners()).get(handle)
    return await focused(child) if child else Element(frame, document, handle) if handle else None


async def editor_in_frame(owner: Element) -> Element | None:
    """The one editor that an iframe holds. Raises Obstacle while the frame is loading."""
    if not (child := (await owner.frame.child_owners()).get(owner.handle)):
        raise Obstacle("a frame that has not loaded")
    handle = await child.current().agent.frameEditor()
    return Element(child, child.current(), handle) if handle else None


async def inspect(element: Element, name: str, value: str | None, reach: bool = False) -> Field:
    """With `reach`, whatever keeps a person from using it is an Obstacle."""
    info = await element.agent.field(value, reach)
    found = element.sibling(info["handle"])
    if reach and info["obstacle"]:
        raise Obstacle(info["obstacle"])
    if info["kind"] == "frame":
        if not (inner := await editor_in_frame(found)):
            raise Obstacle("a frame that does not hold exactly one field")
        return await inspect(inner, name, value, reach)
    if info["example"]:
        raise BrowserError(
            "invalid_argument",
            f"{info['tag']} is a {info['type']} field, "
            f"and cannot take {str(value)[:LONGEST_QUOTE]!r}.",
            "Write dates as 2026-12-31, times as 23:59, numbers as 12.5 and colours as #ff8800.",
            example=info["example"],
        )
    if reach and found.frame.parent:
        await mouse.aim_at(found)
    return Field(found, info, name)


async def find(call: Call, selector: str, value: str | None) -> Field:
    def prepare(found: Element) -> Awaitable[Field]:
        return inspect(found, repr(selector), value, True)

    return await locate(call, selector, prepare, ("field", value, True))
