"""`tabkernel mcp`"""

import argparse
import asyncio
import os

from tabkernel import settings
from tabkernel.connect.choice import session_client
from tabkernel.connect.pool import Pool
from tabkernel_bridge.chromium import desktop


async def _serve(arguments: argparse.Namespace) -> None:
    session = None if settings.gateways() else session_client()  # A gateway may be slow or down.
    if session:
        await session.start()
    # Importing the SDK takes a second, in which the session can get ready.
    from tabkernel.mcp.server import McpServer

    await McpServer(
        Pool(session), arguments.full, arguments.step, arguments.max_tools
    ).serve_stdio()


def run(arguments: argparse.Namespace) -> int:
    os.environ.update(desktop.missing_variables())
    asyncio.run(_serve(arguments))
    return 0
