"""Turns a page's own window.print() into a PDF in the workspace."""

import asyncio
import json

from tabkernel_bridge.browser.interception import Rule
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.chromium.streams import save_stream
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.secrets import origin_of

_SECONDS_FOR_IMAGES = 3
_MOST_AT_ONCE = 3
_INERT = {"content-security-policy": "script-src 'none'; form-action 'none'; frame-src 'none'"}


def print_copy(tab: Tab, report: str) -> None:
    """The page sends a copy of itself, since many change or close as soon as print() returns."""
    is_new = tab.opener and tab.opener.watch.is_on and not tab.watch.is_on
    owner = tab.opener if tab.opener and is_new else tab
    if owner.watch.printouts < _MOST_AT_ONCE:
        owner.watch.printouts += 1
        tab.browser.connection.in_background(_print(owner, json.loads(report)))


async def _print(owner: Tab, copy: Params) -> None:
    try:
        owner.emit("print", path=await _saved(owner, copy))
    except (BrowserError, CdpError, OSError) as error:
        owner.emit("print", path=None, error=str(error))
    finally:
        owner.watch.printouts -= 1
        owner.changed()


async def _saved(owner: Tab, copy: Params) -> str:
    browser = owner.browser
    async with browser.scratch_tab(owner) as tab:
        # At the site's own origin, the copy gets the images and styles that need a login.
        url = f"{origin_of(owner.url) if owner.url.startswith('http') else 'http://print.invalid'}/?tabkernel-print"
        tab.interception.rules += [
            *owner.interception.rules,
            Rule(url, "mock", copy["html"], 200, _INERT),
        ]
        await tab.apply_rules()
        await tab.override("Network.setBypassServiceWorker", {"bypass": True})
        loaded = asyncio.Event()
        tab.session.on("Page.loadEventFired", lambda _: loaded.set())
        await tab.session.send_raw("Page.navigate", {"url": url})
        waiting = asyncio.create_task(loaded.wait())
        await asyncio.wait([waiting], timeout=_SECONDS_FOR_IMAGES)
        waiting.cancel()
        options = {
            "transferMode": "ReturnAsStream",
            "printBackground": True,
            "preferCSSPageSize": True,
        }
        printed = await tab.session.send_raw("Page.printToPDF", options)
        path = browser.files.reserve("downloads", f"{copy['title'][:80] or 'printout'}.pdf")
        await save_stream(tab.session, printed["stream"], path)
        return str(path)
