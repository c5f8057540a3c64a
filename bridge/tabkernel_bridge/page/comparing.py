"""Whether what a field shows is the value that it was given."""

import re

from tabkernel_bridge.core.numbers import read_number
from tabkernel_bridge.scripts.shapes import ChangedField, FieldState

LONGEST_QUOTE = 60
_CONTEXT = 20
_SEPARATORS = re.compile(r"[\s()/-]")


def _is_same_amount(shown: str, given: str, language: str) -> bool | None:
    """None unless both are amounts. A caller may write 12.5, whatever the page's language."""
    if re.match(r"\+|0\d", given) or shown.startswith("+"):
        return None
    theirs = read_number(shown, language)
    is_plain = re.fullmatch(r"-?\d+(\.\d+)?", given)
    ours = read_number(given, language, "." if is_plain else None)
    if not (theirs and ours and theirs.is_whole_text and ours.is_whole_text):
        return None
    return theirs.value == ours.value


def is_formatted(shown: str, given: str, language: str = "", before: str = "") -> bool:
    """Whether a mask has only added its own punctuation, or written the same number its way.

    `before` is what the field showed before the entry.
    """
    if not re.search(r"\d", given) or ("_" in shown and "_" not in given):  # A place is empty.
        return False
    if (is_same := _is_same_amount(shown, given, language)) is not None:
        return is_same
    kept, bare = _SEPARATORS.sub("", given), _SEPARATORS.sub("", shown)
    if bare.startswith("+") and not kept.startswith("+"):
        # The first digits have become a country code, unless they are the one that it had.
        code = re.match(r"\+\d+", before)
        return bool(code and bare.startswith(code[0]) and kept in (bare[1:], bare[code.end() :]))
    if given.startswith("-") != shown.startswith("-"):
        return False
    return kept == bare or (kept.isalnum() and kept == re.sub(r"[\W_]", "", bare))


def _lines(text: str) -> list[str]:
    """Rich editors have their own ways with spaces and empty paragraphs."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def holds(found: FieldState, expected: str, exact: bool = True) -> bool:
    value = found["value"]
    if found["kind"] == "rich":
        value, expected = "\n".join(_lines(value)), "\n".join(_lines(expected))
    elif found["kind"] == "picked":
        value, expected = value.lower(), expected.lower()
    elif found["kind"] == "code":
        value = value.replace("\r\n", "\n")
    if value == expected if exact else expected in value:
        return True
    is_masked = found["kind"] == "text" and not found["secret"]
    return is_masked and is_formatted(value, expected, found["language"], found["before"])


def lapsed(changed: list[ChangedField]) -> list[str]:
    """A sentence for each field that the page has changed since it was filled."""
    return [
        difference(
            f"Since it was filled, the page has changed {each['description']}: it",
            each,
            each["expected"],
        )
        for each in changed
        if not holds(each, each["expected"])
    ]


def difference(field: str, found: FieldState, expected: str) -> str:
    """A sentence that gives both values, or for long ones the place where they part."""
    value = found["value"]
    cut = f" (maxlength is {found['maxLength']})" if 0 <= found["maxLength"] <= len(value) else ""
    if not found["secret"] and max(len(value), len(expected)) <= LONGEST_QUOTE:
        return f"{field} holds {value!r}, not {expected!r}{cut}."
    lengths = f"{field} holds {len(value)} characters, not the {len(expected)} given{cut}."
    if found["secret"]:
        return (
            lengths
            if len(value) != len(expected)
            else f"{field} holds other characters than those given."
        )
    pairs = enumerate(zip(value, expected, strict=False))
    at = next(
        (at for at, (ours, theirs) in pairs if ours != theirs), min(len(value), len(expected))
    )
    part = slice(max(at - _CONTEXT, 0), at + _CONTEXT)
    return f"{lengths} Around character {at + 1} it has {value[part]!r}, not {expected[part]!r}."
