import pytest

from topicbtg.data.text.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", []),
        ("en", ["It works.", "Does it?!", "Yes"]),
        ("en", ['He said "Stop."', '"Why?" she asked.', "(Nobody knew.)", "It ended in 1990.", "Then more."]),
        ("en", ["Mr. John F. Lee of the U.S. Navy owns No. 5, e.g. This one... Or not."]),
        ("en", ["1. Install it.", "os.path is next."]),
        ("fr", ["« Viens ! »", "Il part.", "M. Dupont reste."]),
        ("de", ["Er kam am 3. Oktober.", "„Gut.“", "Dann ging er."]),
        ("zh", ["他说：“走吧。”", "“好！”她回答。", "apt 很快？", "是的.", "版本是3.5。"]),
        ("hi", ["यह है।", "वह है।"]),
    ],
)
def test_a_paragraph_splits_into_its_sentences(language, sentences):
    tokenizer = Tokenizer(language)
    tokens = tokenizer.tokenize(" ".join(sentences))
    found = [tokens[start:end] for start, end in tokenizer.split_sentences(tokens)]
    assert found == [tokenizer.tokenize(sentence) for sentence in sentences]
