"""Enters a tab's writes in the session's log, and warns of those that fail."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import replace

from tabkernel_bridge.browser.tab_state import TabState
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.policy.addresses import same_site
from tabkernel_bridge.writes.content import Content
from tabkernel_bridge.writes.doubts import doubts_to_tell
from tabkernel_bridge.writes.log import Write

_RACE_SECONDS = 0.05


class TabWrites:
    def __init__(self, tab: TabState) -> None:
        self.owner = tab  # The tab whose writes these are. A scratch tab works for another.
        self.button = ""  # What the button that last submitted a form adds to it.
        self.caption = ""  # Of the button that the running command has pressed.
        self._expects_refusals = False

    def note_button(self, button: str, caption: str) -> None:
        """The browser may have told of the form's request first."""
        self.button, self.caption = button, caption or self.caption
        for write in self.owner.browser.writes.since(
            time.monotonic() - _RACE_SECONDS, [self.owner.id]
        ):
            if write.kind == "form":
                write.button, write.caption = write.button or button, write.caption or caption

    def log(self, method: str, url: str, content: Content, **known: object) -> Write:
        owner = self.owner
        tab_ids = (owner.id, *([owner.opener.id] if owner.opener else []))
        page = owner.url if owner.url.startswith("http") or not owner.opener else owner.opener.url
        cause = owner.browser.writes.cause
        if (
            cause.kind != "script"
            and not known.get("by_input")
            and owner.frames.loaded_at > cause.at
        ):
            cause = replace(cause, kind="load")
        facts: Params = {
            "cause": cause,
            "page": page,
            "button": self.button,
            "caption": self.caption if cause.kind == "press" or known.get("kind") == "form" else "",
            "step": owner.watch.step or (owner.opener.watch.step if owner.opener else ""),
            "operation": content.operation,
            "fields": content.fields,
            "is_same_site": same_site(url, page),
        }
        write = Write(tab_ids=tab_ids, method=method, url=url, **facts, **known)  # type: ignore[arg-type]
        return owner.browser.writes.add(write)

    @contextlib.contextmanager
    def expecting_refusals(self) -> Iterator[None]:
        self._expects_refusals = True
        try:
            yield
        finally:
            self._expects_refusals = False

    def warn_of_failures(self, writes: list[Write]) -> None:
        for doubt in doubts_to_tell(writes, self._expects_refusals):
            self.owner.warn(doubt)
