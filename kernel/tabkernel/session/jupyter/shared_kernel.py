"""A Jupyter kernel for several clients, where an error or an interrupt touches only its own.

ipykernel runs execute requests under one lock, and drops every client's queued cells after an
error. So this takes those requests over, and leaves it all the other kinds.
"""

import asyncio
from dataclasses import dataclass
from typing import Any, cast

import zmq
from ipykernel.kernelbase import Kernel

from tabkernel.framing import JupyterMessage
from tabkernel.session.queue import Queue, Turn

_LISTENING_SECONDS = 0.03


@dataclass
class Incoming:
    """An execute request, and the ways to answer it."""

    kernel: Any
    idents: list[bytes]
    message: JupyterMessage
    silent: bool = False
    is_watched: bool = True  # Whether anyone listens for the status "busy" and "idle".

    def answer(self, kind: str, content: JupyterMessage) -> None:
        stream = self.kernel.shell_stream
        self.kernel.session.send(stream, kind, content, self.message, ident=self.idents)
        stream.flush(zmq.POLLOUT)

    def publish(self, kind: str, content: JupyterMessage) -> None:
        if not self.silent or kind == "status":
            self.kernel.session.send(self.kernel.iopub_socket, kind, content, self.message)

    def fail(self, content: JupyterMessage) -> JupyterMessage:
        """Publish a failed reply's error, and return the reply."""
        self.publish("error", {key: content[key] for key in ("ename", "evalue", "traceback")})
        return content

    async def ask(self, prompt: str, password: bool) -> str:
        """The kernel's own `raw_input` would block the event loop, and the browser with it."""
        session, socket = self.kernel.session, self.kernel.stdin_socket
        while socket.poll(0):  # Answers to questions that were interrupted.
            socket.recv_multipart()
        question = {"prompt": prompt, "password": password}
        session.send(socket, "input_request", question, self.message, ident=self.idents)
        while not socket.poll(0):
            await asyncio.sleep(_LISTENING_SECONDS)
        return str(session.recv(socket)[1]["content"]["value"])


class SharedKernel(Kernel):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)  # type: ignore[no-untyped-call]
        self.queue = Queue()

    async def serve(self, incoming: Incoming, turn: Turn) -> None:
        """Send exactly one execute_reply."""
        raise NotImplementedError

    async def shell_main(self, subshell_id: str | None, msg: Any) -> None:
        """ipykernel calls this in a new task for each message."""
        assert self.session
        idents, frames = self.session.feed_identities(msg, copy=False)
        header = self.session.unpack(bytes(cast(Any, frames[1])))
        turn = Turn(self.queue, header.get("session"), header["msg_id"], lambda _: None)
        if header["msg_type"] == "execute_request":  # Deserializing checks the signature.
            await self.serve(
                Incoming(self, idents, self.session.deserialize(frames, copy=False)), turn
            )
        else:
            async with self.queue.serving(turn):
                await super().shell_main(subshell_id, msg)

    async def interrupt_request(self, stream: Any, ident: Any, parent: JupyterMessage) -> None:
        """Arrives on the control thread."""
        self.io_loop.add_callback(self.interrupt)
        assert self.session
        self.session.send(stream, "interrupt_reply", {"status": "ok"}, parent, ident=ident)

    def interrupt(self) -> None:
        """Jupyter's interrupt names no cell, and must not stop an agent's."""
        if turn := next((each for each in self.queue.turns if each.is_from_notebook), None):
            turn.stop.set()

    def pre_handler_hook(self) -> None:
        """The base class would have SIGINT raise KeyboardInterrupt in the event loop."""

    def post_handler_hook(self) -> None:
        pass
