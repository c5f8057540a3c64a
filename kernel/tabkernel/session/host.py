"""The session's side of one cell: its calls, its output and its report."""

from typing import TYPE_CHECKING, Any, Literal

from tabkernel.history.log import MOST_CHARACTERS
from tabkernel.reference import explain
from tabkernel.session.cell import Answer, CellEnd, Failure, Request, Shown
from tabkernel.session.replies.reader import Page, Reader, page_in
from tabkernel.session.replies.report import Report, Sink, printable
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core import misspellings
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import lookup
from tabkernel_bridge.page.glance import surroundings
from tabkernel_bridge.page.walls import SUGGESTIONS

if TYPE_CHECKING:
    from tabkernel.session.core import Session

_PAGE_ERRORS = (
    "element_not_found",
    "element_not_actionable",
    "ambiguous_selector",
    "stale_ref",
    "timeout",
    "action_error",
)
_SHOWS_PAGE = ("snapshot", "overview", "find", "screenshot", "extract_page")


class Host:
    def __init__(self, session: "Session", sink: Sink, reader: Reader | None = None) -> None:
        self._reader = reader
        self._page_read: Page | None = None
        self._has_shown_since = False
        self._has_acted = False
        self._dispatcher = session.dispatcher
        self._dispatcher.note = self.note
        self._redact = session.dispatcher.secrets.redact
        self._screenshots = session.screenshots
        self._screenshots.begin_cell()
        self._sink = sink
        self.data_wanted = sink.data_wanted
        self.output = ""  # Its start, for the history.
        self.picture: dict[str, Any] | None = None
        self._session = session
        self._notes: list[str] = []
        self._last_tab_id: str | None = None

    async def call(self, request: Request) -> Answer:
        command = lookup(request.surface, request.name)
        kwargs = request.kwargs
        if request.tab_id is not None and command.needs in ("page", "tab"):
            kwargs = {"tab_id": request.tab_id} | kwargs
        self._last_tab_id = kwargs.get("tab_id") if isinstance(kwargs.get("tab_id"), str) else None
        self._sink.began(command.smart or command.type)
        healed: list[str] = []
        self._dispatcher.healed = healed.append
        value = await self._dispatcher.run(request.surface, request.name, request.args, kwargs)
        if command.variables or command.type == "checkpoint":  # The cell has seen to the login.
            self._notes = [each for each in self._notes if not each.endswith(SUGGESTIONS["login"])]
        self._has_acted |= command.acts or command.returns == "tab"
        if (command.reads or command.smart in _SHOWS_PAGE) and (tab := self._tab()):
            self._page_read, self._has_shown_since = page_in(tab), command.returns == "image"
        if command.returns == "image":
            self._screenshots.taken(value["data"], wants_showing=not value["path"])
        for section in value["sections"] if command.returns == "sections" else ():
            self._screenshots.taken(section["screenshot"]["data"], wants_showing=False)
        if command.returns == "tab" and request.surface == "bridge":
            return Answer(value)
        return Answer(
            value,
            "outcome" if command.acts else command.returns,
            healed[-1] if healed else None,
            None if command.verbatim else command.bulky,
        )

    def _tab(self) -> Tab | None:
        browser = self._dispatcher.running_browser
        return (browser.tabs.get(self._last_tab_id or "") or browser.active) if browser else None

    async def _first_look(self, tab: Tab | None) -> str:
        if not (self._reader and tab):
            return ""
        if self._page_read and self._has_shown_since:
            self._reader.saw(self._page_read)
        if not self._has_acted:
            return ""
        return await self._reader.catch_up(self._dispatcher, tab, self.output)

    def explain(self, topic: str | None) -> str:
        return explain(topic, self._dispatcher.files)

    def advise(self, name: str) -> str:
        return misspellings.advice("smart", name)

    async def ask_person(self, prompt: str, password: bool) -> str | None:
        answer = await self._sink.ask_person(printable(self._redact(prompt)), password)
        if answer and password:
            self._dispatcher.recorder.withhold(answer)
        return answer

    def stream(self, name: Literal["stdout", "stderr"], text: str) -> None:
        self._keep(text)
        self._sink.stream(name, self._redact(text))

    def display(self, shown: Shown) -> None:
        self._keep(shown.text and f"{shown.text}\n")
        self._sink.display(self._checked(shown))

    def note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.append(text)

    def _keep(self, text: str) -> None:
        self._has_shown_since |= bool(text)
        self.output += text[: MOST_CHARACTERS - len(self.output)]

    def _checked(self, shown: Shown) -> Shown:
        return Shown(
            self._redact(shown.text),
            self._screenshots.to_show(shown.images),
            self._redact(shown.data),
        )

    async def report_error(self, error: BrowserError) -> Report:
        failure = Failure("BrowserError", error.message, cause=error)
        return await self.report(CellEnd("error", failure=failure), None)

    async def report(self, end: CellEnd, timeout_ms: float | None) -> Report:
        value = end.value and self._checked(end.value)
        self._keep(value.text if value else "")
        self.picture = await self._session.camera.still(self._last_tab_id)
        if self.picture and not self._screenshots.unshown() and not (value and value.images):
            self._sink.display(Shown("", [self.picture["data"]]))
        if fault := self._session.history.untold_fault():
            self.note(fault)
        if unshown := self._screenshots.unshown():
            self._sink.display(Shown("", unshown))
        notices = self._dispatcher.setting.journal.take()
        tab = self._tab()
        cause = end.failure and end.failure.cause
        if tab and tab.dialog and not cause:
            self.note(tab.unusable().suggestion.replace("Answer it first", "A dialog is open"))
        outline = ""
        if tab and cause and cause.code in _PAGE_ERRORS:
            outline = await surroundings(self._dispatcher, tab.id, cause)
        return Report(
            end=end,
            value=value,
            timeout_ms=timeout_ms,
            events=notices.events,
            warnings=notices.warnings,
            notes=self._notes,
            url=tab.url if tab else None,
            outline=outline,
            first_look=await self._first_look(tab),
            printed=self._redact(self.output),
            saw_pages=self._dispatcher.setting.numbering.tabs > 0,
            redact=self._redact,
        )
