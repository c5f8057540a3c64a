"""The state of one request: it runs the commands, takes the output and makes the report."""

import contextlib
import json
import time
from typing import Any, Literal

from tabkernel.history.log import MOST_CHARACTERS
from tabkernel.protocol import Answer, Command, Picture
from tabkernel.reference.lookup import explain
from tabkernel.session.activity import Activity
from tabkernel.session.cell import CellEnd, Shown
from tabkernel.session.core import SessionCore
from tabkernel.session.judging import verdict_on
from tabkernel.session.replies.reader import Page, Reader, page_in
from tabkernel.session.replies.report import Report, Sink
from tabkernel.session.replies.trail import Trail
from tabkernel.session.worker.messages import Judge
from tabkernel.untrusted_text import printable
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.browser.tab_state import ANSWER_DIALOG
from tabkernel_bridge.calls.call import Remarks
from tabkernel_bridge.core import misspellings
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.misspellings import lookup
from tabkernel_bridge.page.glance import surroundings
from tabkernel_bridge.policy.claims import WAITED
from tabkernel_bridge.recording.format import Origin
from tabkernel_bridge.writes.log import listed
from tabkernel_sandbox.printing import writes_line

_PAGE_ERRORS = (
    "element_not_found",
    "element_not_actionable",
    "ambiguous_selector",
    "stale_ref",
    "timeout",
    "action_error",
)
_MOST_WRITES = 10
_KEPT_ENDING = 5000
_SHOWS_PAGE = ("snapshot", "overview", "find", "screenshot", "extract_page")


class Host:
    def __init__(self, core: SessionCore, sink: Sink) -> None:
        self.core = core
        self.data_wanted = sink.data_wanted
        self.notes: dict[str, str] = {}  # By topic.
        self.output = ""  # Its start, for the history.
        self.picture: Picture | None = None
        self.reader: Reader | None = None
        self.missed = ""  # What the client's last cell did, if it did not get that reply.
        self.replay_failure: str | None = None  # That of the last replay.
        self.began_at = time.monotonic()
        self._sink = sink
        self._shared = core.shared
        self._redact = core.shared.secrets.redact
        self._screenshots = core.screenshots
        self._screenshots.begin_cell()
        self._page_read: Page | None = None
        self._has_shown_since = False
        self._has_acted = self._has_replayed = False
        self._last_tab_id: str | None = None
        self._trail = Trail()
        self._ending, self._beyond = "", 0  # Of the output that is not in `output`.
        self._waited_before = core.shared.questions.seconds_waited
        self.activity = core.activity = Activity(core.activity.id + 1, self.note)

    async def send(self, type: str, /, **params: Any) -> Any:
        return (await self.call(Command(name=type, kwargs=params))).value

    async def call(self, request: Command) -> Answer:
        """Every front end's commands go through here."""
        origin = Origin(**request.origin) if request.origin else None
        if origin and origin.takes_events:
            return await self.core.interruptions.run(lambda: self._call(request, origin), origin)
        return await self._call(request, origin)

    async def _call(self, request: Command, origin: Origin | None) -> Answer:
        command = lookup(request.surface, request.name)
        kwargs, remarks = request.kwargs, Remarks(self.notes, origin)
        if request.tab_id is not None and (
            command.needs in ("page", "tab") or command.type == "new_tab"
        ):
            kwargs = {"tab_id": request.tab_id} | kwargs
        self._last_tab_id = kwargs.get("tab_id") if isinstance(kwargs.get("tab_id"), str) else None
        self._sink.began(command.smart or command.type)
        self.activity.step = command.smart or command.type
        self.activity.line = remarks.origin.line if remarks.origin else 0
        page = tab.url if (tab := self.tab()) else ""
        try:
            value = await self.core.dispatcher.run(
                request.surface, request.name, request.args, kwargs, remarks
            )
        except BrowserError as error:
            history = self.core.history
            if error.code in _PAGE_ERRORS and not history.in_cell and (entry := history.latest):
                history.writer.write(entry, after=await self.picture_of_failure())
            raise
        finally:
            self.activity.step = ""
        if not (remarks.origin and remarks.origin.in_skill):
            self._trail.add_loose(remarks.loose)
            if command.acts:
                name = command.smart or command.type
                is_edit = bool(command.variables) and name != "login" and not kwargs.get("submit")
                self._trail.add(name, self.activity.line, page, value, remarks.seen, is_edit)
                self._trail.is_unprinted |= bool(origin and origin.method)
        if command.variables or command.type == "checkpoint":  # The caller has seen to the login.
            self.notes.pop("wall:login", None)
        self._has_acted |= command.acts or command.returns == "tab"
        if (command.reads or command.smart in _SHOWS_PAGE) and (tab := self.tab()):
            self._page_read, self._has_shown_since = page_in(tab), command.returns == "image"
        if command.returns == "image":
            self._screenshots.taken(value["data"], wants_showing=not value["path"])
        for section in value["sections"] if command.returns == "sections" else ():
            self._screenshots.taken(section["screenshot"]["data"], wants_showing=False)
        if command.returns == "tab" and request.surface == "bridge":
            return Answer(value=value)
        return Answer(
            value=value,
            kind="outcome" if command.acts else command.returns,
            healed=[*dict.fromkeys(remarks.healed)],
            complaints=self._redact(remarks.complaints),
            differences=self._redact(remarks.differences),
            seen=self._redact([each.model_dump() for each in remarks.seen]),
            writes=self._redact([each.model_dump() for each in remarks.writes]),
            bulky=None if command.verbatim else command.bulky,
        )

    async def picture_of_failure(self) -> Picture | None:
        if self.picture or not self.core.history.is_on:
            return self.picture
        return await self.core.camera.at_failure(self._last_tab_id)

    @property
    def seconds_excused(self) -> float:
        return self._shared.questions.seconds_waited - self._waited_before

    def sent(self) -> str:
        """The writes since this request began."""
        line = writes_line(listed(self._shared.writes.since(self.began_at)), most=_MOST_WRITES)
        return f"It {line}." if line else "It sent nothing to any site."

    async def judge(self, replay: Judge) -> Any:
        return self._redact(await verdict_on(self.core.dispatcher, replay, self.tab()))

    async def claim(self, path: str) -> str | None:
        try:
            if await self._shared.claims.claim(self._shared.files.resolve(path)):
                self.note(WAITED)
        except BrowserError as error:
            return f"{error.message} {error.suggestion}"
        return None

    async def replayed(self, name: str, failure: str | None) -> None:
        self.core.history.end_replay(name, failure)
        self.replay_failure, self._has_replayed = failure, True
        await self._release_writes()

    async def _release_writes(self) -> None:
        if self._shared.writes.judge and (browser := self._shared.browsers.running_browser):
            with contextlib.suppress(BrowserError):
                await browser.hold_writes(None)

    def tab(self) -> Tab | None:
        """That of the latest command."""
        return self._shared.tab(self._last_tab_id)

    async def _first_look(self, tab: Tab | None) -> str:
        if not (self.reader and tab):
            return ""
        if self._page_read and self._has_shown_since:
            self.reader.saw(self._page_read)
        if not self._has_acted:
            return ""
        return await self.reader.catch_up(self._shared, tab, self.output)

    def explain(self, topic: str | None) -> str:
        return explain(topic, self._shared.files)

    def advise(self, name: str) -> str:
        return misspellings.advice("smart", name)

    async def ask_person(self, prompt: str, password: bool) -> str | None:
        answer = await self._sink.ask_person(printable(self._redact(prompt)), password)
        if answer and password:
            self._shared.secrets.withhold(answer)
        return answer

    def stream(self, name: Literal["stdout", "stderr"], text: str) -> None:
        self._keep(text)
        self._sink.stream(name, self._redact(text))

    def display(self, shown: Shown) -> None:
        self._keep(shown.text and f"{shown.text}\n")
        self._sink.display(self._checked(shown))

    def note(self, text: str) -> None:
        self.notes[text] = text

    def _keep(self, text: str) -> None:
        self._has_shown_since |= bool(text)
        room = max(MOST_CHARACTERS - len(self.output), 0)
        self.output += text[:room]
        self._ending, self._beyond = (
            (self._ending + text[room:])[-_KEPT_ENDING:],
            self._beyond + len(text[room:]),
        )

    @property
    def kept_output(self) -> str:
        """For the history: its start, and its end, which has the cell's value."""
        left_out = self._beyond - len(self._ending)
        return printable(
            self.output
            + f"\n... ({left_out:,} characters left out)\n" * bool(left_out)
            + self._ending
        )

    def _checked(self, shown: Shown) -> Shown:
        data = (
            shown.data if self.data_wanted == "whole" else ""
        )  # A program's value is not changed.
        if self.data_wanted == "sample":
            with contextlib.suppress(ValueError, RecursionError):
                data = json.dumps(self._redact(json.loads(shown.data)))
        return Shown(self._redact(shown.text), self._screenshots.to_show(shown.images), data)

    async def report(self, end: CellEnd, timeout_ms: float | None) -> Report:
        await self._release_writes()
        value = end.value and self._checked(end.value)
        self._keep(value.text if value else "")
        self.picture = await self.core.camera.still(self._last_tab_id)
        if self.picture and not self._screenshots.unshown() and not (value and value.images):
            self._sink.display(Shown("", [self.picture.data]))
        if fault := self.core.history.untold_fault():
            self.note(fault)
        if unshown := self._screenshots.unshown():
            self._sink.display(Shown("", unshown))
        notices = self._shared.journal.take()
        tab = self.tab()
        cause = end.failure and end.failure.cause
        if tab and tab.dialog and not cause:
            self.note(f"A dialog is open: {ANSWER_DIALOG}")
        if tab and self.reader and self._has_acted:
            for line in self.reader.skills_to_offer(self._shared, tab):
                if not self._has_replayed:
                    self.note(line)
        # One view of the page is enough: the target's surroundings, or else an overview.
        is_about_page = bool(tab and cause and cause.code in _PAGE_ERRORS)
        has_target = bool(is_about_page and cause and cause.details.keys() & {"ref", "candidates"})
        outline, first_look = "", "" if has_target else await self._first_look(tab)
        if tab and cause and is_about_page and not first_look:
            outline = await surroundings(self._shared, tab.id, cause)
        return Report(
            end=end,
            value=value,
            timeout_ms=timeout_ms,
            events=notices.events,
            warnings=notices.warnings,
            notes=[*self.notes.values()],
            url=tab.url if tab else None,
            outline=outline,
            missed=self.missed,
            trail=self._trail.text(end.status != "ok", self.output),
            sent=self.sent() if end.status not in ("ok", "error") and tab else "",
            first_look=first_look,
            printed=self._redact(self.output),
            saw_pages=self._shared.browsers.was_used,
            redact=self._redact,
        )
