"""Lets a call return early with a dialog or a request that it waits for, and then go on.

The caller runs its handlers, which may make other calls, and resumes the first by its number.
"""

import asyncio
import itertools
from collections.abc import Callable, Coroutine
from typing import Any

from tabkernel.protocol import Answer
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.recording.format import Origin

_MOST_NESTED = 50


class Interruptions:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._numbers = itertools.count(1)
        self._calls: dict[int, asyncio.Task[Answer]] = {}
        self._take_dialogs: set[int] = set()
        shared.feed.takes_dialogs = lambda: bool(self._take_dialogs and not shared.control.holder)

    async def run(self, start: Callable[[], Coroutine[Any, Any, Answer]], origin: Origin) -> Answer:
        feed = self._shared.feed
        answer = await (start() if origin.takes_events == "after" else self._during(start, origin))
        return answer.model_copy(update={"events": self._shared.secrets.redact(feed.take())})

    async def _during(
        self, start: Callable[[], Coroutine[Any, Any, Answer]], origin: Origin
    ) -> Answer:
        feed, number = self._shared.feed, origin.resumes or next(self._numbers)
        if not feed.has_question.is_set():
            self._take_dialogs_back()
        if not origin.resumes:
            if len(self._calls) >= _MOST_NESTED:
                self.end()
            self._calls[number] = asyncio.create_task(start())
            if origin.method or "dialog" in feed.kinds:
                self._take_dialogs.add(number)
                self._calls[number].add_done_callback(lambda _: self._take_dialogs.discard(number))
        if not (call := self._calls.pop(number, None)):
            raise BrowserError("action_error", "The call was ended meanwhile.", "Look at the page.")
        question = asyncio.create_task(feed.has_question.wait())
        try:
            await asyncio.wait([call, question], return_when="FIRST_COMPLETED")
        except asyncio.CancelledError:
            call.cancel()
            await asyncio.wait([call])
            raise
        finally:
            question.cancel()
        if call.done() and not feed.has_question.is_set():
            return call.result()
        self._calls[number] = call
        return Answer(value=number, kind="interrupted")

    def _take_dialogs_back(self) -> None:
        """One that no handler has answered blocks its tab, like any other."""
        browser = self._shared.browsers.running_browser
        for tab in browser.listed_tabs() if browser else ():
            if dialog := tab.prompts.handed_dialog:
                tab.block_on(dialog)

    def end(self) -> None:
        """Nobody will resume those that are left."""
        for call in self._calls.values():
            call.cancel()
            call.add_done_callback(lambda done: done.cancelled() or done.exception())
        self._calls.clear()
        self._take_dialogs.clear()
        self._take_dialogs_back()
