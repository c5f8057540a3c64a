"""The selector language, parsed into the steps that the page agent runs."""

import functools
import re
from dataclasses import dataclass, field

from tabkernel_bridge.core.errors import BrowserError, closest

MAX_LENGTH = 4000
MAX_STEPS = 20

_ENGINES = ("css", "text", "role", "label", "placeholder", "hint", "testid", "xpath", "ref", "nth")
_SPELLINGS = {"name": "text", "aria-ref": "ref", "data-testid": "testid", "test-id": "testid"}
_STATES = ("checked", "disabled", "expanded", "selected", "pressed", "level")
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
# A quote opens only where a value begins, so the apostrophe of text=Don't is just text.
_CHAIN_TOKEN = re.compile(rf"(?:^|(?<=[=(,\s]))(?:{_QUOTED})|(\s+>>(?:\s+|$))", re.DOTALL)
_ALTERNATIVE_TOKEN = re.compile(rf"(?:^|(?<=[=(,\s]))(?:{_QUOTED})|(\s\|\|\s)", re.DOTALL)
_ENGINE = re.compile(r"([A-Za-z][\w-]*)\s*=\s*(.*)", re.DOTALL)
_REF = re.compile(r"\[ref=e(\d{1,12})\]|@?e(\d{1,12})")
_ROLE_ATTRIBUTE = re.compile(
    rf"\s*\[\s*([\w-]+)\s*(?:\*?=\s*({_QUOTED}|[^\]]*?)(?:\s*(?<=[\"'])[is])?\s*)?\]", re.DOTALL
)
_PLAYWRIGHT_FILTER = re.compile(
    rf":(?:has-text|has-whole-text|contains)\(({_QUOTED})\)|:visible(?![\w-])"
)
_SNAPSHOT_LINE = re.compile(r"""(?:- )?[a-z]+ (?:".*" )?(?:\[[^\]]*\] )*\[ref=e(\d{1,12})\].*""")


@dataclass(frozen=True)
class Step:
    engine: str
    value: str
    exact: bool = False
    name: str | None = None
    states: dict[str, str] = field(default_factory=dict)


def _invalid(message: str, suggestion: str = "") -> BrowserError:
    forms = "Use CSS, text=Sign in, role=button[name='Save'], label=Email or ref=e12."
    return BrowserError("invalid_argument", message, suggestion or forms)


@functools.lru_cache(maxsize=256)
def parse(selector: str) -> tuple[Step, ...]:
    if len(selector) > MAX_LENGTH:
        raise _invalid(f"The selector is longer than {MAX_LENGTH} characters.")
    steps = [step for part in _split(_CHAIN_TOKEN, selector.strip()) for step in _steps(part)]
    if len(steps) > MAX_STEPS:
        raise _invalid(f"The selector has more than {MAX_STEPS} steps.")
    if steps[0].engine == "nth":
        raise _invalid("nth= needs a selector before it.", "Write, for instance: li >> nth=0")
    if any(step.engine == "ref" for step in steps[1:]):
        raise _invalid("A ref can only begin a selector.", "It names one element, so use it alone.")
    return tuple(steps)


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


def _steps(part: str) -> list[Step]:
    if not part:
        raise _invalid("The selector, or a part of it, is empty.")
    if ref := _REF.fullmatch(part) or _SNAPSHOT_LINE.fullmatch(part):
        return [Step("ref", next(filter(None, ref.groups())))]
    if re.match(r"\(*(//|\.\.?/)|\.\.$", part):
        return [Step("xpath", part)]
    if re.fullmatch(_QUOTED, part):
        return [Step("text", _unquote(part), exact=True)]
    named = _ENGINE.fullmatch(part)
    if not named:
        return _css(part)
    engine, value = _SPELLINGS.get(named[1].lower(), named[1].lower()), named[2]
    if engine == "id":
        return [Step("css", f'[id="{_unquote(value)}"]')]
    if engine not in _ENGINES:
        nearest = closest(engine, _ENGINES)
        raise _invalid(
            f"{named[1]}= is not a kind of selector.", (nearest and f"Write {nearest}=.") or ""
        )
    if not _unquote(value).strip():
        raise _invalid(f"{engine}= has no value.")
    match engine:
        case "css":
            return _css(value)
        case "role":
            return [_role(value)]
        case "ref" if ref := _REF.fullmatch(value):
            return [Step("ref", ref[1] or ref[2])]
        case "nth" if re.fullmatch(r"-?\d{1,9}", value):
            return [Step("nth", value)]
        case "ref" | "nth":
            raise _invalid(f"{part} is not valid.", "Write, for instance, ref=e12 or nth=0.")
        case "xpath":
            return [Step("xpath", value)]
    return [Step(engine, _unquote(value), exact=_unquote(value) != value)]


def _unquote(value: str) -> str:
    if not re.fullmatch(_QUOTED, value, re.DOTALL):
        return value
    return re.sub(r"""\\(["'\\])""", r"\1", value[1:-1])


def _css(css: str) -> list[Step]:
    """Models often write Playwright's :has-text() and :visible, which become steps of their own."""
    steps: list[Step] = []
    start = 0
    for found in _PLAYWRIGHT_FILTER.finditer(css):
        before = css[start : found.start()]
        if before.strip() or not steps:
            steps.append(Step("css", (before + "*" if before[-1:] in " >" else before).strip()))
        if found[1]:
            steps.append(Step("has-text", _unquote(found[1]), found[0].startswith(":has-whole")))
        else:
            steps.append(Step("visible", "true"))
        start = found.end()
    if steps and css[start:][:1].strip(" >"):
        raise _invalid(
            ":has-text() and :visible have to end their part of the selector.",
            "Chain instead: tr:has-text('Ann') >> button",
        )
    return [*steps, Step("css", css[start:].strip())] if css[start:] else steps


def _role(text: str) -> Step:
    role = re.match(r"[A-Za-z]*", text)
    assert role
    attributes, position = {}, role.end()
    while found := _ROLE_ATTRIBUTE.match(text, position):
        attributes[found[1].lower()], position = found[2] or "true", found.end()
    if not role[0] or position < len(text):
        raise _invalid(f"role={text} is not valid.", "Write role=button[name='Save'].")
    name = attributes.pop("name", None)
    exact = attributes.pop("exact", "false") == "true"
    name = attributes.pop("hint", name)
    if unknown := attributes.keys() - _STATES:
        raise _invalid(
            f"role= has no [{min(unknown)}].", f"It takes name, exact, {', '.join(_STATES)}."
        )
    states = {key: _unquote(value).lower() for key, value in attributes.items()}
    return Step("role", role[0].lower(), exact, name and _unquote(name), states)
