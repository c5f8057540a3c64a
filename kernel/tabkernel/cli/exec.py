"""`tabkernel exec`: prints and the value go to stdout, everything else to stderr."""

import argparse
import asyncio
import base64
import importlib.util
import sys
import time
from pathlib import Path

from tabkernel import settings
from tabkernel.cli.output import print_notice
from tabkernel.connect.choice import session_client
from tabkernel.framing import JupyterMessage
from tabkernel.protocol import Cell
from tabkernel_bridge.core.atomic import write_atomically


def show(kind: str, content: JupyterMessage) -> None:
    if kind == "stream":
        print(content["text"], end="", file=getattr(sys, content["name"]), flush=True)
    elif kind == "error":
        print(*content["traceback"], sep="\n", file=sys.stderr)
    elif kind in ("display_data", "execute_result"):
        pictures = {k: v for k, v in content["data"].items() if k.startswith("image/")}
        text = content["data"].get("text/plain", "")
        for media_type, data in pictures.items():
            if " saved as " not in text:
                text = f"<image saved as {_save(data, media_type.removeprefix('image/'))}>"
        print(text, flush=True)


def _save(data: str, extension: str) -> Path:
    from tabkernel_bridge.policy.files import Files

    name = time.strftime(f"%Y%m%d-%H%M%S.{extension}")
    path = Files(settings.load().workspace, []).reserve("screenshots", name)
    write_atomically(path, base64.b64decode(data))
    return path


def _source(arguments: argparse.Namespace) -> str:
    if arguments.code is not None:
        return str(arguments.code)
    saved = sys.stdin.buffer.read() if arguments.file == "-" else Path(arguments.file).read_bytes()
    return importlib.util.decode_source(saved)


async def _execute(code: str, timeout_ms: float, name: str | None) -> int:
    cell = Cell(code=code, timeout_ms=timeout_ms, audience="shell", ends_session=not name)
    async with session_client(name, show) as session:
        return int(not (await session.request(cell, on_notice=print_notice)).ok)


def run(arguments: argparse.Namespace) -> int | str:
    try:
        code = _source(arguments)
    except OSError as error:
        return f"{arguments.file} cannot be read: {error.strerror}. To run code directly, use -c."
    except (SyntaxError, UnicodeError):
        return f"{arguments.file} is not UTF-8 text. Save it as UTF-8."
    return asyncio.run(_execute(code, arguments.timeout, arguments.session))
