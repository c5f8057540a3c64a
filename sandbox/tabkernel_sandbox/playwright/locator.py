"""Locators and handles. Each is a strict selector and a tab."""

from typing import Any, Literal, Self

from tabkernel_sandbox.playwright import aria
from tabkernel_sandbox.playwright.element import Element
from tabkernel_sandbox.playwright.link import (
    Error,
    Json,
    Link,
    invalid,
)
from tabkernel_sandbox.playwright.patterns import Text, quoted, text_part
from tabkernel_sandbox.playwright.scope import Handle, Ms, Scope

_ENTER_FRAME = "internal:control=enter-frame"
# None is for no match.
_VISIBILITIES: dict[str, list[bool | None]] = {
    "visible": [True],
    "hidden": [False, None],
    "attached": [True, False],
    "detached": [None],
}


class _Parent(Scope):
    def _then(self, *parts: str) -> "Locator":
        selector = " >> ".join(filter(None, [self._selector, *parts]))
        return Locator(self._link, self._tab, selector, self._frame)

    def _inner(self, other: "Scope") -> str:
        if other._frame != self._frame:
            raise invalid("The inner locator must belong to the same frame.")
        return other._selector


class Finder(_Parent):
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


class Queries(_Parent):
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


class Locator(Element, Finder):
    def __repr__(self) -> str:
        return f"<Locator frame={self._frame_object()!r} selector={self._selector!r}>"

    def _frame_object(self) -> Any:
        return next((each for each in self.page.frames if each._frame == self._frame), None)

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

    def __repr__(self) -> str:
        return repr(self.owner).replace("<", "<Frame", 1)

    @property
    def first(self) -> "FrameLocator":
        return self.owner.first.content_frame

    @property
    def last(self) -> "FrameLocator":
        return self.owner.last.content_frame

    def nth(self, index: int) -> "FrameLocator":
        return self.owner.nth(index).content_frame


class JSHandle(Handle):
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
        wanted = (name == "frame" and self._home) or self._read(name, None)
        frames = self._link.page_of(self._tab).frames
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


def handle_of(link: Link, tab: str | None, kept: Json) -> JSHandle:
    handle = (ElementHandle if "ref" in kept else JSHandle)(link, tab, kept.get("ref", ""))
    handle._object, handle._value = kept["object"], kept["value"]
    handle._home, handle._preview = kept["frame"], kept.get("preview", "node")
    return handle
