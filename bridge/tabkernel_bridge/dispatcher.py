"""Every command of every front end passes through here: validate, policy, deadline, run."""

import asyncio
import contextlib
import math
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call, Remarks
from tabkernel_bridge.calls.deadline import Deadline
from tabkernel_bridge.calls.shared import Shared, Use
from tabkernel_bridge.chromium.connection import CdpError, browser_closed
from tabkernel_bridge.commands.credentials import load_state
from tabkernel_bridge.core.errors import BrowserError, unexpected
from tabkernel_bridge.core.misspellings import lookup
from tabkernel_bridge.core.registry import Command, Surface
from tabkernel_bridge.core.selectors import alternatives, parse
from tabkernel_bridge.page.earlier_work import (
    Moment,
    aside,
    awaited_messages,
    finish_loading,
    finish_replies,
    finish_saves,
    unsaved,
)
from tabkernel_bridge.page.following_plan import follow_plan
from tabkernel_bridge.page.leftovers import (
    conclude,
    drop_leftover,
    finish_leftover,
    finish_unless_apart,
    may_leave_work,
)
from tabkernel_bridge.page.unresponsive import why_no_answer
from tabkernel_bridge.page.until import wait_on
from tabkernel_bridge.recording.evidence import seen_in
from tabkernel_bridge.recording.format import WRITING_A_FILE

_SUSPICIOUSLY_SHORT_MS = 50
_INPUTS = {
    **dict.fromkeys(["browser_click", "browser_double_click", "browser_hover"], "click"),
    **dict.fromkeys(["browser_fill", "browser_type", "browser_clear_text", "date_pick"], "text"),
    **dict.fromkeys(["browser_select_option", "search_select"], "choice"),
    "browser_check": "toggle",
}
# Those that are loaded later too.
_ALTERS_PAGES = ("add_init_script", "browser_intercept", "answer_route")
_DATA_CHANGED = "What was read held the value of a secret, which has been replaced by a mark in []."
_SECONDS_FOR_A_TAB = 20
_MS_TO_SETTLE = 5000
_SECONDS_FOR_A_SLOW_SCRIPT = 30


@dataclass
class Ran:
    """A command that has ended. `values` is empty if its arguments were refused."""

    type: str
    steps_before: int
    values: dict[str, Any] = field(default_factory=dict)
    result: Any = None
    error: BaseException | None = None
    began_at: float = field(default_factory=time.time)


class Dispatcher:
    def __init__(self, shared: Shared, observer: Callable[[Ran], None] = lambda ran: None) -> None:
        self.shared = shared
        self.runs = 0
        self._observer = observer

    async def run(
        self,
        surface: Surface,
        name: str,
        args: list[Any],
        kwargs: dict[str, Any],
        remarks: Remarks | None = None,
    ) -> Any:
        """The command's result, or BrowserError. Neither holds a known secret."""
        ran = Ran(name[:100], steps_before=self.shared.recorder.count)
        self.runs += 1
        remarks = remarks or Remarks()
        try:
            ran.result = await self._checked_run(surface, name, args, kwargs, remarks, ran)
            return ran.result
        except BaseException as error:
            ran.error = error
            raise
        finally:
            self._observer(ran)

    async def run_unobserved(self, type: str, **params: Any) -> Any:
        """For what a front end does of its own accord, such as a step's screenshots."""
        return await self._checked_run("bridge", type, [], params, None, Ran(type, 0))

    async def _checked_run(
        self,
        surface: Surface,
        name: str,
        args: list[Any],
        kwargs: dict[str, Any],
        remarks: Remarks | None,
        ran: Ran,
    ) -> Any:
        shared, told = self.shared, remarks or Remarks(is_agents=False)
        redact = shared.secrets.redact
        try:
            command = lookup(surface, name)
            ran.type = command.type
            if told.origin and told.origin.wrote_file:
                shared.recorder.leave_out(WRITING_A_FILE)
            ran.values = values = command.bind(surface, args, kwargs)
            shared.secrets.withhold_from_address(values.get("url"))
            shared.policy.check_command(command.names)
            if 0 < values["timeout"] < _SUSPICIOUSLY_SHORT_MS:
                told.note("timeout is in milliseconds: timeout=5000 is five seconds.")
            if command.acts and not shared.waits_for_person:
                shared.handover = None  # What a person did before this says nothing about later.
            async with (
                shared.execution.running() if command.runs_page else contextlib.nullcontext()
            ):
                call = self._new_call(values, told, told.origin.wait_ms if told.origin else None)
                call.is_patient = values["timeout"] >= command.timeout
                result = await self._run_in_turn(
                    command, values, call, command.recorded and told.is_agents
                )
            told.seen = seen_in(result["changes"]) if command.acts else []
            if command.shapes_run:
                shared.recorder.leave_out(command.type)
        except BrowserError as error:
            if shared.browsers.report_loss():
                shared.seeded.clear()
                raise browser_closed() from None
            error.message, error.details = redact([error.message, error.details])
            error.args = (error.message,)
            raise
        finally:
            while remarks and shared.browsers.news:
                remarks.note(shared.browsers.news.pop(0))
        if command.returns in ("image", "sections"):
            return result
        if (redacted := redact(result)) != result and command.reads:
            told.note(_DATA_CHANGED)
        return redacted

    def _new_call(
        self, values: dict[str, Any], remarks: Remarks, wait_ms: float | None = None
    ) -> Call:
        timeout, settle = values["timeout"], values.get("settle", True)
        wait = timeout if wait_ms is None else wait_ms
        deadline = Deadline(wait / 1000, self.shared.questions, timeout / 1000)
        return Call(self.shared, remarks, self._run_step, timeout, settle, deadline)

    async def _run_step(
        self, outer: Call, type: str, args: list[Any], kwargs: dict[str, Any], record: bool
    ) -> Any:
        command = lookup("bridge", type)
        defaults: dict[str, Any] = {"timeout": outer.timeout}
        if command.needs in ("page", "tab"):
            defaults["tab_id"] = outer.tab.id
        values = command.bind("bridge", args, defaults | kwargs)
        call = self._new_call(values, outer.remarks)
        call.is_step, call.differences = True, outer.differences
        call.is_patient, call.is_edit = outer.is_patient, outer.is_edit
        call.is_script, call.is_passing = outer.is_script, outer.is_passing
        if not record:
            call.shortcuts = outer.shortcuts
        result = await self._run_in_turn(command, values, call, record)
        if command.acts:
            outer.outcomes.append(result)
        return result

    async def _run_in_turn(
        self, command: Command, values: dict[str, Any], call: Call, record: bool
    ) -> Any:
        """What changes a page waits while a person has control."""
        is_about_page = command.needs != "nothing" or command.effect == "destroys"
        call.changes = call.remarks.is_agents and command.effect != "none" and is_about_page
        call.takes_picture = call.remarks.is_agents and command.returns in ("image", "sections")
        await call.yield_to_person(values.get("tab_id"))
        types = call.changes and command.types
        self.shared.control.typing += types
        try:
            return await self._run_and_record(command, values, call, record)
        finally:
            self.shared.control.typing -= types
            call.give_up_unwritten()

    async def _run_and_record(
        self, command: Command, values: dict[str, Any], call: Call, record: bool
    ) -> Any:
        if not record:
            return await self._run(command, values, call)
        call.records = "reading" if command.reads else "acting"
        try:
            result = await self._run(command, values, call)
        except BrowserError as error:
            if call.page:
                call.record(command, values, error)
            raise
        call.record(command, values, result)
        return result

    async def _seed(self, call: Call) -> None:
        """A context gets the setting storage_state before its first command."""
        shared = self.shared
        if shared.storage_state and (context := str(call.tab.context)) not in shared.seeded:
            await load_state(call, shared.storage_state)
            shared.seeded.add(context)
            call.deadline.restart()

    async def _invoke(self, command: Command, values: dict[str, Any], call: Call) -> Any:
        call.target = str(values.get("target", ""))
        call.acts_by = _INPUTS.get(command.type, "other" if command.effect == "destroys" else None)
        for name in command.variables:
            if isinstance(values[name], str):
                call.entered = self.shared.writes.note_entered(values[name])
        is_part_of_edit = call.is_edit
        if call.changes:
            call.classify(command, values)
        if call.remarks.is_agents and command.needs != "nothing" and not is_part_of_edit:
            await self._finish_leftovers(call, command, values)
        if call.page and command.effect != "none" and not call.is_step:
            call.tab.watch.step, call.tab.writes.caption = command.smart or command.type, ""
        if call.page and command.acts and call.changes and not call.is_step:
            call.tab.aftermath.toasts.clear()
        if call.changes:
            self.shared.writes.note_cause(call.cause(command))
        if command.awaits_data and not self.shared.execution.frozen:
            await finish_loading(call)
        if call.page:
            await follow_plan(call, command, values)
        call.until = values["until"] if command.acts else None
        for each in alternatives(call.until) if call.until else ():
            parse(each)  # A mistake in it must show before the action.
        call.may_leave_work = may_leave_work(call, command)
        with _as_script(call, command):
            result = await command.invoke(call, values)
        if command.acts:
            await conclude(call, result)
        if call.until:
            result = await wait_on(call, call.until, result)
        if call.incomplete:
            call.tab.warn(call.incomplete)
        return result

    async def _invoke_on_tab(self, command: Command, values: dict[str, Any], call: Call) -> Any:
        tab, began = call.tab, time.monotonic()
        try:
            await self._seed(call)
            result = await self._past_persons_dialogs(command, values, call)
            if command.acts and command.effect != "none" and not call.is_step:
                tab.watch.acted_at = began
            return result
        finally:
            if call.changes and not call.is_step and command.type != "handle_dialog":
                tab.prompts.dialog_answer = None  # It must not confirm anything later.

    async def _past_persons_dialogs(
        self, command: Command, values: dict[str, Any], call: Call
    ) -> Any:
        """A wait or a read goes on once a person has answered a dialog that is theirs."""
        tab, shared = call.tab, self.shared
        while True:
            try:
                if command.needs == "page":
                    tab.check_usable()
                with tab.drawing.kept_up():
                    return await self._invoke(command, values, call)
            except BrowserError as error:
                is_theirs = call.remarks.is_agents and shared.control.holder
                if error.code != "dialog_open" or command.effect != "none" or not is_theirs:
                    raise
                with call.deadline.paused():
                    await call.browser.until_polled(
                        lambda: not (tab.dialog and shared.control.holder)
                    )

    async def _finish_leftovers(self, call: Call, command: Command, values: dict[str, Any]) -> None:
        for tab in call.browser.listed_tabs() if not call.is_step else ():
            if tab.aftermath.leftover and not (call.page and tab is call.tab):
                with call.deadline.paused():
                    await self._between_commands(tab, finish_leftover)
        if call.page:
            await finish_unless_apart(call, command, values)

    async def finish_saves(self, moment: Moment) -> None:
        """Let each page finish its work, and send the saves that it has put off."""

        async def finish(call: Call) -> None:
            await finish_leftover(call)
            if unsaved(call.tab, moment):
                async with aside(call) as action:
                    await finish_saves(action, moment)
            if moment == "pause":
                await finish_replies(call)

        browser = self.shared.browsers.running_browser
        for tab in browser.listed_tabs() if browser else ():
            if moment == "pause" and (left := tab.aftermath.leftover) and left.is_after_save:
                drop_leftover(tab)
            if tab.aftermath.leftover or unsaved(tab, moment) or awaited_messages(tab):
                await self._between_commands(tab, finish)

    async def _between_commands(self, tab: Tab, work: Callable[[Call], Awaitable[None]]) -> None:
        """A failure becomes a warning."""
        if tab.turn.locked() or not (browser := self.shared.browsers.running_browser):
            return
        call = self._new_call({"timeout": _MS_TO_SETTLE}, Remarks(is_agents=False))
        call.browser, call.tab = browser, tab
        with contextlib.suppress(BrowserError, TimeoutError, Moved, CdpError):
            async with self.shared.execution.running(), tab.turn, call.deadline.enforced(tab):
                await work(call)

    async def _run(self, command: Command, values: dict[str, Any], call: Call) -> Any:
        began = time.monotonic()
        try:
            if command.needs != "nothing":
                call.browser = await self.shared.browsers.started_browser(
                    command.type != "browser_navigate"
                )
                call.browser.require(command.requires)
            turn: contextlib.AbstractAsyncContextManager[Any] = contextlib.nullcontext()
            if on_tab := command.needs in ("page", "tab"):
                async with asyncio.timeout(_SECONDS_FOR_A_TAB):
                    call.tab = await call.browser.tab(values["tab_id"])
                call.page, call.loaded_at = call.tab.url, call.tab.frames.loaded_at
                if call.remarks.is_agents and not self.shared.control.holder:
                    self.shared.last_use = Use(call.tab, call.browser.active, time.monotonic())
                # Input must not interleave. But a held action has the turn while a person acts.
                if command.acts and not call.is_step and call.remarks.is_agents:
                    turn = call.tab.turn
            async with turn:
                await call.yield_to_person(values.get("tab_id"))
                began, patience = time.monotonic(), _patience(command, call.timeout)
                async with call.deadline.enforced(call.tab if on_tab else None, patience):
                    if not on_tab:
                        return await self._invoke(command, values, call)
                    return await self._invoke_on_tab(command, values, call)
        except TimeoutError:
            if hasattr(call, "browser"):
                call.browser.check_link()
            if not hasattr(call, "tab"):
                message = f"The browser did not answer {command.type} in time."
                raise BrowserError(
                    "timeout", message, "Call again with a longer timeout."
                ) from None
            name = command.smart or command.type
            raise await why_no_answer(call.tab, name, time.monotonic() - began) from None
        except BrowserError:
            raise
        except Exception as error:
            raise _coded(command, error) from error


@contextlib.contextmanager
def _as_script(call: Call, command: Command) -> Iterator[None]:
    """A script's write that was stopped is the command's error, even if the script caught it."""
    writes, permission = call.shared.writes, call.shared.permission
    before, lasts = writes.last_refusal, command.type in _ALTERS_PAGES and not call.is_step

    def note_time() -> None:
        if permission and (call.is_script or lasts):
            now = math.inf if lasts else time.monotonic()
            permission.scripted_at = max(permission.scripted_at, now)

    note_time()
    try:
        yield
    except BrowserError:
        if not call.is_script or writes.last_refusal is before:
            raise
    finally:
        note_time()
    if call.is_script and writes.last_refusal and writes.last_refusal is not before:
        raise writes.last_refusal


def _patience(command: Command, timeout: float) -> float:
    """Seconds for which a script of the page is slow, not stuck. A default timeout says little."""
    is_default = timeout == command.timeout and command.type != "browser_evaluate"
    return max(timeout / 1000, _SECONDS_FOR_A_SLOW_SCRIPT * is_default)


def _coded(command: Command, error: Exception) -> BrowserError:
    if isinstance(error, Moved):
        message = f"The page changed under {command.type}, which did not finish."
        return BrowserError("action_error", message, "Look at the page, then call again.")
    if isinstance(error, CdpError) and re.search("wasn't found|untrusted clients", str(error)):
        message = f"This connection to the browser cannot do {command.type}: {error}"
        return BrowserError("unsupported", message, "Use a browser that tabkernel starts.")
    if isinstance(error, CdpError):
        message = f"{command.type} failed: {error}"
        return BrowserError("action_error", message, "Check its arguments.")
    return unexpected(error, command.type)
