"""The actions and reads that locators and element handles share."""

import base64
import os
import time
from pathlib import Path
from typing import Any

from tabkernel_sandbox.output import Image
from tabkernel_sandbox.playwright.link import Error, Json, TimeoutError, invalid
from tabkernel_sandbox.playwright.scope import MS_BETWEEN_HANDLERS, Ms, Scope

_DISPATCH = """(element, [type, init]) => {
  const kinds = { Mouse: /click|^mouse|menu/, Pointer: /^pointer/, Keyboard: /^key/,
    Focus: /^focus|blur/, Drag: /^drag|drop/, Wheel: /wheel/ };
  const kind = Object.keys(kinds).find((each) => kinds[each].test(type)) ?? "";
  const all = { bubbles: true, cancelable: true, composed: true, ...init };
  element.dispatchEvent(new window[`${kind}Event`](type, all));
}"""
_DROP = """(element, [files, data]) => {
  const dataTransfer = new DataTransfer();
  for (const [name, type, content] of files) {
    const bytes = Uint8Array.from(atob(content), (each) => each.charCodeAt(0));
    dataTransfer.items.add(new File([bytes], name, { type }));
  }
  for (const type in data) dataTransfer.setData(type, data[type]);
  const init = { bubbles: true, cancelable: true, composed: true, dataTransfer };
  const fire = (type) => element.dispatchEvent(new DragEvent(type, init));
  fire("dragenter");
  if (fire("dragover")) throw new Error("It does not take the drop.");
  fire("drop");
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


class Element(Scope):
    def _act(
        self, name: str, *args: Any, timeout: Ms = None, no_wait_after: Any = None, **kwargs: Any
    ) -> Any:
        limit = self._limit(timeout)
        end = time.monotonic() + limit / 1000
        while self._link.locator_handlers and not kwargs.get("force") and time.monotonic() < end:
            self._run_locator_handlers(end)
            try:
                return self._send(name, self._target, *args, wait=MS_BETWEEN_HANDLERS, **kwargs)
            except TimeoutError as error:
                if error.code == "timeout" or time.monotonic() >= end:  # It may have been done.
                    error.message = error.message.replace(
                        f"{MS_BETWEEN_HANDLERS}ms", f"{limit:g}ms"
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
        scroll: str | None = None,
        **options: Any,
    ) -> None:
        if scroll == "none":
            ms = self._limit(options.get("timeout"))
            self._wait("viewport_ratio", any, ms, "it, but the element is outside of the viewport")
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

    def tap(self, *, position: Json | None = None, **options: Any) -> None:
        self._act("browser_tap", position=_point(position), **options)

    def drop(self, payload: Json, *, timeout: Ms = None) -> None:
        def described(file: Any) -> list[str]:
            if not isinstance(file, dict):
                file = {"name": Path(file).name, "buffer": Path(file).read_bytes()}
            return [
                file["name"],
                file.get("mimeType", ""),
                base64.b64encode(file["buffer"]).decode(),
            ]

        given = [[*map(described, listed(payload.get("files")))], payload.get("data", {})]
        self._evaluate(self._target, _DROP, given, wait=timeout)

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


class Picture(bytes):
    """It prints as the image, and not as its bytes."""

    _image: Image

    def __repr__(self) -> str:
        return repr(self._image)

    __str__ = __repr__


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
    image = scope._send("take_screenshot", target, wait=timeout, **given)
    picture = Picture(base64.b64decode(image["data"]))
    picture._image = Image(image)
    return picture
