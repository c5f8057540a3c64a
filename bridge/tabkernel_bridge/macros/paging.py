"""Walks through a list's pages, and tells its new records from those that it has already."""

import contextlib
import json
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, NamedTuple

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.macros.parts import click
from tabkernel_bridge.page.action import Action, Outcome
from tabkernel_bridge.page.locate import Obstacle, keep_trying, matches_of
from tabkernel_bridge.page.search import FrameMatches
from tabkernel_bridge.policy.addresses import is_login_address


class Item(NamedTuple):
    key: str
    value: Any

    @classmethod
    def of(cls, value: Any) -> "Item":
        return cls(json.dumps(value), value)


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


def _keys(items: list[Item]) -> list[str]:
    return [each.key for each in items]


def _added(before: list[Item], now: list[Item], is_virtual: bool) -> list[Item]:
    """To a list that keeps its earlier items, or some of them."""
    kept = sum(a.key == b.key for a, b in zip(before, now, strict=False))
    # Such as "2 minutes ago" changes in the items that stay.
    shared = len({*_keys(before)} & {*_keys(now)})
    if not is_virtual and len(now) > len(before) and kept >= shared and kept:
        return now[len(before) :]
    earlier, added = Counter(_keys(before)), []
    for item in now:
        earlier[item.key] -= 1
        added += [item] if earlier[item.key] < 0 else []
    return added


class Walk:
    """Iterate over `batches`. When they end, `stopped` says why."""

    def __init__(
        self, call: Call, selector: str, read: Callable[[], Awaitable[list[Item]]], is_table: bool
    ) -> None:
        self.stopped = ""
        self.pages = 1
        self._call, self._selector, self._read, self._is_table = call, selector, read, is_table
        self._shown: list[Item] = []
        self._seen: set[int] = set()
        self._scrolled: set[str] = set()  # Items that a later page may show again.
        self._scrolled_before: frozenset[str] = frozenset()  # Those as of this page's start.
        self._loads_more = False

    async def batches(self, must_stop: Callable[[], str]) -> AsyncGenerator[list[Item], None]:
        """`must_stop` names a limit that forbids asking for more."""
        is_new_page = True
        while not self.stopped:
            is_virtual = await self._ask("drawsPart", self._is_table)
            if is_new_page:
                await self._scroll("start") if is_virtual else None
                yield self._take_page(await self._read())
            added = await self._scrolled_in(is_virtual)
            control = None if added or self.stopped else await self._control()
            if not (added or (control and not control["disabled"])):
                self.stopped = self.stopped or "last_page"
            elif limit := must_stop():
                self.stopped = limit
            elif added:
                self.pages += not is_virtual
                is_new_page = False
                yield [each for each in added if each.key not in self._scrolled_before]
                self._scrolled.update(_keys(added))
            elif control:
                added, is_new_page = await self._go_on(control, is_virtual)
                self.pages += not self.stopped
                yield added

    async def _control(self) -> Params | None:
        """Once "load more" has gone, page numbers beside it would only lead to the same items."""
        control: Params | None = await self._ask("nextControlOf")
        is_more = bool(control and control["way"] == "more")
        self._loads_more |= is_more
        return control if is_more or not self._loads_more else None

    async def _matches(self) -> FrameMatches | None:
        found = await matches_of(self._call, self._selector)
        return next((each for each in found if each.visible), None)

    async def _ask(self, method: str, *args: Any) -> Any:
        async def attempt() -> Any:
            return (matches := await self._matches()) and await matches.ask(method, *args)

        self._call.restart_clock()
        return await keep_trying(self._call, attempt)

    def _take_page(self, now: list[Item]) -> list[Item]:
        before, self._shown = _keys(self._shown), now
        self._seen.add(hash(tuple(keys := _keys(now))))
        self._scrolled_before = frozenset(self._scrolled)
        if self._scrolled and keys[:1] and keys[0] in self._scrolled:
            return [each for each in now if each.key not in self._scrolled]
        # A record that was added meanwhile pushes the last ones over to the next page.
        if len(set(before)) == len(before) and len(set(keys)) == len(keys) and keys[:1]:
            start = before.index(keys[0]) if keys[0] in before else 0
            if start and before[start:] == keys[: (repeated := len(before) - start)]:
                self._call.tab.warn(
                    f"Page {self.pages} began with the last {repeated} of the page before, "
                    "which were kept once. The list may have changed meanwhile."
                )
                return now[repeated:]
        return now

    async def _scroll(self, where: str) -> Outcome | None:
        async with Action(self._call) as action:
            await action.begin()
            if has_moved := await self._ask("scrollList", where):
                await action.settle(anyway=True)
            else:
                action.skip_settling()
        self._call.restart_clock()
        self._call.outcomes.append(action.outcome | {"changes": ""})
        return action.outcome if has_moved else None

    async def _scrolled_in(self, is_virtual: bool) -> list[Item]:
        """A tall footer can push what loads more out of view, so the last item comes first."""
        ways = ["last", "end"]
        while is_virtual or ways:
            if outcome := await self._scroll("screen" if is_virtual else ways.pop(0)):
                before, self._shown = self._shown, await self._read()
                has_grown = is_virtual or len(self._shown) > len(before)
                if has_grown and (added := _added(before, self._shown, is_virtual)):
                    return added
                if why := failure_in(self._call, outcome):
                    self.fail(why)
                    break
            elif is_virtual:
                break
        return []

    def fail(self, why: str) -> None:
        self.stopped = "error"
        self._call.tab.warn(f"The list is not complete: it stops after page {self.pages}. {why}")

    async def _go_on(self, control: Params, is_virtual: bool) -> tuple[list[Item], bool]:
        """What was added to the list on show, or else that a new page has come."""
        call, before, matches = self._call, self._shown, await self._matches()
        if "url" in control:
            outcome = await call.step("browser_navigate", control["url"])
        elif matches:
            outcome = await click(call, matches.element(control["handle"]))
        else:
            raise BrowserError("action_error", "The list left the page.", "")
        now = await self._once_changed(before)
        is_same = _keys(now) == _keys(before)
        if (is_same or not now) and (why := failure_in(call, outcome)):
            self.fail(why)
        elif not now:
            self.stopped = "last_page"
            call.tab.warn(f"Page {self.pages + 1} has no match, so the list ends there.")
        elif is_same and is_virtual and control["way"] == "more":
            if added := await self._scrolled_in(is_virtual):
                return added, False
            self.stopped = self.stopped or "last_page"
        elif is_same and control["way"] == "more":
            self.stopped = "last_page"
        elif hash(tuple(_keys(now))) in self._seen or is_same:
            self.stopped = "loop"
        elif control["way"] == "more" or _keys(now)[: len(before)] == _keys(before):
            self._shown = now
            return _added(before, now, is_virtual), False
        else:
            return [], True
        return [], False

    async def _once_changed(self, before: list[Item]) -> list[Item]:
        """The page has settled, but its rows may come by a way that settling does not follow."""
        now = before

        async def attempt() -> None:
            nonlocal now
            now = await self._read() if await self._matches() else []
            if _keys(now) in (_keys(before), []):
                raise Obstacle

        self._call.restart_clock()
        with contextlib.suppress(Obstacle, Moved):
            await keep_trying(self._call, attempt)
        return now
