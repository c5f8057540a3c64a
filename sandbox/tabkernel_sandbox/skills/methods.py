"""`run_skill`, `repair_skill` and `compile_recording`, as far as the worker has a part in them."""

import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tabkernel_sandbox.errors import BrowserError
from tabkernel_sandbox.preloaded import Line
from tabkernel_sandbox.surfaces import Call

if TYPE_CHECKING:
    from tabkernel_sandbox.skills.replay import Replay


class Skills:
    def __init__(self, line: Line) -> None:
        self._line = line
        # The latest replay of each skill, which can be resumed or repaired.
        self._replays: dict[str, Replay] = {}
        self._users: dict[str, Any] = {}  # Whom a skill last logged in as, by site.

    def methods(self) -> dict[str, Callable[..., Any]]:
        return {
            "run_skill": self._run,
            "repair_skill": self._repair,
            "compile_recording": self._compile,
        }

    def _send(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._line.call_all([Call("smart", name, [*args], kwargs)])[0]

    def _compile(self, _: str | None, /, *args: Any, **kwargs: Any) -> Any:
        from tabkernel_sandbox.skills.bundling import bundle

        def sendable(value: Any, name: str = "") -> Any:
            is_function = isinstance(value, types.FunctionType)
            return bundle(value, self._line.tracer, name != "done") if is_function else value

        named = {name: sendable(value, name) for name, value in kwargs.items()}
        return self._send("compile_recording", *map(sendable, args), **named)

    def _run(
        self,
        tab_id: str | None,
        /,
        skill: Any,
        params: dict[str, Any] | None = None,
        *,
        start_at: int | None = None,
        progress: bool = False,
        unattended: str = "",
    ) -> dict[str, Any]:
        """`unattended` is for `tabkernel replay`: "run", or "look" for the skill's `done`."""
        try:
            return self._play(tab_id, skill, params, start_at, progress, unattended)
        except BrowserError as error:
            facts = error.details
            is_locked_out = facts.get("asks_for_login") and not facts["may_have_run"]
            # A batch sees to the login itself, so that a wrong password is tried once.
            if not (is_locked_out and facts["login"]) or start_at or unattended:
                raise
        self._play(tab_id, facts["login"], None, None, progress, "")
        return self._play(tab_id, skill, params, None, progress, unattended)

    def _play(
        self,
        tab_id: str | None,
        skill: Any,
        params: dict[str, Any] | None,
        start_at: int | None,
        progress: bool,
        unattended: str,
    ) -> dict[str, Any]:
        from tabkernel_sandbox.skills.replay import Replay

        look = {"look": True} if unattended == "look" else {}
        loaded = self._send("run_skill", _path_of(skill), params, start_at, **look)
        earlier = self._replays.get(loaded["name"])
        resumes = start_at and earlier and not earlier.is_finished
        replay = earlier if earlier and resumes else Replay(self._line, tab_id, self._users)
        self._replays[loaded["name"]] = replay
        # Neither a secret's handle nor text that would be redacted can come back from the session.
        given = {key: params[each] for key, each in loaded["as_given"].items() if params}
        try:
            result = replay.play(loaded, given, start_at or 1, progress, bool(unattended))
        except BrowserError as error:
            failure = str(error.message).partition("\n")[0][:1000]
            self._line.ask("replayed", name=loaded["name"], failure=failure)
            raise
        self._line.ask("replayed", name=loaded["name"], failure=None)
        return result | ({"files": replay.files} if unattended else {})

    def _repair(self, _: str | None, /, skill: Any) -> Any:
        name = _path_of(skill).rstrip("/").rpartition("/")[2]
        if not (replay := self._replays.get(name)):
            message = f"The skill {name[:80]} has not been run in this session."
            raise BrowserError(
                message, "invalid_argument", "Run it, and do its failed step by hand."
            )
        result = self._send("repair_skill", _path_of(skill), replay.damage())
        replay.forget_damage()
        return result


def _path_of(skill: Any) -> Any:
    return skill["path"] if isinstance(skill, dict) and "path" in skill else skill
