"""What a cell gets: `page`, `expect`, and the names of `playwright.sync_api`."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from tabkernel_sandbox.playwright import context, devices, events, locator, network
from tabkernel_sandbox.playwright.assertions import expect
from tabkernel_sandbox.playwright.link import Error, Link, Part, TimeoutError
from tabkernel_sandbox.playwright.page import Frame, Page
from tabkernel_sandbox.surfaces import Caller

# The parameters of a function that a skill is not given, but makes.
OBJECTS: dict[str, Callable[[Page], Any]] = {
    "page": lambda page: page,
    "context": lambda page: page.context,
    "browser": lambda page: context.Browser(page._link, page._tab),
    "playwright": lambda page: context.Playwright(page._link, page._tab),
}
# The last is that of the running replay, or else the session's.
pages: list[Page] = []


def linked(caller: Caller, failure: type[Exception], finish: Callable[[Any], Any]) -> Link:
    link = Link(caller, failure, finish)
    link.deliver, link.page_of = partial(events.deliver, link), cache(partial(Page, link))
    link.handle_of = partial(locator.handle_of, link)
    return link


def exported() -> dict[str, Any]:
    def sync_playwright() -> Any:
        return OBJECTS["playwright"](pages[-1])

    found = (
        each for m in (context, devices, events, locator, network) for each in vars(m).values()
    )
    kinds = [each for each in found if isinstance(each, type) and issubclass(each, Part)]
    public = [
        each for each in [*kinds, Page, Frame, Error, TimeoutError] if each.__name__[0] != "_"
    ]
    starters = dict.fromkeys(["sync_playwright", "async_playwright"], sync_playwright)
    return {each.__name__: each for each in public} | starters | {"expect": expect}
