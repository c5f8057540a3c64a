"""Asks the page script something, and tries again if the page moves on meanwhile."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.registry import Target
from tabkernel_bridge.page.locate import keep_trying, locate, selector_for
from tabkernel_bridge.scripts.protocol import DocumentMethods

T = TypeVar("T")


async def ask_page(call: Call, question: Callable[[DocumentMethods], Awaitable[T]]) -> T:
    return await keep_trying(call, lambda: question(call.tab.scope.current().agent))


async def ask(
    call: Call,
    target: Target | None,
    question: Callable[[DocumentMethods, int | None], Awaitable[T]],
) -> T:
    """The question gets the element's handle, or None without a target."""
    if target is None:
        return await ask_page(call, lambda agent: question(agent, None))
    selector = await selector_for(call, target)
    return await locate(call, selector, lambda found: question(found.document.agent, found.handle))


async def element_for(call: Call, target: Target) -> Element:
    async def itself(element: Element) -> Element:
        return element

    return await locate(call, await selector_for(call, target), itself)
