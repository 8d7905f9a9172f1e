import random

import pytest

from topicbtg.data.text.unknown_words import is_written_in_latin, romanized, split_unknown

RANKS = {"数据": 5, "库": 40, "数据库": 90, "管理": 20, "员": 60, "管理员": 70, "理": 900}


def rank(part):
    return RANKS.get(part, 0)


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("数据库管理员", ["数据库", "管理员"]),
        ("鲍勃管理", ["鲍勃", "管理"]),
        ("鲍勃", ["鲍勃"]),
        ("database", ["database"]),
    ],
)
def test_a_word_is_cut_into_few_known_parts(word, parts):
    assert split_unknown(word, rank) == parts


def test_cutting_loses_no_letter():
    rng = random.Random(1)
    for _ in range(200):
        word = "".join(rng.choices("数据库管理员鲍勃", k=rng.randint(1, 12)))
        assert "".join(split_unknown(word, rank)) == word


@pytest.mark.parametrize(("word", "latin"), [("北京", "Beijing"), ("москва", "Moskva")])
def test_a_word_of_another_script_is_romanised(word, latin):
    assert romanized(word) == latin


@pytest.mark.parametrize("word", ["café", "π", "µm", "😀", "€", "https://例子.cn/路径"])
def test_symbols_latin_words_and_literals_stay(word):
    assert romanized(word) == word


def test_a_language_is_told_by_most_of_its_letters():
    assert is_written_in_latin(["the", "été", "的", ","])
    assert not is_written_in_latin(["и", "не", "что", "a"])
