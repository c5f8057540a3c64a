"""Completion, Shift-Tab help and `is_complete`, for notebooks and consoles."""

import ast
import asyncio
import codeop
import contextlib
import json
import keyword
import re
import warnings

from pydantic import BaseModel

from tabkernel import protocol
from tabkernel.framing import JupyterMessage
from tabkernel.reference.lookup import explain
from tabkernel.session.core import SessionCore
from tabkernel.session.host import Host
from tabkernel.session.replies.report import Sink
from tabkernel.untrusted_text import printable
from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Command, commands

_TIMEOUT_MS = 2000
_CONTEXT_CHARACTERS = 2000
_STRING = re.compile(r"""\"[^"\n]*\"|'[^'\n]*'""")
_TYPE_BEGUN = re.compile(r"""bridge\.send\(\s*(?:\{\s*["']type["']\s*:\s*)?["'](\w*)""")


class _Description(BaseModel):
    names: list[str] = []
    help: str = ""


class _Onlooker(Host):
    """A property may run a cell's code, which must not touch the page at the press of a key."""

    async def call(self, request: protocol.Command) -> protocol.Answer:
        raise BrowserError("unsupported", "Not while completing.", "Run the cell.")


class _Wanting(Sink):
    data_wanted = "whole"


async def _describe(core: SessionCore, dotted: str) -> _Description:
    if (name := dotted.removeprefix("smart.")) != dotted and name in NAMESPACES:
        return _Description(names=[*NAMESPACES[name]])
    end = await core.worker.run(
        dotted,
        _Onlooker(core, _Wanting()),
        timeout_ms=_TIMEOUT_MS,
        stop=asyncio.Event(),
        describe=True,
    )
    with contextlib.suppress(ValueError, RecursionError):
        data = json.loads(end.value.data if end.value else "")
        return _Description.model_validate(core.shared.secrets.redact_stored(data))
    return _Description()


def _dotted_before(text: str) -> str:
    found = re.match(r"[\w.]*", text[::-1])
    return found[0][::-1] if found else ""


def _open_call(before: str) -> tuple[str, Command | None]:
    """The name of the innermost call that is still open, and the command that it makes."""
    opened: list[int] = []
    for bracket in re.finditer(r"[()]", _STRING.sub(lambda text: " " * len(text[0]), before)):
        opened = [*opened, bracket.start()] if bracket[0] == "(" else opened[:-1]
    if not opened:
        return "", None
    name = _dotted_before(before[: opened[-1]])
    if sent := _TYPE_BEGUN.match(before, opened[-1] - len(name)):
        return name, commands("bridge").get(sent[1])
    is_ours = name.startswith("smart.") or name == "compile_recording"
    return name, commands("smart").get(name.removeprefix("smart.")) if is_ours else None


async def complete(core: SessionCore, code: str, cursor: int) -> JupyterMessage:
    before = code[:cursor][-_CONTEXT_CHARACTERS:]
    owner, dot, begun = _dotted_before(before).rpartition(".")
    if any(found.end() == len(before) for found in _TYPE_BEGUN.finditer(before)):
        names = [*commands("bridge")]
    elif dot:
        names = (await _describe(core, owner)).names if owner else []
    else:
        command = _open_call(before)[1]
        names = [*(await _describe(core, "")).names, *keyword.kwlist]
        names += [f"{name}=" for name in command.model.model_fields] if command else []
    shown = {name for name in names if name.startswith(begun) and (begun or name[:1] != "_")}
    matches = sorted(map(printable, shown), key=lambda name: (not name.endswith("="), name))
    span = {"cursor_start": cursor - len(begun), "cursor_end": cursor}
    return {"status": "ok", "matches": matches[:1000], **span, "metadata": {}}


async def _help(core: SessionCore, dotted: str) -> str:
    ours = [
        *commands("smart"),
        *NAMESPACES,
        *(f"{n}.{m}" for n in NAMESPACES for m in NAMESPACES[n]),
    ]
    if dotted in ("smart", "bridge", "compile_recording", *(f"smart.{name}" for name in ours)):
        return explain(dotted)
    if dotted.startswith("bridge."):
        return explain("bridge")
    return (await _describe(core, dotted)).help if dotted else ""


async def inspect(core: SessionCore, code: str, cursor: int) -> JupyterMessage:
    rest = re.match(r"\w*", code[cursor:])
    before = code[: cursor + (rest.end() if rest else 0)][-_CONTEXT_CHARACTERS:]
    called, command = _open_call(before)
    text = await _help(core, _dotted_before(before).strip("."))
    text = text or (explain(command.type) if command else await _help(core, called))
    data = {"text/plain": printable(text)} if text else {}
    return {"status": "ok", "found": bool(text), "data": data, "metadata": {}}


def is_complete(code: str) -> JupyterMessage:
    """As at Python's prompt, a block goes on until an empty line."""
    last = code.rpartition("\n")[2]
    margin = last[: len(last) - len(last.lstrip())]
    if code.startswith("%") or code.endswith("?"):
        return {"status": "complete"}
    try:
        with warnings.catch_warnings(action="ignore"):
            body = _statements(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {"status": "invalid"}
    if body is None or (body and hasattr(body[-1], "body") and margin and last.strip()):
        return {"status": "incomplete", "indent": margin + "    " * last.rstrip().endswith(":")}
    return {"status": "complete"}


def _statements(code: str) -> list[ast.stmt] | None:
    """None if more lines could mend it. Parsing alone lets `return` and `await` stand anywhere."""
    try:
        return ast.parse(code).body
    except SyntaxError:
        if codeop.compile_command(code, symbol="exec"):
            raise
        return None
