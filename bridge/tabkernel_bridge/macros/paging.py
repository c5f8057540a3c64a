"""Walks through a list by its pages, its "load more" and its scrolling."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import TypeVar

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.changes import items_of
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.macros.collected import Collected, Item, keys_of
from tabkernel_bridge.macros.list_ends import Ending, ending_of, failure_in, once_enabled, refusal
from tabkernel_bridge.macros.parts import click
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.locate import Obstacle, keep_trying, matches_of
from tabkernel_bridge.page.search import FrameMatches
from tabkernel_bridge.scripts.conventions import WAIT
from tabkernel_bridge.scripts.protocol import MatchMethods
from tabkernel_bridge.scripts.shapes import Paging, PagingMemory, Position, ScrollGoal, WayOn

T = TypeVar("T")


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
        self._memory: PagingMemory | None = None  # Of the control that has worked.
        self._earlier_position: Position | None = None  # That of the last page that had one.
        self._paging: Paging  # What the page last said of its other pages. `_control` sets it.

    async def steps(self, must_stop: Callable[[], str]) -> AsyncGenerator[None, None]:
        """`must_stop` names a limit that forbids asking for more."""
        await self._take_page()
        while True:
            yield
            grown = None if self.stopped else await self._scrolled_in()
            control = None if grown or self.stopped else await self._control()
            if not (grown or control or self.stopped):
                grown = await self._late_arrivals()
                control = None if grown or self.stopped else await self._control(waits=True)
            if not (grown or control or self.stopped):
                self._stop(ending_of(self._paging, len(self.collected.items), self._memory))
            self.stopped = self.stopped or must_stop()
            if self.stopped:
                return
            if grown:
                self.pages += not self._is_virtual
                self.collected.grow(grown, self._is_virtual)
            elif control:
                await self._go_on(control)

    def fail(self, why: str) -> None:
        self._stop(Ending("error", why))

    def _stop(self, ending: Ending) -> None:
        self.stopped, after = ending.stopped, f"it stops after page {self.pages}. {ending.why}"
        if ending.stopped == "error":
            self._call.tab.warn(f"The list is not complete: {after}")
        elif ending.stopped == "unsure":
            self._call.tab.warn(f"It is not known whether the list is complete: {after}")

    async def _matches(self) -> FrameMatches | None:
        found = await matches_of(self._call, self._selector)
        return next((each for each in found if each.visible), None)

    async def _ask(self, question: Callable[[MatchMethods], Awaitable[T]]) -> T | None:
        async def attempt() -> T | None:
            return await question(matches.agent) if (matches := await self._matches()) else None

        self._call.deadline.restart()
        return await keep_trying(self._call, attempt)

    async def _control(self, waits: bool = False) -> WayOn | None:
        """A list keeps to one way. After "load more", page numbers lead to the same items."""

        async def look() -> Paging:
            if not (paging := await self._ask(lambda agent: agent.pagingOfList(self._memory))):
                raise BrowserError("action_error", "The list left the page.", "")
            position, earlier = paging["position"], self._earlier_position
            if position and earlier and position["text"] == earlier["text"]:
                return {**paging, "position": None}  # What does not move is no position.
            return paging

        self._paging = await (once_enabled(self._call, look) if waits else look())
        control: WayOn | None = self._paging["next"]
        if (position := self._paging["position"]) and position["total"] and not position["left"]:
            # A Next that is still on leads to something else, such as a record. But a total that
            # has not been seen to stay may only say how many rows are known so far.
            total_before = self._earlier_position and self._earlier_position["total"]
            if not position.get("is_range") or total_before == position["total"]:
                return None
        return control if control and not control["disabled"] else None

    async def _note_if_virtual(self) -> None:
        self._is_virtual = bool(await self._ask(lambda agent: agent.drawsPart(self._is_table)))

    async def _take_page(self) -> None:
        await self._note_if_virtual()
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

    async def _scroll(self, where: ScrollGoal) -> Outcome | None:
        async with Action(self._call) as action:
            await action.begin()
            if has_moved := await self._ask(lambda agent: agent.scrollList(where)):
                await action.settle(anyway=True)
            else:
                action.skip_settling()
        self._has_scrolled |= bool(has_moved)
        self._call.deadline.restart()
        self._call.outcomes.append(action.outcome | {"changes": ""})
        return action.outcome if has_moved else None

    async def _scrolled_in(self) -> list[Item] | None:
        """A tall footer can push what loads more out of view, so the last item comes first."""
        ways: list[ScrollGoal] = ["last", "end"]
        await self._note_if_virtual()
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
        began, may_scroll_on = time.monotonic(), self._has_scrolled and self._memory is None
        while (is_loading := await self._ask(lambda agent: agent.isLoadingMore())) or may_scroll_on:
            if self.collected.has_news(now := await self._read(), self._is_virtual):
                return now
            if time.monotonic() - began > self._call.timeout / 1000 and is_loading:
                self.fail("It was still loading. Pass a longer timeout.")
                return None
            may_scroll_on &= time.monotonic() - began < WAIT.late_items
            await asyncio.sleep(0.1)
        now = await self._read() if time.monotonic() - began >= 0.1 else self.collected.shown
        return now if self.collected.has_news(now, self._is_virtual) else None

    async def _go_on(self, control: WayOn) -> None:
        call, before, matches = self._call, keys_of(self.collected.shown), await self._matches()
        document, is_more = call.tab.main.document, control["way"] == "more"
        began = time.monotonic()
        if "url" in control:
            outcome = await call.step("browser_navigate", control["url"])
        elif matches:
            outcome = await click(call, matches.element(control["handle"]))
        else:
            raise BrowserError("action_error", "The list left the page.", "")
        is_new = call.tab.main.document is not document
        if is_new and (why := await refusal(call)):
            return self.fail(why)
        now = await self._once_changed(before)
        keys = keys_of(now)
        if keys in (before, []):
            has_asked = is_new or call.tab.traffic.data_asked_at >= began
            return await self._end(outcome, is_more, not keys, has_asked)
        if self._has_other_columns(now):
            return self.fail("The next page has another table in its place.")
        if hash(tuple(keys)) in self._seen:
            return self._stop(self._unless_counted(Ending("loop"), "Next led to an earlier page"))
        self.pages += 1
        self._earlier_position = self._paging["position"] or self._earlier_position
        self._memory = {"loads_more": is_more, "signature": control["signature"]}
        if (is_more and not is_new) or keys[: len(before)] == before:
            return self.collected.grow(now, self._is_virtual)
        return await self._take_page()

    def _has_other_columns(self, now: list[Item]) -> bool:
        shown = self.collected.shown
        return bool(self._is_table and shown and not now[0].value.keys() & shown[0].value.keys())

    def _unless_counted(self, ending: Ending, what: str) -> Ending:
        """The page's own count outweighs how its control behaves."""
        position = self._paging["position"]
        if position and position["left"]:
            return Ending("error", f"{what}, though the page says {position['text']!r}.")
        is_counted = position or len(self.collected.items) in self._paging["totals"]
        return Ending("last_page") if is_counted and ending.stopped == "unsure" else ending

    async def _end(self, outcome: Outcome, is_more: bool, is_empty: bool, has_asked: bool) -> None:
        """The control brought nothing new."""
        if why := failure_in(self._call, outcome):
            return self.fail(why)
        if is_more and self._is_virtual and (grown := await self._scrolled_in()):
            return self.collected.grow(grown, True)
        if self.stopped:
            return None
        news = (e for e in items_of(outcome["changes"]) if e.kind in ("appeared", "message"))
        told = next((each.name or each.role for each in news if not each.is_count), None)
        what = f"{'Load more' if is_more else 'Next'} brought no items"
        what += f", and this appeared: {told!r}" if told else ""
        if is_empty and not await self._matches():
            ending = Ending("error", f"The list has gone from the page. {what}.")
        elif told and not (is_empty or is_more):
            ending = Ending("error", f"{what}.")
        elif is_more and has_asked and await self._control():
            ending = Ending("unsure", f"{what}, yet it is still there.")
        elif has_asked and not told:  # The site was asked, and has no more to give.
            ending = Ending("last_page" if is_empty or is_more else "loop")
        else:
            ending = Ending("unsure", f"{what}.")
        return self._stop(self._unless_counted(ending, what))

    async def _once_changed(self, before: list[str]) -> list[Item]:
        """The page has settled, but its rows may come by a way that settling does not follow."""
        now = self.collected.shown

        async def attempt() -> None:
            nonlocal now
            now = await self._read() if await self._matches() else []
            if keys_of(now) in (before, []):
                raise Obstacle

        self._call.deadline.restart()
        with contextlib.suppress(Obstacle, Moved):
            await keep_trying(self._call, attempt)
        return now
