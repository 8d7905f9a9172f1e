import pytest

from topicbtg.data.text.myriads import trace_myriads
from topicbtg.data.text.tokenizer import Tokenizer


def convert_myriads(tokens):
    return [token for token, _ in trace_myriads(tokens)]


@pytest.mark.parametrize(
    ("given", "converted"),
    [
        ("3.5 万", "35,000"),
        ("有 120 万人 。", "有 1.2 million 人 。"),
        ("12 亿美元", "1.2 billion 美元"),
        ("1,500 亿", "150 billion"),
        ("2 万亿", "2 trillion"),
        ("5 千万", "50 million"),
        ("10 万", "100,000"),
        ("3.5 萬 人", "35,000 人"),
        ("12 億美元", "1.2 billion 美元"),
        ("2 萬億", "2 trillion"),
        ("３．５ 万", "35,000"),
        ("５ 千萬個", "50 million 個"),
        ("3 万 5 千人", "35,000 人"),
        ("3 万 5", "35,000"),
        ("3 万 5000 元", "35,000 元"),
        ("1 亿 2000 万人", "120 million 人"),
        ("3 万 5 万", "30,000 50,000"),
        ("34 万 2464 票", "342,464 票"),
        ("1 万零 200 个", "10,200 个"),
        ("3 万零 5 人", "30,005 人"),
        ("1 亿 零 500 万", "105 million"),
        ("3 万 零 售", "30,000 零 售"),
        ("3 万零", "30,000 零"),
        ("1 万 200 个", "10,200 个"),
        ("3 万 5000 日元", "35,000 日元"),
        ("1 万 2000 年前", "12,000 年前"),
        ("1 万 1 千 3", "11,300"),
        ("1 万 1 千 3 百 3 十 5", "11,335"),
        ("1 亿 1", "110 million"),
        ("1 亿 2 千 5 百万", "125 million"),
        ("7 亿 2 千 500 万", "725 million"),
        ("2 千 5 百万人", "25 million 人"),
        ("1 万 2 千亿", "1.2 trillion"),
        ("3 万 5 千 2 万", "35,000 20,000"),
        ("3-5 万人", "30,000 - 50,000 人"),
        ("3 到 5 万", "30,000 到 50,000"),
        ("1.5 ～ 2 亿", "150 million ~ 200 million"),
        ("5000 到 2 万", "5000 到 20,000"),
        ("3 万 到 5 万", "30,000 到 50,000"),
    ],
)
def test_an_amount_keeps_its_value(given, converted):
    assert convert_myriads(given.split()) == converted.split()


@pytest.mark.parametrize(
    ("amount", "following"),
    [
        ("100万", "2019年"),
        ("3万", "2019年底"),
        ("100万", "2000年"),
        ("5万", "2020财年"),
        ("100万", "2019赛季"),
        ("3万", "2019款"),
        ("3万", "5百分点"),
        ("3万", "3成"),
        ("3亿", "2019"),
        ("3万", "5月"),
        ("3万", "12月"),
        ("3万", "5％"),
        ("3万", "150%"),
        ("3万", "2.5"),
        ("100万", "5人"),
        ("100万", "20人"),
        ("3.5万", "2000人"),
        ("3.5万", "2千人"),
    ],
)
def test_a_number_that_only_follows_an_amount_is_not_added_to_it(amount, following):
    tokenize = Tokenizer("zh").tokenize
    expected = convert_myriads(tokenize(amount)) + tokenize(following)
    assert convert_myriads(tokenize(amount + following)) == expected


@pytest.mark.parametrize(
    "text",
    ["万", "三 万", "5 千", "3 到 5", "千万 不要", "v1.2 万", "3 到 5 千", "1 千 " * 2000],
    ids=lambda text: text[:9],
)
def test_anything_else_stays(text):
    assert convert_myriads(text.split()) == text.split()
