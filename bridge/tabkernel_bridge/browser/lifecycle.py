"""A session's browser over time: started on first use, replaced when lost, restarted on request."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tabkernel_bridge.browser.attached.browser import AttachedBrowser
from tabkernel_bridge.browser.base import Browser
from tabkernel_bridge.browser.host import Setting
from tabkernel_bridge.browser.launched import LaunchedBrowser
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium import versions
from tabkernel_bridge.chromium.connection import Params, browser_closed
from tabkernel_bridge.chromium.launch import Chromium
from tabkernel_bridge.core.errors import BrowserError

_SECONDS_TO_RETURN = 30
_SECONDS_UNUSED = 60
_GEOLOCATION = "Emulation.setGeolocationOverride"
_STARTED_ANEW = "A new browser was started, because the last one closed. Its tabs are gone."
_CONNECTED_ANEW = "The connection to the browser was made anew. connect_tab chooses a tab again."


@dataclass
class Belongings:
    """What the next browser is given. A profile holds the rest, but no session cookies."""

    cookies: list[Params] | None = None
    url: str | None = None
    folder: Path | None = None


class Lifecycle:
    def __init__(self, setting: Setting[Tab]) -> None:
        self.setting = setting
        self.browser: Browser | None = None
        self.belongings = Belongings()
        self.news: list[str] = []  # For the next caller, who takes them.
        self.saved_cookies: Callable[[], list[Params] | None] = lambda: None
        self._starting: asyncio.Task[None] | None = None
        self._loss_reported = False
        self._model_tab: Tab | None = None
        self.was_used = False

    @property
    def running_browser(self) -> Browser | None:
        is_running = self.browser and self._is_started() and self.browser.alive
        return self.browser if is_running and self.was_used else None

    async def adopt(self, chromium: Chromium) -> None:
        """Get a browser that is already running ready, and close it if no command comes soon."""
        self._start(None, return_to_page=False)
        assert self.browser and self._starting
        self.browser.chromium = chromium
        await asyncio.gather(self._starting, return_exceptions=True)  # A command will try again.
        await asyncio.sleep(_SECONDS_UNUSED)
        if not self.was_used:
            await self.close()

    def report_loss(self) -> bool:
        """Whether the browser has died. Once that has been told, the next call starts another."""
        self._loss_reported = bool(
            self.was_used and self._is_started() and not self.running_browser
        )
        return self._loss_reported

    async def started_browser(self, return_to_page: bool = True) -> Browser:
        was_used, self.was_used = self.was_used, True
        if self.browser and self._is_started() and not self.browser.alive:
            if was_used and not self._loss_reported:
                raise browser_closed()
            if was_used:
                self.news.append(_STARTED_ANEW if self.browser.chromium else _CONNECTED_ANEW)
            self._start(self.browser, return_to_page)
        elif not self._starting or (self._starting.done() and not self._is_started()):
            self._start(None, return_to_page)
        assert self._starting and self.browser
        await asyncio.shield(self._starting)  # A cancelled cell leaves it starting for the next.
        return self.browser

    async def pack(self) -> None:
        """Note what a browser that took this one's place would need."""
        browser = self.running_browser
        if browser and browser.chromium:
            tab = browser.active if browser.active and not browser.active.closed else None
            url = tab.url if tab else self.belongings.url
            self.belongings = Belongings(await browser.cookies(), url)

    async def restart(self, headless: bool | None) -> Browser:
        """With the same profile, and with what `pack` noted."""
        old = self.browser
        if old and old.chromium:
            old.chromium.keep_folder(True)
            self.belongings.folder = old.chromium.folder
        self.setting = replace(self.setting, launch=replace(self.setting.launch, headless=headless))
        self._start(old, return_to_page=True)
        return await self.started_browser()

    async def close(self) -> None:
        self._bequeath(self.browser)
        browser, self.browser, self._starting = self.browser, None, None
        if browser:
            await browser.close()

    def end(self) -> None:
        """End the browser, from any thread, as the session exits."""
        if self.browser:
            self.browser.end()

    def _bequeath(self, browser: Browser | None) -> None:
        """A block or a mock that lapsed with its browser would let the real request out."""
        if browser:
            self._model_tab = browser.inherited or browser.active or self._model_tab

    def _is_started(self) -> bool:
        task = self._starting
        return bool(task and task.done() and not task.cancelled() and not task.exception())

    def _start(self, replacing: Browser | None, return_to_page: bool) -> None:
        async def start(browser: Browser, given: Belongings) -> None:
            if replacing:
                await replacing.close()
            await browser.start(given.folder)
            try:
                versions.check_version(browser.version, versions.OLDEST, "tabkernel")
            except BrowserError:
                await browser.close()
                raise
            if not browser.chromium:
                return
            if browser.active and _GEOLOCATION in browser.active.overrides:
                await browser.set_permission(browser.active, "geolocation", True)
            cookies = self.saved_cookies() if given.cookies is None else given.cookies
            if cookies is not None:
                await browser.replace_cookies(cookies)
            if return_to_page and given.url and given.url.startswith("http"):
                await _return_to(browser, given.url)

        self._loss_reported = False
        kind = AttachedBrowser if self.setting.launch.connector else LaunchedBrowser
        self._bequeath(replacing)
        self.browser = kind(self.setting)
        self.browser.inherited = self._model_tab
        given, self.belongings = self.belongings, Belongings()
        self._starting = asyncio.create_task(start(self.browser, given))


async def _return_to(browser: Browser, url: str) -> None:
    tab = await browser.tab(None)
    loaded_before = tab.frames.loaded_at
    tab.session.post("Page.navigate", {"url": url})

    def arrived() -> bool:
        return tab.closed or (tab.frames.loaded_at > loaded_before and not tab.frames.parsing)

    waiting = asyncio.create_task(browser.until(arrived))
    await asyncio.wait([waiting], timeout=_SECONDS_TO_RETURN)
    waiting.cancel()
