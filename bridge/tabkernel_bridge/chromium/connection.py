"""cdp-use, adapted: calls that can be cancelled or failed, and events routed by session."""

import asyncio
import contextlib
import functools
import json
import logging
from collections.abc import Callable, Coroutine, Iterator
from typing import TYPE_CHECKING, Any, cast

from cdp_use.client import CDPClient

from tabkernel_bridge.chromium.transport import Interruptible, Transport
from tabkernel_bridge.core.errors import BrowserError

if TYPE_CHECKING:
    from cdp_use.cdp.library import CDPLibrary

Params = dict[str, Any]
_BACKGROUND_SECONDS = 30

_log = logging.getLogger(__name__)
# It warns of each answer to a call that has been cancelled.
logging.getLogger("cdp_use.client").setLevel(logging.ERROR)


class CdpError(Exception):
    """The browser turned a call down."""


def browser_closed() -> BrowserError:
    return BrowserError(
        "browser_closed",
        "The browser has closed or crashed, or the connection to it has ended.",
        "The next call starts a new browser, or connects again. Variables are kept, but the tabs "
        "and logins of a browser that tabkernel started are gone.",
    )


class _Method:
    """Stands for cdp-use's generated classes, which only forward but take 200 ms to import."""

    def __init__(self, session: "CdpSession", name: str) -> None:
        self._session, self._name = session, name

    def __getattr__(self, part: str) -> "_Method":
        return _Method(self._session, f"{self._name}.{part}".lstrip("."))

    async def __call__(self, params: Any = None) -> Params:
        return await self._session.send_raw(self._name, params)


class CdpSession:
    """One CDP session. Its calls take their deadline from the caller's `asyncio.timeout`."""

    def __init__(self, connection: "Connection", session_id: str | None) -> None:
        self.id = session_id
        self.connection = connection
        self.handlers: dict[str, list[Callable[[Params], None]]] = {}
        self._waiting: set[asyncio.Future[Params]] = set()
        self._refusal: Callable[[], Exception] | None = None

    @functools.cached_property
    def send(self) -> "CDPLibrary":
        """cdp-use's typed API, as in `session.send.Page.navigate({"url": url})`."""
        return cast("CDPLibrary", _Method(self, ""))

    def on(self, event: str, handler: Callable[[Params], None]) -> None:
        self.handlers.setdefault(event, []).append(handler)

    @contextlib.contextmanager
    def listening(self, event: str, handler: Callable[[Params], None]) -> Iterator[None]:
        self.on(event, handler)
        try:
            yield
        finally:
            self.handlers[event].remove(handler)

    async def send_raw(self, method: str, params: Any = None) -> Params:
        if self._refusal:
            raise self._refusal()
        return await self.send_anyway(method, params)

    async def send_anyway(self, method: str, params: Any = None) -> Params:
        """For the few calls that the browser answers while the page cannot."""
        answer = self.connection.start_call(method, params, self.id)
        self._waiting.add(answer)
        try:
            return await answer
        except RuntimeError as error:
            details = error.args[0]
            raise CdpError(f"{details['message']} {details.get('data', '')}".strip()) from None
        except ConnectionError:
            raise browser_closed() from None
        finally:
            self._waiting.discard(answer)

    async def answers(self, seconds: float = 1) -> bool:
        """False while a script keeps the page's thread to itself."""
        try:
            with contextlib.suppress(CdpError):
                await asyncio.wait_for(
                    self.send_raw("Runtime.evaluate", {"expression": "0"}), seconds
                )
        except TimeoutError:
            return False
        return True

    def post(self, method: str, params: Params | None = None) -> None:
        """Send a call whose answer does not matter."""
        self.connection.write(method, params, self.id)

    def refuse(self, error: Callable[[], Exception] | None) -> None:
        """Fail the calls that are waiting, and all new ones until this is called with None."""
        self._refusal = error
        for answer in self._waiting:
            if error and not answer.done():
                answer.set_exception(error())


class Connection(CDPClient):
    def __init__(self, transport: Transport, on_close: Callable[[], None]) -> None:
        # The base class's own would import the types of all of CDP.
        self.msg_id, self.pending_requests = 0, {}
        self.ws = transport  # type: ignore[assignment]
        self._event_registry = self  # type: ignore[assignment]
        self._transport = transport
        self._tasks: set[asyncio.Task[None]] = set()
        self.root = CdpSession(self, None)
        self.sessions: dict[str | None, CdpSession] = {None: self.root}
        self._reading = asyncio.create_task(self._handle_messages())  # type: ignore[no-untyped-call]
        self._reading.add_done_callback(lambda _: on_close())

    @property
    def closed(self) -> bool:
        return self._reading.done()

    def session(self, session_id: str) -> CdpSession:
        self.sessions[session_id] = CdpSession(self, session_id)
        return self.sessions[session_id]

    def write(self, method: str, params: Any, session_id: str | None) -> int:
        self.msg_id += 1
        message = {"id": self.msg_id, "method": method, "params": params or {}}
        if not self.closed:
            self._transport.write(
                json.dumps(
                    message | ({"sessionId": session_id} if session_id else {}), allow_nan=False
                )
            )
        return self.msg_id

    def start_call(
        self, method: str, params: Any, session_id: str | None
    ) -> asyncio.Future[Params]:
        if self.closed:
            raise browser_closed()
        call_id = self.write(method, params, session_id)
        answer = self.pending_requests[call_id] = asyncio.get_running_loop().create_future()
        if isinstance(self._transport, Interruptible):
            self._transport.await_answer(call_id, answer)
        answer.add_done_callback(lambda _: self.pending_requests.pop(call_id, None))
        return answer

    async def handle_event(self, method: str, params: Params, session_id: str | None) -> bool:
        """Called by cdp-use's read loop. Handlers cannot await, so they cannot stall it."""
        session = self.sessions.get(session_id)
        for handler in session.handlers.get(method, ()) if session else ():
            try:
                handler(params)
            except Exception:
                _log.exception("The handler of %s failed", method)
        return True

    def in_background(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Run work that an event calls for. Its target may well be gone before it ends."""

        async def run() -> None:
            try:
                await asyncio.wait_for(work, _BACKGROUND_SECONDS)
            except (CdpError, BrowserError, TimeoutError) as error:
                _log.debug("%r ended early: %r", work, error)

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def abort(self) -> None:
        self._transport.abort()
