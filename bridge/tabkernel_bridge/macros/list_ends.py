"""Whether a list has ended, has failed, or gives no evidence either way."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.macros.parts import listing
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.walls import wall_of
from tabkernel_bridge.policy.addresses import is_login_address
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.scripts.shapes import Paging, PagingMemory


class Ending(NamedTuple):
    stopped: Literal["last_page", "loop", "unsure", "error"]
    why: str = ""


def failure_in(call: Call, outcome: Outcome) -> str | None:
    """Why the next records did not come, if it is not that there are none."""
    for event in outcome["events"]:
        if event["type"] == "http_error":
            data = event["data"]
            return f"{data['url'][:200]} gave {data['status'] or data['error']}."
    if failed := call.tab.traffic.failed_read(is_data_missing=True):
        return f"{failed}."
    if not outcome["settled"]:
        return "The page was still loading."
    if call.tab.aftermath.shown_errors:
        return f"The page shows an error: {call.tab.aftermath.shown_errors[0]!r}"
    is_login = is_login_address(call.tab.url) and not is_login_address(call.page)
    return "The site asks for a login." if is_login else None


async def refusal(call: Call) -> str | None:
    """Of a page that has come in the list's place, whose elements may match all the same."""
    tab = call.tab
    if (tab.traffic.status or 0) >= 400:
        return f"{tab.url[:200]} gave {tab.traffic.status}."
    wall = await wall_of(tab)
    return wall["reason"] if wall and wall["kind"] != "empty" else None


async def once_enabled(call: Call, look: Callable[[], Awaitable[Paging]]) -> Paging:
    """A Next may be off only while its page loads. It gets longer if a count says there is more."""
    began = time.monotonic()
    while True:
        paging = await look()
        control, position = paging["next"], paging["position"]
        if control and not control["disabled"]:
            return paging
        if position:
            patience = call.timeout / 1000 * bool(position["left"])
        else:
            patience = WAIT.next_stays_off * bool(control and not paging["is_highest_number"])
        if time.monotonic() - began >= patience:
            return paging
        await asyncio.sleep(0.1)
        call.deadline.restart()


def ending_of(paging: Paging, count: int, memory: PagingMemory | None) -> Ending:
    """For a page that offers no way on. `memory` is of the control that led to it."""
    if position := paging["position"]:
        if position["left"]:
            remedy = "Click its pager by a selector, and read each page."
            return Ending(
                "unsure", f"The page says {position['text']!r}, but has no usable Next. {remedy}"
            )
        return Ending("last_page")
    # The control that led here has gone or stays off, or the page numbers end here.
    has_led_here = memory and (memory["signature"] or not paging["unexplained"])
    if paging["next"] or paging["is_highest_number"] or count in paging["totals"]:
        return Ending("last_page")
    if (claim := paging["claim"]) and (claim["total"] or 0) > count:
        return Ending("unsure", f"The page says {claim['text']!r}, but has no usable Next.")
    if has_led_here:
        return Ending("last_page")
    if controls := paging["unexplained"]:
        named = listing([each or "a control with no name" for each in controls])
        return Ending(
            "unsure", f"No Next was recognised. If one of these leads on, click it: {named}."
        )
    return Ending("last_page")  # Nothing by the list could lead on, and scrolling brought nothing.
