"""Chooses the socket addresses of a new session."""

import os
import tempfile
from typing import Any

import zmq

from tabkernel.state.files import SOCKET_FOLDER_PREFIX

_LONGEST_SOCKET_FOLDER = 60


def private_sockets() -> dict[str, Any]:
    """In a new private folder, which neither other users nor pages can reach."""
    short = os.name != "posix" or len(tempfile.gettempdir()) <= _LONGEST_SOCKET_FOLDER
    folder = tempfile.mkdtemp(prefix=SOCKET_FOLDER_PREFIX, dir=None if short else "/tmp")
    file = {"connection_file": f"{folder}/kernel.json"}
    if os.name == "posix":
        return file | {"transport": "ipc", "ip": f"{folder}/kernel"}
    public, secret = zmq.curve_keypair()  # Windows has only ports, which any user could listen to.
    return file | {"curve_publickey": public, "curve_secretkey": secret}
