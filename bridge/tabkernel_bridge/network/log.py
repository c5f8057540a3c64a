"""The requests and WebSocket messages of a tab, in rings."""

import base64
import itertools
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.core.ring import Ring
from tabkernel_bridge.network.stacks import StackFrame, stack_of
from tabkernel_bridge.scripts.conventions import words

MASK = "[masked]"
_SECRET_NAME = words("SECRET_NAME").pattern
_CREDENTIALS = re.compile(f"cookie|authorization|{_SECRET_NAME}", re.IGNORECASE)
_NAME = rf"(?:{_SECRET_NAME})[\w\]%-]{{0,20}}"
_CREDENTIAL_FIELDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf'({_NAME}"\s*:\s*")(?!\[secret )(?:[^"\\]|\\.)+',
        rf"({_NAME}=)(?!\[secret )[^&\s\"]+",
        rf'({_NAME}"\r\n\r\n)(?!\[secret )[^\r]+',
    )
]
_LONGEST_TEXT = 10_000
_DEFAULT_ICON = re.compile(r"https?://[^/]+/favicon\.ico")
_OF_A_RESPONSE = (
    "statusText protocol remoteIPAddress remotePort fromServiceWorker securityDetails timing"
)
_MOST_SOCKETS = 100
_DEEPEST = 50
LARGEST_REQUEST_BODY = 1 << 14  # In the log. The browser has larger ones while their page lasts.
# Of a tab's responses, which the browser keeps past a navigation.
KEPT_BODIES = {"maxTotalBufferSize": 32 << 20, "maxResourceBufferSize": 8 << 20}


def is_default_icon(kind: str, url: str) -> bool:
    """The browser asks for it by itself."""
    return kind == "Other" and bool(_DEFAULT_ICON.fullmatch(url))


def masked(headers: dict[str, str], reveal: bool) -> dict[str, str]:
    return {
        name.lower(): value if reveal or not _CREDENTIALS.search(name) else MASK
        for name, value in headers.items()
        if not name.startswith(":")
    }


def body_of(request: dict[str, Any]) -> str | None:
    """Of a request as CDP gives it. A file's content is left out. None if there is no telling."""
    if "postData" in request or not request.get("hasPostData"):
        return str(request.get("postData", ""))
    parts = [each.get("bytes", "") for each in request.get("postDataEntries", ())]
    return b"".join(map(base64.b64decode, parts)).decode(errors="replace") or None


def masked_body(body: str) -> str:
    """Without the values of JSON, form and multipart fields that are named like credentials."""
    for field_and_value in _CREDENTIAL_FIELDS:
        body = field_and_value.sub(rf"\g<1>{MASK}", body)
    return body


@dataclass(eq=False)
class Exchange:
    id: str
    session: CdpSession
    loader_id: str
    type: str
    request: Params
    wall_time: float
    began: float
    page: int
    seen_at: float = field(default_factory=time.monotonic)
    response: Params = field(default_factory=dict)
    ended: float | None = None
    size: int = 0
    error: str | None = None
    cors_error: str | None = None
    initiator: str = "other"
    stack: list[StackFrame] = field(default_factory=list)
    frame_id: str = ""
    given_body: bytes | None = None  # By a route. The browser does not keep that.
    number: int = field(default_factory=itertools.count(1).__next__)  # A redirect keeps its `id`.

    @property
    def url(self) -> str:
        return str(self.request["url"])

    @property
    def duration_ms(self) -> float | None:
        return self.ended and round((self.ended - self.began) * 1000, 1)

    def summary(self, reveal: bool) -> Params:
        return {
            "request_id": self.id,
            "method": self.request["method"],
            "url": self.url,
            "type": self.type.lower(),
            "status": self.response.get("status"),
            "mime_type": self.response.get("mimeType"),
            "bytes": self.size,
            "duration_ms": self.duration_ms,
            "error": self.error,
            "request_headers": masked(self.request["headers"], reveal),
            "response_headers": masked(self.response.get("headers", {}), reveal),
        }

    def for_feed(self) -> Params:
        return self.summary(False) | {
            "number": self.number,
            "frame_id": self.frame_id,
            "post_data": self.request.get("postData"),
            "began_at": self.wall_time,
            "has_ended": self.ended is not None,
            **{key: self.response.get(key) for key in _OF_A_RESPONSE.split()},
        }

    @property
    def is_failed(self) -> bool:
        return bool(self.error) or self.response.get("status", 0) >= 400

    def timing(self) -> Params:
        """The phases in milliseconds. One that did not take place is left out."""
        marks = self.response.get("timing", {})
        spans = {name: (f"{name}Start", f"{name}End") for name in ("dns", "connect", "ssl")}
        phases = {
            name: round(marks[end] - marks[start], 1)
            for name, (start, end) in (spans | {"wait": ("sendEnd", "receiveHeadersEnd")}).items()
            if marks.get(start, -1) >= 0
        }
        if marks and self.ended:
            after_start = (self.ended - marks["requestTime"]) * 1000
            phases["download"] = round(max(after_start - marks["receiveHeadersEnd"], 0), 1)
        return phases | {"total": self.duration_ms}

    async def body(self) -> bytes:
        if self.given_body is not None:
            return self.given_body
        found = await self.session.send_raw("Network.getResponseBody", {"requestId": self.id})
        text: str = found["body"]
        return base64.b64decode(text) if found["base64Encoded"] else text.encode(errors="replace")


class NetworkLog:
    def __init__(
        self, main_frame_id: str, feed: Callable[[str, Callable[[], Params]], None]
    ) -> None:
        self._feed = feed
        self.capturing = True
        self.page = 0  # Counts the tab's pages.
        self.exchanges: Ring[Exchange] = Ring()
        self.sockets: Ring[Params] = Ring(_MOST_SOCKETS)
        self.messages: Ring[Params] = Ring()
        self.in_flight: dict[str, Exchange] = {}
        self.document: Exchange | None = None
        self.last_activity = 0.0
        self.request_sent_at = 0.0  # By the page, so not the browser's own request for an icon.
        self.message_sent_at = 0.0
        self._main_frame_id = main_frame_id
        self._next_document: Exchange | None = None
        self._raw_headers: dict[tuple[str, str], Params] = {}

    def follow(self, session: CdpSession) -> None:
        for event, handler in {
            "requestWillBeSent": partial(self._sent, session),
            "requestWillBeSentExtraInfo": partial(self._keep_raw_headers, "request"),
            "responseReceivedExtraInfo": partial(self._keep_raw_headers, "response"),
            "responseReceived": self._answered,
            "loadingFinished": self._ended,
            "loadingFailed": self._ended,
            "webSocketCreated": self._socket_opened,
            "webSocketClosed": self._socket_closed,
            "webSocketFrameSent": partial(self._message, "sent"),
            "webSocketFrameReceived": partial(self._message, "received"),
        }.items():
            session.on(f"Network.{event}", handler)  # type: ignore[arg-type]

    def begin_page(self, loader_id: str) -> None:
        """The last page's requests are never reported as ended."""
        self.page += 1
        for exchange in self.exchanges:  # Its document was asked for while the last page showed.
            if exchange.loader_id == loader_id:
                exchange.page = self.page
        arrived = self._next_document
        self.document = arrived if arrived and arrived.loader_id == loader_id else None
        self.in_flight = {k: v for k, v in self.in_flight.items() if v.loader_id == loader_id}
        self._raw_headers = {k: v for k, v in self._raw_headers.items() if k[1] == loader_id}
        for socket in self.sockets:
            socket["state"] = "closed"

    def of_page(self) -> list[Exchange]:
        began = self.document.began if self.document else 0
        return [each for each in self.exchanges if each.began >= began]

    def _sent(self, session: CdpSession, event: Params) -> None:
        request = event["request"]
        if not request["url"].startswith("http"):
            return
        if "redirectResponse" in event:
            self._answered(event | {"response": event["redirectResponse"]})
            self._ended(event)
        request.pop("postDataEntries", None)
        exchange = Exchange(
            event["requestId"],
            session,
            event["loaderId"],
            event.get("type", "Other"),
            request,
            event["wallTime"],
            event["timestamp"],
            self.page,
        )
        initiator = event["initiator"]
        exchange.initiator, exchange.frame_id = initiator["type"], event.get("frameId", "")
        exchange.stack = stack_of(initiator.get("stack") or {"callFrames": [initiator]})
        self.last_activity = time.monotonic()
        if not is_default_icon(exchange.type, exchange.url):
            self.request_sent_at = self.last_activity
        self._tell("request", exchange)
        if exchange.loader_id:  # A worker's script has none, and its end is told to the worker.
            self.in_flight[exchange.id] = exchange
        if exchange.type == "Document" and event.get("frameId") == self._main_frame_id:
            self._next_document = exchange
        if self.capturing and (dropped := self.exchanges.add(exchange)):
            self.in_flight.pop(dropped.id, None)

    def _keep_raw_headers(self, side: str, event: Params) -> None:
        """Only these hold the cookies. They come by another route, early or late."""
        exchange = self.in_flight.get(event["requestId"])
        if exchange and exchange.response:
            getattr(exchange, side)["headers"] = event["headers"]
        elif len(self._raw_headers) < 1000:
            self._raw_headers[side, event["requestId"]] = event["headers"]

    def _answered(self, event: Params) -> None:
        if exchange := self.in_flight.get(event["requestId"]):
            exchange.response = event["response"]
            for side in ("request", "response"):
                headers = self._raw_headers.pop((side, exchange.id), None)
                if headers and (side == "request" or exchange.given_body is None):
                    getattr(exchange, side)["headers"] = headers
            self._tell("response", exchange)

    def _ended(self, event: Params) -> None:
        if exchange := self.in_flight.pop(event["requestId"], None):
            exchange.ended, exchange.error = event["timestamp"], event.get("errorText")
            exchange.cors_error = event.get("corsErrorStatus", {}).get("corsError")
            exchange.size = int(event.get("encodedDataLength", 0))
            self._raw_headers.pop(("request", exchange.id), None)
            self.last_activity = time.monotonic()
            self._tell("request_failed" if exchange.error else "request_finished", exchange)

    def _tell(self, kind: str, exchange: Exchange) -> None:
        if exchange.type != "Preflight" and not is_default_icon(exchange.type, exchange.url):
            self._feed(kind, exchange.for_feed)

    def _socket_opened(self, event: Params) -> None:
        self.sockets.add({"request_id": event["requestId"], "url": event["url"], "state": "open"})

    def _socket_closed(self, event: Params) -> None:
        for socket in self.sockets:
            if socket["request_id"] == event["requestId"]:
                socket["state"] = "closed"

    def _message(self, direction: str, event: Params) -> None:
        data = event["response"]["payloadData"]
        if direction == "sent":
            self.message_sent_at = time.monotonic()
        self.messages.add(
            {
                "request_id": event["requestId"],
                "direction": direction,
                "binary": event["response"]["opcode"] == 2,
                "data": data[:_LONGEST_TEXT],
                "truncated": len(data) > _LONGEST_TEXT,
            }
        )


def without_credentials(value: Any, mark: str, depth: int = 0) -> Any:
    """Fields or JSON, with `mark` for each text whose name says that it is a credential."""
    if isinstance(value, dict) and depth < _DEEPEST:
        return {
            name: mark
            if isinstance(item, str) and item and _CREDENTIALS.search(str(name))
            else without_credentials(item, mark, depth + 1)
            for name, item in value.items()
        }
    if isinstance(value, list) and depth < _DEEPEST:
        return [without_credentials(each, mark, depth + 1) for each in value]
    return value
