"""The interface through which every front end sends requests to a session."""

import asyncio
import contextlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from jupyter_client.session import Session as Signer

from tabkernel import framing, settings
from tabkernel.errors import SessionEnded, SettingsError
from tabkernel.framing import JupyterMessage, Notice, OnNotice
from tabkernel.questions import Asker, terminal_asker

if TYPE_CHECKING:  # A session is started before pydantic is imported, and so is ready sooner.
    from tabkernel.protocol import Reply, ReplyMessage, Request

OnOutput = Callable[[str, JupyterMessage], None]

_LIVENESS_SECONDS = 0.25


def _future() -> asyncio.Future[Any]:
    return asyncio.get_running_loop().create_future()


def _writes_mode() -> str:
    try:
        return settings.writes_mode()
    except SettingsError:  # A session that it starts reports that, and no other may be used.
        return "deny"


@dataclass
class _Pending:
    """A request that has been sent. It is over when it has a reply, and its output has ended."""

    on_notice: OnNotice | None
    streams: bool
    ask: Asker | None = None
    asking: asyncio.Task[None] | None = None
    content: JupyterMessage | None = None
    over: asyncio.Future[JupyterMessage] = field(default_factory=_future)


class SessionClient(ABC):
    """Give it `on_output` if it is to send requests that stream."""

    is_remote = False
    _signer: Signer

    def __init__(self, on_output: OnOutput | None = None) -> None:
        self._on_output = on_output
        self._pending: dict[str, _Pending] = {}
        self._writes = _writes_mode()
        self._greeting: Notice | None = None  # For the first request.

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @abstractmethod
    async def start(self) -> None:
        """Connect to the session, and start it if need be."""

    @abstractmethod
    async def close(self) -> None:
        """End a private session, or leave a named one running."""

    @abstractmethod
    def _send(self, channel: str, message: JupyterMessage) -> None: ...

    @abstractmethod
    async def _check_alive(self) -> None:
        """Raise SessionEnded if no reply can come any more."""

    async def request(
        self,
        request: "Request[Reply]",
        *,
        stop: asyncio.Event | None = None,
        step: bool = False,
        on_notice: OnNotice | None = None,
        ask: Asker | None = None,
    ) -> "Reply":
        """The reply, or a CodedError. Setting `stop`, or cancelling, stops this request alone.

        `ask` puts a question about a write to a person. By default a terminal does.
        """
        greeting, self._greeting = self._greeting, None
        if greeting and on_notice:
            on_notice(greeting)
        return (await self._exchange(request, stop, step, on_notice, ask)).result(request)

    async def jupyter_request(self, kind: str, content: JupyterMessage) -> JupyterMessage:
        """One of Jupyter's own, such as "complete"."""
        message = self._signer.msg(f"{kind}_request", content)
        with self._sent(message, _Pending(None, False)) as pending:
            return await self._while_alive(pending.over)

    def answer_input(self, text: str) -> None:
        self._send("stdin", self._signer.msg("input_reply", {"value": text}))

    async def _exchange(
        self,
        request: "Request[Any]",
        stop: asyncio.Event | None = None,
        step: bool = False,
        on_notice: OnNotice | None = None,
        ask: Asker | None = None,
    ) -> "ReplyMessage":
        from tabkernel.protocol import Cancel, ReplyMessage

        ask = ask or terminal_asker()
        message = self._message(request, step, can_ask=bool(ask))

        def cancel() -> None:
            cancellation = Cancel(client=self._signer.session, msg_id=message["msg_id"])
            self._send("shell", self._message(cancellation))

        async def cancel_at(signal: asyncio.Event) -> None:
            await signal.wait()
            cancel()

        with self._sent(message, _Pending(on_notice, request.streams, ask)) as pending:
            stopping = stop and asyncio.create_task(cancel_at(stop))
            try:
                content = await self._while_alive(pending.over)
            except BaseException:
                cancel()
                raise
            finally:
                if stopping:
                    stopping.cancel()
        if (reply := framing.unpack(content)) is None:
            raise framing.other_release(
                "Install the same release on both sides. End a named session that is older."
            )
        return ReplyMessage(**reply)

    def _abandon_requests(self) -> None:
        """No reply will be read any more, so stop the requests under way, and fail them."""
        if waiting := [each.over for each in self._pending.values() if not each.over.done()]:
            from tabkernel.protocol import Cancel

            self._send("shell", self._message(Cancel(client=self._signer.session)))
            for over in waiting:
                over.set_exception(SessionEnded())

    def _message(
        self, request: "Request[Any]", step: bool = False, can_ask: bool = False
    ) -> JupyterMessage:
        pid = None if self.is_remote else os.getpid()
        limits = {"writes": self._writes, "can_ask": can_ask}
        asked = {"request": request.model_dump(), "step": step, "pid": pid}
        metadata = framing.pack(asked | limits)
        return self._signer.msg("execute_request", framing.NO_CODE, metadata=metadata)

    @contextlib.contextmanager
    def _sent(self, message: JupyterMessage, pending: _Pending) -> Iterator[_Pending]:
        self._pending[message["msg_id"]] = pending
        try:
            self._send("shell", message)
            yield pending
        finally:
            del self._pending[message["msg_id"]]
            if pending.asking:
                pending.asking.cancel()

    async def _while_alive(self, future: asyncio.Future[JupyterMessage]) -> JupyterMessage:
        while not (await asyncio.wait([future], timeout=_LIVENESS_SECONDS))[0]:
            await self._check_alive()
        return future.result()

    def _notify(self, pending: _Pending, notice: Notice) -> None:
        if notice.topic in ("question", "answered") and pending.asking:
            pending.asking.cancel()
        if notice.topic == "question" and pending.ask:
            pending.asking = asyncio.create_task(self._ask(pending.ask, json.loads(notice.text)))
        elif notice.topic == "question":
            notice = framing.ASKED_IN_WEB_UI
        if pending.on_notice and notice.topic not in ("question", "answered"):
            pending.on_notice(notice)

    async def _ask(self, ask: Asker, question: dict[str, Any]) -> None:
        from tabkernel.protocol import Decide

        decision = await ask(question)
        self._send("shell", self._message(Decide(question=question["id"], decision=decision)))

    def _take(self, message: JupyterMessage) -> None:
        kind, content = message["header"]["msg_type"], message["content"]
        pending = self._pending.get(message["parent_header"].get("msg_id"))
        if not pending or pending.over.done():  # Another client's output, or a cancelled request's.
            return
        try:
            if kind.endswith("_reply"):
                pending.content = content
            elif content.get("execution_state") == "idle":
                pending.streams = False
            elif kind == framing.NOTICE_TYPE:
                self._notify(pending, Notice(**content))
            elif pending.streams and self._on_output:
                self._on_output(kind, content)
        except Exception as error:  # As when the output's pipe has been closed.
            pending.over.set_exception(error)
        else:
            if pending.content is not None and not pending.streams:
                pending.over.set_result(pending.content)
