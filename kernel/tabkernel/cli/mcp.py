"""`tabkernel mcp`"""

import argparse
import asyncio
import os

from tabkernel import settings, startup
from tabkernel.environment import overridden
from tabkernel.state.directory import STARTS_BROWSER
from tabkernel_bridge.chromium import desktop


async def _serve(arguments: argparse.Namespace) -> None:
    with startup.importing():
        from tabkernel.connect.choice import session_client

        # A gateway may be slow or down.
        session = None if settings.gateways() else session_client()
        if session:
            with overridden({STARTS_BROWSER: True}):
                await session.start()
        # Importing the SDK takes most of a second, in which the session and its browser get ready.
        from pydantic import BaseModel

        BaseModel.model_config["defer_build"] = True  # A server uses few of its hundreds of models.
        from tabkernel.connect.pool import Pool
        from tabkernel.mcp.server import McpServer

        del BaseModel.model_config["defer_build"]
    server = McpServer(
        Pool(session), arguments.full, arguments.step, arguments.max_tools, arguments.skills
    )
    await server.serve_stdio()


def run(arguments: argparse.Namespace) -> int:
    os.environ.update(desktop.missing_variables())
    asyncio.run(_serve(arguments))
    return 0
