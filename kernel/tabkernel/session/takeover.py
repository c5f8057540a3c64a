"""Authorises the live view. A checkpoint's link opens that checkpoint and nothing else."""

import hmac
import os
import secrets
from typing import Any

from pydantic import TypeAdapter

from tabkernel.errors import checkpoint_ended
from tabkernel.protocol import Live
from tabkernel.state import servers
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.person.gestures import Gesture, Hands
from tabkernel_bridge.person.live import frame


class Takeover:
    def __init__(self, dispatcher: Dispatcher, name: str | None) -> None:
        self._shared = shared = dispatcher.shared
        self._name = name or f"_{os.getpid()}"
        self._hands = Hands(shared, dispatcher.run_unobserved)
        self._ticket = ""
        shared.live_view = self._link
        shared.browsers.setting.rules.server_ports = servers.ports

    def _link(self) -> str | None:
        if not (ports := servers.ports()):
            return None
        self._ticket = secrets.token_urlsafe(16)
        return f"http://127.0.0.1:{ports[0]}/#live={self._name}&ticket={self._ticket}"

    def _admit(self, ticket: str | None) -> None:
        """With no ticket, the server has checked its own token."""
        handover = self._shared.handover
        is_open = handover and handover.link and not handover.ended.done()
        if ticket is None or (
            is_open and hmac.compare_digest(ticket.encode(), self._ticket.encode())
        ):
            return
        raise checkpoint_ended()

    async def answer(self, question: Live) -> Any:
        self._admit(question.ticket)
        if question.gestures is None:
            return await frame(self._shared, question.tab_id, question.seen, question.viewer)
        gestures = TypeAdapter(list[Gesture]).validate_python(question.gestures)
        failure = None
        for gesture in gestures:
            if question.ticket is not None and not self._shared.waits_for_person:
                break
            try:
                await self._hands.do(question.tab_id, gesture, question.viewer)
            except BrowserError as error:  # The rest may give control back, or let go of a key.
                failure = failure or error
        if failure:
            raise failure
        return {"sent": len(gestures)}
