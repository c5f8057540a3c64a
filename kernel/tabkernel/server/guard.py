"""Checks each request's host, origin, token and size. Any local page can reach the port."""

import asyncio
import contextlib
import hmac
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tabkernel.server.refusals import Refusal

LARGEST_BODY = 8 << 20
TICKET_HEADER = "X-Tabkernel-Ticket"

# Any port, because a tunnel may bring the server to another one.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_OPEN = re.compile(r"/|/health|/page/[a-z]+\.[a-z]+")
_OPEN_WITH_TICKET = re.compile(r"/api/v1/sessions/[\w-]+/live")
_SECONDS_TO_DISCARD = 10
_SECONDS_FOR_A_CHUNK = 1
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data: blob:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def too_large() -> Refusal:
    return Refusal(
        "too_large",
        f"A request's body may have {LARGEST_BODY >> 20} MB at most.",
        "Put a large file in the workspace, and give its path.",
    )


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if message["status"] == 413 and "expect" not in Headers(scope=scope):
                    await _discard_body(receive)
            await send(message)

        app = self._app
        if scope["type"] != "lifespan":
            scope["has_token"] = self._has_token(Headers(scope=scope))
            app = refusal.response() if (refusal := _refusal(scope)) else app
        await app(scope, receive, send_with_headers)

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(
            given.strip().encode(), self._token
        )


async def _discard_body(receive: Receive) -> None:
    """Most clients send all of it before they read, and would see only a reset connection."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_SECONDS_TO_DISCARD):
            while (await asyncio.wait_for(receive(), _SECONDS_FOR_A_CHUNK)).get("more_body"):
                pass


def _refusal(scope: Scope) -> Refusal | None:
    headers, path = Headers(scope=scope), scope["path"]
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        return Refusal(
            "policy_denied", "The Host header is not local.", "Use 127.0.0.1 or localhost."
        )
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
        return Refusal(
            "policy_denied", "Cross-origin calls are refused.", "Call it from a program."
        )
    has_ticket = TICKET_HEADER in headers and _OPEN_WITH_TICKET.fullmatch(path)
    if not (scope["has_token"] or has_ticket or _OPEN.fullmatch(path)):
        return Refusal(
            "unauthorized",
            "The bearer token is missing or wrong.",
            "Send `Authorization: Bearer TOKEN`. `tabkernel serve` has printed where the token is.",
        )
    return too_large() if int(headers.get("content-length", 0)) > LARGEST_BODY else None
