"""A number is read rightly or not at all, and a mask's formatting is told from a change."""

from decimal import Decimal

import pytest
from babel.numbers import format_currency, format_decimal

from tabkernel_bridge.core.numbers import read_number
from tabkernel_bridge.page.comparing import is_formatted

READINGS = {
    "(310.00)": "-310",
    "($45)": "-45",
    "12.50-": "-12.5",
    "1.200,00 €-": "-1200",
    "–19.90": "-19.9",
    "-$1,200.50": "-1200.5",
    "CHF-12.40": "-12.4",
    "CHF 12’400.00": "12400",
    "Fr. 12.–": "12",
    "1 234,56 €": "1234.56",
    "12,34,567.50": "1234567.5",
    "1.2K": "1200",
    "$3.5M raised": "3500000",
    "2 million": "2000000",
    "12 kg": "12",
    "80 m²": "80",
    "1,234": "1234",
    "1.234": "1.234",
    "0,125": "0.125",
    ".5": "0.5",
    "١٢٣٫٥": "123.5",
    "４５０円": "450",
    "4.5 out of 5": "4.5",
    "4.5/5": "4.5",
    "Reviews (310)": "310",
    "SKU-12": "12",
    "$2.3 Billion": "2300000000",
    "₹45 Lakh": "4500000",
    "3.5万": "35000",
    "-RM5.00": "-5",
    "-Rs. 500": "-500",
    "Balance: (310.00)": "-310",
    **dict.fromkeys(
        [
            "(310)",
            "2027-03-09",
            "3/9/2027",
            "9.3.2027",
            "10-20",
            "12:30",
            "1,2,3",
            "12.50 CR",
            "▲500",
            "5m",
            "1e5",
            "1 1/2",
            "1½",
            "- 12",
            "12€99",
            "$10 - $20",
            "Rp 5.000",
            "Shirt ($45.00)",
            "none",
        ]
    ),
}


@pytest.mark.parametrize(("text", "value"), READINGS.items())
def test_a_number_is_read_rightly_or_not_at_all(text, value):
    reading = read_number(text, "en")
    assert (reading and reading.value) == (value and Decimal(value))


@pytest.mark.parametrize(
    "locale", ["en", "de", "de_CH", "fr", "es", "pt_BR", "sv", "hi", "ja", "ar_EG", "nl"]
)
def test_what_a_locale_writes_is_read_back(locale):
    for value in map(Decimal, ["0.5", "-7", "1234", "-1234.56", "12345678.9"]):
        for text in (
            format_decimal(value, locale=locale),
            format_currency(value, "EUR", locale=locale),
        ):
            assert read_number(text, locale).value == value, text


def test_the_language_gives_its_own_words_for_large_numbers():
    assert read_number("1,2 Mio. €", "de").value == 1_200_000
    assert read_number("3.5万件", "ja").value == 35_000


async def test_other_values_settle_an_ambiguous_one_and_an_unread_one_is_told(page):
    await page.show("<li>1.000<li>12,50<li>10-20")
    found = await page.extract_data({"n": [{"selector": "li", "type": "number"}]})
    assert found == {"n": [1000, 12.5, None]}
    assert "'10-20'" in (await page.hover("li >> nth=0"))["warnings"][0]


@pytest.mark.parametrize(
    ("shown", "given", "language", "before", "is_same"),
    [
        ("1.234,56\xa0€", "1234,56", "en", "", True),
        ("1.234,56\xa0€", "1234.56", "de", "", True),
        ("123.456,00 €", "1234.56", "de", "", False),
        ("1.234", "1.234", "de", "", False),
        ("(310.00)", "-310", "en", "", True),
        ("(415) 555-0132", "4155550132", "en", "", True),
        ("+1 (415) 555-0132", "4155550132", "en", "+1", True),
        ("+1 (415) 555-0132", "14155550132", "en", "+1", True),
        ("+41 555 501 32", "4155550132", "en", "+1", False),
    ],
)
def test_formatting_is_not_a_change(shown, given, language, before, is_same):
    assert is_formatted(shown, given, language, before) == is_same
