"""Carries the calls of the API's `smart` and `bridge` to a session."""

import datetime
import json
import os
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import tabkernel.reference.commands  # noqa: F401 - defining them registers them
from tabkernel.api.values import Image, Result
from tabkernel.protocol import Answer, Command
from tabkernel_bridge.commands.frameworks import NAMESPACES
from tabkernel_bridge.core import misspellings
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import commands
from tabkernel_sandbox.surfaces import Call, Smart

_RUN_SKILL = """import json
_call = json.loads({call!r}, object_hook=lambda d: secret(d["$secret"]) if "$secret" in d else d)
try:
    return {{"result": getattr({smart}, _call["name"])(*_call["args"], **_call["kwargs"])}}
except BrowserError as error:
    return {{"error": [error.code, error.message, error.suggestion], "details": error.details}}
"""


def _plain(value: object) -> object:
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "keys"):
        return dict(cast(Any, value))
    if hasattr(value, "tolist"):  # The numbers and arrays of numpy and pandas.
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(
        f"A {type(value).__name__} cannot be sent. Pass text, numbers, lists and dicts."
    )


@dataclass
class Caller:
    """With `wait`, its calls block. Without, they are to be awaited."""

    send: Callable[[Command], Awaitable[Answer]]
    execute: Callable[[str], Awaitable[Result]]
    wait: Callable[[Coroutine[Any, Any, Any]], Any] | None = None
    smart_methods: Collection[str] = field(default_factory=lambda: commands("smart"))
    namespaces: Mapping[str, list[str]] = field(
        default_factory=lambda: {name: [*methods] for name, methods in NAMESPACES.items()}
    )

    def call(self, call: Call) -> Any:
        return self.wait(self._call(call)) if self.wait else self._call(call)

    def call_all(self, calls: list[Call]) -> Any:
        async def in_turn() -> list[Any]:
            return [await self._call(each) for each in calls]

        return self.wait(in_turn()) if self.wait else in_turn()

    def frameworks(self, name: str, tab_id: str | None) -> Any:
        if not self.wait:  # Reading an attribute cannot wait. The method's call fails instead.
            return self.namespaces
        return self.call(Call("smart", "detect_framework", [name], {}, tab_id))["frameworks"]

    def advise(self, name: str) -> str:
        return misspellings.advice("smart", name)

    def document(self, name: str) -> str:
        command = commands("smart")[name]
        return f"{command.signature('smart')}\n\n{command.doc}"

    async def _call(self, call: Call) -> Any:
        tab_id = None if call.tab_id is None else str(call.tab_id)
        text = json.dumps(call._asdict() | {"tab_id": tab_id}, default=_plain, ensure_ascii=False)
        if call.surface == "smart" and call.name in ("run_skill", "repair_skill"):
            return await self._run_skill(text, tab_id)
        answer = await self.send(Command(**json.loads(text)))
        if answer.kind == "tab":
            return Smart(self, answer.value["id"])
        for section in answer.value["sections"] if answer.kind == "sections" else ():
            section["screenshot"] = Image(section["screenshot"])
        return Image(answer.value) if answer.kind == "image" else answer.value

    async def _run_skill(self, call: str, tab_id: str | None) -> Any:
        """A skill is a cell's code, so it runs in the sandbox."""
        smart = f"smart.tab({tab_id!r})" if tab_id else "smart"
        ended = (await self.execute(_RUN_SKILL.format(smart=smart, call=call))).value
        if "error" in ended:
            raise BrowserError(*ended["error"], **ended["details"])
        return ended["result"]
