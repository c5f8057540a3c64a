"""An action's `until`: a selector whose match ends the action, sooner or later than settling."""

import time

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.locate import is_shown, not_found
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.writes.log import listed

_SECONDS_TO_EXPLAIN = 2


async def wait_on(call: Call, selector: str, outcome: Outcome) -> Outcome:
    """The outcome, with what has happened up to the match if the page settled without one."""
    if call.tab.dialog or call.tab.closed or await is_shown(call, selector):
        return outcome
    call.deadline.restart()
    async with Action(call) as action:
        await action.begin()
        while not await is_shown(call, selector):
            if time.monotonic() >= call.deadline.at:
                call.deadline.allow(_SECONDS_TO_EXPLAIN)
                for warning in outcome["warnings"]:
                    call.tab.warn(warning)
                raise _never_shown(await not_found(call, selector))
            await call.browser.next_pulse(WAIT.until_check)
            call.tab.check_usable()
        await action.settle()
    later = action.outcome
    both = {key: outcome[key] + later[key] for key in ("events", "warnings")}
    changes = later["changes"] or outcome["changes"]
    return outcome | later | both | {"changes": changes, "writes": listed(call.writes())}


def _never_shown(error: BrowserError) -> BrowserError:
    message = f"The action was done, but what `until` names did not show. {error.message}"
    return BrowserError("timeout", message, "Look at the page before you repeat the action.")
