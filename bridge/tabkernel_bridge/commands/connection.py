"""The connection to the browser."""

import time

from tabkernel_bridge.browser.base import CAPABILITIES
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.navigation import NAVIGATION_MS
from tabkernel_bridge.core.registry import command, distinct_commands
from tabkernel_bridge.page import unresponsive


@command(
    "get_connection_status",
    effect="none",
    needs="nothing",
    keywords="running connected version headless workspace folder",
    example='bridge.send("get_connection_status")',
)
async def get_connection_status(call: Call) -> Params:
    """Say whether a browser is running, and where the workspace is. It starts nothing."""
    status = {"connected": False, "workspace": str(call.shared.files.workspace)}
    if not (browser := call.shared.browsers.running_browser):
        return status
    return status | {
        "connected": True,
        "browser": browser.version,
        "headless": browser.is_hidden,
        "tab_id": browser.active and browser.active.id,
    }


@command(
    "ping", effect="none", needs="browser", keywords="alive latency", example='bridge.send("ping")'
)
async def ping(call: Call) -> Params:
    """Time one round trip to the browser, as `latency_ms`."""
    began = time.perf_counter()
    await call.browser.root.send_raw("Browser.getVersion")
    return {"latency_ms": round((time.perf_counter() - began) * 1000, 2)}


@command(
    "disconnect_tab",
    shapes_run=True,
    effect="destroys",
    needs="nothing",
    keywords="quit stop end detach leave fresh",
    example='bridge.send("disconnect_tab")',
)
async def disconnect_tab(call: Call) -> Params:
    """Disconnect. A browser that tabkernel started closes, and the user's own stays open."""
    call.deadline.allow(10)
    await call.shared.browsers.close()
    return await get_connection_status(call)


@command(
    "reconnect_tab",
    needs="nothing",
    timeout=NAVIGATION_MS,
    keywords="recover lost connection crashed restart",
    example='bridge.send("reconnect_tab")',
)
async def reconnect_tab(call: Call) -> Params:
    """Get the active tab working again: after a crash, a stuck script or a lost browser."""
    shared = call.shared
    tab = shared.browsers.browser and shared.browsers.browser.active
    if not tab or tab.closed or not shared.browsers.running_browser:
        if not shared.browsers.running_browser:
            await shared.browsers.close()
        return dict(await call.step("connect_tab", tab.url if tab else None))
    call.tab = tab
    if tab.crashed:
        await call.step("browser_reload")
    elif not tab.dialog and not await tab.session.answers():
        await unresponsive.free(tab.session)
    return await tab.describe()


@command(
    "get_capabilities",
    needs="browser",
    effect="none",
    keywords="supported features available extension",
    example='bridge.send("get_capabilities")["unsupported"]',
)
async def get_capabilities(call: Call) -> Params:
    """Return the `transport`, its `capabilities`, the `commands`, and those `unsupported`."""
    lacks = call.browser.lacks
    return {
        "transport": call.browser.transport,
        "browser": call.browser.version,
        "capabilities": {name: name not in lacks for name in CAPABILITIES},
        "commands": sorted(each.type for each in distinct_commands() if each.requires not in lacks),
        "unsupported": sorted(each.type for each in distinct_commands() if each.requires in lacks),
    }
