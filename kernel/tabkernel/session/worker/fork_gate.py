"""Decides whether the worker may fork. On Linux, seccomp holds each attempt until we answer."""

import asyncio
import contextlib
import errno
import os
import select
import socket
import struct

_RECEIVE, _SEND = 0xC0502100, 0xC0182101  # SECCOMP_IOCTL_NOTIF_RECV and _SEND
_NOTIFICATION_BYTES = 80
_CONTINUE = 1


class ForkGate:
    def __init__(self, lifeline: socket.socket) -> None:
        self._lifeline = lifeline
        self._listener: int | None = None
        self._granted = False
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(lifeline, self._take_listener)

    def grant_one(self) -> None:
        self._granted = True

    def revoke(self) -> None:
        self._granted = False

    def close(self) -> None:
        self._loop.remove_reader(self._lifeline)
        if self._listener is not None:
            self._loop.remove_reader(self._listener)
            os.close(self._listener)
            self._listener = None

    def _take_listener(self) -> None:
        self._loop.remove_reader(self._lifeline)
        with contextlib.suppress(ConnectionError):
            for descriptor in socket.recv_fds(self._lifeline, 1, 1)[1]:
                os.set_inheritable(descriptor, False)
                self._listener = descriptor
                self._loop.add_reader(descriptor, self._answer, descriptor)

    def _answer(self, listener: int) -> None:
        import fcntl

        waiting = select.poll()
        waiting.register(listener, select.POLLIN)
        events = sum(flags for _, flags in waiting.poll(0))
        if events & select.POLLHUP:
            self._loop.remove_reader(listener)
        if not events & select.POLLIN:  # Receiving would block.
            return
        with contextlib.suppress(FileNotFoundError):  # A signal took the attempt back.
            notification = bytearray(_NOTIFICATION_BYTES)
            fcntl.ioctl(listener, _RECEIVE, notification)
            error, flags = (0, _CONTINUE) if self._granted else (-errno.EAGAIN, 0)
            fcntl.ioctl(listener, _SEND, notification[:8] + struct.pack("qiI", 0, error, flags))
            self._granted = False
