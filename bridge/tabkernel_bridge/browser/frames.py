"""Frames, their documents, and calls to the agent script in them."""

import asyncio
import bisect
import json
import os
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeVar

from tabkernel_bridge.chromium.connection import CdpError, CdpSession, Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.scripts import on_demand
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.scripts.protocol import DocumentMethods, ElementMethods
from tabkernel_bridge.scripts.shapes import Count, Point

WORLD = f"tabkernel-{os.urandom(4).hex()}"  # Two sessions may share a tab of a person's.
_CALL = "(method, args) => agent.call(method, args)"
_CONTEXT_GONE = re.compile(
    r"context|navigated or closed|CdpSession with given id|No frame|Frame with|node with given|"
    r"Promise was collected|Not attached to an active page|Could not find (node|object)",
    re.IGNORECASE,
)

T = TypeVar("T")
_Told = Literal["begin", "adopt", "disown", "doze", "end", "thaw"]


class Moved(Exception):
    """The page moved on under a call: the element left it, or the document was replaced."""


@dataclass
class Numbering:
    """Refs and tab ids last for a whole session, so an old one never names something new."""

    refs: int = 0
    tabs: int = 0


class _Asking:
    """Turns `agent.method(...)` into a call of the page script."""

    def __init__(self, send: Callable[..., Any], *first: object) -> None:
        self._send, self._first = send, first

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._send, method, *self._first)


def asking(document: "Document", *first: object) -> Any:
    """The caller says which protocol that gives, by what it passes first."""
    return _Asking(document.call, *first)


class Document:
    def __init__(self, session: CdpSession, context: Params, numbering: Numbering) -> None:
        self.session = session
        self.context_id: int = context["id"]
        self.unique_id: str = context["uniqueId"]
        self.owners: dict[str, int] = {}
        self.searched_for_roots = False
        self.frameworks: list[str] = []
        self.has_node_ids = False
        self.answered: tuple[tuple[Any, ...], Any] | None = (
            None  # Ahead, and only for the next call.
        )
        self.agent: DocumentMethods = asking(self)
        self.is_dozing = False  # It is watched all the time, and says when anything happens in it.
        self.misses: dict[str, Count] = {}  # The searches that have found nothing since.
        self._numbering = numbering
        # The agent counts its handles from 1. Runs of them map to runs of refs.
        self._first_handles: list[int] = []
        self._first_refs: list[int] = []
        self._handles_mapped = 0

    def ref(self, handle: int) -> str:
        if handle > self._handles_mapped:
            first_handle, first_ref = self._handles_mapped + 1, self._numbering.refs + 1
            if not self._first_refs or self._ref_number(first_handle) != first_ref:
                self._first_handles.append(first_handle)
                self._first_refs.append(first_ref)
            self._numbering.refs += handle - self._handles_mapped
            self._handles_mapped = handle
        return f"e{self._ref_number(handle)}"

    def handle(self, ref: int) -> int | None:
        run = bisect.bisect_right(self._first_refs, ref) - 1
        handle = self._first_handles[run] + ref - self._first_refs[run] if run >= 0 else 0
        return (
            handle
            if 0 < handle <= self._handles_mapped and self._ref_number(handle) == ref
            else None
        )

    def _ref_number(self, handle: int) -> int:
        run = bisect.bisect_right(self._first_handles, handle) - 1
        return self._first_refs[run] + handle - self._first_handles[run]

    async def call(self, method: str, *args: Any) -> Any:
        answered, self.answered = self.answered, None
        self.is_dozing &= method == "count" and not args[1]
        if answered and answered[0] == (method, *args):
            return answered[1]
        result = json.loads((await self.run(_CALL, method, json.dumps(args)))["value"])
        if "lacks" in result:
            await self.run(on_demand())
            result = json.loads((await self.run(_CALL, method, json.dumps(args)))["value"])
        if "detached" in result:
            raise Moved
        if "refused" in result:
            raise BrowserError("invalid_argument", result["refused"], "Check the arguments.")
        if "invalid" in result:
            raise BrowserError(
                "invalid_argument",
                f"The selector {result['invalid']}.",
                "Use CSS, text=Sign in, role=button[name='Save'], label=Email or ref=e12.",
            )
        return result.get("value")

    async def run(self, function: str, *args: Any) -> Params:
        return await self._call_function(function, [{"value": each} for each in args])

    async def run_on_node(self, function: str, backend_node_id: int) -> Any:
        node = {"backendNodeId": backend_node_id, "executionContextId": self.context_id}
        remote = {"objectId": (await self.send("DOM.resolveNode", node))["object"]["objectId"]}
        try:
            return (await self._call_function(function, [remote])).get("value")
        finally:
            self.session.post("Runtime.releaseObject", remote)

    def post(self, method: _Told, *args: str) -> None:
        """Without waiting for the answer."""
        self.is_dozing = method == "doze"
        self.misses.clear()
        call = {
            "functionDeclaration": "(method, args) => void agent.call(method, args)",
            "arguments": [{"value": method}, {"value": json.dumps(args)}],
            "uniqueContextId": self.unique_id,
        }
        self.session.post("Runtime.callFunctionOn", call)

    async def send(self, method: str, params: Params) -> Params:
        return await unless_moved(self.session.send_raw(method, params))

    async def _call_function(self, function: str, arguments: list[Params]) -> Params:
        call = {"functionDeclaration": function, "arguments": arguments, "awaitPromise": True}
        answer = await self.send(
            "Runtime.callFunctionOn", call | {"uniqueContextId": self.unique_id}
        )
        if "exceptionDetails" in answer:
            raise BrowserError(
                "action_error",
                f"tabkernel's page script failed: {exception_text(answer['exceptionDetails'])}",
                "Try smart.evaluate for this step, and please report the fault.",
            )
        result: Params = answer["result"]
        return result


@dataclass
class Navigation:
    url: str
    started: bool
    at: float = field(default_factory=time.monotonic)

    def is_live(self) -> bool:
        """A page may ask for a navigation that never starts, and no event says so."""
        return self.started or time.monotonic() - self.at < WAIT.navigation_start


class Frame:
    def __init__(self, frame_id: str, parent: "Frame | None", session: CdpSession) -> None:
        self.id = frame_id
        self.parent = parent
        self.session = session
        self.children: list[Frame] = []
        self.name = ""
        self.url = ""
        self.origin = ""
        self.document: Document | None = None
        self.page_context: str | None = None
        self.navigation: Navigation | None = None
        self.arrival: Navigation | None = None  # From a commit until its document exists.

    def walk(self) -> Iterator["Frame"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self) -> Iterator["Frame"]:
        """This frame, and each that holds it."""
        yield self
        if self.parent:
            yield from self.parent.lineage()

    def current(self) -> Document:
        if not self.document:
            raise Moved
        return self.document

    async def owner(self) -> "Element":
        """The frame's element in its parent."""
        assert self.parent
        document = self.parent.current()
        if self.id not in document.owners:
            node = await document.send("DOM.getFrameOwner", {"frameId": self.id})
            handle = await document.run_on_node("(e) => agent.handleOf(e)", node["backendNodeId"])
            document.owners[self.id] = handle
        return Element(self.parent, document, document.owners[self.id])

    async def to_viewport(self, points: list[Point]) -> list[Point]:
        """Where this frame's points lie in the tab."""
        if not self.parent:
            return points
        return await self.parent.to_viewport(await (await self.owner()).agent.outOfFrame(points))

    async def child_owners(self) -> dict[int, "Frame"]:
        """The child frames that have a document, by the handle of their element."""
        children = [child for child in self.children if child.document]
        known = self.document.owners if self.document else {}
        if all(child.id in known for child in children):
            return {known[child.id]: child for child in children}
        owners = await asyncio.gather(*(if_possible(child.owner()) for child in children))
        return {owner.handle: child for owner, child in zip(owners, children, strict=True) if owner}


@dataclass(frozen=True)
class Element:
    frame: Frame
    document: Document
    handle: int

    @property
    def ref(self) -> str:
        return self.document.ref(self.handle)

    def sibling(self, handle: int) -> "Element":
        """Another element of the same document."""
        return Element(self.frame, self.document, handle)

    @property
    def agent(self) -> ElementMethods:
        methods: ElementMethods = asking(self.document, self.handle)
        return methods

    async def backend_node_id(self) -> int:
        await self.agent.isRendered()  # Raises Moved if it has left the page.
        found = await self.document.run("(handle) => agent.elementOf(handle)", self.handle)
        remote = {"objectId": found["objectId"]}
        try:
            return int(
                (await self.document.send("DOM.describeNode", remote))["node"]["backendNodeId"]
            )
        finally:
            self.document.session.post("Runtime.releaseObject", remote)

    async def node_id(self) -> int:
        """What the CSS and Overlay domains know it by."""
        document = self.document
        if not document.has_node_ids:  # Asking again would void the ids, and forced states too.
            await document.send("DOM.getDocument", {"depth": 0})
            await document.send("CSS.enable", {})
            document.has_node_ids = True
        wanted = {"backendNodeIds": [await self.backend_node_id()]}
        return int(
            (await document.send("DOM.pushNodesByBackendIdsToFrontend", wanted))["nodeIds"][0]
        )


async def unless_moved(call: Awaitable[T]) -> T:
    try:
        return await call
    except CdpError as error:
        if _CONTEXT_GONE.search(str(error)):
            raise Moved from None
        raise


async def if_possible(work: Awaitable[T], seconds: float | None = None) -> T | None:
    """For a frame beside the main one, which may go away or hang without spoiling the call."""
    try:
        async with asyncio.timeout(seconds):
            return await work
    except (Moved, TimeoutError):
        return None


def patience(frame: Frame) -> float | None:
    """How long to wait for a frame. One in another process can hang by itself."""
    if not frame.parent:
        return None
    return WAIT.other_frame if frame.session is not frame.parent.session else patience(frame.parent)


def exception_text(details: Params) -> str:
    thrown = details.get("exception", {})
    text = str(thrown.get("description") or thrown.get("value") or details["text"])
    return re.split(r"\n\s+at ", text)[0][:1000]
