"""An exchange as an entry of HAR 1.2."""

import base64
import contextlib
from collections.abc import Callable
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.network.log import Exchange, body_of, masked, masked_body


def _pairs(headers: dict[str, str], reveal: bool) -> list[Params]:
    """CDP joins the values of a repeated header with line breaks."""
    each = ((name, one) for name, values in headers.items() for one in values.split("\n"))
    shown = (masked({name: value}, reveal) for name, value in each)
    return [
        {"name": k, "value": v if reveal else masked_body(v)}
        for pair in shown
        for k, v in pair.items()
    ]


async def _sent(exchange: Exchange) -> str | None:
    """None if the browser no longer has it."""
    if (body := body_of(exchange.request)) is None:
        with contextlib.suppress(CdpError):
            asking = exchange.session.send_raw(
                "Network.getRequestPostData", {"requestId": exchange.id}
            )
            return str((await asking)["postData"])
    return body


async def _content(exchange: Exchange, hide: Callable[[str], str]) -> Params:
    content = {"size": exchange.size, "mimeType": exchange.response.get("mimeType", "x-unknown")}
    if exchange.response.get("status", 300) // 100 == 3:  # Its id has passed to the next request.
        return content
    with contextlib.suppress(CdpError):  # The browser keeps bodies only for the present page.
        body = await exchange.body()
        try:
            content |= {"size": len(body), "text": hide(body.decode())}
        except UnicodeError:
            content |= {
                "size": len(body),
                "text": base64.b64encode(body).decode(),
                "encoding": "base64",
            }
    return content


async def entry(exchange: Exchange, reveal: bool) -> Params:
    request, response = exchange.request, exchange.response
    common = {"httpVersion": response.get("protocol", "").upper(), "cookies": [], "headersSize": -1}
    hide: Callable[[str], str] = str if reveal else masked_body
    body, url = await _sent(exchange), hide(exchange.url)
    sent = hide(body or "")
    media_type = masked(request["headers"], False).get("content-type", "")
    query = parse_qsl(urlsplit(url).query, keep_blank_values=True)
    return {
        "startedDateTime": datetime.fromtimestamp(exchange.wall_time, UTC).isoformat(),
        "time": exchange.duration_ms or 0,
        "request": {
            **common,
            "method": request["method"],
            "url": url,
            "headers": _pairs(request["headers"], reveal),
            "queryString": [{"name": name, "value": value} for name, value in query],
            "bodySize": -1 if body is None else len(body.encode(errors="replace")),
            **({"postData": {"mimeType": media_type, "text": sent}} if sent else {}),
            **({"comment": "The browser no longer had its body."} if body is None else {}),
        },
        "response": {
            **common,
            "status": response.get("status", 0),
            "statusText": response.get("statusText", ""),
            "headers": _pairs(response.get("headers", {}), reveal),
            "content": await _content(exchange, hide),
            "redirectURL": hide(masked(response.get("headers", {}), False).get("location", "")),
            "bodySize": exchange.size,
        },
        "cache": {},
        "timings": {"send": 0, "wait": exchange.duration_ms or 0, "receive": 0},
    }
