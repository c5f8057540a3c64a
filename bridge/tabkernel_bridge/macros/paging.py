"""Walks through a list by its pages, its "load more" and its scrolling."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.macros.collected import Collected, Item, keys_of
from tabkernel_bridge.macros.parts import click
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.locate import Obstacle, keep_trying, matches_of
from tabkernel_bridge.page.search import FrameMatches
from tabkernel_bridge.page.walls import wall_of
from tabkernel_bridge.policy.addresses import is_login_address

# For a list that looks for the scroll position from a timer, which no action is seen to cause.
_SECONDS_AT_THE_END = 0.7


def failure_in(call: Call, outcome: Outcome) -> str | None:
    """Why the next records did not come, if it is not that there are none."""
    for event in outcome["events"]:
        if event["type"] == "http_error":
            data = event["data"]
            return f"{data['url'][:200]} gave {data['status'] or data['error']}."
    if not outcome["settled"]:
        return "The page was still loading."
    is_login = is_login_address(call.tab.url) and not is_login_address(call.page)
    return "The site asks for a login." if is_login else None


class Walk:
    """Iterate over `steps`, each of which adds to `collected`. Then `stopped` says why it ended."""

    def __init__(
        self, call: Call, selector: str, read: Callable[[], Awaitable[list[Item]]], is_table: bool
    ) -> None:
        self.stopped = ""
        self.pages = 1
        self.collected = Collected()
        self._call, self._selector, self._read, self._is_table = call, selector, read, is_table
        self._seen: set[int] = set()
        self._is_virtual = False
        self._has_scrolled = False
        self._loads_more: bool | None = None  # Known once a control has worked.

    async def steps(self, must_stop: Callable[[], str]) -> AsyncGenerator[None, None]:
        """`must_stop` names a limit that forbids asking for more."""
        await self._take_page()
        while True:
            yield
            grown = None if self.stopped else await self._scrolled_in()
            control = None if grown or self.stopped else await self._control()
            if not (grown or control or self.stopped):
                grown = await self._late_arrivals()
                control = None if grown or self.stopped else await self._control()
            self.stopped = self.stopped or (must_stop() if grown or control else "last_page")
            if self.stopped:
                return
            if grown:
                self.pages += not self._is_virtual
                self.collected.grow(grown, self._is_virtual)
            elif control:
                await self._go_on(control)

    def fail(self, why: str) -> None:
        self.stopped = "error"
        self._call.tab.warn(f"The list is not complete: it stops after page {self.pages}. {why}")

    async def _matches(self) -> FrameMatches | None:
        found = await matches_of(self._call, self._selector)
        return next((each for each in found if each.visible), None)

    async def _ask(self, method: str, *args: Any) -> Any:
        async def attempt() -> Any:
            return (matches := await self._matches()) and await matches.ask(method, *args)

        self._call.restart_clock()
        return await keep_trying(self._call, attempt)

    async def _control(self) -> Params | None:
        """A list keeps to one way. After "load more", page numbers lead to the same items."""
        control: Params | None = await self._ask("nextControlOf", self._loads_more)
        return control if control and not control["disabled"] else None

    async def _take_page(self) -> None:
        self._is_virtual = await self._ask("drawsPart", self._is_table)
        if self._is_virtual:
            await self._scroll("start")
        now = await self._read()
        self._seen.add(hash(tuple(keys_of(now))))
        if repeated := self.collected.overlap(now):
            # A lone value, such as a price, may well be the same by chance.
            are_records = isinstance(now[0].value, dict) and len(now[0].value) > self._is_table
            self._call.tab.warn(
                f"Page {self.pages} began with the last {repeated} of the page before, which were "
                f"kept {'once' if are_records else 'twice'}. The list may have changed meanwhile."
            )
            repeated *= are_records
        self.collected.turn_page(now, repeated)

    async def _scroll(self, where: str) -> Outcome | None:
        async with Action(self._call) as action:
            await action.begin()
            if has_moved := await self._ask("scrollList", where):
                await action.settle(anyway=True)
            else:
                action.skip_settling()
        self._has_scrolled |= has_moved
        self._call.restart_clock()
        self._call.outcomes.append(action.outcome | {"changes": ""})
        return action.outcome if has_moved else None

    async def _scrolled_in(self) -> list[Item] | None:
        """A tall footer can push what loads more out of view, so the last item comes first."""
        ways, self._is_virtual = ["last", "end"], await self._ask("drawsPart", self._is_table)
        while self._is_virtual or ways:
            if outcome := await self._scroll("screen" if self._is_virtual else ways.pop(0)):
                if self.collected.has_news(now := await self._read(), self._is_virtual):
                    return now
                if why := failure_in(self._call, outcome):
                    self.fail(why)
                    break
            elif self._is_virtual:
                break
        return None

    async def _late_arrivals(self) -> list[Item] | None:
        """Before a list counts as ended, and for longer while it says that it is loading."""
        began, may_scroll_on = time.monotonic(), self._has_scrolled and self._loads_more is None
        while (is_loading := await self._ask("isLoadingMore")) or may_scroll_on:
            if self.collected.has_news(now := await self._read(), self._is_virtual):
                return now
            if time.monotonic() - began > self._call.timeout / 1000 and is_loading:
                self.fail("It was still loading. Pass a longer timeout.")
                return None
            may_scroll_on &= time.monotonic() - began < _SECONDS_AT_THE_END
            await asyncio.sleep(0.1)
        now = await self._read() if time.monotonic() - began >= 0.1 else self.collected.shown
        return now if self.collected.has_news(now, self._is_virtual) else None

    async def _go_on(self, control: Params) -> None:
        call, before, matches = self._call, keys_of(self.collected.shown), await self._matches()
        document, is_more = call.tab.main.document, control["way"] == "more"
        if "url" in control:
            outcome = await call.step("browser_navigate", control["url"])
        elif matches:
            outcome = await click(call, matches.element(control["handle"]))
        else:
            raise BrowserError("action_error", "The list left the page.", "")
        is_new = call.tab.main.document is not document
        if is_new and (why := await self._refusal()):
            return self.fail(why)
        now = await self._once_changed(before)
        keys = keys_of(now)
        if keys in (before, []):
            return await self._end(outcome, is_more, is_empty=not keys)
        if hash(tuple(keys)) in self._seen:
            self.stopped = "loop"
            return None
        self.pages += 1
        self._loads_more = is_more
        if (is_more and not is_new) or keys[: len(before)] == before:
            return self.collected.grow(now, self._is_virtual)
        return await self._take_page()

    async def _refusal(self) -> str | None:
        """Of a page that has come in the list's place, whose elements may match all the same."""
        tab = self._call.tab
        if (tab.traffic.status or 0) >= 400:
            return f"{tab.url[:200]} gave {tab.traffic.status}."
        wall = await wall_of(tab)
        return wall["reason"] if wall and wall["kind"] != "empty" else None

    async def _end(self, outcome: Outcome, is_more: bool, is_empty: bool) -> None:
        """The control brought nothing new."""
        told = [line for line in outcome["changes"].splitlines() if line.startswith("appeared:")]
        if why := failure_in(self._call, outcome):
            self.fail(why)
        elif is_empty:
            self.stopped = "last_page"
            self._call.tab.warn(f"Page {self.pages + 1} has no match, so the list ends there.")
        elif not is_more and told:
            self.fail(f"Next brought no items, and this {told[0]}")
        elif not is_more:
            self.stopped = "loop"
            self._call.tab.warn("Next changed nothing, so this was taken as the last page.")
        elif self._is_virtual and (grown := await self._scrolled_in()):
            self.collected.grow(grown, True)
        else:
            self.stopped = self.stopped or "last_page"

    async def _once_changed(self, before: list[str]) -> list[Item]:
        """The page has settled, but its rows may come by a way that settling does not follow."""
        now = self.collected.shown

        async def attempt() -> None:
            nonlocal now
            now = await self._read() if await self._matches() else []
            if keys_of(now) in (before, []):
                raise Obstacle

        self._call.restart_clock()
        with contextlib.suppress(Obstacle, Moved):
            await keep_trying(self._call, attempt)
        return now
