"""Every command of every front end passes through here: validate, policy, deadline, run."""

import asyncio
import contextlib
import logging
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tabkernel_bridge.browser.base import Setting
from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.browser.lifecycle import Lifecycle
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, browser_closed
from tabkernel_bridge.chromium.launch import LaunchOptions
from tabkernel_bridge.core import misspellings
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command, Surface, commands
from tabkernel_bridge.core.secrets import Secrets
from tabkernel_bridge.page.diagnosis import diagnose
from tabkernel_bridge.person.demonstration import Demonstration
from tabkernel_bridge.person.handover import Handover
from tabkernel_bridge.policy.addresses import AddressRules
from tabkernel_bridge.policy.files import Files
from tabkernel_bridge.policy.rules import Policy
from tabkernel_bridge.recording.recorder import Recorder
from tabkernel_bridge.research.findings import Findings

_SUSPICIOUSLY_SHORT_MS = 50
_SECONDS_FOR_A_TAB = 20
_SECONDS_FOR_A_SLOW_SCRIPT = 30

_log = logging.getLogger(__name__)


def lookup(surface: Surface, name: str) -> Command:
    if found := commands(surface).get(name):
        return found
    advice = misspellings.advice(surface, name[:100])
    raise BrowserError("unknown_command", f"There is no command {name[:100]!r}.", advice)


@dataclass
class Ran:
    """A command that has ended. `values` is empty if its arguments were refused."""

    type: str
    steps_before: int
    values: dict[str, Any] = field(default_factory=dict)
    result: Any = None
    error: BaseException | None = None
    began_at: float = field(default_factory=time.time)


class Dispatcher(Lifecycle):
    def __init__(
        self,
        launch: LaunchOptions,
        workspace: Path,
        policy: Policy,
        own_ports: frozenset[int] = frozenset(),
    ) -> None:
        self.policy = policy
        self.secrets = Secrets(policy.secrets)
        self.files = Files(workspace, policy.upload_folders)
        super().__init__(Setting(launch, AddressRules(policy, own_ports), self.files))
        self.handover: Handover | None = None
        # Gives the address at which a person can take over the tab, if there is one.
        self.live_view: Callable[[], str | None] = lambda: None
        self.healed: Callable[[str], None] = lambda locator: None
        self.observer: Callable[[Ran], None] = lambda ran: None
        self.runs = 0
        self.recorder = Recorder()
        self.findings = Findings()

    async def run(
        self, surface: Surface, name: str, args: list[Any], kwargs: dict[str, Any]
    ) -> Any:
        """The command's result, or BrowserError. Neither holds a known secret."""
        ran = Ran(name[:100], steps_before=self.recorder.count)
        self.runs += 1
        try:
            ran.result = await self._checked_run(surface, name, args, kwargs, ran)
            return ran.result
        except BaseException as error:
            ran.error = error
            raise
        finally:
            self.observer(ran)

    async def run_unobserved(self, type: str, **params: Any) -> Any:
        """For what a front end does of its own accord, such as a step's screenshots."""
        return await self._checked_run("bridge", type, [], params, Ran(type, 0))

    async def _checked_run(
        self, surface: Surface, name: str, args: list[Any], kwargs: dict[str, Any], ran: Ran
    ) -> Any:
        try:
            command = lookup(surface, name)
            ran.type = command.type
            ran.values = values = command.bind(surface, args, kwargs)
            self.policy.check_command(command.names)
            if 0 < values["timeout"] < _SUSPICIOUSLY_SHORT_MS:
                self.note("timeout is in milliseconds: timeout=5000 is five seconds.")
            thawed = self.setting.execution.running
            async with thawed() if command.runs_page else contextlib.nullcontext():
                result = await self._run_and_record(command, values, None, command.recorded)
        except BrowserError as error:
            if self.report_loss():
                raise browser_closed() from None
            error.message, error.details = self.secrets.redact([error.message, error.details])
            error.args = (error.message,)
            raise
        return result if command.returns in ("image", "sections") else self.secrets.redact(result)

    def without_secrets(self, value: Any) -> Any:
        """For what is stored, which must also not hold a password that was given as text."""
        return self.recorder.typed_secrets.redact(self.secrets.redact(value), keys=False)

    async def run_step(
        self, outer: Call, type: str, args: list[Any], kwargs: dict[str, Any], record: bool
    ) -> Any:
        command = lookup("bridge", type)
        defaults: dict[str, Any] = {"timeout": outer.timeout}
        if command.needs in ("page", "tab"):
            defaults["tab_id"] = outer.tab.id
        values = command.bind("bridge", args, defaults | kwargs)
        result = await self._run_and_record(command, values, outer, record)
        if command.acts:
            outer.outcomes.append(result)
        return result

    async def _run_and_record(
        self, command: Command, values: dict[str, Any], outer: Call | None, record: bool
    ) -> Any:
        call = Call(self, values["timeout"], values.get("settle", True), asyncio.timeout(None))
        call.is_step = outer is not None
        call.differences = outer.differences if outer else {}
        if not record:
            return await self._run(command, values, call)
        call.records = "reading" if command.reads else "acting"
        try:
            result = await self._run(command, values, call)
        except BrowserError as error:
            if call.page:
                self.recorder.add_call(command, values, call, error)
            raise
        self.recorder.add_call(command, values, call, result)
        return result

    async def _run(self, command: Command, values: dict[str, Any], call: Call) -> Any:
        began = time.monotonic()
        try:
            if command.needs != "nothing":
                call.browser = await self.started_browser(command.type != "browser_navigate")
                call.browser.require(command.requires)
            turn: contextlib.AbstractAsyncContextManager[Any] = contextlib.nullcontext()
            if command.needs in ("page", "tab"):
                async with asyncio.timeout(_SECONDS_FOR_A_TAB):
                    call.tab = await call.browser.tab(values["tab_id"])
                call.page = call.tab.url
                if command.acts and not call.is_step:  # Input must not interleave.
                    turn = call.tab.turn
            async with turn, call.scope:
                began = time.monotonic()
                call.patient_until = began + _patience(command, call.timeout)
                call.restart_clock()
                try:
                    if command.needs == "page":
                        call.tab.check_usable()
                    result = await command.invoke(call, values)
                    if command.acts and command.effect != "none" and not call.is_step:
                        call.tab.acted_at = began
                    return result
                finally:
                    call.stop_clock()
        except TimeoutError:
            if hasattr(call, "browser"):
                call.browser.check_link()
            if not hasattr(call, "tab"):
                message = f"The browser did not answer {command.type} in time."
                raise BrowserError(
                    "timeout", message, "Call again with a longer timeout."
                ) from None
            name = command.smart or command.type
            raise await diagnose(call.tab, name, time.monotonic() - began) from None
        except BrowserError:
            raise
        except Exception as error:
            raise _unexpected(command, error) from error

    async def demonstrate(self, url: str, ready: Callable[[], None], stop: asyncio.Event) -> None:
        """Record a person, in a new browser, until they close it or `stop` is set."""
        await self.close()
        demonstration = Demonstration(self.recorder)
        self.setting = replace(self.setting, on_persons_tab=demonstration.follow)
        await self.run("bridge", "browser_navigate", [url], {})
        assert self.browser
        ready()
        await demonstration.watch(self.browser, stop)


def _patience(command: Command, timeout: float) -> float:
    """Seconds for which a script of the page is slow, not stuck. A default timeout says little."""
    is_default = timeout == command.timeout and command.type != "browser_evaluate"
    return max(timeout / 1000, _SECONDS_FOR_A_SLOW_SCRIPT * is_default)


def _unexpected(command: Command, error: Exception) -> BrowserError:
    if isinstance(error, Moved):
        message = f"The page changed under {command.type}, which did not finish."
        return BrowserError("action_error", message, "Look at the page, then call again.")
    if isinstance(error, CdpError) and re.search("wasn't found|untrusted clients", str(error)):
        message = f"This connection to the browser cannot do {command.type}: {error}"
        return BrowserError("unsupported", message, "Use a browser that tabkernel starts.")
    if isinstance(error, CdpError | OSError):
        return BrowserError(
            "action_error", f"{command.type} failed: {error}", "Check its arguments."
        )
    _log.exception("%s failed", command.type)
    message = f"{command.type} failed inside tabkernel: {error!r}"
    return BrowserError("action_error", message, "Try another way, and please report the fault.")
