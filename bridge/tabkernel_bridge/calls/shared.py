"""What all the commands of one session share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tabkernel_bridge.browser.host import Setting
from tabkernel_bridge.browser.lifecycle import Lifecycle
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.control import Control
from tabkernel_bridge.calls.handover import Handover
from tabkernel_bridge.chromium.launch import LaunchOptions
from tabkernel_bridge.core.secrets import Secrets
from tabkernel_bridge.policy.addresses import AddressRules
from tabkernel_bridge.policy.claims import Claims
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.policy.rules import Policy
from tabkernel_bridge.recording.plan import Replaying
from tabkernel_bridge.recording.recorder import Recorder
from tabkernel_bridge.research.findings import Findings
from tabkernel_bridge.writes.permission import Mode, Permission


class Use(NamedTuple):
    """The tab of the agent's latest command, and the one that was active then."""

    tab: Tab
    active: Tab | None
    at: float


class Shared:
    def __init__(
        self,
        launch: LaunchOptions,
        workspace: Path,
        policy: Policy,
        own_ports: frozenset[int] = frozenset(),
        skill_folders: Sequence[Path] = (),
        lock_folder: Path | None = None,
        writes: Mode = "allow",
    ) -> None:
        self.policy = policy
        self.secrets = Secrets(policy.secrets)
        self.files = Files(workspace, policy.upload_folders, skill_folders)
        self.claims = Claims(lock_folder)
        self.control = Control()
        self.storage_state: Path | None = None
        self.seeded: set[str] = set()  # The contexts that have been given it.
        self.last_use: Use | None = None
        rules = AddressRules(policy, own_ports)
        permission = Permission(writes, policy.writes.allow, self.secrets, self._is_persons)
        self.permission, self.questions = (
            permission if writes != "allow" else None,
            permission.questions,
        )
        setting = Setting[Tab](
            launch,
            rules,
            self.files,
            on_secret_typed=self._secret_typed,
            permission=self.permission,
        )
        self.browsers = Lifecycle(setting)
        self.journal, self.execution = setting.journal, setting.execution
        self.writes, self.feed = setting.writes, setting.feed
        self.recorder = Recorder(self.secrets)
        self.replays: dict[str, Replaying] = {}  # The latest, by the id that loading gave each.
        self.findings = Findings()
        self.handover: Handover | None = None
        # Gives the address at which a person can take over the tab, if there is one.
        self.live_view: Callable[[], str | None] = lambda: None

    def tab(self, tab_id: object = None) -> Tab | None:
        """That tab or else the active one, without starting a browser."""
        browser = self.browsers.running_browser
        return (browser.tabs.get(str(tab_id)) or browser.active) if browser else None

    def _is_persons(self) -> bool:
        """A checkpoint alone is no sign of a person, since a cell opens one."""
        return bool(self.control.holder)

    def _secret_typed(self, text: str, replaces: bool) -> None:
        """What the agent types it knows already, and the recorder keeps that out of files."""
        if self.control.holder or not self.control.typing:
            self.secrets.typed_by_person(text, replaces)

    @property
    def waits_for_person(self) -> bool:
        return bool(self.handover and not self.handover.ended.done())
