"""What a browser offers to its tabs. base.py has the browser itself."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from tabkernel_bridge.browser.execution import Execution
from tabkernel_bridge.browser.frame_tree import FrameTree
from tabkernel_bridge.browser.frames import Numbering
from tabkernel_bridge.chromium.connection import CdpSession, Connection, Params, browser_closed
from tabkernel_bridge.chromium.launch import Chromium, LaunchOptions
from tabkernel_bridge.core.feed import Feed
from tabkernel_bridge.core.notices import Notices
from tabkernel_bridge.network.background import Habits
from tabkernel_bridge.network.repeats import Repeats
from tabkernel_bridge.policy.addresses import AddressRules
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.writes.log import WriteLog
from tabkernel_bridge.writes.permission import Permission


class _Listed(Protocol):
    frames: FrameTree
    quiet: bool


T = TypeVar("T")
AnyTab = TypeVar("AnyTab", bound=_Listed)


@dataclass(frozen=True)
class Setting(Generic[AnyTab]):
    """What a session gives each browser that it starts. It outlives them."""

    launch: LaunchOptions
    rules: AddressRules
    files: Files
    journal: Notices = field(default_factory=Notices)
    feed: Feed = field(default_factory=Feed)
    writes: WriteLog = field(default_factory=WriteLog)
    habits: Habits = field(default_factory=Habits)
    numbering: Numbering = field(default_factory=Numbering)
    execution: Execution = field(default_factory=Execution)
    on_persons_tab: Callable[[AnyTab], None] | None = None  # Set while a person demonstrates.
    # By context, and then by origin.
    http_logins: dict[str, dict[str, tuple[str, str]]] = field(default_factory=dict)
    on_secret_typed: Callable[[str, bool], None] = lambda text, replaces: None
    permission: Permission | None = None  # Unless all writes are allowed.


class Host(Generic[AnyTab]):
    """A browser that we have launched has `chromium`. Any other is a person's, attached to."""

    transport: str
    connection: Connection
    root: CdpSession
    user_agent: str
    scripts: tuple[str, str]  # The agent and the tracker.

    def __init__(self, setting: Setting[AnyTab]) -> None:
        self.files = setting.files
        self.rules = setting.rules
        self.journal, self.feed = setting.journal, setting.feed
        self.writes, self.habits = setting.writes, setting.habits
        self.repeats = Repeats()
        self.on_secret_typed = setting.on_secret_typed
        self.permission = setting.permission
        self.numbering = setting.numbering
        self.execution = setting.execution
        self.for_person = setting.on_persons_tab is not None
        self.copied_at = float("-inf")  # When a page or a command last wrote the clipboard.
        self.visited: defaultdict[str, set[str]] = defaultdict(set)  # Origins, by context.
        self.challenging_hosts: set[str] = set()  # They, or a proxy before them, asked for a login.
        self.tabs: dict[str, AnyTab] = {}
        self.active: AnyTab | None = None
        self.chromium: Chromium | None = None
        self.front = asyncio.Lock()
        self.lacks: frozenset[str] = frozenset()
        self._setting = setting
        self._sleepers: set[asyncio.Future[None]] = set()

    @property
    def is_mac(self) -> bool:
        return "Macintosh" in self.user_agent

    @property
    def alive(self) -> bool:
        return hasattr(self, "connection") and not self.connection.closed

    @property
    def is_hidden(self) -> bool:
        return bool(self.chromium and self.chromium.headless)

    async def can_open(self, path: Path) -> bool:
        """Whether a file of this machine is the browser's too."""
        return True

    def listed_tabs(self) -> list[AnyTab]:
        return [tab for tab in self.tabs.values() if not tab.quiet]

    def tab_of_frame(self, frame_id: str) -> AnyTab | None:
        return next((tab for tab in self.tabs.values() if frame_id in tab.frames.by_id), None)

    def http_logins(self, context: Params) -> dict[str, tuple[str, str]]:
        """The user and password for each origin."""
        return self._setting.http_logins.get(str(context), {})

    def scratch_tab(self, like: AnyTab) -> contextlib.AbstractAsyncContextManager[AnyTab]:
        """A tab with the cookies and emulation of `like`, whose events nobody is told of."""
        raise NotImplementedError

    def left_the_web(self, tab: AnyTab) -> None:
        """The tab shows something that the policy does not let us see."""
        raise NotImplementedError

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
