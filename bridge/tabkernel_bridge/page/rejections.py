"""Signs in the page that the site did not take an action, whatever status it answered with."""

import time
from typing import NamedTuple, Self

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.page.recent import requests_after
from tabkernel_bridge.page.walls import shows_login_form, wall_of
from tabkernel_bridge.policy.addresses import is_login_address
from tabkernel_bridge.scripts.conventions import words
from tabkernel_bridge.scripts.shapes import Report
from tabkernel_bridge.writes.log import Write

_LOGOUT, _LOGIN_NEEDED = words("LOGOUT_WORDS"), words("LOGIN_NEEDED")
_MOST_USUAL_ERRORS = 50


class Before(NamedTuple):
    at: float
    is_logging_in: bool

    @classmethod
    def of(cls, tab: Tab) -> Self:
        return cls(time.monotonic(), tab.aftermath.asks_for_password or is_login_address(tab.url))


async def look(
    call: Call, before: Before, reports: list[Report], writes: list[Write], navigates: bool
) -> None:
    tab = call.tab
    sent = [each for each in writes if each.is_asked_for and each.method != "GET"]
    errors = [one["name"] for each in reports for one in each["changes"] if one.get("is_error")]
    tab.aftermath.shown_errors = [each for each in errors if each not in tab.aftermath.usual_errors]
    if navigates:  # Such a banner is the page's habit.
        tab.aftermath.usual_errors = [*tab.aftermath.usual_errors, *tab.aftermath.shown_errors][
            -_MOST_USUAL_ERRORS:
        ]
    elif sent and tab.aftermath.shown_errors:
        tab.warn(
            f"After {sent[-1].name} the page shows an error: {tab.aftermath.shown_errors[0]!r}"
        )
    tab.aftermath.asks_for_password = any(each["asks_for_password"] for each in reports)
    told = [one for each in reports for one in each["changes"][:2] if one["kind"] != "went"]
    needs_login = any(_LOGIN_NEEDED.search(each["name"]) for each in told)
    if navigates or before.is_logging_in or not (tab.aftermath.asks_for_password or needs_login):
        return
    asked = [each.url for each in requests_after(tab, before.at) if each.type != "Image"]
    said = [*asked, *(f"{each.operation} {[*each.fields]}" for each in writes), call.target]
    if not asked or is_login_address(asked[0]) or any(map(_LOGOUT.search, said)):
        return
    wall = await wall_of(tab)
    is_walled = bool(wall and wall["kind"] == "login")
    if sent and (is_walled or needs_login or await shows_login_form(tab)):
        tab.warn(f"After {sent[0].name} the site asks for a login, so it may not have taken that.")
    if wall and is_walled:
        call.remarks.note(f"{wall['reason']} {wall['suggestion']}", "wall:login")
