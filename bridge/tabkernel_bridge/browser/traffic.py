"""A tab's open requests: which of them an action waits for, and which go into the write log."""

import asyncio
import base64
import contextlib
import re
import time
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

from tabkernel_bridge.browser.messages import SocketMessages
from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.browser.tab_writes import TabWrites
from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.network.background import Rhythm, Sent
from tabkernel_bridge.network.log import body_of, masked
from tabkernel_bridge.policy.addresses import is_login_address, same_site
from tabkernel_bridge.scripts.conventions import WAIT, words
from tabkernel_bridge.writes.content import READS, content_of, error_in, verdict_in
from tabkernel_bridge.writes.log import Write
from tabkernel_bridge.writes.renewals import Renewals

_CODE = ("Script", "Stylesheet")
_DATA = ("XHR", "Fetch")
_REPORTED = ("Document", *_DATA, *_CODE)
_POLL_ADDRESS, _POLL_ENDPOINT = words("POLL_ADDRESS"), words("POLL_ENDPOINT")
_NEVER_LEFT = re.compile(
    "BLOCKED_BY|CONNECTION_REFUSED|CONNECTION_FAILED|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE|"
    "INTERNET_DISCONNECTED|ERR_CERT|policy_denied"
)
_LARGEST_ERROR_ANSWER = 1 << 16
_MOST_CLAIMS = 200


@dataclass(eq=False)
class OpenRequest:
    id: str
    type: str
    session: CdpSession
    loader_id: str
    frame_id: str
    sent: Sent
    write: Write | None
    until: float = 0  # It is waited for until then.
    is_overtaken: bool = False  # A later request has been answered.
    reads_answer: bool = False
    expiry: asyncio.TimerHandle | None = None

    @property
    def description(self) -> str:
        url = urlsplit(self.sent.url)
        operation = f" ({self.sent.operation})" if self.sent.operation else ""
        return f"{self.sent.method} {url.path}{f'?{url.query}' if url.query else ''}{operation}"


async def _read_body(session: CdpSession, event: Params, write: Write, media_type: str) -> None:
    """An event leaves out a large body, and one with files."""
    with contextlib.suppress(CdpError, BrowserError):
        found = await session.send_raw(
            "Network.getRequestPostData", {"requestId": event["requestId"]}
        )
        write.take(content_of(write.url, media_type, found["postData"]))
    write.is_being_read = False


class Traffic:
    def __init__(self, tab: TabState, writes: TabWrites) -> None:
        self.status: int | None = None
        self.loading_code: dict[str, tuple[str, float]] = {}
        self.messages = SocketMessages(tab, writes)
        self.action_began_at = 0.0
        self.forms_by_get: list[str] = []  # About to be sent. A pop-up shares its opener's.
        self.slow_answer_at = 0.0
        self.data_asked_at = 0.0  # When the last request that matters was sent.
        self.failures: list[Sent] = []  # Since the last action began.
        self._tab = tab
        self._writes = writes
        self._open: dict[str, OpenRequest] = {}
        self._reported: dict[str, tuple[str, str]] = {}
        self._rhythm = Rhythm(tab.browser.habits)
        self._renewals = Renewals()
        self._caused: list[str] = []
        self._input_is_answered = False

    def follow(self, session: CdpSession) -> None:
        self._tab.browser.repeats.follow(session)
        session.on("Network.requestWillBeSent", partial(self._sent, session))
        session.on("Network.responseReceivedExtraInfo", self._renewals.note_headers)
        session.on("Network.responseReceived", self._answered)
        session.on("Network.loadingFinished", self._finished)
        session.on("Network.loadingFailed", self._failed)
        session.on("Page.frameRequestedNavigation", self._navigation_requested)
        self.messages.follow(session)

    def begin_action(self, gives_input: bool) -> None:
        self.action_began_at, self._tab.watch.gives_input = time.monotonic(), gives_input
        self._input_is_answered, self.failures, self._writes.button = False, [], ""
        self.messages.begin_action()

    def note_caused(self, request: str) -> None:
        """The page is about to send this method and URL on behalf of an action."""
        self._caused = [*self._caused[-_MOST_CLAIMS:], request]

    def awaited(self, since: float) -> list[OpenRequest]:
        return [each for each in self._open.values() if each.until and each.sent.sent_at >= since]

    def wait_anew(self) -> None:
        """For writes that have been held."""
        for each in self.awaited(0):
            self._wait_for(each, *self._patience(each))

    def failed_read(self, is_data_missing: bool) -> str | None:
        """Pages probe for what they may see, and other sites fail. That counts if no data came."""
        for each in reversed(self.failures):
            if is_data_missing or (each.has_failed and same_site(each.url, self._tab.url)):
                return f"The page's request {each.method} {each.url.partition('?')[0][:200]} failed"
        return None

    def begin_page(self, loader_id: str) -> None:
        """The last page's requests are never reported as ended."""
        self.loading_code.clear()
        self._reported.clear()
        self._tab.watch.gives_input, self.failures = False, []
        self._rhythm = Rhythm(self._tab.browser.habits)
        self.messages.forget()
        for each in [each for each in self._open.values() if each.loader_id != loader_id]:
            self._end(each, "the page was left", is_abandoned=True)

    def forget(self, session: CdpSession | None = None) -> None:
        """Its frame or worker has gone or, without one, the tab."""
        for each in [each for each in self._open.values() if session in (None, each.session)]:
            self._end(each, "the page was closed", is_abandoned=True)

    def _navigation_requested(self, event: Params) -> None:
        url = event["url"].partition("#")[0]
        if event["reason"] == "formSubmissionGet":
            self.forms_by_get[:] = [*self.forms_by_get[-9:], url]
        is_unseen = event["disposition"] != "currentTab" and not self._tab.browser.chromium
        if is_unseen and event["reason"].startswith("formSubmission"):
            # A person's browser sends a pop-up's first request before we can listen to it.
            method = event["reason"].removeprefix("formSubmission").upper()
            content = content_of(url, "", "")
            self._writes.log(method, url, content, kind="form", by_input=True, carried=frozenset())

    def _is_form_by_get(self, url: str) -> bool:
        if is_form := url in self.forms_by_get:
            self.forms_by_get.remove(url)
        return is_form

    def _sent(self, session: CdpSession, event: Params) -> None:
        request, type = event["request"], event.get("type", "Other")
        method, url = request["method"], request["url"]
        if not url.startswith("http") or ANALYTICS.search(url):
            return
        if type in _REPORTED:
            self._reported[event["requestId"]] = method, url
        # A worker's script has no loader, and its end is reported to the worker.
        if type in _CODE and event["loaderId"]:
            self.loading_code[event["requestId"]] = url, time.monotonic()
            self._tab.changed()
        if redirect := event.get("redirectResponse"):
            earlier = self._open.get(event["requestId"])
            if earlier and earlier.write and earlier.write.state == "pending" and method in READS:
                self._note_answer(earlier.write, earlier.id, redirect)
                earlier.write.location = url
            if earlier and earlier.type in _DATA and is_login_address(url):
                earlier.sent.is_refused = not is_login_address(earlier.sent.url)
            return
        is_form = type == "Document" and (method not in READS or self._is_form_by_get(url))
        if type in _DATA or is_form or (method not in READS and type != "CSPViolationReport"):
            self._open_request(session, event, type, is_form)

    def _open_request(self, session: CdpSession, event: Params, type: str, is_form: bool) -> None:
        tab, request = self._tab, event["request"]
        method, url, body = request["method"], request["url"], body_of(request) or ""
        if not event["loaderId"] and self._is_passed_on(session, method, url):
            return None
        media_type = masked(request["headers"], True).get("content-type", "")
        content = content_of(url, media_type, body)
        is_write = is_form or not (method in READS or content.only_reads)
        if is_caused := f"{method} {url}" in self._caused:
            self._caused.remove(f"{method} {url}")
        text = f"{urlsplit(url).query} {content.fields}"
        carried = tab.browser.writes.carried_by(text) if is_write else frozenset()
        is_first = self._tab.watch.gives_input and not self._input_is_answered
        by_input = is_form or (is_first and (is_caused or is_write))
        sent = Sent(
            method,
            url,
            body,
            content.operation,
            is_write,
            is_caused or is_form,
            not self._tab.watch.gives_input,
            by_input or bool(carried),
        )
        if not is_form:
            self._rhythm.judge(sent, self.action_began_at)
        write = None
        if is_write:
            kind = "form" if is_form else "beacon" if type == "Ping" else "script"
            known = {"kind": kind, "by_input": by_input, "carried": carried}
            known["is_caused"] = is_caused and self._tab.watch.gives_input and kind == "script"
            write = self._writes.log(method, url, content, **known)
            write.is_readable = body_of(request) is not None
            if not write.is_readable:
                write.is_being_read = True
                session.connection.in_background(_read_body(session, event, write, media_type))
        self._renewals.note_request(event["requestId"], write)
        opened = self._open[event["requestId"]] = OpenRequest(
            event["requestId"],
            type,
            session,
            event["loaderId"],
            event.get("frameId", ""),
            sent,
            write,
        )
        if sent.is_background or not (is_caused or is_write or same_site(url, tab.url)):
            return self._disown(opened)
        self.data_asked_at = sent.sent_at
        self._wait_for(opened, *self._patience(opened))
        return tab.changed()

    def _is_passed_on(self, session: CdpSession, method: str, url: str) -> bool:
        """A service worker sends the page's request again."""
        return any(
            each.session is not session and (each.sent.method, each.sent.url) == (method, url)
            for each in self._open.values()
        )

    def _patience(self, request: OpenRequest) -> tuple[float, bool]:
        """Seconds, and whether the page can do without the answer once they are over."""
        sent, path = request.sent, urlsplit(request.sent.url).path
        if request.type == "Ping":
            return WAIT.unheard_answer, True
        if sent.is_write and sent.is_the_users:
            return WAIT.slow_write, False
        if _POLL_ENDPOINT.search(path) or (not sent.is_write and _POLL_ADDRESS.search(sent.url)):
            is_plain = not (sent.is_write or sent.is_the_users)
            return (WAIT.named_poll if is_plain else WAIT.doubtful_poll), True
        return WAIT.slow_answer, False

    def _wait_for(self, request: OpenRequest, seconds: float, is_optional: bool) -> None:
        if request.expiry:
            request.expiry.cancel()
        request.until = time.monotonic() + seconds
        expire = partial(self._outlasted, request, is_optional)
        request.expiry = asyncio.get_running_loop().call_later(seconds, expire)

    def _outlasted(self, request: OpenRequest, is_optional: bool) -> None:
        sent = request.sent
        if request.write and request.write.is_held:
            return
        if request.reads_answer:  # The page has not read it, but the browser may have it.
            request.session.connection.in_background(self._read_answer(request))
            return
        is_answered = request.write and request.write.state != "pending"
        if request.type == "Ping" or is_answered:
            request.until = 0
        elif is_optional:
            self._disown(request)
        elif not sent.is_the_users and (sent.is_unprompted or request.is_overtaken):
            self._rhythm.note_long_poll(sent)
            self._disown(request)
            self._tab.emit("long_poll", method=sent.method, url=sent.url.partition("?")[0])
        if not request.until:
            self.slow_answer_at = time.monotonic()
        self._tab.browser.pulse()

    def _disown(self, request: OpenRequest) -> None:
        """Nothing waits for it, in the session or in the page."""
        request.until, sent = 0, request.sent
        if request.write:
            request.write.is_background = True
        frame = self._tab.frames.by_id.get(request.frame_id)
        if frame and frame.document:
            frame.document.post("disown", f"{sent.method} {sent.url}")

    def _answered(self, event: Params) -> None:
        status = event["response"]["status"]
        if event["type"] == "Document" and event.get("frameId") == self._tab.target_id:
            self.status = status
        reported = self._reported.pop(event["requestId"], None) if status >= 400 else None
        if reported and reported[0] not in ("HEAD", "OPTIONS"):  # They only ask what there is.
            self._report_failure(*reported, status=status)
        if not (request := self._open.get(event["requestId"])):
            return
        request.sent.has_failed = status >= 500 or status == 429
        request.sent.is_refused |= status >= 400
        # Such an answer may hold an error under the status 200.
        is_json = status < 400 and "json" in event["response"]["mimeType"]
        request.reads_answer = is_json and bool(
            request.sent.operation or (request.write and request.write.is_asked_for)
        )
        if (write := request.write) and write.state == "pending":
            self._note_answer(write, request.id, event["response"])
        if request.type == "XHR":
            return
        if request.reads_answer and request.until:
            self._wait_for(request, WAIT.unheard_answer, True)  # The page may never read the body.
        else:
            self._end(request)

    def _note_answer(self, write: Write, request_id: str, response: Params) -> None:
        write.state, write.status = "answered", response["status"]
        # To answer a challenge is to send the request again too, and that does no harm.
        if urlsplit(write.url).netloc not in self._tab.browser.challenging_hosts:
            write.was_repeated = self._tab.browser.repeats.was_repeated(request_id, response)

    def _finished(self, event: Params) -> None:
        self._forget_code(event)
        if not (request := self._open.get(event["requestId"])):
            return
        is_small = event["encodedDataLength"] < _LARGEST_ERROR_ANSWER
        if request.reads_answer and is_small and request.until:
            request.session.connection.in_background(self._read_answer(request))
        else:
            self._end(request)

    async def _read_answer(self, request: OpenRequest) -> None:
        with contextlib.suppress(CdpError, BrowserError):  # The page has gone, or shows a dialog.
            found = await request.session.send_raw(
                "Network.getResponseBody", {"requestId": request.id}
            )
            body = found["body"]
            if found["base64Encoded"]:
                body = base64.b64decode(body).decode(errors="replace")
            error = error_in(body, is_call=bool(request.sent.operation))
            request.sent.is_refused |= bool(error)
            if write := request.write:
                write.answer, judge = verdict_in(body, write.fields), self._tab.browser.writes.judge
                write.error = error or (judge.fault_in_answer(write) if judge else None)
        self._end(request)

    def _failed(self, event: Params) -> None:
        error = event["errorText"] or event.get("blockedReason", "blocked")
        reported = self._reported.get(event["requestId"])
        if reported and not event.get("canceled"):
            self._report_failure(*reported, status=None, error=error)
        self._forget_code(event)
        if request := self._open.get(event["requestId"]):
            self._end(request, error, is_abandoned=bool(event.get("canceled")))

    def _report_failure(self, method: str, url: str, **facts: object) -> None:
        """What every page of a site loads in vain from another is told once."""
        tab = self._tab
        is_embedded = method == "GET" and not (tab.main.navigation or same_site(url, tab.url))
        if not (is_embedded and tab.browser.habits.has_failed_before(url)):
            tab.emit("http_error", **facts, method=method, url=url)

    def _forget_code(self, event: Params) -> None:
        self._reported.pop(event["requestId"], None)
        if self.loading_code.pop(event["requestId"], None):
            self._tab.changed()

    def _end(self, request: OpenRequest, error: str = "", is_abandoned: bool = False) -> None:
        if not self._open.pop(request.id, None):
            return
        if request.expiry:
            request.expiry.cancel()
        sent, write = request.sent, request.write
        sent.ended_at, sent.has_failed = time.monotonic(), sent.has_failed or bool(error)
        if write and write.state == "pending":
            write.state, write.error = (
                "stopped" if write.is_held or _NEVER_LEFT.search(error) else "lost",
                error,
            )
            # Pages drop requests whose answer they no longer need.
            write.is_abandoned = is_abandoned
            write.is_judged = is_abandoned and not write.carried
        if not request.until:
            return
        self._input_is_answered |= sent.sent_at >= self.action_began_at
        if sent.ended_at - sent.sent_at >= WAIT.held_open:
            self.slow_answer_at = sent.ended_at
        for each in self._open.values():
            each.is_overtaken |= each.sent.sent_at < sent.sent_at
        if not (sent.has_failed or sent.is_refused):
            self.failures = [each for each in self.failures if each.endpoint != sent.endpoint]
        elif not is_abandoned:
            self.failures = [*self.failures[-_MOST_CLAIMS:], sent]
        watchers = [self._writes.owner, self._writes.owner.opener]
        if write and not (self._tab.quiet or any(each and each.watch.is_on for each in watchers)):
            self._writes.warn_of_failures([write])
        self._tab.changed()
