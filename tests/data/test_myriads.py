import pytest

from topicbtg.data.myriads import convert_myriads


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
        ("3-5 万人", "30,000 - 50,000 人"),
        ("3 到 5 万", "30,000 到 50,000"),
        ("1.5 ～ 2 亿", "150 million ~ 200 million"),
        ("5000 到 2 万", "5000 到 20,000"),
        ("3 万 到 5 万", "30,000 到 50,000"),
    ],
)
def test_an_amount_keeps_its_value(given, converted):
    assert convert_myriads(given.split()) == converted.split()


@pytest.mark.parametrize("text", ["万", "三 万", "5 千", "3 到 5", "千万 不要", "v1.2 万"])
def test_anything_else_stays(text):
    assert convert_myriads(text.split()) == text.split()
