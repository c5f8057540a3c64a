"""The socket messages that a tab's actions cause, and whether anything has come back."""

from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.browser.tab_writes import TabWrites
from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.policy.write_rules import SOCKET
from tabkernel_bridge.writes.content import content_of
from tabkernel_bridge.writes.log import Write

_LONGEST_KEPT = 1 << 14


class SocketMessages:
    def __init__(self, tab: TabState, writes: TabWrites) -> None:
        self._tab = tab
        self._writes = writes
        self._unanswered: dict[str, list[Write]] = {}
        self._caused_url: str | None = None

    def follow(self, session: CdpSession) -> None:
        session.on("Network.webSocketFrameSent", self._sent)
        session.on("Network.webSocketFrameReceived", self._received)
        session.on("Network.webSocketClosed", self._closed)

    def note_caused(self, url: str) -> None:
        """The page is about to send a message to this URL on behalf of an action."""
        self._caused_url = url

    def unanswered(self) -> list[Write]:
        """The first of each socket that has been silent since."""
        return [messages[0] for messages in self._unanswered.values()]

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
        self._unanswered.setdefault(event["requestId"], []).append(write)

    def _received(self, event: Params) -> None:
        if messages := self._unanswered.pop(event["requestId"], None):
            for each in messages:
                each.state = "answered"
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
