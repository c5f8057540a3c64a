"""Finding a named session, or starting it. `tabkernel run` imports this, so it stays light."""

from collections.abc import Iterable
from difflib import get_close_matches

from tabkernel.errors import SessionEnded, SessionError
from tabkernel.framing import VERSION, Notice, other_release
from tabkernel.state import directory


def reach(name: str) -> tuple[directory.Record, Notice | None]:
    """Its record, and a notice if the name has not been used before."""
    name, notice = directory.checked(name), None
    if not (record := directory.running(name)):
        from tabkernel.connect.processes import start

        directory.report_expiry(name)
        known = directory.names()
        notice = None if name in known else new_session(name, known)
        record = start(name)
    check_release(record)
    if not directory.guards().items() <= record["guards"].items():
        raise SessionError(
            "policy_denied",
            f"The session {name} was started without the policy, proxy or sandbox asked for here.",
            f"End it with `tabkernel session end {name}`, or use another name.",
        )
    return record, notice


def new_session(name: str, known: Iterable[str]) -> Notice:
    text = f"The session {name} is new."
    if similar := get_close_matches(name, [each for each in known if each[0] != "_"], cutoff=0.7):
        return Notice("similar_name", f"{text} Did you mean {' or '.join(similar)}?")
    return Notice("new_session", text)


def check_release(record: directory.Record) -> None:
    if record.get("protocol") != VERSION:
        raise other_release(
            f"End it with `tabkernel session end {record['name']}`, and call again. "
            "Its login is kept, but not its tabs or variables."
        )


def check_alive(record: directory.Record) -> None:
    if not directory.is_alive(record):
        if not record["name"].startswith("_"):
            directory.report_expiry(record["name"])
        raise SessionEnded
