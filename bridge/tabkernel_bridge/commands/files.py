"""Uploads and downloads."""

import contextlib
import os
from pathlib import Path
from typing import Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict

from tabkernel_bridge.browser.frames import Element
from tabkernel_bridge.browser.tab_state import FileChooser
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.atomic import write_atomically
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Target, command
from tabkernel_bridge.macros.parts import click, confirm, ref
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.asking import element_for
from tabkernel_bridge.page.locate import locate, selector_for
from tabkernel_bridge.page.uploads import cancel_chooser, drop_files, give_files


class ContentFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    filename: str
    data: Base64Bytes


def _uploadable(call: Call, files: str | list[str]) -> list[str]:
    return [
        str(call.browser.files.to_upload(f)) for f in ([files] if isinstance(files, str) else files)
    ]


def _written(call: Call, contents: list[ContentFile]) -> list[str]:
    paths = []
    for content in contents:
        # In a folder of its own, since the site sees its name.
        path = call.browser.files.reserve(f"uploads/{os.urandom(6).hex()}", content.filename)
        write_atomically(path, content.data)
        paths.append(str(path))
    return paths


@command(
    "browser_file_upload",
    variables=("files",),
    acts=True,
    keywords="attach attachment document image send choose",
    example="""
        with open("note.txt", "w") as file:
            file.write("Hello")
        bridge.send("browser_file_upload", selector="input[type=file]", files=["note.txt"])
    """,
)
async def file_upload(
    call: Call,
    target: Target,
    files: str | list[str],
    content_files: list[ContentFile] | None = None,
) -> Outcome:
    """Give files to a file input, visible or not. They are as for `handle_file_chooser`."""
    paths = _uploadable(call, files) + _written(call, content_files or [])

    async def file_input(element: Element) -> tuple[Element, bool]:
        if not (found := await element.agent.fileInput()):
            raise BrowserError(
                "element_not_actionable",
                f"{target!r} is not a file input.",
                'Click it, then call bridge.send("handle_file_chooser", files=[...]).',
            )
        return element.sibling(found["handle"]), found["multiple"]

    async with Action(call) as action:
        field, multiple = await locate(call, await selector_for(call, target), file_input)
        node = await field.backend_node_id()
        chooser = FileChooser(field.document.session, node, multiple, field.frame.id)
        await give_files(call, action, chooser, paths)
    return action.outcome


@command(
    "handle_file_chooser",
    variables=("files",),
    acts=True,
    keywords="upload picker answer",
    example="""
        smart.click("input[type=file]")
        bridge.send("handle_file_chooser", content_files=[{"filename": "a.txt", "data": "SGk="}])
    """,
)
async def handle_file_chooser(
    call: Call,
    files: str | list[str] | None = None,
    content_files: list[ContentFile] | None = None,
    cancel: bool = False,
) -> Outcome:
    """Answer a `file_chooser` event with workspace files, or with `filename` and base64 `data`."""
    if not (chooser := call.tab.prompts.file_chooser):
        raise BrowserError(
            "invalid_argument", "No file chooser is open.", "Click the upload button first."
        )
    paths = _uploadable(call, files or []) + _written(call, content_files or [])
    if not paths and not cancel:
        raise BrowserError("invalid_argument", "No file was given.", "Pass files, or cancel=True.")
    async with Action(call) as action:
        if cancel:
            await cancel_chooser(call, action, chooser)
        else:
            await give_files(call, action, chooser, paths)
        call.tab.prompts.file_chooser = (
            None if call.tab.prompts.file_chooser is chooser else call.tab.prompts.file_chooser
        )
    return action.outcome


@command(
    "list_downloads",
    effect="none",
    needs="browser",
    keywords="downloaded files saved export",
    example='bridge.send("list_downloads")',
)
async def list_downloads(
    call: Call, state: Literal["in_progress", "completed", "canceled", "failed"] | None = None
) -> list[Params]:
    """List downloads with `id`, `filename`, `state`, `bytes` and their `path` in the workspace."""
    downloads = call.browser.downloads.by_id.values()
    return [each.data for each in downloads if state in (None, each.data["state"])]


@command(
    "get_download",
    effect="none",
    needs="browser",
    keywords="progress path",
    example="""
        for download in bridge.send("list_downloads"):
            print(bridge.send("get_download", download_id=download["id"]))
    """,
)
async def get_download(call: Call, download_id: str) -> Params:
    """Return one download's present state."""
    if not (download := call.browser.downloads.by_id.get(download_id)):
        message = f"There is no download {download_id[:60]!r}."
        raise BrowserError(
            "invalid_argument",
            message,
            'bridge.send("list_downloads") lists them.',
            missing="download",
        )
    return download.data


@command(
    "cancel_download",
    shapes_run=True,
    effect="destroys",
    needs="browser",
    keywords="stop abort",
    example="""
        for download in bridge.send("list_downloads", state="in_progress"):
            bridge.send("cancel_download", download_id=download["id"])
    """,
)
async def cancel_download(call: Call, download_id: str) -> Params:
    """Stop a download that is in progress."""
    data = await get_download(call, download_id)
    await call.browser.downloads.cancel(download_id)
    await call.browser.until(lambda: data["state"] != "in_progress")
    return data


async def _click_or_drop(call: Call, element: Element, paths: list[str]) -> None:
    tab = call.tab
    tab.prompts.file_chooser = None
    is_button = await element.agent.isButton()
    await click(call, element)

    async def opened() -> bool:
        return tab.prompts.file_chooser is not None or tab.dialog is not None or tab.closed

    # A button may open its chooser late. Anything else is more likely a drop zone.
    if is_button:
        with contextlib.suppress(BrowserError):
            await confirm(call, opened, "", "")
    if not await opened():
        call.deadline.restart()
        if await drop_files(call, element, paths):
            return
        remedy = "Target input[type=file], even if it is hidden."
        message = "The click opened no file chooser, and the element takes no dropped files"
        if is_button:
            raise BrowserError("action_error", f"{message}.", remedy)
        await confirm(call, opened, message, remedy)
    await call.step("handle_file_chooser", paths)


@command(
    "file_upload",
    smart="file_upload",
    acts=True,
    variables=("path",),
    keywords="attach attachment document image dropzone button",
    example="""
        with open("note.txt", "w") as file:
            file.write("Hello")
        smart.file_upload("input[type=file]", "note.txt")["uploaded"]
    """,
)
async def upload(
    call: Call, target: Target, path: str | list[str], wait_for: str | None = None
) -> Outcome:
    """Upload from the workspace to a file input, button or drop zone; then await `wait_for`."""
    paths = _uploadable(call, path)
    element = await element_for(call, target)
    if await element.agent.fileInput():
        await call.step("browser_file_upload", ref(element), paths)
    else:
        await _click_or_drop(call, element, paths)
    if wait_for:
        await call.step("wait_for_selector", wait_for)
    names = [Path(each).name for each in paths]
    return call.joined(uploaded=names[0] if isinstance(path, str) else names)
