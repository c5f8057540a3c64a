"""Events, dialogs and requests for a caller's own handlers, as `page.on` and `page.route` have."""

import asyncio
import base64
import contextlib
from typing import Annotated, Literal

from pydantic import Base64Bytes, Field

from tabkernel_bridge.browser.interception import Held, header_list
from tabkernel_bridge.browser.tab_state import DialogAnswer
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.commands.requests import Headers
from tabkernel_bridge.commands.responses import LARGEST_INLINE_BODY, whole_body
from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.network.log import MASK, masked

Kind = Literal[
    "console", "page_error", "dialog", "download", "file_chooser", "tab_created", "tab_closed",
    "navigation", "parsed", "load", "request", "response", "request_finished", "request_failed",
]  # fmt: skip
_PLUMBING: Params = {"effect": "none", "is_logged": False, "verbatim": True}


@command(
    "listen",
    needs="browser",
    keywords="subscribe handler on route",
    example='bridge.send("listen", events=["console"])\nbridge.send("listen")',
    **_PLUMBING,
)
async def listen(
    call: Call,
    events: list[Kind] | None = None,
    routed: Annotated[list[str], Field(max_length=1000)] | None = None,
) -> Params:
    """Keep these events for `next_events`, and hold the requests whose URL has one of `routed`."""
    feed, kinds, check = call.shared.feed, frozenset(events or ()), call.shared.policy.check_command
    if any(each.startswith("re") for each in kinds):
        check(["get_network_requests"])
    if "console" in kinds:
        check(["get_console_logs"])
    if routed:
        check(["browser_intercept"])
        call.shared.recorder.leave_out("answer_route")
    was_routing, feed.kinds, feed.routed = bool(feed.routed), kinds, routed or []
    for tab in call.browser.listed_tabs() if was_routing != bool(routed) else ():
        await tab.interception.apply()
    return {"events": sorted(kinds), "routed": feed.routed}


@command(
    "next_events",
    needs="nothing",
    runs_page=True,
    keywords="poll subscribed wait handler",
    example='bridge.send("next_events", timeout=100)',
    **_PLUMBING,
)
async def next_events(call: Call) -> list[Params]:
    """Wait for the events that `listen` asked for. After the timeout there are none."""
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(call.shared.feed.has_any.wait(), call.deadline.left)
    return call.shared.feed.take()


@command(
    "describe_tab",
    needs="tab",
    keywords="frames context opener document",
    example='bridge.send("describe_tab")["frames"]',
    **_PLUMBING,
)
async def describe_tab(call: Call) -> Params:
    """Return the tab's `frames`, `opener`, `context` and `document`, and all `contexts`."""
    tab, document = call.tab, call.tab.network.document
    contexts: dict[str, list[str]] = {}
    for each in call.browser.listed_tabs():
        contexts.setdefault(each.context.get("browserContextId", ""), []).append(each.id)
    return {
        "id": tab.id,
        "url": tab.url,
        "opener": tab.opener.id if tab.opener and not tab.opener.closed else None,
        "context": tab.context.get("browserContextId", ""),
        "contexts": contexts,
        "pointer": tab.input.pointer,
        "frames": [
            {"id": e.id, "name": e.name, "url": e.url, "parent": e.parent and e.parent.id}
            for e in tab.main.walk()
        ],
        "document": document and document.for_feed(),
    }


def _encoded(call: Call, body: bytes) -> str:
    with contextlib.suppress(UnicodeError):
        body = call.shared.secrets.redact(body.decode()).encode()
    return base64.b64encode(body).decode()


@command(
    "get_exchange",
    needs="tab",
    timeout=30_000,
    keywords="response request body bytes finished",
    example='bridge.send("get_exchange", number=bridge.send("describe_tab")["document"]["number"])',
    **_PLUMBING,
)
async def get_exchange(call: Call, number: int, body: bool = False) -> Params:
    """Wait for the response to a request of an event. With `body`, it comes whole, in base64."""
    call.shared.policy.check_command(["get_response_body" if body else "get_network_requests"])
    log = call.tab.network
    if not (exchange := next((e for e in reversed(log.exchanges) if e.number == number), None)):
        message = "The request is no longer in the log."
        raise BrowserError("invalid_argument", message, "Read it sooner.")
    await call.browser.until_polled(
        lambda: bool(exchange.response) or exchange.id not in log.in_flight
    )
    content = {"body": _encoded(call, await whole_body(call, exchange))} if body else {}
    return exchange.for_feed() | content


@command(
    "answer_dialog",
    needs="tab",
    keywords="handler accept dismiss",
    example='smart.click("text=Delete")\nbridge.send("answer_dialog", accept=False)',
    **_PLUMBING,
)
async def answer_dialog(call: Call, accept: bool, prompt_text: str | None = None) -> None:
    """Answer a dialog from within the call that opened it, which then goes on."""
    call.shared.policy.check_command(["handle_dialog"])
    tab = call.tab
    if dialog := tab.prompts.handed_dialog:
        tab.answer_at_once(dialog, DialogAnswer(accept, prompt_text))
        # It stands before the action, which has yet to end, and so is replayed as given ahead.
        given = {"accept": accept} | ({} if prompt_text is None else {"prompt_text": prompt_text})
        call.shared.recorder.add("handle_dialog", given, {}, tab, call.page)["url"] = call.page
    elif tab.dialog:
        await call.step("handle_dialog", accept, prompt_text, record=True)
    else:
        raise BrowserError("invalid_argument", "The dialog has been answered.", "Answer it once.")


@command(
    "answer_route",
    needs="tab",
    timeout=30_000,
    keywords="handler fulfill abort continue",
    example="""
        for event in bridge.send("next_events", timeout=100):
            bridge.send("answer_route", route_id=event["data"]["route_id"], action="continue")
    """,
    **_PLUMBING,
)
async def answer_route(
    call: Call,
    route_id: str,
    action: Literal["continue", "fetch", "fulfill", "abort"],
    url: str | None = None,
    method: str | None = None,
    headers: Headers | None = None,
    body: Base64Bytes | None = None,
    status: Annotated[int, Field(ge=200, le=599)] = 200,
    reason: str = "Failed",
) -> Params | None:
    """Answer a request that `listen` holds. "fetch" sends it, and then holds its response."""
    if not (held := call.tab.interception.held.get(route_id)):
        raise BrowserError("invalid_argument", "The route has been handled.", "Answer it once.")
    request, paused = held.event["request"], {"requestId": route_id}
    content = None if body is None else base64.b64encode(body).decode()
    logged = call.tab.network.in_flight.get(held.event.get("networkId", ""))
    if action == "fulfill":
        if logged and len(body or b"") <= LARGEST_INLINE_BODY:
            logged.given_body = body or b""
        answer = {"responseCode": status, "responseHeaders": _response_headers(held, headers or {})}
        held.session.post("Fetch.fulfillRequest", paused | answer | {"body": content or ""})
    elif action == "abort":
        held.session.post("Fetch.failRequest", paused | {"errorReason": reason})
    else:
        given = {"url": url, "method": method, "postData": content}
        changes: Params = {key: value for key, value in given.items() if value is not None}
        if changes and (call.shared.permission or call.shared.writes.judge):
            message = (
                "While writes are checked, a request's URL, method and body cannot be changed."
            )
            raise denied(message, "Change only its headers, or fulfill it.")
        if url:
            await call.browser.rules.check_url(url)
        if logged:
            logged.request |= {key: changes[key] for key in ("url", "method") if key in changes}
        if headers is not None:
            own = masked(request["headers"], True)
            whole = {k: own.get(k, "") if v == MASK else v for k, v in headers.items()}
            changes["headers"] = header_list(whole)
        if action == "fetch":
            try:
                return await asyncio.wait_for(
                    _fetched(call, held, paused | changes), call.deadline.left
                )
            except TimeoutError:
                message = "The response has not come."
                raise BrowserError("timeout", message, "Pass a longer timeout.") from None
        gate = call.browser.gate
        passage = gate.passage(held.event) if gate.tab_patterns and not held.response else paused
        await _unless_gone(held, "Fetch.continueRequest", passage | changes)
    del call.tab.interception.held[route_id]
    return None


async def _unless_gone(held: Held, method: str, params: Params) -> None:
    """The page may have given the request up."""
    try:
        await held.session.send_anyway(method, params)
    except CdpError as error:
        if "InterceptionId" not in str(error):
            raise


def _response_headers(held: Held, given: dict[str, str]) -> list[Params]:
    """A masked one, such as a cookie, is that of the real response."""
    origin = masked(held.event["request"]["headers"], True).get("origin", "")
    cors = {"access-control-allow-origin": origin, "access-control-allow-credentials": "true"}
    has_come = held.response and held.response.done()
    real = held.response.result().get("responseHeaders", []) if held.response and has_come else []
    kept = [each for each in real if given.get(each["name"].lower()) == MASK]
    outdated = ("content-length", "content-encoding")
    shown = {k: v for k, v in given.items() if v != MASK and k not in outdated}
    return kept + header_list((cors if origin else {}) | shown)


async def _fetched(call: Call, held: Held, params: Params) -> Params:
    if not held.response:
        held.response = asyncio.get_running_loop().create_future()
        await held.session.send_anyway(
            "Fetch.continueRequest", params | {"interceptResponse": True}
        )
    event, body = await asyncio.shield(held.response), b""
    if reason := event.get("responseErrorReason"):
        raise BrowserError("network_error", f"The request failed: {reason}.", "Check its URL.")
    with contextlib.suppress(CdpError):  # A redirect has none.
        found = await held.session.send_anyway(
            "Fetch.getResponseBody", {"requestId": event["requestId"]}
        )
        body = base64.b64decode(found["body"]) if found["base64Encoded"] else found["body"].encode()
    return {
        "url": event["request"]["url"],
        "status": event["responseStatusCode"],
        "response_headers": masked(
            {e["name"]: e["value"] for e in event["responseHeaders"]}, False
        ),
        "body": _encoded(call, body),
    }
