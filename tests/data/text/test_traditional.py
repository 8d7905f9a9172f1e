import pytest

import topicbtg
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.traditional import SimplifyingTokenizer, is_written_simplified

TRADITIONAL, SIMPLIFIED = "我們以後打開這個文件，然後保存數據。", "我们以后打开这个文件，然后保存数据。"


def test_traditional_text_keeps_its_surface_and_folds_as_simplified_text():
    tokenizer, plain = SimplifyingTokenizer(), Tokenizer("zh")
    surface = tokenizer.tokenize(TRADITIONAL)
    assert "".join(surface) == TRADITIONAL
    assert tokenizer.fold(surface) == plain.fold(plain.tokenize(SIMPLIFIED))


def test_a_literal_is_not_converted():
    tokenizer = SimplifyingTokenizer()
    assert tokenizer.fold(tokenizer.tokenize("打開 `這個`")) == ["打开", "`這個`"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [(["的", "我们"], True), (["的", "我們"], False), (["这", "這"], False), (["the"], False)],
)
def test_only_a_model_of_simplified_text_converts(words, expected):
    assert is_written_simplified(words) is expected


@pytest.mark.parametrize("details", [False, True])
def test_both_scripts_get_one_translation(sample_model, details):
    translator = topicbtg.Translator.load(sample_model)
    one, other = (translator.translate([line], details=details)[0] for line in (TRADITIONAL, SIMPLIFIED))
    assert (one.text, one.score) == (other.text, other.score)
