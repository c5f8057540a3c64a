"""Whether what a field shows is the value that it was given."""

import re
from decimal import Decimal

from tabkernel_bridge.chromium.connection import Params

LONGEST_QUOTE = 60
_CONTEXT = 20
_AMOUNT = re.compile(r"[^\w\s.,(-]{0,3}\s?(-?)[^\w\s.,(-]{0,3}(\d[\d.,'\s]*?)\s?[^\w\s.,)-]{0,3}")
_SEPARATORS = re.compile(r"[\s()/-]")


def _amount(text: str, decimal: str) -> Decimal | None:
    """The number in text such as "$1,250.00". `decimal` is the mark of the page's language."""
    if not (found := _AMOUNT.fullmatch(text.strip().replace("\u2212", "-"))):
        return None
    digits = re.sub(r"['\s]", "", found[2])
    for mark, group in (".,", ",.") if decimal == "." else (",.", ".,"):
        if re.fullmatch(rf"(\d+|\d{{1,3}}(\{group}\d{{3}})+)(\{mark}\d*)?", digits):
            return Decimal(found[1] + digits.replace(group, "").replace(mark, "."))
    return None


def is_formatted(shown: str, given: str, decimal: str = ".") -> bool:
    """Whether a mask has only added its own punctuation, or written the same number its way."""
    if (
        re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", given)
        and (amount := _amount(shown, decimal)) is not None
    ):
        return amount == Decimal(given)
    if "_" in shown and "_" not in given:  # A place of the mask is still empty.
        return False
    if not re.search(r"\d", given) or given.startswith("-") != shown.startswith("-"):
        return False
    kept = _SEPARATORS.sub("", given)
    bare = _SEPARATORS.sub("", shown)
    return kept == bare or (kept.isalnum() and kept == re.sub(r"[\W_]", "", bare))


def _lines(text: str) -> list[str]:
    """Rich editors have their own ways with spaces and empty paragraphs."""
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def holds(found: Params, expected: str, exact: bool = True) -> bool:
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
    return is_masked and is_formatted(value, expected, found["decimal"])


def difference(field: str, found: Params, expected: str) -> str:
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
