"""Running the caller's JavaScript, and raw CDP."""

import asyncio
import contextlib
import functools
import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from tabkernel_bridge import scripts
from tabkernel_bridge.browser.frames import Moved, exception_text, unless_moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page import unresponsive

_SECONDS_FROZEN = 0.1
_SECONDS_TO_END = 0.3
_MOST_INIT_SCRIPTS = 100
# None of these can navigate, touch a file, reach another target or switch off our interception.
RAW_METHODS = """
    Accessibility.* Animation.* CSS.* DOMSnapshot.* Emulation.* Overlay.* Performance.* Profiler.*
    Browser.getVersion DOM.describeNode DOM.enable DOM.focus DOM.getAttributes DOM.getBoxModel
    DOM.getContentQuads DOM.getDocument DOM.getNodeForLocation DOM.getOuterHTML DOM.querySelector*
    DOM.resolveNode Input.dispatchKeyEvent Input.dispatchMouseEvent Input.dispatchTouchEvent
    Input.imeSetComposition Input.insertText Input.synthesize* Memory.getDOMCounters
    Network.clearBrowserCache Network.clearBrowserCookies Network.deleteCookies Network.setCookie*
    Network.emulateNetworkConditions* Network.overrideNetworkState Network.setCacheDisabled
    Page.bringToFront
    Page.captureScreenshot Page.getFrameTree Page.getLayoutMetrics Page.getNavigationHistory
    Page.printToPDF Runtime.callFunctionOn Runtime.evaluate Runtime.getHeapUsage
    Runtime.getProperties Runtime.releaseObject
"""


@command(
    "browser_evaluate",
    verbatim=True,
    runs_page=False,
    effect="destroys",
    smart="evaluate",
    reads=True,
    awaits_data=False,
    timeout=10_000,
    renames={"expression": "js"},
    keywords="javascript script run execute dom attribute html title localstorage",
    example='smart.evaluate("css => document.querySelectorAll(css).length", "a")',
)
async def evaluate(call: Call, js: str, *args: Any) -> Any:
    """Run JavaScript in the page and return its value as plain data. Promises are awaited.

    `js` is an expression, a function (called with `args`), or a body with `return`.
    """
    check_arguments(args)
    tab = call.tab
    await call.browser.until(lambda: bool(tab.scope.page_context) or tab.closed or tab.crashed)
    session = tab.worker or tab.scope.session
    context = tab.kept["worker_context"] if tab.worker else tab.scope.page_context
    with running_script(call, session):
        result = await run_script(call, session, context or "", js, [{"value": e} for e in args])
        return await value_of(call, session, result)


def check_arguments(args: Any) -> None:
    try:
        json.dumps(args, allow_nan=False)
    except (TypeError, ValueError):
        raise BrowserError(
            "invalid_argument",
            "Scripts take JSON values only, so no secret, NaN or infinity.",
            "A secret can only be typed, with smart.fill or smart.type.",
        ) from None


@contextlib.contextmanager
def running_script(call: Call, session: CdpSession) -> Iterator[None]:
    started = _mark_start(call, session)
    try:
        yield
    except asyncio.CancelledError:
        if not call.deadline.has_cancelled:  # Otherwise the dispatcher sees to it, and says so.
            session.connection.in_background(_stop_if_running(session, started))
        raise
    except Moved:
        message = "The page navigated before the script had ended."
        raise BrowserError(
            "script_error",
            message,
            "Return before navigating, or use smart.click.",
            has_navigated=True,
        ) from None


def _mark_start(call: Call, session: CdpSession) -> asyncio.Future[Params] | None:
    """Answered just before the script starts, which tells it from one that the page was running."""
    try:
        call.browser.check_link()
    except BrowserError:
        return None  # It would take a command's place in the queue.
    started = session.connection.start_call("Runtime.getIsolateId", None, session.id)
    started.add_done_callback(lambda done: done.cancelled() or done.exception())
    return started


async def _stop_if_running(session: CdpSession, started: asyncio.Future[Params] | None) -> None:
    """A script must not outlive the cell that ran it."""
    if started:
        await asyncio.wait([started])
    if not await session.answers(_SECONDS_TO_END):
        await unresponsive.free(session)


async def _ask(call: Call, session: CdpSession, method: str, params: Params) -> Params:
    """A script reads a frozen page as it is, but one that awaits a timer needs the page to run."""
    execution = call.browser.execution
    if not execution.frozen:
        return await unless_moved(session.send_raw(method, params))
    answer = asyncio.create_task(unless_moved(session.send_raw(method, params)))
    waiting = asyncio.create_task(_until_idle(session, call.timeout / 1000))
    try:
        await asyncio.wait([answer, waiting], return_when=asyncio.FIRST_COMPLETED)
        if answer.done():
            return answer.result()
        async with execution.running():
            return await answer
    finally:
        answer.cancel()
        waiting.cancel()


async def _until_idle(session: CdpSession, seconds: float) -> None:
    """The page takes calls in turn, so a script that a later call overtakes is not merely slow."""
    await asyncio.sleep(_SECONDS_FROZEN)
    with contextlib.suppress(BrowserError):  # The script's own call fails too.
        await session.answers(seconds)
    await asyncio.sleep(_SECONDS_FROZEN)


async def run_script(
    call: Call, session: CdpSession, context: str, js: str, args: list[Params]
) -> Params:
    """Its result, as a remote object."""
    answer = await _run(call, session, context, js, args)
    if "exceptionDetails" in answer:
        raise BrowserError(
            "script_error",
            exception_text(answer["exceptionDetails"]),
            "Fix the script. Pass values as arguments: smart.evaluate('n => n + 1', 2).",
        )
    result: Params = answer["result"]
    return result


async def _run(
    call: Call, session: CdpSession, context: str, js: str, args: list[Params]
) -> Params:
    """Tries each reading of the source in turn. One that does not compile has run nothing."""
    common = {"uniqueContextId": context, "awaitPromise": True, "userGesture": True}

    async def call_function(body: str) -> Params:
        function = {"functionDeclaration": f"async function () {{{body}\n}}"}
        given = common | function | {"arguments": args}
        return await _ask(call, session, "Runtime.callFunctionOn", given)

    expression = js.strip().rstrip(";")
    answer = await call_function(
        "return ((value) => typeof value === 'function' ? value(...arguments) : value)"
        f"((\n{expression}\n));"
    )
    if answer.get("exceptionDetails", {}).get("text") != "Uncaught":
        return answer
    if not args:  # Statements, whose value is that of the last one.
        script = {"expression": f"{{{js}\n}}", "replMode": True}
        answer = await _ask(call, session, "Runtime.evaluate", common | script)
        if "Illegal return statement" not in answer["result"].get("description", ""):
            return answer
    return await call_function(js)


@functools.cache
def _plain_function() -> str:
    source = scripts.bundle("plain.js")
    return f"async function () {{ 'use strict'; {source} return plain(await this); }}"


async def value_of(call: Call, session: CdpSession, result: Params) -> Any:
    if special := result.get("unserializableValue"):
        return int(special[:-1]) if special.endswith("n") else float(special)
    if "objectId" not in result:
        return result.get("value")
    remote = {"objectId": result["objectId"]}
    convert = {
        "functionDeclaration": _plain_function(),
        "returnByValue": True,
        "awaitPromise": True,
    }
    try:
        answer = await _ask(call, session, "Runtime.callFunctionOn", remote | convert)
    finally:
        session.post("Runtime.releaseObject", remote)
    if "exceptionDetails" in answer:
        message = f"The result could not be read: {exception_text(answer['exceptionDetails'])}"
        raise BrowserError("script_error", message, "Return only the plain values that you need.")
    return answer["result"].get("value")


@command(
    "add_init_script",
    recorded=True,
    effect="destroys",
    keywords="preload inject before new document stub override javascript",
    example='bridge.send("add_init_script", script="window.isTest = true")',
)
async def add_init_script(call: Call, script: str) -> Params:
    """Run JavaScript before the page's own, in each page and frame that the tab loads next."""
    call.shared.policy.check_command(["browser_evaluate", "evaluate"])
    tab = call.tab
    if len(tab.init_scripts) >= _MOST_INIT_SCRIPTS:
        message = f"A tab takes {_MOST_INIT_SCRIPTS} such scripts at most."
        raise BrowserError("invalid_argument", message, "Join them, or open a new tab.")
    source = {"expression": script, "sourceURL": "", "persistScript": False}
    if fault := (await tab.session.send_raw("Runtime.compileScript", source)).get(
        "exceptionDetails"
    ):
        raise BrowserError("script_error", exception_text(fault), "Pass statements that compile.")
    tab.init_scripts.append(script)
    for session in list(tab.sessions):
        with contextlib.suppress(CdpError):  # Its frame has gone.
            await session.send_raw("Page.addScriptToEvaluateOnNewDocument", {"source": script})
    return {"scripts": len(tab.init_scripts)}


@command(
    "cdp",
    shapes_run=True,
    types=True,
    verbatim=True,
    effect="destroys",
    timeout=30_000,
    keywords="raw chrome devtools protocol",
    example='bridge.send("cdp", method="Page.getLayoutMetrics")',
)
async def cdp(call: Call, method: str, params: dict[str, Any] | None = None) -> Params:
    """Send a raw DevTools Protocol method to the tab, if it cannot get round the policy."""
    if not any(fnmatchcase(method, pattern) for pattern in RAW_METHODS.split()):
        raise denied(
            f"The raw method {method[:80]} is not allowed.",
            f"Use a command for it. The raw methods are: {', '.join(RAW_METHODS.split())}.",
        )
    if not call.browser.chromium and method.startswith(("Network.clearBrowser", "Page.bringTo")):
        raise denied(f"{method} would reach beyond this tab, in the user's browser.")
    try:
        result = await call.tab.session.send_raw(method, params)
    except (CdpError, TypeError, ValueError) as error:
        message = f"{method} was refused: {error}"
        raise BrowserError("invalid_argument", message, "Check the method's parameters.") from None
    if method in ("Input.insertText", "Input.dispatchKeyEvent"):
        # The page's report of what was typed can come after the browser's answer.
        await call.tab.session.answers()
    return result
