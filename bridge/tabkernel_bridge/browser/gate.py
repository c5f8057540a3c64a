"""Checks every navigation against the policy, including redirects and pop-ups. It also answers
HTTP authentication, and holds writes while something has a say in them.
"""

from collections import deque
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from tabkernel_bridge.browser.holding import is_stopped
from tabkernel_bridge.browser.host import Host
from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.addresses import METADATA_PATTERNS

_DOCUMENTS = {"resourceType": "Document"}
_MAY_WRITE = [{"resourceType": each} for each in ("XHR", "Fetch", "Ping", "Other")]
_METADATA = [{"urlPattern": f"*://{'[' * (':' in host)}{host}*"} for host in METADATA_PATTERNS]


def _is_answered(event: Params) -> bool:
    return "responseErrorReason" in event or "responseStatusCode" in event


class NavigationGate:
    """A person's browser is gated tab by tab, through `Interception`, to leave their others
    alone.
    """

    def __init__(self, browser: Host[Any]) -> None:
        rules = browser.rules
        # Frames that should keep their page if the new one is unreachable, and why it was.
        self.careful: dict[str, str | None] = {}
        # With no proxy of ours before such a browser, address rules have to see every request.
        self._tab_patterns: list[Params] = (
            [{"urlPattern": "*"}] if rules.policy.limits_addresses else [_DOCUMENTS, *_METADATA]
        )
        self.holds_writes = False
        self._answered: deque[str] = deque(maxlen=1000)
        self._browser: Host[TabState] = browser
        self._rules = rules

    @property
    def tab_patterns(self) -> list[Params]:
        return self._tab_patterns and self._tab_patterns + _MAY_WRITE * self.holds_writes

    def _browser_patterns(self) -> Params:
        held = [{"urlPattern": "*"}] if self._browser.permission else _MAY_WRITE * self.holds_writes
        return {"patterns": [_DOCUMENTS, *held], "handleAuthRequests": True}

    async def apply(self) -> None:
        if not self._tab_patterns:
            await self._browser.root.send_raw("Fetch.enable", self._browser_patterns())

    def guard_browser(self) -> None:
        root, self._tab_patterns = self._browser.root, []

        async def decide(event: Params) -> None:
            if not await self.stops(root, event):
                root.post("Fetch.continueRequest", self.passage(event))

        def paused(event: Params) -> None:
            root.connection.in_background(decide(event))

        root.on("Fetch.requestPaused", paused)
        root.on("Fetch.authRequired", partial(self.challenged, root))
        root.post("Fetch.enable", self._browser_patterns())

    def challenged(self, session: CdpSession, event: Params) -> None:
        """HTTP authentication. Cancelling shows the site's own answer, and no error page."""
        challenge, request_id = event["authChallenge"], event["requestId"]
        self._browser.challenging_hosts.add(urlsplit(event["request"]["url"]).netloc)
        answer = {"response": "Default"}  # A person may be there to answer it.
        if challenge.get("source") != "Proxy":
            tab = self._browser.tab_of_frame(event["frameId"])
            login = self._browser.http_logins(tab.context if tab else {}).get(challenge["origin"])
            if login and request_id not in self._answered:  # Asked again, they were wrong.
                self._answered.append(request_id)
                answer = dict(response="ProvideCredentials", username=login[0], password=login[1])
            elif login or self._browser.is_hidden:
                answer = {"response": "CancelAuth"}
        session.post(
            "Fetch.continueWithAuth", {"requestId": request_id, "authChallengeResponse": answer}
        )

    async def stops(self, session: CdpSession, event: Params) -> bool:
        is_document = event["resourceType"] == "Document"
        if "responseErrorReason" in event and is_document and event["frameId"] in self.careful:
            self.careful[event["frameId"]] = event["responseErrorReason"]
        elif _is_answered(event):
            return False
        else:
            try:
                if is_document or self._tab_patterns:  # Otherwise the proxy sees to it.
                    await self._rules.check_url(event["request"]["url"])
                if not await is_stopped(self._browser, event):
                    return False
            except BrowserError as refusal:
                if is_document:
                    self._report(event["frameId"], refusal)
        # Unlike any other failure, this one leaves the present page in place.
        session.post(
            "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"}
        )
        return True

    def passage(self, event: Params) -> Params:
        """The parameters with which to let a request go on."""
        careful = event["resourceType"] == "Document" and event["frameId"] in self.careful
        watch = {"interceptResponse": True} if careful and not _is_answered(event) else {}
        return {"requestId": event["requestId"], **watch}

    def _report(self, frame_id: str, refusal: BrowserError) -> None:
        if not (tab := self._browser.tab_of_frame(frame_id)):
            return
        if frame_id != tab.main.id:
            tab.warn(f"A frame was not loaded. {refusal.message}")
        elif tab.opener and not tab.main.url.startswith("http"):
            tab.opener.refused(refusal)
            self._browser.root.post("Target.closeTarget", {"targetId": tab.target_id})
        else:
            tab.refused(refusal)
