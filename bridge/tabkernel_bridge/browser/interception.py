"""A tab's rules for blocking, mocking and changing requests."""

import asyncio
import base64
import contextlib
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal

from tabkernel_bridge.browser.gate import NavigationGate
from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.network.log import body_of, is_default_icon, masked

_MOST_HELD = 1000


def url_matches(url: str, pattern: str) -> bool:
    """Part of the address, in which * stands for anything."""
    if "*" not in pattern:
        return pattern in url
    literal = pattern.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(url, f"*{literal}") or fnmatchcase(url.partition("?")[0], f"*{literal}")


@dataclass
class Rule:
    pattern: str
    action: Literal["block", "mock", "modify"]
    body: str | None
    status: int | None
    headers: dict[str, str]
    method: str | None = None
    delay: float = 0  # Milliseconds.
    times: int | None = None
    hits: int = 0
    answering: set[str] = field(default_factory=set)  # Requests whose answer it is yet to change.

    @property
    def is_spent(self) -> bool:
        return self.times is not None and self.hits >= self.times

    def covers(self, request: Params) -> bool:
        method = _method_asked_for(request) or request["method"]
        fits = self.method in (None, method) and url_matches(request["url"], self.pattern)
        return fits and not self.is_spent


def _method_asked_for(request: Params) -> str | None:
    """If it is a CORS preflight."""
    return masked(request["headers"], True).get("access-control-request-method")


def header_list(headers: dict[str, str]) -> list[Params]:
    return [{"name": name, "value": value} for name, value in headers.items()]


def _encoded(body: str) -> str:
    return base64.b64encode(body.encode(errors="replace")).decode()


@dataclass
class Held:
    """A request that waits for `answer_route`. Once it has been fetched, its response does."""

    session: CdpSession
    event: Params
    response: asyncio.Future[Params] | None = None


class Interception:
    def __init__(self, tab: TabState, gate: NavigationGate) -> None:
        self.held: dict[str, Held] = {}
        self.rules: list[Rule] = []
        self._tab = tab
        self._gate = gate
        self._delayed = 0  # Switching interception off would let these through to the site.

    def follow(self, session: CdpSession) -> None:
        session.on("Fetch.requestPaused", partial(self._paused, session))
        session.on("Fetch.authRequired", partial(self._gate.challenged, session))
        if patterns := self._patterns():
            session.post("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})

    async def apply(self) -> None:
        patterns = self._patterns()
        for session in list(self._tab.sessions):
            with contextlib.suppress(CdpError):  # Its frame has gone.
                await session.send_raw(
                    "Fetch.enable" if patterns else "Fetch.disable",
                    {"patterns": patterns, "handleAuthRequests": True},
                )

    def _patterns(self) -> list[Params]:
        browser = self._tab.browser
        guarded = [
            {"urlPattern": f"{origin}/*"} for origin in browser.http_logins(self._tab.context)
        ]
        return (
            [{"urlPattern": "*"}]
            if self.rules or self._delayed or self.held or browser.feed.routed
            else self._gate.tab_patterns + guarded
        )

    def _paused(self, session: CdpSession, event: Params) -> None:
        session.connection.in_background(self._decide(session, event))

    async def _rule_for(self, event: Params) -> Rule | None:
        request = event["request"]
        try:
            if any(each.covers(request) for each in self.rules):
                # A mock must not make a refused site appear.
                await self._tab.browser.rules.check_url(request["url"])
        except BrowserError:
            return None
        rule = next((each for each in reversed(self.rules) if each.covers(request)), None)
        if rule and not _method_asked_for(request):
            rule.hits += 1
            self._delayed += 1
            try:
                await asyncio.sleep(rule.delay / 1000)
            finally:
                self._delayed -= 1
        return rule

    async def _routes(self, session: CdpSession, event: Params) -> bool:
        """Whether it is left to the caller."""
        tab, request, request_id = self._tab, event["request"], event["requestId"]
        is_wanted = any(each in request["url"] for each in tab.browser.feed.routed)
        if not is_wanted or tab.quiet or is_default_icon(event["resourceType"], request["url"]):
            return False
        try:
            await tab.browser.rules.check_url(request["url"])
        except BrowserError:
            return False
        if _method_asked_for(request):
            allowed = _mocked(Rule("*", "mock", None, None, {}), event)
            session.post("Fetch.fulfillRequest", {"requestId": request_id} | allowed)
            return True
        if len(self.held) >= _MOST_HELD:
            oldest = next(iter(self.held))
            failure = {"requestId": oldest, "errorReason": "TimedOut"}
            self.held.pop(oldest).session.post("Fetch.failRequest", failure)
        self.held[request_id] = Held(session, event)
        about = {
            "route_id": request_id,
            "url": request["url"],
            "method": request["method"],
            "type": event["resourceType"].lower(),
            "frame_id": event.get("frameId"),
            "request_headers": masked(request["headers"], False),
            "post_data": body_of(request) or None,
        }
        tab.feed("route", lambda: about, is_question=True)
        return True

    async def _decide(self, session: CdpSession, event: Params) -> None:
        gate, request_id = self._gate, event["requestId"]
        if gate.tab_patterns and await gate.stops(session, event):
            return
        paused = {"requestId": request_id}
        answered = "responseStatusCode" in event or "responseErrorReason" in event
        if answered and (held := self.held.get(request_id)) and held.response:
            held.response.set_result(event)
            return
        if not answered and await self._routes(session, event):
            return
        if answered:
            rule = next((each for each in self.rules if request_id in each.answering), None)
            if rule:
                rule.answering.remove(request_id)
        else:
            rule = await self._rule_for(event)
        if not rule or "responseErrorReason" in event:
            session.post(
                "Fetch.continueRequest", gate.passage(event) if gate.tab_patterns else paused
            )
            return
        if rule.action == "block":
            session.post("Fetch.failRequest", paused | {"errorReason": "BlockedByClient"})
        elif rule.action == "mock":
            session.post("Fetch.fulfillRequest", paused | _mocked(rule, event))
        elif answered:
            session.post("Fetch.fulfillRequest", paused | await _changed(session, rule, event))
        else:
            headers = masked(event["request"]["headers"], True) | rule.headers
            changes_answer = rule.body is not None or rule.status is not None
            changes_answer &= not _method_asked_for(event["request"])
            rule.answering |= {request_id} if changes_answer else set()
            change = {"headers": header_list(headers), "interceptResponse": changes_answer}
            session.post("Fetch.continueRequest", paused | change)


def _mocked(rule: Rule, event: Params) -> Params:
    body, asked = rule.body or "", masked(event["request"]["headers"], True)
    kind = {"{": "application/json", "[": "application/json", "<": "text/html"}
    headers = {
        "content-type": f"{kind.get(body.lstrip()[:1], 'text/plain')}; charset=utf-8",
        "access-control-allow-origin": asked.get("origin", "*"),
        "access-control-allow-credentials": "true",
    }
    if method := asked.get("access-control-request-method"):
        headers["access-control-allow-methods"] = method
        headers["access-control-allow-headers"] = asked.get("access-control-request-headers", "")
        return {"responseCode": 204, "responseHeaders": header_list(headers)}
    return {
        "responseCode": rule.status or 200,
        "responseHeaders": header_list(headers | rule.headers),
        "body": _encoded(body),
    }


async def _changed(session: CdpSession, rule: Rule, event: Params) -> Params:
    body = _encoded(rule.body or "")
    if rule.body is None:
        with contextlib.suppress(CdpError):  # A redirect has none.
            found = await session.send_raw(
                "Fetch.getResponseBody", {"requestId": event["requestId"]}
            )
            body = found["body"] if found["base64Encoded"] else _encoded(found["body"])
    outdated = ("content-length", "content-encoding")
    return {
        "responseCode": rule.status or event["responseStatusCode"],
        "responseHeaders": [
            h for h in event["responseHeaders"] if h["name"].lower() not in outdated
        ],
        "body": body,
    }
