"""Lets a person into the live view. A checkpoint's link opens that checkpoint and nothing else."""

import hmac
import os
import secrets
from typing import Any

from pydantic import TypeAdapter

from tabkernel.state import servers
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.person.live import Gesture, LiveView

Message = dict[str, Any]
ENDED = ("This checkpoint has ended.", "You can close this page.")


class Takeover:
    def __init__(self, dispatcher: Dispatcher, name: str | None) -> None:
        self._dispatcher = dispatcher
        self._name = name or f"_{os.getpid()}"
        self._view = LiveView(dispatcher)
        self._ticket = ""
        dispatcher.live_view = self._link
        dispatcher.setting.rules.server_ports = servers.ports

    def _link(self) -> str | None:
        if not (ports := servers.ports()):
            return None
        self._ticket = secrets.token_urlsafe(16)
        return f"http://127.0.0.1:{ports[0]}/#live={self._name}&ticket={self._ticket}"

    def _admit(self, ticket: str | None) -> None:
        """With no ticket, the server has checked its own token."""
        handover = self._dispatcher.handover
        is_open = handover and handover.link and not handover.ended.done()
        if ticket is None or (
            is_open and hmac.compare_digest(ticket.encode(), self._ticket.encode())
        ):
            return
        raise BrowserError("session_expired", *ENDED)

    async def answer(self, question: Message) -> Message:
        self._admit(question["ticket"])
        if "gestures" not in question:
            return await self._view.frame(question["tab_id"], question["seen"])
        gestures = TypeAdapter(list[Gesture]).validate_python(question["gestures"])
        await self._view.take(question["tab_id"], gestures)
        return {"sent": len(gestures)}
