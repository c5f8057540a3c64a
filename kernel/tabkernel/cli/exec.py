"""`tabkernel exec`: prints and the value go to stdout, everything else to stderr."""

import argparse
import asyncio
import base64
import importlib.util
import sys
import time
from pathlib import Path

from tabkernel import settings
from tabkernel.connect.client import Message, session_client
from tabkernel.session.replies.report import VARIABLES


def show(kind: str, content: Message) -> None:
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
    path = Files(settings.load().workspace, []).unused("screenshots", name)
    path.write_bytes(base64.b64decode(data))
    return path


def _source(arguments: argparse.Namespace) -> str:
    if arguments.code is not None:
        return str(arguments.code)
    saved = sys.stdin.buffer.read() if arguments.file == "-" else Path(arguments.file).read_bytes()
    return importlib.util.decode_source(saved)


async def _execute(code: str, timeout_ms: float, name: str | None) -> int:
    def show_for_a_shell(kind: str, content: Message) -> None:
        if kind == "error":
            lines = [
                line.replace("larger timeout_ms", "larger --timeout")
                for line in content["traceback"]
            ]
            if not name and lines[-1].startswith(tuple(VARIABLES.values())):
                lines[-1] = (
                    "The session has ended. With -s NAME, its page and variables would stay."
                )
            content = {"traceback": lines}
        show(kind, content)

    async with session_client(name, show_for_a_shell) as session:
        return int((await session.execute(code, timeout_ms=timeout_ms))["status"] != "ok")


def run_cell(code: str, timeout_ms: float, name: str | None) -> int:
    return asyncio.run(_execute(code, timeout_ms, name))


def run(arguments: argparse.Namespace) -> int | str:
    try:
        code = _source(arguments)
    except OSError as error:
        return f"{arguments.file} cannot be read: {error.strerror}. To run code directly, use -c."
    except (SyntaxError, UnicodeError):
        return f"{arguments.file} is not UTF-8 text. Save it as UTF-8."
    return run_cell(code, arguments.timeout, arguments.session)
