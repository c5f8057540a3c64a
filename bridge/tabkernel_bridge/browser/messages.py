"""The socket messages that a tab's actions cause, and whether anything has come back."""

import math
import time
from weakref import WeakSet

from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.browser.tab_writes import TabWrites
from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.policy.write_rules import SOCKET
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.writes.content import content_of
from tabkernel_bridge.writes.log import Write

_LONGEST_KEPT = 1 << 14


class SocketMessages:
    def __init__(self, tab: TabState, writes: TabWrites) -> None:
        self._tab = tab
        self._writes = writes
        self._unanswered: dict[str, list[Write]] = {}
        self._caused_url: str | None = None
        self._answered_at = math.inf  # When the running action had its first reply.
        self._follow_ups: WeakSet[Write] = WeakSet()

    def follow(self, session: CdpSession) -> None:
        session.on("Network.webSocketFrameSent", self._sent)
        session.on("Network.webSocketFrameReceived", self._received)
        session.on("Network.webSocketClosed", self._closed)

    def note_caused(self, url: str) -> None:
        """The page is about to send a message to this URL on behalf of an action."""
        self._caused_url = url

    def unanswered(self) -> list[Write]:
        """Those after which their socket has been silent, but for what only follows a reply."""
        return [
            each
            for messages in self._unanswered.values()
            for each in messages
            if each.carried or (each.by_input and each not in self._follow_ups)
        ]

    def begin_action(self) -> None:
        self._answered_at = math.inf

    def forget(self) -> None:
        self._unanswered.clear()

    def _sent(self, event: Params) -> None:
        url, self._caused_url = self._caused_url, None
        if not url or ANALYTICS.search(url):
            return
        text = event["response"]["payloadData"][:_LONGEST_KEPT]
        carried = self._tab.browser.writes.carried_by(text)
        known = {"kind": "message", "by_input": self._tab.watch.gives_input, "carried": carried}
        url = url.partition("?")[0]
        write = self._writes.log(SOCKET, url, content_of(url, "", text), **known)
        if write.sent_at > self._answered_at + WAIT.resent:
            self._follow_ups.add(write)
        self._unanswered.setdefault(event["requestId"], []).append(write)

    def _received(self, event: Params) -> None:
        if messages := self._unanswered.pop(event["requestId"], None):
            for each in messages:
                each.state = "answered"
            self._answered_at = min(self._answered_at, time.monotonic())
            self._tab.browser.pulse()

    def _closed(self, event: Params) -> None:
        if messages := self._unanswered.pop(event["requestId"], None):
            for each in messages:
                each.state, each.error = "lost", "the socket closed"
                each.is_abandoned = bool(self._tab.main.navigation)
            if not self._tab.main.navigation:
                self._writes.warn_of_failures(messages)
            for each in messages:
                each.is_judged = True
            self._tab.changed()
