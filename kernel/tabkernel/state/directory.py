"""Which sessions there are. `tabkernel run` imports this, so it has to stay light.

running/NAME.json is a live session's Jupyter connection file, with its process added. A private
session is there too, under a name that begins with an underscore. sessions/NAME/ has the login.
"""

import contextlib
import hashlib
import json
import re
import socket
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from tabkernel.environment import home_folder, may_set
from tabkernel.errors import SessionEnded, SessionError
from tabkernel.framing import VERSION
from tabkernel.state.files import SOCKET_FOLDER_PREFIX, private_folder, write_private

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
NAME_VARIABLE = "TABKERNEL_SESSION_NAME"
STARTS_BROWSER = "session_starts_browser"  # Passed as a setting is, though it is none.


class Record(TypedDict):
    """What we read of running/NAME.json."""

    transport: str
    ip: str
    shell_port: int
    key: str
    name: str
    pid: int
    started: float
    guards: dict[str, str]
    protocol: NotRequired[int]
    curve_publickey: NotRequired[str]
    curve_secretkey: NotRequired[str]


def checked(name: str) -> str:
    """In lower case, since some file systems cannot tell Work from work."""
    if not re.fullmatch(NAME, name):
        raise SessionError(
            "invalid_argument",
            f"{name[:80]!r} cannot name a session.",
            "A name is up to 64 letters, digits, hyphens and underscores, from a letter or digit.",
        )
    return name.lower()


def login_folder(name: str) -> Path:
    return home_folder() / "sessions" / checked(name)


def connection_file(name: str) -> Path:
    return (
        home_folder()
        / "running"
        / f"{name if re.fullmatch('_[0-9]+', name) else checked(name)}.json"
    )


def guards() -> dict[str, str]:
    """The settings that a session must have, if it is to serve this caller."""
    if not may_set("policy", "require_confinement", "proxy"):
        return {}
    from tabkernel.settings import unvalidated

    values, found = unvalidated(), {}
    if policy := values.get("policy"):
        found["policy"] = str(policy)
        with contextlib.suppress(OSError):
            found["policy_digest"] = hashlib.sha256(policy.read_bytes()).hexdigest()
    if str(values.get("require_confinement")).lower() in ("1", "true", "t", "yes", "y", "on"):
        found["require_confinement"] = "on"
    if proxy := values.get("proxy"):  # Its password stays out of the file.
        found["proxy"] = str(proxy).rpartition("@")[2]
    return found


def announce(name: str, connection: dict[str, Any]) -> None:
    import psutil

    process = psutil.Process()
    own = {"name": name, "pid": process.pid, "started": process.create_time(), "protocol": VERSION}
    file = connection_file(name)
    private_folder(file.parent)
    write_private(file, json.dumps(connection | own | {"guards": guards()}).encode())


def _listens(record: Record) -> bool:
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        probe.connect(f"{record['ip']}-{record['shell_port']}")
        return True
    return False


def is_alive(record: Record) -> bool:
    if record.get("transport") == "ipc" and _listens(record):  # That spares the import of psutil.
        return True
    import psutil

    try:
        process = psutil.Process(record["pid"])
        same = abs(process.create_time() - record["started"]) < 2  # The clock may have been set.
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _record(name: str) -> Record | None:
    try:
        return cast(Record, json.loads(connection_file(name).read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def running(name: str) -> Record | None:
    record = _record(name)
    return record if record and is_alive(record) else None


def clean_up(name: str) -> None:
    """Remove what a killed session left. For a named one, the caller holds its lock."""
    record = _record(name)
    if record and not is_alive(record):
        connection_file(name).unlink(missing_ok=True)
        import shutil

        sockets = Path(record["ip"]).parent
        if sockets.name.startswith(SOCKET_FOLDER_PREFIX):
            shutil.rmtree(sockets, ignore_errors=True)


def names() -> list[str]:
    home = home_folder()
    found = {
        *(each.stem for each in home.glob("running/*.json")),
        *(each.name for each in home.glob("sessions/*")),
    }
    return sorted(name for name in found if re.fullmatch(f"{NAME}|_[0-9]+", name))


def running_names() -> list[str]:
    return [name for name in names() if name[0] != "_" and running(name)]


def report_expiry(name: str) -> None:
    """Raises once for a session that has expired."""
    with contextlib.suppress(FileNotFoundError):
        (login_folder(name) / "expired").unlink()
        raise SessionEnded(
            f"The session {name} expired unused. Its login is kept, but not its variables."
        )
