"""Looking at a tab's requests, sockets and console."""

import json
from fnmatch import fnmatchcase
from importlib.metadata import version
from typing import Annotated, Literal

from pydantic import Field

from tabkernel_bridge.browser.console import TRACED_LEVELS, Logged
from tabkernel_bridge.browser.interception import url_matches
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.atomic import replacing
from tabkernel_bridge.core.registry import Count, command, one_of
from tabkernel_bridge.network import har
from tabkernel_bridge.network.log import Exchange
from tabkernel_bridge.page.recent import Since, body_to_show, console_since, requests_since
from tabkernel_bridge.page.sources import Sources

_LONGEST_BODY_LISTED = 2000
_KINDS = """document stylesheet image media font script xhr fetch eventsource manifest ping
    preflight other"""
Status = Annotated[str, Field(pattern=r"(?i)^([1-5][\dx]{2}|failed)$")] | None


def _has_status(exchange: Exchange, status: str) -> bool:
    if status == "failed":
        return exchange.is_failed
    return fnmatchcase(str(exchange.response.get("status")), status.replace("x", "?"))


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
    kind: str | None = None,
    status: Status = None,
) -> Params:
    """Return the latest `requests`, their `total`, and how many the log has `dropped`.

    `filter` is part of the URL, with * for anything. `kind` is such as "document", "script" or
    "fetch", which covers XHR too. `status` is such as 404, "5xx" or "failed". Credentials are
    masked unless `reveal` is true. `since` is "load" or "action". Requests of earlier pages have
    `earlier_page`. get_network_request has one in full.
    """
    log, kind = call.tab.network, kind and one_of("kind", kind, _KINDS.split())
    kinds = ("xhr", "fetch") if kind in ("xhr", "fetch") else (kind,)
    found = [
        each
        for each in requests_since(call.tab, since)
        if url_matches(each.url, filter or "")
        and (not kind or each.type.lower() in kinds)
        and (not status or _has_status(each, status.lower()))
    ]

    def listed(exchange: Exchange) -> Params:
        sent = exchange.request.get("postData")
        body = sent and body_to_show(call, sent, _LONGEST_BODY_LISTED, reveal)
        body = body or ("(too large to list)" if exchange.request.get("hasPostData") else None)
        mark = _page_mark(exchange.page, log.page)
        return exchange.summary(reveal) | {"request_body": body} | mark

    requests = [*map(listed, found[-limit:])]
    return {"requests": requests, "total": len(found), "dropped": log.exchanges.dropped}


@command(
    "export_har",
    shapes_run=True,
    timeout=60_000,
    keywords="archive save network traffic requests file",
    example='bridge.send("export_har", path="page.har")',
)
async def export_har(call: Call, path: str | None = None, reveal: bool = False) -> Params:
    """Write the request log, with bodies, as a HAR file in the workspace.

    Credentials in headers, addresses and bodies are masked unless `reveal` is true, and typed
    passwords always.
    """
    file, log = await call.file_to_write(path, "exports", "requests.har"), call.tab.network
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
    keywords="javascript errors warnings messages exceptions debug printed stack source map",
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

    An error or a warning has a `stack`, followed through source maps to the original lines. A
    repeated entry has a `count`. `pattern` is part of the text in any case, with * for anything
    and | between alternatives. `since` is "load" or "action". Entries of earlier pages have
    `earlier_page`.
    """
    log, wanted = call.tab.console, "warning" if level == "warn" else level
    patterns = [f"{each}*" for each in (pattern or "").lower().replace(".*", "*").split("|")]
    found = [
        each
        for each in console_since(call.tab, since)
        if wanted in (None, each.entry["level"])
        and any(url_matches(each.entry["text"].lower(), part) for part in patterns)
    ]
    traced = [each for each in found[-limit:] if each.entry["level"] in TRACED_LEVELS]
    sources = await Sources(call).load(frame for each in traced for frame in each.stack)

    def listed(logged: Logged) -> Params:
        entry = logged.entry | ({"count": logged.count} if logged.count > 1 else {})
        if logged.stack and entry["level"] in TRACED_LEVELS:
            place = sources.culprit(logged.stack)
            entry["source"] = f"{place.file[:200]}:{place.line + 1}"
            entry["stack"] = sources.text(logged.stack)
        return entry | _page_mark(logged.page, log.page)

    logs = [*map(listed, found[-limit:])]
    return {"logs": logs, "total": len(found), "dropped": log.entries.dropped}
