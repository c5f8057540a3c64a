"""Carries the calls of the API's `smart` and `bridge` to a session."""

import asyncio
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
from tabkernel_sandbox.playwright.entry import linked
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


def _as_json(call: Call) -> str:
    tab_id = None if call.tab_id is None else str(call.tab_id)
    return json.dumps(call._asdict() | {"tab_id": tab_id}, default=_plain, ensure_ascii=False)


def _runs_in_a_cell(call: Call) -> bool:
    return call.surface == "smart" and call.name in ("run_skill", "repair_skill")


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

    def __post_init__(self) -> None:
        self.link = linked(self, BrowserError, asyncio.run)

    def call(self, call: Call) -> Any:
        if not (wait := self.wait):
            return self._call(call)
        if _runs_in_a_cell(call):
            return wait(self._call(call))
        # Handlers run in this thread, between the requests.
        return self._value(self.link.exchange(call, lambda each: wait(self._answer(each))))

    def call_all(self, calls: list[Call]) -> Any:
        if self.wait:
            return [*map(self.call, calls)]

        async def in_turn() -> list[Any]:
            return [await self._call(each) for each in calls]

        return in_turn()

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
        if _runs_in_a_cell(call):
            return await self._run_skill(_as_json(call), call.tab_id and str(call.tab_id))
        return self._value(await self._answer(call))

    async def _answer(self, call: Call) -> dict[str, Any]:
        return vars(await self.send(Command(**json.loads(_as_json(call)))))

    def _value(self, answer: dict[str, Any]) -> Any:
        kind, value = answer["kind"], answer["value"]
        if kind == "tab":
            return Smart(self, value["id"])
        for section in value["sections"] if kind == "sections" else ():
            section["screenshot"] = Image(section["screenshot"])
        return Image(value) if kind == "image" else value

    async def _run_skill(self, call: str, tab_id: str | None) -> Any:
        """A skill is a cell's code, so it runs in the sandbox."""
        smart = f"smart.tab({tab_id!r})" if tab_id else "smart"
        ended = (await self.execute(_RUN_SKILL.format(smart=smart, call=call))).value
        if "error" in ended:
            raise BrowserError(*ended["error"], **ended["details"])
        return ended["result"]
