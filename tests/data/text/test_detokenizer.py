import pytest
from sacremoses import MosesDetokenizer

from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", ""),
        ("en", "a | b ||| c [X] ((( d <s> e </s> <unk> &amp; f a|b"),
        ("en", "She said, \"It's 'fine', isn't it?\" and left."),
        ("en", 'and that was all," he said.'),
        ("en", '"Those who voted "No" lost.'),
        ("en", "The users' files from the '90s cost US$5, or 20% of £3—at 5°C."),
        ("en", "“Curly” and ‘single’ quotes don’t break; and/or 1990–1995 (see #3)."),
        ("en", "Low- and middle-income, *very* much <b>bold</b>, 2 * 3 * 4, and 1, 2, ..., 9."),
        ("en", "Run `ls  -l` in Beijing (北京) 👍🏽"),
        ("fr", "« L'eau n’est qu'à 5 % » : a-t-il dit ; vraiment ?"),
        ("it", "Dell'arte, un'altra volta."),
        ("de", "Er sagte „gut“ und zahlte 5 €."),
        ("es", "¿Qué pasa? ¡Nada!"),
        ("zh", "他说：“用Arch Linux（版本3.5）吧，好吗？”"),
        ("zh", "1.安装《指南》、手册。"),
        ("zh", "Only English, here."),
        ("ja", "私は「コーヒー」が好き。"),
        ("th", "เขากินน้ำ"),
    ],
)
def test_a_round_trip_gives_the_line_back(language, line):
    assert Detokenizer(language).detokenize(Tokenizer(language).tokenize(line)) == line


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("zh", "他说：“用`ls  -l`（版本3.5）吧，‘好’吗？”"),
        ("ja", "はい、「コーヒー」です。"),
        ("en", "run `ls  -l`."),
    ],
)
def test_folded_tokens_get_their_punctuation_and_inner_spaces_back(language, line):
    tokenizer = Tokenizer(language)
    assert Detokenizer(language).detokenize(tokenizer.fold(tokenizer.tokenize(line))) == line


@pytest.mark.parametrize(
    ("language", "tokens"),
    [
        ("en", "Well , it 's \" good \" ( I think ) : $ 5 , or 20 % ... isn 't it ?"),
        ("fr", "L' homme qu' elle a vu ( hier ) , c' est lui ."),
    ],
)
def test_prose_is_joined_as_moses_joins_it(language, tokens):
    expected = MosesDetokenizer(language).detokenize(tokens.split(), unescape=False)
    assert Detokenizer(language).detokenize(tokens.split()) == expected


def test_the_tokens_are_not_changed():
    tokens = ['"', "好", '"', "."]
    assert Detokenizer("zh").detokenize(tokens) == "“好”。"
    assert tokens == ['"', "好", '"', "."]
