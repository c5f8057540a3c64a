"""Numbers as pages write them. Text that could mean two numbers gives none."""

import functools
import re
import unicodedata
from decimal import Decimal
from typing import Literal, NamedTuple

Mark = Literal[".", ","]

_TOKEN = re.compile(r"\d+(?:[.,']\d+| \d{2,3}(?=[ .,]\d)| \d{3}(?!\d))*|(?<![\w.])\.\d+")
_RESPELT = str.maketrans(
    dict.fromkeys("\u2212\u2012\u2013\u2014\u2011\u2010", "-")
    | {"\u2019": "'", "\u066b": ".", "\u066c": ","}
    | dict.fromkeys("\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069")
)
# One locale for each way of grouping digits, by its decimal mark.
_LOCALES: dict[Mark, tuple[str, ...]] = {".": ("en", "en_IN", "de_CH"), ",": ("de", "fr")}
_CURRENCY = (
    r"(?:[A-Z]{0,2}[^\w\s().,%/:+-]|[A-Z]{3}|kr\.?|z\u0142|K\u010d|Ft|lei|Fr\.|R[Msp]?\.?|S/\.?)"
)
_OTHER_FACTORS = {"k": 1000, "mn": 10**6, "bn": 10**9, "lakh": 10**5, "crore": 10**7}
_OTHER_FACTORS |= {"lakhs": 10**5, "crores": 10**7, "millions": 10**6, "billions": 10**9}
# Which way these point depends on whose books they are in.
_UNCLEAR_SIGN = re.compile(r"[\u25b2\u25b3\u25bc]|\b(CR|DR|Cr|Dr)\b")


class Reading(NamedTuple):
    value: Decimal
    is_whole_text: bool  # Nothing but a sign, a currency or a per cent sign stands with it.


def _plain(text: str) -> str:
    text = unicodedata.normalize(
        "NFKC", re.sub("[\u00b2\u00b3\u00b9\u00bc-\u00be]", r"^\g<0>", text)
    )
    return re.sub(
        r"\d", lambda digit: str(int(digit[0])), " ".join(text.translate(_RESPELT).split())
    )


@functools.cache
def _conventions(language: str) -> tuple[Mark, dict[str, int]]:
    """The language's decimal mark, and what its words for thousands and more multiply by."""
    import babel  # Slow to load, and seldom needed.

    try:
        locale = babel.Locale.parse(language.replace("-", "_") or "en")
    except (ValueError, babel.UnknownLocaleError):
        locale = babel.Locale("en")
    factors = {}
    for each in (*map(babel.Locale, ("zh", "ko", "ja", "en")), locale):
        for forms in each.compact_decimal_formats.values():
            for size, pattern in (pair for form in forms.values() for pair in form.items()):
                if found := re.fullmatch(
                    r"(0+) ?([^0;]+)", _plain(pattern.pattern).replace("'", "")
                ):
                    factors[found[2]] = int(size) // 10 ** (len(found[1]) - 1)
    mark: Mark = "," if locale.number_symbols["latn"]["decimal"] == "," else "."
    return mark, _OTHER_FACTORS | factors


def _by_mark(digits: str) -> dict[Mark, Decimal]:
    """What the digits mean under each decimal mark that allows their grouping."""
    from babel import numbers

    found: dict[Mark, Decimal] = {}
    for mark, locales in _LOCALES.items():
        whole, _, fraction = digits.partition(mark)
        if mark in digits and not fraction.isdigit():
            continue
        for locale in locales:
            group = numbers.get_group_symbol(locale)
            grouped = re.sub("[ ']", group, whole or "0")
            bare = grouped.replace(group, "")
            if bare.isdigit() and grouped in (
                bare,
                numbers.format_decimal(int(bare), locale=locale),
            ):
                found[mark] = Decimal(f"{bare}.{fraction}" if fraction else bare)
    return found


def _lower_unless_currency(word: re.Match[str]) -> str:
    from babel.numbers import is_currency

    return word[0] if is_currency(word[0]) else word[0].lower()


def mark_among(texts: list[str]) -> Mark | None:
    """The decimal mark that the unambiguous ones among these numbers agree on."""
    tokens = (found[0] for text in texts[:200] if (found := _TOKEN.search(_plain(text[:200]))))
    marks = {next(iter(each)) for each in map(_by_mark, tokens) if len(each) == 1}
    return marks.pop() if len(marks) == 1 else None


def read_number(text: str, language: str = "", mark: Mark | None = None) -> Reading | None:
    """The first number in the text. Where 1,234 could be either, `mark` or the language decides."""
    text = _plain(text[:200])
    if not (found := _TOKEN.search(text)) or _UNCLEAR_SIGN.search(text):
        return None
    text = re.sub(r"\b[A-Z]{3}\b", _lower_unless_currency, text)
    before, after = text[: found.start()], text[found.end() :]
    own_mark, factors = _conventions(language)
    readings = _by_mark(found[0])
    is_glued = re.match(r"[-:/.,^]\d|[eE][-+]?\d| ?\^| \d+/\d", after) and not re.match(
        r"/\d+(?![\d/])", after
    )
    goes_on = re.match(rf"[$\u20ac\u00a3]\d| ?{_CURRENCY}? ?- ?{_CURRENCY}? ?\d", after)
    if not readings or is_glued or goes_on:  # As in a date, a time, a range or a fraction.
        return None
    value = readings.get(mark or own_mark, next(iter(readings.values())))
    is_money = re.search(rf"{_CURRENCY} ?$", before) or re.match(rf" ?{_CURRENCY}", after)
    if len(set(readings.values())) > 1 and not mark and is_money and own_mark in found[0]:
        return None  # Few prices have three decimals, so the page may not be in its own language.
    after = re.sub(r"^[.,]-+", "", after)  # A whole price, as in 12.-
    if (factor := _factor(after, factors)) is None or (factor > 1 and re.match(r"\D\d", after)):
        return None
    if (sign := _sign(before, after, found[0])) is None:
        return None
    is_whole = re.fullmatch(rf"(?:{_CURRENCY}|[ ()%+-])*", before + after)
    return Reading(sign * value * factor, bool(is_whole))


def _factor(after: str, factors: dict[str, int]) -> int | None:
    for word in sorted(factors, key=len, reverse=True):
        if re.match(rf" ?{re.escape(word)}(?![A-Za-z])", after, re.IGNORECASE * (len(word) > 1)):
            # After a space, a lone letter may as well be a unit: kelvin, bytes, tesla.
            return None if re.match(" [A-Za-z](?![A-Za-z.])", after) else factors[word]
    return None if re.match(r"[mb](?![A-Za-z^/])", after) else 1  # Metres or millions?


def _sign(before: str, after: str, digits: str) -> int | None:
    around = rf" ?{_CURRENCY}? ?"
    opening = re.search(rf"{around}\({around}$", before)
    if opening and re.match(rf"%?{around}\)", after):
        label = before[: opening.start()]
        if label or not re.fullmatch(rf"%?{around}\){around}", after):
            # "Balance: (310.00)" is a debt, "Shirt ($45.00)" a price, and "Reviews (310)" a count.
            if not re.search(r"[.,]\d\d$", digits):
                return 1 if not re.search(_CURRENCY, opening[0]) else None
            return -1 if label.endswith(":") else None
        # Accountants write a loss so, and shops the number of reviews.
        is_amount = re.search(r"[.,]\d\d?$", digits) or (before + after).strip("() ")
        return -1 if is_amount else None
    if re.search(rf"(?<![\w-])-(?:{_CURRENCY} ?)?$|^{_CURRENCY}-$", before):
        return -1
    if re.fullmatch(rf"{around}- {around}", before):
        return -1 if re.search(_CURRENCY, before + after) else None  # Or a bullet.
    return -1 if re.fullmatch(rf"{around}-{around}", after) else 1
