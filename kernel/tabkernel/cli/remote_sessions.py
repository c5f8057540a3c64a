"""`tabkernel run` and `tabkernel session`, for sessions on a gateway."""

from typing import Any

from tabkernel.connect.choice import gateway_client
from tabkernel.framing import OnNotice
from tabkernel.protocol import Action, Status


async def perform(url: str, name: str, action: str, words: list[str], on_notice: OnNotice) -> Any:
    async with gateway_client(url, name) as session:
        return (await session.request(Action(name=action, words=words), on_notice=on_notice)).value


async def manage(url: str, verb: str, name: str | None) -> dict[str, Any]:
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
        status = await session.request(Status())
    return {"name": name, "state": "running", "gateway": gateway.url, **status.model_dump()}
