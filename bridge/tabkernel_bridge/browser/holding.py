"""Puts a write that the browser is holding before whoever has a say in it."""

import asyncio
import time

from tabkernel_bridge.browser.host import Host
from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.network.log import masked
from tabkernel_bridge.writes.content import READS, body_of, content_of

_SECONDS_TO_BE_LOGGED = 1
_REMEDY = "If the site has changed on purpose, do the step yourself and call smart.repair_skill."


async def is_stopped(browser: Host[TabState], request: Params) -> bool:
    method, url, judge = request["method"], request["url"], browser.writes.judge
    if not judge or method in READS or ANALYTICS.search(url):
        return False
    body = body_of(request)
    content = content_of(url, masked(request["headers"], True).get("content-type", ""), body or "")
    until = time.monotonic() + _SECONDS_TO_BE_LOGGED * (not content.only_reads)
    while not (write := browser.writes.at_gate(method, url)):  # The two events race.
        if time.monotonic() >= until:
            return False
        await asyncio.sleep(0.002)
    if body is not None:
        write.take(content)
    while not write.is_readable and time.monotonic() < until:
        await asyncio.sleep(0.002)
    if not (why := await judge.objection(write)):
        return False
    write.state, write.error, write.is_judged = "stopped", why, True
    for tab in filter(None, map(browser.tabs.get, write.tab_ids)):
        tab.watch.refusal = BrowserError("check_failed", judge.failure or why, _REMEDY)
        tab.changed()
    return True
