"""Notices a request that Chromium has sent twice.

When a connection that was open already ends before any answer, Chromium sends the request again on
another, a POST too. It reports the headers of the first attempt only, and the timing of the last.
So a request was repeated if we had its headers before the sending that was answered began.
"""

import math
import time

from tabkernel_bridge.chromium.connection import CdpSession, Params

_MOST_REQUESTS = 500
_CLOCK_ERROR = 0.005


class Repeats:
    """One for a browser. A new tab has too few events of its own to compare the clocks by."""

    def __init__(self) -> None:
        self._first_sent_at: dict[str, float] = {}
        self._clock_lead = math.inf  # Of ours over the browser's, by the quickest event so far.

    def follow(self, session: CdpSession) -> None:
        for name in "requestWillBeSent", "responseReceived", "loadingFinished":
            session.on(f"Network.{name}", self._compare_clocks)
        session.on("Network.requestWillBeSentExtraInfo", self._went_out)

    def was_repeated(self, request_id: str, response: Params) -> bool:
        first, timing = self._first_sent_at.get(request_id), response.get("timing")
        if not (first and timing):
            return False
        last: float = timing["requestTime"] + timing["sendStart"] / 1000
        return last > first - self._clock_lead + _CLOCK_ERROR

    def _compare_clocks(self, event: Params) -> None:
        self._clock_lead = min(self._clock_lead, time.monotonic() - event["timestamp"])

    def _went_out(self, event: Params) -> None:
        self._first_sent_at[event["requestId"]] = time.monotonic()
        if len(self._first_sent_at) > _MOST_REQUESTS:
            del self._first_sent_at[next(iter(self._first_sent_at))]
