"""The live view: screenshots of a tab, and a person's input to it, which is not recorded."""

import asyncio
import contextlib
import hashlib
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.connection import CdpError, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page import keyboard, mouse

_SECONDS_PER_FRAME = 2
_SECONDS_THAWED = 10


class Gesture(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    type: Literal[
        "mouseMoved", "mousePressed", "mouseReleased", "mouseWheel", "keyDown", "keyUp",
        "text", "choose", "accept", "dismiss", "done",
    ]  # fmt: skip
    x: float = 0
    y: float = 0
    dx: float = 0
    dy: float = 0
    button: Literal["none", "left", "middle", "right"] = "none"
    count: Annotated[int, Field(ge=0, le=100_000)] = 0
    modifiers: Annotated[int, Field(ge=0, le=15)] = 0
    key: Annotated[str, Field(max_length=40)] = ""
    code: Annotated[str, Field(max_length=40)] = ""
    text: Annotated[str, Field(max_length=100_000)] = ""


class LiveView:
    def __init__(self, shared: Shared, run: Callable[..., Awaitable[object]]) -> None:
        self._shared = shared
        self._run = run
        self._thawing: asyncio.Task[None] | None = None
        self._touched = asyncio.Event()

    def _tab(self, tab_id: str | None) -> Tab | None:
        """By default the active tab or, since logins open them, its newest pop-up."""
        if not (browser := self._shared.browsers.running_browser):
            return None
        tabs = browser.listed_tabs()
        chosen = [tab for tab in tabs if tab.id == tab_id]
        family = [tab for tab in tabs if browser.active in (tab, tab.opener)]
        return next(reversed(chosen or family or tabs), None)

    async def frame(self, tab_id: str | None, seen: str | None) -> Params:
        """`picture` is left out if its digest is the one that was `seen`."""
        shared, tab = self._shared, self._tab(tab_id)
        handover = shared.handover
        view: Params = {
            "checkpoint": {"message": handover.message}
            if handover and shared.waits_for_person
            else None,
            "frozen": shared.execution.frozen,
            "tab_id": tab and tab.id,
        }
        if not tab:
            return view
        listed = tab.prompts.get("select_open") if tab.open_select else None
        view |= shared.secrets.redact(
            {
                "tabs": [await each.describe() for each in tab.browser.listed_tabs()],
                "dialog": tab.dialog,
                "options": listed and listed["data"]["options"],
            }
        )
        # Not the screenshot command, which at its time limit would stop the page's script.
        with contextlib.suppress(BrowserError, CdpError, TimeoutError):
            async with asyncio.timeout(_SECONDS_PER_FRAME), tab.browser.front:
                size = (await tab.session.send_raw("Page.getLayoutMetrics"))["cssVisualViewport"]
                data = await tab.capture({"format": "jpeg", "quality": 70})
            view |= {"digest": hashlib.sha256(data.encode()).hexdigest()[:16]}
            view |= {"width": size["clientWidth"], "height": size["clientHeight"]}
            view |= {} if view["digest"] == seen else {"picture": data}
        return view

    async def take(self, tab_id: str | None, gestures: list[Gesture]) -> None:
        tab = self._tab(tab_id)
        self._touched.set()
        if not self._thawing or self._thawing.done():
            self._thawing = asyncio.create_task(self._run_while_touched())
            await asyncio.sleep(0)
        for gesture in gestures:
            if gesture.type == "done" and self._shared.handover:
                self._shared.handover.finished = True
            elif tab:
                with contextlib.suppress(BrowserError, CdpError, TimeoutError):
                    await asyncio.wait_for(self._send(tab, gesture), _SECONDS_PER_FRAME)

    async def _run_while_touched(self) -> None:
        async with self._shared.execution.running():
            with contextlib.suppress(TimeoutError):
                while await asyncio.wait_for(self._touched.wait(), _SECONDS_THAWED):
                    self._touched.clear()

    async def _send(self, tab: Tab, gesture: Gesture) -> None:
        kind = gesture.type
        if kind in ("accept", "dismiss"):
            answer = {"accept": kind == "accept", "promptText": gesture.text}
            await tab.session.send_anyway("Page.handleJavaScriptDialog", answer)
        elif kind == "choose":
            await self._run("handle_select", indices=[gesture.count], tab_id=tab.id, settle=False)
        elif kind == "text":
            await tab.session.send_raw("Input.insertText", {"text": gesture.text})
        elif kind in ("keyDown", "keyUp"):
            key = {"type": kind, "key": gesture.key, "code": gesture.code, "text": gesture.text}
            key_code = {"windowsVirtualKeyCode": gesture.count, "modifiers": gesture.modifiers}
            edits = keyboard.editing_commands(gesture.key, gesture.modifiers, tab.browser.is_mac)
            await tab.session.send_raw(
                "Input.dispatchKeyEvent", key | key_code | {"commands": edits * (kind == "keyDown")}
            )
        elif kind != "done":
            await mouse.send(
                tab,
                kind,
                mouse.Aim(gesture.x, gesture.y),
                button=gesture.button,
                clickCount=gesture.count,
                modifiers=gesture.modifiers,
                deltaX=gesture.dx,
                deltaY=gesture.dy,
            )
            if kind == "mouseReleased":
                tab.open_select = None
                await mouse.note_open_select(tab)
