"""The selector language, parsed into the steps that the page agent runs."""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, groupby, takewhile
from typing import cast

from tabkernel_bridge.core.errors import BrowserError, closest
from tabkernel_bridge.scripts import shapes

MAX_LENGTH = 4000
MAX_STEPS = 20
STRICT = "strict:"  # Before a selector: it means just what it does in Playwright.
_ENTER_FRAME = "internal:control=enter-frame"

_TEXT_FILTERS = ("has-text", "has-not-text", "description")
_BY_TEXT = ("text", "label", "placeholder", "hint", "title", "alt", "testid", *_TEXT_FILTERS)
_BY_SELECTOR = ("has", "has-not", "and", "or")
_ENGINES = ("css", "role", "xpath", "ref", "frame", "nth", "visible", *_BY_TEXT, *_BY_SELECTOR)
_FILTERS = ("nth", "visible", *_TEXT_FILTERS, *_BY_SELECTOR)
_SPELLINGS = {"aria-ref": "ref"} | dict.fromkeys(
    ("data-testid", "data-test-id", "data-test"), "testid"
)
_LANDMARKS = {
    "main": "[role=main]",
    "nav": "[role=navigation]",
    "header": "[role=banner]",
    "footer": "[role=contentinfo]",
    "aside": "[role=complementary]",
    "dialog": "[role=dialog], [role=alertdialog]",
    "form": "[role=form]",
    "search": "[role=search]",
}
_DEEPEST_NESTING = 8
_STATES = ("checked", "disabled", "expanded", "selected", "pressed", "level", "include-hidden")
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
# A quote opens only where a value begins, so the apostrophe of text=Don't is just text.
_CHAIN_TOKEN = re.compile(rf"(?:^|(?<=[=(,\s]))(?:{_QUOTED})|(\s+>>(?:\s+|$))", re.DOTALL)
_ALTERNATIVE_TOKEN = re.compile(rf"(?:^|(?<=[=(,\s]))(?:{_QUOTED})|(\s\|\|\s)", re.DOTALL)
_ENGINE = re.compile(r"(?:internal:)?([A-Za-z_][\w-]*)\s*=\s*(.*)", re.DOTALL)
_REGEX = r"/((?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\[])+)/([imsu]*)"
_REF = re.compile(r"\[ref=e(\d{1,12})\]|@?e(\d{1,12})")
_ROLE_ATTRIBUTE = re.compile(
    rf"\s*\[\s*(?P<key>[\w-]+)\s*(?:\*?=\s*(?P<value>(?:{_QUOTED})\s?[is]?|{_REGEX}|[^\]]*?)\s*)?\]",
    re.DOTALL,
)
_CSS_TOKEN = re.compile(rf"{_QUOTED}|\\.|:[\w-]+\(?|[\w-]+|.", re.DOTALL)
_TEXT_PSEUDOS = (":has-text(", ":has-whole-text(", ":contains(", ":text(", ":text-is(")
_LAYOUT_PSEUDOS = (":right-of(", ":left-of(", ":above(", ":below(", ":near(")
_OWN_PSEUDOS = {*_TEXT_PSEUDOS, *_LAYOUT_PSEUDOS, ":text-matches(", ":nth-match(", ":visible"}
_NESTING_PSEUDOS = {":has(": "has", ":not(": "not", ":is(": "and", ":where(": "and"}
_SNAPSHOT_LINE = re.compile(r"""(?:- )?[a-z]+ (?:".*" )?(?:\[[^\]]*\] )*\[ref=e(\d{1,12})\].*""")


@dataclass(frozen=True)
class Step:
    engine: str
    value: str
    exact: bool = False
    name: str | None = None
    states: dict[str, str] = field(default_factory=dict)
    flags: str | None = None  # If its text is a regular expression.
    inner: tuple[tuple["Step", ...], ...] = ()  # The selectors that it is made of.
    strict: bool = False

    def for_page(self) -> shapes.Step:
        return cast(shapes.Step, asdict(self))


def _invalid(message: str, suggestion: str = "") -> BrowserError:
    forms = "Use CSS, text=Sign in, role=button[name='Save'], label=Email or ref=e12."
    return BrowserError("invalid_argument", message, suggestion or forms)


@functools.lru_cache(maxsize=256)
def parse(selector: str) -> tuple[Step, ...]:
    if len(selector) > MAX_LENGTH:
        raise _invalid(f"The selector is longer than {MAX_LENGTH} characters.")
    steps = _finished(_chain(selector.removeprefix(STRICT), 0), selector.startswith(STRICT))
    if len(steps) > MAX_STEPS:
        raise _invalid(f"The selector has more than {MAX_STEPS} steps.")
    if not steps or steps[0].engine in _FILTERS:
        message = "A filter such as nth= or has= needs a selector before it."
        raise _invalid(message, "Write, for instance: li >> nth=0")
    if any(step.engine == "ref" for step in steps[1:]):
        raise _invalid("A ref can only begin a selector.", "It names one element, so use it alone.")
    if any(step.engine == "frame" for step in steps[steps[0].strict :]):
        raise _invalid(f"frame= can only begin a selector, after {STRICT}")
    return steps


def _finished(steps: Iterable[Step], strict: bool) -> tuple[Step, ...]:
    """Unless it is strict, a selector sees into frames, and finds landmarks by their role."""
    return tuple(
        replace(
            step,
            value=_with_landmarks(step.value)
            if step.engine == "css" and not strict
            else step.value,
            inner=tuple(_finished(each, strict) for each in step.inner),
            strict=strict,
        )
        for step in steps
        if strict or step.engine != "enter-frame"
    )


@functools.lru_cache(maxsize=256)
def alternatives(selector: str) -> tuple[str, ...]:
    """The selectors that " || " joins, each of them valid."""
    parts = _split(_ALTERNATIVE_TOKEN, selector) if len(selector) <= MAX_LENGTH else [selector]
    if len(parts) > MAX_STEPS:
        raise _invalid(f"The selector has more than {MAX_STEPS} alternatives.")
    return tuple(part.strip() for part in parts if parse(part.strip()))


def with_whole_rows(selector: str) -> str:
    """So that the row of "Nail" is not that of "Nail gun", once the first has gone."""
    return selector.replace(":has-text(", ":has-whole-text(")


def _split(tokens: re.Pattern[str], selector: str) -> list[str]:
    parts, start = [], 0
    for token in tokens.finditer(selector):
        if token[1]:
            parts.append(selector[start : token.start()])
            start = token.end()
    return [*parts, selector[start:]]


def _chain(selector: str, depth: int) -> list[Step]:
    if depth > _DEEPEST_NESTING:
        raise _invalid(f"The selector is nested more than {_DEEPEST_NESTING} deep.")
    parts = _split(_CHAIN_TOKEN, selector.strip())
    return [step for part in parts for step in _steps(part, depth)]


def _steps(part: str, depth: int) -> list[Step]:
    if not part.strip():
        raise _invalid("The selector, or a part of it, is empty.")
    if part == _ENTER_FRAME:
        return [Step("enter-frame", "")]
    if ref := _REF.fullmatch(part) or _SNAPSHOT_LINE.fullmatch(part):
        return [Step("ref", next(filter(None, ref.groups())))]
    if re.match(r"\(*(//|\.\.?/)|\.\.$", part):
        return [Step("xpath", part)]
    if re.fullmatch(_QUOTED, part):
        return [Step("text", _unquote(part), exact=True)]
    named = _ENGINE.fullmatch(part)
    if not named:
        return _css(part, depth)
    engine, value = _SPELLINGS.get(named[1].lower(), named[1].lower()), named[2]
    if engine in ("attr", "testid") and (found := _ROLE_ATTRIBUTE.fullmatch(value)):
        engine = _SPELLINGS.get(found["key"], found["key"])
        value = found["value"] or ""
    if engine == "id":
        return [Step("css", f'[id="{_unquote(value)}"]')]
    if engine not in _ENGINES:
        nearest = closest(engine, _ENGINES)
        remedy = f"Write {nearest}=." if nearest else ""
        raise _invalid(f"{named[1]}= is not a kind of selector that tabkernel has.", remedy)
    if not _unquote(value).strip():
        raise _invalid(f"{engine}= has no value.")
    match engine:
        case "css":
            return _css(value, depth)
        case "role":
            return [_role(value)]
        case "ref" if ref := _REF.fullmatch(value):
            return [Step("ref", ref[1] or ref[2])]
        case "nth" if re.fullmatch(r"-?\d{1,9}", value):
            return [Step("nth", value)]
        case "visible" if value in ("true", "false"):
            return [Step("visible", value)]
        case "ref" | "nth" | "visible":
            remedy = "Write, for instance, ref=e12, nth=0 or visible=true."
            raise _invalid(f"{part} is not valid.", remedy)
        case "has" | "has-not" | "and" | "or":
            return [Step(engine, "", inner=(tuple(_chain(_unquote(value), depth + 1)),))]
        case "xpath" | "frame":
            return [Step(engine, value)]
    text, exact, flags = _text(value)
    # In Playwright, text="Log in" is about one text node, and text="Log in"s about all of them.
    states = {"one-node": "true"} if engine == "text" and exact and value[-1] != "s" else {}
    return [Step(engine, text, exact and not engine.startswith("has"), None, states, flags)]


def _text(value: str) -> tuple[str, bool, str | None]:
    """Its words, whether they have to match as a whole, and a regular expression's flags."""
    if found := re.fullmatch(_REGEX, value, re.DOTALL):
        return found[1], False, found[2]
    if found := re.fullmatch(rf"({_QUOTED})(?: ?([is]))?", value, re.DOTALL):
        return _unquote(found[1]), found[2] != "i", None
    return value, False, None


def _unquote(value: str) -> str:
    if not re.fullmatch(_QUOTED, value, re.DOTALL):
        return value
    return re.sub(r"""\\(["'\\])""", r"\1", value[1:-1])


def _css(css: str, depth: int) -> list[Step]:
    """Playwright's own pseudo-classes, such as :has-text(), become steps of their own."""
    tokens = _CSS_TOKEN.findall(css.strip())
    if depth > _DEEPEST_NESTING or not tokens:
        raise _invalid("A part of the selector is empty, or it is nested too deep.")
    if not _OWN_PSEUDOS.intersection(tokens):
        return [Step("css", "".join(tokens))]
    groups = [*_grouped(tokens)]
    if [","] in groups:
        options = (list(run) for is_comma, run in groupby(groups, [","].__eq__) if not is_comma)
        inner = tuple(tuple(_css("".join(chain(*each)), depth + 1)) for each in options)
        return [Step("any", "", inner=inner)]
    steps: list[Step] = []
    for is_ours, run in groupby(groups, lambda group: bool(_OWN_PSEUDOS.intersection(group))):
        if not is_ours:
            steps += _plain([*run], is_first=not steps)
            continue
        for group in run:
            is_whole = group[0] == ":nth-match("
            steps += [Step("css", "*")] * (not steps and not is_whole) + _pseudo(group, depth)
    # A combinator at the end was followed by a filter, and any element passes into that.
    return [
        replace(each, value=f"{each.value}*".strip())
        if each.engine == "css" and each.value[-1] in " >+~"
        else each
        for each in steps
    ]


def _grouped(tokens: list[str]) -> Iterator[list[str]]:
    """Each token alone, except that brackets are one group with what is in them."""
    group, depth = [], 0
    for token in tokens:
        group.append(token)
        depth += (token[-1] in "([" and token[0] != "\\") - (token in ")]")
        if depth <= 0:
            yield group
            group, depth = [], 0
    if group:
        raise _invalid("The selector has a bracket that is not closed.")


def _plain(groups: list[list[str]], is_first: bool) -> list[Step]:
    """After a filter, what comes before the first combinator is about the same element."""
    own = [] if is_first else [*takewhile(lambda each: each[0] not in " \n>+~", groups)]
    rest = "".join(chain(*groups[len(own) :]))
    steps = [Step("matches", "".join(chain(*own)))] * bool(own)
    return steps + [Step("css", rest.lstrip() or " ")] * bool(rest)


def _pseudo(group: list[str], depth: int) -> list[Step]:
    name, inside = group[0], "".join(group[1:-1]).strip()
    if name == ":visible":
        return [Step("visible", "true")]
    if name in _NESTING_PSEUDOS:
        return [Step(_NESTING_PSEUDOS[name], "", inner=(tuple(_css(inside, depth + 1)),))]
    if name == ":nth-match(" and (found := re.fullmatch(r"(.*),\s*(\d{1,9})", inside, re.DOTALL)):
        return [*_css(found[1], depth + 1), Step("nth", str(int(found[2]) - 1))]
    if found := re.fullmatch(rf"({_QUOTED})(?:,\s*[\"']([imsu]*)[\"'])?", inside, re.DOTALL):
        text, flags = _unquote(found[1]), (found[2] or "") if name == ":text-matches(" else None
    else:
        text, _, flags = _text(inside)
    if name.startswith(":text") and text:
        return [Step("and", "", inner=((Step("text", text, name == ":text-is(", flags=flags),),))]
    if name in _TEXT_PSEUDOS and text:
        return [Step("has-text", text, name == ":has-whole-text(", flags=flags)]
    message = f"tabkernel does not have {name}{inside[:40]}) in selectors."
    raise _invalid(message, "Name what holds the element: tr:has-text('Ann') >> button")


def _with_landmarks(css: str) -> str:
    """`main` is also an element with that role."""
    parts, brackets, tokens = [], 0, _CSS_TOKEN.findall(css)
    for before, token in zip([" ", *tokens], tokens, strict=False):
        brackets += (token == "[") - (token == "]")
        is_tag = token in _LANDMARKS and before in " \n>+~," and not brackets
        parts.append(f":is({token}, {_LANDMARKS[token]})" if is_tag else token)
    return "".join(parts)


def _role(text: str) -> Step:
    role = re.match(r"[A-Za-z]*", text)
    assert role
    attributes, position = {}, role.end()
    while found := _ROLE_ATTRIBUTE.match(text, position):
        attributes[found["key"].lower()], position = found["value"] or "true", found.end()
    if not role[0] or position < len(text):
        raise _invalid(f"role={text} is not valid.", "Write role=button[name='Save'].")
    name = attributes.pop("name", None)
    exact = attributes.pop("exact", "false") == "true"
    name, flags = attributes.pop("hint", name), None
    if unknown := attributes.keys() - _STATES:
        raise _invalid(
            f"role= has no [{min(unknown)}].", f"It takes name, exact, {', '.join(_STATES)}."
        )
    if name is not None:
        exact |= bool(re.fullmatch(rf"({_QUOTED}) ?s", name, re.DOTALL))
        name, _, flags = _text(name)
    states = {key: _unquote(value).lower() for key, value in attributes.items()}
    return Step("role", role[0].lower(), exact, name, states, flags)
