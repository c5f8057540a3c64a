"""Drives the scrolling that reads a virtual grid, and says why a table is not complete."""

import time

from tabkernel_bridge.browser.frames import Document, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.earlier_work import aside

# Leaves a cell, which has 50 s by default, the time to use what was read.
_SECONDS_TO_SCROLL = 30
_SECONDS_FOR_A_STEP = 20
_EXPORT = "Use the page's export, or read the request that loads its data."
_REASONS = {
    "time": "Scrolling through the grid ran out of time. Pass a longer timeout, or filter it.",
    "loading": "The grid was still loading rows. Call again, with a longer timeout.",
    "canvas": f"The grid is drawn on a canvas, and gives only a part of itself as text. {_EXPORT}",
    "undrawn": f"The grid draws only the rows in view, and not all could be read. {_EXPORT}",
    "columns": f"The grid draws only the columns in view, and not all could be read. {_EXPORT}",
    "list": "The list draws only the items in view. Scroll it, and read it again.",
}


async def whole_table(call: Call, document: Document, found: Params) -> Params:
    """The table that the page found, after scrolling through it if that is needed."""
    if "canvas" in found:
        raise BrowserError(
            "unsupported",
            f"The grid is drawn on a canvas, {found['canvas']}, and has no text to read.",
            f"{_EXPORT} smart.screenshot() shows what is in view.",
        )
    if "sweep" not in found:
        return found
    try:
        cut_short = await _sweep(call, document, found["sweep"])
    except BaseException:
        scroll_back = if_possible(document.agent.endSweep(found["sweep"]))
        call.browser.connection.in_background(scroll_back)
        raise
    call.deadline.allow(_SECONDS_FOR_A_STEP)
    table: Params = await document.agent.endSweep(found["sweep"])
    return table | {"missing": cut_short or table["missing"]}


async def _sweep(call: Call, document: Document, number: int) -> str | None:
    until = time.monotonic() + max(_SECONDS_TO_SCROLL, call.timeout / 1000)
    state, cut_short = "settle", None
    while state != "done":
        # Scrolling is watched as an action is, to wait for the rows that it makes the page load.
        async with aside(call) as action:
            await action.begin()
            state = "going"
            while state == "going" and time.monotonic() < until:
                call.deadline.allow(_SECONDS_FOR_A_STEP)
                state = await document.agent.advanceSweep(number)
            if state == "settle":
                await action.settle()
        call.tab.check_usable()
        if state == "going":
            return "time"
        if state == "settle" and call.settle and not action.outcome["settled"]:
            cut_short = "loading"
    return cut_short


def unloaded_data(call: Call, is_empty: bool) -> str | None:
    """Why the page may lack data that it has asked for. The caller tells it from here on."""
    incomplete, call.incomplete = call.incomplete, None
    if not incomplete and (failed := call.tab.traffic.failed_read(is_empty)):
        return f"{failed}, so rows may be missing."
    return incomplete


def missing_part(table: Params) -> str | None:
    """Why some of this page's rows or columns were not read."""
    return _REASONS.get(table["missing"])


def truncated_reason(table: Params, most: int, limit_name: str) -> str | None:
    read, total = len(table["rows"]), table["total_rows"]
    if read == most < total and table.get("is_estimate"):
        return f"There are more than {most} rows, which is {limit_name}."
    if read == most < total:
        return f"There are {total} {limit_name.removeprefix('max_')}, and {limit_name} is {most}."
    if missing := missing_part(table):
        return missing
    if read < total:
        return (
            f"The grid says that it has {total} rows, and shows {read}. "
            "If it has pages, smart.paginate(selector, table=True) reads them all."
        )
    if table.get("is_paged"):
        return "The table has other pages. smart.paginate(selector, table=True) reads them all."
    return None
