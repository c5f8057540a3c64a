"""Where settings come from. `tabkernel run` imports this, so it has to stay light."""

import contextlib
import os
import shlex
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any


def variable(name: str) -> str:
    return f"TABKERNEL_{name.upper()}"


_overrides: ContextVar[dict[str, str] | None] = ContextVar("overrides", default=None)


def _as_variable(name: str, value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    return os.pathsep.join(map(str, value)) if name == "skill_paths" else shlex.join(value)


@contextlib.contextmanager
def overridden(values: dict[str, Any]) -> Iterator[None]:
    """For the Python API, whose settings must not reach the rest of the process."""
    texts = {
        variable(name): _as_variable(name, value)
        for name, value in values.items()
        if value is not None
    }
    token = _overrides.set((_overrides.get() or {}) | texts)
    try:
        yield
    finally:
        _overrides.reset(token)


def environment() -> dict[str, str]:
    return os.environ | (_overrides.get() or {})


def home_folder() -> Path:
    if chosen := environment().get(variable("home")):
        return absolute(chosen, Path.cwd())
    import platformdirs

    return Path(platformdirs.user_data_dir("tabkernel")).resolve()


def absolute(path: str, base: Path) -> Path:
    return (base / Path(path).expanduser()).resolve()


def may_set(*names: str) -> bool:
    """Whether any of these settings may be given. Loading them all takes much longer."""
    with contextlib.suppress(OSError):
        text = (home_folder() / "config.toml").read_bytes().lower().replace(b"-", b"_")
        if any(name.encode() in text for name in names):
            return True
    variables = environment()
    return any(variables.get(variable(name)) for name in names)
