"""Finds known values in a step's text, selectors and addresses, and writes Python that varies them.

Everything else goes into that Python as a literal.
"""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, quote_plus

from tabkernel_bridge.core.secrets import WITHHELD

_LINE_LENGTH = 100
# From this length on, a typed value inside other text is no coincidence.
_DISTINCTIVE = 6
_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|(?<=[=(])'(?:\\.|[^'\\])*')""")
_BARE_TEXT = re.compile(r"""(^|>> )((?:text|label|placeholder|hint|testid)=)([^"'].*?)(?= >> |$)""")
_ID = re.compile(r"^#([\w-]+)$")


def is_withheld(value: object) -> bool:
    return any(mark in repr(value) for mark in (WITHHELD, quote(WITHHELD), "[secret "))


def literal(value: Any) -> str:
    text = repr(value)
    plain = isinstance(value, str) and text[0] == "'" and '"' not in text and "\\'" not in text
    return f'"{text[1:-1]}"' if plain else text


def call(function: str, args: list[str], indent: int | None = 0) -> str:
    """With no `indent`, it stays on one line."""
    line = f"{function}({', '.join(args)})"
    if indent is None or ("\n" not in line and indent + len(line) <= _LINE_LENGTH):
        return line
    margin = " " * indent
    return "".join([f"{function}(\n", *(f"{margin}    {each},\n" for each in args), margin, ")"])


@dataclass(eq=False)
class Known:
    """A value of the recording, and the expression that gives it in a replay."""

    text: str
    expression: str
    is_named: bool = False  # The user has said that it varies, wherever it stands.
    is_read: bool = False

    @property
    def is_found_in_parts(self) -> bool:
        return self.is_named or len(self.text) >= _DISTINCTIVE


@dataclass
class Values:
    prefix: str = ""  # Before the names of the replay's helpers.
    known: list[Known] = field(default_factory=list)

    def add(self, value: Any, expression: str, **traits: bool) -> None:
        if isinstance(value, list):
            for index, item in enumerate(value):
                self.add(item, f"{expression}[{index}]", **traits)
        elif type(value) in (str, int, float) and str(value).strip() and not is_withheld(value):
            as_text = expression if isinstance(value, str) else f"str({expression})"
            self.known.append(Known(str(value), as_text, **traits))

    def only(self, named: bool = False, read: bool = False) -> "Values":
        kept = [each for each in self.known if (named and each.is_named) or (read and each.is_read)]
        return Values(self.prefix, kept)

    def texts(self) -> list[str]:
        return [each.text for each in self.known]

    def in_text(self, text: str) -> str | None:
        """None if it holds no known value."""
        if whole := next((each for each in self._ranked() if each.text == text), None):
            return whole.expression
        forms = {each.text: each for each in self._ranked()[::-1] if each.is_found_in_parts}
        return self._joined(text, forms, r"(?<!\w)({})(?!\w)", lambda each: each.expression)

    def part_of_read(self, text: str) -> str | None:
        """As "12.50" is of "Total: $12.50"."""
        pattern = rf"(?<![\w.,]){re.escape(text)}(?!\w|[.,]\d)"
        for each in self.known[::-1] if len(text) > 1 else ():
            if each.is_read and len(parts := re.split(pattern, each.text)) == 2:
                return f"{self.prefix}between({each.expression}, {', '.join(map(literal, parts))})"
        return None

    def in_locator(self, locator: str) -> str | None:
        spelt = _BARE_TEXT.sub(
            lambda m: m[1] + m[2] + in_quotes(m[3]), _ID.sub(r'[id="\1"]', locator)
        )
        parts, varies = [], False
        for index, part in enumerate(_QUOTED.split(spelt)):
            inner = self.in_text(re.sub(r"\\(.)", r"\1", part[1:-1])) if index % 2 else None
            varies |= bool(inner)
            if inner:
                parts += [f"{self.prefix}quoted({inner})", ""]
            else:
                parts[-1:] = [(parts[-1] if parts else "") + part]
        pieces = (each if index % 2 else each and literal(each) for index, each in enumerate(parts))
        return " + ".join(filter(None, pieces)) if varies else None

    def in_url(self, url: str) -> str | None:
        for each in self._ranked():
            if "://" in each.text and url.startswith(each.text):
                rest = url.removeprefix(each.text)
                return each.expression + (
                    f" + {self.in_url(rest) or literal(rest)}" if rest else ""
                )
        forms = {
            form: each
            for each in self._ranked()[::-1]
            for form in (
                each.text,
                each.text.replace(" ", "_"),
                quote(each.text, errors="replace"),
                quote_plus(each.text, errors="replace"),
            )
            if each.is_named or len(each.text) > 2 or each.is_read
        }

        def encoded(each: Known) -> str:
            keep = ', "/"' * ("/" in each.text and each.text in url)
            return f"{self.prefix}in_url({each.expression}{keep})"

        host = re.match(r"(\w+://[^/?#]*)?", url)
        assert host
        return self._joined(url, forms, r"(?<=[/=?#:])({})(?=[/&?#.]|$)", encoded, host.end())

    def _ranked(self) -> list[Known]:
        """What the user named, then what was entered, then what was read last."""
        latest_first = self.known[::-1]
        return sorted(latest_first, key=lambda each: (not each.is_named, each.is_read))

    def _joined(
        self, text: str, forms: dict[str, Known], around: str, write: Any, start: int = 0
    ) -> str | None:
        choices = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
        pieces, end = [], 0
        for found in re.compile(around.format(choices)).finditer(text, start) if forms else ():
            pieces += [literal(text[end : found.start()])] * (found.start() > end)
            pieces.append(write(forms[found[1]]))
            end = found.end()
        return " + ".join(pieces + [literal(text[end:])] * (end < len(text))) if pieces else None

    def target(self, locators: list[str], indent: int | None = 8) -> str | None:
        """If one locator follows a value, the others would heal to the recorded value's element."""
        usable = [each for each in locators if not is_withheld(each)]
        following = [*dict.fromkeys(filter(None, map(self.in_locator, usable)))]
        written = following or [*map(literal, usable)]
        if len(written) > 1:
            return call(f"{self.prefix}one_of", written, indent)
        return written[0] if written else None


def in_quotes(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
