"""What pages, frames, locators and handles share: a tab, a selector, waiting and scripts."""

import time
from collections.abc import Callable
from typing import Any

from tabkernel_sandbox.playwright.link import DEFAULT_MS, Link, Part, TimeoutError, limit_of

Ms = float | None
MS_BETWEEN_HANDLERS = 200


class Scope(Part):
    """Something to search or run scripts in."""

    def __init__(self, link: Link, tab: str | None, selector: str = "", frame: str = "") -> None:
        self._link, self._tab, self._selector, self._frame = link, tab, selector, frame

    @property
    def _target(self) -> str:
        parts = [self._frame and f"frame={self._frame}", self._selector or ":root"]
        return "strict:" + " >> ".join(filter(None, parts))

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
            wait = min(left, MS_BETWEEN_HANDLERS) if self._link.locator_handlers else left
            values = self._link.ask(
                self._tab, "watch_property", self._target, name, argument, values, wait=wait
            )
            met = bool(is_met(values))
            if not met and name == "visible" and not any(values) and is_met([True]):
                # Our action may have waited until the message that it raised had gone.
                met = self._link.ask(self._tab, "watch_property", self._target, "was_toast")[0]
            if met or time.monotonic() >= end:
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
            if isinstance(value, Handle):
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
        return self._link.handle_of(self._tab, result)


class Handle(Scope):
    """An element's has a ref as its selector."""

    _object: str | None = None
    _value: Any = None
    _home = ""  # The frame that has the object.
    _preview = "node"
