"""The parts of a session: its browser, its worker, its history and its saved login."""

import asyncio
import contextlib
import shutil
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

import tabkernel.reference.commands  # noqa: F401 - defining them registers them
from tabkernel.errors import SettingsError
from tabkernel.history.log import History
from tabkernel.session.activity import Activity
from tabkernel.session.camera import Camera
from tabkernel.session.cell import Vocabulary
from tabkernel.session.interruptions import Interruptions
from tabkernel.session.keeper import Keeper
from tabkernel.session.replies.images import Screenshots
from tabkernel.session.replies.kept_replies import KeptReplies
from tabkernel.session.replies.reader import Reader
from tabkernel.session.replies.unheard import Unheard
from tabkernel.session.takeover import Takeover
from tabkernel.session.worker import Limits, Worker
from tabkernel.settings import Settings, load_policy, load_proxy
from tabkernel.state.files import private_folder
from tabkernel.state.login import Login
from tabkernel.state.shipping import Shipping
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.launch import LaunchOptions
from tabkernel_bridge.chromium.transport import Connector
from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.dispatcher import Dispatcher

_SECONDS_FOR_HISTORY = 2
_MOST_READERS = 16
_SECONDS_FOR_SAVES = 12


def _connector(settings: Settings) -> Connector | None:
    if not settings.attaches:
        return None
    from tabkernel.state.pairing import connector  # It imports websockets, which is slow.

    return connector(settings)


class SessionCore:
    def __init__(
        self, settings: Settings, own_ports: frozenset[int], name: str | None, remote: bool
    ) -> None:
        try:
            if remote:  # Not the one that the other sessions on this machine share.
                own = tempfile.mkdtemp(dir=private_folder(settings.home / "remote"))
                settings = replace(settings, workspace=Path(own))
            settings.workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SettingsError(f"The workspace cannot be made: {error}.") from None
        login = Login(name) if name else None
        launch = LaunchOptions(
            settings.browser,
            settings.browser_args,
            settings.headless,
            login.profile if login else None,
            _connector(settings),
        )
        self.shared = Shared(
            launch,
            settings.workspace,
            load_policy(settings),
            own_ports,
            settings.skill_paths,
            settings.home / "locks",
            settings.writes,
        )
        self.shared.browsers.setting.rules.upstream = load_proxy(settings)
        self.shared.storage_state = settings.storage_state
        self.writes_mode = settings.writes
        self.history = History(settings, name, self.shared)
        self.dispatcher = Dispatcher(self.shared, self.history.add_command)
        self.interruptions = Interruptions(self.shared)
        self.keeper = Keeper(login, self.shared, settings) if login else None
        self.shipping = Shipping(self.shared.files) if remote else None
        self.screenshots = Screenshots()
        self.activity = Activity(0, lambda _: None)  # The latest.
        self._gives_overviews = settings.overview
        self._readers: dict[str, Reader] = {}
        self.unheard = Unheard()
        self._loop = asyncio.get_event_loop()
        self.kept_replies = KeptReplies(self.shared.files, self.shared.secrets)
        self.camera = Camera(self.dispatcher)
        self.takeover = Takeover(self.dispatcher, name)
        self.shared.secrets.on_withheld = self._scrub
        timeouts = {name: command.timeout for name, command in commands("bridge").items()}
        self.worker = Worker(
            settings.workspace,
            Vocabulary(list(commands("smart")), timeouts, {k: [*v] for k, v in NAMESPACES.items()}),
            Limits(
                settings.memory_mb, settings.file_size_mb, settings.output_mb, settings.packages
            ),
            settings.require_confinement or bool(settings.packages),
        )
        self.worker.start()

    def reader(self, reader_id: str | None) -> Reader | None:
        if not (reader_id and self._gives_overviews):
            return None
        self._readers[reader_id] = self._readers.pop(reader_id, Reader())
        if len(self._readers) > _MOST_READERS:
            del self._readers[next(iter(self._readers))]
        return self._readers[reader_id]

    def end(self) -> None:
        """End the worker and the browser. Any thread may call it."""
        self.worker.end()
        if self._loop.is_running() and threading.current_thread() is not threading.main_thread():
            saving = self.dispatcher.finish_saves("leaving")
            with contextlib.suppress(TimeoutError):
                asyncio.run_coroutine_threadsafe(saving, self._loop).result(_SECONDS_FOR_SAVES)
        self.shared.browsers.end()
        self.history.writer.flush(_SECONDS_FOR_HISTORY)
        if self.shipping:
            shutil.rmtree(self.shared.files.workspace, ignore_errors=True)

    def _scrub(self) -> None:
        self.kept_replies.scrub()
        self.history.writer.scrub()
