"""The actions that involve a person: a checkpoint, a login, and going past a wall."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

from tabkernel.framing import Notice, OnNotice
from tabkernel.session.host import Host
from tabkernel_bridge.calls.handover import Success
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.chromium.desktop import has_display
from tabkernel_bridge.commands.person import RESTARTED
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.walls import wall_of
from tabkernel_bridge.person.handover import evidence_of
from tabkernel_bridge.policy.addresses import is_login_address

_PERSON_MS = 120_000
_ON_THE_COMMAND_LINE = {
    "login": ("Log in with the login action, or by hand with `tabkernel session auth NAME`."),
    "http_auth": "Give them with the set_http_credentials action.",
    "bot_check": "The user has to solve it: use the checkpoint action.",
    "blocked": "Wait and try again, or look at it with the checkpoint action.",
    "empty": "Try --wait-loaded or the wait action, and check get_console_logs.",
}


def _success(params: Params) -> Params:
    given = {key: params.pop(f"success_{key}", None) for key in ("url", "selector", "cookie")}
    return {key: value for key, value in given.items() if value}


class WallActions:
    def __init__(self, host: Host, tell: OnNotice) -> None:
        self._host = host
        self._tell = tell
        self._shared = host.core.shared
        self._login = host.core.keeper and host.core.keeper.login

    def by_name(self, name: str) -> Callable[[Params], Awaitable[Params]] | None:
        return {
            "goto": self.goto,
            "checkpoint": self.checkpoint,
            "auth": self.auth,
            "verify": self.verify,
        }.get(name)

    async def _send(self, type: str, **params: Any) -> Params:
        return dict(await self._host.send(type, **params))

    async def checkpoint(self, params: Params) -> Params:
        success, is_new = _success(params), not self._shared.handover
        given = {"timeout": _PERSON_MS} | params | success
        result = await self._send("checkpoint", **given)
        if is_new and "live_view" in result:  # It has returned at once, to give the link.
            self._tell(Notice("person", f"The browser needs your help. Open {result['live_view']}"))
            return await self._send("checkpoint", **given)
        return result

    async def goto(self, params: Params) -> Params:
        ensure, recover = params.pop("ensure_auth", False), params.pop("auto_recover", True)
        logins, blocks = (
            params.pop("auth_wall_detect", True),
            params.pop("content_block_detect", True),
        )
        waiting = {f"success_{k}": v for k, v in _success(params).items()}
        waiting["timeout"] = params.get("timeout", _PERSON_MS)

        async def load() -> Params:
            outcome = await self._send("browser_navigate", **params)
            wall = outcome["wall"]
            wanted = wall and ((logins or ensure) if wall["kind"] == "login" else blocks)
            if not wanted:
                return outcome | {"wall": None}
            return outcome | {"wall": wall | {"suggestion": _ON_THE_COMMAND_LINE[wall["kind"]]}}

        if not (self._shared.handover and ensure):  # Or else it goes on waiting.
            outcome = await load()
            kind = outcome["wall"] and outcome["wall"]["kind"]
            asked_for = kind == "login" and is_login_address(params["url"])
            if kind in (None, "http_auth") or not (ensure or (recover and not asked_for)):
                return outcome
            if kind in ("blocked", "empty"):
                return await self._retry_visibly(outcome, load)
            if not ensure:
                return await self._offer(outcome, waiting)
        checkpoint = await self.checkpoint(waiting)
        if checkpoint["status"] != "done" or (outcome := await load())["wall"]:
            raise BrowserError(
                "timeout", "Nobody has logged in yet.", "Run it again to go on waiting."
            )
        return outcome | {"checkpoint": checkpoint}

    async def _offer(self, outcome: Params, waiting: Params) -> Params:
        """With a window, wait for the person. With only a link, give it; with neither, say so."""
        try:
            success = _success(waiting)
            checkpoint = await self._send("checkpoint", **waiting | success)
        except BrowserError as error:
            if error.code != "no_display":
                raise
            checkpoint = {"status": error.code, "suggestion": error.suggestion}
        passed = {"wall": None} if checkpoint.get("reason") not in (None, "person") else {}
        return (
            outcome
            | passed
            | {"url": checkpoint.get("url") or outcome["url"], "checkpoint": checkpoint}
        )

    async def _retry_visibly(
        self, outcome: Params, load: Callable[[], Awaitable[Params]]
    ) -> Params:
        shared = self._shared
        browser = await shared.browsers.started_browser()
        if not (browser.chromium and browser.is_hidden and has_display()):
            return outcome | {"headed_fallback": False}
        await shared.browsers.pack()
        shared.browsers.belongings.url = None
        await shared.browsers.restart(headless=False)
        self._host.note(RESTARTED)
        return await load() | {"headed_fallback": True}

    def _remembered(self, params: Params) -> Params:
        """What is given overrules what the last login was given."""
        known = self._login.about.get("auth", {}) if self._login else {}
        given = {k: v for k, v in params.items() if k == "url" or k.startswith("success_")}
        return dict(given if "url" in given else known | given)

    async def auth(self, params: Params) -> Params:
        facts = self._remembered(params)
        if facts.get("url") and not self._shared.handover:
            await self._send("browser_navigate", url=facts["url"])
        waiting = {k: v for k, v in (params | facts).items() if k != "url"}
        result = await self.checkpoint(waiting)
        if result["status"] != "done":
            raise BrowserError(
                "timeout", "Nobody has logged in yet.", "Run it again to go on waiting."
            )
        if self._login:  # A login page says nothing about the login, but where it led does.
            at_login = is_login_address(facts.get("url", "/login"))
            self._login.remember(auth=facts | ({"url": result["url"]} if at_login else {}))
        return result

    async def verify(self, params: Params) -> Params:
        facts = self._remembered(params)
        if facts.get("url"):
            await self._send("browser_navigate", url=facts["url"])
        tab, success = (
            await (await self._shared.browsers.started_browser()).tab(None),
            Success(**_success(facts)),
        )
        if not tab.url.startswith("http"):
            raise BrowserError("invalid_argument", "There is no page to check.", "Pass --url.")
        wall, met = await wall_of(tab), None
        with contextlib.suppress(BrowserError):
            met = await evidence_of(success, tab)
        if wall or (success != Success() and not met):
            reason = wall["reason"] if wall else "The success condition is not met."
            raise BrowserError(
                "session_expired",
                f"The session is no longer logged in. {reason}",
                "Log in with `tabkernel session auth NAME`.",
            )
        return {"logged_in": True}
