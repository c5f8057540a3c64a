"""Starting and ending a named session's process. A lock makes two callers take turns."""

import contextlib
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator

import psutil
from filelock import FileLock
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import write_connection_file

from tabkernel import interpreter, settings
from tabkernel.connect.sockets import private_sockets
from tabkernel.environment import environment
from tabkernel.errors import SessionError
from tabkernel.state import directory
from tabkernel.state.files import private_folder
from tabkernel.state.login import Login
from tabkernel_bridge.chromium import snap

_SECONDS_TO_START = 60
_SECONDS_TO_END = 15


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    file = directory.connection_file(name)
    with FileLock(private_folder(file.parent) / f"{file.stem}.lock", mode=0o600):
        directory.clean_up(name)
        yield


def start(name: str) -> directory.Record:
    # Now, because the process would keep a faulty variable for as long as it lives.
    settings.load_policy(settings.load())
    with locked(name):
        if record := directory.running(name):
            return record
        log = Login(name).folder / "session.log"
        connection = private_sockets()
        file = connection.pop("connection_file")
        write_connection_file(
            file, key=secrets.token_hex(32).encode(), kernel_name="tabkernel", **connection
        )
        inherited = {k: v for k, v in environment().items() if k != "JPY_PARENT_PID"}
        with log.open("wb") as output:
            process = interpreter.start_detached(
                ["-m", "tabkernel.session", "-f", file],
                inherited | {directory.NAME_VARIABLE: name},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + _SECONDS_TO_START
        while not (record := directory.running(name)):
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                raise SessionError(
                    "action_error", f"The session {name} did not start.", f"See {log}."
                )
            time.sleep(0.01)
        return record


def end(name: str, forget: bool) -> bool:
    """Returns whether it was running."""
    folder = directory.login_folder(name)
    with locked(name):
        if record := directory.running(name):
            with contextlib.suppress(psutil.NoSuchProcess):
                process = psutil.Process(record["pid"])
                if sys.platform == "win32":  # It has no signal that a process can handle.
                    _ask_to_end(record)
                else:
                    process.terminate()
                deadline = time.monotonic() + _SECONDS_TO_END
                while directory.is_alive(record):
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.02)
            directory.clean_up(name)
        (folder / "expired").unlink(missing_ok=True)
        if forget and folder.exists():
            snap.remove_profile(folder / "profile")
            shutil.rmtree(folder)
    return record is not None


def _ask_to_end(record: directory.Record) -> None:
    client = BlockingKernelClient()
    client.load_connection_info(record)  # type: ignore[arg-type]
    with contextlib.suppress(TimeoutError):
        client.shutdown(reply=True, timeout=_SECONDS_TO_END)
    client.stop_channels()
