"""Keeps a tab's frames, and what they are loading, in step with the browser's events."""

import time
from collections.abc import Callable
from functools import partial

from tabkernel_bridge.browser.frames import WORLD, Document, Frame, Navigation, Numbering
from tabkernel_bridge.chromium.connection import CdpSession, Params
from tabkernel_bridge.scripts.conventions import WAIT

_LOADED_SCHEMES = ("http:", "https:", "about:", "blob:")


def _address(frame: Params) -> str:
    return str(frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", ""))


class FrameTree:
    def __init__(
        self, main_id: str, session: CdpSession, numbering: Numbering, changed: Callable[[], None]
    ) -> None:
        self.main = Frame(main_id, None, session)
        self.by_id = {main_id: self.main}
        self.parsing = False
        self.loaded_at = 0.0
        # A page that began before our hooks may have requests open that only the browser knows of.
        self.unsure_until = 0.0
        self._numbering = numbering
        self._changed = changed
        session.on("Page.domContentEventFired", self._parsed)

    def follow(self, session: CdpSession) -> None:
        handlers: dict[str, Callable[[Params], None]] = {
            "Page.frameAttached": partial(self._attached, session),
            "Page.frameDetached": self._detached,
            "Page.frameNavigated": partial(self._navigated, session),
            "Page.navigatedWithinDocument": self._moved_within,
            "Page.frameRequestedNavigation": self._requested,
            "Page.frameStartedNavigating": self._started,
            "Page.frameStoppedLoading": self._stopped,
            "Runtime.executionContextCreated": partial(self._context_created, session),
            "Runtime.executionContextDestroyed": self._context_destroyed,
            "Runtime.executionContextsCleared": lambda _: self.forget_documents(session),
        }
        for event, handler in handlers.items():
            session.on(event, handler)

    def add(self, frame_id: str, parent_id: str | None, session: CdpSession) -> Frame:
        if frame_id not in self.by_id:
            parent = self.by_id.get(parent_id or "", self.main)
            self.by_id[frame_id] = Frame(frame_id, parent, session)
            parent.children.append(self.by_id[frame_id])
        return self.by_id[frame_id]

    def seed(self, session: CdpSession, tree: Params) -> None:
        """Take in the frames that were there before we came."""
        data = tree["frame"]
        frame = self.add(data["id"], data.get("parentId"), session)
        if not frame.url and data["url"].strip(":"):
            frame.name, frame.url = data.get("name", ""), _address(data)
            if frame.url != "about:blank":
                frame.navigation = None
            is_blank = frame.url == "about:blank"
            if frame is self.main and (self.unsure_until or not is_blank):
                self.parsing, self.loaded_at = not is_blank, time.monotonic()
                self.doubt()
                session.on(
                    "Page.lifecycleEvent", partial(self._reached, is_blank * data["loaderId"])
                )
                session.post("Page.setLifecycleEventsEnabled", {"enabled": True})  # Past ones too.
        for child in tree.get("childFrames", ()):
            self.seed(session, child)

    def doubt(self) -> None:
        self.unsure_until = time.monotonic() + WAIT.unwatched_pop_up

    def _reached(self, blank_loader: str, event: Params) -> None:
        if event["frameId"] != self.main.id or event["loaderId"] == blank_loader:
            return
        if event["name"] == "networkIdle":
            self.unsure_until = 0.0
        elif event["name"] == "DOMContentLoaded" and self.unsure_until:
            self._parsed(event)

    def end_navigation(self, frame_id: str) -> None:
        if frame := self.by_id.get(frame_id):
            frame.navigation = None
            self._changed()

    def forget_documents(self, session: CdpSession) -> None:
        for frame in self.by_id.values():
            if frame.document and frame.document.session is session:
                frame.document = frame.page_context = None

    def _attached(self, session: CdpSession, event: Params) -> None:
        self.add(event["frameId"], event["parentFrameId"], session)

    def _detached(self, event: Params) -> None:
        frame = self.by_id.get(event["frameId"])
        if frame and event["reason"] != "swap":  # A swap only moves it to another process.
            self._remove(frame)
            self._changed()

    def _remove(self, frame: Frame) -> None:
        for each in frame.walk():
            self.by_id.pop(each.id, None)
        if parent := frame.parent:
            parent.children.remove(frame)
            if parent.document:
                parent.document.owners.pop(frame.id, None)

    def _navigated(self, session: CdpSession, event: Params) -> None:
        data = event["frame"]
        frame = self.add(data["id"], data.get("parentId"), session)
        for child in list(frame.children):
            self._remove(child)
        frame.name = data.get("name", "")
        frame.url = _address(data)
        frame.arrival = None if frame.document else Navigation(frame.url, started=False)
        if frame is self.main:
            self.parsing = event["type"] == "Navigation"
            self.loaded_at = time.monotonic()
        self.end_navigation(frame.id)

    def _parsed(self, _: Params) -> None:
        self.parsing = False
        self.loaded_at = time.monotonic()
        self._changed()

    def _moved_within(self, event: Params) -> None:
        if frame := self.by_id.get(event["frameId"]):
            frame.url = event["url"]
            if frame.navigation and frame.navigation.url == frame.url:
                frame.navigation = None
            self._changed()

    def _requested(self, event: Params) -> None:
        frame = self.by_id.get(event["frameId"])
        here = event["disposition"] == "currentTab" and event["url"].startswith(_LOADED_SCHEMES)
        if frame and here:
            frame.navigation = Navigation(event["url"], started=False)
            self._changed()

    def _started(self, event: Params) -> None:
        if frame := self.by_id.get(event["frameId"]):
            frame.navigation = Navigation(event["url"], started=True)
            self._changed()

    def _stopped(self, event: Params) -> None:
        frame = self.by_id.get(event["frameId"])
        if frame is self.main:
            self.parsing = False
        if frame and frame.navigation and frame.navigation.started:
            self.end_navigation(frame.id)

    def _context_created(self, session: CdpSession, event: Params) -> None:
        context = event["context"]
        frame = self.by_id.get(context.get("auxData", {}).get("frameId"))
        if not frame:
            return
        frame.session = session
        if context["name"] == WORLD:
            frame.document, frame.arrival = Document(session, context, self._numbering), None
        elif context["auxData"]["isDefault"]:
            frame.page_context, frame.origin = context["uniqueId"], context["origin"]
        self._changed()

    def _context_destroyed(self, event: Params) -> None:
        gone = event["executionContextUniqueId"]
        for frame in self.by_id.values():
            if frame.document and frame.document.unique_id == gone:
                frame.document = None
            if frame.page_context == gone:
                frame.page_context = None
