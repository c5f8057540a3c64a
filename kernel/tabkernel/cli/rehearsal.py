"""`tabkernel replay --rehearse`: runs a skill with writes denied, and prints the first of them."""

import argparse
import json

from tabkernel.cli.progress import STOPPED, log
from tabkernel.connect.local import PrivateClient
from tabkernel.environment import overridden
from tabkernel.protocol import Cell
from tabkernel.skills.calling import Ended, Invocation
from tabkernel.skills.parameters import refusal
from tabkernel_bridge.core.errors import CodedError

# A page whose form was not sent may ask before it is left.
_NEW_TAB = """\
_used = bridge.send("get_active_tab")["id"]
bridge.send("create_tab")
bridge.send("close_tab", tab_id=_used)
"""


async def rehearse(
    arguments: argparse.Namespace, login: Invocation | None, calls: dict[int | None, Invocation]
) -> int:
    """`calls` are by their line in the file. Each gets a line of JSON on stdout."""
    if arguments.session:
        raise refusal("A rehearsal runs in a session of its own, with no -s.")
    status = 0
    with overridden({"writes": "deny"}):
        async with PrivateClient() as session:

            async def play(call: Invocation, before: str = "") -> Ended:
                code, shown = (
                    f"{before}{call.replay_code()}_ended",
                    f"# A rehearsal\n{call.summary}",
                )
                cell = Cell(
                    code=code, timeout_ms=arguments.timeout, audience="program", shown_as=shown
                )
                if not (reply := await session.request(cell)).ok:
                    raise CodedError("action_error", reply.error_message, "")
                return Ended.model_validate_json(reply.value)

            if login and (ended := await play(login)).code:
                log(f"The login failed. {ended.cause}")
                return STOPPED
            for line, call in calls.items():
                ended = await play(call, _NEW_TAB)
                place = {"line": line} if line else {}
                told: dict[str, object]
                told = {"step": ended.step, **ended.write} if ended.write else {"request": None}
                if ended.code and not ended.write:
                    status, told = STOPPED, {"error": ended.cause}
                print(json.dumps(place | told, ensure_ascii=False), flush=True)
    return status
