"""Reads a CDP stream, such as a PDF."""

import base64
from collections.abc import AsyncIterator
from pathlib import Path

from tabkernel_bridge.chromium.connection import CdpSession
from tabkernel_bridge.core.atomic import replacing


async def read_stream(session: CdpSession, handle: str) -> AsyncIterator[bytes]:
    try:
        while True:
            piece = await session.send_anyway("IO.read", {"handle": handle, "size": 1 << 20})
            data = piece["data"]
            yield base64.b64decode(data) if piece.get("base64Encoded") else data.encode()
            if piece["eof"]:
                return
    finally:
        session.post("IO.close", {"handle": handle})


async def save_stream(session: CdpSession, handle: str, path: Path) -> None:
    with replacing(path) as file:
        async for piece in read_stream(session, handle):
            file.write(piece)
