"""How the messages of protocol.py travel inside Jupyter's.

A request is JSON text in the metadata of an `execute_request` with no code, and its reply is JSON
text in the `execute_reply`. Every gateway forwards those, and another release runs nothing.
`tabkernel run` imports this in place of pydantic, which would double its start-up time.
"""

import json
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from tabkernel.errors import SessionError

JupyterMessage = dict[str, Any]

# Raise it when the two sides of an upgrade could misread each other.
VERSION = 3
KEY = "tabkernel"
NOTICE_TYPE = "tabkernel_notice"
NO_CODE = {"code": "", "silent": True, "stop_on_error": False}
# jupyter_client refuses a message that it has seen. Its default of 65,536 signatures takes 9 MB.
SIGNATURES_REMEMBERED = 500


class Notice(NamedTuple):
    """Something to tell the user before the reply has come."""

    topic: Literal[
        "waiting", "person", "new_session", "similar_name", "note", "question", "answered"
    ]
    text: str


ASKED_IN_WEB_UI = Notice("person", "A write waits for the user's answer in the web UI.")
OnNotice = Callable[[Notice], None]


def pack(message: dict[str, Any]) -> JupyterMessage:
    """As text, because Jupyter's own JSON has no NaN and refuses half of a surrogate pair."""
    text = json.dumps(message, ensure_ascii=False).encode(errors="replace").decode()
    return {KEY: {"protocol": VERSION, "message": text}}


def unpack(holder: JupyterMessage) -> Any:
    """None if it is from another release."""
    ours = holder.get(KEY)
    is_readable = isinstance(ours, dict) and ours.get("protocol") == VERSION
    return json.loads(holder[KEY]["message"]) if is_readable else None


def other_release(remedy: str) -> SessionError:
    message = "The session and this client are from different releases of tabkernel."
    return SessionError("unsupported", message, remedy)


def failure(name: str, message: str, text: str) -> JupyterMessage:
    """The content of Jupyter's `error` message, and of a reply that failed."""
    return {"status": "error", "ename": name, "evalue": message, "traceback": text.splitlines()}
