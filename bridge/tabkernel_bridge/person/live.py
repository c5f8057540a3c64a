"""The live view: what a person is shown of a tab."""

import asyncio
import contextlib
import hashlib

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.fields.finding import focused
from tabkernel_bridge.page.walls import asks_for_http_login

_SECONDS_PER_FRAME = 2
_SECONDS_PER_QUESTION = 1


def watched_tab(shared: Shared, pinned: str | None) -> Tab | None:
    """The agent's tab or, until its next command, a pop-up that has opened from that."""
    if not (browser := shared.browsers.running_browser):
        return None
    tabs, used = browser.listed_tabs(), shared.last_use
    if chosen := [tab for tab in tabs if tab.id == pinned]:
        return chosen[0]
    is_current = used and used.tab in tabs and used.active is browser.active
    shown = used.tab if used and is_current else browser.active
    for tab in tabs:
        if tab.opener is shown and tab.opened_at > (used.at if used else 0):
            shown = tab
    return shown if shown in tabs else next(reversed(tabs), None)


async def picture_of(tab: Tab, seconds: float) -> tuple[str, Params] | None:
    """A JPEG and its viewport. The screenshot command would, at its limit, stop a slow script."""
    with contextlib.suppress(BrowserError, CdpError, TimeoutError):
        async with asyncio.timeout(seconds), tab.browser.front:
            size = (await tab.session.send_raw("Page.getLayoutMetrics"))["cssVisualViewport"]
            return await tab.capture({"format": "jpeg", "quality": 70}), size
    return None


async def _focus(tab: Tab) -> Element | None:
    with contextlib.suppress(BrowserError):
        return await if_possible(focused(tab.main), _SECONDS_PER_QUESTION)
    return None


async def open_picker(tab: Tab) -> tuple[Element, Params] | None:
    with contextlib.suppress(BrowserError):
        if field := await _focus(tab):
            picker = await if_possible(field.document.agent.openPicker(), _SECONDS_PER_QUESTION)
            return (field.sibling(picker.pop("handle")), picker) if picker else None
    return None


async def _selected_text(tab: Tab) -> str:
    field = await _focus(tab)
    with contextlib.suppress(BrowserError):
        if document := field.document if field else tab.main.document:
            return await if_possible(document.agent.selectionToCopy(), _SECONDS_PER_QUESTION) or ""
    return ""


async def frame(shared: Shared, pinned: str | None, seen: str | None, viewer: str | None) -> Params:
    """`picture` is left out if its digest is the one that was `seen`."""
    tab, handover, control = watched_tab(shared, pinned), shared.handover, shared.control
    control.renew(viewer)
    holder = control.holder
    view: Params = {
        "checkpoint": {"message": handover.message}
        if handover and shared.waits_for_person
        else None,
        "control": "agent" if not holder else "you" if holder == viewer else "another",
        "held": bool(control.waiting),
        "frozen": shared.execution.frozen,
        "tab_id": tab and tab.id,
    }
    if not tab:
        return view
    taken = await picture_of(tab, _SECONDS_PER_FRAME)
    _, picker = (taken and await open_picker(tab)) or (None, None)
    options = (
        [each["label"] for each in picker.get("options", ()) if not each["hidden"]]
        if picker
        else None
    )
    view |= shared.secrets.redact(
        {
            "tabs": [await each.describe() for each in tab.browser.listed_tabs()],
            "crashed": tab.crashed,
            "dialog": tab.dialog,
            "picker": picker,
            "http_login": {"origin": tab.main.origin} if asks_for_http_login(tab) else None,
            "options": options or None,
            "file_chooser": tab.prompts.file_chooser
            and {"multiple": tab.prompts.file_chooser.multiple},
            "selection": await _selected_text(tab) if taken and view["control"] == "you" else "",
        }
    )
    if taken:
        data, size = taken
        view |= {"digest": hashlib.sha256(data.encode()).hexdigest()[:16]}
        view |= {"width": size["clientWidth"], "height": size["clientHeight"]}
        view |= {} if view["digest"] == seen else {"picture": data}
    return view
