"""Locators and handles. Each is a strict selector and a tab."""

import base64
import os
import time
from collections.abc import Callable
from typing import Any, Literal, Self

from tabkernel_sandbox.playwright import aria
from tabkernel_sandbox.playwright.link import (
    DEFAULT_MS,
    Error,
    Json,
    Link,
    Part,
    TimeoutError,
    invalid,
    limit_of,
)
from tabkernel_sandbox.playwright.patterns import Text, quoted, text_part

Ms = float | None
_MS_BETWEEN_HANDLERS = 200
_ENTER_FRAME = "internal:control=enter-frame"
# None is for no match.
_VISIBILITIES: dict[str, list[bool | None]] = {
    "visible": [True],
    "hidden": [False, None],
    "attached": [True, False],
    "detached": [None],
}
_DISPATCH = """(element, [type, init]) => {
  const kinds = { Mouse: /click|^mouse|menu/, Pointer: /^pointer/, Keyboard: /^key/,
    Focus: /^focus|blur/, Drag: /^drag|drop/, Wheel: /wheel/ };
  const kind = Object.keys(kinds).find((each) => kinds[each].test(type)) ?? "";
  const all = { bubbles: true, cancelable: true, composed: true, ...init };
  element.dispatchEvent(new window[`${kind}Event`](type, all));
}"""
_SELECT_NONE = """(list) => {
  list.selectedIndex = -1;
  for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
}"""


def listed(value: Any) -> list[Any]:
    return [] if value is None else [*value] if isinstance(value, list | tuple) else [value]


def _point(position: Json | None) -> tuple[float, float] | None:
    return (position["x"], position["y"]) if position else None


def files_given(files: Any) -> Json:
    """Paths, and files that are given by their content."""
    contents = [
        {"filename": each["name"], "data": base64.b64encode(each["buffer"]).decode()}
        for each in listed(files)
        if isinstance(each, dict)
    ]
    paths = [os.fspath(each) for each in listed(files) if not isinstance(each, dict)]
    return {"files": paths[0] if len(paths) == 1 else paths, "content_files": contents or None}


class Scope(Part):
    """Something to search or run scripts in."""

    def __init__(self, link: Link, tab: str | None, selector: str = "", frame: str = "") -> None:
        self._link, self._tab, self._selector, self._frame = link, tab, selector, frame

    @property
    def _target(self) -> str:
        parts = [self._frame and f"frame={self._frame}", self._selector or ":root"]
        return "strict:" + " >> ".join(filter(None, parts))

    def _then(self, *parts: str) -> "Locator":
        selector = " >> ".join(filter(None, [self._selector, *parts]))
        return Locator(self._link, self._tab, selector, self._frame)

    def _inner(self, other: "Scope") -> str:
        if other._frame != self._frame:
            raise invalid("The inner locator must belong to the same frame.")
        return other._selector

    def _send(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._link.send(self._tab, name, *args, **kwargs)

    def _limit(self, timeout: Ms, kind: str = "action") -> float:
        timeouts = self._link.timeouts
        usual = timeouts.get((self._tab, "action"), DEFAULT_MS)
        return limit_of(timeout, timeouts.get((self._tab, kind), usual))

    def _now(self, name: str, argument: str | None = None) -> list[Any]:
        """For each match."""
        return [
            *self._link.ask(self._tab, "watch_property", self._target, name, argument, wait=5000)
        ]

    def _watch(
        self, name: str, is_met: Callable[[list[Any]], Any], ms: float, argument: str | None = None
    ) -> tuple[bool, list[Any]]:
        end, values = time.monotonic() + ms / 1000, None
        while True:
            self._run_locator_handlers(end)
            left = max(end - time.monotonic(), 0) * 1000
            wait = min(left, _MS_BETWEEN_HANDLERS) if self._link.locator_handlers else left
            values = self._link.ask(
                self._tab, "watch_property", self._target, name, argument, values, wait=wait
            )
            if (met := bool(is_met(values))) or time.monotonic() >= end:
                return met, values

    def _wait(self, name: str, is_met: Callable[[list[Any]], Any], ms: float, what: str) -> None:
        if not self._watch(name, is_met, ms)[0]:
            message = f"{self._link.method}: Timeout {ms:g}ms exceeded, waiting for {what}."
            raise TimeoutError(message, "timeout")

    def _run_locator_handlers(self, end: float) -> None:
        link = self._link
        for each in [e for e in link.locator_handlers if e.owner == self._tab and e.kind != "busy"]:
            kind, each.kind = each.kind, "busy"
            try:
                if any(each.url._now("visible")):
                    with link.in_handler():
                        link.run(each, each.url)
                    if kind == "hides":
                        left = max(end - time.monotonic(), 0) * 1000
                        each.url._wait("visible", lambda all: not any(all), left, "it to be hidden")
            finally:
                each.kind = kind

    def _evaluate(self, target: str | None, js: str, arg: Any, **options: Any) -> Any:
        handles: list[str] = []

        def sendable(value: Any) -> Any:
            if isinstance(value, JSHandle):
                if not (name := value._object or value._selector):
                    return value._value
                handles.append(name)
                return {"tabkernel:handle": len(handles) - 1}
            if isinstance(value, dict):
                return {key: sendable(each) for key, each in value.items()}
            return [*map(sendable, value)] if isinstance(value, list | tuple) else value

        given = {"arg": sendable(arg), "handles": handles or None, "frame_id": self._frame or None}
        result = self._send("evaluate_on", target, js, **given, **options)
        if "wanted" not in options:
            return result
        kind = ElementHandle if "ref" in result else JSHandle
        handle = kind(self._link, self._tab, result.get("ref", ""))
        handle._object, handle._value = result["object"], result["value"]
        handle._home, handle._preview = result["frame"], result.get("preview", "node")
        return handle


class Finder(Scope):
    def locator(self, selector_or_locator: "str | Locator", **filters: Any) -> "Locator":
        inner = selector_or_locator
        return self._then(inner if isinstance(inner, str) else self._inner(inner)).filter(**filters)

    def frame_locator(self, selector: str) -> "FrameLocator":
        return self._then(selector).content_frame

    def get_by_role(
        self,
        role: str,
        *,
        name: Text | None = None,
        exact: bool | None = None,
        description: Text | None = None,
        **states: bool | int | None,
    ) -> "Locator":
        given = {k.replace("_", "-"): str(v).lower() for k, v in states.items() if v is not None}
        given |= {} if name is None else {"name": text_part(name, exact)}
        described = "" if description is None else f"description={text_part(description, exact)}"
        return self._then(
            f"role={role}" + "".join(f"[{k}={v}]" for k, v in given.items()), described
        )

    def get_by_text(self, text: Text, *, exact: bool | None = None) -> "Locator":
        return self._then(f"text={text_part(text, exact)}")

    def get_by_label(self, text: Text, *, exact: bool | None = None) -> "Locator":
        return self._then(f"label={text_part(text, exact)}")

    def get_by_placeholder(self, text: Text, *, exact: bool | None = None) -> "Locator":
        return self._then(f"placeholder={text_part(text, exact)}")

    def get_by_alt_text(self, text: Text, *, exact: bool | None = None) -> "Locator":
        return self._then(f"alt={text_part(text, exact)}")

    def get_by_title(self, text: Text, *, exact: bool | None = None) -> "Locator":
        return self._then(f"title={text_part(text, exact)}")

    def get_by_test_id(self, test_id: Text) -> "Locator":
        return self._then(f"testid={text_part(test_id, True)}")


class Queries(Scope):
    """The older calls, which take the first match."""

    def query_selector(self, selector: str, *, strict: bool = False) -> "ElementHandle | None":
        found = self._then(selector, "" if strict else "nth=0")
        ref = found._sole(found._send("get_property", found._target, "ref", every=True))
        return ElementHandle(self._link, self._tab, ref) if ref else None

    def query_selector_all(self, selector: str) -> list["ElementHandle"]:
        return self._then(selector).element_handles()

    def wait_for_selector(
        self, selector: str, *, state: str = "visible", timeout: Ms = None, strict: bool = False
    ) -> "ElementHandle | None":
        self._then(selector, "" if strict else "nth=0").wait_for(state=state, timeout=timeout)
        return self.query_selector(selector) if state in ("visible", "attached") else None

    def eval_on_selector(self, selector: str, expression: str, arg: Any = None) -> Any:
        return self._then(selector, "nth=0").evaluate(expression, arg, timeout=1)

    def eval_on_selector_all(self, selector: str, expression: str, arg: Any = None) -> Any:
        return self._then(selector).evaluate_all(expression, arg)


class Element(Scope):
    """What a locator and an element's handle can both do."""

    def _act(
        self, name: str, *args: Any, timeout: Ms = None, no_wait_after: Any = None, **kwargs: Any
    ) -> Any:
        limit = self._limit(timeout)
        end = time.monotonic() + limit / 1000
        while self._link.locator_handlers and not kwargs.get("force") and time.monotonic() < end:
            self._run_locator_handlers(end)
            try:
                return self._send(name, self._target, *args, wait=_MS_BETWEEN_HANDLERS, **kwargs)
            except TimeoutError as error:
                if error.code == "timeout" or time.monotonic() >= end:  # It may have been done.
                    error.message = error.message.replace(
                        f"{_MS_BETWEEN_HANDLERS}ms", f"{limit:g}ms"
                    )
                    raise
        return self._send(name, self._target, *args, wait=limit, **kwargs)

    def _read(self, name: str, timeout: Ms, *argument: str) -> Any:
        return self._act("get_property", name, *argument, timeout=timeout)

    def _sole(self, values: list[Any]) -> Any:
        if len(values) > 1:
            message = f"strict mode violation: {self._selector!r} matches {len(values)} elements."
            raise Error(message, "ambiguous_selector", "Add exact=True, .first or .filter(...).")
        return values[0] if values else None

    def click(
        self,
        *,
        position: Json | None = None,
        delay: Ms = None,
        trial: bool | None = None,
        steps: int | None = None,
        **options: Any,
    ) -> None:
        if not (trial or delay):
            self._act("browser_click", position=_point(position), **options)
            return
        self.hover(position=position, timeout=options.get("timeout"), force=options.get("force"))
        if trial:
            self._wait("enabled", all, self._limit(options.get("timeout")), "it to be enabled")
        elif delay:
            self._send("browser_mouse", "down", button=options.get("button"))
            self._link.wait_until(lambda: False, delay)
            self._send("browser_mouse", "up", button=options.get("button"))

    def dblclick(self, *, delay: Ms = None, **options: Any) -> None:
        self.click(click_count=2, **options)

    def hover(self, *, position: Json | None = None, **options: Any) -> None:
        self._act("browser_hover", position=_point(position), **options)

    def fill(self, value: Any, *, force: bool | None = None, **options: Any) -> None:
        self._act("browser_fill", value, **options)

    def clear(self, **options: Any) -> None:
        self.fill("", **options)

    def press(self, key: str, *, delay: Ms = None, timeout: Ms = None, **_: Any) -> None:
        self._run_locator_handlers(time.monotonic() + self._limit(timeout) / 1000)
        self._send("browser_press_key", key, target=self._target, wait=timeout)

    def press_sequentially(self, text: Any, **options: Any) -> None:
        self._act("browser_type", text, **options)

    def type(self, text: Any, **options: Any) -> None:
        self.press_sequentially(text, **options)

    def set_checked(
        self, checked: bool, *, force: Any = None, position: Any = None, **options: Any
    ) -> None:
        outcome = self._act("browser_check", checked, **options)
        if outcome["warnings"] and (not checked) in self._now("checked"):
            raise Error("Clicking the checkbox did not change its state.")

    def check(self, **options: Any) -> None:
        self.set_checked(True, **options)

    def uncheck(self, **options: Any) -> None:
        self.set_checked(False, **options)

    def select_option(
        self,
        value: Any = None,
        *,
        label: Any = None,
        index: Any = None,
        element: Any = None,
        force: bool | None = None,
        **options: Any,
    ) -> list[str]:
        wanted = listed(value) + listed(label) + [e.text_content().strip() for e in listed(element)]
        if index is not None or len(wanted) != 1:
            wanted = self._among_options(wanted, listed(index), options.get("timeout"))
        if not wanted:
            self.evaluate(_SELECT_NONE)
            return []
        chosen = wanted[0] if len(wanted) == 1 else wanted
        outcome = self._act("browser_select_option", chosen, exact=True, **options)
        held = [each for each in self._now("options") if each]
        if not held:  # It is a custom widget, or the page has been left.
            return listed(outcome["selected"])
        return [each["value"] for each in held[0]["options"] if each["selected"]]

    def _among_options(self, texts: list[str], indices: list[int], timeout: Ms) -> list[str]:
        """Of several, a list for one choice takes the first that it has."""
        if not (state := self._read("options", timeout)):
            return texts
        options = state["options"]
        if any(not 0 <= each < len(options) for each in indices):
            raise invalid(f"The list has options 0 to {len(options) - 1}.")
        texts = texts + [options[each]["label"] or options[each]["value"] for each in indices]
        known = [
            text for each in options for text in texts if text in (each["value"], each["label"])
        ]
        return texts if state["multiple"] else (known or texts)[:1]

    def set_input_files(self, files: Any, **options: Any) -> None:
        self._act("browser_file_upload", **files_given(files), **options)

    def focus(self, *, timeout: Ms = None) -> None:
        self._act("browser_focus", timeout=timeout)

    def blur(self, *, timeout: Ms = None) -> None:
        self._act("browser_focus", "blurred", timeout=timeout)

    def select_text(self, *, force: bool | None = None, timeout: Ms = None) -> None:
        self.scroll_into_view_if_needed(timeout=timeout)
        self._act("browser_focus", "selected", timeout=timeout)

    def scroll_into_view_if_needed(self, *, timeout: Ms = None) -> None:
        if self._now("viewport_ratio") != [1]:
            self._act("browser_scroll", timeout=timeout)

    def dispatch_event(
        self, type: str, event_init: Json | None = None, *, timeout: Ms = None
    ) -> None:
        self._evaluate(self._target, _DISPATCH, [type, event_init], wait=timeout)

    def evaluate(self, expression: str, arg: Any = None, *, timeout: Ms = None) -> Any:
        return self._evaluate(self._target, expression, arg, wait=timeout)

    def evaluate_handle(self, expression: str, arg: Any = None, *, timeout: Ms = None) -> Any:
        return self._evaluate(self._target, expression, arg, wait=timeout, wanted="handle")

    def screenshot(self, *, timeout: Ms = None, **options: Any) -> bytes:
        return screenshot(self, self._target, timeout=timeout, **options)

    def bounding_box(self, *, timeout: Ms = None) -> Any:
        return self._read("box", timeout)

    def get_attribute(self, name: str, *, timeout: Ms = None) -> Any:
        return self._read("attribute", timeout, name)

    def text_content(self, *, timeout: Ms = None) -> Any:
        return self._read("text_content", timeout)

    def inner_text(self, *, timeout: Ms = None) -> Any:
        return self._read("inner_text", timeout)

    def inner_html(self, *, timeout: Ms = None) -> Any:
        return self._read("inner_html", timeout)

    def input_value(self, *, timeout: Ms = None) -> Any:
        return self._read("value", timeout)

    def is_checked(self, *, timeout: Ms = None) -> bool:
        return self._read("checked", timeout) is True

    def is_editable(self, *, timeout: Ms = None) -> bool:
        return bool(self._read("editable", timeout))

    def is_enabled(self, *, timeout: Ms = None) -> bool:
        return bool(self._read("enabled", timeout))

    def is_disabled(self, *, timeout: Ms = None) -> bool:
        return not self.is_enabled(timeout=timeout)

    def is_visible(self, *, timeout: Ms = None) -> bool:
        return bool(self._sole(self._send("get_property", self._target, "visible", every=True)))

    def is_hidden(self, *, timeout: Ms = None) -> bool:
        return not self.is_visible()


def screenshot(
    scope: Scope,
    target: str | None,
    *,
    path: Any = None,
    type: str | None = None,
    full_page: bool | None = None,
    timeout: Ms = None,
    quality: Any = None,
    scale: Any = None,
    animations: Any = None,
    caret: Any = None,
) -> bytes:
    given = {"path": path and os.fspath(path), "format": type, "full_page": full_page}
    return base64.b64decode(scope._send("take_screenshot", target, wait=timeout, **given)["data"])


class Locator(Element, Finder):
    def __repr__(self) -> str:
        return f"<Locator selector={self._selector!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Locator) and (other._tab, other._target) == (
            self._tab,
            self._target,
        )

    def __hash__(self) -> int:
        return hash(self._target)

    @property
    def page(self) -> Any:
        return self._link.page_of(self._tab)

    @property
    def first(self) -> "Locator":
        return self._then("nth=0")

    @property
    def last(self) -> "Locator":
        return self._then("nth=-1")

    @property
    def content_frame(self) -> "FrameLocator":
        return FrameLocator(self)

    def nth(self, index: int) -> "Locator":
        return self._then(f"nth={index}")

    def filter(
        self,
        *,
        has_text: Text | None = None,
        has_not_text: Text | None = None,
        has: "Locator | None" = None,
        has_not: "Locator | None" = None,
        visible: bool | None = None,
    ) -> "Locator":
        return self._then(
            f"internal:has-text={text_part(has_text)}" if has_text else "",
            f"internal:has-not-text={text_part(has_not_text)}" if has_not_text else "",
            f"internal:has={quoted(self._inner(has))}" if has else "",
            f"internal:has-not={quoted(self._inner(has_not))}" if has_not else "",
            "" if visible is None else f"visible={str(visible).lower()}",
        )

    def and_(self, locator: "Locator") -> "Locator":
        return self._then(f"and={quoted(self._beside(locator))}")

    def or_(self, locator: "Locator") -> "Locator":
        return self._then(f"or={quoted(self._beside(locator))}")

    def _beside(self, other: "Locator") -> str:
        """Without the way into the frame that both are in."""
        frame = self._selector.rpartition(_ENTER_FRAME)
        return self._inner(other).removeprefix(f"{frame[0]}{frame[1]} >> ")

    def describe(self, description: str) -> Self:
        return self

    def _all(self, name: str) -> list[Any]:
        return [*self._send("get_property", self._target, name, every=True)]

    def count(self) -> int:
        return len(self._all("visible"))

    def all(self) -> list["Locator"]:
        return [self.nth(index) for index in range(self.count())]

    def all_inner_texts(self) -> list[str]:
        return self._all("inner_text")

    def all_text_contents(self) -> list[str]:
        return self._all("text_content")

    def element_handle(self, *, timeout: Ms = None) -> "ElementHandle":
        return ElementHandle(self._link, self._tab, self._read("ref", timeout))

    def element_handles(self) -> list["ElementHandle"]:
        return [ElementHandle(self._link, self._tab, ref) for ref in self._all("ref")]

    def evaluate_all(self, expression: str, arg: Any = None) -> Any:
        return self._evaluate(self._target, expression, arg, every=True)

    def aria_snapshot(self, *, depth: int | None = None, timeout: Ms = None) -> str:
        return aria.written(aria.tree_of(self._read("outline", timeout)), depth)

    def highlight(self) -> None:
        self._act("highlight_element")

    def wait_for(self, *, state: str = "visible", timeout: Ms = None) -> None:
        if not (values := _VISIBILITIES.get(state)):
            raise invalid("state is one of attached, detached, visible and hidden.")
        what = f"{self._selector!r} to be {state}"
        self._wait("visible", lambda all: self._sole(all) in values, self._limit(timeout), what)

    def wait_for_function(self, expression: str, *, arg: Any = None, timeout: Ms = None) -> None:
        self._evaluate(self._target, expression, arg, wait=timeout, wanted="truthy")

    def drag_to(
        self,
        target: "Locator",
        *,
        source_position: Json | None = None,
        target_position: Json | None = None,
        steps: int | None = None,
        force: bool | None = None,
        timeout: Ms = None,
    ) -> None:
        def place(locator: Locator, position: Json | None) -> Any:
            if not position:
                return locator._target
            box = locator.bounding_box(timeout=timeout)
            return box["x"] + position["x"], box["y"] + position["y"]

        if source_position or target_position:
            self.scroll_into_view_if_needed(timeout=timeout)
        ends = place(self, source_position), place(target, target_position)
        self._send("browser_drag", *ends, steps=steps, wait=timeout)


class FrameLocator(Finder):
    def __init__(self, owner: Locator) -> None:
        super().__init__(owner._link, owner._tab, owner._then(_ENTER_FRAME)._selector, owner._frame)
        self.owner = owner

    @property
    def first(self) -> "FrameLocator":
        return self.owner.first.content_frame

    @property
    def last(self) -> "FrameLocator":
        return self.owner.last.content_frame

    def nth(self, index: int) -> "FrameLocator":
        return self.owner.nth(index).content_frame


class JSHandle(Scope):
    _object: str | None = None
    _value: Any = None
    _home = ""  # The frame that has the object.
    _preview = "node"

    def __repr__(self) -> str:
        return f"JSHandle@{self._preview}"

    def _on_itself(self, js: str, arg: Any, **options: Any) -> Any:
        frame = Scope(self._link, self._tab, frame=self._home)
        function = f"([handle, arg]) => ({js.strip().rstrip(';')}\n)(handle, arg)"
        return frame._evaluate(None, function, [self, arg], **options)

    def evaluate(self, expression: str, arg: Any = None) -> Any:
        return self._on_itself(expression, arg)

    def evaluate_handle(self, expression: str, arg: Any = None) -> Any:
        return self._on_itself(expression, arg, wanted="handle")

    def get_property(self, property_name: str) -> Any:
        return self.evaluate_handle("(value, name) => value[name]", property_name)

    def json_value(self) -> Any:
        return self.evaluate("(value) => value") if self._object or self._selector else self._value

    def as_element(self) -> "ElementHandle | None":
        return self if isinstance(self, ElementHandle) else None

    def dispose(self) -> None:
        """It goes with its page."""


class ElementHandle(Element, Queries, JSHandle):
    """A ref."""

    def _frame_named(self, name: str) -> Any:
        wanted, frames = self._read(name, None), self._link.page_of(self._tab).frames
        return next((each for each in frames if each._id == wanted), None)

    def owner_frame(self) -> Any:
        return self._frame_named("frame")

    def content_frame(self) -> Any:
        return self._frame_named("content_frame")

    def wait_for_element_state(
        self,
        state: Literal["visible", "hidden", "stable", "enabled", "disabled", "editable"],
        *,
        timeout: Ms = None,
    ) -> None:
        name = {"hidden": "visible", "stable": "visible", "disabled": "enabled"}.get(state, state)

        def is_met(values: list[Any]) -> bool:
            if not values and state != "hidden":
                raise Error("Element is not attached to the DOM.", "stale_ref")
            return any(values) != (state in ("hidden", "disabled"))

        self._wait(name, is_met, self._limit(timeout), f"it to be {state}")
