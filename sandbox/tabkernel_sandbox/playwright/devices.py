"""A page's keyboard, mouse and web storage."""

from typing import Any

from tabkernel_sandbox.playwright.link import Error, Link, Part
from tabkernel_sandbox.playwright.scope import Ms


class _Device(Part):
    def __init__(self, link: Link, tab: str | None) -> None:
        self._link, self._tab = link, tab

    def _send(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._link.send(self._tab, name, *args, **kwargs)


class Keyboard(_Device):
    def press(self, key: str, *, delay: Ms = None) -> None:
        self._send("browser_press_key", key)

    def down(self, key: str) -> None:
        self._send("browser_press_key", key, action="down")

    def up(self, key: str) -> None:
        self._send("browser_press_key", key, action="up")

    def type(self, text: Any, *, delay: Ms = None) -> None:
        try:
            self._send("browser_type", None, text, delay=delay)
        except Error as error:
            if error.code != "element_not_found" or not isinstance(text, str):
                raise
            for key in text:  # No field has the focus, so the page itself gets the keys.
                self.press(key)

    def insert_text(self, text: str) -> None:
        self._send("cdp", "Input.insertText", {"text": text})


class Mouse(_Device):
    def move(self, x: float, y: float, *, steps: int | None = None) -> None:
        self._send("browser_mouse", "move", (x, y), steps=steps)

    def down(self, **options: Any) -> None:
        self._send("browser_mouse", "down", **options)

    def up(self, **options: Any) -> None:
        self._send("browser_mouse", "up", **options)

    def click(self, x: float, y: float, *, delay: Ms = None, **options: Any) -> None:
        self._send("browser_click", (x, y), **options)

    def dblclick(self, x: float, y: float, **options: Any) -> None:
        self.click(x, y, click_count=2, **options)

    def wheel(self, delta_x: float, delta_y: float) -> None:
        pointer = self._link.ask(self._tab, "describe_tab")["pointer"]
        self._send("browser_scroll", pointer, dx=delta_x, dy=delta_y)


class WebStorage(_Device):
    def __init__(self, link: Link, tab: str | None, area: str) -> None:
        super().__init__(link, tab)
        self._area = area

    def items(self) -> list[dict[str, str]]:
        return [{"name": k, "value": v} for k, v in self._send("get_storage", self._area).items()]

    def get_item(self, name: str) -> Any:
        return self._send("get_storage", self._area, name)

    def set_item(self, name: str, value: str) -> None:
        self._send("set_storage", name, value, self._area)

    def remove_item(self, name: str) -> None:
        self._send("evaluate_on", None, f"(name) => {self._area}Storage.removeItem(name)", name)

    def clear(self) -> None:
        self._send("clear_storage", self._area)
