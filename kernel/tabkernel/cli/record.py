"""`tabkernel record`: a person shows the task in a window, and it becomes a skill."""

import argparse
import asyncio
import os
import signal
import sys

from tabkernel.cli.exec import show
from tabkernel.connect.local import PrivateClient
from tabkernel.environment import variable
from tabkernel.protocol import Cell, Demonstrate
from tabkernel.skills.folder import check_name
from tabkernel_bridge.core.errors import BrowserError


async def _record(arguments: argparse.Namespace) -> int:
    finished, loop = asyncio.Event(), asyncio.get_running_loop()
    signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(finished.set))
    async with PrivateClient(show) as session:
        if not (await session.request(Demonstrate(url=arguments.url), stop=finished)).ok:
            return 1
        code = f"skill = compile_recording(None, {arguments.name!r}, {arguments.description!r})\n"
        code += "print('Saved', skill['path'])\n"
        code += "print('Parameters:', ', '.join(skill['parameters']) or 'none')"
        return int(not (await session.request(Cell(code=code, audience="shell"))).ok)


def run(arguments: argparse.Namespace) -> int | str:
    os.environ[variable("headless")] = "false"
    try:
        check_name(arguments.name)  # Now, not after the person has done the work.
        return asyncio.run(_record(arguments))
    except BrowserError as error:
        print(error.message, error.suggestion, file=sys.stderr)
        return 1
