"""Looking at a tab's requests, sockets and console."""

import contextlib
import json
import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from tabkernel_bridge.browser.interception import url_matches
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.atomic import replacing, write_atomically
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Count, command
from tabkernel_bridge.network import har
from tabkernel_bridge.page.recent import Since, console_since, requests_since

LARGEST_INLINE_BODY = 100_000


def body_file(call: Call, path: str | None, media_type: str) -> Path:
    extension = mimetypes.guess_extension(media_type.partition(";")[0]) or ".bin"
    return call.browser.files.to_write(path, "responses", f"body{extension}")


def inline_text(body: bytes) -> str | None:
    try:
        return body.decode() if len(body) <= LARGEST_INLINE_BODY else None
    except UnicodeError:
        return None


def _page_mark(page: int, present: int) -> Params:
    return {} if page == present else {"earlier_page": True}


@command(
    "start_network_capture",
    needs="tab",
    keywords="record log monitor traffic requests begin",
    example='bridge.send("start_network_capture")',
)
async def start_network_capture(call: Call) -> Params:
    """Empty the tab's request log, and log from now on. A new tab logs from the start."""
    call.tab.network.exchanges.clear()
    call.tab.network.capturing = True
    return {"capturing": True}


@command(
    "stop_network_capture",
    needs="tab",
    keywords="end logging traffic requests",
    example='bridge.send("stop_network_capture")',
)
async def stop_network_capture(call: Call) -> Params:
    """Stop logging requests. Those so far stay readable; `total` counts them."""
    call.tab.network.capturing = False
    return {"capturing": False, "total": len(list(call.tab.network.exchanges))}


@command(
    "get_network_requests",
    needs="tab",
    effect="none",
    keywords="xhr fetch api calls traffic http log failed status list",
    example='bridge.send("get_network_requests", filter="/api")["requests"]',
)
async def get_network_requests(
    call: Call,
    filter: str | None = None,
    limit: Count = 50,
    reveal: bool = False,
    since: Since = None,
) -> Params:
    """Return the latest `requests`, their `total`, and how many the log has `dropped`.

    `filter` is part of the URL, with * for anything. Credentials in headers are masked unless
    `reveal` is true. `since` is "load" or "action". Requests of earlier pages have `earlier_page`.
    """
    log = call.tab.network
    found = [
        each for each in requests_since(call.tab, since) if url_matches(each.url, filter or "")
    ]
    requests = [each.summary(reveal) | _page_mark(each.page, log.page) for each in found[-limit:]]
    return {"requests": requests, "total": len(found), "dropped": log.exchanges.dropped}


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
    found = [
        each
        for each in call.tab.network.exchanges
        if each.id == request_id or (url and url_matches(each.url, url))
    ]
    if not found:
        raise BrowserError(
            "invalid_argument",
            "No logged request matches.",
            'Pass a url or request_id from bridge.send("get_network_requests").',
        )
    exchange = next((each for each in found[::-1] if each.url == url), found[-1])
    await call.browser.until_polled(lambda: exchange.id not in call.tab.network.in_flight)
    try:
        body = await exchange.body()
    except CdpError:
        raise BrowserError(
            "action_error",
            f"The browser does not have the body of {exchange.url[:200]}.",
            "It keeps those of the present page, if they arrived. Use replay_request.",
        ) from None
    media_type = exchange.response.get("mimeType", "")
    text, file = None if path else inline_text(body), None
    if text is None:
        with contextlib.suppress(UnicodeError):  # Text is redacted, as it would be in the result.
            body = call.shared.secrets.redact(body.decode()).encode()
        write_atomically(file := body_file(call, path, media_type), body)
    return {
        "url": exchange.url,
        "status": exchange.response.get("status"),
        "mime_type": media_type,
        "bytes": len(body),
        "body": text,
        "path": file and str(file),
    }


@command(
    "export_har",
    shapes_run=True,
    timeout=60_000,
    keywords="archive save network traffic requests file",
    example='bridge.send("export_har", path="page.har")',
)
async def export_har(call: Call, path: str | None = None, reveal: bool = False) -> Params:
    """Write the request log, with bodies, as a HAR file in the workspace.

    Credentials in headers are masked unless `reveal` is true, and typed passwords always.
    """
    file, log = call.browser.files.to_write(path, "exports", "requests.har"), call.tab.network
    creator = json.dumps({"name": "tabkernel", "version": version("tabkernel")})
    exchanges = list(log.exchanges)
    with replacing(file, "w", encoding="utf-8") as output:
        output.write(f'{{"log": {{"version": "1.2", "creator": {creator}, "entries": [')
        for position, exchange in enumerate(exchanges):
            entry = call.shared.secrets.redact_stored(await har.entry(exchange, reveal))
            output.write("," * bool(position) + "\n" + json.dumps(entry))
        output.write("]}}\n")
    return {"path": str(file), "entries": len(exchanges), "dropped": log.exchanges.dropped}


@command(
    "get_websocket_connections",
    needs="tab",
    effect="none",
    keywords="sockets ws open realtime",
    example='bridge.send("get_websocket_connections")["connections"]',
)
async def get_websocket_connections(call: Call) -> Params:
    """Return the tab's WebSocket `connections`, each with `request_id`, `url` and `state`."""
    sockets = call.tab.network.sockets
    return {"connections": [*map(dict, sockets)], "dropped": sockets.dropped}


@command(
    "get_websocket_messages",
    needs="tab",
    effect="none",
    keywords="sockets ws frames realtime sent received",
    example='bridge.send("get_websocket_messages")["messages"]',
)
async def get_websocket_messages(
    call: Call, request_id: str | None = None, limit: Count = 50
) -> Params:
    """Return the latest `messages` of one socket or of all. Binary `data` is base64."""
    log = call.tab.network.messages
    found = [each for each in log if request_id in (None, each["request_id"])]
    return {"messages": found[-limit:], "total": len(found), "dropped": log.dropped}


@command(
    "get_console_logs",
    needs="tab",
    effect="none",
    keywords="javascript errors warnings messages exceptions debug printed",
    example='bridge.send("get_console_logs", level="error")["logs"]',
)
async def get_console_logs(
    call: Call,
    level: Literal["debug", "log", "info", "warn", "warning", "error"] | None = None,
    pattern: str | None = None,
    limit: Count = 1000,
    since: Since = None,
) -> Params:
    """Return the console's `logs` and uncaught errors, and how many were `dropped`.

    `pattern` is part of the text in any case, with * for anything and | between alternatives.
    `since` is "load" or "action". Entries of earlier pages have `earlier_page`.
    """
    log, wanted = call.tab.console, "warning" if level == "warn" else level
    patterns = [f"{each}*" for each in (pattern or "").lower().replace(".*", "*").split("|")]
    found = [
        each.entry | _page_mark(each.page, log.page)
        for each in console_since(call.tab, since)
        if wanted in (None, each.entry["level"])
        and any(url_matches(each.entry["text"].lower(), part) for part in patterns)
    ]
    return {"logs": found[-limit:], "total": len(found), "dropped": log.entries.dropped}
