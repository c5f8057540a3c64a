"""Puts a write that the browser is holding before whoever has a say in it."""

import asyncio
import time
from typing import Any

from tabkernel_bridge.browser.host import Host
from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.network.log import body_of, masked
from tabkernel_bridge.policy.write_rules import SOCKET
from tabkernel_bridge.writes.content import READS, Content, content_of
from tabkernel_bridge.writes.log import Write
from tabkernel_bridge.writes.permission import kind_of

_SECONDS_TO_BE_LOGGED = 1
_LOOK_SECONDS = 0.002
_REMEDY = "If the site has changed on purpose, do the step yourself and call smart.repair_skill."


async def is_stopped(browser: Host[TabState], event: Params) -> bool:
    request, judge, permission = event["request"], browser.writes.judge, browser.permission
    method, url = request["method"], request["url"]
    if method in READS or not (judge or permission):
        return False
    body = body_of(request)
    content = content_of(url, masked(request["headers"], True).get("content-type", ""), body or "")
    tab = browser.tab_of_frame(event.get("frameId", ""))
    loaded_at = tab.frames.loaded_at if tab else 0
    if content.only_reads and (not permission or permission.passes_as_query(url, loaded_at)):
        return False
    is_logged = not (content.only_reads or ANALYTICS.search(url))
    write = await _logged(browser, request, content) if is_logged else None
    refusal = None
    if write and judge and (why := await judge.objection(write)):
        write.error, refusal = why, BrowserError("check_failed", judge.failure or why, _REMEDY)
    elif permission:
        write = write or _unlogged(browser, method, url, content, tab)
        refusal = await permission.refusal(write, loaded_at)
    if write and refusal:
        _stop(browser, write, refusal)
    return bool(refusal)


async def may_open_socket(browser: Host[Any], host: str, port: int) -> bool:
    """What goes over a socket cannot be held, so it is allowed or refused as a whole."""
    assert browser.permission
    write = _unlogged(browser, SOCKET, f"ws://{host}:{port}", Content(), browser.active)
    if refusal := await browser.permission.refusal(write, 0):
        _stop(browser, write, refusal)
    else:
        write.state = "answered"
    return not refusal


async def _logged(browser: Host[TabState], request: Params, content: Content) -> Write | None:
    """The event that fills the log may come a little later."""
    until = time.monotonic() + _SECONDS_TO_BE_LOGGED
    while not (write := browser.writes.at_gate(request["method"], request["url"])):
        if time.monotonic() >= until:
            return None
        await asyncio.sleep(_LOOK_SECONDS)
    if body_of(request) is not None:
        write.take(content)
    while write.is_being_read and not write.is_readable and time.monotonic() < until:
        await asyncio.sleep(_LOOK_SECONDS)
    return write


def _unlogged(
    browser: Host[TabState], method: str, url: str, content: Content, tab: TabState | None
) -> Write:
    """No tab has told of it, as for a shared worker's."""
    tab = tab or browser.active
    cause = browser.writes.cause
    write = Write(
        step=tab.watch.step if tab else "",
        tab_ids=(tab.id,) if tab else (),
        method=method,
        url=url,
        operation=content.operation,
        fields=content.fields,
        kind="beacon" if ANALYTICS.search(url) else "script",
        is_same_site=False,
        by_input=cause.kind == "script" and method != SOCKET,
        carried=frozenset(),
        cause=cause,
        is_gated=True,
    )
    return write if write.kind == "beacon" else browser.writes.add(write)


def _stop(browser: Host[TabState], write: Write, refusal: BrowserError) -> None:
    """An action fails for what it has caused. The page's own traffic is told of once."""
    write.state, write.is_judged = "stopped", True
    is_ours = write.is_asked_for or write.kind == "form" or write.cause.kind == "script"
    kind = kind_of(write)
    tabs = [*filter(None, map(browser.tabs.get, write.tab_ids))]
    watched = [each for each in tabs if each.watch.is_on and is_ours and write.kind != "beacon"]
    for tab in watched:
        tab.watch.refusal = tab.watch.refusal or refusal
    browser.writes.last_refusal = refusal if is_ours else browser.writes.last_refusal
    is_news = is_ours or kind not in browser.writes.refused_kinds
    if tabs and is_news and not watched and not ANALYTICS.search(write.url):
        tabs[0].warn(refusal.message)
    browser.writes.refused_kinds.add(kind)
    for tab in tabs:
        tab.changed()
