"""The other tools' programs, which `make .venv/peers` installs."""

import os
import platform
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

from tabkernel_bridge.chromium.discovery import find_browser

PEERS = Path(sys.prefix) / "peers/node_modules"
PLAYWRIGHT_MCP = PEERS / ".bin/playwright-mcp"
_ARCHITECTURE = "x64" if platform.machine() == "x86_64" else "arm64"
AGENT_BROWSER = PEERS / f"agent-browser/bin/agent-browser-{sys.platform}-{_ARCHITECTURE}"


def playwright_mcp(folder):
    """It launches its own browser, as tabkernel does, so that start-up compares fairly."""
    flags = ["--headless", "--isolated", "--no-sandbox", "--executable-path", find_browser()]
    server = StdioServerParameters(
        command=str(PLAYWRIGHT_MCP), args=flags, cwd=folder, env=dict(os.environ)
    )
    return Client(server, mode="legacy")
