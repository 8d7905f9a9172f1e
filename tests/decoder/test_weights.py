import pytest

from topicbtg.data.errors import ModelError
from topicbtg.decoder.weights import StoredWeights, read_weights, write_weights

FEATURES = {"lm": 1.0, "words": 1.0, "copied": -2.0}


@pytest.fixture
def read(tmp_path):
    def saved(text):
        (tmp_path / "full.txt").write_bytes(text.encode())
        return read_weights(tmp_path / "full.txt", FEATURES)

    return saved


def test_weights_come_back_exactly(tmp_path):
    weights = {"lm": 0.1 + 0.2, "words": -1e-17, "copied": 3.0}
    write_weights(tmp_path / "full.txt", weights, "abc def", "a note")
    assert read_weights(tmp_path / "full.txt", FEATURES) == StoredWeights(weights, "abc def")


@pytest.mark.parametrize(
    "text",
    [
        "lm 0.5\nwords -1\n",
        "\ufeffwords\t-1\r\n\r\n  lm\u00a0.5",
        "# mine\nLM= 5e-1  # raised\nWords: -1.0\n",
        "lm,0.5\nwords;-1\n",
        "lm\t0.5\t\t\nwords,-1,,\n,,\n",
        "lm +0.5\nwords \u22121\n",
    ],
)
def test_an_edited_file_is_read_by_name_and_the_rest_is_zero(read, text):
    stored = read(text)
    assert list(stored.weights.items()) == [("lm", 0.5), ("words", -1.0), ("copied", 0.0)]
    assert stored.tuned_for is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("wrods 1", "no feature 'wrods'. It has lm, words, copied"),
        ("lm 2", "has a weight already"),
        *((f"words {value}", "one number") for value in ("", "high", "0,5", "1 2", "nan", "-inf", "1e30")),
    ],
)
def test_a_bad_line_is_named(read, line, message):
    with pytest.raises(ModelError, match=rf"full\.txt, line 3: .*{message}"):
        read(f"lm 1\n\n{line}\n")


@pytest.mark.parametrize("text", ["", "# only a note\n"])
def test_a_file_without_weights_is_refused(read, text):
    with pytest.raises(ModelError, match="holds no weights"):
        read(text)
