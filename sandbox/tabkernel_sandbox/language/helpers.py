"""Stand-ins for library helpers that would follow attributes, or run text, on a cell's behalf."""

import dataclasses
import functools
import keyword
import sys
from collections.abc import Callable
from typing import Any

from tabkernel_sandbox import tracebacks
from tabkernel_sandbox.language import Refused, attributes, person


def attrgetter(*paths: str) -> Callable[[Any], Any]:
    steps = [str.split(path, ".") for path in paths]

    def get(owner: Any) -> Any:
        values = [functools.reduce(attributes.read, names, owner) for names in steps]
        return values[0] if len(values) == 1 else tuple(values)

    return get


def methodcaller(name: str, /, *args: Any, **kwargs: Any) -> Callable[[Any], Any]:
    return lambda owner: attributes.read(owner, name)(*args, **kwargs)


def update_wrapper(wrapper: Any, wrapped: Any) -> Any:
    if isinstance(wrapper, type) and not attributes.is_own(wrapper):
        raise Refused("Only your own functions and classes can be wrappers.")
    copied = ("__dict__",) if attributes.is_own(wrapped) else ()
    return functools.update_wrapper(wrapper, wrapped, updated=copied)


def wraps(wrapped: Any) -> Callable[[Any], Any]:
    return lambda wrapper: update_wrapper(wrapper, wrapped)


def format_exception(error: BaseException, *_: object) -> list[str]:
    summary = f"{type(error).__name__}: {tracebacks.message(error)}"
    lines = ["Traceback (most recent call last):", *tracebacks.lines_with_causes(error), summary]
    return [f"{line}\n" for line in lines]


def format_exc() -> str:
    error = sys.exception()
    return "".join(format_exception(error)) if error else "NoneType: None\n"


def print_exc(file: Any = None) -> None:
    print(format_exc(), end="", file=file or sys.stderr)


def _check_field_names() -> None:
    """dataclasses pastes field names into source code, and later reads attributes by them."""
    slot = vars(dataclasses.Field)["name"]

    def set_name(field: object, name: Any) -> None:
        valid = type(name) is str and name.isidentifier() and not keyword.iskeyword(name)
        if name is not None and not (valid and attributes.verdict(name, True) != "refused"):
            raise Refused(f"{name!r} cannot name a dataclass field. Use a plain identifier.")
        slot.__set__(field, name)

    dataclasses.Field.name = property(slot.__get__, set_name)  # type: ignore[assignment,misc]


def replacements(module: str) -> dict[str, Any]:
    """Called once for each module, when a cell first imports it."""
    match module:
        case "operator":
            return {"attrgetter": attrgetter, "methodcaller": methodcaller}
        case "functools":
            return {"wraps": wraps, "update_wrapper": update_wrapper}
        case "getpass":
            return {"getpass": person.getpass}
        case "traceback":
            return {each.__name__: each for each in (format_exc, print_exc, format_exception)}
        case "dataclasses":
            _check_field_names()
        case "asyncio":
            from tabkernel_sandbox.language import aio

            return aio.REPLACEMENTS
    return {}
