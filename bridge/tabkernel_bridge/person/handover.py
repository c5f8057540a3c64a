"""Gives the browser to a person, and watches for the end of their turn."""

import asyncio
import contextlib

from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.browser.interception import url_matches
from tabkernel_bridge.browser.lifecycle import Belongings, Lifecycle
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.handover import Handover, Success
from tabkernel_bridge.chromium.connection import CdpError
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.search import search
from tabkernel_bridge.page.walls import wall_of

_LOOK_SECONDS = 0.2
# Between the steps of a login there are pages that are no wall.
_LOOKS_WITHOUT_WALL = 3


def hand_over(lifecycle: Lifecycle, success: Success, message: str, link: str | None) -> Handover:
    handover = Handover(success, message, link)
    handover.ended = asyncio.create_task(_run(handover, lifecycle))
    return handover


async def evidence_of(success: Success, tab: Tab) -> str | None:
    # A login page's query names where it will go next, so a query counts only if asked for.
    address = tab.url if "?" in (success.url or "") else tab.url.partition("?")[0]
    if success.url and url_matches(address, success.url):
        return "url"
    if success.cookie:
        found = await tab.session.send_raw("Network.getCookies", {"urls": [tab.url]})
        if any(each["name"] == success.cookie for each in found["cookies"]):
            return "cookie"
    matches = await if_possible(search(tab, success.selector), 2) if success.selector else None
    return "selector" if any(each.visible for each in matches or ()) else None


async def _run(handover: Handover, lifecycle: Lifecycle) -> str:
    browser, headless = await lifecycle.started_browser(), lifecycle.setting.launch.headless
    if browser.is_hidden and not handover.link:
        handover.restarted = True
        await lifecycle.pack()
        browser = await lifecycle.restart(headless=False)
    tab = await browser.tab(None)
    if browser.chromium:
        browser.chromium.keep_folder(True)  # They may finish by closing the window.
    tab.session.post("Page.bringToFront")
    tab.session.post("Page.setInterceptFileChooserDialog", {"enabled": bool(handover.link)})
    try:
        async with lifecycle.setting.execution.running():
            reason = await _watch(handover, lifecycle, tab)
        if browser.chromium and not (browser.listed_tabs() and browser.alive):
            await lifecycle.restart(headless)
        elif tab.closed:
            browser.active = browser.successor(tab)
        return reason
    finally:
        tab.session.post("Page.setInterceptFileChooserDialog", {"enabled": True})
        if browser.chromium and browser is lifecycle.browser:
            browser.chromium.keep_folder(False)
            lifecycle.belongings = Belongings()


async def _watch(handover: Handover, lifecycle: Lifecycle, tab: Tab) -> str:
    walled, clear_looks = False, 0
    while not handover.finished and not tab.closed and tab.browser.alive:
        # They may have a dialog open, or be leaving.
        with contextlib.suppress(BrowserError, CdpError):
            await lifecycle.pack()
            # A cookie arrives ahead of the page that it lets in.
            if (reason := await evidence_of(handover.success, tab)) and not tab.main.navigation:
                return reason
            if handover.success == Success() and not tab.main.navigation and not tab.frames.parsing:
                wall = await wall_of(tab) or await _asks_more(tab)
                walled, clear_looks = walled or bool(wall), 0 if wall else clear_looks + 1
                if walled and clear_looks >= _LOOKS_WITHOUT_WALL:
                    return "wall_gone"
        await asyncio.sleep(_LOOK_SECONDS)
    return "person"


async def _asks_more(tab: Tab) -> bool:
    fields = (
        await if_possible(tab.main.document.agent.loginFields(), 2) if tab.main.document else None
    )
    return bool(fields and fields["asks_code"])
