"""`smart` and `bridge`, for cells and for the Python API. They only pass calls to a `Caller`."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, Protocol


class Call(NamedTuple):
    surface: str
    name: str
    args: list[Any]
    kwargs: dict[str, Any]
    tab_id: str | None = None
    origin: dict[str, Any] | None = None  # What Playwright's API adds to the session's `Origin`.


class Caller(Protocol):
    """Carries calls to the session. If it is asynchronous, `call` and `call_all` are awaited."""

    smart_methods: Collection[str]
    namespaces: Mapping[str, list[str]]

    def call(self, call: Call) -> Any: ...

    def call_all(self, calls: list[Call]) -> Any: ...

    def frameworks(self, name: str, tab_id: str | None) -> Collection[str]:
        """Those that the page uses, of which `name` is hoped to be one."""

    def advise(self, name: str) -> str:
        """What to use in place of `smart.<name>`, which does not exist."""

    def document(self, name: str) -> str | None:
        """The docstring of `smart.<name>`."""


class SmartMethod:
    def __init__(self, caller: Caller, name: str, tab_id: str | None) -> None:
        self._caller = caller
        self._tab_id = tab_id
        self.__name__, self.__doc__ = name, caller.document(name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._caller.call(Call("smart", self.__name__, [*args], kwargs, self._tab_id))

    def __repr__(self) -> str:
        return f"<smart.{self.__name__}>"


class Namespace:
    """A framework of the page, as in `smart.react`."""

    def __init__(self, caller: Caller, name: str, tab_id: str | None) -> None:
        self._caller = caller
        self._tab_id = tab_id
        self.__name__ = name

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        if method not in dir(self):
            raise AttributeError(
                f"smart.{self.__name__} has no {method!r}. It has: {', '.join(dir(self))}."
            )

        def query(*args: Any, **kwargs: Any) -> Any:
            given = [self.__name__, method, *args]
            return self._caller.call(Call("bridge", "query_framework", given, kwargs, self._tab_id))

        query.__doc__ = f"See help(smart.{self.__name__})."
        return query

    def __dir__(self) -> list[str]:
        return self._caller.namespaces[self.__name__]

    def __repr__(self) -> str:
        return f"<smart.{self.__name__}>"


class Smart:
    """Drives the current tab or, if it came from `new_tab` or `tab`, the tab `tab_id`."""

    __slots__ = ("_caller", "tab_id")  # Declared, so that a cell's subclass does not own them.

    def __init__(self, caller: Caller, tab_id: str | None = None) -> None:
        self._caller = caller
        self.tab_id = tab_id

    def __getattr__(self, name: str) -> SmartMethod | Namespace:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self._caller.namespaces:
            if name not in (present := self._caller.frameworks(name, self.tab_id)):
                uses = ", ".join(present) or "no known framework"
                raise AttributeError(f"smart has no {name!r} on this page, which uses {uses}.")
            return Namespace(self._caller, name, self.tab_id)
        if name not in self._caller.smart_methods:
            raise AttributeError(f"smart has no {name!r}. {self._caller.advise(name[:100])}")
        return SmartMethod(self._caller, name, self.tab_id)

    def __dir__(self) -> list[str]:
        return [*self._caller.smart_methods, "tab_id"]

    def __repr__(self) -> str:
        return f"<smart for tab {self.tab_id}>" if self.tab_id else "<smart>"


class Bridge:
    """Sends commands by type: `bridge.send("browser_click", selector="#go")`."""

    __slots__ = ("_caller",)

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def send(self, command: Any = None, timeout: float | None = None, /, **params: Any) -> Any:
        if command is None and "type" not in params:
            command = params.pop("command", None)
        return self._caller.call(_bridge_call(command, timeout, params))

    def send_all(self, commands: list[Any], timeout: float | None = None) -> Any:
        if isinstance(commands, str | Mapping):
            raise TypeError('send_all takes a list, as in bridge.send_all([{"type": "ping"}]).')
        return self._caller.call_all([_bridge_call(each, timeout, {}) for each in commands])

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"bridge has no {name!r}. It has send(type, **params) and send_all([...]); "
            "page actions are on smart."
        )

    def __repr__(self) -> str:
        return "<bridge>"


def _bridge_call(command: Any, timeout: Any, params: dict[str, Any]) -> Call:
    """With no type, its name is empty, and the session says what is wrong."""
    if isinstance(timeout, Mapping):
        params, timeout = {**timeout, **params}, None
    if isinstance(command, Mapping):
        params = {**command, **params}
    name = command if isinstance(command, str) else params.pop("type", None)
    if params.get("timeout") is None:
        params.pop("timeout", None)
        params |= {} if timeout is None else {"timeout": timeout}
    return Call("bridge", name if isinstance(name, str) else "", [], params)
