"""One request of the log in full, and waiting for one."""

import contextlib
import mimetypes
from pathlib import Path

from tabkernel_bridge.browser.interception import url_matches
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Milliseconds, command
from tabkernel_bridge.network.log import Exchange
from tabkernel_bridge.page.recent import body_to_show, requests_since
from tabkernel_bridge.page.sources import Sources

LARGEST_INLINE_BODY = 100_000
_REDIRECTS = (301, 302, 303, 307, 308)


async def body_file(call: Call, path: str | None, media_type: str) -> Path:
    extension = mimetypes.guess_extension(media_type.partition(";")[0]) or ".bin"
    return await call.file_to_write(path, "responses", f"body{extension}")


def _inline_text(body: bytes) -> str | None:
    try:
        return body.decode() if len(body) <= LARGEST_INLINE_BODY else None
    except UnicodeError:
        return None


def _logged(call: Call, url: str | None, request_id: str | None) -> Exchange:
    found = [
        each
        for each in call.tab.network.exchanges
        if each.id == request_id or (url and url_matches(each.url, url) and not _is_preflight(each))
    ]
    if not found:
        raise BrowserError(
            "invalid_argument",
            "No logged request matches.",
            'Pass a url or request_id from bridge.send("get_network_requests").',
        )
    return next((each for each in found[::-1] if each.url == url), found[-1])


def _is_preflight(exchange: Exchange) -> bool:
    return exchange.type == "Preflight" or exchange.initiator == "preflight"


async def whole_body(call: Call, exchange: Exchange) -> bytes:
    """A request whose body the page never reads is not reported as ended."""
    while exchange.id in call.tab.network.in_flight:
        with contextlib.suppress(CdpError):
            return await exchange.body()
        if call.deadline.left <= 0:
            message = f"The body of {exchange.url[:200]} is still arriving."
            raise BrowserError("timeout", message, "Wait longer, unless it is an endless stream.")
        await call.browser.next_pulse(0.02)
    return await exchange.body()


async def _body_of(call: Call, exchange: Exchange, path: str | None = None) -> Params:
    """Raises CdpError if the browser does not have it."""
    body, media_type = await whole_body(call, exchange), exchange.response.get("mimeType", "")
    text, file = None if path else _inline_text(body), None
    if text is None:
        with contextlib.suppress(UnicodeError):  # Text is redacted, as it would be in the result.
            body = call.shared.secrets.redact(body.decode()).encode()
        write_atomically(file := await body_file(call, path, media_type), body)
    return {"mime_type": media_type, "bytes": len(body), "body": text, "path": file and str(file)}


async def _body_if_any(call: Call, exchange: Exchange) -> Params:
    call.shared.policy.check_command(["get_response_body"])
    if not exchange.error and exchange.response.get("status") not in (204, *_REDIRECTS):
        try:
            return await _body_of(call, exchange)
        except CdpError:
            call.tab.warn(f"The browser does not have the body of {exchange.url[:200]}.")
    return {"body": None}


@command(
    "get_response_body",
    effect="none",
    timeout=30_000,
    keywords="api json payload returned answer content request",
    example='bridge.send("get_response_body", url="https://example.com")["body"]',
)
async def get_response_body(
    call: Call, url: str | None = None, request_id: str | None = None, path: str | None = None
) -> Params:
    """Return the `body` of a logged request: by its id, or the latest whose URL holds `url`.

    A binary body, or one over 100 kB, goes to `path` in the workspace instead.
    """
    exchange = _logged(call, url, request_id)
    try:
        body = await _body_of(call, exchange, path)
    except CdpError:
        raise BrowserError(
            "action_error",
            f"The browser does not have the body of {exchange.url[:200]}.",
            "It keeps a tab's latest 32 MB of those that arrived. Use replay_request.",
        ) from None
    return {"url": exchange.url, "status": exchange.response.get("status")} | body


@command(
    "get_network_request",
    effect="none",
    timeout=30_000,
    keywords="inspect one details payload post data sent headers timing initiator who called",
    example='bridge.send("get_network_request", url="https://example.com")["timing"]',
)
async def get_network_request(
    call: Call, url: str | None = None, request_id: str | None = None, reveal: bool = False
) -> Params:
    """Return one logged request in full: headers, `request_body`, `body`, `timing` and `initiator`.

    It is found by its id, or is the latest whose URL holds `url`. `stack` is the code that sent it.
    """
    call.shared.policy.check_command(["get_network_requests"])
    exchange = _logged(call, url, request_id)
    sent = exchange.request.get("postData")
    if sent is None and exchange.request.get("hasPostData"):
        try:
            wanted = {"requestId": exchange.id}
            sent = (await exchange.session.send_raw("Network.getRequestPostData", wanted))[
                "postData"
            ]
        except CdpError:
            call.tab.warn("The browser no longer has the body that was sent.")
    is_whole = exchange.response and exchange.response["mimeType"] != "text/event-stream"
    answer = await _body_if_any(call, exchange) if is_whole else {"body": None}
    sources = await Sources(call).load(exchange.stack)
    return exchange.summary(reveal) | {
        "request_body": sent and body_to_show(call, sent, LARGEST_INLINE_BODY, reveal),
        **answer,
        "timing": exchange.timing(),
        "initiator": exchange.initiator,
        "stack": sources.text(exchange.stack),
    }


@command(
    "wait_for_response",
    smart="wait_for_response",
    reads=True,
    runs_page=True,
    keywords="expect api xhr fetch json answer until request finished",
    example='smart.reload()\nsmart.wait_for_response("https://example.com")["status"]',
)
async def wait_for_response(call: Call, url: str, timeout: Milliseconds = 5000) -> Params:
    """Return the `status` and `body` of a response whose URL holds `url`, with * for anything.

    It is the latest one since the last action began, or else the next. So call it after the action.
    """

    def matching() -> list[Exchange]:
        return [
            each
            for each in requests_since(call.tab, "action")
            if url_matches(each.url, url) and not _is_preflight(each)
        ]

    while not ((found := matching()) and (found[-1].response or found[-1].error)):
        if call.deadline.left <= 0:
            raise _no_response(call, url, timeout, is_sent=bool(found))
        call.tab.check_usable()
        await call.browser.next_pulse(0.02)
    exchange = found[-1]
    if not exchange.response:
        message = f"{exchange.url[:200]} failed with {exchange.error}."
        raise BrowserError("network_error", message, "smart.diagnose() may say why.")
    answer = {key: exchange.summary(False)[key] for key in ("url", "method", "status")}
    return answer | {"request_id": exchange.id} | await _body_if_any(call, exchange)


def _no_response(call: Call, url: str, timeout: float, is_sent: bool) -> BrowserError:
    recent = [e.url[:100] for e in requests_since(call.tab, "action") if e.type in ("XHR", "Fetch")]
    others = ", ".join(dict.fromkeys(recent[-5:])) or "none"
    why = "It was sent." if is_sent else f"The API requests since the last action: {others}."
    is_logging = call.tab.network.capturing
    return BrowserError(
        "timeout",
        f"No response matching {url[:200]!r} came in {timeout:g} ms. {why}",
        "Check the pattern, or wait longer." if is_logging else "Send start_network_capture first.",
    )
