"""Signing in without a form: HTTP authentication, passkeys and Playwright's storage state."""

import json
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tabkernel_bridge.browser.interception import Rule
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.commands.storage import every_cookie
from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Text, command
from tabkernel_bridge.core.secrets import origin_of

_LARGEST_STATE = 32 << 20
_SECONDS_PER_ORIGIN = 10


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class _Cookie(_Part):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = -1
    httpOnly: bool = False
    secure: bool = False
    sameSite: Literal["Strict", "Lax", "None"] = "Lax"
    partitionKey: str | None = None  # The top-level site, for a partitioned cookie.
    is_in_cross_site_frame: bool | None = Field(None, alias="_crHasCrossSiteAncestor")

    @classmethod
    def of(cls, cookie: Params) -> Self:
        key = cookie.get("partitionKey", {})
        partition = {
            "partitionKey": key.get("topLevelSite"),
            "_crHasCrossSiteAncestor": key.get("hasCrossSiteAncestor"),
        }
        return cls.model_validate(cookie | partition)

    def for_browser(self) -> Params:
        given = self.model_dump(exclude={"partitionKey", "is_in_cross_site_frame"})
        if self.partitionKey:
            is_inside = self.is_in_cross_site_frame is not False
            given["partitionKey"] = {
                "topLevelSite": self.partitionKey,
                "hasCrossSiteAncestor": is_inside,
            }
        return {k: v for k, v in given.items() if k != "expires" or self.expires >= 0}


class _Item(_Part):
    name: str
    value: str


class _Origin(_Part):
    origin: str
    localStorage: list[_Item] = []
    indexedDB: list[object] = []


class _State(_Part):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


@command(
    "set_http_credentials",
    needs="tab",
    shapes_run=True,
    keywords="basic digest authentication 401 unauthorized htaccess challenge",
    example="""
        login = {"username": "ann", "password": "lamp-light"}
        bridge.send("set_http_credentials", origin="https://example.com", **login)
    """,
)
async def set_http_credentials(call: Call, origin: str, username: str, password: Text) -> Params:
    """Answer that origin's basic or digest authentication in this browser context.

    The password may be a `secret`.
    """
    if not origin.lower().startswith(("http://", "https://")):
        message = "The origin has to begin with http:// or https://."
        raise BrowserError("invalid_argument", message, "Write it as https://example.com.")
    origin, secrets, logins = (
        origin_of(origin),
        call.shared.secrets,
        call.browser.http_logins(call.tab.context),
    )
    if isinstance(password, str):
        secrets.withhold(password)
    else:
        password = await secrets.reveal(password, origin)
    secrets.hide_basic(username, password)
    if (earlier := logins.get(origin)) and earlier[0] != username:
        call.remarks.note("The browser goes on with a user who was let in. Use a new context.")
    call.browser.set_http_login(call.tab, origin, (username, password))
    for tab in call.browser.listed_tabs():
        await tab.apply_rules()
    return {"origin": origin, "username": username}


@command(
    "add_virtual_authenticator",
    shapes_run=True,
    keywords="passkey webauthn fido security key device",
    example='bridge.send("add_virtual_authenticator")',
)
async def add_virtual_authenticator(call: Call) -> Params:
    """Give the tab a passkey device that approves every request. Its keys go with the tab."""
    if "authenticator" not in call.tab.kept:
        options = {"protocol": "ctap2", "transport": "internal", "hasResidentKey": True}
        options |= {"hasUserVerification": True, "isUserVerified": True}
        await call.tab.session.send_raw("WebAuthn.enable")
        added = await call.tab.session.send_raw(
            "WebAuthn.addVirtualAuthenticator", {"options": options}
        )
        call.tab.kept["authenticator"] = added["authenticatorId"]
    return {"id": call.tab.kept["authenticator"]}


async def _at_each_origin(
    call: Call, origins: list[str], work: Callable[[Tab, str], Awaitable[None]]
) -> None:
    """In a blank page of each, for which no request reaches its site."""
    if not origins:
        return
    async with call.browser.scratch_tab(call.tab) as tab:
        tab.interception.rules.append(Rule("*", "mock", "<html>", 200, {}))
        await tab.apply_rules()
        await tab.session.send_raw("Network.setBypassServiceWorker", {"bypass": True})
        for origin in origins:
            call.deadline.allow(_SECONDS_PER_ORIGIN)
            await call.browser.rules.check_url(f"{origin}/")
            await tab.session.send_raw("Page.navigate", {"url": f"{origin}/"})
            while not (tab.main.document and tab.url == f"{origin}/" and not tab.main.navigation):
                await call.browser.next_pulse(0.02)
            await work(tab, origin)


@command(
    "export_storage_state",
    shapes_run=True,
    timeout=30_000,
    keywords="playwright save login cookies localstorage auth json session",
    example='bridge.send("export_storage_state", path="state.json")',
)
async def export_storage_state(call: Call, path: str) -> Params:
    """Save the context's cookies, and the local storage of the origins it visited, for Playwright.

    The file holds logins, so only its owner can read it. From the user's own browser, it has only
    the cookies of those origins.
    """
    browser, policy = call.browser, call.shared.policy
    for name in ("get_cookies", "get_storage"):
        policy.check_command([name])
    visited, origins = sorted(browser.visited[str(call.tab.context)]), list[_Origin]()

    async def read(tab: Tab, origin: str) -> None:
        if stored := await tab.main.current().agent.readStorage("local", None):
            items = [_Item(name=name, value=value) for name, value in stored.items()]
            origins.append(_Origin(origin=origin, localStorage=items))

    await _at_each_origin(call, visited, read)
    cookies, skipped = [], []
    for each in await every_cookie(call):
        if policy.allows_domain(each["domain"].lstrip(".")) and not each.get("partitionKeyOpaque"):
            cookies.append(_Cookie.of(each))
        else:
            skipped.append(f"the cookie {each['name']} of {each['domain']}")
    state = _State(cookies=cookies, origins=origins)
    text = state.model_dump_json(
        indent=2, by_alias=True, exclude_none=True, exclude={"origins": {"__all__": {"indexedDB"}}}
    )
    file = await call.file_to_write(path, "", "state.json")
    write_atomically(file, text.encode(), private=True)
    return {"path": str(file), "cookies": len(cookies), "origins": len(origins), "skipped": skipped}


def _read_state(file: Path) -> _State:
    try:
        if file.stat().st_size > _LARGEST_STATE:
            raise ValueError(f"It is larger than {_LARGEST_STATE >> 20} MB")
        return _State.model_validate(json.loads(file.read_bytes()))
    except ValidationError as error:  # Its own text would quote the values.
        fault = error.errors()[0]
        reason = f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()
    except (OSError, ValueError, RecursionError) as error:
        reason = str(error)
    raise BrowserError(
        "invalid_argument",
        f"{file.name} is not a storage state: {reason}.",
        "Make one with export_storage_state, or with Playwright's storage_state(path=...).",
    )


@command(
    "import_storage_state",
    shapes_run=True,
    effect="destroys",
    timeout=30_000,
    keywords="playwright load restore login cookies localstorage auth json session",
    example="""
        bridge.send("export_storage_state", path="state.json")
        bridge.send("import_storage_state", path="state.json")
    """,
)
async def import_storage_state(call: Call, path: str) -> Params:
    """Add the cookies and local storage of a Playwright storage state. Reload the page after.

    `skipped` names what the browser or the policy refused, expired cookies and IndexedDB.
    """
    for name in ("set_cookie", "set_storage"):
        call.shared.policy.check_command([name])
    return await load_state(call, call.browser.files.to_upload(path))


async def load_state(call: Call, file: Path) -> Params:
    state, policy = _read_state(file), call.shared.policy
    skipped = [f"IndexedDB of {each.origin}" for each in state.origins if each.indexedDB]
    stored, cookies = {}, 0
    for cookie in state.cookies:
        call.deadline.restart()
        if 0 <= cookie.expires < time.time():  # Setting it would delete the browser's own.
            skipped.append(f"the expired cookie {cookie.name} of {cookie.domain}")
            continue
        try:
            is_set = policy.allows_domain(cookie.domain.lstrip(".")) and (
                await call.tab.session.send_raw("Network.setCookie", cookie.for_browser())
            ).get("success")
        except CdpError:
            is_set = False
        cookies += bool(is_set)
        skipped += [] if is_set else [f"the cookie {cookie.name} of {cookie.domain}"]
    for each in state.origins:
        try:
            await call.browser.rules.check_url(f"{origin_of(each.origin)}/")
            stored[origin_of(each.origin)] = each.localStorage
        except BrowserError:
            skipped.append(each.origin)

    async def write(tab: Tab, origin: str) -> None:
        for item in stored[origin]:
            await tab.main.current().agent.writeStorage("local", item.name, item.value)

    await _at_each_origin(call, [*stored], write)
    if skipped:
        call.tab.warn(f"{file.name} was loaded without {', '.join(skipped[:10])}.")
    return {"cookies": cookies, "origins": len(stored), "skipped": skipped}
