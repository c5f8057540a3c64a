"""A session: one browser, one worker, and the cells that join them."""

import asyncio
import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from tabkernel.history.log import History
from tabkernel.session.camera import Camera
from tabkernel.session.cell import CellEnd, Failure, Request, Shown, Vocabulary
from tabkernel.session.host import Host
from tabkernel.session.keeper import Keeper
from tabkernel.session.replies.images import Screenshots
from tabkernel.session.replies.kept_replies import KeptReplies
from tabkernel.session.replies.reader import Reader, page_in
from tabkernel.session.replies.report import Report, Sink
from tabkernel.session.stopping import until_stopped
from tabkernel.session.takeover import Takeover
from tabkernel.session.worker import Limits, Worker
from tabkernel.session.worker.messages import with_secrets
from tabkernel.settings import Settings, SettingsError, load_policy
from tabkernel.state.files import private_folder
from tabkernel.state.login import Login
from tabkernel.state.pairing import connector
from tabkernel.state.shipping import Shipping
from tabkernel_bridge.chromium.launch import LaunchOptions
from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import commands
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.page.glance import first_look

MAX_CODE_CHARACTERS = 200_000
_SUSPICIOUSLY_SHORT_MS = 50
_SECONDS_FOR_HISTORY = 2
_MOST_READERS = 16


class Session:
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
            connector(settings),
        )
        self.dispatcher = Dispatcher(launch, settings.workspace, load_policy(settings), own_ports)
        self.keeper = Keeper(login, self.dispatcher, settings) if login else None
        self.shipping = Shipping(self.dispatcher.files) if remote else None
        self.screenshots = Screenshots()
        self._gives_overviews = settings.overview
        self._readers: dict[str, Reader] = {}
        self.kept_replies = KeptReplies(
            self.dispatcher.files, self.dispatcher.recorder.typed_secrets
        )
        self.history = History(settings, name, self.dispatcher)
        self.camera = Camera(self.dispatcher)
        self.takeover = Takeover(self.dispatcher, name)
        self.execution = self.dispatcher.setting.execution
        self.dispatcher.recorder.on_typed_secret = self._scrub
        timeouts = {name: command.timeout for name, command in commands("bridge").items()}
        self.worker = Worker(
            settings.workspace,
            Vocabulary(list(commands("smart")), timeouts, {k: [*v] for k, v in NAMESPACES.items()}),
            Limits(settings.memory_mb, settings.file_size_mb, settings.output_mb),
            settings.require_confinement,
        )
        self.worker.start()

    async def run_cell(
        self,
        code: str,
        sink: Sink,
        timeout_ms: float | None,
        stop: asyncio.Event,
        reader_id: str | None = None,
    ) -> Report:
        """A client that gives a `reader_id` is shown each page that is new to it."""
        host = Host(self, sink, self._reader(reader_id))
        if timeout_ms is not None and timeout_ms < _SUSPICIOUSLY_SHORT_MS:
            host.note("timeout_ms is in milliseconds: 60000 is one minute.")
        if len(code) > MAX_CODE_CHARACTERS:
            message = (
                f"The cell has {len(code):,} characters, and the limit is "
                f"{MAX_CODE_CHARACTERS:,}. Split it up: variables persist between cells."
            )
            return await host.report(
                CellEnd("error", failure=Failure("CellTooLong", message)), None
            )
        before = await self.camera.still(None)
        self.history.begin_cell()
        async with self.execution.running("cell"):
            end = await self.worker.run(code, host, timeout_ms=timeout_ms, stop=stop)
        report = await host.report(end, timeout_ms)
        error = None if report.ok else f"{report.error_name}: {report.error_message[:2000]}"
        outcome = {"output": host.output, "error": error, "url": report.url}
        self.history.end_cell(code, report.ok, outcome, before=before, after=host.picture)
        return report

    def _reader(self, reader_id: str | None) -> Reader | None:
        if not (reader_id and self._gives_overviews):
            return None
        self._readers[reader_id] = self._readers.pop(reader_id, Reader())
        if len(self._readers) > _MOST_READERS:
            del self._readers[next(iter(self._readers))]
        return self._readers[reader_id]

    async def connect_tab(
        self, params: dict[str, Any], sink: Sink, reader_id: str | None
    ) -> Report:
        host = Host(self, sink)
        try:
            tab = (await host.call(Request("bridge", "connect_tab", kwargs=params))).value
            tabs = (await host.call(Request("bridge", "list_tabs"))).value
        except BrowserError as error:
            return await host.report_error(error)
        lines = [
            f"{each['id']} {each['url']} {each['title']!r}"
            + " (active)" * each["active"]
            + " (not connected)" * ("connected" in each)
            for each in tabs
        ]
        outline = await first_look(self.dispatcher, tab["id"])
        browser = self.dispatcher.running_browser
        if (reader := self._reader(reader_id)) and browser and tab["id"] in browser.tabs:
            reader.saw(page_in(browser.tabs[tab["id"]]))
        host.note(f"smart now drives tab {tab['id']}.")
        return await host.report(CellEnd("ok", value=Shown("\n".join([*lines, outline]))), None)

    async def run_tool(
        self, type: str, params: dict[str, Any], sink: Sink, stop: asyncio.Event
    ) -> Report:
        """One command, with its result as JSON text and its pictures as pictures."""
        host, before = Host(self, sink), await self.camera.still(None)
        try:
            request = Request("bridge", type, kwargs=with_secrets(params, "$secret"))
            answer = await until_stopped(host.call(request), stop)
        except BrowserError as error:
            return await host.report_error(error)
        value, pictures = answer.value, []
        if answer.kind in ("image", "sections"):
            images = (
                [value] if answer.kind == "image" else [s["screenshot"] for s in value["sections"]]
            )
            pictures = [data for each in images if (data := each.pop("data")) and not each["path"]]
        if answer.kind == "outcome":
            self.dispatcher.setting.journal.take()  # The outcome says the same.
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        report = await host.report(CellEnd("ok", value=Shown(text or '""', pictures)), None)
        if host.picture and self.history.latest:
            self.history.writer.write(self.history.latest, before=before, after=host.picture)
        return report

    async def demonstrate(self, url: str, sink: Sink, stop: asyncio.Event) -> Report:
        def ready() -> None:
            sink.stream("stderr", "Recording. Close the window, or press Ctrl-C here, when done.\n")

        host = Host(self, sink)
        try:
            await self.dispatcher.demonstrate(url, ready, stop)
        except BrowserError as error:
            return await host.report_error(error)
        self.dispatcher.setting.journal.take()  # The person has seen it all.
        return await host.report(CellEnd("ok"), None)

    def end(self) -> None:
        """End the worker and the browser. Any thread may call it."""
        self.worker.end()
        self.dispatcher.end()
        self.history.writer.flush(_SECONDS_FOR_HISTORY)
        if self.shipping:
            shutil.rmtree(self.dispatcher.files.workspace, ignore_errors=True)

    def _scrub(self) -> None:
        self.kept_replies.scrub()
        self.history.writer.scrub()
