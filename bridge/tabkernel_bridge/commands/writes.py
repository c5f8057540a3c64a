"""The account of what the session has sent."""

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.writes.account import entry_of


@command(
    "list_writes",
    smart="writes",
    effect="none",
    needs="nothing",
    keywords="sent changed account audit log posted submitted saved fields",
    example="smart.writes()",
)
async def list_writes(call: Call, limit: int = 50) -> list[Params]:
    """List the latest writes of the session, oldest first: what may have changed a site's data.

    Each has its `time`, `step`, `button`, `method`, `url`, `fields`, `state` and `status`.
    """
    latest = call.shared.writes.since(0)[::-1][: max(limit, 0)]
    return [entry_of(each, call.shared.secrets.redact_stored) for each in latest[::-1]]
