"""Start-up: fork off the reaper, confine the process, then serve cells.

Standard input brings one line of JSON settings. On POSIX it is a socket that then stays open as
the session's lifeline. On Windows a job object ends the worker, and the lifeline brings interrupts.
"""

import base64
import contextlib
import ctypes
import json
import os
import signal
import socket
import sys
import threading

_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    settings = json.loads(sys.stdin.readline())
    if sys.platform == "win32":
        connection = socket.fromshare(base64.b64decode(settings["socket"]))
        lifeline = socket.fromshare(base64.b64decode(settings["lifeline"]))
        threading.Thread(target=_pass_on_interrupts, args=(lifeline,), daemon=True).start()
    else:
        connection = socket.socket(fileno=settings["socket"])
        _leave_reaper(connection)

    # Imported only now, so that the reaper stays small.
    from tabkernel_sandbox import confinement, packages
    from tabkernel_sandbox.channel import Channel
    from tabkernel_sandbox.serve import Server

    os.chdir(settings["workspace"])
    packages.allow(settings["packages"], os.getcwd())
    channel = Channel(connection, settings["secret_key"], settings["max_message_bytes"])
    server = Server(channel, settings)
    gaps = confinement.build(os.getcwd(), settings["memory_mb"], settings["file_size_mb"])
    _close_standard_streams()
    channel.send({"type": "started", "pid": os.getpid(), "gaps": gaps})
    server.serve()


def _pass_on_interrupts(lifeline: socket.socket) -> None:
    while lifeline.recv(1):
        signal.raise_signal(signal.SIGINT)


def _leave_reaper(connection: socket.socket) -> None:
    """Return in a child. The parent reaps the workers and kills them when the session ends.

    A worker that is stuck in C code cannot notice that by itself, and a standby whose worker
    died needs a parent.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    has_group, tell_reaper = os.pipe()
    group = os.fork()
    if group == 0:
        os.setpgid(0, 0)  # Only here: on macOS it can fail if the parent calls it too.
        os.close(has_group)
        os.close(tell_reaper)
        return
    os.close(tell_reaper)
    os.read(has_group, 1)
    connection.close()
    with contextlib.suppress(ConnectionError):
        os.read(0, 1)
    with contextlib.suppress(ProcessLookupError, PermissionError):  # The latter for macOS zombies.
        os.killpg(group, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        os.wait()  # With SIGCHLD ignored, this lasts until every child has gone.
    os._exit(0)


def _close_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)
