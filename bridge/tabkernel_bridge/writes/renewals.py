"""A site that has lost the login begins a new session, whatever status it answers a write with."""

from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.network.log import masked
from tabkernel_bridge.scripts.conventions import words
from tabkernel_bridge.writes.log import Write

_LOGIN_COOKIE = words("LOGIN_COOKIE")
_MOST_REQUESTS = 200


class Renewals:
    def __init__(self) -> None:
        self._requests: dict[str, Write | None] = {}  # Cookies may be reported after their end.
        self._is_habit = False  # Some sites renew the cookie with every answer.

    def note_request(self, request_id: str, write: Write | None) -> None:
        self._requests[request_id] = write
        if len(self._requests) > _MOST_REQUESTS:
            del self._requests[next(iter(self._requests))]

    def note_headers(self, event: Params) -> None:
        if event["requestId"] not in self._requests:
            return
        lines = masked(event["headers"], True).get("set-cookie", "").splitlines()
        renews = any(_LOGIN_COOKIE.search(line.partition("=")[0]) for line in lines)
        if write := self._requests[event["requestId"]]:
            write.renews_login = renews and write.is_asked_for and not self._is_habit
        self._is_habit = renews
