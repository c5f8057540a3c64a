"""A checkpoint in progress. It lasts across the calls that wait for the person."""

import asyncio
import contextlib
from dataclasses import dataclass

from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.browser.interception import url_matches
from tabkernel_bridge.browser.lifecycle import Belongings, Lifecycle
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import CdpError
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.search import search
from tabkernel_bridge.page.walls import wall_of

_LOOK_SECONDS = 0.2
# Between the steps of a login there are pages that are no wall.
_LOOKS_WITHOUT_WALL = 3


@dataclass(frozen=True)
class Success:
    url: str | None = None
    selector: str | None = None
    cookie: str | None = None

    async def met_by(self, tab: Tab) -> str | None:
        # A login page's query names where it will go next, so a query counts only if asked for.
        address = tab.url if "?" in (self.url or "") else tab.url.partition("?")[0]
        if self.url and url_matches(address, self.url):
            return "url"
        if self.cookie:
            found = await tab.session.send_raw("Network.getCookies", {"urls": [tab.url]})
            if any(each["name"] == self.cookie for each in found["cookies"]):
                return "cookie"
        matches = await if_possible(search(tab, self.selector), 2) if self.selector else None
        return "selector" if any(each.visible for each in matches or ()) else None


class Handover:
    def __init__(
        self, lifecycle: Lifecycle, success: Success, message: str, link: str | None
    ) -> None:
        self.success = success
        self.message = message
        self.link = link
        self.restarted = False
        self.finished = False  # Set when the person says so.
        self._lifecycle = lifecycle
        self.ended = asyncio.create_task(self._run())

    def is_about(self, success: Success, message: str) -> bool:
        """A caller that goes on waiting may repeat its arguments, or leave them out."""
        return success in (Success(), self.success) and message in ("", self.message)

    async def _run(self) -> str:
        """Returns what ended it."""
        lifecycle = self._lifecycle
        browser, headless = await lifecycle.started_browser(), lifecycle.setting.launch.headless
        if browser.is_hidden and not self.link:
            self.restarted = True
            await lifecycle.pack()
            browser = await lifecycle.restart(headless=False)
        tab = await browser.tab(None)
        if browser.chromium:
            browser.chromium.keep_folder(True)  # They may finish by closing the window.
        tab.session.post("Page.bringToFront")
        tab.session.post("Page.setInterceptFileChooserDialog", {"enabled": bool(self.link)})
        try:
            async with lifecycle.setting.execution.running():
                reason = await self._watch(tab)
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

    async def _watch(self, tab: Tab) -> str:
        walled, clear_looks = False, 0
        while not self.finished and not tab.closed and tab.browser.alive:
            # They may have a dialog open, or be leaving.
            with contextlib.suppress(BrowserError, CdpError):
                await self._lifecycle.pack()
                # A cookie arrives ahead of the page that it lets in.
                if (reason := await self.success.met_by(tab)) and not tab.main.navigation:
                    return reason
                if self.success == Success() and not tab.main.navigation and not tab.frames.parsing:
                    wall = await wall_of(tab) or await self._asks_more(tab)
                    walled, clear_looks = walled or bool(wall), 0 if wall else clear_looks + 1
                    if walled and clear_looks >= _LOOKS_WITHOUT_WALL:
                        return "wall_gone"
            await asyncio.sleep(_LOOK_SECONDS)
        return "person"

    async def _asks_more(self, tab: Tab) -> bool:
        fields = (
            await if_possible(tab.main.document.call("loginFields"), 2)
            if tab.main.document
            else None
        )
        return bool(fields and fields["asks_code"])
