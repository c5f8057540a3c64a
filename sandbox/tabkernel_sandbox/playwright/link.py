"""Sends the commands of `page`, and runs its handlers between them."""

import contextlib
import datetime
import functools
import inspect
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tabkernel_sandbox.errors import BrowserError
from tabkernel_sandbox.surfaces import Call, Caller

Json = dict[str, Any]
DEFAULT_MS = 30_000
_LONGEST_MS = 86_400_000
_PLAYWRIGHTS_WORDS = {
    "ambiguous_selector": "strict mode violation: ",
    "stale_ref": "Element is not attached to the DOM. ",
    "browser_closed": "Target page, context or browser has been closed. ",
}
_OUR_WAYS = {
    "pause": "smart.checkpoint() hands the browser to the user.",
    "touchscreen": "Use smart.tap((x, y)).",
    "expose_function expose_binding": "Have the script return or log the value.",
    "clock": "bridge.send('set_execution', paused=True) stops the page's clocks.",
    "tracing": "Each call is in the history. bridge.send('start_trace') takes a performance trace.",
    "video screencast": "Use bridge.send('start_video') and bridge.send('stop_video').",
    "new_cdp_session": "Use bridge.send('cdp', method=..., params=...).",
    "workers service_workers": "Use bridge.send('get_targets') and 'attach_to_target'.",
    "route_web_socket expect_websocket": "bridge.send('get_websocket_messages') reads a socket.",
    "route_from_har": "Use page.route with route.fulfill.",
    "to_have_screenshot": "Use smart.compare_screenshot(path).",
    "firefox webkit": "tabkernel drives Chromium: use chromium.",
    "connect connect_over_cdp": "The user chooses the browser, with the setting cdp_url.",
}


class Error(BrowserError):
    """A failed call of Playwright's API."""

    def __str__(self) -> str:
        return self.message


class TimeoutError(Error):
    pass


def invalid(message: str) -> Error:
    return Error(message, "invalid_argument")


def limit_of(timeout: float | None, default: float) -> float:
    """As in Playwright, 0 is no limit."""
    return min((default if timeout is None else timeout) or _LONGEST_MS, _LONGEST_MS)


def call_with(function: Callable[..., Any], *offered: Any) -> Any:
    """A handler is given only as many arguments as it takes."""
    try:
        kinds = [each.kind for each in inspect.signature(function).parameters.values()]
    except ValueError:  # One that is built in.
        return function(*offered[:1])
    count = sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds)
    return function(*(offered if inspect.Parameter.VAR_POSITIONAL in kinds else offered[:count]))


@dataclass(eq=False)
class Listener:
    owner: Any  # A page or a context.
    kind: str  # As the session names it.
    covers: Callable[[Json], bool]
    handler: Callable[..., Any]
    times: int | None = None
    url: Any = None  # For a route.
    url_part: str = ""


class Link:
    def __init__(
        self, caller: Caller, failure: type[Exception], finish: Callable[[Any], Any]
    ) -> None:
        """`caller` raises `failure`. `finish` runs a coroutine."""
        self.caller = caller
        self.listeners: list[Listener] = []
        self.locator_handlers: list[Listener] = []
        self.deliver: Callable[[Json], None] = lambda event: None
        self.page_of: Callable[[str | None], Any] = lambda tab_id: None
        self.handle_of: Callable[[str | None, Json], Any] = lambda tab_id, kept: None
        self.timeouts: dict[tuple[str | None, str], float] = {}
        self.method = ""  # The outermost that is running, such as "Locator.click".
        self.plan = 0  # Its step in a skill.
        self._failure, self._finish = failure, finish
        self._events: deque[Json] = deque()
        self._faults: list[Exception] = []
        self._subscribed: Json = {}
        self._depth = 0

    def send(
        self, tab: str | None, name: str, /, *args: Any, wait: Any = None, **kwargs: Any
    ) -> Any:
        """A step. It waits for its element for `wait` milliseconds."""
        wait = limit_of(wait, self.timeouts.get((tab, "action"), DEFAULT_MS))
        given = {key: value for key, value in kwargs.items() if value is not None}
        given |= {"plan": self.plan} if self.plan else {}
        origin = {"method": self.method.rpartition(".")[2] or "page", "wait_ms": wait}
        return self._checked(self.caller.call, Call("bridge", name, [*args], given, tab, origin))

    def ask(
        self, tab: str | None, name: str, /, *args: Any, wait: Any = None, **kwargs: Any
    ) -> Any:
        """No step of a skill. Only one that may `wait` can be interrupted by a handler."""
        given = {key: value for key, value in kwargs.items() if value is not None}
        origin = {"takes_events": "after"} if wait is None else {"method": "page", "wait_ms": wait}
        call = Call("bridge", name, [*args], given, tab, origin)
        return self._checked(lambda each: self.caller.call_all([each])[0], call)

    def _checked(self, send: Callable[[Call], Any], call: Call, is_retry: bool = False) -> Any:
        try:
            return send(call)
        except self._failure as failure:
            error: Any = failure
        if isinstance(error, Error):  # A handler's.
            raise error
        if error.code == "dialog_open" and not (is_retry or self._depth):
            self._events.append(self._dialog_event(call.tab_id, error.details["dialog"]))
            self._dispatch()
            return self._checked(send, call, is_retry=True)
        is_late = error.code in ("timeout", "element_not_found") or "obstacle" in error.details
        waited = call.kwargs.get("timeout") or (call.origin or {}).get("wait_ms") or DEFAULT_MS
        start = (
            f"Timeout {waited:g}ms exceeded. "
            if is_late
            else _PLAYWRIGHTS_WORDS.get(error.code, "")
        )
        known = (TimeoutError if is_late else Error)(
            f"{self.method}: {start}{error.message}", error.code, error.suggestion, error.details
        )
        known._number = getattr(error, "_number", None)
        raise known

    def _dialog_event(self, tab: str | None, dialog: Json) -> Json:
        """For one that opened between two calls."""
        about = self.ask(tab, "describe_tab")
        place = {"tab_id": about["id"], "context": about["context"], "is_active": not tab}
        return {"type": "dialog", "data": dialog} | place

    def exchange(self, call: Call, send: Callable[[Call], Json]) -> Json:
        """The answer to any call, `smart`'s too, with the handlers run before and meanwhile."""
        if not (call.origin or self._subscribed):
            return send(call)
        answer = send(call._replace(origin={"takes_events": "during"} | (call.origin or {})))
        while answer["kind"] == "interrupted":
            self._events += answer["events"]
            self._dispatch()
            origin = {"takes_events": "during", "resumes": answer["value"]}
            answer = send(Call("bridge", "", [], {}, call.tab_id, origin))
        self._events += answer.get("events", ())
        if not self._depth:
            self._dispatch()
            self._raise_fault()
        return answer

    def _dispatch(self) -> None:
        while self._events:
            with self.in_handler():
                try:
                    self.deliver(self._events.popleft())
                except Exception as error:  # The call that waits for it has to end first.
                    self._faults.append(error)

    def _raise_fault(self) -> None:
        faults, self._faults = self._faults, []
        if faults:
            raise faults[0]

    @contextlib.contextmanager
    def in_handler(self) -> Iterator[None]:
        outer, self.method, self.plan = (self.method, self.plan), "", 0
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            self.method, self.plan = outer

    def run(self, listener: Listener, *offered: Any) -> None:
        if listener.times is not None:
            listener.times -= 1
            self.remove(lambda each: each is listener and not each.times)
        if inspect.iscoroutine(result := call_with(listener.handler, *offered)):
            self._finish(result)

    def add(self, listener: Listener) -> None:
        self.listeners.append(listener)
        try:
            self.subscribe()
        except Error:
            self.listeners.remove(listener)
            raise

    def remove(self, is_meant: Callable[[Listener], bool]) -> None:
        self.locator_handlers = [each for each in self.locator_handlers if not is_meant(each)]
        self.listeners = [each for each in self.listeners if not is_meant(each)]
        self.subscribe()

    def subscribe(self, anyway: bool = False) -> None:
        kinds = sorted({each.kind for each in self.listeners} - {"route"})
        routed = sorted({each.url_part for each in self.listeners if each.kind == "route"})
        wanted = {"events": kinds, "routed": routed} if self.listeners else {}
        if wanted != self._subscribed or (wanted and anyway):
            self._subscribed = wanted
            self.ask(None, "listen", **wanted)

    def wait_until(self, is_over: Callable[[], Any], ms: float) -> bool:
        """Handlers run meanwhile. Returns whether it came true in time."""
        end = time.monotonic() + ms / 1000
        while not is_over() and (left := end - time.monotonic()) > 0:
            if not self._events:
                self._events += self.ask(None, "next_events", wait=left * 1000)
            self._dispatch()
            self._raise_fault()
        return bool(is_over())


def _as_method(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def method(self: "Part", /, *args: Any, plan: int = 0, **kwargs: Any) -> Any:
        if isinstance(kwargs.get("timeout"), datetime.timedelta):
            kwargs["timeout"] = kwargs["timeout"].total_seconds() * 1000
        if (link := self._link).method:
            return function(self, *args, **kwargs)
        link.method, link.plan = f"{type(self).__name__}.{function.__name__}", plan
        try:
            return function(self, *args, **kwargs)
        finally:
            link.method, link.plan = "", 0

    return method


class Part:
    """An object of the API. Each of its methods also takes a skill's `plan`."""

    __slots__ = ("_link",)  # Declared, so that a cell's subclass does not own it.
    _link: Link

    def __init_subclass__(cls) -> None:
        for name, member in [*vars(cls).items()]:
            if inspect.isfunction(member) and not name.startswith("_"):
                setattr(cls, name, _as_method(member))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        known = (way for names, way in _OUR_WAYS.items() if name in names.split())
        way = next(known, None) or self._link.caller.advise(name[:100])
        raise AttributeError(f"tabkernel's {type(self).__name__} has no {name!r}. {way}")

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: Any) -> None:
        """Leaving closes nothing, so that the page is still there after an error."""

    async def __aenter__(self) -> Any:
        return self.__enter__()

    async def __aexit__(self, *failure: Any) -> None:
        self.__exit__(*failure)
