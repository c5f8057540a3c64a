"""`tabkernel run` and `tabkernel session`, for sessions on a gateway."""

import sys
from typing import Any

from tabkernel.connect.gateway import gateway_client

Answer = dict[str, Any]


async def perform(url: str, name: str, action: str, words: list[str]) -> Answer:
    async with gateway_client(url, name) as session:
        while "tell" in (
            answer := (await session.execute("", action=action, words=words, cwd=""))["answer"]
        ):
            print(answer["tell"], file=sys.stderr, flush=True)
    return dict(answer)


async def manage(url: str, verb: str, name: str | None) -> Answer:
    gateway = gateway_client(url).gateway
    if name is None:
        return {"sessions": [await manage(url, "status", each) for each in gateway.names()]}
    is_running = await gateway.find(name)
    if verb == "end":
        await gateway.shut_down()
        gateway.record(name).unlink(missing_ok=True)
        return {"ended": is_running, "login_kept": False}
    if not is_running and verb == "status":
        return {"name": name, "state": "stopped"}
    async with gateway_client(url, name) as session:
        status = await session.ask("aside", {"question": "status"}, "control")
    return {"name": name, "state": "running", "gateway": gateway.url, **status["answer"]}
