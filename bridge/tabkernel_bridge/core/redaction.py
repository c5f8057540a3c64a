"""Finds a known value in text, however a page, a URL or JSON has encoded or shortened it."""

import functools
import re
from collections.abc import Callable
from html.entities import codepoint2name
from typing import Any

from tabkernel_bridge.scripts.conventions import words

# Shorter values occur in ordinary text too often to be replaced.
SHORTEST = 4
# From this length on, the start of a value is no coincidence.
_DISTINCTIVE = 12
_SHORTEST_RARE_NUMBER = 6
_PERCENT = "%(?:25)*"
_BACKSLASH = rf"(?:\\|{_PERCENT}5[cC])"
_SPACES = rf"(?:[\s+]|{_PERCENT}(?i:20|2b|09|0a|0d|a0|c2%a0)|{_BACKSLASH}+(?:[tnr]|xa0)|&nbsp;)+"
_ELLIPSIS = r"[\ud800-\udbff\ufffd]?(?:…|\\u2026)"  # A cut may split a surrogate pair.
_TAIL, _LONGEST_TAIL = 6, 400
_ESCAPE_BEFORE = re.compile(r"(%[0-9a-fA-F]{2}|\\[tnr])$")
_METHOD_CALL = re.compile(r"\.\w+\(\s*.$")
_PASSWORD_KEY = re.compile(
    rf'({words("SECRET_NAME").pattern})[\w%\]]*(=|: |": ?"|"\r\n\r\n)$', re.IGNORECASE
)


def map_strings(value: Any, change: Callable[[str], str], keys: bool = True) -> Any:
    """Numbers and the shape of the data stay as they are."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_strings(item, change, keys) for item in value]
    if isinstance(value, dict):
        return {
            map_strings(key, change) if keys else key: map_strings(item, change, keys)
            for key, item in value.items()
        }
    return value


def _in_urls(character: str) -> list[str]:
    encodings = (character.encode(name, "ignore") for name in ("utf-8", "cp1252"))
    return ["".join(f"{_PERCENT}(?i:{byte:02x})" for byte in each) for each in encodings if each]


@functools.cache
def _spellings(character: str) -> str:
    """A pattern for it as itself, and under any nesting of URL, JSON, Python and HTML escapes."""
    if character.isascii() and character.isalnum():
        return character
    if character in (" ", "\\"):
        return _SPACES if character == " " else f"{_BACKSLASH}+"
    code, units = ord(character), character.encode("utf-16-be", "replace").hex(" ", 2).split()
    ampersand, number, end = (f"(?:{each}|{_in_urls(each)[0]})" for each in "&#;")
    entities = f"{number}(?:0*{code}|(?i:x0*{code:x}))|{codepoint2name.get(code, 'apos')}"
    escaped = f"{_BACKSLASH}{{1,8}}"
    forms = [
        f"{ampersand}(?:amp;)*(?:{entities}){end}",
        "".join(f"{escaped}u(?i:{unit})" for unit in units),
        f"{escaped}(?i:x{code:02x}|u{code:08x})",
        *_in_urls(character),
        re.escape(character),
    ]
    return f"{_BACKSLASH}{{0,8}}" * (character in "\"'/|") + f"(?:{'|'.join(forms)})"


def _normalised(value: str) -> str:
    return re.sub(r"\\+", r"\\", " ".join(value.split()))


def _pattern(value: str) -> re.Pattern[str]:
    """It also matches the start of the value, where text was cut short."""
    parts = []
    for index, character in enumerate(_normalised(value)):
        cut = _ELLIPSIS if index < _DISTINCTIVE else rf"""{_ELLIPSIS}|["'\n]|\.?$|\.\s"""
        spellings = _spellings(character)
        parts.append(spellings if index < SHORTEST else f"(?:{spellings}|(?={cut}))")
    return re.compile("".join(parts), re.IGNORECASE if len(value) >= _DISTINCTIVE else 0)


def _tail_pattern(value: str) -> re.Pattern[str]:
    """What follows the ellipsis where its middle or start was cut out, as in Chromium's console."""
    tail = "".join(map(_spellings, _normalised(value)[-_TAIL:]))
    return re.compile(rf"({_ELLIPSIS})(?:(?!{_ELLIPSIS}).){{0,{_LONGEST_TAIL}}}?{tail}")


def _is_common_word(value: str) -> bool:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS  # Slow to load, and seldom needed.

    return any(value.lower() in words for words in FREQUENCY_LISTS.values())


def _stands_alone(value: str, before: str, after: str) -> bool:
    """1234 is not in 912345, nor "table" in "extract_table"."""
    neighbours = _ESCAPE_BEFORE.sub(" ", before)[-1:] + after[:1]
    return not re.search(r"\d" if value.isdigit() else "[a-z_]", neighbours)


def _is_given_as_value(value: str, before: str, after: str) -> bool:
    """A whole string or a password's parameter, but not a selector, a key, a path or prose."""
    is_quoted = before[-1:] in ("'", '"') and after[:1] == before[-1:]
    if is_quoted:
        return not (_METHOD_CALL.search(before) or after[1:2] == ":")
    return _is_alone_or_named(value, before, after)


def _is_alone_or_named(value: str, before: str, after: str) -> bool:
    is_named = _PASSWORD_KEY.search(before) and after[:1] in ("", "&", "\n", "\r", '"')
    return bool(is_named) or not (before or after.strip())


def is_commonplace(value: str) -> bool:
    """Pages have it by chance, and replacing it there would even give it away."""
    if value.isdigit():
        return len(value) < _SHORTEST_RARE_NUMBER
    return len(value) < _DISTINCTIVE and value.isalpha() and _is_common_word(value)


class Redactor:
    def __init__(self, spares_words: bool = False, spares_data: bool = False) -> None:
        """With `spares_words`, a common word is replaced only where it is given as a value.

        With `spares_data`, that or a short number is replaced only alone or under a secret's name.
        """
        self._spares_data = spares_data
        self._spares_words = spares_words
        self._rules: dict[str, Callable[[str], str]] = {}

    def learn(self, value: str, replacement: str) -> bool:
        """Returns whether the value is new."""
        if len(value.strip()) < SHORTEST or value in self._rules:
            return False
        is_plain = len(value) < _DISTINCTIVE and (value.isdigit() or value.isalpha())
        is_word = is_plain and self._spares_words and value.isalpha() and _is_common_word(value)
        counts = _is_given_as_value if is_word else _stands_alone
        counts = _is_alone_or_named if self._spares_data and is_commonplace(value) else counts

        def replace(found: re.Match[str]) -> str:
            text, (start, end) = found.string, found.span()
            around = text[max(start - 40, 0) : start], text[end : end + 2]
            is_marker = around[0].endswith("[") and value in ("secret", "withheld")
            return (
                found[0] if is_plain and (is_marker or not counts(value, *around)) else replacement
            )

        pattern, tail = _pattern(value), _tail_pattern(value)

        def rule(text: str) -> str:
            text = pattern.sub(replace, text)
            may_be_cut = len(value) >= _DISTINCTIVE and ("…" in text or "\\u2026" in text)
            return tail.sub(r"\1", text) if may_be_cut else text

        rules = self._rules | {value: rule}
        # Replaced whole, for other threads; the longest first, since one may hold another.
        self._rules = dict(sorted(rules.items(), key=lambda item: -len(item[0])))
        return True

    def forget(self, value: str) -> None:
        self._rules = {known: rule for known, rule in self._rules.items() if known != value}

    def redact(self, value: Any, keys: bool = True) -> Any:
        return map_strings(value, self._redact_text, keys) if self._rules else value

    def _redact_text(self, text: str) -> str:
        for rule in self._rules.values():
            text = rule(text)
        return text
