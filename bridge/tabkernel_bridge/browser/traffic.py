"""Tracks a tab's scripts and styles that are still loading, and reports HTTP errors."""

import re
import time
from collections.abc import Callable

from tabkernel_bridge.chromium.connection import CdpSession, Params

_ANALYTICS_HOSTS = """
    google-analytics.com analytics.google.com googletagmanager.com doubleclick.net
    googlesyndication.com googleadservices.com connect.facebook.net segment.io cdn.segment.com
    api-js.mixpanel.com api2.amplitude.com hotjar.io clarity.ms ingest.sentry.io nr-data.net
    browser-intake-datadoghq.com rs.fullstory.com i.posthog.com bat.bing.com scorecardresearch.com
"""
# Python and JavaScript read this pattern alike.
ANALYTICS = re.compile(rf"//([^/]*\.)?({'|'.join(map(re.escape, _ANALYTICS_HOSTS.split()))})/")
_CODE = ("Script", "Stylesheet")
_REPORTED = ("Document", "XHR", "Fetch", *_CODE)


class Traffic:
    def __init__(
        self, main_frame_id: str, emit: Callable[..., object], changed: Callable[[], None]
    ) -> None:
        self.status: int | None = None
        self.loading_code: dict[str, tuple[str, float]] = {}
        self._requests: dict[str, tuple[str, str]] = {}
        self._main_frame_id = main_frame_id
        self._emit = emit
        self._changed = changed

    def follow(self, session: CdpSession) -> None:
        session.on("Network.requestWillBeSent", self._sent)
        session.on("Network.responseReceived", self._answered)
        session.on("Network.loadingFinished", self._ended)
        session.on("Network.loadingFailed", self._failed)

    def forget_page(self) -> None:
        self.loading_code.clear()
        self._requests.clear()

    def _sent(self, event: Params) -> None:
        url = event["request"]["url"]
        if (
            event.get("type") not in _REPORTED
            or not url.startswith("http")
            or ANALYTICS.search(url)
        ):
            return
        self._requests[event["requestId"]] = event["request"]["method"], url
        # A worker's script has no loader, and its end is reported to the worker.
        if event["type"] in _CODE and event["loaderId"]:
            self.loading_code[event["requestId"]] = url, time.monotonic()
            self._changed()

    def _answered(self, event: Params) -> None:
        status = event["response"]["status"]
        if event["type"] == "Document" and event.get("frameId") == self._main_frame_id:
            self.status = status
        if status >= 400 and (request := self._requests.pop(event["requestId"], None)):
            self._emit("http_error", status=status, method=request[0], url=request[1])

    def _failed(self, event: Params) -> None:
        request = self._requests.get(event["requestId"])
        if request and not event.get("canceled"):
            error = event["errorText"] or event.get("blockedReason", "blocked")
            self._emit("http_error", status=None, error=error, method=request[0], url=request[1])
        self._ended(event)

    def _ended(self, event: Params) -> None:
        self._requests.pop(event["requestId"], None)
        if self.loading_code.pop(event["requestId"], None):
            self._changed()
