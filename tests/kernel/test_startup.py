import subprocess
import sys

CHECK = """
import sys
from tabkernel import startup

startup.defer_package("mcp")
startup.defer_package("mcp.server")
import tabkernel.mcp.server
assert "mcp.client" not in sys.modules and "mcp.server.mcpserver" not in sys.modules
from mcp import Client
from mcp.server import MCPServer
"""


def test_the_mcp_server_loads_only_its_part_of_the_sdk_and_the_rest_still_imports():
    subprocess.run([sys.executable, "-c", CHECK], check=True)
