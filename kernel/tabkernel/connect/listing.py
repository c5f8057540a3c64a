"""What each session is doing, as `tabkernel session` and the server show it."""

from typing import Any

from tabkernel.connect import processes, wire
from tabkernel.errors import SessionEnded, SessionError
from tabkernel.protocol import Status
from tabkernel.state import directory


def status(name: str) -> dict[str, Any]:
    if record := directory.running(name):
        place = {"pid": record["pid"], "connection_file": str(directory.connection_file(name))}
        about = {"name": name, "state": "running", **place}
        try:
            return about | wire.request(record, Status()).model_dump()
        except SessionError as error:
            if not isinstance(error, SessionEnded):
                return about | {"error": error.code, "message": str(error)}
    if name.startswith("_"):
        directory.clean_up(name)
        return {"name": name, "state": "gone"}
    with processes.locked(name):
        expired = (directory.login_folder(name) / "expired").exists()
    return {"name": name, "state": "expired" if expired else "stopped"}


def statuses() -> list[dict[str, Any]]:
    return [each for each in map(status, directory.names()) if each["state"] != "gone"]
