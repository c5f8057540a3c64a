"""A person's input in the live view. It is not recorded."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.connection import CdpError
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page import keyboard, mouse
from tabkernel_bridge.person.live import open_picker, watched_tab

_SECONDS_PER_GESTURE = 2
_SECONDS_THAWED = 10


class ChosenFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    filename: str
    data: str  # base64


class Gesture(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    type: Literal[
        "mouseMoved", "mousePressed", "mouseReleased", "mouseWheel", "keyDown", "keyUp", "text",
        "choose", "pick", "cancel", "files", "accept", "dismiss", "back", "reload",
        "http_login", "take", "give_back", "done",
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
    files: Annotated[list[ChosenFile], Field(max_length=100)] = []


class Hands:
    def __init__(self, shared: Shared, run: Callable[..., Awaitable[object]]) -> None:
        self._shared = shared
        self._run = run
        self._thawing: asyncio.Task[None] | None = None
        self._touched = asyncio.Event()
        self._swallows_release = False

    async def do(self, pinned: str | None, gesture: Gesture, viewer: str | None) -> None:
        """A viewer that names itself is heard only while it has control."""
        shared, control = self._shared, self._shared.control
        control.renew(viewer)
        if gesture.type == "take" and viewer:
            # A checkpoint's link stops working when that ends, and could give nothing back.
            is_asked = shared.waits_for_person
            control.take(viewer, lambda: shared.waits_for_person or not is_asked)
        elif gesture.type in ("give_back", "done"):
            control.give_back(viewer)
            if gesture.type == "done" and shared.handover:
                shared.handover.finished = True
        elif viewer in (None, control.holder):
            tab = watched_tab(shared, pinned)
            if tab and pinned in (None, "", tab.id):  # Keys for a closed tab go to no other.
                await self._thaw()
                await self._do(tab, gesture)

    async def _thaw(self) -> None:
        self._touched.set()
        if not self._thawing or self._thawing.done():
            self._thawing = asyncio.create_task(self._run_while_touched())
            await asyncio.sleep(0)

    async def _run_while_touched(self) -> None:
        async with self._shared.execution.running():
            with contextlib.suppress(TimeoutError):
                while await asyncio.wait_for(self._touched.wait(), _SECONDS_THAWED):
                    self._touched.clear()

    async def _do(self, tab: Tab, gesture: Gesture) -> None:
        """The person is told if a command fails. Lost input shows in the picture."""
        at_once = {"tab_id": tab.id, "settle": False}
        if gesture.type in ("back", "reload"):
            await self._run(f"browser_{gesture.type}", **at_once)
        elif gesture.type == "http_login":
            user, _, password = gesture.text.partition(":")
            self._shared.secrets.typed_by_person(password, replaces=False)
            await self._run(
                "set_http_credentials",
                origin=tab.main.origin,
                username=user,
                password=password,
                tab_id=tab.id,
            )
            await self._run("browser_reload", **at_once)
        elif gesture.type == "files":
            files = [each.model_dump() for each in gesture.files]
            await self._run("handle_file_chooser", content_files=files, cancel=not files, **at_once)
        elif gesture.type == "choose":
            if found := await open_picker(tab):
                tab.prompts.open_select = found[0]
            await self._run("handle_select", indices=[gesture.count], **at_once)
        else:
            with contextlib.suppress(BrowserError, CdpError, Moved, TimeoutError):
                await asyncio.wait_for(self._send(tab, gesture), _SECONDS_PER_GESTURE)

    async def _close_picker(self, tab: Tab, value: str | None = None) -> bool:
        if found := await open_picker(tab):
            tab.prompts.open_select = None
            await keyboard.press(tab, keyboard.key_named("Escape"))
            if value is not None:
                await found[0].agent.setValue(value)
        return bool(found)

    async def _send(self, tab: Tab, gesture: Gesture) -> None:
        kind = gesture.type
        if kind in ("accept", "dismiss"):
            answer = {"accept": kind == "accept", "promptText": gesture.text}
            await tab.session.send_anyway("Page.handleJavaScriptDialog", answer)
        elif kind in ("pick", "cancel"):
            await self._close_picker(tab, gesture.text if kind == "pick" else None)
        elif kind == "text":
            await tab.session.send_raw("Input.insertText", {"text": gesture.text})
        elif kind in ("keyDown", "keyUp"):
            edits = keyboard.editing_commands(gesture.key, gesture.modifiers, tab.browser.is_mac)
            event = gesture.model_dump(include={"type", "key", "code", "text", "modifiers"})
            event |= {"windowsVirtualKeyCode": gesture.count}
            await tab.session.send_raw(
                "Input.dispatchKeyEvent", event | {"commands": edits * (kind == "keyDown")}
            )
        elif kind.startswith("mouse"):
            await self._point(tab, gesture)

    async def _point(self, tab: Tab, gesture: Gesture) -> None:
        # As on a desktop, a click beside an open pop-up only closes that.
        if gesture.type == "mousePressed":
            self._swallows_release = await self._close_picker(tab)
        if self._swallows_release and gesture.type in ("mousePressed", "mouseReleased"):
            return
        await mouse.send(
            tab,
            gesture.type,
            mouse.Aim(gesture.x, gesture.y),
            button=gesture.button,
            clickCount=gesture.count,
            modifiers=gesture.modifiers,
            deltaX=gesture.dx,
            deltaY=gesture.dy,
        )
