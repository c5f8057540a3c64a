"""Cookies, web storage and IndexedDB."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Field

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Count, command, one_of
from tabkernel_bridge.network.log import MASK
from tabkernel_bridge.page.asking import ask_page

Area = Literal["local", "session"]


async def every_cookie(call: Call) -> list[Params]:
    """Of the tab's context. In the user's own browser, only those of the origins it visited."""
    browser, tab = call.browser, call.tab
    if browser.chromium:
        return list((await browser.root.send_raw("Storage.getCookies", tab.context))["cookies"])
    urls = [tab.url, *sorted(browser.visited[str(tab.context)])]
    return list((await tab.session.send_raw("Network.getCookies", {"urls": urls}))["cookies"])


async def cookies_of(call: Call, domain: str | None) -> list[Params]:
    """Those that would be sent to the page, or to the root of `domain`. "*" is every site."""
    if domain == "*":
        allows = call.shared.policy.allows_domain
        return [e for e in await every_cookie(call) if allows(e["domain"].lstrip("."))]
    host = (domain or "").lstrip(".")
    urls = [call.tab.url]
    if domain:
        await call.browser.rules.check_host(host, 443)
        urls = [f"https://{host}/", *(urls if urlsplit(urls[0]).hostname == host else ())]
    return list((await call.tab.session.send_raw("Network.getCookies", {"urls": urls}))["cookies"])


def _shown(cookie: Params, reveal: bool) -> Params:
    return {
        "name": cookie["name"],
        "value": cookie["value"] if reveal else MASK,
        "domain": cookie["domain"],
        "path": cookie["path"],
        "expires": None if cookie["session"] else cookie["expires"],
        "http_only": cookie["httpOnly"],
        "secure": cookie["secure"],
        "same_site": cookie.get("sameSite"),
    }


@command(
    "get_cookies",
    effect="none",
    keywords="list read session jar",
    example='bridge.send("get_cookies")',
)
async def get_cookies(call: Call, domain: str | None = None, reveal: bool = False) -> list[Params]:
    """List the cookies of the page, of `domain` or of "*". Values are masked unless `reveal`."""
    return [_shown(cookie, reveal) for cookie in await cookies_of(call, domain)]


@command(
    "set_cookie",
    shapes_run=True,
    keywords="add write create",
    example='bridge.send("set_cookie", name="theme", value="dark")',
)
async def set_cookie(
    call: Call,
    name: str,
    value: str,
    domain: str | None = None,
    path: str = "/",
    expires: float | None = None,
    http_only: bool = False,
    secure: bool = False,
    same_site: str | None = None,
) -> Params:
    """Set a cookie for the page's host or for `domain`. `expires` is in seconds since 1970."""
    cookie: Params = {"name": name, "value": value, "path": path}
    cookie |= {"httpOnly": http_only, "secure": secure}
    cookie |= {"domain": domain} if domain else {"url": call.tab.url}
    cookie |= {"expires": expires} if expires is not None else {}
    if same_site:
        cookie["sameSite"] = one_of("same_site", same_site, ["Strict", "Lax", "None"])
    try:
        if (await call.tab.session.send_raw("Network.setCookie", cookie))["success"]:
            return {"name": name, "domain": domain or urlsplit(call.tab.url).hostname, "path": path}
        reason = "its fields do not go together"
    except CdpError as error:
        reason = str(error)
    raise BrowserError(
        "invalid_argument",
        f"The browser turned the cookie down: {reason}.",
        'Open the site first or pass domain. A value has no ";", and same_site="None" '
        "needs secure.",
    )


@command(
    "delete_cookies",
    recorded=True,
    effect="destroys",
    keywords="remove clear log out",
    example='bridge.send("delete_cookies", name="theme")',
)
async def delete_cookies(call: Call, name: str, domain: str | None = None) -> Params:
    """Delete the cookies of this name, or with "*" all, of the page or of `domain`."""
    doomed = [each for each in await cookies_of(call, domain) if name in ("*", each["name"])]
    for cookie in doomed:
        keys = {k: v for k, v in cookie.items() if k in ("name", "domain", "path", "partitionKey")}
        await call.tab.session.send_raw("Network.deleteCookies", keys)
    return {"deleted": len(doomed)}


@command(
    "get_storage",
    verbatim=True,
    effect="none",
    keywords="localstorage sessionstorage local read item",
    example='bridge.send("get_storage")',
)
async def get_storage(call: Call, storage_type: Area = "local", key: str | None = None) -> Any:
    """Return the page's local or session storage as a dict, or the value of one `key`."""
    return await ask_page(call, lambda agent: agent.readStorage(storage_type, key))


@command(
    "set_storage",
    shapes_run=True,
    keywords="localstorage sessionstorage local write item save",
    example='bridge.send("set_storage", key="theme", value="dark")',
)
async def set_storage(call: Call, key: str, value: str, storage_type: Area = "local") -> Params:
    """Put text into the page's local or session storage. Returns its `item_count`."""
    return {
        "item_count": await ask_page(
            call, lambda agent: agent.writeStorage(storage_type, key, value)
        )
    }


@command(
    "clear_storage",
    recorded=True,
    effect="destroys",
    keywords="localstorage sessionstorage local empty wipe delete",
    example='bridge.send("clear_storage", storage_type="session")',
)
async def clear_storage(call: Call, storage_type: Area = "local") -> Params:
    """Empty the page's local or session storage, and say how many items were `removed`."""
    return {"removed": await ask_page(call, lambda agent: agent.clearStorage(storage_type))}


@command(
    "get_databases",
    effect="none",
    keywords="indexeddb list stores",
    example='bridge.send("get_databases")',
)
async def get_databases(call: Call) -> list[Params]:
    """List the page's IndexedDB databases, each with `name`, `version` and its `stores`."""
    return list(await ask_page(call, lambda agent: agent.databases()))


@command(
    "query_object_store",
    verbatim=True,
    effect="none",
    keywords="indexeddb read records rows",
    example="""
        for each in bridge.send("get_databases"):
            print(bridge.send("query_object_store", database=each["name"], store=each["stores"][0]))
    """,
)
async def query_object_store(
    call: Call,
    database: str,
    store: str,
    limit: Annotated[Count, Field(le=10_000)] = 25,
    skip: Annotated[int, Field(ge=0, lt=2**32)] = 0,
) -> Params:
    """Return `records` of an IndexedDB store as `key` and `value`, with `total` and `has_more`."""
    return dict(await ask_page(call, lambda agent: agent.queryStore(database, store, limit, skip)))


@command(
    "clear_database",
    shapes_run=True,
    effect="destroys",
    keywords="indexeddb empty wipe delete",
    example="""
        for each in bridge.send("get_databases"):
            bridge.send("clear_database", database=each["name"])
    """,
)
async def clear_database(call: Call, database: str, store: str | None = None) -> Params:
    """Empty one store of an IndexedDB database, or all of them. Returns those `cleared`."""
    return {"cleared": await ask_page(call, lambda agent: agent.clearDatabase(database, store))}
