"""`expect`: assertions that are tried again whenever what they are about changes."""

import re
import time
from collections.abc import Callable
from typing import Any

from tabkernel_sandbox.playwright import aria
from tabkernel_sandbox.playwright.link import Error, Part, invalid, limit_of
from tabkernel_sandbox.playwright.locator import Locator
from tabkernel_sandbox.playwright.network import APIResponse
from tabkernel_sandbox.playwright.patterns import Text
from tabkernel_sandbox.playwright.scope import Ms, Scope

_MS_BETWEEN_SCRIPTS = 100
_ANY = object()
_PROPERTY = "(element, path) => path.split('.').reduce((value, key) => value?.[key], element)"


def _squeezed(text: str) -> str:
    return " ".join(text.replace("\u200b", "").replace("\xad", "").split())


def _fits(wanted: Text, text: Any, ignore_case: bool | None = None, how: str = "equal") -> bool:
    """`how` is "equal", or "words" or "part", which disregard how the spaces are written."""
    if text is None:
        return False
    if isinstance(wanted, re.Pattern):
        flags = wanted.flags if ignore_case is None else wanted.flags & ~re.I | re.I * ignore_case
        return bool(re.search(wanted.pattern, text, flags))
    sides = [each if how == "equal" else _squeezed(each) for each in (wanted, text)]
    wanted, text = (each.lower() if ignore_case else each for each in sides)
    return bool(wanted in text if how == "part" else wanted == text)


def _each(wanted: Any, values: list[Any], fits: Callable[[Any, Any], bool]) -> bool:
    return len(wanted) == len(values) and all(map(fits, wanted, values))


class FailedExpectation(AssertionError):
    """In a skill it is a failed check."""


class Assertions(Part):
    """Each `to_...` also has a `not_to_...`."""

    def __init__(self, subject: Any, message: str | None, ms: float, negated: bool = False) -> None:
        self._link, self._subject = subject._link, subject
        self._message, self._ms, self._negated = message, ms, negated

    def __getattr__(self, name: str) -> Any:
        if name.startswith("not_to_"):
            return getattr(Assertions(self._subject, self._message, self._ms, True), name[4:])
        return super().__getattr__(name)

    def _fail(self, claim: str, wanted: Any, actual: Any, ms: float | None = None) -> None:
        subject, method = self._subject, self._link.method.rpartition(".")[2]
        shown = getattr(wanted, "pattern", wanted)
        noun, _, claim = claim.rpartition(": ")
        claim = f"{noun or type(subject).__name__} expected {'not ' * self._negated}to {claim}"
        if self._message:
            claim = self._message + f"\nExpected value: '{shown}'" * (wanted is not _ANY)
        elif wanted is not _ANY:
            claim += f" '{shown}'"
        log = f'\nExpect "{method}" with timeout {ms:g}ms, on {subject!r}' if ms else ""
        raise FailedExpectation(f"{claim}\nActual value: {actual}{log}")

    def _check(
        self,
        claim: str,
        wanted: Any,
        name: str,
        test: Callable[[Any], Any],
        timeout: Ms,
        argument: str | None = None,
        *,
        of_all: bool = False,
        if_missing: bool | None = None,
    ) -> None:
        """Without `if_missing`, neither it nor its opposite holds of an element that is missing."""
        subject: Scope = self._subject
        ms = limit_of(timeout, self._ms)

        def is_met(values: list[Any]) -> bool:
            if of_all:
                return bool(test(values)) != self._negated
            if isinstance(subject, Locator):
                subject._sole(values)
            holds = bool(test(values[0])) if values else if_missing
            return holds is not None and holds != self._negated

        try:
            met, values = subject._watch(name, is_met, ms, argument)
        except Error as error:
            if error.code not in ("ambiguous_selector", "invalid_argument"):
                raise
            met, values, name, of_all = (
                False,
                [f"Error: {error.message.removeprefix(f'{self._link.method}: ')}"],
                "",
                False,
            )
        if not met:
            actual = values if of_all else values[0] if values else "no element matches"
            if name == "visible" and values:
                actual = "visible" if values[0] else "hidden"
            if name == "outline" and values:
                actual = "\n" + aria.written(aria.tree_of(values[0]))
            self._fail(claim, wanted, len(values) if name == "ref" else actual, ms)

    def _state(self, name: str, words: str, wanted: Any, timeout: Ms, **options: Any) -> None:
        claim = f"be {words.split()[wanted is False]}"
        self._check(
            claim, _ANY, name, lambda value: value == (wanted is not False), timeout, **options
        )

    def _text(self, name: str, wanted: Text, timeout: Ms, ignore_case: Any, how: str) -> None:
        claim = (
            f"have {name.replace('_', ' ')}" if name not in ("title", "url") else f"Page {name}: be"
        )
        self._check(
            claim, wanted, name, lambda text: _fits(wanted, text, ignore_case, how), timeout
        )

    def to_be_visible(self, *, visible: bool | None = None, timeout: Ms = None) -> None:
        self._state("visible", "visible hidden", visible, timeout, if_missing=visible is False)

    def to_be_hidden(self, *, timeout: Ms = None) -> None:
        self.to_be_visible(visible=False, timeout=timeout)

    def to_be_attached(self, *, attached: bool | None = None, timeout: Ms = None) -> None:
        wanted = attached is not False
        claim = "be attached" if wanted else "be detached"
        self._check(claim, _ANY, "role", lambda _: wanted, timeout, if_missing=not wanted)

    def to_be_enabled(self, *, enabled: bool | None = None, timeout: Ms = None) -> None:
        self._state("enabled", "enabled disabled", enabled, timeout)

    def to_be_disabled(self, *, timeout: Ms = None) -> None:
        self.to_be_enabled(enabled=False, timeout=timeout)

    def to_be_editable(self, *, editable: bool | None = None, timeout: Ms = None) -> None:
        self._state("editable", "editable readonly", editable, timeout)

    def to_be_empty(self, *, timeout: Ms = None) -> None:
        self._state("empty", "empty", True, timeout)

    def to_be_focused(self, *, timeout: Ms = None) -> None:
        self._state("focused", "focused", True, timeout)

    def to_be_checked(
        self, *, checked: bool | None = None, indeterminate: bool | None = None, timeout: Ms = None
    ) -> None:
        if indeterminate and checked is not None:
            raise AssertionError("Can't assert indeterminate and checked at the same time.")
        if indeterminate:
            self._check(
                "be indeterminate", _ANY, "checked", lambda value: value == "mixed", timeout
            )
        else:
            self._state("checked", "checked unchecked", checked, timeout)

    def to_be_in_viewport(self, *, ratio: float | None = None, timeout: Ms = None) -> None:
        def test(share: float) -> bool:
            return share > max((ratio or 0) - 1e-9, 0)

        self._check("be in viewport", _ANY, "viewport_ratio", test, timeout, if_missing=False)

    def to_have_count(self, count: int, *, timeout: Ms = None) -> None:
        self._check("have count", count, "ref", lambda all: len(all) == count, timeout, of_all=True)

    def _texts(self, wanted: Any, how: str, inner: Any, ignore_case: Any, timeout: Ms) -> None:
        def fits(one: Text, text: str) -> bool:
            return _fits(one, text, ignore_case, how)

        def test(found: Any) -> bool:
            if not is_list:
                return fits(wanted, found)
            rest = iter(found)
            in_order = all(any(fits(one, text) for text in rest) for one in wanted)
            return in_order if how == "part" else _each(wanted, found, fits)

        is_list, claim = isinstance(wanted, list | tuple), "contain" if how == "part" else "have"
        name = "inner_text" if inner else "text"
        self._check(f"{claim} text", wanted, name, test, timeout, of_all=is_list)

    def to_have_text(
        self,
        expected: Any,
        *,
        use_inner_text: Any = None,
        ignore_case: Any = None,
        timeout: Ms = None,
    ) -> None:
        self._texts(expected, "words", use_inner_text, ignore_case, timeout)

    def to_contain_text(
        self,
        expected: Any,
        *,
        use_inner_text: Any = None,
        ignore_case: Any = None,
        timeout: Ms = None,
    ) -> None:
        self._texts(expected, "part", use_inner_text, ignore_case, timeout)

    def to_have_attribute(
        self, name: str, value: Any = _ANY, *, ignore_case: bool | None = None, timeout: Ms = None
    ) -> None:
        def test(text: str | None) -> bool:
            return text is not None if value is _ANY else _fits(value, text, ignore_case)

        self._check(f"have attribute {name}", value, "attribute", test, timeout, name)

    def to_have_id(self, id: Text, *, timeout: Ms = None) -> None:
        self.to_have_attribute("id", id, timeout=timeout)

    def _classes(
        self, verb: str, wanted: Any, fits: Callable[[Any, Any], bool], timeout: Ms
    ) -> None:
        def test(found: Any) -> bool:
            return _each(wanted, found, fits) if is_list else fits(wanted, found)

        is_list = isinstance(wanted, list | tuple)
        self._check(f"{verb} class", wanted, "attribute", test, timeout, "class", of_all=is_list)

    def to_have_class(self, expected: Any, *, timeout: Ms = None) -> None:
        self._classes("have", expected, lambda one, text: _fits(one, text or ""), timeout)

    def to_contain_class(self, expected: Any, *, timeout: Ms = None) -> None:
        def fits(one: str, text: str | None) -> bool:
            return {*one.split()} <= {*(text or "").split()}

        self._classes("contain", expected, fits, timeout)

    def to_have_css(self, name: str, value: Text, *, timeout: Ms = None) -> None:
        self._check(
            f"have CSS {name}", value, "css", lambda text: _fits(value, text), timeout, name
        )

    def to_have_value(self, value: Text, *, timeout: Ms = None) -> None:
        self._text("value", value, timeout, None, "equal")

    def to_have_values(self, values: list[Text], *, timeout: Ms = None) -> None:
        self._check("have Values", values, "values", lambda all: _each(values, all, _fits), timeout)

    def to_have_role(self, role: str, *, timeout: Ms = None) -> None:
        if not isinstance(role, str):
            raise invalid("The role has to be a string.")
        self._text("role", role, timeout, None, "equal")

    def to_have_accessible_name(
        self, name: Text, *, ignore_case: Any = None, timeout: Ms = None
    ) -> None:
        self._text("accessible_name", name, timeout, ignore_case, "words")

    def to_have_accessible_description(
        self, description: Text, *, ignore_case: Any = None, timeout: Ms = None
    ) -> None:
        self._text("accessible_description", description, timeout, ignore_case, "words")

    def to_have_accessible_error_message(
        self, error_message: Text, *, ignore_case: Any = None, timeout: Ms = None
    ) -> None:
        self._text("accessible_error_message", error_message, timeout, ignore_case, "words")

    def to_have_title(self, title_or_reg_exp: Text, *, timeout: Ms = None) -> None:
        self._text("title", title_or_reg_exp, timeout, None, "words")

    def to_have_url(
        self, url_or_reg_exp: Text, *, ignore_case: Any = None, timeout: Ms = None
    ) -> None:
        self._text("url", url_or_reg_exp, timeout, ignore_case, "equal")

    def to_match_aria_snapshot(self, expected: str, *, timeout: Ms = None) -> None:
        template = aria.parsed(expected)

        def test(outline: Any) -> bool:
            return aria.holds(aria.tree_of(outline), template)

        self._check("match Aria snapshot", expected, "outline", test, timeout)

    def to_have_js_property(self, name: str, value: Any, *, timeout: Ms = None) -> None:
        end = time.monotonic() + (ms := limit_of(timeout, self._ms)) / 1000
        while (
            (found := self._subject.evaluate(_PROPERTY, name, timeout=ms)) == value
        ) == self._negated:
            if time.monotonic() > end:
                self._fail(f"have JS Property {name}", value, found, ms)
            self._link.wait_until(lambda: False, _MS_BETWEEN_SCRIPTS)

    def to_be_ok(self) -> None:
        if self._subject.ok == self._negated:
            self._fail("be ok", _ANY, f"\n{self._subject._exchange()}")


class Expect:
    """Retrying assertions, as in expect(page.get_by_text("Saved")).to_be_visible()."""

    _ms: float = 5000

    def __call__(self, actual: Any, message: str | None = None) -> Assertions:
        if not isinstance(actual, Scope | APIResponse):
            raise ValueError(f"expect takes a locator, a page or a response, not {actual!r:.60}.")
        return Assertions(actual, message, self._ms)

    def set_options(self, timeout: float = 5000) -> None:
        self._ms = timeout


expect = Expect()
