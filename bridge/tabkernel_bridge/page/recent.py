"""The part of a tab's logs that came since its page loaded, or since the last action."""

from typing import Literal, TypeVar

from tabkernel_bridge.browser.console import Logged
from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.ring import Ring
from tabkernel_bridge.network.log import Exchange, masked_body

Since = Literal["load", "action"] | None
_Entry = TypeVar("_Entry", Exchange, Logged)


def requests_since(tab: Tab, since: Since) -> list[Exchange]:
    return _recent(tab.network.exchanges, since, tab.network.page, tab.watch.acted_at)


def requests_after(tab: Tab, at: float) -> list[Exchange]:
    return _recent(tab.network.exchanges, "action", tab.network.page, at)


def console_since(tab: Tab, since: Since) -> list[Logged]:
    return _recent(tab.console.entries, since, tab.console.page, tab.watch.acted_at)


def _recent(log: Ring[_Entry], since: Since, page: int, acted_at: float) -> list[_Entry]:
    if since == "load":
        return [each for each in log if each.page == page]
    return [each for each in log if since is None or each.seen_at >= acted_at]


def body_to_show(call: Call, sent: str, most: int, reveal: bool = False) -> str:
    """Secrets go first, since the start of one would not be recognised."""
    secrets = call.shared.secrets
    text: str = secrets.redact(sent) if reveal else masked_body(secrets.redact_stored(sent))
    return text[:most] + "…" * (len(text) > most)
