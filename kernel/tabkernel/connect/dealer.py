"""Sends one ZeroMQ message to a session's shell socket, and yields the messages that come back.

Importing pyzmq would take a third of a `tabkernel run`. A Unix socket needs no encryption, so
there the frames are written directly, as ZMTP 3.0 defines them (ZeroMQ RFC 23).
"""

import contextlib
import socket
from collections.abc import Generator, Iterator
from io import BufferedReader

from tabkernel.connect import named
from tabkernel.errors import SessionEnded
from tabkernel.state.directory import Record

_GREETING = (b"\xff" + bytes(8) + b"\x7f\x03\x00NULL").ljust(64, b"\0")
_READY = b"\x05READY\x0bSocket-Type\0\0\0\x06DEALER"
_MORE, _LONG, _COMMAND = 1, 2, 4
_LIVENESS_MS = 250


def replies(record: Record, frames: list[bytes]) -> Generator[list[bytes], None, None]:
    if record["transport"] != "ipc":
        yield from _over_tcp(record, frames)
    with contextlib.suppress(OSError, EOFError):
        yield from _over_unix_socket(f"{record['ip']}-{record['shell_port']}", frames)
    named.check_alive(record)
    raise SessionEnded


def _over_unix_socket(path: str, frames: list[bytes]) -> Iterator[list[bytes]]:
    with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as stream:
        link.connect(path)
        link.sendall(_GREETING + bytes([_COMMAND, len(_READY)]) + _READY)
        _exactly(stream, len(_GREETING))
        _message(stream)  # Its READY.
        flags = [_LONG | _MORE] * (len(frames) - 1) + [_LONG]
        link.sendall(b"".join(map(_framed, flags, frames)))
        while True:
            yield _message(stream)


def _framed(flags: int, body: bytes) -> bytes:
    return bytes([flags]) + len(body).to_bytes(8) + body


def _message(stream: BufferedReader) -> list[bytes]:
    frames, flags = [], _MORE
    while flags & _MORE:
        flags = _exactly(stream, 1)[0]
        size = int.from_bytes(_exactly(stream, 8 if flags & _LONG else 1))
        frames.append(_exactly(stream, size))
    return frames


def _exactly(stream: BufferedReader, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError
    return data


def _over_tcp(record: Record, frames: list[bytes]) -> Iterator[list[bytes]]:
    import zmq

    dealer: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
    with dealer:
        dealer.linger, dealer.reconnect_ivl = 0, 10
        if public := record.get("curve_publickey"):
            dealer.curve_serverkey = dealer.curve_publickey = public.encode()
            dealer.curve_secretkey = record["curve_secretkey"].encode()
        dealer.connect(f"tcp://{record['ip']}:{record['shell_port']}")
        dealer.send_multipart(frames)
        while True:
            while not dealer.poll(_LIVENESS_MS):
                named.check_alive(record)
            yield dealer.recv_multipart()
