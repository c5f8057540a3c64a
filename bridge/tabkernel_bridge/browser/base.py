"""One running browser and its tabs."""

import asyncio
import contextlib
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from tabkernel_bridge import scripts
from tabkernel_bridge.browser.downloads import Downloads
from tabkernel_bridge.browser.execution import Execution
from tabkernel_bridge.browser.following import BINDING, Follower
from tabkernel_bridge.browser.frames import Navigation, Numbering
from tabkernel_bridge.browser.gate import NavigationGate
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import Connection, Params, browser_closed
from tabkernel_bridge.chromium.launch import Chromium, LaunchOptions
from tabkernel_bridge.chromium.transport import Transport
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.notices import Notices
from tabkernel_bridge.network.analytics import ANALYTICS
from tabkernel_bridge.network.background import Habits
from tabkernel_bridge.policy.addresses import AddressRules
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.writes.log import WriteLog

CAPABILITIES = (
    "certificates",
    "contexts",
    "heap",
    "permissions",
    "profiler",
    "service_workers",
    "stopping_scripts",
    "targets",
    "uploads",
)

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    """What a session gives each browser that it starts. It outlives them."""

    launch: LaunchOptions
    rules: AddressRules
    files: Files
    journal: Notices = field(default_factory=Notices)
    writes: WriteLog = field(default_factory=WriteLog)
    habits: Habits = field(default_factory=Habits)
    numbering: Numbering = field(default_factory=Numbering)
    execution: Execution = field(default_factory=Execution)
    on_persons_tab: Callable[[Tab], None] | None = None  # Set while a person demonstrates.
    # By context, and then by origin.
    http_logins: dict[str, dict[str, tuple[str, str]]] = field(default_factory=dict)
    on_secret_typed: Callable[[str, bool], None] = lambda text, replaces: None


class Browser:
    """One that we have launched has `chromium`. Any other is a person's, attached to."""

    transport: str
    downloads: Downloads

    def __init__(self, setting: Setting) -> None:
        self.files = setting.files
        self.rules = setting.rules
        self.journal = setting.journal
        self.writes, self.habits = setting.writes, setting.habits
        self.inherited: Tab | None = None  # Of an earlier browser, for the first tab to take after.
        self.copied_at = float("-inf")  # When a page or a command last wrote the clipboard.
        self.visited: defaultdict[str, set[str]] = defaultdict(set)  # Origins, by context.
        self.on_secret_typed = setting.on_secret_typed
        self.numbering = setting.numbering
        self.execution = setting.execution
        self.execution.browser = self
        self.for_person = setting.on_persons_tab is not None
        self.tabs: dict[str, Tab] = {}
        self.active: Tab | None = None
        self.chromium: Chromium | None = None
        self.front = asyncio.Lock()
        self.lacks: frozenset[str] = frozenset()
        self.contexts: dict[str, bool] = {}  # Those that we made, and whether each is disposable.
        self._setting = setting
        self._sleepers: set[asyncio.Future[None]] = set()

    async def start(self, folder: Path | None = None) -> None:
        """`folder` is that of an earlier browser that we launched, whose place this one takes."""
        raise NotImplementedError

    async def _connect(self, transport: Transport) -> None:
        self.connection = Connection(transport, self.pulse)
        self.root = self.connection.root
        self.root.on("Target.detachedFromTarget", self._detached)
        self.gate = NavigationGate(self, self.rules)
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

    @property
    def is_mac(self) -> bool:
        return "Macintosh" in self.user_agent

    @property
    def alive(self) -> bool:
        return hasattr(self, "connection") and not self.connection.closed

    async def close(self) -> None:
        raise NotImplementedError

    def end(self) -> None:
        """As `close`, from any thread, as the session exits."""
        raise NotImplementedError

    def check_link(self) -> None:
        """Raises if the connection is down for now, which explains a call that got no answer."""

    @property
    def is_hidden(self) -> bool:
        return bool(self.chromium and self.chromium.headless)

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

    def pulse(self) -> None:
        """Wake whoever waits for the state of a tab to change."""
        for sleeper in self._sleepers:
            if not sleeper.done():
                sleeper.set_result(None)

    async def next_pulse(self, seconds: float | None = None) -> None:
        if not self.alive:
            raise browser_closed()
        sleeper = asyncio.get_running_loop().create_future()
        self._sleepers.add(sleeper)
        try:
            await asyncio.wait([sleeper], timeout=seconds)
        finally:
            self._sleepers.discard(sleeper)

    def http_logins(self, tab: Tab | None) -> dict[str, tuple[str, str]]:
        """The user and password for each origin, in that tab's context."""
        key = str(tab.context if tab else {})
        return self._setting.http_logins.get(key, {})

    def set_http_login(self, tab: Tab, origin: str, login: tuple[str, str]) -> None:
        self._setting.http_logins.setdefault(str(tab.context), {})[origin] = login

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self.next_pulse()

    async def until_polled(self, condition: Callable[[], bool]) -> None:
        """For a state that changes too often to be worth a pulse."""
        while not condition():
            await self.next_pulse(0.02)

    async def unless(
        self, cut_in: Callable[[], bool], work: Callable[[], Awaitable[T]]
    ) -> T | None:
        """What `work` gives, or None if the state of a tab makes `cut_in` true first."""

        async def run() -> T:
            try:
                return await work()
            finally:
                self.pulse()

        task = asyncio.create_task(run())
        try:
            await self.until(lambda: task.done() or cut_in())
            return task.result() if task.done() else None
        finally:
            task.cancel()

    @contextlib.asynccontextmanager
    async def scratch_tab(self, like: Tab) -> AsyncIterator[Tab]:
        """One with the cookies and emulation of `like`, whose events nobody is told of."""
        tab = await self.open_tab(like.context)
        tab.quiet, tab.traffic.owner = True, like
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
        """The tab shows something that the policy does not let us see."""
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

    def listed_tabs(self) -> list[Tab]:
        return [tab for tab in self.tabs.values() if not tab.quiet]

    async def targets(self) -> list[Params]:
        """Our tabs and their frames, and the workers of their origins."""
        origins = tuple(f"{f.origin}/" for tab in self.tabs.values() for f in tab.main.walk())
        return [
            each
            for each in (await self.root.send_raw("Target.getTargets"))["targetInfos"]
            if self.tab_of_frame(each["targetId"])
            or ("worker" in each["type"] and each["url"].removeprefix("blob:").startswith(origins))
        ]

    def tab_of_frame(self, frame_id: str) -> Tab | None:
        return next((tab for tab in self.tabs.values() if frame_id in tab.frames.by_id), None)

    def _new_id(self) -> str:
        self.numbering.tabs += 1
        return f"t{self.numbering.tabs}"

    def _add_tab(self, tab_id: str, target: Params, session_id: str, opener: Tab | None) -> Tab:
        session = self.connection.session(session_id)
        tab = self.tabs[tab_id] = Tab(self, tab_id, target["targetId"], session)
        tab.opener = opener
        if earlier := opener or self.inherited:
            tab.take_after(earlier)
            self.inherited = self.inherited if opener else None
        Follower(tab).start()
        if target.get("browserContextId") in self.contexts:
            tab.context = {"browserContextId": target["browserContextId"]}
        if self._setting.on_persons_tab:
            self._setting.on_persons_tab(tab)
        if opener:
            url = opener.expected_tabs.pop(0).url if opener.expects_tab() else target["url"]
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
