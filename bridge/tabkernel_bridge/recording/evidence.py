"""What a step shows besides its arguments: the requests that it caused, and the text it read."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote_plus, urlsplit

from tabkernel_bridge.browser.tab import Tab
from tabkernel_bridge.core.errors import letters
from tabkernel_bridge.network.log import Exchange
from tabkernel_bridge.policy.addresses import is_login_address, same_site
from tabkernel_bridge.recording.format import Write

_MOST_VALUES = 100
_LONGEST_VALUE = 200
_SHORTEST_SIGN = 3


def writes_since(tab: Tab, began_at: float, page: str, entered: Iterable[str]) -> list[Write]:
    recent = itertools.takewhile(
        lambda each: each.seen_at >= began_at, reversed(tab.network.exchanges)
    )
    sent = [
        each
        for each in recent
        if each.request["method"] not in ("GET", "HEAD", "OPTIONS")
        and each.type in ("Document", "XHR", "Fetch")
        and same_site(each.url, page)
    ]
    signs = (
        [sign for each in entered if len(sign := letters(each)) >= _SHORTEST_SIGN] if sent else []
    )
    return [_write(each, signs) for each in sent[::-1][:20]]


def _write(exchange: Exchange, signs: list[str]) -> Write:
    status, path = exchange.response.get("status"), urlsplit(exchange.url).path
    headers = {name.lower(): value for name, value in exchange.response.get("headers", {}).items()}
    body = letters(unquote_plus(exchange.url + exchange.request.get("postData", "")))
    return Write(
        method=exchange.request["method"],
        path=path[:300],
        status=status,
        submits=exchange.type == "Document" or any(sign in body for sign in signs),
        refused=status == 401 or is_login_address(headers.get("location", "")),
    )


def short_texts(result: Any) -> list[list[Any]]:
    """Each with its path in the result. A later step may enter one of them."""
    return [*itertools.islice(_texts(result, []), _MOST_VALUES)]


def _texts(value: Any, path: list[str | int]) -> Iterator[list[Any]]:
    if isinstance(value, dict | list) and len(path) < 4:
        items = value.items() if isinstance(value, dict) else enumerate(value)
        for key, item in itertools.islice(items, _MOST_VALUES):
            yield from _texts(item, [*path, key])
    elif type(value) in (str, int, float) and 0 < len(str(value)) <= _LONGEST_VALUE:
        yield [path, str(value)]
