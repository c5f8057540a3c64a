"""What a workbook's cell shows, by its value and its number format."""

import datetime
import functools
import re
import unicodedata
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, NamedTuple, Self

from tabkernel.skills.dates import iso_time

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|.', re.DOTALL | re.IGNORECASE)
_DIGITS = re.compile(r"([#0?,]*[#0?])?(?:\.([#0?]+))?(%?)")
_PLACEHOLDERS = set("#0?,.%")
_CURRENCY_WORD = re.compile(r"[A-Z]{3}|kr\.?|z\u0142|K\u010d|Ft|lei|Fr\.|R[Msp]?\.?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_EXACT_DIGITS = 15  # Excel keeps no more.


class Stored(str):
    """A workbook's cell. As text it is the bare value, which is enough to find the table."""

    __slots__ = ("fault", "number_format", "value")
    value: Any
    number_format: str
    fault: str

    @classmethod
    def of(cls, text: object, value: Any, number_format: str) -> Self:
        cell = cls(text)
        cell.value, cell.number_format, cell.fault = value, number_format, ""
        return cell

    @classmethod
    def faulty(cls, fault: str) -> Self:
        cell = cls.of("#", "#", "General")
        cell.fault = fault
        return cell


class Amount(str):
    """A number from a workbook, whose point is known to be a decimal point."""

    __slots__ = ()


class Unreadable(ValueError):
    """It says what the cell has."""


class _Quantity(NamedTuple):
    """A format that shows a number in one piece."""

    whole_zeros: int
    fewest_places: int
    most_places: int | None
    percent: str
    has_unit: bool


def shown(cell: Stored, kind: str) -> str:
    """`kind` is "number", "date" or "text", for what the site's field takes.

    Dates are ISO text, and amounts lose their grouping and currency, as people type them.
    """
    value, number_format = cell.value, cell.number_format
    if cell.fault:
        raise Unreadable(cell.fault)
    if isinstance(value, str):
        adds_text = "@" in number_format and re.search(r'["\\]', number_format.split(";")[-1])
        return _rendered(number_format, str(cell)) if adds_text else str(cell)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.timedelta):
        return _rendered(number_format, value / datetime.timedelta(days=1))
    if isinstance(value, datetime.date | datetime.time):
        return _moment(value, number_format, kind)
    if abs(value) >= 10**_EXACT_DIGITS:
        raise Unreadable(f"{value:.0f}, of which a spreadsheet keeps only {_EXACT_DIGITS} digits,")
    number = f"{value:.{_EXACT_DIGITS}g}"
    if (quantity := _quantity(number_format)) and (kind == "number" or not quantity.has_unit):
        return _amount(Decimal(number), quantity)
    if "General" in number_format:  # The library takes that for the whole format.
        digits = re.sub(r"\d", "0", re.sub(r"^-?\d+", "0", number))
        number_format = number_format.replace("General", digits)
    if isinstance(value, int) and value > 0 and (mask := _mask(number_format, len(number))):
        return mask.format(*number)
    # Excel rounds the decimal digits, so 1.005 is 1.01 although the float is a little less.
    return _rendered(number_format, value if value % 1 == 0 else float(number) * (1 + 2**-51))


@functools.cache
def _renderer() -> Any:
    from ssf import SSF

    return SSF(errors="raise", locale_support=False)


@functools.lru_cache(10_000)
def _rendered(number_format: str, value: Any) -> str:
    try:
        return str(_renderer().format(number_format, value))
    except Exception:  # It raises many kinds.
        raise Unreadable(f"the number format {number_format!r}, which cannot be shown,") from None


@functools.cache
def _mask(number_format: str, count: int) -> str | None:
    """Where the digits of a code of this length go. The library is too slow for every cell."""
    ones, twos = (_rendered(number_format, int(digit * count)) for digit in "12")
    pairs = [*zip(ones, twos, strict=False)]
    is_mask = [each for each in pairs if each[0] != each[1]] == [("1", "2")] * count
    if not is_mask or len(ones) != len(twos) or re.search(r"\[[<>=]", number_format):
        return None
    return "".join("{}" if one != two else one * (1 + (one in "{}")) for one, two in pairs)


def _first_section(number_format: str) -> list[str]:
    tokens = _TOKEN.findall(number_format)
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _literal(tokens: list[str]) -> str:
    """The text that they show, with any [$...] currency as a sign. Colours and padding go."""

    def text(token: str) -> str:
        if token[0] in "[_*":
            return "\u00a4" * bool(re.match(r"\[\$[^-]", token))
        return token[1:].removesuffix('"') if token[0] in '"\\' else token

    return "".join(map(text, tokens)).strip()


@functools.cache
def _quantity(number_format: str) -> _Quantity | None:
    """None for a code, a fraction, a scaled number or a format with conditions."""
    tokens = _first_section(number_format)
    places = [n for n, each in enumerate(tokens) if each in _PLACEHOLDERS or each == "General"]
    if number_format.lower() in ("", "general", "@") or re.fullmatch(r"[#0.]+E\+0+", number_format):
        return _Quantity(1, 0, None, "", False)
    if not places or re.search(r"\[[<>=]", number_format):
        return None
    pattern = "".join(tokens[places[0] : places[-1] + 1])
    if not (found := _DIGITS.fullmatch(pattern.replace("General", "0"))):
        return None
    whole, fraction, percent = found.groups("")

    def is_decoration(text: str) -> bool:
        has_sign = any(unicodedata.category(each) == "Sc" for each in text) and len(text) <= 4
        is_word = bool(_CURRENCY_WORD.fullmatch(text)) and bool(fraction or "," in whole)
        return not text or has_sign or is_word

    before, after = _literal(tokens[: places[0]]), _literal(tokens[places[-1] + 1 :])
    is_code = whole.count("0") > 1 and not is_decoration(after)
    if is_code or not is_decoration(before) or re.search(r"[%\d]", after):
        return None
    most = None if pattern == "General" else len(fraction)
    return _Quantity(whole.count("0"), fraction.count("0"), most, percent, not is_decoration(after))


def _amount(number: Decimal, quantity: _Quantity) -> str:
    number = number.scaleb(2 * bool(quantity.percent))
    if quantity.most_places is not None:
        number = number.quantize(Decimal(1).scaleb(-quantity.most_places), context=_ROUNDING)
    whole, _, fraction = format(abs(number), "f").partition(".")
    fraction = fraction.rstrip("0").ljust(quantity.fewest_places, "0")
    digits = whole.zfill(quantity.whole_zeros) + f".{fraction}" * bool(fraction)
    return Amount("-" * (number < 0) + digits + quantity.percent)


@functools.cache
def _letters(number_format: str) -> str:
    tokens = _first_section(re.sub("(?i)AM/PM|A/P", "", number_format))
    return "".join(each.lower() for each in tokens if len(each) == 1 and each.isalpha())


def _moment(value: datetime.date | datetime.time, number_format: str, kind: str) -> str:
    """The parts that the format shows."""
    from openpyxl.utils.datetime import to_excel

    letters = _letters(number_format)
    day, _, clock = value.isoformat().rpartition("T")
    day, clock = (day, clock) if ":" in clock else (clock, "00:00:00")
    time = iso_time(clock[: 8 if "s" in letters else 5]) if "h" in letters else None
    is_whole_day = letters in ("", "general") or ("d" in letters and "m" in letters.split("h")[0])
    is_whole_day &= not (kind == "number" and number_format.isalpha())  # As yyyymmdd.
    if day and (is_whole_day or kind == "date"):
        return f"{day}T{time}" if time else day
    if time and not {*letters} & {*"dy"}:
        return time
    if re.search(r"\[\$-(?!.*09\]|F[48]00|x-sys|en)", number_format) and re.search(
        "mmm|ddd", letters
    ):
        raise Unreadable(f"the number format {number_format!r}, which is not in English,")
    return _rendered(number_format, to_excel(value))  # type: ignore[no-untyped-call]
