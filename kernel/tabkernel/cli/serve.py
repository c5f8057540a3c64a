"""`tabkernel serve`"""

import argparse
import asyncio
import os
import signal
import socket
import sys
from urllib.parse import quote

from tabkernel import settings
from tabkernel.connect.choice import session_client
from tabkernel.connect.pool import Pool
from tabkernel.server.token import bearer_token, token_file
from tabkernel.state import servers
from tabkernel_bridge.chromium import desktop

_SECONDS_TO_FINISH = 1


def _directions(chosen: settings.Settings, port: int, token: str) -> str:
    """The token itself goes only to a terminal, and so into no log."""
    origin = f"http://127.0.0.1:{port}"
    key = f"#token={quote(token, safe='')}" if sys.stdout.isatty() else ""
    source = "the token setting" if chosen.token else token_file(chosen)
    return (
        f"tabkernel is serving on {origin}\n"
        f"  Web UI     {origin}/{key}\n"
        f"  MCP        {origin}/mcp\n"
        f"  REST       {origin}/api/v1, described at /openapi.json\n"
        f"Send `Authorization: Bearer TOKEN`. The token is in {source}"
    )


async def _serve(arguments: argparse.Namespace, listener: socket.socket) -> None:
    chosen, port = settings.load(), listener.getsockname()[1]
    settings.load_policy(chosen)
    token, session = bearer_token(chosen), session_client()
    await session.start()
    # Importing these takes a second or two, in which the session can get ready.
    import uvicorn

    from tabkernel.mcp.server import McpServer
    from tabkernel.server.app import application
    from tabkernel.server.endpoint import Service

    pool = Pool(session)
    mcp = McpServer(pool, arguments.full, arguments.step, arguments.max_tools, arguments.skills)
    config = uvicorn.Config(
        application(Service(chosen, pool, not arguments.no_pause), mcp, token),
        log_level="warning",
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    # uvicorn raises the signal again once it has stopped, which would skip our own clean-up.
    signal.signal(signal.SIGTERM, lambda *_: None)
    with servers.announced(port):
        print(_directions(chosen, port, token), flush=True)
        await uvicorn.Server(config).serve([listener])


def run(arguments: argparse.Namespace) -> int | str:
    try:
        listener = socket.create_server(("127.0.0.1", arguments.port))
    except OSError as error:
        return (
            f"Port {arguments.port} cannot be used: {error.strerror}. "
            "Choose another with --port; 0 picks a free one."
        )
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    os.environ.update(desktop.missing_variables())  # As a service, it has none of them.
    asyncio.run(_serve(arguments, listener))
    return 0
