"""Calls one function of the page agent, for an element or the whole document."""

from typing import Any

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.registry import Target
from tabkernel_bridge.page.locate import keep_trying, locate, selector_for


async def ask_page(call: Call, method: str, *args: Any) -> Any:
    return await keep_trying(call, lambda: call.tab.scope.current().call(method, *args))


async def ask(call: Call, target: Target | None, method: str, *args: Any) -> Any:
    """The method's first argument is the element's handle, or None without a target."""
    if target is None:
        return await ask_page(call, method, None, *args)
    selector = await selector_for(call, target)
    return await locate(call, selector, lambda element: element.call(method, *args))


async def element_for(call: Call, target: Target) -> Element:
    async def itself(element: Element) -> Element:
        return element

    return await locate(call, await selector_for(call, target), itself)
