"""One session of a batch. It gives each replay a clean context, or a tab with the shared login."""

import asyncio
import contextlib
from dataclasses import replace

from tabkernel.connect.client import SessionClient
from tabkernel.errors import SessionError
from tabkernel.protocol import Cell
from tabkernel.skills.batch.stopping import is_refused_login
from tabkernel.skills.batch.table import Row
from tabkernel.skills.batch.task import Task
from tabkernel.skills.calling import Ended, Invocation
from tabkernel_bridge.core.errors import CodedError

_NEW_TAB = """
used = [tab["id"] for tab in bridge.send("list_tabs") if "connected" not in tab]
{opening}
for tab_id in used:
    bridge.send("close_tab", tab_id=tab_id)
"""
_CLEAN_CONTEXT = _NEW_TAB.format(opening='bridge.send("create_browser_context")')
_SAME_LOGIN = _NEW_TAB.format(opening='bridge.send("create_tab")')
_MS_TO_PREPARE = 180_000
_SECONDS_BEFORE_LOGINS = (0, 1, 4, 15)


class LoginRefused(SessionError):
    def __init__(self, ended: Ended) -> None:
        seen = f" See {ended.screenshot}" * bool(ended.screenshot)
        super().__init__(
            "action_error",
            f"The login was refused, and is not tried again. {ended.cause}",
            f"Check the user and the password.{seen}",
        )


class Logins:
    """Workers log in one at a time, so that a wrong password is tried once."""

    def __init__(self) -> None:
        self.turn = asyncio.Lock()
        self.refusal: LoginRefused | None = None
        self.has_worked = False


class Worker:
    def __init__(self, session: SessionClient, task: Task, logins: Logins) -> None:
        self.is_logged_in = False
        self.is_broken = False
        self.replays = 0
        self._session, self._task, self._logins = session, task, logins

    async def prepare(self, row: Row) -> None:
        """Raises if there is no browser, skill, secret or login."""
        task = self._task
        if not self.replays:  # Only what holds for every row: a bad value fails just its row.
            given = task.call.params | dict.fromkeys(task.withheld & row.values.keys(), "")
            await self._run(replace(task.call, params=given).check_code())
        if task.login and not self.is_logged_in:
            await self._log_in(task.login)
        else:
            await self._run(_SAME_LOGIN if task.login else _CLEAN_CONTEXT)

    async def replay(self, row: Row, mode: str = "run") -> Ended:
        """Nobody saw how it ended if the cell was stopped, or the link to it was lost."""
        call = self._task.call_for(row)
        code = call.replay_code(f"line-{row.line}", mode=mode) + "_ended"
        shown = f"# Line {row.line}{': is it done?' * (mode == 'look')}\n{call.summary}"
        self.replays += 1
        try:
            cell = Cell(
                code=code, timeout_ms=self._task.timeout_ms, audience="program", shown_as=shown
            )
            reply = await self._session.request(cell)
            message = reply.error_message
            if reply.ok:
                with contextlib.suppress(ValueError):
                    ended = Ended.model_validate_json(reply.value)
                    self.is_broken = ended.code == "browser_closed"
                    return ended
                return await self._shortened()
        except CodedError as error:
            message = error.message
        self.is_broken = True
        return Ended(message=message, may_have_run=True, may_come_late=True, is_outage=True)

    async def _shortened(self) -> Ended:
        """What it read was too large to send."""
        code = (
            '{**_ended, "data": {}, "snapshot": ""} if "code" in _ended else '
            '{"result": {"url": _ended["result"]["url"], "is_too_large": True}}'
        )
        return Ended.model_validate_json(await self._run(code))

    async def _run(self, code: str, shown_as: str | None = None) -> str:
        cell = Cell(code=code, timeout_ms=_MS_TO_PREPARE, audience="program", shown_as=shown_as)
        if not (reply := await self._session.request(cell)).ok:
            suggestion = reply.cause.suggestion if reply.cause else ""
            raise SessionError("action_error", reply.error_message, suggestion)
        return reply.value

    async def _log_in(self, login: Invocation) -> None:
        logins = self._logins
        for seconds in _SECONDS_BEFORE_LOGINS:
            await asyncio.sleep(seconds)
            await self._run(_CLEAN_CONTEXT)
            async with logins.turn:
                if logins.refusal:
                    raise logins.refusal
                ended = Ended.model_validate_json(
                    await self._run(login.replay_code("login") + "_ended", login.summary)
                )
                if not ended.code:
                    self.is_logged_in = True
                    return
                if is_refused_login(ended):
                    logins.refusal = LoginRefused(ended)
                    raise logins.refusal
            if not ended.step:
                break
        seen = f"See {ended.screenshot}" if ended.screenshot else ended.suggestion
        raise SessionError("action_error", f"The login failed. {ended.cause}", seen)
