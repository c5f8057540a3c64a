"""The built-in names of a cell."""

import builtins
import io
import sys
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any, NoReturn

from tabkernel_sandbox.language import Refused, attributes, modules, person, policy
from tabkernel_sandbox.language.awaiting import awaitable

_HARMLESS = """
    abs aiter all anext any ascii bin bool bytearray bytes callable chr classmethod complex dict
    divmod enumerate filter float format frozenset hash hex id int isinstance issubclass iter len
    list map max memoryview min next object oct ord pow print property range repr reversed round
    set slice sorted staticmethod str sum super tuple type zip Ellipsis NotImplemented
    __build_class__
"""
_NO_CODE_FROM_TEXT = (
    "Write the code in the cell. To parse data use json.loads or ast.literal_eval; "
    "to run JavaScript use smart.evaluate."
)
_ALTERNATIVES = {
    "eval": _NO_CODE_FROM_TEXT,
    "exec": _NO_CODE_FROM_TEXT,
    "compile": _NO_CODE_FROM_TEXT,
    "breakpoint": "Variables outlive a failed cell, so look at them in the next one.",
}
_MISSING: Any = object()


def _is_variable(name: object) -> bool:
    return type(name) is str and name.isidentifier() and name != "__builtins__"


class _Globals(MutableMapping[str, Any]):
    """The cell's variables, without the guards that live beside them."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables

    def _checked(self, name: str) -> str:
        if not _is_variable(name):
            raise KeyError(name)
        return name

    def __getitem__(self, name: str) -> Any:
        return self._variables[self._checked(name)]

    def __setitem__(self, name: str, value: Any) -> None:
        self._variables[self._checked(name)] = value

    def __delitem__(self, name: str) -> None:
        del self._variables[self._checked(name)]

    def __iter__(self) -> Iterator[str]:
        return filter(_is_variable, list(self._variables))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


def _callers_variables() -> dict[str, Any]:
    frame = sys._getframe(2)
    if not frame.f_code.co_filename.startswith("<cell "):  # Passed to a library as a callback.
        return {}
    return {name: value for name, value in frame.f_locals.items() if _is_variable(name)}


def _getattr(owner: object, name: str, default: Any = _MISSING, /) -> Any:
    try:
        return attributes.read(owner, name)
    except AttributeError:
        if default is _MISSING:
            raise
        return default


def _hasattr(owner: object, name: str, /) -> bool:
    absent = object()
    return _getattr(owner, name, absent) is not absent


def _dir(owner: object = _MISSING, /) -> list[str]:
    if owner is _MISSING:
        return sorted(_callers_variables())
    hidden = ("refused",) if attributes.is_own(owner) else ("refused", "private")
    return [name for name in dir(owner) if attributes.verdict(name) not in hidden]


def _vars(owner: object = _MISSING, /) -> Any:
    return _callers_variables() if owner is _MISSING else attributes.variables_of(owner)


def _refusing(name: str) -> Callable[..., NoReturn]:
    def refuse(*args: object, **kwargs: object) -> NoReturn:
        raise Refused(f"Cells cannot call {name}(). {_ALTERNATIVES[name]}")

    return refuse


def cell_builtins(variables: dict[str, Any]) -> dict[str, Any]:
    exceptions = {
        name: value
        for name, value in vars(builtins).items()
        if isinstance(value, type) and issubclass(value, BaseException)
    }
    return {
        **{name: getattr(builtins, name) for name in _HARMLESS.split()},
        **exceptions,
        **{name: _refusing(name) for name in _ALTERNATIVES},
        "__import__": modules.import_view,
        "open": io.open,
        "input": person.input,
        "exit": sys.exit,
        "quit": sys.exit,
        "getattr": _getattr,
        "hasattr": _hasattr,
        "setattr": lambda owner, name, value: setattr(
            owner, attributes.writable(owner, name), value
        ),
        "delattr": lambda owner, name: delattr(owner, attributes.writable(owner, name)),
        "dir": _dir,
        "vars": _vars,
        "locals": lambda: _callers_variables(),
        "globals": lambda: _Globals(variables),
        policy.READ: attributes.read,
        policy.HOLDER: attributes.holder,
        policy.TYPE: type,
        policy.OWN: attributes.own_classes,
        policy.PATTERN: attributes.pattern_class,
        policy.AWAITABLE: awaitable,
    }
