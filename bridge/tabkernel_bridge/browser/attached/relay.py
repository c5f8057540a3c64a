"""CDP over the extension's WebSocket, which reconnects if the link breaks.

The extension numbers its messages and repeats those that we missed. We never repeat a command.
"""

import asyncio
import contextlib
import logging
import secrets
from collections import deque
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.protocol import State

from tabkernel_bridge.browser.attached.pairing import Pairing, extension_origin
from tabkernel_bridge.chromium.transport import LARGEST_MESSAGE, Interruptible, Transport
from tabkernel_bridge.core.errors import BrowserError

MOST_WAITING = 100
_SECONDS_TO_ARRIVE = 35  # A worker that has been put to sleep is woken every 30 s.
_SECONDS_TO_RETURN = 60
_SECONDS_TO_PROVE = 5
_SECONDS_OF_SILENCE = 40  # It sends a heartbeat every 15 s.
_DISCONNECTED_BY_PERSON = 4000
_QUIET = logging.Logger("extension link", logging.CRITICAL)  # Strangers are no news.
_CHECK_IT = "Ask the user to check the extension's popup. `tabkernel extension` has the steps."


@dataclass
class Extension:
    pairing: Pairing
    name: str = "extension"
    is_local: bool = True

    async def open(self) -> Transport:
        relay = Relay(self.pairing)
        try:
            await relay.listen()
        except BaseException:
            relay.abort()
            raise
        return relay


class Relay(Interruptible):
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._id = secrets.token_hex(8)
        self._server: Server | None = None
        self._socket: ServerConnection | None = None
        self._linked = asyncio.Event()
        self._written = asyncio.Event()
        self._inbox: asyncio.Queue[str | None] = asyncio.Queue()
        self._unsent: deque[tuple[str, int | None]] = deque()
        self._answers: dict[int, asyncio.Future[Any]] = {}
        self._worker, self._heard = "", 0
        self._giving_up: asyncio.TimerHandle | None = None
        self._was_turned_away = False
        self._ended = False

    async def listen(self) -> None:
        try:
            self._server = await serve(
                self._serve,
                "127.0.0.1",
                self._pairing.port,
                process_request=_screen,
                compression=None,
                ping_interval=None,
                max_size=LARGEST_MESSAGE,
                logger=_QUIET,
            )
            await asyncio.wait_for(self._linked.wait(), _SECONDS_TO_ARRIVE)
        except TimeoutError:
            fault = "has another pairing code" if self._was_turned_away else "did not connect"
            raise BrowserError("browser_not_found", f"The extension {fault}.", _CHECK_IT) from None
        except OSError:
            raise BrowserError(
                "browser_not_found",
                f"Port {self._pairing.port} is taken. The extension serves one session at a time.",
                "Use the session that has it, or end that one: `tabkernel session list`. If it is "
                "another program, set extension_port and pair again.",
            ) from None

    def write(self, message: str) -> None:
        self._unsent.append((message, None))
        self._written.set()

    def await_answer(self, call_id: int, answer: asyncio.Future[Any]) -> None:
        """For the message that was written last."""
        message, _ = self._unsent.pop()
        if not self._socket and len(self._answers) >= MOST_WAITING:
            answer.set_exception(_link_is_down(f"{MOST_WAITING} commands are waiting already"))
            return
        self._unsent.append((message, call_id))
        self._answers[call_id] = answer
        answer.add_done_callback(lambda _: self._answers.pop(call_id))

    def check_link(self) -> None:
        if not self._socket:
            raise _link_is_down("did not come back in time")

    async def recv(self) -> str:
        if (message := await self._inbox.get()) is None:
            raise ConnectionClosed(None, None)
        return message

    def abort(self) -> None:
        self._ended = True
        self._inbox.put_nowait(None)
        if self._server:
            self._server.server.close()  # At once, so that the port is free for another session.
            self._server.close()

    async def _serve(self, socket: ServerConnection) -> None:
        greeting = {"session": self._id, "worker": self._worker, "heard": self._heard}
        try:
            hello = await asyncio.wait_for(self._pairing.admit(socket, greeting), _SECONDS_TO_PROVE)
        except (ConnectionClosed, TimeoutError, ValueError, LookupError, TypeError):
            self._was_turned_away = True
            return
        if self._socket:  # It tries again once we have noticed that the last link is dead.
            self._socket.transport.abort()
            return
        if hello["worker"] != self._worker:
            self._worker, self._heard = hello["worker"], 0
        if self._giving_up:
            self._giving_up.cancel()
        self._socket = socket
        self._linked.set()
        sending = asyncio.create_task(self._send_in_order(socket))
        try:
            with contextlib.suppress(ConnectionClosed, TimeoutError):
                await self._receive(socket)
        finally:
            sending.cancel()
            self._socket = None
            self._link_lost(socket.close_code == _DISCONNECTED_BY_PERSON)

    async def _receive(self, socket: ServerConnection) -> None:
        while True:
            async with asyncio.timeout(_SECONDS_OF_SILENCE):
                number, _, message = str(await socket.recv()).partition(" ")
            if not message:
                await socket.send(str(self._heard))  # A heartbeat. It can now forget those.
            elif int(number) > self._heard:
                self._heard = int(number)
                self._inbox.put_nowait(message)

    async def _send_in_order(self, socket: ServerConnection) -> None:
        with contextlib.suppress(ConnectionClosed):
            while True:
                self._written.clear()
                while self._unsent and socket.state is State.OPEN:
                    message, call_id = self._unsent.popleft()
                    answer = self._answers.get(call_id or 0)
                    if call_id is None or (answer and not answer.done()):  # Else past its deadline.
                        await socket.send(message)
                await self._written.wait()

    def _link_lost(self, for_good: bool) -> None:
        unsent = {call_id for _, call_id in self._unsent}
        for call_id, answer in self._answers.items():
            if call_id not in unsent and not answer.done():
                answer.set_exception(
                    BrowserError(
                        "action_error",
                        "The link to the extension broke while this command was under way. It "
                        "may already have run, and it was not sent again.",
                        "Look at the page before repeating it.",
                        may_have_run=True,
                    )
                )
        if not self._ended:
            wait = 0 if for_good else _SECONDS_TO_RETURN
            self._giving_up = asyncio.get_running_loop().call_later(wait, self.abort)


def _link_is_down(fault: str) -> BrowserError:
    return BrowserError("timeout", f"The link to the extension is down, and {fault}.", _CHECK_IT)


def _screen(socket: ServerConnection, request: Request) -> Response | None:
    """A page cannot choose its Origin. This also answers the extension's knock."""
    if (
        request.headers.get_all("Origin") != [extension_origin()]
        or "Upgrade" not in request.headers
    ):
        return socket.respond(HTTPStatus.FORBIDDEN, "")
    return None
