"""Scripts that are given elements, or whose results stay in the page."""

import asyncio
import json
from typing import Any, Literal

from tabkernel_bridge.browser.frames import Frame, Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.scripting import (
    check_arguments,
    run_script,
    running_script,
    value_of,
)
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.locate import Obstacle, keep_trying, matches_of

_HANDLE = "tabkernel:handle"
_WITH_HANDLES = f"""(text, ...handles) =>
  JSON.parse(text, (_, value) => value?.["{_HANDLE}"] >= 0 ? handles[value["{_HANDLE}"]] : value)"""
_EVALUATING = ["browser_evaluate", "evaluate"]


async def _in_page_world(frame: Frame, handles: list[int]) -> list[Params]:
    """The page's own objects for elements that the agent has found."""
    document = frame.current()
    found = await document.send(
        "Runtime.callFunctionOn",
        {
            "functionDeclaration": "(handles) => handles.map(agent.elementOf)",
            "arguments": [{"value": handles}],
            "uniqueContextId": document.unique_id,
            "serializationOptions": {"serialization": "deep", "maxDepth": 1},
        },
    )
    if "exceptionDetails" in found:
        raise Moved
    document.session.post("Runtime.releaseObject", {"objectId": found["result"]["objectId"]})
    nodes = await asyncio.gather(
        *(
            document.send("DOM.resolveNode", {"backendNodeId": each["value"]["backendNodeId"]})
            for each in found["result"]["deepSerializedValue"]["value"]
        )
    )
    return [{"objectId": each["object"]["objectId"]} for each in nodes]


async def _kept(frame: Frame, result: Params) -> Params:
    kept = {"object": result.get("objectId"), "value": result.get("value"), "frame": frame.id}
    if result.get("subtype") != "node":
        return kept | {"preview": result.get("description", str(result.get("value")))[:200]}
    document = frame.current()
    node = (await document.send("DOM.describeNode", {"objectId": result["objectId"]}))["node"]
    handle = await document.run_on_node(
        "(n) => agent.handleOf(n instanceof Element ? n : n.parentElement ?? n.documentElement)",
        node["backendNodeId"],
    )
    return kept | {"ref": document.ref(handle)}


@command(
    "evaluate_on",
    smart="evaluate_on",
    verbatim=True,
    runs_page=False,
    effect="destroys",
    reads=True,
    awaits_data=False,
    timeout=10_000,
    keywords="javascript element handle frame property dispatch",
    example='smart.evaluate_on("h1", "element => element.tagName")',
)
async def evaluate_on(
    call: Call,
    target: str | None,
    js: str,
    arg: Any = None,
    every: bool = False,
    frame_id: str | None = None,
    handles: list[str] | None = None,
    wanted: Literal["value", "handle", "truthy"] = "value",
) -> Any:
    """Call a JavaScript function with an element, or with a list of `every` match, and `arg`.

    A `wanted` "handle" stays in the page, and "truthy" is one that is waited for. In `arg`,
    {"tabkernel:handle": n} stands for the nth of `handles`: a ref, or a handle's `object`.
    """
    call.shared.policy.check_command(_EVALUATING)
    check_arguments(arg)

    async def prepared(made: list[Params]) -> tuple[Frame, list[Params]]:
        frame, elements = call.tab.frames.by_id.get(frame_id or call.tab.main.id), []
        if target and every:
            if len(matches := await matches_of(call, target)) > 1:
                raise BrowserError(
                    "ambiguous_selector", "It matches in several frames.", "Name one."
                )
            for each in matches:
                frame, elements = each.frame, await each.agent.properties("ref", None)
        elif target:
            found = await element_for(call, target)
            frame, elements = found.frame, [found.handle]
        if not frame:
            raise BrowserError("invalid_argument", "The frame has been detached.", "Find it again.")
        if not frame.page_context:
            raise Moved

        async def joined(function: str, parts: list[Params]) -> Params:
            whole = await run_script(call, frame.session, frame.page_context or "", function, parts)
            made.append({key: whole[key] for key in ("objectId", "value") if key in whole})
            return made[-1]

        made += (args := await _in_page_world(frame, elements) if elements else [])
        args = [await joined("(...all) => all", args)] if target and every else [*args]
        given: list[Params] = []
        for handle in handles or ():
            element = await element_for(call, handle) if handle.startswith("e") else None
            made += (
                own := await _in_page_world(element.frame, [element.handle]) if element else []
            )
            given += own or [{"objectId": handle}]
        if given:
            return frame, [*args, await joined(_WITH_HANDLES, [{"value": json.dumps(arg)}, *given])]
        return frame, args + [{"value": arg}] * (arg is not None)

    async def attempt() -> Any:
        made: list[Params] = []
        frame, args = await prepared(made)
        try:
            with running_script(call, frame.session):
                result = await run_script(call, frame.session, frame.page_context or "", js, args)
                if wanted == "value":
                    return await value_of(call, frame.session, result)
                is_truthy = "objectId" in result or result.get("value")
                if wanted == "truthy" and not is_truthy:
                    raise Obstacle
                return await _kept(frame, result)
        except BrowserError as error:
            if wanted == "truthy" and error.details.get("has_navigated"):
                raise Obstacle from None
            raise
        finally:
            for each in made:
                if "objectId" in each:
                    frame.session.post("Runtime.releaseObject", each)

    try:
        return await keep_trying(call, attempt)
    except Obstacle:
        message = f"The script has not given a true value in {call.deadline.ms:g} ms."
        raise BrowserError("timeout", message, "Check it, or pass a longer timeout.") from None


@command(
    "set_content",
    acts=True,
    timeout=30_000,
    keywords="replace document html write",
    example='bridge.send("set_content", html="<h1>Hello</h1>")',
)
async def set_content(call: Call, html: str, frame_id: str | None = None) -> Outcome:
    """Replace the document of the page or of a frame. It keeps its URL."""
    call.shared.policy.check_command(_EVALUATING)
    frame = call.tab.frames.by_id.get(frame_id or "", call.tab.main)
    async with Action(call) as action:
        await action.begin()
        await frame.session.send_raw("Page.setDocumentContent", {"frameId": frame.id, "html": html})
        await frame.current().run("() => agent.listenAgain()")
        await action.settle()
    return action.outcome
