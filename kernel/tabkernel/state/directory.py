"""Which sessions there are. `tabkernel run` imports this, so it has to stay light.

running/NAME.json is a live session's Jupyter connection file, with its process added. A private
session is there too, under a name that begins with an underscore. sessions/NAME/ has the login.
"""

import contextlib
import json
import re
import shutil
from pathlib import Path
from typing import Any

import psutil

from tabkernel.errors import SessionEnded, SessionError
from tabkernel.session import PRIVATE_FOLDER_PREFIX
from tabkernel.settings import environment, home_folder, variable
from tabkernel.state.files import private_folder, write_atomically

Record = dict[str, Any]

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
NAME_VARIABLE = "TABKERNEL_SESSION_NAME"
# A caller that asks for these must not be served by a session that lacks them.
_GUARDS = ("policy", "require_confinement")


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


def _guards() -> dict[str, str]:
    given = {each: environment().get(variable(each), "") for each in _GUARDS}
    given["policy"] = given["policy"] and str(Path(given["policy"]).expanduser().resolve())
    given["require_confinement"] = "on" * (
        given["require_confinement"].lower() in ("1", "true", "yes", "on")
    )
    return {name: value for name, value in given.items() if value}


def announce(name: str, connection: Record) -> None:
    process = psutil.Process()
    own = {"name": name, "pid": process.pid, "started": process.create_time(), "guards": _guards()}
    file = connection_file(name)
    private_folder(file.parent)
    write_atomically(file, json.dumps(connection | own).encode())


def is_alive(record: Record) -> bool:
    try:
        process = psutil.Process(record["pid"])
        same = abs(process.create_time() - record["started"]) < 2  # The clock may have been set.
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False


def _record(name: str) -> Record | None:
    try:
        return dict(json.loads(connection_file(name).read_bytes()))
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
        sockets = Path(record["ip"]).parent
        if sockets.name.startswith(PRIVATE_FOLDER_PREFIX):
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


def reach(name: str) -> Record:
    """The record of the named session, which is started if need be."""
    if not (record := running(checked(name))):
        from tabkernel.connect.processes import start

        report_expiry(name)
        record = start(checked(name))
    if not _guards().items() <= record["guards"].items():
        raise SessionError(
            "policy_denied",
            f"The session {name} was started without the policy or confinement that is asked for.",
            f"End it with `tabkernel session end {name}`, or use another name.",
        )
    return record
