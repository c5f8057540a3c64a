"""Pages and frames."""

import os
import time
from functools import cached_property
from pathlib import Path
from typing import Any

from tabkernel_sandbox.playwright.context import BrowserContext, script_of
from tabkernel_sandbox.playwright.devices import Keyboard, Mouse, WebStorage
from tabkernel_sandbox.playwright.element import screenshot
from tabkernel_sandbox.playwright.events import ConsoleMessage, Emitter, EventInfo, Handler
from tabkernel_sandbox.playwright.link import Error, Json, Link, Listener, TimeoutError
from tabkernel_sandbox.playwright.locator import Finder, Locator, Queries
from tabkernel_sandbox.playwright.network import APIRequestContext, Response
from tabkernel_sandbox.playwright.patterns import Url, url_fits
from tabkernel_sandbox.playwright.scope import Ms

# As page.click(selector).
_BY_SELECTOR = """check click dblclick dispatch_event fill focus get_attribute hover inner_html
    inner_text input_value is_checked is_disabled is_editable is_enabled is_hidden is_visible press
    select_option set_checked set_input_files tap text_content type uncheck"""
_READY_STATES = {"commit": "loading", "domcontentloaded": "interactive"}
_ADD_TAG = """([tag, properties]) => new Promise((resolve, reject) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.onload = () => resolve(element);
  element.onerror = () => reject(new Error("It could not be loaded."));
  document.head.append(element);
  if (properties.textContent) resolve(element);
})"""


class _Document(Finder, Queries):
    def __getattr__(self, name: str) -> Any:
        def on_first(selector: str, *args: Any, strict: bool = False, **kwargs: Any) -> Any:
            return getattr(self._then(selector, "" if strict else "nth=0"), name)(*args, **kwargs)

        return on_first if name in _BY_SELECTOR.split() else super().__getattr__(name)

    def _about(self) -> Json:
        return dict(self._link.ask(self._tab, "describe_tab"))

    def _fact(self, name: str) -> Any:
        return self._send("get_property", self._target, name)

    def title(self) -> str:
        return str(self._fact("title"))

    def content(self) -> str:
        return str(self._fact("content"))

    def set_content(self, html: str, *, timeout: Ms = None, wait_until: str = "load") -> None:
        self._send("set_content", html, frame_id=self._frame or None)
        self.wait_for_load_state(wait_until, timeout=timeout)

    def evaluate(self, expression: str, arg: Any = None) -> Any:
        return self._evaluate(None, expression, arg)

    def evaluate_handle(self, expression: str, arg: Any = None) -> Any:
        return self._evaluate(None, expression, arg, wanted="handle")

    def add_script_tag(
        self, *, url: Any = None, path: Any = None, content: Any = None, type: str = ""
    ) -> Any:
        source = {"src": url} if url else {"textContent": script_of(content, path)}
        return self.evaluate_handle(_ADD_TAG, ["script", source | {"type": type}])

    def add_style_tag(self, *, url: Any = None, path: Any = None, content: Any = None) -> Any:
        if url:
            return self.evaluate_handle(_ADD_TAG, ["link", {"rel": "stylesheet", "href": url}])
        return self.evaluate_handle(_ADD_TAG, ["style", {"textContent": script_of(content, path)}])

    def drag_and_drop(self, source: str, target: str, **options: Any) -> None:
        self._then(source).first.drag_to(self._then(target).first, **options)

    def wait_for_function(
        self, expression: str, *, arg: Any = None, timeout: Ms = None, polling: Any = None
    ) -> Any:
        return self._evaluate(None, expression, arg, wait=timeout, wanted="truthy")

    def wait_for_timeout(self, timeout: float) -> None:
        self._link.wait_until(lambda: False, timeout)

    def wait_for_load_state(self, state: str | None = "load", *, timeout: Ms = None) -> None:
        ms, order = self._limit(timeout, "navigation"), ["loading", "interactive", "complete"]
        reached = order[order.index(_READY_STATES.get(state or "", "complete")) :]
        self._wait("ready_state", lambda all: all and all[0] in reached, ms, f"the state {state}")
        if state == "networkidle" and self._send("wait_for_network_idle", ms)["status"] != "idle":
            raise TimeoutError(f"Timeout {ms:g}ms exceeded, waiting for networkidle.", "timeout")

    def wait_for_url(self, url: Url, *, wait_until: str = "load", timeout: Ms = None) -> None:
        ms = self._limit(timeout, "navigation")
        self._wait("url", lambda all: all and url_fits(url, all[0]), ms, f"the URL {url!r}")
        self.wait_for_load_state(wait_until, timeout=timeout)


class Frame(_Document):
    def __init__(self, link: Link, tab: str | None, facts: Json) -> None:
        super().__init__(link, tab, frame=facts["id"] if facts["parent"] else "")
        self._id, self._parent, self.name = facts["id"], facts["parent"], facts["name"]
        self.page = link.page_of(tab)

    def __repr__(self) -> str:
        return f"<Frame name={self.name} url={self.url!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Frame) and other._id == self._id

    def __hash__(self) -> int:
        return hash(self._id)

    @property
    def url(self) -> str:
        return next((e["url"] for e in self._about()["frames"] if e["id"] == self._id), "")

    @property
    def parent_frame(self) -> Any:
        return next((each for each in self.page.frames if each._id == self._parent), None)

    @property
    def child_frames(self) -> list["Frame"]:
        return [each for each in self.page.frames if each._parent == self._id]

    def is_detached(self) -> bool:
        return self not in self.page.frames


class _Navigation(EventInfo):
    @property
    def value(self) -> Any:
        page = super().value.page
        page.wait_for_load_state()
        return page._response()


class Page(_Document, Emitter):
    """Playwright's page. The preloaded one is whichever tab `smart` drives."""

    _cleared_at = 0.0

    def __repr__(self) -> str:
        return f"<Page url={self.url!r}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Page):
            return False
        one, another = self._tab, other._tab
        return one == another or (one or self._about()["id"]) == (another or other._about()["id"])

    def __hash__(self) -> int:
        return 0  # Which tab it is may change.

    def _covers(self, event: Json) -> bool:
        return bool(event["tab_id"] == self._tab if self._tab else event["is_active"])

    @property
    def url(self) -> str:
        return str(self._about()["url"])

    @property
    def frames(self) -> list[Frame]:
        return [Frame(self._link, self._tab, each) for each in self._about()["frames"]]

    @property
    def main_frame(self) -> Frame:
        return self.frames[0]

    @property
    def context(self) -> BrowserContext:
        return BrowserContext(self._link, self._tab)

    @property
    def viewport_size(self) -> Any:
        return self._now("viewport")[0]

    @property
    def request(self) -> APIRequestContext:
        return APIRequestContext(self._link, self._tab)

    @property
    def keyboard(self) -> Keyboard:
        return Keyboard(self._link, self._tab)

    @property
    def mouse(self) -> Mouse:
        return Mouse(self._link, self._tab)

    @cached_property
    def local_storage(self) -> WebStorage:
        return WebStorage(self._link, self._tab, "local")

    @cached_property
    def session_storage(self) -> WebStorage:
        return WebStorage(self._link, self._tab, "session")

    def frame(self, name: str | None = None, *, url: Url | None = None) -> Frame | None:
        named = (each for each in self.frames if name in (None, each.name))
        return next((each for each in named if url is None or url_fits(url, each.url)), None)

    def opener(self) -> Any:
        return (tab := self._about()["opener"]) and self._link.page_of(tab)

    def _response(self) -> Response | None:
        about = self._about()
        return about["document"] and Response(self._link, about["id"], about["document"])

    def _navigate(self, name: str, *args: Any, timeout: Ms, wait_until: Any, **more: Any) -> Any:
        ms = self._limit(timeout, "navigation")
        self._send(name, *args, timeout=ms, wait=ms, **more)
        self.wait_for_load_state(wait_until, timeout=timeout)
        return self._response()

    def goto(
        self, url: str, *, timeout: Ms = None, wait_until: Any = None, referer: Any = None
    ) -> Any:
        options = {"timeout": timeout, "wait_until": wait_until, "referrer": referer}
        return self._navigate("browser_navigate", url, **options)

    def reload(self, *, timeout: Ms = None, wait_until: str | None = None) -> Any:
        return self._navigate("browser_reload", timeout=timeout, wait_until=wait_until)

    def go_back(self, *, timeout: Ms = None, wait_until: str | None = None) -> Any:
        return self._navigate("browser_back", timeout=timeout, wait_until=wait_until)

    def go_forward(self, *, timeout: Ms = None, wait_until: str | None = None) -> Any:
        return self._navigate("browser_forward", timeout=timeout, wait_until=wait_until)

    def expect_navigation(
        self, *, url: Any = None, wait_until: Any = None, timeout: Ms = None
    ) -> Any:
        ms = self._limit(timeout, "navigation")
        return _Navigation(self, "framenavigated", lambda frame: url_fits(url, frame.url), ms)

    def set_viewport_size(self, viewport_size: Json) -> None:
        self._send("set_viewport", viewport_size["width"], viewport_size["height"])

    def set_extra_http_headers(self, headers: Json) -> None:
        self._send("set_extra_headers", headers)

    def emulate_media(self, **features: Any) -> None:
        self._send("emulate_media", **features)

    def add_init_script(self, script: str | None = None, *, path: Any = None) -> None:
        self._send("add_init_script", script_of(script, path))

    def screenshot(self, **options: Any) -> bytes:
        return screenshot(self, None, **options)

    def pdf(self, *, path: Any = None, print_background: Any = None, **options: Any) -> bytes:
        saved = self._send("print_to_pdf", path and os.fspath(path), **options)
        return Path(saved["path"]).read_bytes()

    def aria_snapshot(self, **options: Any) -> str:
        return self.locator("body").aria_snapshot(**options)

    def console_messages(self) -> list[ConsoleMessage]:
        return [
            ConsoleMessage(
                self._link, self._tab, each | {"type": each["level"], "time": each["time"] * 1000}
            )
            for each in self._send("get_console_logs")["logs"]
            for _ in range(each.get("count", 1))
            if each["time"] > self._cleared_at and not each["text"].startswith("Uncaught ")
        ]

    def clear_console_messages(self) -> None:
        self._cleared_at = time.time()

    def page_errors(self) -> list[Error]:
        texts = [each["text"] for each in self._send("get_console_logs", level="error")["logs"]]
        return [Error(each.split(": ", 1)[-1]) for each in texts if each.startswith("Uncaught ")]

    def add_locator_handler(
        self, locator: Locator, handler: Handler, *, no_wait_after: Any = None, times: Any = None
    ) -> None:
        kind = "stays" if no_wait_after else "hides"
        self._link.locator_handlers.append(Listener(self._tab, kind, bool, handler, times, locator))

    def remove_locator_handler(self, locator: Locator) -> None:
        self._link.remove(lambda each: each.url == locator)

    def request_gc(self) -> None:
        self._send("force_gc")

    def bring_to_front(self) -> None:
        self._link.ask(None, "switch_tab", self._about()["id"])

    def is_closed(self) -> bool:
        tabs = self._link.ask(None, "list_tabs")
        return bool(self._tab) and all(each["id"] != self._tab for each in tabs)

    def close(self, *, run_before_unload: Any = None, reason: Any = None) -> None:
        if not self.is_closed():
            self._send("close_tab")
