"""One running browser and its tabs."""

import contextlib
import secrets
from collections.abc import AsyncIterator
from pathlib import Path

from tabkernel_bridge import scripts
from tabkernel_bridge.browser.downloads import Downloads
from tabkernel_bridge.browser.following import BINDING, Follower
from tabkernel_bridge.browser.frames import Navigation
from tabkernel_bridge.browser.gate import NavigationGate
from tabkernel_bridge.browser.host import Host, Setting
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import Connection, Params
from tabkernel_bridge.chromium.transport import Transport
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.writes.log import Judge

CAPABILITIES = (
    "certificates",
    "contexts",
    "heap",
    "permissions",
    "profiler",
    "service_workers",
    "stopping_scripts",
    "targets",
)


class Browser(Host[Tab]):
    downloads: Downloads

    def __init__(self, setting: Setting[Tab]) -> None:
        super().__init__(setting)
        self.inherited: Tab | None = None  # Of an earlier browser, for the first tab to take after.
        self.contexts: dict[str, bool] = {}  # Those that we made, and whether each is disposable.
        self.execution.clocks = lambda: [tab.clock for tab in self.tabs.values() if self.alive]

    async def start(self, folder: Path | None = None) -> None:
        """`folder` is that of an earlier browser that we launched, whose place this one takes."""
        raise NotImplementedError

    async def _connect(self, transport: Transport) -> None:
        self.connection = Connection(transport, self.pulse)
        self.root = self.connection.root
        self.root.on("Target.detachedFromTarget", self._detached)
        self.gate = NavigationGate(self)
        about = await self.root.send_raw("Browser.getVersion")
        self.version, self.user_agent = about["product"], about["userAgent"]
        key = secrets.token_hex(8)
        tracking = {"key": key, "analytics": ANALYTICS.pattern, "headless": self.is_hidden}
        self.scripts = (
            scripts.installer(
                "agent.js", {"key": key, "binding": BINDING, "person": self.for_person}
            ),
            scripts.installer("tracker/index.js", tracking),
        )

    async def close(self) -> None:
        raise NotImplementedError

    def end(self) -> None:
        """As `close`, from any thread, as the session exits."""
        raise NotImplementedError

    def check_link(self) -> None:
        """Raises if the connection is down for now, which explains a call that got no answer."""

    async def hold_writes(self, judge: Judge | None) -> None:
        """Each write waits in the browser until `judge` has let it pass."""
        self.writes.judge = judge
        if self.gate.holds_writes != bool(judge):
            self.gate.holds_writes = bool(judge)
            await self.gate.apply()
            for tab in [*self.tabs.values()] if self.gate.tab_patterns else ():
                await tab.interception.apply()

    async def cookies(self) -> list[Params]:
        return list((await self.root.send_raw("Storage.getCookies"))["cookies"])

    async def replace_cookies(self, cookies: list[Params]) -> None:
        await self.root.send_raw("Storage.clearCookies")
        for cookie in cookies:  # One by one, so that one that is refused does not lose the rest.
            lasting = {k: v for k, v in cookie.items() if k != "expires" or not cookie["session"]}
            self.root.post("Storage.setCookies", {"cookies": [lasting]})
        await self.cookies()

    def require(self, capability: str | None) -> None:
        if capability in self.lacks:
            raise BrowserError(
                "unsupported",
                f"This connection to the browser has no access to {capability}.",
                'Use a browser that tabkernel starts. bridge.send("get_capabilities") says more.',
            )

    async def set_permission(self, tab: Tab, name: str, allow: bool) -> None:
        setting = {"permission": {"name": name}, "setting": "granted" if allow else "denied"}
        origin = {"origin": tab.main.origin} if tab.url.startswith("http") else {}
        await self.root.send_raw("Browser.setPermission", setting | origin | tab.context)

    def set_http_login(self, tab: Tab, origin: str, login: tuple[str, str]) -> None:
        self._setting.http_logins.setdefault(str(tab.context), {})[origin] = login

    @contextlib.asynccontextmanager
    async def scratch_tab(self, like: Tab) -> AsyncIterator[Tab]:
        tab = await self.open_tab(like.context)
        tab.quiet, tab.writes.owner = True, like
        try:
            for method, (params, in_frames) in like.overrides.items():
                await tab.override(method, params, in_frames)
            yield tab
        finally:
            self.root.post("Target.closeTarget", {"targetId": tab.target_id})

    async def open_tab(self, context: Params | None = None) -> Tab:
        """By default it shares the cookies of the active tab."""
        if context is None:
            context = self.active.context if self.active and not self.active.closed else {}
        tab = await self._create_tab({"url": "about:blank"} | context)
        await self._until_blank(tab)
        return tab

    async def _create_tab(self, request: Params) -> Tab:
        raise NotImplementedError

    async def other_tabs(self) -> list[Params]:
        """A person's tabs that could be connected to, described as `Tab.describe` does."""
        return []

    async def connect_to(self, tab_id: str) -> Tab:
        return self.tab_by_id(tab_id)

    def left_the_web(self, tab: Tab) -> None:
        tab.main.navigation = Navigation("about:blank", started=False)
        tab.session.post("Page.navigate", {"url": "about:blank"})

    async def _until_blank(self, tab: Tab) -> None:
        await tab.session.send.Runtime.getIsolateId()  # Answered after the set-up burst.
        await self.until(lambda: tab.closed or bool(tab.main.document and not tab.main.navigation))
        tab.notices.take()

    async def tab(self, tab_id: str | None) -> Tab:
        """The tab with this id, or the active one."""
        if tab_id is not None:
            return self.tab_by_id(tab_id)
        if self.active and self.active.closed:
            closed, self.active = self.active, self.successor(self.active)
            error = closed.unusable()
            error.suggestion = "The next call uses the tab that opened it, or the newest one."
            raise error
        self.active = self.active or await self.open_tab()
        return self.active

    def tab_by_id(self, tab_id: str) -> Tab:
        if tab := self.tabs.get(tab_id):
            return tab
        existed = tab_id in (f"t{number + 1}" for number in range(self.numbering.tabs))
        raise BrowserError(
            "browser_closed" if existed else "invalid_argument",
            f"Tab {tab_id} has been closed." if existed else f"There is no tab {tab_id[:40]!r}.",
            f"The open tabs are: {', '.join(self.tabs) or 'none'}.",
            missing="tab",
        )

    def successor(self, tab: Tab) -> Tab | None:
        if tab.opener and not tab.opener.closed:
            return tab.opener
        return next(reversed(self.listed_tabs()), None)

    async def targets(self) -> list[Params]:
        """Our tabs and their frames, and the workers of their origins."""
        origins = tuple(f"{f.origin}/" for tab in self.tabs.values() for f in tab.main.walk())
        return [
            each
            for each in (await self.root.send_raw("Target.getTargets"))["targetInfos"]
            if self.tab_of_frame(each["targetId"])
            or ("worker" in each["type"] and each["url"].removeprefix("blob:").startswith(origins))
        ]

    def _new_id(self) -> str:
        self.numbering.tabs += 1
        return f"t{self.numbering.tabs}"

    def _add_tab(self, tab_id: str, target: Params, session_id: str, opener: Tab | None) -> Tab:
        session = self.connection.session(session_id)
        tab = self.tabs[tab_id] = Tab(self, self.gate, tab_id, target["targetId"], session)
        tab.opener = opener
        if earlier := opener or self.inherited:
            tab.take_after(earlier)
            self.inherited = self.inherited if opener else None
        Follower(tab, self.downloads).start()
        if target.get("browserContextId") in self.contexts:
            tab.context = {"browserContextId": target["browserContextId"]}
        if self._setting.on_persons_tab:
            self._setting.on_persons_tab(tab)
        if opener:
            url = opener.watch.expected_tabs.pop(0).url if opener.expects_tab() else target["url"]
            if url.startswith("http"):
                tab.main.navigation = Navigation(url, started=True)
            opener.emit("tab_created", tab_id=tab.id, url=url or "about:blank")
            if tab.interception.rules and not self.chromium:
                opener.warn(
                    "In the user's browser a pop-up's first request leaves before any rule of "
                    "browser_intercept can apply. Its later requests are covered."
                )
        self.pulse()
        return tab

    def _detached(self, event: Params) -> None:
        for tab in list(self.tabs.values()):
            if tab.session.id == event["sessionId"]:
                del self.tabs[tab.id]
                tab.mark_closed()
                data = tab.emit("tab_closed", tab_id=tab.id)
                if tab.opener:
                    tab.opener.notices.add_event({"type": "tab_closed", "data": data})
                alone = all(other.context != tab.context for other in self.tabs.values())
                if alone and self.contexts.get(tab.context.get("browserContextId", "")):
                    del self.contexts[tab.context["browserContextId"]]
                    self.root.post("Target.disposeBrowserContext", tab.context)
