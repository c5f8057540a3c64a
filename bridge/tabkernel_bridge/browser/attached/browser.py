"""An attached browser. Only chosen tabs, our own tabs and their pop-ups are touched."""

import asyncio
import contextlib
from concurrent.futures import CancelledError
from pathlib import Path

from tabkernel_bridge.browser.base import CAPABILITIES, Browser
from tabkernel_bridge.browser.downloads import Downloads
from tabkernel_bridge.browser.host import Setting
from tabkernel_bridge.browser.remote_files import has_same_file
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.chromium.transport import Interruptible
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.policy.addresses import is_page_address

_SECONDS_TO_WAKE = 4
_SECONDS_TO_LEAVE = 1.5
# Certificate checks are not ours to switch off there, and chrome.debugger lacks the rest.
_LACKS = {
    "attached": {"certificates"},
    "extension": set(CAPABILITIES),
}


class AttachedBrowser(Browser):
    def __init__(self, setting: Setting[Tab]) -> None:
        super().__init__(setting)
        assert setting.launch.connector
        self._connector = setting.launch.connector
        self._loop = asyncio.get_running_loop()
        self._link: Interruptible | None = None
        self._ids: dict[str, str] = {}  # By target, for those that have been listed.
        self._connecting = asyncio.Lock()
        self.transport = self._connector.name
        self.lacks = frozenset(_LACKS[self.transport])

    async def start(self, folder: Path | None = None) -> None:
        transport = await self._connector.open()
        self._link = transport if isinstance(transport, Interruptible) else None
        try:
            async with asyncio.timeout(30):
                await self._connect(transport)
                self.downloads = Downloads(self, None)
                self.downloads.follow({})
                await self.root.send_raw("Target.setDiscoverTargets", {"discover": True})
        except (BrowserError, CdpError, KeyError, TimeoutError):
            transport.abort()
            raise BrowserError(
                "browser_not_found",
                "What answered does not behave as a browser.",
                "Give the address of the browser itself, as /json/version has it, not of one page.",
            ) from None
        self.root.on("Target.targetCreated", self._created)

    @property
    def is_hidden(self) -> bool:
        return "HeadlessChrome" in self.user_agent

    async def can_open(self, path: Path) -> bool:
        if self.transport == "extension":
            return True
        return (
            self._connector.is_local
            and path.is_file()
            and await has_same_file(self.connection, path)
        )

    def check_link(self) -> None:
        if self._link:
            self._link.check_link()

    async def close(self) -> None:
        if not self.alive:
            return
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_LEAVE):
                await asyncio.gather(*map(self._leave, list(self.tabs.values())))
        self.connection.abort()

    def end(self) -> None:
        if self._loop.is_running():
            with contextlib.suppress(TimeoutError, CancelledError):
                asyncio.run_coroutine_threadsafe(self.close(), self._loop).result(_SECONDS_TO_LEAVE)

    async def other_tabs(self) -> list[Params]:
        return [
            {
                "id": tab_id,
                "url": target["url"],
                "title": target["title"],
                "active": False,
                "connected": False,
            }
            for tab_id, target in (await self._on_offer()).items()
        ]

    async def connect_to(self, tab_id: str) -> Tab:
        async with self._connecting:
            if tab_id in self.tabs or not (target := (await self._on_offer()).get(tab_id)):
                return super().tab_by_id(tab_id)
            tab = await self._attach(tab_id, target, None)
            tab.is_persons = True
            try:
                await asyncio.wait_for(self._until_blank(tab), _SECONDS_TO_WAKE)
            except TimeoutError:
                self._let_go(tab)
                raise BrowserError(
                    "page_unresponsive",
                    f"Tab {tab_id} does not answer. It may be discarded, or behind a dialog.",
                    "Ask the user to click on it, or open its address with smart.new_tab(url).",
                ) from None
            self._ids = {target: each for target, each in self._ids.items() if each != tab_id}
            return tab

    def tab_by_id(self, tab_id: str) -> Tab:
        if tab_id not in self.tabs and tab_id in self._ids.values():
            raise BrowserError(
                "invalid_argument",
                f"Tab {tab_id} is the user's own, and has not been connected to.",
                'Choose it first, with bridge.send("connect_tab", tab_id=...).',
            )
        return super().tab_by_id(tab_id)

    def left_the_web(self, tab: Tab) -> None:
        if tab.is_persons:
            self._let_go(tab)
        else:
            super().left_the_web(tab)

    async def _on_offer(self) -> dict[str, Params]:
        """The browser is asked and not the tabs, so none is woken and none can hold us up."""
        offered = {}
        for target in (await self.root.send_raw("Target.getTargets"))["targetInfos"]:
            is_new = not self.tab_of_frame(target["targetId"])
            if is_new and _is_tab(target) and await self._may_see(target["url"]):
                self._ids[target["targetId"]] = self._ids.get(target["targetId"]) or self._new_id()
                offered[self._ids[target["targetId"]]] = target
        return offered

    async def _may_see(self, url: str) -> bool:
        with contextlib.suppress(BrowserError):
            if self.rules.policy.limits_addresses:
                await self.rules.check_url(url)
            return is_page_address(url)
        return False

    async def _attach(self, tab_id: str, target: Params, opener: Tab | None) -> Tab:
        wanted = {"targetId": target["targetId"], "flatten": True}
        ended: list[Params] = []
        with self.root.listening("Target.detachedFromTarget", ended.append):
            attached = await self.root.send_raw("Target.attachToTarget", wanted)
        tab = self._add_tab(tab_id, target, attached["sessionId"], opener)
        if any(event["sessionId"] == tab.session.id for event in ended):  # It has closed already.
            self._detached(attached)
        return tab

    async def _create_tab(self, request: Params) -> Tab:
        created = await self.root.send_raw("Target.createTarget", request | {"background": True})
        return await self._attach(self._new_id(), request | created, None)

    def _created(self, event: Params) -> None:
        target = event["targetInfo"]
        if not _is_tab(target):
            return
        # A link that is opened with a modifier key has no opener.
        expecting = (
            tab
            for tab in self.tabs.values()
            if tab.expects_tab() and target["url"] in ("", tab.watch.expected_tabs[0].url)
        )
        opener = self.tab_of_frame(target.get("openerId", "")) or next(expecting, None)
        if opener:
            self.connection.in_background(self._follow_pop_up(target, opener))

    async def _follow_pop_up(self, target: Params, opener: Tab) -> None:
        """Its first request has left before we hear of it, so the policy can only close it."""
        tab = await self._attach(self._new_id(), target, opener)
        if tab.main.navigation:
            tab.frames.doubt()
        await self.until(lambda: tab.closed or tab.url != "about:blank")
        try:
            await self.rules.check_url(tab.url)
        except BrowserError as refusal:
            opener.refused(refusal)
            self.root.post("Target.closeTarget", {"targetId": tab.target_id})
        if not is_page_address(tab.url):
            self.left_the_web(tab)

    def _let_go(self, tab: Tab) -> None:
        self.root.post("Target.detachFromTarget", {"sessionId": tab.session.id})
        self._detached({"sessionId": tab.session.id})

    async def _leave(self, tab: Tab) -> None:
        """Detaching undoes all that CDP has set. What our scripts have hooked, they undo."""
        documents = [frame.document for frame in tab.main.walk() if frame.document]
        await asyncio.gather(*(each.agent.leave() for each in documents), return_exceptions=True)
        with contextlib.suppress(BrowserError, CdpError):
            await self.root.send_raw("Target.detachFromTarget", {"sessionId": tab.session.id})


def _is_tab(target: Params) -> bool:
    return target["type"] == "page" and not target.get("subtype")
