"""Browser contexts, and the session's browser as a script's opening lines ask for it."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tabkernel_sandbox.playwright.element import listed
from tabkernel_sandbox.playwright.events import Emitter
from tabkernel_sandbox.playwright.link import Json, Link, Part, invalid
from tabkernel_sandbox.playwright.network import APIRequestContext
from tabkernel_sandbox.surfaces import Call

# An option of `new_context`, as a command and its arguments.
_OPTIONS: dict[str, Callable[[Any], tuple[Any, ...]]] = {
    "viewport": lambda size: ("set_viewport", size["width"], size["height"]),
    "user_agent": lambda value: ("set_user_agent", value),
    "locale": lambda value: ("set_locale", value),
    "timezone_id": lambda value: ("set_timezone", value),
    "color_scheme": lambda value: ("emulate_media", value),
    "geolocation": lambda place: ("set_geolocation", place["latitude"], place["longitude"]),
    "extra_http_headers": lambda headers: ("set_extra_headers", headers),
    "ignore_https_errors": lambda value: ("ignore_certificate_errors", value),
    "offline": lambda value: ("emulate_network", "offline" if value else "none"),
    "http_credentials": lambda login: (
        "set_http_credentials",
        *(login[key] for key in ("origin", "username", "password")),
    ),
}
_ANYWAY = ("accept_downloads", "no_viewport")


def script_of(script: str | None, path: Any) -> str:
    if not (path or isinstance(script, str)):
        raise invalid("Either path or script parameter must be specified.")
    return Path(path).read_text() if path else str(script)


def _spare_file(suffix: str) -> Path:
    return Path(f"tabkernel-{os.urandom(6).hex()}{suffix}")


class BrowserContext(Emitter):
    def __init__(self, link: Link, tab: str | None, is_own: bool = False) -> None:
        """That of the tab. One that a script has not made `is_own` is never closed."""
        self._link, self._tab, self._is_own = link, tab, is_own
        self._id = link.ask(tab, "describe_tab")["context"]
        self._setup: list[tuple[Any, ...]] = []
        self._has_spare_page = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BrowserContext) and other._id == self._id

    def __hash__(self) -> int:
        return hash(self._id)

    def _covers(self, event: Json) -> bool:
        return bool(event["context"] == self._id)

    def _tabs(self) -> list[str]:
        return [*self._link.ask(None, "describe_tab")["contexts"].get(self._id, ())]

    def _any_tab(self) -> str:
        if not (tabs := self._tabs()):
            raise invalid("The context has been closed, with its last page.")
        return tabs[0]

    def _send(self, *words: Any, **kwargs: Any) -> Any:
        return self._link.send(self._any_tab(), *words, **kwargs)

    def _in_every_page(self, *words: Any) -> None:
        self._setup.append(words)
        for tab in self._tabs():
            self._link.send(tab, *words)

    @property
    def browser(self) -> "Browser":
        return Browser(self._link, self._tab, has_given_context=True)

    @property
    def pages(self) -> list[Any]:
        return [*map(self._link.page_of, self._tabs())]

    @property
    def request(self) -> APIRequestContext:
        return APIRequestContext(self._link, self._any_tab())

    def new_page(self) -> Any:
        if self._has_spare_page:
            self._has_spare_page = False
            return self._link.page_of(self._tab)
        opened = self._link.caller.call_all([Call("smart", "new_tab", [], {}, self._any_tab())])[0]
        for words in self._setup:
            self._link.send(opened.tab_id, *words)
        return self._link.page_of(opened.tab_id)

    def close(self, *, reason: str | None = None) -> None:
        self._link.remove(lambda each: each.owner == self)
        for tab in self._tabs() if self._is_own else ():
            self._link.send(tab, "close_tab")

    def add_init_script(self, script: str | None = None, *, path: Any = None) -> None:
        self._in_every_page("add_init_script", script_of(script, path))

    def set_extra_http_headers(self, headers: Json) -> None:
        self._in_every_page(*_OPTIONS["extra_http_headers"](headers))

    def set_geolocation(self, geolocation: Json) -> None:
        self._in_every_page(*_OPTIONS["geolocation"](geolocation))

    def set_offline(self, offline: bool) -> None:
        self._in_every_page(*_OPTIONS["offline"](offline))

    def grant_permissions(self, permissions: list[str], *, origin: str | None = None) -> None:
        """A page may write the clipboard anyway. Reading it is for `get_clipboard`."""
        for each in permissions:
            if not each.startswith("clipboard-"):
                self._send("respond_to_permission", each, True)

    def cookies(self, urls: Any = None) -> list[Json]:
        def is_sent(cookie: Json, url: str) -> bool:
            parts, domain = urlsplit(url), cookie["domain"]
            host = parts.hostname or ""
            is_its_site = f".{host}".endswith(domain) if domain[0] == "." else host == domain
            return is_its_site and (parts.path or "/").startswith(cookie["path"])

        return [
            {key: each[key] for key in ("name", "value", "domain", "path")}
            | {"expires": each["expires"] or -1, "httpOnly": each["http_only"]}
            | {"secure": each["secure"], "sameSite": each["same_site"] or "Lax"}
            for each in self._send("get_cookies", "*", reveal=True)
            if not urls or any(is_sent(each, url) for url in listed(urls))
        ]

    def add_cookies(self, cookies: list[Json]) -> None:
        def whole(cookie: Json) -> Json:
            parts = urlsplit(cookie.get("url", ""))
            place = {"domain": parts.hostname, "path": parts.path.rpartition("/")[0] + "/"}
            return place | {"secure": parts.scheme == "https"} | cookie

        self._load({"cookies": [*map(whole, cookies)]})

    def clear_cookies(self, *, name: str = "*", domain: str = "*") -> None:
        self._send("delete_cookies", name, domain)

    def _load(self, state: Any) -> None:
        if not isinstance(state, dict):
            self._send("import_storage_state", os.fspath(state))
            return
        (file := _spare_file(".json")).write_text(json.dumps(state))
        try:
            self._load(file.resolve())
        finally:
            file.unlink()

    def storage_state(self, *, path: Any = None) -> Any:
        file = Path(
            self._send("export_storage_state", os.fspath(path or _spare_file(".json")))["path"]
        )
        state = json.loads(file.read_text())
        if not path:
            file.unlink()
        return state


class Browser(Part):
    """The first context that it gives is the session's own, with its logins and its tab."""

    def __init__(self, link: Link, tab: str | None, has_given_context: bool = False) -> None:
        self._link, self._tab, self._has_given_context = link, tab, has_given_context
        self._made: list[BrowserContext] = []

    @property
    def contexts(self) -> list[BrowserContext]:
        tabs = self._link.ask(None, "describe_tab")["contexts"].values()
        return [BrowserContext(self._link, each[0]) for each in tabs]

    def new_context(
        self, *, storage_state: Any = None, permissions: Any = None, **options: Any
    ) -> Any:
        link = self._link
        if unknown := options.keys() - {*_OPTIONS, *_ANYWAY}:
            raise invalid(f"new_context has no {min(unknown)}. It has: {', '.join(_OPTIONS)}.")
        if is_own := self._has_given_context:
            active = link.ask(None, "describe_tab")["id"]
            tab = link.send(None, "create_browser_context")["id"]
            link.ask(None, "switch_tab", active)
        self._made.append(context := BrowserContext(link, tab if is_own else self._tab, is_own))
        self._has_given_context = context._has_spare_page = True
        for name, value in options.items():
            if value and name in _OPTIONS:
                context._setup.append(words := _OPTIONS[name](value))
                link.send(context._tab, *words)
        context.grant_permissions(permissions or [])
        if storage_state:
            context._load(storage_state)
        return context

    def new_page(self, **options: Any) -> Any:
        return self.new_context(**options).new_page()

    def is_connected(self) -> bool:
        return True

    def close(self, *, reason: str | None = None) -> None:
        """The session's browser stays, without the script's handlers and further contexts."""
        for each in self._made:
            each.close()
        self._link.remove(lambda each: True)


class BrowserType(Part):
    name = "chromium"

    def __init__(self, link: Link, tab: str | None) -> None:
        self._link, self._tab = link, tab

    def launch(self, *, proxy: Any = None, **_: Any) -> Browser:
        """How the browser starts is for the user's settings to say."""
        if proxy:
            raise invalid("A cell cannot choose a proxy. The user gives it in the setting proxy.")
        return Browser(self._link, self._tab)


class Playwright(Part):
    def __init__(self, link: Link, tab: str | None) -> None:
        self._link, self.chromium = link, BrowserType(link, tab)

    def start(self) -> "Playwright":
        return self

    def stop(self) -> None:
        self._link.remove(lambda each: True)

    def __exit__(self, *_: Any) -> None:
        self.stop()
