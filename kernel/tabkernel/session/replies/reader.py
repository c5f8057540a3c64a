"""Tracks which pages a client has seen, so that each gets one overview."""

import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tabkernel.skills.folder import site_of
from tabkernel.skills.offering import skills_of_site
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
    offered: set[tuple[str, bool]] = field(default_factory=set)  # Sites whose skills it knows of.

    def skills_to_offer(self, shared: Shared, tab: Tab) -> list[str]:
        """Once for each site, and its login once when a page asks for that."""
        wanted = {(site_of(tab.url), each) for each in (False, tab.aftermath.asks_for_password)}
        new, self.offered = sorted(wanted - self.offered), self.offered | wanted
        lines = (skills_of_site(shared.files, tab.url, logins) for _, logins in new)
        return [*filter(None, lines)] if tab.url.startswith("http") else []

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
