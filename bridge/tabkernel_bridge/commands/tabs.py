"""Tabs."""

import contextlib
import time

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.calls.shared import Use
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.navigation import NAVIGATION_MS, navigate
from tabkernel_bridge.core.errors import BrowserError, denied
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.page.earlier_work import aside, finish_saves, unsaved
from tabkernel_bridge.policy.addresses import navigable


async def _open(call: Call, url: str | None, context: Params | None = None) -> Tab:
    if url is not None:
        navigable(url)
        call.shared.policy.check_command(["browser_navigate", "navigate"])
    call.tab = await call.browser.open_tab(context)
    if url is not None:
        try:
            await navigate(call, url)
        except BrowserError:
            call.browser.root.post("Target.closeTarget", {"targetId": call.tab.target_id})
            await call.browser.until(lambda: call.tab.closed)
            raise
    return call.tab


async def _persons_tab_at(call: Call, url: str) -> Tab | None:
    """The one at that address or, failing that, one that is further in."""
    tabs = [each for each in await call.browser.other_tabs() if _is_within(each["url"], url)]
    for each in sorted(tabs, key=lambda each: len(each["url"]))[:1]:
        with contextlib.suppress(BrowserError):  # It is asleep, and a new tab will do.
            return await call.browser.connect_to(each["id"])
    return None


def _is_within(address: str, url: str) -> bool:
    return address.startswith(url) and address[len(url) :][:1] in "/?#"


async def activate(tab: Tab) -> Params:
    tab.browser.active = tab
    if tab.browser.chromium:  # In a person's browser, it is they who choose what is in front.
        await tab.browser.root.send.Target.activateTarget({"targetId": tab.target_id})
    return await tab.describe()


@command(
    "connect_tab",
    needs="browser",
    timeout=NAVIGATION_MS,
    keywords="attach start browser choose existing",
    example='bridge.send("connect_tab", url="https://example.com")',
)
async def connect_tab(call: Call, url: str | None = None, tab_id: str | None = None) -> Params:
    """Make a tab the active one: that with this id, one that is at this URL, or a new one.

    A tab that is already at the URL is not reloaded. In the user's browser, only tabs that were
    connected to or that tabkernel opened can be used.
    """
    browser = call.browser
    if tab_id is not None:
        call.tab = await browser.connect_to(tab_id)
    elif url is None:
        call.tab = await browser.tab(None)
    else:
        wanted = navigable(url).rstrip("/")
        there = (tab for tab in browser.tabs.values() if tab.url.rstrip("/") == wanted)
        blank = (
            tab
            for tab in browser.tabs.values()
            if tab.url == "about:blank" and not tab.opener and not tab.is_persons
        )
        found = next(there, None) or await _persons_tab_at(call, wanted) or next(blank, None)
        call.tab = found or await _open(call, url)
        url = url if call.tab.url == "about:blank" else None
    if url is not None and call.tab.url.rstrip("/") != navigable(url).rstrip("/"):
        call.shared.policy.check_command(["browser_navigate", "navigate"])
        await navigate(call, url)
    return await activate(call.tab)


@command(
    "create_tab",
    needs="browser",
    timeout=NAVIGATION_MS,
    keywords="new open another window",
    example='bridge.send("create_tab", url="https://example.com")["id"]',
)
async def create_tab(call: Call, url: str | None = None, active: bool = True) -> Params:
    """Open a tab and return its `id`, `url` and `title`. If `active`, `smart` now drives it."""
    tab = await _open(call, url)
    return await activate(tab) if active else await tab.describe()


@command(
    "new_tab",
    smart="new_tab",
    needs="browser",
    returns="tab",
    timeout=NAVIGATION_MS,
    keywords="open another second window side by side",
    example='other = smart.new_tab("https://example.com")\nother.read("h1")',
)
async def new_tab(call: Call, url: str | None = None, *, tab_id: str | None = None) -> Params:
    """Open a tab and return a `smart` bound to it. The plain `smart` stays where it is.

    It shares the cookies of the tab that it is called on.
    """
    context = call.browser.tab_by_id(tab_id).context if tab_id else None
    tab = await _open(call, url, context)
    if call.remarks.is_agents and not call.shared.control.holder:
        call.shared.last_use = Use(tab, call.browser.active, time.monotonic())
    return await tab.describe()


@command(
    "get_tab",
    effect="none",
    smart="tab",
    needs="browser",
    returns="tab",
    keywords="popup window other use",
    example='newest = bridge.send("list_tabs")[-1]\nsmart.tab(newest["id"]).read()',
)
async def get_tab(call: Call, tab_id: str) -> Params:
    """Return a `smart` bound to a tab, such as the pop-up of a `tab_created` event."""
    return await (await call.browser.connect_to(tab_id)).describe()


@command(
    "list_tabs",
    effect="none",
    needs="browser",
    keywords="all open windows pages which",
    example='bridge.send("list_tabs")',
)
async def list_tabs(call: Call) -> list[Params]:
    """List the tabs, oldest first, each with `id`, `url`, `title` and `active`.

    The user's own tabs follow, with `connected` false until `connect_tab` has chosen them.
    """
    ours = [await tab.describe() for tab in call.browser.listed_tabs()]
    return ours + await call.browser.other_tabs()


@command(
    "get_active_tab",
    effect="none",
    needs="tab",
    keywords="current url title address where",
    example='bridge.send("get_active_tab")["url"]',
)
async def get_active_tab(call: Call) -> Params:
    """Return the `id`, `url` and `title` of the tab that `smart` drives."""
    return await call.tab.describe()


@command(
    "switch_tab",
    needs="browser",
    keywords="change activate focus window",
    example='bridge.send("switch_tab", tab_id=bridge.send("list_tabs")[0]["id"])',
)
async def switch_tab(call: Call, tab_id: str) -> Params:
    """Make a tab the one that `smart` drives."""
    return await activate(await call.browser.connect_to(tab_id))


@command(
    "close_tab",
    recorded=True,
    effect="destroys",
    aliases=("browser_close_tab",),
    needs="tab",
    keywords="quit window popup",
    example='bridge.send("close_tab", tab_id=smart.new_tab().tab_id)',
)
async def close_tab(call: Call) -> Params:
    """Close the active tab, or `tab_id`, without asking the page. Returns `closed` and `active`."""
    browser, tab = call.browser, call.tab
    if tab.is_persons:
        raise denied(f"Tab {tab.id} is the user's own.", "Leave it open, or ask them to close it.")
    if unsaved(tab, "leaving"):
        async with aside(call) as action:
            await finish_saves(action, "leaving")
    # A visible browser would exit with its last tab.
    if len(browser.listed_tabs()) == 1 and not await browser.other_tabs():
        await browser.open_tab({})
    await browser.root.send.Target.closeTarget({"targetId": tab.target_id})
    await browser.until(lambda: tab.closed)
    if browser.active is tab:
        browser.active = browser.successor(tab)
    return {"closed": tab.id, "active": browser.active and browser.active.id}
