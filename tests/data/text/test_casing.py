import pickle

import pytest

from topicbtg.data.text.casing import Recaser, count_cases, usual_forms
from topicbtg.data.text.tokenizer import Tokenizer

CORPUS = [
    "The train leaves Paris today. The driver said: “The end.”",
    "The people of Paris think I like the iPhone, and they’ll agree.",
    "How To Train Your Driver",
    "NASA likes plaster of paris.",
    "However, both apple and Apple appear.",
]


def counted(lines, language="en"):
    tokenizer = Tokenizer(language)
    return count_cases((tokens, tokenizer.fold(tokens)) for tokens in map(tokenizer.tokenize, lines))


def test_usual_forms_ignore_sentence_starts_headings_and_quote_styles():
    assert usual_forms(counted(CORPUS)) == {"paris": "Paris", "i": "I", "iphone": "iPhone", "nasa": "NASA"}


def test_latin_words_in_chinese_have_usual_forms():
    assert usual_forms(counted(["我用Ｌｉｎｕｘ，很好。"], "zh")) == {"linux": "Linux"}


def test_shards_merge_in_any_order_to_the_whole():
    merged = counted([])
    for line in reversed(CORPUS):
        merged.update(pickle.loads(pickle.dumps(counted([line]))))
    assert merged == counted(CORPUS)
    assert usual_forms(merged) == usual_forms(counted(CORPUS))


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("en", "", ""),
        ("en", "我喜欢巴黎", "Then I like Paris ."),
        ("en", "好", '" Why ? " she asked . Nobody knew .'),
        ("en", "好", "iPhone sales"),
        ("en", "好", "3 days"),
        ("en", "用 GitUI 和 PARIS", "Use GitUI and PARIS"),
        ("en", "Go 很快", "Use Go"),
        ("en", "os.path 很好", "os.path is good"),
        ("en", "用 %s 和 %S", "Use %s and %S"),
        ("en", "读 The Verge", "Read the news in The Verge"),
        ("en", "On le pose", "Put it on top"),
        ("zh", "shell in Paris", "shell 在 Paris"),
        ("es", "好", "¿ Qué pasa ?"),
        ("tr", "好", "İyi günler"),
        ("nl", "好", "IJs is koud"),
    ],
)
def test_restoring_case(language, source, expected):
    surface = Tokenizer("zh").tokenize(source)
    recaser = Recaser(language, {"paris": "Paris", "i": "I", "iphone": "iPhone"}.get)
    words = Tokenizer(language).fold(expected.split())
    assert recaser.restore(words, surface, Tokenizer("zh").fold(surface)) == expected.split()


def test_copies_come_out_in_their_usual_width():
    surface = ["ＧＮＵ", "，", "ＭＡＸ_１", "`“A”  b`", "“", "３．５"]
    folded = Tokenizer("zh").fold(surface)
    assert Recaser("en", {}.get).restore(folded, surface, folded) == [
        "GNU",
        ",",
        "MAX_1",
        "`“A”  b`",
        '"',
        "3.5",
    ]


@pytest.mark.parametrize(
    "expected",
    ["Sie darf nicht » . « benannt werden . Gut", 'Type " ? " for help', 'Say " no " . " Why " , she asked'],
)
def test_a_stop_that_stands_alone_in_quotes_starts_no_sentence(expected):
    assert Recaser("de", {}.get).restore(expected.lower().split(), ["好"], ["好"]) == expected.split()
