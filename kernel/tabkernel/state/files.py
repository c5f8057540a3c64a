"""Folders and files that only their owner may read."""

from pathlib import Path

from tabkernel_bridge.core.atomic import write_atomically

# Of the temporary folder that holds a session's connection file and sockets.
SOCKET_FOLDER_PREFIX = "tabkernel-session-"


def private_folder(path: Path) -> Path:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def write_private(path: Path, content: bytes) -> None:
    write_atomically(path, content, private=True)
