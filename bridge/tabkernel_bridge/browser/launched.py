"""A browser that we start ourselves, all of whose tabs are ours."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tabkernel_bridge.browser.base import Browser
from tabkernel_bridge.browser.downloads import Downloads
from tabkernel_bridge.browser.following import AUTO_ATTACH
from tabkernel_bridge.browser.holding import may_open_socket
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.chromium.launch import Chromium
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.proxy import Proxy, proxy_flags

_SECONDS_TO_START = 40
_CHECK_SETTINGS = (
    "Check that TABKERNEL_BROWSER names a Chromium-family browser, and check "
    "TABKERNEL_BROWSER_ARGS."
)
_WITHOUT_SANDBOX = (
    "Ubuntu and containers may deny Chromium the namespaces for its sandbox. Use the system's own "
    "Chrome or Chromium, or accept the risk with TABKERNEL_BROWSER_ARGS=--no-sandbox."
)


class LaunchedBrowser(Browser):
    transport = "launched"
    _proxies: Sequence[Proxy] = ()

    async def start(self, folder: Path | None = None) -> None:
        rules = self._setting.rules
        pages = Proxy(rules) if rules.policy.limits_addresses or rules.upstream else None
        sockets = Proxy(rules, partial(may_open_socket, self)) if self.permission else None
        self._proxies = [*filter(None, [pages, sockets])]
        addresses = [await each.start() if each else None for each in (pages, sockets)]
        flags = rules.browser_flags() + proxy_flags(*addresses)
        if self.chromium and self.chromium.policy_flags != flags:  # It was launched early.
            await asyncio.to_thread(self.chromium.end)
            self.chromium = None
        try:
            self.chromium = self.chromium or Chromium(self._setting.launch, flags, folder)
            async with asyncio.timeout(_SECONDS_TO_START):
                await self._take_over(self.chromium)
        except (BrowserError, OSError) as error:
            words = self.chromium.last_words() if self.chromium else None
            await self.close()
            if words is None:
                raise
            raise BrowserError(
                "browser_not_found",
                f"The browser did not start. {words or 'It gave no reason.'}",
                _WITHOUT_SANDBOX if "sandbox" in words.lower() else _CHECK_SETTINGS,
            ) from error

    async def _take_over(self, chromium: Chromium) -> None:
        await self._connect(await chromium.connect())
        if port := chromium.process.port:
            self.rules.own_ports |= {port}
        self.gate.guard_browser()
        self.downloads = Downloads(self, chromium.folder / "downloads")
        self.downloads.follow({})
        self.root.on("Target.attachedToTarget", self._attached)
        self.root.post("Target.setAutoAttach", AUTO_ATTACH | {"filter": [{"type": "page"}]})
        await self.until(lambda: bool(self.tabs))
        self.active = next(iter(self.tabs.values()))
        await self._until_blank(self.active)

    async def close(self) -> None:
        for proxy in self._proxies:
            proxy.close()
        if self.chromium:
            await asyncio.to_thread(self.chromium.end)
        if hasattr(self, "connection"):
            self.connection.abort()

    def end(self) -> None:
        if self.chromium:
            self.chromium.keep_folder(False)
            self.chromium.end()

    async def _create_tab(self, request: Params) -> Tab:
        target_id = (await self.root.send_raw("Target.createTarget", request))["targetId"]
        while not (tab := self.tab_of_frame(target_id)):
            await self.next_pulse()
        return tab

    def _attached(self, event: Params) -> None:
        target = event["targetInfo"]
        if target["type"] == "page":
            expecting = (each for each in self.tabs.values() if each.expects_tab())
            opener = self.tab_of_frame(target.get("openerId", "")) or next(expecting, None)
            self._add_tab(self._new_id(), target, event["sessionId"], opener)
