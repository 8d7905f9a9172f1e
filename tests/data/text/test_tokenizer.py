import pickle
import random
import subprocess
import sys

import pytest
from sacremoses import MosesTokenizer

from topicbtg.data.text.casing import Recaser
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.tokenizer import Tokenizer

PROSE = {
    "en": [
        "Hello, world! It's a well-known fact (isn't it?) that we've won 1,000.50 points.",
        "Mr. Lee said: \"I'm in the U.S. now; they'll pay $5, or 20%.\"",
        "Read and/or write [sic], e.g. the café menu... then stop -- please.",
    ],
    "fr": [
        "L'homme qu'elle a vu, c'est M. Dupont !",
        "« Est-ce vrai ? » dit-il : 3,5 % d'entre eux (jusqu'à hier).",
    ],
    "de": ["Das kostet 3,50 Euro, z.B. für Dr. Müller (oder nicht?)."],
    "ru": ["Привет, мир! Это кто-то (не я)."],
}


@pytest.mark.parametrize(
    ("language", "line"), [(code, line) for code, lines in PROSE.items() for line in lines]
)
def test_prose_is_cut_as_moses_cuts_it(language, line):
    moses = " ".join(MosesTokenizer(language).tokenize(line, escape=False))
    # An initial loses its point here, to match the same initial in a Chinese name.
    assert Tokenizer(language).tokenize(line) == moses.replace("M.", "M .").split()


@pytest.mark.parametrize(
    ("language", "line", "tokens"),
    [
        ("en", "O'Brien’s users' '90s", "O'Brien ’s users ' '90s"),
        ("en", "C++, C# and AT&T at 10:30 on 1/2", "C++ , C# and AT&T at 10:30 on 1/2"),
        ("en", "the end.And 1.Install Note:see Dr.Who", "the end . And 1 . Install Note : see Dr. Who"),
        ("en", "an interface(API) for file(s), 50%of", "an interface ( API ) for file(s) , 50 % of"),
        ("en", "yes--no 1990–1995 -5 10.0.0.0/8", "yes -- no 1990 – 1995 -5 10.0.0.0/8"),
        ("fr", "l'os.path d’`x`", "l' os.path d’ `x`"),
        ("hi", "यह हिन्दी है।", "यह हिन्दी है ।"),
        ("zh", "我们喜欢Linux系统，版本３．５。", "我们 喜欢 Linux 系统 ， 版本 ３．５ 。"),
        ("zh", "好——好……", "好 —— 好 ……"),
        ("ja", "私はコーヒーが好き。", "私 は コーヒー が 好 き 。"),
        ("th", "เขากินน้ำ", "เขา กิ น น้ำ"),
    ],
)
def test_tokens(language, line, tokens):
    assert Tokenizer(language).tokenize(line) == tokens.split()


@pytest.mark.parametrize("line", PROSE["en"])
def test_english_inside_chinese_is_cut_as_english(line):
    assert Tokenizer("zh").tokenize(f"我们{line}知道") == ["我们", *Tokenizer("en").tokenize(line), "知道"]


@pytest.mark.parametrize("code", ["zh-CN", "ZH", "zh_Hans_CN", "zho", "zh_CN.UTF-8"])
def test_language_codes_as_users_type_them(code):
    assert Tokenizer(code).tokenize("我们知道") == ["我们", "知道"]


@pytest.mark.parametrize("space", ["  ", *"\t\xa0\u3000\u202f\u2028\x85\x0c\r\n\u200e\0"])
def test_one_white_space_rule(space):
    words = ["a", "b", "-x", "(((", "'90s", "/etc", "low-", "é"]
    assert Tokenizer("en").tokenize(space + space.join(words) + space) == words


@pytest.mark.parametrize(
    "emoji",
    [
        "👩\u200d👩\u200d👧",
        "👍🏽",
        "❤\ufe0f",
        "🇫🇷",
        "1\ufe0f\u20e3",
        "#\ufe0f\u20e3",
        "🏴\U000e0067\U000e007f",
    ],
)
def test_an_emoji_sequence_is_one_token(emoji):
    assert Tokenizer("zh").tokenize(f"好{emoji}好{emoji}🇩🇪") == ["好", emoji, "好", emoji, "🇩🇪"]


def test_folding():
    surface = ["ＧＮＵ", "３．５", "，", "。", "“", "’S", "Cafe\u0301", "ΟΔΟΣ", "`A  b`", "、", "«"]
    assert Tokenizer("zh").fold(surface) == [
        "gnu",
        "3.5",
        ",",
        ".",
        '"',
        "'s",
        "café",
        "οδος",
        "`a␣␣b`",
        "、",
        "«",
    ]
    assert Tokenizer("tr").fold(["IŞIK", "İyi", "%I"]) == ["ışık", "iyi", "%i"]
    assert Tokenizer("en").fold([]) == []


def test_pretokenized_text_is_left_alone():
    tokenizer = Tokenizer("zh", pretokenized=True)
    tokens = tokenizer.tokenize("我们知道 。 Ａ,\tB")
    assert tokens == tokenizer.fold(tokens) == ["我们知道", "。", "Ａ,", "B"]
    assert tokenizer.split_sentences(tokens) == [(0, 4)]
    assert tokenizer.split_sentences([]) == []


@pytest.mark.parametrize("language", ["en", "fr", "zh", "ja", "tr"])
def test_any_line_loses_nothing_on_its_way_through(language):
    pieces = [
        *"  ..,,''\"`()[]{}<>/\\-_:;%$#@&*+=|~!?^\n\t\xa0’“。，…–中文カé\u0301\u200d👍ＡI1s",
        "And",
        "ab",
        "http://",
        "U.S",
    ]
    tokenizer, detokenizer = Tokenizer(language), Detokenizer("en")
    generator = random.Random(1)
    for _ in range(3000):
        line = "".join(generator.choices(pieces, k=generator.randrange(14)))
        surface = tokenizer.tokenize(line)
        folded = tokenizer.fold(surface)
        visible = "".join(line.split())
        assert "".join("".join(surface).split()) == visible
        assert "".join(detokenizer.detokenize(surface).split()) == visible
        assert len(folded) == len(surface)
        assert " ".join(folded).split() == folded
        assert all(is_literal(word) for word in folded if "␣" in word), line
        ranges = tokenizer.split_sentences(surface)
        assert all(start < end for start, end in ranges)
        assert [token for start, end in ranges for token in surface[start:end]] == surface
        assert tokenizer.fold(Recaser(language, {}.get).restore(folded, surface, folded)) == folded, line


@pytest.mark.parametrize(
    "unit", ["a/", "a.", "a(", "`a ", "%abc%", "-", "(", "<a b=c", "1,", "../", "'", "中", "word "]
)
def test_a_very_long_line_finishes_whole(unit):
    line = unit * 10_000 + "!"
    tokens = Tokenizer("zh").tokenize(line)
    assert Detokenizer("en").detokenize(tokens).replace(" ", "") == line.replace(" ", "")


def test_a_tokenizer_can_be_sent_to_a_worker():
    tokenizer = Tokenizer("zh")
    tokenizer.tokenize("我们")
    assert pickle.loads(pickle.dumps(tokenizer)).tokenize("我们知道") == ["我们", "知道"]


def test_tokenising_loads_none_of_its_oracles():
    script = """
import sys
from topicbtg.data.text.tokenizer import Tokenizer
Tokenizer("en").tokenize("a")
Tokenizer("zh").tokenize(chr(0x4E2D) * 2)
print({"jieba", "rjieba", "sacremoses"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
