"""What each session is doing."""

import contextlib

from tabkernel.connect import processes, wire
from tabkernel.errors import SessionEnded
from tabkernel.state import directory


def status(name: str) -> directory.Record:
    if record := directory.running(name):
        with contextlib.suppress(SessionEnded):
            place = {"pid": record["pid"], "connection_file": str(directory.connection_file(name))}
            return {"name": name, "state": "running", **place, **wire.aside(record, "status")}
    if name.startswith("_"):
        directory.clean_up(name)
        return {"name": name, "state": "gone"}
    with processes.locked(name):
        expired = (directory.login_folder(name) / "expired").exists()
    return {"name": name, "state": "expired" if expired else "stopped"}


def statuses() -> list[directory.Record]:
    return [each for each in map(status, directory.names()) if each["state"] != "gone"]
