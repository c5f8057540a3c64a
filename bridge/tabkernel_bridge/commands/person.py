"""Handing the browser to a person."""

import asyncio

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.calls.handover import Success
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.chromium.desktop import has_display
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.core.selectors import parse
from tabkernel_bridge.person.handover import evidence_of, hand_over

RESTARTED = (
    "The hidden browser was restarted to become visible. It kept the login and the address, but "
    "not unsaved form input or other tabs."
)


def _link(call: Call) -> str | None:
    browser = call.shared.browsers.running_browser
    # Restarting it as a window would lose the input of a person who has control.
    can_restart = browser and browser.chromium and not call.shared.control.holder
    if not browser or not browser.is_hidden or (can_restart and has_display()):
        return None
    if link := call.shared.live_view():
        return link
    raise BrowserError(
        "no_display",
        "The user has to act in the browser, but there is no display to show it on.",
        "Have them run `tabkernel serve`, and call again to get a link to a live view. On a "
        "desktop, a window opens instead.",
    )


@command(
    "checkpoint",
    shapes_run=True,
    smart="checkpoint",
    needs="nothing",
    timeout=45_000,
    keywords="human person user help manual captcha two factor 2fa sso hand over visible",
    example="""
        if smart.navigate("https://example.com")["wall"]:
            print(smart.checkpoint(selector="text=Sign out"))
    """,
)
async def checkpoint(
    call: Call,
    url: str | None = None,
    selector: str | None = None,
    cookie: str | None = None,
    message: str = "",
    cancel: bool = False,
) -> Params:
    """Show the browser to the user, for a login or a CAPTCHA, and wait for them.

    It ends when the address holds `url`, `selector` is visible or `cookie` is set; without any of
    these, when that page is gone; or when they close the window. `status` is then "done". If it is
    "waiting", call again. Without a display, pass its `live_view` link on to them.
    """
    shared, success = call.shared, Success(url, selector, cookie)
    if selector:
        parse(selector)
    call.deadline.allow(call.timeout / 1000 + 60)
    handover, seconds = shared.handover, call.timeout / 1000
    if handover and handover.ended.done() and not handover.is_about(success, message):
        handover = shared.handover = None  # Its end was never collected, and this is another.
    if not handover:
        tab = await (await shared.browsers.started_browser()).tab(None)
        if reason := "cancelled" if cancel else await evidence_of(success, tab):
            return {"status": "done", "reason": reason, "url": tab.url, "restarted": False}
        link = _link(call)
        handover = shared.handover = hand_over(shared.browsers, success, message, link)
        seconds = 0 if link else seconds  # Nobody can come before the link has been passed on.
    elif success != Success():
        handover.success = success
    handover.finished |= cancel
    await asyncio.wait([handover.ended], timeout=seconds)
    if handover.restarted:
        call.remarks.note(RESTARTED)
    result: Params = {"status": "waiting", "restarted": handover.restarted}
    if handover.ended.done():
        shared.handover = None
        reason = handover.ended.result()
        result |= {"status": "done", "reason": "cancelled" if cancel else reason}
    elif handover.link:
        result["live_view"] = handover.link
    browser = shared.browsers.running_browser
    return result | {"url": browser and browser.active and browser.active.url}
