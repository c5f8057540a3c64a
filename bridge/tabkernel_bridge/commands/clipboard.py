"""The clipboard, by copying and pasting in a blank tab. That needs no permission from a page."""

import time
from typing import Annotated

from pydantic import Field

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import denied
from tabkernel_bridge.core.registry import command

_SECONDS_AFTER_A_COPY = 60


async def _edit(call: Call, text: str, edit: str) -> str:
    """Returns what a field that held the text holds after the edit."""
    async with call.browser.scratch_tab(call.tab) as tab:
        document = tab.main.current()
        await document.agent.showSelected(text)
        await tab.session.send_raw(
            "Input.dispatchKeyEvent", {"type": "rawKeyDown", "commands": [edit]}
        )
        return str(await document.agent.shownText())


@command(
    "get_clipboard",
    reads=True,
    runs_page=True,
    keywords="copied copy button token link paste read",
    example='bridge.send("set_clipboard", text="Hello")\nbridge.send("get_clipboard")["text"]',
)
async def get_clipboard(call: Call) -> Params:
    """Return the clipboard's `text`, as after a click on a Copy button."""
    browser = call.browser
    # A visible browser has the desktop's clipboard, which may hold anything that the user copied.
    is_ours = browser.is_hidden or time.monotonic() - browser.copied_at < _SECONDS_AFTER_A_COPY
    if not ((browser.chromium and is_ours) or call.shared.policy.clipboard):
        raise denied(
            "This is the user's own clipboard, so it may not be read.",
            "The user can allow it with clipboard = true in the policy file.",
        )
    return {"text": await _edit(call, "", "paste")}


@command(
    "set_clipboard",
    recorded=True,
    effect="destroys",
    variables=("text",),
    keywords="copy paste put write",
    example='bridge.send("set_clipboard", text="Hello")',
)
async def set_clipboard(call: Call, text: Annotated[str, Field(min_length=1)]) -> Params:
    """Put text on the clipboard, for smart.press("ControlOrMeta+v")."""
    await _edit(call, text, "copy")
    call.browser.copied_at = time.monotonic()
    return {"characters": len(text)}
