import random
from decimal import Decimal

import pytest
from babel.numbers import format_decimal

from topicbtg.data.text.amounts import number_values
from topicbtg.data.text.numbers import Notation, Number, notation_of

TAGS = ["en", "de", "fr", "ru", "en-IN", "pt-BR", "ja", "es"]


def amounts(*values):
    return [Decimal(value) for value in values]


@pytest.mark.parametrize("tag", TAGS)
def test_a_number_is_written_as_babel_writes_it_and_read_back(tag):
    rng, notation = random.Random(1), notation_of(tag)
    for _ in range(300):
        value = Decimal(rng.randrange(10 ** rng.randint(1, 9))).scaleb(-rng.randint(0, 3)).normalize()
        written = notation.write(Number(value, is_grouped=True))
        assert written == format_decimal(value, locale=tag.replace("-", "_"))
        assert number_values(f"€ {written}.", tag) == [value]


@pytest.mark.parametrize("tag", ["en", "de", "fr", "ru", "es", "hi", "ja", "zh", "ko"])
def test_an_amount_keeps_its_value_with_any_magnitude(tag):
    rng, notation = random.Random(1), notation_of(tag)
    for _ in range(200):
        value, power = Decimal(rng.randrange(10, 999)).scaleb(-rng.randint(0, 1)), rng.choice([4, 5, 6, 8, 9])
        written = notation.write_amount(Number(value), power)
        assert number_values(f"€ {written}", tag) == [value.scaleb(power)], written


@pytest.mark.parametrize(
    ("tag", "text", "values"),
    [
        ("fr", "La valeur est 2,500.", amounts("2.5")),
        ("en", "The value is 2,500.", amounts(2500)),
        ("fr", "10 000 ans, 1\xa0500,5 m et 10.000 chats", amounts(10000, "1500.5", 10000)),
        ("fr", "en 2019 500 personnes", amounts(2019, 500)),
        ("fr", "3 milliards et 2 billions", amounts("3e9", "2e12")),
        ("en", "3 billion", amounts("3e9")),
        ("es", "3 mil millones", amounts("3e9")),
        ("de", "1,5 Mrd. Euro", amounts("1.5e9")),
        ("ru", "с 3 миллиардами", amounts("3e9")),
        ("en", "1.5-2.5km of 3.5-inch disks", amounts("1.5", "2.5", "3.5")),
        ("en", "Maximum 2.5, or 12,34,567", amounts("2.5", 1234567)),
        ("ar", "٣٫٥ و ١٬٠٠٠", amounts("3.5", 1000)),
        ("zh", "3、4万人和-3万", amounts(30000, 40000, 30000)),
        ("ja", "3千万円と2兆円", amounts("3e7", "2e12")),
        ("de-CH", "1'000.5", amounts("1000.5")),
        ("xx", "1,000", amounts(1000)),
    ],
)
def test_values(tag, text, values):
    assert number_values(text, tag) == values


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        *[
            ("en", text)
            for text in ["version 2.5", "in Python 3.11 and 3.12", "needs 3.11 or later", "ver. 1.7"]
        ],
        *[
            ("en", text)
            for text in ["Section 2.3", "2.3 Installing", "802.11n", "at 10.30 am", "type '1.5'", "007"]
        ],
        *[("en", text) for text in ["1.2.3", "lines 1,2", "+0100"]],
        *[("de", text) for text in ["192.168.100.200", "am 01.02.2020", "Abschnitt 1.200", "um 10.30 Uhr"]],
        *[("fr", text) for text in ["pages 1,2", "dans [0,1]", "1,2,3", "la 2.0"]],
    ],
)
def test_versions_dates_addresses_and_lists_have_no_value(tag, text):
    values = number_values(text, tag)
    assert values
    assert all(isinstance(value, str) for value in values)


@pytest.mark.parametrize("tag", ["en", "fr", "ru", "hi", "zh-TW", "de-XY"])
def test_a_stored_notation_is_one_line_that_gives_the_same_notation(tag):
    stored = notation_of(tag).as_json()
    assert stored.isprintable()
    assert Notation.from_json(stored) == notation_of(tag)
