"""Requests, responses and routes."""

import base64
import json as jsonlib
import mimetypes
import re
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from tabkernel_sandbox.playwright.link import Json, Link, Part, invalid

_REASONS = """Aborted AccessDenied AddressUnreachable BlockedByClient BlockedByResponse TimedOut
    ConnectionAborted ConnectionClosed ConnectionFailed ConnectionRefused ConnectionReset Failed
    InternetDisconnected NameNotResolved"""
_SECURITY_DETAILS = ("issuer", "protocol", "subjectName", "validFrom", "validTo")
_TIMING = {
    "domainLookupStart": "dnsStart",
    "domainLookupEnd": "dnsEnd",
    "connectStart": "connectStart",
    "secureConnectionStart": "sslStart",
    "connectEnd": "connectEnd",
    "requestStart": "sendStart",
    "responseStart": "receiveHeadersEnd",
}


def _as_bytes(data: Any) -> bytes:
    text = data if isinstance(data, str | bytes) else jsonlib.dumps(data)
    return text if isinstance(text, bytes) else text.encode()


def _lower(headers: Json) -> dict[str, str]:
    return {name.lower(): str(value) for name, value in headers.items() if value is not None}


class _Message(Part):
    _side = "response_headers"

    def __init__(self, link: Link, tab: str | None, facts: Json) -> None:
        self._link, self._tab, self._facts = link, tab, facts

    def __repr__(self) -> str:
        return f"<{type(self).__name__} url={self.url!r}>"

    @property
    def url(self) -> str:
        return str(self._facts["url"])

    @property
    def headers(self) -> dict[str, str]:
        return dict(self._facts[self._side])

    @property
    def frame(self) -> Any:
        frames = self._link.page_of(self._tab).frames
        return next((each for each in frames if each._id == self._facts["frame_id"]), frames[0])

    def all_headers(self) -> dict[str, str]:
        return self.headers

    def header_value(self, name: str) -> str | None:
        return self.headers.get(name.lower())

    def _latest(self, body: bool = False) -> Json:
        if "number" not in self._facts:
            raise invalid("A routed request has no response yet. Use route.fetch().")
        return dict(
            self._link.ask(self._tab, "get_exchange", self._facts["number"], body, wait=30_000)
        )


class APIResponse(_Message):
    @property
    def status(self) -> int:
        return int(self._facts["status"])

    @property
    def status_text(self) -> str:
        known = {each.value: each.phrase for each in HTTPStatus}
        return str(self._facts.get("statusText") or known.get(self.status, ""))

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def body(self) -> bytes:
        if "body" not in self._facts:
            self._facts = self._latest(body=True)
        return base64.b64decode(self._facts["body"])

    def text(self) -> str:
        return self.body().decode(errors="replace")

    def json(self) -> Any:
        return jsonlib.loads(self.body())

    def _exchange(self) -> str:
        is_text = re.match(r"text/|.*(json|xml)", self.headers.get("content-type", ""))
        lines = [
            f"→ {self._facts.get('method', 'GET')} {self.url}",
            f"← {self.status} {self.status_text}",
        ]
        return "\n".join(lines + (["Response Text:", self.text()[:1000]] if is_text else []))

    def dispose(self) -> None:
        """It holds nothing in the browser."""


class Response(APIResponse):
    @property
    def request(self) -> "Request":
        return Request(self._link, self._tab, self._facts)

    @property
    def from_service_worker(self) -> bool:
        return bool(self._facts["fromServiceWorker"])

    def server_addr(self) -> Json | None:
        address = self._facts["remoteIPAddress"]
        return {"ipAddress": address, "port": self._facts["remotePort"]} if address else None

    def security_details(self) -> Json | None:
        given = self._facts["securityDetails"]
        return given and {key: given[key] for key in _SECURITY_DETAILS}

    def http_version(self) -> str:
        protocol = self._facts["protocol"]
        return str({"h2": "HTTP/2.0", "h3": "HTTP/3.0"}.get(protocol, protocol.upper()))

    def finished(self) -> None:
        if not self._latest()["has_ended"]:
            self.body()


class Request(_Message):
    _side = "request_headers"

    @property
    def method(self) -> str:
        return str(self._facts["method"])

    @property
    def resource_type(self) -> str:
        return str(self._facts["type"])

    @property
    def failure(self) -> Any:
        return self._facts.get("error")

    @property
    def post_data(self) -> Any:
        return self._facts["post_data"]

    @property
    def post_data_json(self) -> Any:
        is_form = "urlencoded" in self.headers.get("content-type", "")
        data = self.post_data
        return data and (dict(parse_qsl(data)) if is_form else jsonlib.loads(data))

    @property
    def timing(self) -> Json:
        facts = self._latest()
        marks = facts["timing"] or {}
        timing = {theirs: marks.get(ours, -1) for theirs, ours in _TIMING.items()}
        return timing | {
            "startTime": facts["began_at"] * 1000,
            "responseEnd": facts["duration_ms"] or -1,
        }

    def is_navigation_request(self) -> bool:
        return self.resource_type == "document"

    def response(self) -> Response | None:
        facts = self._latest()
        return Response(self._link, self._tab, facts) if facts["status"] else None


class Route(Part):
    def __init__(self, request: Request) -> None:
        self._link, self.request = request._link, request
        self._changes: Json = {}
        self._state = "open"  # Or "passed" to the next handler, or "handled".

    def _answer(self, action: str, **given: Any) -> Any:
        if self._state == "handled":
            raise invalid("Route is already handled!")
        request = self.request
        result = self._link.ask(
            request._tab, "answer_route", request._facts["route_id"], action, **given
        )
        self._state = self._state if action == "fetch" else "handled"
        return result

    def _change(
        self, url: Any = None, method: Any = None, headers: Any = None, post_data: Any = None
    ) -> Json:
        """Later handlers see the request as it has been changed."""
        facts, given = self.request._facts, {"url": url, "method": method}
        self._changes |= (changed := {key: value for key, value in given.items() if value})
        facts |= changed
        if headers is not None:
            self._changes["headers"] = facts["request_headers"] = _lower(headers)
        if post_data is not None:
            self._changes["body"] = base64.b64encode(body := _as_bytes(post_data)).decode()
            facts["post_data"] = body.decode(errors="replace")
        return self._changes

    def abort(self, error_code: str = "failed") -> None:
        reasons = {each.lower(): each for each in _REASONS.split()}
        self._answer("abort", reason=reasons[error_code.lower()])

    def continue_(self, **changes: Any) -> None:
        self._answer("continue", **self._change(**changes))

    def fallback(self, **changes: Any) -> None:
        self._change(**changes)
        self._state = "passed"

    def fetch(
        self, *, timeout: Any = None, max_redirects: Any = None, **changes: Any
    ) -> APIResponse:
        facts = self._answer("fetch", timeout=timeout or None, **self._change(**changes))
        self._changes = {}
        return APIResponse(self._link, self.request._tab, facts)

    def fulfill(
        self,
        *,
        status: int | None = None,
        headers: Json | None = None,
        body: str | bytes | None = None,
        json: Any = None,
        path: Any = None,
        content_type: str | None = None,
        response: APIResponse | None = None,
    ) -> None:
        given = _lower(response.headers if response and headers is None else headers or {})
        if json is not None:
            body = jsonlib.dumps(json, separators=(",", ":"))
            content_type = content_type or "application/json"
        elif path:
            known = mimetypes.MimeTypes(()).guess_type(path)[0]
            body, content_type = Path(path).read_bytes(), content_type or known
        elif body is None and response:
            body = response.body()
        self._answer(
            "fulfill",
            status=status or (response.status if response else 200),
            headers=given | _lower({"content-type": content_type}),
            body=base64.b64encode(_as_bytes(body or "")).decode(),
        )


class APIRequestContext(Part):
    """Requests with the tab's cookies."""

    def __init__(self, link: Link, tab: str | None) -> None:
        self._link, self._tab = link, tab

    def __getattr__(self, name: str) -> Any:
        if name in ("get", "post", "put", "patch", "delete", "head"):
            return lambda url, **options: self.fetch(url, method=name.upper(), **options)
        return super().__getattr__(name)

    def fetch(
        self,
        url_or_request: str | Request,
        *,
        method: str | None = None,
        params: Json | None = None,
        headers: Json | None = None,
        data: Any = None,
        form: Json | None = None,
        timeout: float | None = None,
        fail_on_status_code: bool = False,
    ) -> APIResponse:
        url = url_or_request if isinstance(url_or_request, str) else url_or_request.url
        if isinstance(url_or_request, Request):
            method, data = method or url_or_request.method, data or url_or_request.post_data
        url += f"{'&' if '?' in url else '?'}{urlencode(params)}" if params else ""
        if form is not None:
            data = urlencode(form)
            headers = {"content-type": "application/x-www-form-urlencoded"} | (headers or {})
        given = {"method": method, "headers": headers, "body": data, "timeout": timeout or None}
        answer = self._link.send(self._tab, "replay_request", url, **given)
        body = Path(answer["path"]).read_bytes() if answer["path"] else answer["body"].encode()
        facts = {
            "url": answer.get("url", url),
            "method": method or "GET",
            "status": answer["status"],
        }
        facts |= {"response_headers": answer["headers"], "body": base64.b64encode(body)}
        if not (response := APIResponse(self._link, self._tab, facts)).ok and fail_on_status_code:
            raise invalid(f"{url} answered {response.status} {response.status_text}.")
        return response
