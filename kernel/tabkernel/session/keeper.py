"""Housekeeping of a named session: saves cookies, closes an idle browser, and expires."""

import asyncio
import contextlib
import logging
import signal
import time
from collections.abc import AsyncIterator

from tabkernel.settings import Settings
from tabkernel.state.login import Cookies, Login
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.connection import CdpError
from tabkernel_bridge.core.errors import BrowserError

_LONGEST_PAUSE_SECONDS = 2
_RESTED = (
    "The browser had been closed for being idle. The login and the address are back, but not "
    "unsaved form input or other tabs."
)

_log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, login: Login, shared: Shared, settings: Settings) -> None:
        self.login = login
        self.used_at = time.monotonic()
        self._shared = shared
        self._settings = settings
        self._turn = asyncio.Lock()
        self._rested = False
        shared.browsers.saved_cookies = self._saved_cookies

    @contextlib.asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        async with self._turn:
            try:
                yield
            finally:
                await self._save()
                self.used_at = time.monotonic()

    async def keep(self) -> None:
        settings, shared = self._settings, self._shared
        while True:
            await asyncio.sleep(
                min(_LONGEST_PAUSE_SECONDS, settings.idle_seconds / 4, settings.expire_seconds / 4)
            )
            await self._save()  # Pages and people change cookies between calls too.
            async with self._turn:
                unused = time.monotonic() - self.used_at
                if unused > settings.expire_seconds:
                    (self.login.folder / "expired").touch()
                    signal.raise_signal(signal.SIGTERM)
                elif (
                    unused > settings.idle_seconds
                    and shared.browsers.running_browser
                    and shared.browsers.running_browser.chromium
                    and not shared.waits_for_person
                ):
                    with contextlib.suppress(BrowserError):
                        await shared.browsers.pack()
                    # They are saved, and loading them tells the caller of the rest.
                    shared.browsers.belongings.cookies = None
                    await shared.browsers.close()
                    self._rested = True

    def _saved_cookies(self) -> Cookies | None:
        if self._rested:
            self._rested = False
            self._shared.browsers.news.append(_RESTED)
        cookies, trouble = self.login.cookies()
        if trouble:
            self._shared.browsers.news.append(trouble)
        return cookies

    async def _save(self) -> None:
        browser = self._shared.browsers.running_browser
        if not browser or not browser.chromium:
            return
        try:
            self.login.save(await asyncio.wait_for(browser.cookies(), _LONGEST_PAUSE_SECONDS))
        except (BrowserError, CdpError, OSError) as error:  # The next pause tries again.
            _log.warning("The login was not saved: %r", error)
