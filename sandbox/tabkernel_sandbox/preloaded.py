"""The objects that every cell starts with. They only carry calls; the session gives the meaning."""

import inspect
import time
from collections.abc import Callable, Mapping
from typing import Any

from tabkernel_sandbox.channel import Channel, SecretHandle, Stop
from tabkernel_sandbox.output import Image, Output
from tabkernel_sandbox.printing import printed

_SUSPICIOUSLY_SHORT_MS = 50


class BrowserError(Exception):
    """A failed browser command, with `code`, `message`, `suggestion` and `details`."""

    def __init__(
        self,
        message: str = "",
        code: str = "action_error",
        suggestion: str = "",
        details: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.suggestion = suggestion
        self.details = details or {}
        self._number: int | None = None

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Line:
    """Blocking questions to the session."""

    def __init__(self, channel: Channel, output: Output, settings: dict[str, Any]) -> None:
        self.smart_methods = frozenset(settings["smart_methods"])
        self.namespaces: dict[str, list[str]] = settings["namespaces"]
        self._channel = channel
        self._output = output
        self._last_id = 0
        self.preloaded: dict[str, Any] = {}
        self.last_tab_id: str | None = None
        self.observer: Callable[[dict[str, Any]], None] | None = None

    def ask(self, kind: str, **fields: Any) -> Any:
        if self._channel.stopped:
            raise Stop
        self._output.flush()
        self._last_id += 1
        self._channel.send({"type": kind, "id": self._last_id, **fields})
        return self._channel.receive("answer", self._last_id)["value"]

    def call(self, requests: list[dict[str, Any]]) -> list[Any]:
        """Run the requests concurrently. When all have ended, raise the first failure."""
        self.last_tab_id = requests[-1].get("tab_id") if requests else None
        return [self._result(answer) for answer in self.ask("call", requests=requests)]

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
        return printed(answer["value"], answer["kind"] == "outcome", answer["bulky"])


class SmartMethod:
    def __init__(self, line: Line, name: str, tab_id: str | None) -> None:
        self._line = line
        self._tab_id = tab_id
        self.__name__ = name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.__name__ == "run_skill":  # The one method whose work is done here, as cell code.
            from tabkernel_sandbox.replay import run_skill

            return run_skill(self._line, self._tab_id, *args, **kwargs)
        request = {"surface": "smart", "name": self.__name__, "args": args, "kwargs": kwargs}
        return self._line.call([request | {"tab_id": self._tab_id}])[0]

    def __repr__(self) -> str:
        return f"<smart.{self.__name__}>"


class Namespace:
    """A framework of the page, as in `smart.react`."""

    def __init__(self, line: Line, name: str, tab_id: str | None) -> None:
        self._line = line
        self._tab_id = tab_id
        self.__name__ = name

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method not in dir(self):
            raise AttributeError(
                f"smart.{self.__name__} has no {method!r}. It has: {', '.join(dir(self))}."
            )

        def query(*args: Any, **kwargs: Any) -> Any:
            request = {"surface": "bridge", "name": "query_framework", "tab_id": self._tab_id}
            arguments = {"args": [self.__name__, method, *args], "kwargs": kwargs}
            return self._line.call([request | arguments])[0]

        query.__doc__ = f"See help(smart.{self.__name__})."
        return query

    def __dir__(self) -> list[str]:
        return self._line.namespaces[self.__name__]

    def __repr__(self) -> str:
        return f"<smart.{self.__name__}>"


class Smart:
    """Drives the current tab or, if it came from `new_tab` or `tab`, the tab `tab_id`."""

    __slots__ = ("_line", "tab_id")

    def __init__(self, line: Line, tab_id: str | None = None) -> None:
        self._line = line
        self.tab_id = tab_id

    def __getattr__(self, name: str) -> SmartMethod | Namespace:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._line.namespaces:
            present = SmartMethod(self._line, "detect_framework", self.tab_id)(name)["frameworks"]
            if name not in present:
                uses = ", ".join(present) or "no known framework"
                raise AttributeError(f"smart has no {name!r} on this page, which uses {uses}.")
            return Namespace(self._line, name, self.tab_id)
        if name not in self._line.smart_methods:
            advice = self._line.ask("advise", name=name[:100])
            raise AttributeError(f"smart has no {name!r}. {advice}")
        return SmartMethod(self._line, name, self.tab_id)

    def __dir__(self) -> list[str]:
        return [*self._line.smart_methods, "tab_id"]

    def __repr__(self) -> str:
        return f"<smart for tab {self.tab_id}>" if self.tab_id else "<smart>"


class Bridge:
    """Sends commands by type: `bridge.send("browser_click", selector="#go")`."""

    __slots__ = ("_line",)

    def __init__(self, line: Line) -> None:
        self._line = line

    def send(self, command: Any = None, timeout: float | None = None, /, **params: Any) -> Any:
        return self._line.call([_bridge_request(command, timeout, params)])[0]

    def send_all(self, commands: list[Any], timeout: float | None = None) -> list[Any]:
        if isinstance(commands, str | Mapping):
            raise TypeError('send_all takes a list, as in bridge.send_all([{"type": "ping"}]).')
        return self._line.call([_bridge_request(each, timeout, {}) for each in commands])

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"bridge has no {name!r}. It has send(type, **params) and send_all([...]); "
            "page actions are on smart."
        )

    def __repr__(self) -> str:
        return "<bridge>"


def _bridge_request(command: Any, timeout: Any, params: dict[str, Any]) -> dict[str, Any]:
    if isinstance(timeout, Mapping):
        params, timeout = {**timeout, **params}, None
    if isinstance(command, Mapping):
        params = {**command, **params}
    name = command if isinstance(command, str) else params.pop("type", None)
    if not isinstance(name, str):
        raise BrowserError(
            "The command has no type.",
            "invalid_argument",
            'Write bridge.send("browser_click", selector="#go"). help(bridge) lists the types.',
        )
    if timeout is not None:
        params.setdefault("timeout", timeout)
    return {"surface": "bridge", "name": name, "kwargs": params}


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

    return {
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
