import asyncio
import re

import pytest

from tests.support.servers import end_sessions, environment, mcp_client, text_of


class Agent:
    def __init__(self, client, home):
        self.client = client
        self.workspace = home / "workspace"

    async def call(self, code, **arguments):
        return await self.client.call_tool("execute", {"code": code} | arguments)

    async def ok(self, code, **arguments):
        result = await self.call(code, **arguments)
        assert not result.is_error, text_of(result)
        return text_of(result)

    async def fails(self, code, **arguments):
        result = await self.call(code, **arguments)
        assert result.is_error, text_of(result)
        return text_of(result)

    async def value(self, code, **arguments):
        """What the cell printed and gave, without the fence or a new page's overview."""
        text = await self.ok(code, **arguments)
        lines = re.sub(r"(?s)Now on this page:.*(?=\[/PAGE_CONTENT)", "", text).splitlines()
        return "\n".join(line for line in lines if "PAGE_CONTENT id=" not in line)


@pytest.fixture(scope="session")
async def agent(tmp_path_factory):
    """One real MCP server, through the SDK's client."""
    home = tmp_path_factory.mktemp("home")
    started, finished = asyncio.get_running_loop().create_future(), asyncio.Event()

    async def hold_open():  # The client has to be entered and left by one task.
        async with mcp_client(environment(home, secret_password="hunter2-secret")) as client:
            started.set_result(Agent(client, home))
            await finished.wait()

    holding = asyncio.create_task(hold_open())
    yield await started
    finished.set()
    await holding
    end_sessions(home)
