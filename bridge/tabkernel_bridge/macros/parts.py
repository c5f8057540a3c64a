"""Finding a widget's parts, clicking them, and checking that it responded."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from tabkernel_bridge.browser.frames import Element, Frame, Moved, if_possible, patience
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError, ErrorCode
from tabkernel_bridge.page.locate import Obstacle, keep_trying
from tabkernel_bridge.scripts.protocol import DocumentMethods

T = TypeVar("T")


def ref(element: Element) -> str:
    return f"ref={element.ref}"


def element_in(frame: Frame, handle: int) -> Element:
    return Element(frame, frame.current(), handle)


def listing(names: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names) or "none"


async def click(call: Call, element: Element) -> dict[str, Any]:
    return dict(await call.step("browser_click", ref(element)))


async def in_frames(
    call: Call, question: Callable[[DocumentMethods], Awaitable[T]]
) -> list[tuple[Frame, T]]:
    """The answer of each frame that is on show, the outermost first."""
    main, *others = call.tab.scope.walk()
    answers = [(main, await question(main.current().agent))]

    async def ask(frame: Frame) -> T | None:
        is_visible = await (await frame.owner()).agent.isVisible()
        return await question(frame.current().agent) if is_visible else None

    for frame in others:
        if answer := await if_possible(ask(frame), patience(frame)):
            answers.append((frame, answer))
    return answers


async def eventually(
    call: Call,
    attempt: Callable[[], Awaitable[T]],
    suggestion: str,
    code: ErrorCode = "action_error",
) -> T:
    """What `attempt` gives within the call's time. Its last Obstacle is the error's message."""
    call.deadline.restart()
    try:
        return await keep_trying(call, attempt)
    except (Obstacle, Moved) as error:
        message = f"{str(error) or 'The page kept changing'} (waited {call.timeout:g} ms)."
        raise BrowserError(code, message, suggestion) from None


async def confirm(
    call: Call, holds: Callable[[], Awaitable[Any]], message: str, suggestion: str
) -> None:
    """A widget that has left the page, or opened a dialog, has responded too."""

    async def attempt() -> None:
        if call.tab.dialog or call.tab.closed:
            return
        try:
            responded = await holds()
        except Moved:
            return
        if not responded:
            raise Obstacle(message)

    await eventually(call, attempt, suggestion)


def responded(outcome: dict[str, Any]) -> bool:
    return bool(outcome["changes"]) or any(e["type"] != "page_error" for e in outcome["events"])
