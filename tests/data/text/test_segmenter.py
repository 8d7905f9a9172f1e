"""Models of release 0.1.0 were trained on rjieba's words, so our segmenter must give exactly those."""

import gzip
import random
import re
from itertools import islice

import pytest

from topicbtg.data.text._segmenter import han_words

rjieba = pytest.importorskip("rjieba")

# Rare characters of each block, which the dictionary lacks.
RARE = "〇㐀丂豈\U00020000\U0002a700\U0002ebf0\U0002f800\U00030000\U00031350"


def test_a_sentence_is_cut_into_its_likeliest_words():
    assert han_words("南京市长江大桥") == ["南京市", "长江大桥"]
    assert han_words("") == []


@pytest.mark.parametrize(
    "letters", ["哈", "哈呵嘿啊", "一二三十百千万", "中国人民大学生活动物理学家的是不了"]
)
def test_ties_and_rare_characters_fall_as_in_rjieba(letters):
    generator = random.Random(1)
    for _ in range(1500):
        alphabet = letters * 4 + generator.choice(RARE)
        run = "".join(generator.choices(alphabet, k=generator.randint(1, 40)))
        assert han_words(run) == rjieba.cut(run, False), ascii(run)


def test_real_text_is_cut_as_in_rjieba(shared_data):
    with gzip.open(shared_data / "zh-en" / "train.zh.gz", "rt", encoding="utf-8") as lines:
        runs = re.findall("[一-\u9fff]+", "".join(islice(lines, 5000)))
    assert len(runs) > 5000
    assert list(map(han_words, runs)) == [rjieba.cut(run, False) for run in runs]
