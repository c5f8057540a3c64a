"""Records a person at work in a visible browser."""

import asyncio
import contextlib
import itertools
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from tabkernel_bridge.browser.base import Browser
from tabkernel_bridge.browser.frames import if_possible
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.changes import Changes
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.page.changes import change_from
from tabkernel_bridge.policy.addresses import is_page_address
from tabkernel_bridge.recording.evidence import told_by
from tabkernel_bridge.recording.recorder import Recorder, StepData
from tabkernel_bridge.scripts.shapes import Change

_LOOK_SECONDS = 0.2


async def demonstrate(
    shared: Shared, begin: Callable[[], Awaitable[None]], stop: asyncio.Event
) -> None:
    """Record a person in a new browser, which `begin` opens, until it closes or `stop` is set."""
    browsers, demonstration = shared.browsers, Demonstration(shared.recorder)
    await browsers.close()
    browsers.setting = replace(browsers.setting, on_persons_tab=demonstration.follow)
    await begin()
    await demonstration.watch(await browsers.started_browser(), stop)


class Demonstration:
    """Turns the input that the page scripts report into recorded steps."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._last: tuple[Tab, StepData] | None = None
        self._asked_for: set[str] = set()

    def follow(self, tab: Tab) -> None:
        tab.on_person = partial(self._person_acted, tab)
        tab.session.on("Page.javascriptDialogClosed", partial(self._dialog_answered, tab))
        tab.session.on("Page.frameRequestedNavigation", lambda e: self._asked_for.add(e["url"]))
        tab.session.on("Page.frameStartedNavigating", partial(self._navigating, tab))

    async def watch(self, browser: Browser, stop: asyncio.Event) -> None:
        """Keep the last step's outcome fresh, since the window may be closed at any moment."""
        while browser.alive and browser.tabs:
            stopping = stop.is_set()
            if self._last and (document := self._last[0].main.document):
                last = self._last
                with contextlib.suppress(BrowserError):
                    report = await if_possible(document.agent.report(), _LOOK_SECONDS * 5)
                    if report and last is self._last:
                        self._observe(report["changes"])
            if stopping:
                return
            await asyncio.sleep(_LOOK_SECONDS)

    def _observe(self, changes: list[Change] | None) -> None:
        if not self._last:
            return
        tab, step = self._last
        step["url"] = tab.url
        step["events"] = [*step.get("events", ()), *tab.notices.take().events]
        if changes is not None:
            step |= told_by(Changes.of(change_from(each, lambda _: "") for each in changes))

    def _add(self, tab: Tab, command: str, args: Params, targets: Params | None = None) -> None:
        self._observe(None)
        self._last = tab, self._recorder.add(command, args, targets or {}, tab, tab.url)

    def _person_acted(self, tab: Tab, payload: str, in_main_frame: bool) -> None:
        action = json.loads(payload)
        if in_main_frame and self._last and self._last[0] is tab:
            self._observe(action["changes_before"])
        for target in action["targets"].values():
            target["locators"] = target["locators"] or [*filter(None, [target["position"]])]
        for step in itertools.islice(reversed(self._recorder.steps), action.get("replaces", 0)):
            step["error"] = "replaced"  # By one step for the whole drag or widget.
        self._add(tab, action["command"], action["args"], action["targets"])

    def _dialog_answered(self, tab: Tab, event: Params) -> None:
        text = {"prompt_text": event["userInput"]} if event["userInput"] else {}
        self._add(tab, "handle_dialog", {"accept": event["result"], **text})

    def _navigating(self, tab: Tab, event: Params) -> None:
        """One that no page asked for came from the address bar or the browser's buttons."""
        by_page = event["url"] in self._asked_for or "SameDocument" in event["navigationType"]
        opening = tab.opener and not tab.main.url.startswith("http")
        self._asked_for.discard(event["url"])
        if event["frameId"] != tab.main.id or event["navigationType"] == "sameDocument":
            return
        if not (by_page or opening) and is_page_address(event["url"]):
            self._add(tab, "browser_navigate", {"url": event["url"]})
