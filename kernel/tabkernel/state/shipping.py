"""The session's side of file transfer to a client on another machine."""

import base64
import hashlib
import os
import stat
from pathlib import Path

from tabkernel.protocol import Chunk, FileChange, Transfer
from tabkernel_bridge.policy.files import Files

CHUNK_BYTES = 1 << 20


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(file: Path) -> tuple[int, int]:
    """It changes when the file does."""
    status = file.lstat()
    return status.st_mtime_ns, status.st_size


def stamps(workspace: Path, folder: str = "") -> dict[str, tuple[int, int]]:
    """Of every plain file, by its path in the workspace."""
    found = {}
    for parent, _, names in os.walk(workspace / folder):
        for path in (Path(parent, name) for name in names):
            if stat.S_ISREG(path.lstat().st_mode):
                found[path.relative_to(workspace).as_posix()] = stamp_of(path)
    return found


class Shipping:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._known: dict[str, tuple[tuple[int, int], str]] = {}

    def changes(self) -> list[FileChange]:
        changes = []
        for name, stamp in stamps(self._files.workspace).items():
            old_stamp, old = self._known.get(name, (None, None))
            if stamp != old_stamp and name.isprintable():
                new = digest(self._files.workspace / name)
                self._known[name] = stamp, new
                changes.append(FileChange(path=name, size=stamp[1], digest=new, replaces=old))
        return changes

    def transfer(self, request: Transfer) -> Chunk:
        if request.data is None:
            with self._files.to_save(request.path).open("rb") as source:
                source.seek(request.offset)
                return Chunk(data=base64.b64encode(source.read(CHUNK_BYTES)).decode())
        file = self._files.to_write(request.path)
        with file.open("ab" if request.offset else "wb") as target:
            written = target.write(base64.b64decode(request.data))
        if written < CHUNK_BYTES:
            self._known[request.path] = stamp_of(file), digest(file)
        return Chunk()
