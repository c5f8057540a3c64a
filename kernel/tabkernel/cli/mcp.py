"""`tabkernel mcp`"""

import argparse
import asyncio
import gc
import os

from tabkernel import settings
from tabkernel.environment import overridden
from tabkernel.state.directory import STARTS_BROWSER
from tabkernel_bridge.chromium import desktop


async def _serve(arguments: argparse.Namespace) -> None:
    from tabkernel.connect.choice import session_client

    session = None if settings.gateways() else session_client()  # A gateway may be slow or down.
    if session:
        with overridden({STARTS_BROWSER: True}):
            await session.start()
    # Importing the SDK takes most of a second, in which the session and its browser get ready.
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True  # A server uses few of its hundreds of models.
    try:
        from tabkernel.connect.pool import Pool
        from tabkernel.mcp.server import McpServer
    finally:
        del BaseModel.model_config["defer_build"]
    gc.freeze()
    gc.enable()
    await McpServer(
        Pool(session), arguments.full, arguments.step, arguments.max_tools
    ).serve_stdio()


def run(arguments: argparse.Namespace) -> int:
    gc.disable()  # Until the imports are done, of which it would take a tenth.
    os.environ.update(desktop.missing_variables())
    asyncio.run(_serve(arguments))
    return 0
