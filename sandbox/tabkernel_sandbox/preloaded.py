"""The names that every cell starts with, and the line that carries their calls."""

import contextlib
import inspect
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from tabkernel_sandbox.channel import Channel, SecretHandle, Stop
from tabkernel_sandbox.errors import BrowserError
from tabkernel_sandbox.language import compiler
from tabkernel_sandbox.output import Image, Output
from tabkernel_sandbox.playwright import entry
from tabkernel_sandbox.playwright.assertions import expect
from tabkernel_sandbox.playwright.page import Page
from tabkernel_sandbox.printing import printed
from tabkernel_sandbox.surfaces import Bridge, Call, Namespace, Smart, SmartMethod
from tabkernel_sandbox.tracing import Tracer

_SUSPICIOUSLY_SHORT_MS = 50


class Line:
    """A cell's `Caller`: it asks the session over the channel, and blocks for the answer."""

    def __init__(
        self,
        channel: Channel,
        output: Output,
        settings: dict[str, Any],
    ) -> None:
        self.tracer = Tracer()
        # Methods of smart whose work begins here, because it needs the cell's code or variables.
        self.local_methods: dict[str, Callable[..., Any]] = {}
        self.smart_methods: Collection[str] = frozenset(settings["smart_methods"])
        self.namespaces: Mapping[str, list[str]] = settings["namespaces"]
        self._channel = channel
        self._output = output
        self._last_id = 0
        self.preloaded: dict[str, Any] = {}
        self.link = entry.linked(self, BrowserError, compiler.finish)
        self.last_tab_id: str | None = None
        # While a skill replays, the first makes each call, and the second sees each answer.
        self.supervisor: Callable[[Call], Any] | None = None
        self.observer: Callable[[dict[str, Any]], None] | None = None

    def ask(self, kind: str, **fields: Any) -> Any:
        if self._channel.stopped:
            raise Stop
        self._output.flush()
        self._last_id += 1
        self._channel.send({"type": kind, "id": self._last_id, **fields})
        return self._channel.receive("answer", self._last_id)["value"]

    def call(self, call: Call) -> Any:
        if call.surface == "smart" and (method := self.local_methods.get(call.name)):
            return method(call.tab_id, *call.args, **call.kwargs)
        if self.supervisor:
            return self.supervisor(call)
        return self.call_all([call])[0]

    def call_all(self, calls: list[Call]) -> list[Any]:
        """Run them concurrently. When all have ended, raise the first failure."""
        self.last_tab_id = calls[-1].tab_id if calls else None
        if len(calls) == 1:
            return [
                self._result(self.link.exchange(calls[0], lambda call: self._answers([call])[0]))
            ]
        return [*map(self._result, self._answers(calls))]

    def _answers(self, calls: list[Call]) -> list[dict[str, Any]]:
        origins = [self.tracer.origin_of(each) | (each.origin or {}) for each in calls]
        requests = [c._asdict() | {"origin": o} for c, o in zip(calls, origins, strict=True)]
        return list(self.ask("call", requests=requests))

    @contextlib.contextmanager
    def own_page(self, tab_id: str | None) -> Iterator[Page]:
        """For a replay, whose handlers end with it, and which the cell's own do not disturb."""
        outer, self.link = self.link, entry.linked(self, BrowserError, compiler.finish)
        entry.pages.append(self.link.page_of(tab_id))
        try:
            if outer.listeners:
                self.link.ask(None, "listen")
            yield entry.pages[-1]
        finally:
            entry.pages.pop()
            inner, self.link = self.link, outer
            inner.remove(lambda each: True)
            outer.subscribe(anyway=True)

    def frameworks(self, name: str, tab_id: str | None) -> Any:
        return self.call(Call("smart", "detect_framework", [name], {}, tab_id))["frameworks"]

    def advise(self, name: str) -> str:
        return str(self.ask("advise", name=name))

    def document(self, name: str) -> None:
        """help() asks the session instead."""

    def _result(self, answer: dict[str, Any]) -> Any:
        if self.observer:
            self.observer(answer)
        match answer["kind"]:
            case "error":
                error = BrowserError(**answer["value"])
                error._number = answer["number"]
                raise error
            case "image":
                return Image(answer["value"])
            case "sections":
                for section in answer["value"]["sections"]:
                    section["screenshot"] = Image(section["screenshot"])
            case "tab":
                return Smart(self, answer["value"]["id"])
        if answer["bulky"] is None:
            return answer["value"]
        return printed(
            answer["value"], answer["kind"] == "outcome", answer["bulky"], answer["seen"]
        )


def preloaded(
    line: Line, output: Output, timeouts: dict[str, int], remind: Callable[[str], None]
) -> dict[str, Any]:
    def sleep(ms: float) -> None:
        """Wait for `ms` milliseconds. Actions wait by themselves, so this is seldom needed."""
        if 0 < ms < _SUSPICIOUSLY_SHORT_MS:
            remind("sleep")
        output.flush()
        time.sleep(ms / 1000)

    def secret(name: str) -> SecretHandle:
        """A handle to pass to `smart.fill` or `smart.type` in place of a password."""
        return SecretHandle(str(name))

    def display(*values: object) -> None:
        """Show values and screenshots now, in the middle of a cell."""
        for value in values:
            output.show("display", value)

    def help(topic: object = None) -> None:
        """Explain `smart`, `bridge`, a method, a command type, or a question in plain words."""
        if isinstance(topic, SmartMethod | Namespace):
            topic = f"smart.{topic.__name__}"
        elif isinstance(topic, Smart):
            topic = "smart"
        elif isinstance(getattr(topic, "__self__", topic), Bridge):
            topic = "bridge"
        if topic is None or isinstance(topic, str):
            print(line.ask("explain", topic=topic and topic[:500]))
        else:
            print(inspect.getdoc(topic) or f"There is no help for {topic!r}.")

    entry.pages.append(line.link.page_of(None))
    return {
        "page": entry.pages[0],
        "expect": expect,
        "smart": Smart(line),
        "bridge": Bridge(line),
        "compile_recording": SmartMethod(line, "compile_recording", None),
        "sleep": sleep,
        "secret": secret,
        "display": display,
        "help": help,
        "TIMEOUTS": timeouts,
        "BrowserError": BrowserError,
    }
