"""One request to a running session, in Jupyter's wire format.

Importing jupyter_client takes longer than all the rest of a `tabkernel run` call.
"""

import hmac
import json
import os
from typing import Any

import zmq

from tabkernel.errors import SessionEnded
from tabkernel.state.directory import Record, is_alive, report_expiry

_DELIMITER = b"<IDS|MSG>"
_LIVENESS_MS = 250


def _send(
    record: Record, channel: str, kind: str, content: Record, metadata: Record
) -> tuple[zmq.Socket[bytes], str]:
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
    socket.linger, socket.reconnect_ivl = 200, 10
    separator = ":" if record["transport"] == "tcp" else "-"
    socket.connect(f"{record['transport']}://{record['ip']}{separator}{record[f'{channel}_port']}")
    own_id = os.urandom(16).hex()
    header = {
        "msg_id": own_id,
        "msg_type": kind,
        "session": own_id,
        "username": "",
        "version": "5.3",
    }
    parts = [json.dumps(each).encode() for each in (header, {}, metadata, content)]
    signature = hmac.new(record["key"].encode(), b"".join(parts), "sha256").hexdigest()
    socket.send_multipart([_DELIMITER, signature.encode(), *parts])
    return socket, own_id


def _answer(record: Record, socket: zmq.Socket[bytes]) -> Record:
    with socket:
        while not socket.poll(_LIVENESS_MS):
            if not is_alive(record):
                if not record["name"].startswith("_"):
                    report_expiry(record["name"])
                raise SessionEnded
        frames = socket.recv_multipart()
    return dict(json.loads(frames[frames.index(_DELIMITER) + 5])["answer"])


def request(record: Record, **options: Any) -> Record:
    """It takes its turn with cells. Ctrl-C cancels it, and nothing else."""
    content = {"code": "", "silent": True, "stop_on_error": False}
    socket, own_id = _send(
        record, "shell", "execute_request", content, {"tabkernel": options | {"reply": True}}
    )
    try:
        return _answer(record, socket)
    except KeyboardInterrupt:
        _send(record, "control", "interrupt_request", {"msg_id": own_id}, {})[0].close()
        zmq.Context.instance().term()
        raise


def aside(record: Record, question: str, **params: Any) -> Record:
    """It is answered even while a cell runs."""
    return _answer(
        record, _send(record, "control", "aside_request", {"question": question, **params}, {})[0]
    )
