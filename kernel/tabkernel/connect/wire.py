"""One blocking request to a session on this machine, in Jupyter's wire format.

Importing jupyter_client takes longer than all the rest of a `tabkernel run` call.
"""

import hmac
import json
import os
from typing import TYPE_CHECKING, Any

import zmq

from tabkernel import framing
from tabkernel.connect import named
from tabkernel.state.directory import Record

if TYPE_CHECKING:
    from tabkernel.protocol import Reply, Request

_DELIMITER = b"<IDS|MSG>"
_LIVENESS_MS = 250


def request(record: Record, asked: "Request[Reply]") -> "Reply":
    from tabkernel.protocol import ReplyMessage

    return ReplyMessage(**exchange(record, asked.model_dump(), lambda _: None)).result(asked)


def _connected(record: Record) -> "zmq.Socket[bytes]":
    dealer: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
    dealer.linger, dealer.reconnect_ivl = 0, 10
    if public := record.get("curve_publickey"):
        dealer.curve_serverkey = dealer.curve_publickey = public.encode()
        dealer.curve_secretkey = record["curve_secretkey"].encode()
    joint = "-" if record["transport"] == "ipc" else ":"
    dealer.connect(f"{record['transport']}://{record['ip']}{joint}{record['shell_port']}")
    return dealer


def exchange(
    record: Record, asked: dict[str, Any], on_notice: framing.OnNotice, writes: str = "allow"
) -> Any:
    """A request and its ReplyMessage as plain data. The request ends with this process."""
    named.check_release(record)
    own_id = os.urandom(16).hex()
    header = {"msg_id": own_id, "session": own_id, "msg_type": "execute_request", "version": "5.3"}
    metadata = framing.pack({"request": asked, "pid": os.getpid(), "writes": writes})
    parts = [json.dumps(each).encode() for each in (header, {}, metadata, framing.NO_CODE)]
    signature = hmac.new(record["key"].encode(), b"".join(parts), "sha256").hexdigest()
    with _connected(record) as dealer:
        dealer.send_multipart([_DELIMITER, signature.encode(), *parts])
        while True:
            while not dealer.poll(_LIVENESS_MS):
                named.check_alive(record)
            frames = dealer.recv_multipart()
            content = json.loads(frames[frames.index(_DELIMITER) + 5])
            if framing.KEY in content:
                return framing.unpack(content)
            notice = framing.Notice(**content)
            if notice.topic != "answered":
                on_notice(framing.ASKED_IN_WEB_UI if notice.topic == "question" else notice)
