"""A workspace whose client is on another machine, and so gets its files over the connection."""

import base64
import hashlib
import os
import stat
from pathlib import Path
from typing import Any

from tabkernel_bridge.policy.files import Files

Message = dict[str, Any]
CHUNK_BYTES = 1 << 20


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamps(workspace: Path, folder: str = "") -> dict[str, tuple[int, int]]:
    """Of every plain file, by its path in the workspace."""
    found = {}
    for parent, _, names in os.walk(workspace / folder):
        for path in (Path(parent, name) for name in names):
            if stat.S_ISREG((status := path.lstat()).st_mode):
                found[path.relative_to(workspace).as_posix()] = status.st_mtime_ns, status.st_size
    return found


class Shipping:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._known: dict[str, tuple[tuple[int, int], str]] = {}

    def changes(self) -> list[Message]:
        """`replaces` is the digest of what the client had of that file last."""
        changes = []
        for name, stamp in stamps(self._files.workspace).items():
            old_stamp, replaces = self._known.get(name, (None, None))
            if stamp != old_stamp and name.isprintable():
                self._known[name] = stamp, digest(self._files.workspace / name)
                changes.append(
                    {
                        "path": name,
                        "size": stamp[1],
                        "digest": self._known[name][1],
                        "replaces": replaces,
                    }
                )
        return changes

    def transfer(self, path: str, offset: int, data: str | None = None) -> Message:
        """Reads a chunk or, given `data`, writes one."""
        if data is None:
            with self._files.to_save(path).open("rb") as source:
                source.seek(offset)
                return {"data": base64.b64encode(source.read(CHUNK_BYTES)).decode()}
        file = self._files.to_write(path, "", "file")
        with file.open("ab" if offset else "wb") as target:
            written = target.write(base64.b64decode(data))
        if written < CHUNK_BYTES:
            self._known[path] = (file.stat().st_mtime_ns, file.stat().st_size), digest(file)
        return {}
