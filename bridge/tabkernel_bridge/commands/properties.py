"""Single facts about elements, and waiting for them to change."""

import contextlib
from typing import Any, Literal

from tabkernel_bridge.browser.frames import Element, Frame, Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.core.selectors import parse
from tabkernel_bridge.page.locate import Obstacle, keep_trying, locate, matches_of

Name = Literal[
    "text", "text_content", "inner_text", "inner_html", "attribute", "css", "value", "values",
    "options", "empty", "checked", "visible", "enabled", "editable", "focused", "role",
    "accessible_name", "accessible_description", "accessible_error_message", "box", "ref", "frame",
    "viewport_ratio", "outline", "content_frame", "title", "url", "ready_state", "viewport",
    "content", "was_toast",
]  # fmt: skip
_BY_HANDLE = ("frame", "content_frame")


async def _as_given(frame: Frame, name: Name, value: Any) -> Any:
    """What the page script cannot know: refs, frames, and the place of its frame."""
    if name == "ref":
        return frame.current().ref(value)
    if name in _BY_HANDLE:
        found = frame if name == "frame" else (await frame.child_owners()).get(value)
        return found and found.id
    if name == "box" and value:
        return value | (await frame.to_viewport([{"x": value["x"], "y": value["y"]}]))[0]
    return value


def _asked(call: Call, name: Name) -> str:
    if name in ("inner_html", "content"):
        call.shared.policy.check_command(["get_html"])
    return "ref" if name in _BY_HANDLE else name


def _was_toast(call: Call, target: str) -> bool:
    """Whether a plain text selector names a message that the last action raised."""
    step, *others = parse(target)
    if others or step.engine != "text" or step.flags is not None:
        return False
    return any(
        step.value == each if step.exact else step.value.lower() in each.lower()
        for each in call.tab.aftermath.toasts
    )


async def _of_all(call: Call, target: str, name: Name, argument: str | None) -> list[Any]:
    if name == "was_toast":
        return [_was_toast(call, target)]
    try:
        matches = await matches_of(call, target)
    except BrowserError as error:
        if error.code != "stale_ref":
            raise
        return []
    return [
        await _as_given(each.frame, name, value)
        for each in matches
        for value in await each.agent.properties(_asked(call, name), argument)
    ]


@command(
    "get_property",
    smart="read_property",
    reads=True,
    verbatim=True,
    keywords="attribute href value checked enabled visible count bounding box inner text html",
    example='smart.read_property("a", "attribute", "href", every=True)',
)
async def get_property(
    call: Call, target: str, name: Name, argument: str | None = None, every: bool = False
) -> Any:
    """Return one fact about an element, such as its "value", "checked", "enabled" or "box".

    "attribute" and "css" take a name as `argument`. With `every` it is a list, for all the matches,
    visible or not, and nothing is waited for.
    """

    async def read(found: Element) -> Any:
        value = await found.agent.property(_asked(call, name), argument)
        return await _as_given(found.frame, name, value)

    if every or name == "was_toast":
        return await keep_trying(call, lambda: _of_all(call, target, name, argument))
    return await locate(call, target, read)


@command(
    "watch_property",
    effect="none",
    runs_page=True,
    verbatim=True,
    is_logged=False,
    keywords="assert expect poll until differs",
    example='bridge.send("watch_property", selector="h1", name="text", unlike=["Loading"])',
)
async def watch_property(
    call: Call,
    target: str,
    name: Name,
    argument: str | None = None,
    unlike: list[Any] | None = None,
) -> list[Any]:
    """Return that fact for every match, once the list differs from `unlike` or the time is up."""
    values = unlike or []

    async def attempt() -> None:
        nonlocal values
        values = await _of_all(call, target, name, argument)
        if call.shared.secrets.redact(values) == unlike:
            raise Obstacle

    with contextlib.suppress(Obstacle, Moved):
        await keep_trying(call, attempt)
    return values
