"""Pictures of the page, one pixel for each CSS pixel."""

import asyncio
import base64
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from tabkernel_bridge.browser.frames import Element, Frame, if_possible, patience
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.page.locate import Obstacle, keep_trying, locate, selector_for
from tabkernel_bridge.scripts.shapes import Point

Markup = Literal["clickable", "typeable", "scrollable", "grid", "selected"]
Format = Literal["png", "jpeg", "webp"]

TALLEST = 16_000
_FORMATS: dict[str, Format] = {".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}


async def _corners(tab: Tab, element: Element) -> list[Point]:
    if not (corners := await element.agent.box("nearest")):
        raise Obstacle("not visible")
    if await element.agent.isCutByPane():
        tab.warn("The picture has only the part that its pane shows. Scroll, or use set_viewport.")
    return await element.frame.to_viewport(corners)


async def _marks(frame: Frame, kinds: list[Markup], beyond_viewport: bool) -> list[Params]:
    document = frame.current()
    marks = await document.agent.marks([*kinds], beyond_viewport and not frame.parent)
    points = await frame.to_viewport([point for mark in marks for point in mark["corners"]])
    return [
        {
            "kind": mark["kind"],
            "ref": document.ref(mark["handle"]),
            "corners": points[2 * n : 2 * n + 2],
        }
        for n, mark in enumerate(marks)
    ]


async def capture(
    call: Call, target: Target | None, full_page: bool, format: Format
) -> tuple[Params, tuple[float, float], bool]:
    """The picture, its corner in the viewport, and whether it reaches beyond the viewport."""
    tab = call.tab
    corners = None
    if target is not None:
        corners = await locate(call, await selector_for(call, target), partial(_corners, tab))
    view = await keep_trying(call, lambda: tab.main.current().agent.viewport())
    x, y, width, height = view["x"], view["y"], view["width"], view["height"]
    if corners:
        x, y = max(x + corners[0]["x"], 0), max(y + corners[0]["y"], 0)
        width, height = corners[1]["x"] - corners[0]["x"], corners[1]["y"] - corners[0]["y"]
    elif full_page:
        size = (await tab.session.send.Page.getLayoutMetrics())["cssContentSize"]
        x, y, width, height = 0, 0, size["width"], size["height"]
    if height > TALLEST:
        tab.warn(f"The picture shows the first {TALLEST} of {height:.0f} pixels.")
    width, height = max(round(min(width, TALLEST)), 1), max(round(min(height, TALLEST)), 1)
    beyond = width > view["width"] or height > view["height"]
    clip = {"x": x, "y": y, "width": width, "height": height, "scale": 1 / view["scale"]}
    request: Params = {"format": format, "optimizeForSpeed": True, "captureBeyondViewport": beyond}
    if corners or full_page or view["scale"] != 1:
        request["clip"] = clip
    async with call.browser.front:
        data = await tab.capture(request)
    picture = {"data": data, "format": format, "width": width, "height": height}
    return picture, (x - view["x"], y - view["y"]), beyond


@command(
    "take_screenshot",
    effect="none",
    smart="screenshot",
    returns="image",
    timeout=15_000,
    keywords="picture image photo capture see look visual png save",
    example="smart.screenshot(full_page=True)",
)
async def screenshot(
    call: Call,
    target: Target | None = None,
    full_page: bool = False,
    markup: bool | Markup | list[Markup] | None = None,
    path: str | None = None,
    format: Format | None = None,
    cursor: bool = False,
) -> Params:
    """Take a picture of the viewport, the full page or one element, and show it in the reply.

    `path` saves it in the workspace instead. `markup` draws boxes labelled by ref around what is
    "clickable", "typeable", "scrollable" or "selected", or a "grid" of coordinates. `cursor` draws
    the pointer.
    """
    tab = call.tab
    format = format or _FORMATS.get(Path(path or "").suffix.lower(), "png")
    file = await call.file_to_write(path, "", f"screenshot.{format}") if path else None
    picture, corner, beyond = await capture(call, target, full_page, format)
    if markup or cursor:
        every = [kind for kind in get_args(Markup) if kind != "grid"]
        kinds = every if markup is True else [markup] if isinstance(markup, str) else markup or []
        found = await asyncio.gather(
            *(if_possible(_marks(f, kinds, beyond), patience(f)) for f in tab.main.walk() if kinds)
        )
        from tabkernel_bridge.page.markup import draw  # Pillow is slow to import.

        marks = [mark for each in found for mark in each or ()]
        pointer = tab.input.pointer if cursor else None
        picture["data"] = draw(picture["data"], marks, corner, "grid" in kinds, pointer)
    if file:
        call.shared.recorder.leave_out("take_screenshot")
        write_atomically(file, base64.b64decode(picture["data"]))
    return picture | {"path": file and str(file)}
