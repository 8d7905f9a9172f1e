import pytest
import rjieba
from sacremoses import MosesTokenizer

from topicbtg.data.text.stop_words import stop_list


@pytest.mark.parametrize("language", ["zh", "en", "fr", "de", "es"])
def test_a_list_holds_lower_cased_words_and_no_comments(language):
    words = stop_list(language)
    assert 150 <= len(words) <= 300
    assert all(word == word.lower() for word in words)
    assert not words & {"#", "function", "pronouns"}


@pytest.mark.parametrize(
    ("typed", "language"),
    [("zh-CN", "zh"), ("zh_Hans_CN", "zh"), ("EN", "en"), ("en_US", "en"), ("fr_FR.UTF-8", "fr")],
)
def test_case_and_region_do_not_matter(typed, language):
    assert stop_list(typed) is not None
    assert stop_list(typed) == stop_list(language)


@pytest.mark.parametrize("language", ["fi", "", "enm", "stop_lists/en"])
def test_a_language_without_a_list_gets_none(language):
    assert stop_list(language) is None


@pytest.mark.parametrize(
    ("language", "sentence", "content"),
    [
        ("en", "We don't think that it's the river they'll cross", ["think", "river", "cross"]),
        ("fr", "C'est l'homme qu'elle a vu jusqu'à la gare", ["homme", "vu", "gare"]),
        ("de", "Sie hat das Buch nicht auf den Tisch gelegt", ["buch", "tisch", "gelegt"]),
        ("es", "Ella no ha puesto el libro sobre la mesa del jardín", ["puesto", "libro", "mesa", "jardín"]),
    ],
)
def test_only_content_words_remain_of_moses_tokens(language, sentence, content):
    tokens = MosesTokenizer(language).tokenize(sentence.lower(), escape=False)
    assert [token for token in tokens if token not in stop_list(language)] == content


def test_only_content_words_remain_of_jieba_tokens():
    tokens = rjieba.cut("我们已经把这些文件保存在他的电脑里了")
    assert [token for token in tokens if token not in stop_list("zh")] == ["文件", "保存", "电脑"]
