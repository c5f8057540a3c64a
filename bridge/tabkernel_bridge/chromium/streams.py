"""Saves a CDP stream, such as a PDF, to a file."""

import base64
from pathlib import Path

from tabkernel_bridge.chromium.connection import CdpSession
from tabkernel_bridge.core.atomic import replacing


async def save_stream(session: CdpSession, handle: str, path: Path) -> None:
    try:
        with replacing(path) as file:
            while True:
                piece = await session.send_raw("IO.read", {"handle": handle, "size": 1 << 20})
                data = piece["data"]
                file.write(base64.b64decode(data) if piece.get("base64Encoded") else data.encode())
                if piece["eof"]:
                    return
    finally:
        session.post("IO.close", {"handle": handle})
