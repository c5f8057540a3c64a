"""The files of the browser's own machine, which a file input in a hidden page can open."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Connection, Params
from tabkernel_bridge.chromium.streams import save_stream

_INPUT = "Object.assign(document.createElement('input'), {type: 'file'})"


@contextlib.asynccontextmanager
async def _opened(connection: Connection, path: str) -> AsyncIterator[tuple[CdpSession, Params]]:
    """Gives the page's session, and its `File`."""
    root = connection.root
    hidden = {"url": "about:blank", "hidden": True, "background": True}
    target = await root.send_raw("Target.createTarget", hidden)
    try:
        attached = await root.send_raw("Target.attachToTarget", target | {"flatten": True})
        session = connection.session(attached["sessionId"])
        made = await session.send_raw("Runtime.evaluate", {"expression": _INPUT})
        field = {"objectId": made["result"]["objectId"]}
        await session.send_raw("DOM.setFileInputFiles", field | {"files": [path]})
        first = {"functionDeclaration": "function () { return this.files[0] }"}
        file = (await session.send_raw("Runtime.callFunctionOn", field | first))["result"]
        yield session, {"objectId": file.get("objectId")}
    finally:
        root.post("Target.closeTarget", target)


async def has_same_file(connection: Connection, path: Path) -> bool:
    """A local address proves nothing: it may lead into a tunnel or a container."""
    measure = {"functionDeclaration": "function () { return this.size }"}
    with contextlib.suppress(CdpError):
        async with _opened(connection, str(path)) as (session, file):
            size = (await session.send_raw("Runtime.callFunctionOn", file | measure))["result"]
            return bool(0 < size.get("value", 0) == path.stat().st_size)
    return False


async def fetch_file(connection: Connection, path: str, target: Path) -> None:
    async with _opened(connection, path) as (session, file):
        blob = await session.send_raw("IO.resolveBlob", file)
        await save_stream(session, f"blob:{blob['uuid']}", target)
