"""The one place where an error becomes an HTTP answer."""

import json
from typing import Any

from starlette.responses import Response

_STATUS = {
    "invalid_argument": 400,
    "unauthorized": 401,
    "policy_denied": 403,
    "unknown_command": 404,
    "not_found": 404,
    "method_not_allowed": 405,
    "dialog_open": 409,
    "browser_closed": 410,
    "session_expired": 410,
    "too_large": 413,
    "browser_not_found": 503,
}
# Also for a timeout: clients repeat a request after 408 or 504, and the input may have been given.
_PAGE_DID_NOT_COMPLY = 422


def json_response(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value), status, media_type="application/json")


class Refusal(Exception):
    def __init__(
        self, error: str, message: str, suggestion: str, details: dict[str, Any] | None = None
    ) -> None:
        self.body = {"error": error, "message": message, "suggestion": suggestion} | (
            {"details": details} if details else {}
        )
        missing = "missing" in (details or {})
        self.status = 404 if missing else _STATUS.get(error, _PAGE_DID_NOT_COMPLY)

    def response(self) -> Response:
        response = json_response(self.body, self.status)
        if self.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response
