"""Installed packages that the setting `packages` opens to cells, and how their values show."""

import importlib
import mimetypes
import os
import site
import sys
from collections.abc import Callable
from typing import Any

_BACKEND = "tabkernel_sandbox.figures"
_MOST_ROWS_SHOWN = 200
_LIBRARY_FOLDERS = ("/lib", "/lib64", "/usr/lib", "/usr/lib64")

allowed: frozenset[str] = frozenset()
display: Callable[[object], None] = lambda value: None  # noqa: E731


def allow(names: list[str], workspace: str) -> None:
    """They are imported only inside the OS sandbox, where they can start no thread."""
    global allowed
    allowed = frozenset(names)
    if allowed:
        mimetypes.knownfiles.clear()  # openpyxl would read /etc/mime.types.
        os.utime = lambda *_, **__: None  # XlsxWriter dates its parts, which the sandbox refuses.
        os.environ |= dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1")
        os.environ |= {"HOME": workspace, "TMPDIR": workspace, "COLUMNS": "200"}
        os.environ |= {"MPLBACKEND": f"module://{_BACKEND}"}
        os.environ |= {"MPLCONFIGDIR": os.path.join(workspace, ".matplotlib")}


def readable_folders() -> list[str]:
    installed = [*site.getsitepackages(), site.getusersitepackages(), f"{sys.base_prefix}/lib"]
    return [*installed, *_LIBRARY_FOLDERS] if allowed else []


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def as_shown(value: Any) -> Any:
    """A picture for a figure or a part of one, such as the axes that `DataFrame.plot` returns."""
    if _is_a(value, "matplotlib.artist", "Artist") and value.figure:
        return importlib.import_module(_BACKEND).picture(value.figure)
    return value


def as_table(value: Any) -> dict[str, Any] | None:
    """The start of a data frame, in the shape of `extract_table`."""
    if not _is_a(value, "pandas", "DataFrame"):
        return None
    head = value.head(_MOST_ROWS_SHOWN)
    columns = [str(value.index.name or ""), *map(str, value.columns)]
    rows = [dict(zip(columns, map(str, row), strict=True)) for row in head.itertuples(name=None)]
    return {"columns": columns, "rows": rows, "total_rows": len(value)}


def as_data(value: Any) -> Any:
    """Lists and dicts for a data frame or an array. Anything else is returned as it is."""
    is_series = _is_a(value, "pandas", "Series")
    if is_series or _is_a(value, "pandas", "DataFrame"):
        # An index of its own, as from groupby, is data. Mere row numbers are not.
        has_labels = any(value.index.names) or value.index.dtype.kind not in "iu"
        if is_series and has_labels:
            return dict(
                zip(map(str, value.index), as_data(value.reset_index(drop=True)), strict=True)
            )
        value = value.reset_index(allow_duplicates=True) if has_labels else value
        plain = value.astype(object).where(value.notna(), None)
        return plain.tolist() if is_series else plain.rename(columns=str).to_dict("records")
    is_array = _is_a(value, "numpy", "ndarray") or _is_a(value, "numpy", "generic")
    return value.tolist() if is_array else value


def end_cell() -> None:
    if figures := sys.modules.get(_BACKEND):
        figures.show_open()
