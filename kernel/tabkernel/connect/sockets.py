"""Chooses the socket addresses of a new session."""

import os
import tempfile
from typing import Any

from tabkernel.state.files import SOCKET_FOLDER_PREFIX

_LONGEST_SOCKET_FOLDER = 60


def private_sockets() -> dict[str, Any]:
    """In a new private folder, which neither other users nor pages can reach."""
    short = os.name != "posix" or len(tempfile.gettempdir()) <= _LONGEST_SOCKET_FOLDER
    folder = tempfile.mkdtemp(prefix=SOCKET_FOLDER_PREFIX, dir=None if short else "/tmp")
    transport = {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
    return {"connection_file": f"{folder}/kernel.json", **transport}
