"""Hands files to a file input or a drop zone, and checks that the page took them."""

import asyncio
import base64
import mimetypes
from pathlib import Path

from tabkernel_bridge.browser.frames import Document, Element, Moved, if_possible
from tabkernel_bridge.browser.tab_state import FileChooser
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page import mouse
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.page.locate import Obstacle
from tabkernel_bridge.scripts.shapes import FileContent

_COPY = 1
_MOST_SENT_MB = 50
# Reading a file is work that settling does not follow.
_SECONDS_TO_READ_FILE = 0.05
_CANCEL = "(input) => void input.dispatchEvent(new Event('cancel', {bubbles: true}))"


async def _run_on_input(call: Call, chooser: FileChooser, function: str) -> Document | None:
    frame = call.tab.frames.by_id.get(chooser.frame_id)
    if document := frame.document if frame else None:
        await if_possible(document.run_on_node(function, chooser.backend_node_id))
    return document


async def _settle_and_check(
    call: Call, action: Action, document: Document | None, paths: list[str], dropped: bool
) -> None:
    await asyncio.sleep(_SECONDS_TO_READ_FILE if call.settle else 0)
    await action.settle()
    if not document or not (result := await if_possible(document.agent.uploadResult())):
        return  # The upload led to another page.
    if result["unfit"]:
        unfit, accept = ", ".join(result["unfit"]), result["accept"][:200]
        call.tab.warn(f"The field accepts {accept!r}, which {unfit} does not fit.")
    if result["reacted"] or not call.settle:
        return
    if dropped:
        call.tab.warn("The files were dropped, but the page showed no reaction.")
    elif len(result["held"]) != len(paths):
        given = ", ".join(Path(path).name for path in paths)
        held = ", ".join(result["held"]) or "no file"
        call.tab.warn(f"The field holds {held}, not {given}, and the page showed no reaction.")


async def _contents(call: Call, paths: list[str]) -> list[FileContent] | None:
    """None if the browser can open the files itself."""
    files = [*map(Path, paths)]
    if all([await call.browser.can_open(each) for each in files]):
        return None
    if sum(each.stat().st_size for each in files) > _MOST_SENT_MB << 20:
        raise BrowserError(
            "invalid_argument",
            f"A browser on another machine can be given {_MOST_SENT_MB} MB of files at a time.",
            "Upload smaller files, or use a browser on this machine.",
        )
    return [
        {
            "name": each.name,
            "type": mimetypes.guess_type(each)[0] or "",
            "base64": base64.b64encode(each.read_bytes()).decode(),
        }
        for each in files
    ]


def _readable(call: Call, paths: list[str]) -> list[str]:
    chromium = call.browser.chromium
    return [str(chromium.readable(Path(each))) for each in paths] if chromium else paths


async def give_files(call: Call, action: Action, chooser: FileChooser, paths: list[str]) -> None:
    if len(paths) > 1 and not chooser.multiple:
        raise BrowserError("invalid_argument", "This field takes one file.", "Pass a single path.")
    contents = await _contents(call, paths)
    await action.begin()
    document = await _run_on_input(call, chooser, "(input) => void agent.watchUpload(input)")
    if contents and document:
        await document.agent.chooseFiles(contents)
    else:
        given = {"backendNodeId": chooser.backend_node_id, "files": _readable(call, paths)}
        await chooser.session.send_raw("DOM.setFileInputFiles", given)
    await _settle_and_check(call, action, document, paths, dropped=False)


async def cancel_chooser(call: Call, action: Action, chooser: FileChooser) -> None:
    """The browser does not tell the page, which may be waiting for an answer."""
    await action.begin()
    await _run_on_input(call, chooser, _CANCEL)
    await action.settle()


async def drop_files(call: Call, zone: Element, paths: list[str]) -> bool:
    """Drag files onto an element as from a file manager. False if it does not take them."""
    try:
        at = await mouse.aim_at(zone)
    except (Obstacle, Moved):
        return False

    contents = await _contents(call, paths)
    data = {"items": [], "files": _readable(call, paths), "dragOperationsMask": _COPY}

    async def send(kind: str) -> None:
        if contents:
            await zone.document.agent.dragFiles(kind, contents if kind == "dragEnter" else [])
        else:
            event = {"type": kind, "x": at.x, "y": at.y, "data": data}
            await call.tab.session.send_raw("Input.dispatchDragEvent", event)

    is_taken = False
    async with Action(call) as action:
        await action.begin(zone.frame)
        await zone.agent.watchDropZone()
        for kind in ("dragEnter", "dragOver", "dragOver"):  # A page may first lay a zone over it.
            await send(kind)
            await zone.document.agent.nextFrames()
        is_taken = await zone.document.agent.takesDrop()
        await send("drop" if is_taken else "dragCancel")
        if is_taken:
            await _settle_and_check(call, action, zone.document, paths, dropped=True)
        else:
            await zone.document.agent.uploadResult()
            action.skip_settling()
    call.outcomes.append(action.outcome)
    return is_taken
