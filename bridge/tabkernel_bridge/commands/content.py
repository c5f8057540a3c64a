"""The page in other forms: HTML, Markdown, trees and PDF."""

import asyncio
import re
from typing import Annotated

from pydantic import Field

from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.chromium.streams import save_stream
from tabkernel_bridge.core.registry import Target, command, one_of
from tabkernel_bridge.page.asking import ask, ask_page

Depth = Annotated[int, Field(ge=1, le=40)]
_WHOLE_PAGE_MS = 30_000
_PAPER_INCHES = {
    "A3": (11.69, 16.54),
    "A4": (8.27, 11.69),
    "A5": (5.83, 8.27),
    "Letter": (8.5, 11),
    "Legal": (8.5, 14),
    "Tabloid": (11, 17),
}


@command(
    "get_html",
    reads=True,
    keywords="source markup outer code",
    example='bridge.send("get_html", selector="h1")',
)
async def get_html(call: Call, target: Target | None = None) -> str:
    """Return the present markup of an element or of the page."""
    return str(await ask(call, target, lambda agent, handle: agent.html(handle)))


@command(
    "get_markdown",
    reads=True,
    timeout=_WHOLE_PAGE_MS,
    keywords="article readable main content reader clean summarise convert",
    example='bridge.send("get_markdown")',
)
async def get_markdown(call: Call, target: Target | None = None) -> str:
    """Return the visible main content, or one element, as Markdown with whole links."""
    from tabkernel_bridge.research.markdown import as_markdown  # It is slow to import.

    found = await ask(call, target, lambda agent, handle: agent.readableHtml(handle))
    markdown = await asyncio.to_thread(as_markdown, found["html"], found["is_main"])
    missing = found["heading"] and not re.search("^# ", markdown, re.MULTILINE)
    return f"# {found['heading']}\n\n{markdown}" if missing and target is None else markdown


@command(
    "get_accessibility_tree",
    verbatim=True,
    effect="none",
    timeout=_WHOLE_PAGE_MS,
    keywords="a11y aria screen reader roles",
    example='bridge.send("get_accessibility_tree", depth=3)',
)
async def get_accessibility_tree(call: Call, depth: Depth = 10) -> Params:
    """Return the browser's own accessibility tree: `role`, `name`, `value` and `children`."""
    frame = call.tab.scope
    nodes = (await frame.session.send_raw("Accessibility.getFullAXTree", {"frameId": frame.id}))[
        "nodes"
    ]
    frame.session.post("Accessibility.disable")
    by_id = {node["nodeId"]: node for node in nodes}

    def shown_under(node: Params) -> list[Params]:
        found, pending = [], node.get("childIds", [])[::-1]
        while pending:
            child = by_id.get(pending.pop())
            if child and (
                child["ignored"] or child["role"]["value"] in ("generic", "InlineTextBox")
            ):
                pending += child.get("childIds", [])[::-1]
            elif child:
                found.append(child)
        return found

    def tree(node: Params, levels: int) -> Params:
        own = {key: node[key].get("value") for key in ("role", "name", "value") if key in node}
        children = shown_under(node)
        if children and levels == 1:
            return own | {"truncated": True}
        return own | {"children": [tree(child, levels - 1) for child in children]}

    return tree(nodes[0], depth)


@command(
    "get_dom_snapshot",
    verbatim=True,
    effect="none",
    timeout=_WHOLE_PAGE_MS,
    keywords="elements tags attributes nested json structure",
    example='bridge.send("get_dom_snapshot", max_depth=3)',
)
async def get_dom_snapshot(call: Call, max_depth: Depth = 10) -> Params:
    """Return the DOM and shadow roots as nested `tag`, `attributes`, `text` and `children`."""
    return dict(await ask_page(call, lambda agent: agent.domTree(max_depth)))


@command(
    "capture_page",
    effect="none",
    timeout=_WHOLE_PAGE_MS,
    keywords="overview summary headings links forms outline",
    example='bridge.send("capture_page")["headings"]',
)
async def capture_page(call: Call) -> Params:
    """Return the `url`, `title`, `headings`, `links`, `forms`, `counts` and some `text`."""
    return dict(await ask_page(call, lambda agent: agent.overview()))


@command(
    "print_to_pdf",
    recorded=True,
    timeout=60_000,
    keywords="save export document paper",
    example='bridge.send("print_to_pdf", path="page.pdf", format="A4")',
)
async def print_to_pdf(
    call: Call, path: str | None = None, format: str = "Letter", landscape: bool = False
) -> Params:
    """Print the page to a PDF in the workspace, on A3, A4, A5, Letter, Legal or Tabloid."""
    width, height = _PAPER_INCHES[one_of("format", format, _PAPER_INCHES)]
    file = await call.file_to_write(path, "exports", "page.pdf")
    paper = {"paperWidth": width, "paperHeight": height, "landscape": landscape}
    options = {"printBackground": True, "transferMode": "ReturnAsStream"}
    printed = await call.tab.session.send_raw("Page.printToPDF", paper | options)
    await save_stream(call.tab.session, printed["stream"], file)
    return {"path": str(file), "bytes": file.stat().st_size}
