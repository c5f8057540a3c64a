"""Which `tabkernel serve` processes there are: servers/PORT.json in the home folder."""

import contextlib
import json
from collections.abc import Iterator

import psutil

from tabkernel.environment import home_folder
from tabkernel.state.directory import is_alive
from tabkernel.state.files import private_folder, write_private


@contextlib.contextmanager
def announced(port: int) -> Iterator[None]:
    process, file = psutil.Process(), private_folder(home_folder() / "servers") / f"{port}.json"
    write_private(file, json.dumps({"pid": process.pid, "started": process.create_time()}).encode())
    try:
        yield
    finally:
        file.unlink(missing_ok=True)


def ports() -> list[int]:
    found = []
    for file in home_folder().glob("servers/*.json"):
        with contextlib.suppress(OSError, ValueError):  # It is just ending.
            found += [int(file.stem)] * is_alive(json.loads(file.read_bytes()))
    return sorted(found)
