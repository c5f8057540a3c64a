"""`AsyncSession` has the logic. `Session` runs one on a thread, so it works inside a notebook."""

import asyncio
import concurrent.futures.thread  # noqa: F401 - so that its exit hook runs after ours
import contextlib
import datetime
import json
import os
import threading
from collections.abc import Coroutine, Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import tabkernel.reference.commands  # noqa: F401 - defining them registers them
from tabkernel import settings
from tabkernel.api import surfaces
from tabkernel.api.values import CellError, Image, Result
from tabkernel.connect.client import Message
from tabkernel.connect.pool import Pool
from tabkernel.errors import SessionError
from tabkernel_bridge.core.errors import BrowserError

if TYPE_CHECKING:
    from tabkernel.api.typed import AsyncBridge, AsyncSmart, Bridge, Smart

T = TypeVar("T")
_FIELDS = ("surface", "name", "args", "kwargs", "tab_id")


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


class AsyncSession:
    """A browser and a sandbox, private unless it has a `name`. It starts on first use.

    Any setting is a keyword, as in `headless=True` or `gateway="http://host:8888"`.
    """

    def __init__(self, name: str | None = None, **chosen: Any) -> None:
        known = [each.name for each in fields(settings.Settings)]
        if unknown := chosen.keys() - known:
            raise TypeError(f"There is no setting {min(unknown)}. There are: {', '.join(known)}.")
        self._name, self._settings = name, chosen
        self._pool: Pool | None = Pool()
        self._send_for_tabs: surfaces.Send = self._call
        self.smart = cast("AsyncSmart", surfaces.Smart(self._call))
        self.bridge = cast("AsyncBridge", surfaces.Bridge(self._call, self._call_all))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """End a private session, or leave a named one running."""
        pool, self._pool = self._pool, None
        if pool:
            await pool.close()

    async def execute(
        self, code: str, timeout_ms: float | None = None, *, check: bool = True
    ) -> Result:
        """Run a cell in the sandbox. If it fails, raise `CellError` unless `check` is false."""
        content = await self._request(code, timeout_ms=timeout_ms, whole=True)
        reply, value = content["reply"], None
        with contextlib.suppress(ValueError):  # Past the output limit, as `text` says.
            value = json.loads(reply["value"])
        images = [
            Image(data=each["data"], format=each["type"].removeprefix("image/"))
            for each in reply["images"]
        ]
        result = Result(content["status"] == "ok", value, reply["output"], reply["text"], images)
        if check and not result.ok:
            raise CellError(reply["cause"]["code"] if reply["cause"] else content["ename"], result)
        return result

    async def _request(self, code: str = "", **options: Any) -> Message:
        if not self._pool:
            raise SessionError("session_expired", "The session has been closed.", "Make another.")
        try:
            with settings.overridden(self._settings):
                content = await self._pool.execute(self._name, code, **options)
        except settings.SettingsError as error:
            raise SessionError("invalid_argument", str(error), "Correct that setting.") from None
        if (answer := content.get("answer")) and not answer["ok"]:
            fault = answer["error"], answer["message"], answer["suggestion"]
            if content["status"] != "ok":
                raise SessionError(*fault)
            raise BrowserError(*fault, **answer.get("details", {}))
        return content

    async def _call(self, *request: Any) -> Any:
        call = json.dumps(
            dict(zip(_FIELDS, request, strict=True)), default=_plain, ensure_ascii=False
        )
        if request[:2] == ("smart", "run_skill"):
            return await self._run_skill(json.loads(call))
        answer = (await self._request(call=call))["answer"]
        value = json.loads(answer["value"])
        if answer["kind"] == "tab":
            return surfaces.Smart(self._send_for_tabs, value["id"])
        for section in value["sections"] if answer["kind"] == "sections" else ():
            section["screenshot"] = Image(section["screenshot"])
        return Image(value) if answer["kind"] == "image" else value

    async def _call_all(self, requests: list[tuple[Any, ...]]) -> list[Any]:
        return [await self._call(*request) for request in requests]

    async def _run_skill(self, call: Message) -> Any:
        """A skill is a cell's code, so it runs in the sandbox."""
        smart = f"smart.tab({call['tab_id']!r})" if call["tab_id"] else "smart"
        ended = (
            await self.execute(
                _RUN_SKILL.format(smart=smart, call=json.dumps(call, ensure_ascii=False))
            )
        ).value
        if "error" in ended:
            raise BrowserError(*ended["error"], **ended["details"])
        return ended["result"]


_RUN_SKILL = """import json
_call = json.loads({call!r}, object_hook=lambda d: secret(d["$secret"]) if "$secret" in d else d)
try:
    return {{"result": {smart}.run_skill(*_call["args"], **_call["kwargs"])}}
except BrowserError as error:
    return {{"error": [error.code, error.message, error.suggestion], "details": error.details}}
"""


class Session:
    """A browser and a sandbox, private unless it has a `name`. It starts on first use.

    Any setting is a keyword, as in `headless=True` or `gateway="http://host:8888"`.
    """

    def __init__(self, name: str | None = None, **chosen: Any) -> None:
        self._twin = twin = AsyncSession(name, **chosen)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        _open_sessions.add(self)

        def call(*request: Any) -> Any:
            return self._wait(twin._call(*request))

        twin._send_for_tabs = call
        self.smart = cast("Smart", surfaces.Smart(call))
        self.bridge = cast(
            "Bridge", surfaces.Bridge(call, lambda each: self._wait(twin._call_all(each)))
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End a private session, or leave a named one running."""
        _open_sessions.discard(self)
        if not self._loop.is_closed():
            self._wait(self._twin.close())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def execute(self, code: str, timeout_ms: float | None = None, *, check: bool = True) -> Result:
        """Run a cell in the sandbox. If it fails, raise `CellError` unless `check` is false."""
        return self._wait(self._twin.execute(code, timeout_ms, check=check))

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        if self._loop.is_closed():
            work.close()
            raise SessionError("session_expired", "The session has been closed.", "Make another.")
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C, this stops the cell.


_open_sessions: set[Session] = set()


def _close_forgotten() -> None:
    for session in list(_open_sessions):
        session.close()


# A gateway's kernel would outlive us. By the time of `atexit`, no host name can be looked up.
threading._register_atexit(_close_forgotten)  # type: ignore[attr-defined]
