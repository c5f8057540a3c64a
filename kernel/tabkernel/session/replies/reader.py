"""Tracks which pages a client has seen, so that each gets one overview."""

import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.shared import Shared
from tabkernel_bridge.page.glance import first_look
from tabkernel_bridge.page.overview import REFS

Page = tuple[str, float, str, str, int]
_MOST_REMEMBERED = 5000


def page_in(tab: Tab) -> Page:
    """A route or a view of a single-page app is a page, but a new query or anchor is not."""
    url = urlsplit(tab.url)
    route = url.fragment.partition("?")[0] if "/" in url.fragment else ""
    return tab.id, tab.frames.loaded_at, url.path, route, tab.aftermath.views


@dataclass
class Reader:
    pages: dict[str, Page] = field(default_factory=dict)  # The last of each tab.
    shown: Counter[str] = field(default_factory=Counter)

    def saw(self, page: Page) -> None:
        self.pages[page[0]] = page

    async def catch_up(self, shared: Shared, tab: Tab, printed: str) -> str:
        """An overview of the tab's page, unless this client has been shown that page."""
        page = page_in(tab)
        if self.pages.get(tab.id) == page or tab.dialog or not re.match("https?:", tab.url):
            return ""
        self.saw(page)
        if len(self.shown) > _MOST_REMEMBERED:
            self.shown.clear()
        self.shown.update(refs := set(REFS.findall(printed)))
        text = await first_look(shared, tab.id, self.shown)
        for ref in refs:
            del self.shown[ref]
        return text and f"Now on this page:\n{text}"
