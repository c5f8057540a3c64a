"""`smart` and `bridge`. They serve both kinds of session, and typed.pyi gives their types."""

from collections.abc import Callable, Mapping
from typing import Any

from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core import misspellings
from tabkernel_bridge.core.registry import commands

# Takes requests, and gives what the session's kind gives: a result, or something to await.
Send = Callable[..., Any]


class Namespace:
    def __init__(self, send: Send, name: str, tab_id: str | None) -> None:
        self._send, self._name, self._tab_id = send, name, tab_id

    def __getattr__(self, method: str) -> Send:
        if method.startswith("_") or method not in dir(self):
            raise AttributeError(f"There is no {method!r}. dir() lists the methods.")
        return lambda *args, **kwargs: self._send(
            "bridge", "query_framework", [self._name, method, *args], kwargs, self._tab_id
        )

    def __dir__(self) -> list[str]:
        return [*NAMESPACES[self._name]]


class Smart:
    def __init__(self, send: Send, tab_id: str | None = None) -> None:
        self._send, self.tab_id = send, tab_id

    def __getattr__(self, name: str) -> Any:
        if name in NAMESPACES:
            return Namespace(self._send, name, self.tab_id)
        if name not in commands("smart"):
            raise AttributeError(f"smart has no {name!r}. {misspellings.advice('smart', name)}")

        def method(*args: Any, **kwargs: Any) -> Any:
            return self._send("smart", name, [*args], kwargs, self.tab_id)

        command = commands("smart")[name]
        method.__name__, method.__doc__ = name, f"{command.signature('smart')}\n\n{command.doc}"
        return method

    def __dir__(self) -> list[str]:
        return [*commands("smart"), *NAMESPACES, "tab_id"]


class Bridge:
    def __init__(self, send: Send, send_all: Send) -> None:
        self._send, self._send_all = send, send_all

    def send(
        self, command: str | Mapping[str, Any], timeout: float | None = None, **params: Any
    ) -> Any:
        return self._send(*_request(command, timeout, params))

    def send_all(self, commands: list[Mapping[str, Any]], timeout: float | None = None) -> Any:
        return self._send_all([_request(each, timeout, {}) for each in commands])


def _request(
    command: str | Mapping[str, Any], timeout: float | None, params: dict[str, Any]
) -> tuple[Any, ...]:
    given = ({"type": command} if isinstance(command, str) else dict(command)) | params
    return (
        "bridge",
        str(given.pop("type", "")),
        [],
        ({"timeout": timeout} if timeout else {}) | given,
        None,
    )
