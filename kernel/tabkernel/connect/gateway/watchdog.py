"""A small process that cleans up on a gateway if its client is killed.

A gateway does not tell a kernel that a client has gone. This process waits for the client's end of
a pipe to close, and then deletes a private kernel, or cancels the client's requests to a named one.
"""

import json
import os
import subprocess
import sys
from typing import NamedTuple

from tabkernel import interpreter
from tabkernel.environment import home_folder

_SECONDS_TO_CLEAN_UP = 60


class Orphan(NamedTuple):
    url: str
    token: str
    kernel_id: str
    client: str | None  # Whose requests to cancel. None for a private kernel.


class Watchdog:
    def __init__(self, orphan: Orphan) -> None:
        self._process = interpreter.start_detached(
            ["-m", __name__],
            os.environ,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        assert self._process.stdin
        self._process.stdin.write(json.dumps(orphan).encode())  # The token stays out of `ps`.
        self._process.stdin.flush()

    def dismiss(self) -> None:
        self._process.kill()
        self._process.communicate()


async def _clean_up(orphan: Orphan) -> None:
    from jupyter_client.jsonutil import json_default
    from jupyter_client.session import Session as Signer

    from tabkernel import framing
    from tabkernel.connect.gateway.kernels import Gateway
    from tabkernel.protocol import Cancel

    gateway = Gateway(orphan.url, orphan.token, home_folder())
    if not await gateway.attach(orphan.kernel_id):
        return
    if not orphan.client:
        await gateway.shut_down()
        return
    metadata = framing.pack({"request": Cancel(client=orphan.client).model_dump(), "pid": None})
    message = Signer().msg("execute_request", framing.NO_CODE, metadata=metadata)
    async with await gateway.channels() as socket:
        await socket.send(json.dumps(message | {"channel": "shell"}, default=json_default))
        while json.loads(await socket.recv())["parent_header"].get("msg_id") != message["msg_id"]:
            pass


if __name__ == "__main__":
    left = Orphan(*json.loads(sys.stdin.read()))
    import asyncio

    asyncio.run(asyncio.wait_for(_clean_up(left), _SECONDS_TO_CLEAN_UP))
