"""Harmless attempts at what the OS sandbox should stop, so that we report what really holds."""

import mmap
import os
import socket
import sys
from collections.abc import Callable


def _read_outside(memory_mb: int) -> None:
    os.listdir("/")


def _use_network(memory_mb: int) -> None:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))


def _start_program(memory_mb: int) -> None:
    # Only where programs may start does the system get as far as missing this one.
    try:
        os.execv("/nonexistent/program", ["program"])
    except FileNotFoundError:
        if os.uname().sysname == "Darwin":  # Seatbelt decides later, under the same profile.
            _read_outside(memory_mb)


def _signal_others(memory_mb: int) -> None:
    os.kill(os.getppid(), 0)


def _multiply(memory_mb: int) -> None:
    if os.fork() == 0:
        os._exit(0)


def _exceed_memory(memory_mb: int) -> None:
    mmap.mmap(-1, memory_mb << 20, flags=mmap.MAP_PRIVATE).close()


PROBES: dict[str, Callable[[int], None]] = {
    "files": _read_outside,
    "network": _use_network,
    "programs": _start_program,
    "signals": _signal_others,
    "processes": _multiply,
    "memory": _exceed_memory,
}


def gaps(memory_mb: int) -> list[str]:
    found = []
    for name, probe in PROBES.items():
        try:
            probe(memory_mb)
        except OSError:
            continue
        found.append(name)
    return found


if sys.platform == "win32":
    import contextlib
    import subprocess

    def gaps_in_job(memory_mb: int) -> list[str]:
        """A job object limits processes and memory, and nothing else."""
        found = ["files", "network", "signals"]
        with contextlib.suppress(OSError):
            command = [sys._base_executable, "-V"]
            subprocess.run(
                command, input=b"", capture_output=True, creationflags=subprocess.DETACHED_PROCESS
            )
            found += ["programs", "processes"]
        with contextlib.suppress(MemoryError):
            bytes(memory_mb << 20)
            found.append("memory")
        return found
