"""`tabkernel mcp`"""

import argparse
import asyncio

from tabkernel import settings
from tabkernel.connect.choice import session_client
from tabkernel.connect.pool import Pool


async def _serve(arguments: argparse.Namespace) -> None:
    session = None if settings.gateways() else session_client()  # A gateway may be slow or down.
    if session:
        await session.start()
    # Importing the SDK takes a second, in which the session can get ready.
    from tabkernel.mcp.server import McpServer

    await McpServer(Pool(session), arguments.full, arguments.step).serve_stdio()


def run(arguments: argparse.Namespace) -> int:
    asyncio.run(_serve(arguments))
    return 0
