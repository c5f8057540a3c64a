"""Holding the page against a saved picture."""

import asyncio
import base64
import math
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.commands.screenshots import capture
from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.page.locate import matches_of

_LARGEST_FILE = 32 << 20
_MOST_REGIONS = 10
_LARGEST_ANIMATION = 0.05  # Of the picture. Leaving out more could hide a real change.
_MARGIN = 2  # Around a mask, for the smoothing of its edge.


def _area(edges: list[float]) -> float:
    return (edges[2] - edges[0]) * (edges[3] - edges[1])


async def _saved_picture(call: Call, path: str) -> bytes:
    file = call.browser.files.to_save(path)
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise OSError(0, f"It is larger than {_LARGEST_FILE >> 20} MB")
        data = base64.b64encode(file.read_bytes()).decode()
        return base64.b64decode(await call.tab.main.current().agent.asPlainPng(data))
    except (OSError, BrowserError) as error:
        why = error.message if isinstance(error, BrowserError) else f"{error.strerror}."
        remedy = "Save one first with smart.screenshot(path=...), with the same target."
        message = f"The picture {path} cannot be read. {why}"
        raise BrowserError("invalid_argument", message, remedy) from None


async def _masked(call: Call, selector: str) -> list[list[float]]:
    boxes = []
    for matches in await matches_of(call, selector):
        for left, top, right, bottom in await matches.agent.edgesOfMatches():
            corners = await matches.frame.to_viewport(
                [{"x": left, "y": top}, {"x": right, "y": bottom}]
            )
            boxes.append([edge for each in corners for edge in (each["x"], each["y"])])
    if not boxes:
        call.tab.warn(f"The mask {selector!r} matches nothing that is visible.")
    return boxes


@command(
    "compare_screenshot",
    smart="compare_screenshot",
    effect="none",
    runs_page=True,
    shapes_run=True,
    timeout=30_000,
    keywords="visual regression diff baseline picture pixels changed same before after",
    example='smart.screenshot(path="before.png")\nsmart.compare_screenshot("before.png")["ratio"]',
)
async def compare_screenshot(
    call: Call,
    path: str,
    target: Target | None = None,
    mask: str | Annotated[Sequence[str], Field(max_length=100)] = (),
    full_page: bool = False,
) -> Params:
    """Compare the viewport, the full page or one element with a picture in the workspace.

    Returns the `ratio` of pixels that differ, the `regions` with their `elements`, and `diff_path`.
    The matches of the selectors in `mask` are left out, as are the caret, the smoothing of edges,
    and small elements that go on animating, which `animated` names.
    """
    from tabkernel_bridge.research.pixels import Box, compare  # Pillow is slow to import.

    document = call.tab.main.current()
    saved = await _saved_picture(call, path)
    await document.agent.comeToRest()
    picture, (x, y), _ = await capture(call, target, full_page, "png")
    restless = await document.agent.restlessParts()
    largest = _LARGEST_ANIMATION * picture["width"] * picture["height"]
    moving = [each for each in restless["moving"] if _area(each["edges"]) <= max(largest, 10_000)]
    if len(moving) < len(restless["moving"]):
        call.tab.warn("A large element is animating. It was compared, so it may count as changed.")
    masks = [each["edges"] for each in moving]
    for selector in [mask] if isinstance(mask, str) else mask:
        masks += await _masked(call, selector)

    def with_ref(found: Params) -> str:
        return f"{found['element']} [ref={document.ref(found['handle'])}]"

    def in_picture(edges: list[float]) -> Box:
        left, top = (math.floor(each) - _MARGIN for each in (edges[0] - x, edges[1] - y))
        return left, top, math.ceil(edges[2] - x) + _MARGIN, math.ceil(edges[3] - y) + _MARGIN

    boxes = ([*map(in_picture, each)] for each in (masks, restless["fields"]))
    found = await asyncio.to_thread(compare, saved, base64.b64decode(picture["data"]), *boxes)
    if found.sizes[0] != found.sizes[1]:
        sizes = [f"{width} by {height}" for width, height in found.sizes]
        call.tab.warn(
            f"The saved picture is {sizes[0]}, and the new one {sizes[1]}. Unless that is the "
            "change, use the same target, and the same set_viewport or emulate_device."
        )
    regions, file = found.regions[:_MOST_REGIONS], None
    named = await document.agent.elementsIn(
        [[a + x, b + y, c + x, d + y] for a, b, c, d in regions]
    )
    if found.pixels:
        name = f"{call.browser.files.to_save(path).stem}-diff.png"
        write_atomically(file := call.browser.files.reserve("differences", name), found.picture)
    return {
        "ratio": float(f"{found.ratio:.4g}"),
        "regions": [
            {"x": left, "y": top, "width": right - left, "height": bottom - top}
            | {"elements": [*map(with_ref, elements)]}
            for (left, top, right, bottom), elements in zip(regions, named, strict=True)
        ],
        **({"total_regions": len(found.regions)} if len(found.regions) > len(regions) else {}),
        "animated": [*dict.fromkeys(map(with_ref, moving))],
        "diff_path": file and str(file),
    }
