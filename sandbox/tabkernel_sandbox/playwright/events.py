"""Handlers of pages and contexts, and the objects that they are given."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tabkernel_sandbox.playwright.element import files_given
from tabkernel_sandbox.playwright.link import (
    DEFAULT_MS,
    Error,
    Json,
    Link,
    Listener,
    Part,
    TimeoutError,
    invalid,
    limit_of,
)
from tabkernel_sandbox.playwright.network import Request, Response, Route
from tabkernel_sandbox.playwright.patterns import Url, part_of_every, url_fits
from tabkernel_sandbox.playwright.scope import Ms, Scope

_KINDS = {
    **{name: name for name in ("console", "dialog", "download", "load", "request", "response")},
    "close": "tab_closed",
    "domcontentloaded": "parsed",
    "filechooser": "file_chooser",
    "framenavigated": "navigation",
    "page": "tab_created",
    "pageerror": "page_error",
    "popup": "tab_created",
    "requestfailed": "request_failed",
    "requestfinished": "request_finished",
}
_MS_BETWEEN_LOOKS = 50
Handler = Callable[..., Any]


class _OfPage(Part):
    def __init__(self, link: Link, tab: str | None, facts: Json) -> None:
        self._link, self._tab, self._facts, self.page = link, tab, facts, link.page_of(tab)


class ConsoleMessage(_OfPage):
    def __init__(self, link: Link, tab: str | None, facts: Json) -> None:
        super().__init__(link, tab, facts)
        self.type, self.text, self.timestamp = facts["type"], facts["text"], facts["time"]
        line, column = facts.get("line", 0), facts.get("column", 0)
        self.location = {"url": facts.get("url", ""), "lineNumber": line, "columnNumber": column}
        self.location |= {"line": line, "column": column}

    def __repr__(self) -> str:
        return f"<ConsoleMessage type={self.type} text={self.text}>"

    def __str__(self) -> str:
        return str(self.text)


class Dialog(_OfPage):
    def __init__(self, link: Link, tab: str | None, facts: Json) -> None:
        super().__init__(link, tab, facts)
        self.type, self.message = facts["type"], facts["message"]
        self.default_value = facts.get("default", "")

    def __repr__(self) -> str:
        return (
            f"<Dialog type={self.type} message={self.message} default_value={self.default_value}>"
        )

    def accept(self, prompt_text: str | None = None) -> None:
        self._link.ask(self._tab, "answer_dialog", True, prompt_text)

    def dismiss(self) -> None:
        self._link.ask(self._tab, "answer_dialog", False)


class FileChooser(_OfPage):
    def is_multiple(self) -> bool:
        return bool(self._facts["multiple"])

    def set_files(self, files: Any, *, timeout: Ms = None, no_wait_after: Any = None) -> None:
        self._link.send(self._tab, "handle_file_chooser", **files_given(files))


class Download(_OfPage):
    def __init__(self, link: Link, tab: str | None, facts: Json) -> None:
        super().__init__(link, tab, facts)
        self.url, self.suggested_filename = facts["url"], facts["filename"]

    def failure(self) -> Any:
        while self._facts["state"] == "in_progress":
            self._link.wait_until(lambda: False, _MS_BETWEEN_LOOKS)
            self._facts = self._link.ask(None, "get_download", self._facts["id"])
        return None if self._facts["path"] else self._facts.get("error", self._facts["state"])

    def path(self) -> Path:
        if failure := self.failure():
            raise Error(f"The download did not arrive: {failure}")
        return Path(self._facts["path"])

    def save_as(self, path: Any) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(self.path().read_bytes())

    def cancel(self) -> None:
        self._link.ask(None, "cancel_download", self._facts["id"])

    def delete(self) -> None:
        self.path().unlink()


_MAKERS: dict[str, Callable[[Link, str, Json], Any]] = {
    "console": ConsoleMessage,
    "dialog": Dialog,
    "download": Download,
    "file_chooser": FileChooser,
    "response": Response,
    **dict.fromkeys(["request", "request_failed", "request_finished"], Request),
    **dict.fromkeys(["load", "parsed", "tab_closed"], lambda link, tab, _: link.page_of(tab)),
    "navigation": lambda link, tab, _: link.page_of(tab).main_frame,
    "page_error": lambda _, tab, facts: Error(facts["message"].split(": ", 1)[-1], "script_error"),
    "tab_created": lambda link, _, facts: link.page_of(facts["tab_id"]),
}


def deliver(link: Link, event: Json) -> None:
    kind, tab = event["type"], event["tab_id"]
    listeners = [each for each in link.listeners if each.kind == kind and each.covers(event)]
    if kind == "route":
        _route(link, Route(Request(link, tab, event["data"])), listeners)
        return
    value = _MAKERS[kind](link, tab, event["data"])
    if kind == "dialog" and not listeners:
        value.accept() if value.type == "beforeunload" else value.dismiss()
    for each in listeners:
        link.run(each, value)


def _route(link: Link, route: Route, listeners: list[Listener]) -> None:
    """The latest comes first, and a page's before its context's."""
    try:
        for each in sorted(listeners, key=lambda each: isinstance(each.owner, Scope))[::-1]:
            if url_fits(each.url, route.request.url) and each in link.listeners:
                route._state = "open"
                link.run(each, route, route.request)
                if route._state != "passed":
                    return
    except Exception:  # It must not leave as if there were no handler.
        with contextlib.suppress(Error):
            route.abort()
        raise
    route.continue_()


class Registration(Part):
    """What `route` returns. As a `with` block, it ends the route."""

    def __init__(self, link: Link, listener: Listener) -> None:
        self._link, self._listener = link, listener
        link.add(listener)

    def __exit__(self, *_: Any) -> None:
        self.dispose()

    def dispose(self) -> None:
        self._link.remove(lambda each: each is self._listener)


class EventInfo(Registration):
    def __init__(self, owner: "Emitter", event: str, test: Any, ms: float) -> None:
        self._event, self._ms, self._end = event, ms, time.monotonic() + ms / 1000
        self._values: list[Any] = []

        def take(value: Any) -> None:
            self._values += [value] if not self._values and (not test or test(value)) else []

        super().__init__(owner._link, owner._listener_for(event, take))

    def __exit__(self, *failure: Any) -> None:
        self.dispose() if failure[0] else self.value

    def is_done(self) -> bool:
        return bool(self._values)

    @property
    def value(self) -> Any:
        try:
            self._link.wait_until(self.is_done, (self._end - time.monotonic()) * 1000)
        finally:
            self.dispose()
        if not self._values:
            message = f'Timeout {self._ms:g}ms exceeded while waiting for event "{self._event}".'
            raise TimeoutError(message, "timeout")
        return self._values[0]


def _url_test(wanted: Any) -> Callable[[Any], bool]:
    return wanted if callable(wanted) else lambda message: url_fits(wanted, message.url)


class Emitter(Part):
    _tab: str | None

    def _covers(self, event: Json) -> bool:
        raise NotImplementedError

    def _listener_for(self, event: str, handler: Handler, times: int | None = None) -> Listener:
        if event not in _KINDS:
            raise invalid(f"tabkernel has no event {event!r}. It has: {', '.join(sorted(_KINDS))}.")
        return Listener(self, _KINDS[event], self._covers, handler, times)

    def on(self, event: str, f: Handler) -> None:
        self._link.add(self._listener_for(event, f))

    def once(self, event: str, f: Handler) -> None:
        self._link.add(self._listener_for(event, f, 1))

    def remove_listener(self, event: str, f: Handler) -> None:
        self._link.remove(lambda e: (e.owner, e.kind, e.handler) == (self, _KINDS.get(event), f))

    def route(self, url: Url, handler: Handler, *, times: int | None = None) -> Registration:
        listener = Listener(self, "route", self._covers, handler, times, url, part_of_every(url))
        return Registration(self._link, listener)

    def unroute(self, url: Url, handler: Handler | None = None) -> None:
        self._link.remove(
            lambda e: e.url == url and e.owner == self and handler in (None, e.handler)
        )

    def unroute_all(self, *, behavior: str | None = None) -> None:
        self._link.remove(lambda each: each.kind == "route" and each.owner == self)

    def set_default_timeout(self, timeout: float) -> None:
        self._link.timeouts[self._tab, "action"] = timeout

    def set_default_navigation_timeout(self, timeout: float) -> None:
        self._link.timeouts[self._tab, "navigation"] = timeout

    def expect_event(self, event: str, predicate: Any = None, *, timeout: Ms = None) -> EventInfo:
        usual = self._link.timeouts.get((self._tab, "action"), DEFAULT_MS)
        return EventInfo(self, event, predicate, limit_of(timeout, usual))

    def wait_for_event(self, event: str, predicate: Any = None, *, timeout: Ms = None) -> Any:
        return self.expect_event(event, predicate, timeout=timeout).value

    def expect_request(self, url_or_predicate: Any, *, timeout: Ms = None) -> EventInfo:
        return self.expect_event("request", _url_test(url_or_predicate), timeout=timeout)

    def expect_response(self, url_or_predicate: Any, *, timeout: Ms = None) -> EventInfo:
        return self.expect_event("response", _url_test(url_or_predicate), timeout=timeout)

    def __getattr__(self, name: str) -> Any:
        """As `expect_download` and `expect_file_chooser`."""
        event = name.removeprefix("expect_").removesuffix("_message").replace("_", "")
        if name.startswith("expect_") and event in _KINDS:
            return lambda *args, **kwargs: self.expect_event(event, *args, **kwargs)
        return super().__getattr__(name)
