"""The screenshots from before and after a step."""

import contextlib
from typing import Any

from tabkernel.protocol import Picture
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.dispatcher import Dispatcher
from tabkernel_bridge.person.live import picture_of

_TIMEOUT_MS = 5000
_SECONDS_AT_FAILURE = 2


class Camera:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher, self._shared = dispatcher, dispatcher.shared
        self._last: tuple[object, Picture] | None = None

    def tab(self, tab_id: str | None) -> Tab | None:
        """The tab, if it can be looked at now."""
        tab = self._shared.tab(tab_id)
        blocked = not tab or tab.closed or tab.crashed or tab.dialog or tab.main.navigation
        is_persons = self._shared.control.holder or self._shared.waits_for_person
        return None if blocked or is_persons else tab  # It would show what they are typing.

    async def still(self, tab_id: str | None) -> Picture | None:
        """In step mode only."""
        return await self.take(tab_id) if self._shared.execution.enabled else None

    async def at_failure(self, tab_id: str | None) -> Picture | None:
        """For the history. A page that is slow to draw goes without."""
        if (tab := self.tab(tab_id)) and (taken := await picture_of(tab, _SECONDS_AT_FAILURE)):
            data, size = taken
            width, height = size["clientWidth"], size["clientHeight"]
            return Picture(data=data, format="jpeg", width=round(width), height=round(height))
        return None

    async def take(self, tab_id: str | None, **options: Any) -> Picture | None:
        """A page that stayed frozen looks as it did, so one step's end starts the next."""
        dispatcher, execution = self._dispatcher, self._shared.execution
        if not (tab := self.tab(tab_id)):
            return None
        options = {"format": "jpeg"} | {name: value for name, value in options.items() if value}
        state = tab.id, tab.changes_seen, execution.thaws, dispatcher.runs, options
        if execution.frozen and self._last and self._last[0] == state:
            return self._last[1]
        with contextlib.suppress(BrowserError):
            taken = await dispatcher.run_unobserved(
                "take_screenshot", tab_id=tab.id, timeout=_TIMEOUT_MS, **options
            )
            picture = Picture(**{key: taken[key] for key in Picture.model_fields})
            self._last = (state, picture) if execution.frozen else None
            return picture
        return None
