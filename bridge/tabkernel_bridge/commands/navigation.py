"""Going to pages."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable

from tabkernel_bridge.browser.frames import Moved, Navigation
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page import unresponsive
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.earlier_work import finish_saves
from tabkernel_bridge.page.locate import Obstacle, keep_trying
from tabkernel_bridge.page.walls import wall_of
from tabkernel_bridge.policy.addresses import UNREACHABLE, is_login_address, navigable
from tabkernel_bridge.scripts.conventions import WAIT

NAVIGATION_MS = int(WAIT.navigation * 1000)
# The site answered: with a download, with no content, or with an error status and no body.
_NOT_NETWORK_ERRORS = ("net::ERR_ABORTED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE")
_REMEDIES = {
    "AUTH_CREDENTIALS": "The site asks for HTTP authentication: use set_http_credentials.",
    "NAME_NOT_RESOLVED": "Check the spelling of the host, and that this machine is online.",
    "CONNECTION_REFUSED": "Nothing listens there. Check the port, and that the server is running.",
    "UNSAFE_PORT": "Browsers refuse this port. Serve the site on another.",
    "CERT": "The site's certificate is not trusted by this machine.",
    "SSL": "The server may not speak https there. Try http://.",
}


@command(
    "browser_navigate",
    smart="navigate",
    needs="tab",
    acts=True,
    timeout=NAVIGATION_MS,
    keywords="open go visit load url website address link goto browse",
    example='smart.navigate("https://example.com")["title"]',
)
async def navigate(
    call: Call, url: str, referrer: str | None = None, wait_loaded: bool = False
) -> Outcome:
    """Open an address, and wait until the page has loaded and fetched its first data.

    The outcome also has `title`, the HTTP `status`, and `wall`: a login, a bot check, or blocked or
    empty content. If the address cannot be reached, the tab keeps the page that it has.
    `wait_loaded` also waits for spinners, skeletons and `aria-busy` to go.
    """
    tab, url = call.tab, navigable(url)

    async def go() -> None:
        careful = call.browser.gate.careful
        careful[tab.main.id] = None
        try:
            async with asyncio.timeout(call.deadline.left):
                params = {"url": url} | ({"referrer": referrer} if referrer else {})
                answer = await tab.session.send_raw("Page.navigate", params)
        except CdpError:
            message = f"{url[:200]!r} is not a valid address."
            raise BrowserError("invalid_argument", message, "Check its host and port.") from None
        except TimeoutError:
            await _stop(tab)
            message = f"{url[:200]} did not answer within {call.timeout:g} ms."
            raise BrowserError("timeout", message, "Call again with a longer timeout.") from None
        finally:
            reason = careful.pop(tab.main.id)
        if answer.get("errorText") == "net::ERR_ABORTED":
            tab.frames.end_navigation(tab.main.id)
        if answer.get("isDownload") and not tab.notices.has("download"):
            tab.watch.expected_download = Navigation(url, started=False)
        if reason or answer.get("errorText", _NOT_NETWORK_ERRORS[0]) not in _NOT_NETWORK_ERRORS:
            raise await _unreachable(tab, url, reason or answer["errorText"])

    outcome = await _navigation(call, go)
    if wait_loaded and not await _until_loaded(call):
        outcome["settled"] = False
        outcome["warnings"].append(f"A spinner is still visible after {call.timeout:g} ms.")
    wall = await wall_of(tab) if outcome["settled"] else None
    if wall and not is_login_address(url) and not tab.quiet:
        call.remarks.note(f"{wall['reason']} {wall['suggestion']}", f"wall:{wall['kind']}")
    if tools := [each["name"] for each in tab.page_tools()]:
        call.remarks.note('This page has tools: bridge.send("list_page_tools") lists them.')
    return outcome | {"wall": wall} | ({"page_tools": tools[:50]} if tools else {})


async def _until_loaded(call: Call) -> bool:
    async def attempt() -> None:
        if await call.tab.main.current().agent.spinnerCount():
            raise Obstacle

    call.deadline.restart()
    try:
        await keep_trying(call, attempt)
    except (Obstacle, Moved):
        return False
    return True


async def _unreachable(tab: Tab, url: str, reason: str) -> BrowserError:
    if reason == "Failed":  # Interception says no more than this, but a plain request does.
        options = {"disableCache": True, "includeCredentials": False}
        request = {"frameId": tab.main.id, "url": url, "options": options}
        with contextlib.suppress(CdpError):
            answer = await tab.session.send_raw("Network.loadNetworkResource", request)
            reason = answer["resource"].get("netErrorName", reason)
    if reason == "net::ERR_UNSAFE_REDIRECT":
        return denied(f"{url[:200]} redirects to something that is not a web page.")
    if "_SOCKS_" in reason:
        reason = UNREACHABLE
    elif not reason.startswith("net::"):
        reason = "net::ERR_" + re.sub(r"(?<=[a-z])(?=[A-Z])", "_", reason).upper()
    rules = tab.browser.rules
    if fault := rules.proxy_fault:
        rules.proxy_fault = ""
        message = f"{url[:200]} could not be loaded through the proxy: {fault}."
        check = "Check the settings proxy and proxy_bypass, and the address."
        return BrowserError("network_error", message, check, reason=reason)
    remedy = next((text for part, text in _REMEDIES.items() if part in reason), None)
    return BrowserError(
        "network_error",
        f"{url[:200]} could not be loaded: {reason}.",
        remedy or "Check the address and the network, then call again.",
        reason=reason,
    )


async def _navigation(call: Call, go: Callable[[], Awaitable[None]]) -> Outcome:
    tab = call.tab
    crashed = tab.crashed
    tab.revive()
    tab.check_usable()
    if tab.main.navigation:
        await _stop(tab)
    async with Action(call, navigates=True) as action:
        if not crashed:
            # A stuck page would hold the navigation up, and a new fragment runs in the old page.
            with call.deadline.paused():
                is_stuck = not await tab.session.answers(max(call.timeout / 1000, 1))
                if is_stuck and await unresponsive.free(tab.session):
                    tab.warn("A script on the last page would not end, so it was stopped.")
            await finish_saves(action, "leaving")
            if tab.main.document:
                tab.main.document.post("begin")
        action.resume()
        call.deadline.restart()
        await go()
        await action.settle()
    prompts = (each["data"] for each in action.outcome["events"] if each["type"] == "dialog")
    if any(each["type"] == "beforeunload" and not each.get("accepted") for each in prompts):
        raise BrowserError(
            "dialog_open" if tab.dialog else "action_error",
            "The page was not left. It asks first, since it may have unsaved changes.",
            "smart.handle_dialog(accept=True) leaves it, and accept=False stays.",
            dialog=tab.dialog,
        )
    title = action.title or ("" if action.outcome["settled"] else (await tab.describe())["title"])
    return action.outcome | {"title": title, "status": tab.traffic.status}


async def _stop(tab: Tab) -> None:
    with contextlib.suppress(CdpError):  # It has just committed.
        await tab.session.send.Page.stopLoading()
    tab.frames.end_navigation(tab.main.id)


async def _move_in_history(call: Call, offset: int) -> Outcome:
    async def go() -> None:
        history = await call.tab.session.send.Page.getNavigationHistory()
        index = history["currentIndex"] + offset
        if not 0 <= index < len(history["entries"]):
            message = f"This tab has no {'earlier' if offset < 0 else 'later'} page."
            raise BrowserError("action_error", message, "Use smart.navigate(url).")
        entry = history["entries"][index]
        call.tab.main.navigation = Navigation(navigable(entry["url"]), started=False)
        await call.tab.session.send.Page.navigateToHistoryEntry({"entryId": entry["id"]})

    return await _navigation(call, go)


_HISTORY: Params = {"needs": "tab", "acts": True, "timeout": NAVIGATION_MS}


@command(
    "browser_back",
    smart="back",
    keywords="previous page history return go earlier",
    example="smart.back()",
    **_HISTORY,
)
async def back(call: Call) -> Outcome:
    """Go back one page in the tab's history."""
    return await _move_in_history(call, -1)


@command(
    "browser_forward",
    smart="forward",
    keywords="history go later",
    example="smart.back()\nsmart.forward()",
    **_HISTORY,
)
async def forward(call: Call) -> Outcome:
    """Go forward one page in the tab's history."""
    return await _move_in_history(call, 1)


@command(
    "browser_reload",
    smart="reload",
    keywords="refresh again crashed",
    example="smart.reload()",
    **_HISTORY,
)
async def reload(call: Call) -> Outcome:
    """Reload the page. This also brings back a tab that has crashed."""

    async def go() -> None:
        call.tab.main.navigation = Navigation(call.tab.url, started=False)
        await call.tab.session.send.Page.reload()

    return await _navigation(call, go)


@command(
    "browser_stop",
    shapes_run=True,
    needs="tab",
    keywords="cancel abort halt",
    example='bridge.send("browser_stop")',
)
async def stop(call: Call) -> Params:
    """Stop whatever the tab is loading, and return its `url`."""
    await _stop(call.tab)
    return {"url": call.tab.url}
