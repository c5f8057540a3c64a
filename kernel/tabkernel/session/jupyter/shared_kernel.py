"""A Jupyter kernel that several clients share: an error or an interrupt touches only its own."""

import asyncio
import time
from collections import deque
from typing import Any

from ipykernel.kernelbase import Kernel

Message = dict[str, Any]


class SharedKernel(Kernel):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)  # type: ignore[no-untyped-call]
        self._execute_sleep = 0
        self._running: tuple[Message, asyncio.Event] | None = None
        self._cancelled: deque[str] = deque(maxlen=1000)
        self._arrivals: dict[int, float] = {}
        self._arrived_at = 0.0
        self._failed_at: dict[str, float] = {}

    async def do_execute(self, code: str, silent: bool, *_: Any, **__: Any) -> Message:
        request = self.get_parent("shell")  # type: ignore[no-untyped-call]
        count = {"execution_count": self.execution_count}
        if self._arrived_at < self._failed_at.get(request["header"]["session"], 0):
            return {"status": "aborted"} | count
        self._running = request, asyncio.Event()
        if request["header"]["msg_id"] in self._cancelled:
            self._running[1].set()
        try:
            return await self.take_turn(code, silent, *self._running) | count
        finally:
            self._running = None

    async def take_turn(
        self, code: str, silent: bool, request: Message, stop: asyncio.Event
    ) -> Message:
        raise NotImplementedError

    async def execute_request(self, stream: Any, ident: Any, parent: Message) -> None:
        self.asker = ident  # To whom `input` goes.
        await super().execute_request(stream, ident, parent)  # type: ignore[no-untyped-call]

    def _publish_status(self, status: str, channel: str, parent: Message | None = None) -> None:
        if not self._wants_one_reply(parent or self.get_parent(channel)):  # type: ignore[no-untyped-call]
            super()._publish_status(status, channel, parent)  # type: ignore[no-untyped-call]

    def _publish_execute_input(self, code: str, parent: Message, execution_count: int) -> None:
        if not self._wants_one_reply(parent):
            super()._publish_execute_input(code, parent, execution_count)  # type: ignore[no-untyped-call]

    def _wants_one_reply(self, request: Message) -> bool:
        """Such a client listens to no broadcast, and three of them cost a cell a millisecond."""
        options = request.get("metadata", {}).get("tabkernel", {})
        is_quiet = options.get("reply") and not options.get("remote")  # A gateway culls the idle.
        return request.get("msg_type") == "aside_request" or bool(is_quiet)

    # Jupyter's stop_on_error would drop every client's queued cells. Ours drops only the sender's.

    async def shell_main(self, subshell_id: str | None, msg: Any) -> None:
        self._arrivals[id(msg)] = time.monotonic()
        await super().shell_main(subshell_id, msg)

    async def dispatch_shell(self, msg: Any, /, *args: Any, **kwargs: Any) -> None:
        self._arrived_at = self._arrivals.pop(id(msg))
        await super().dispatch_shell(msg, *args, **kwargs)

    def _abort_queues(self, subshell_id: str | None = None) -> None:
        request = self.get_parent("shell")  # type: ignore[no-untyped-call]
        self._failed_at[request["header"]["session"]] = time.monotonic()

    async def interrupt_request(self, stream: Any, ident: Any, parent: Message) -> None:
        """Arrives on the control thread. Our clients say which cell they mean."""
        self.io_loop.add_callback(self.interrupt, parent["content"].get("msg_id"))
        assert self.session
        self.session.send(stream, "interrupt_reply", {"status": "ok"}, parent, ident=ident)

    def interrupt(self, msg_id: str | None) -> None:
        """A notebook's interrupt names no cell, and must not stop an agent's."""
        if msg_id:
            self._cancelled.append(msg_id)
        if self._running:
            request, stop = self._running
            from_notebook = "tabkernel" not in request["metadata"]
            if request["header"]["msg_id"] == msg_id if msg_id else from_notebook:
                stop.set()

    def pre_handler_hook(self) -> None:
        """The base class would have SIGINT raise KeyboardInterrupt in the event loop."""

    def post_handler_hook(self) -> None:
        pass
