import pytest

from topicbtg.data.errors import ModelError
from topicbtg.decoder.weights import StoredWeights, read_weights, reserved_weights, write_weights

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


NEWER = FEATURES | {"lost_words": -3.0, "repeats": 0.5}


@pytest.mark.parametrize("header", ["", "# tuned for: abc def\n", "# features: lm words copied\n"])
def test_a_feature_newer_than_the_file_takes_its_default_at_the_scale_of_the_rest(tmp_path, header):
    (tmp_path / "full.txt").write_text(f"{header}lm 0.5\nwords 4\n")
    stored = read_weights(tmp_path / "full.txt", NEWER, "abc def")
    assert stored.weights == {"lm": 0.5, "words": 4, "copied": 0, "lost_words": -1.5, "repeats": 0.25}


def test_a_newer_feature_keeps_its_sign_when_the_language_models_weight_is_negative(tmp_path):
    (tmp_path / "full.txt").write_text("lm -1\nwords 3\ncopied -4\n")
    assert read_weights(tmp_path / "full.txt", NEWER).weights["lost_words"] == -6


@pytest.mark.parametrize("deleted", [("lost_words",), ("lost_words", "repeats"), ("lost_words", "#")])
def test_a_newer_feature_whose_line_was_deleted_weighs_nothing(tmp_path, deleted):
    path = tmp_path / "full.txt"
    write_weights(path, NEWER, "abc def", "a note")
    path.write_text(
        "".join(line for line in path.read_text().splitlines(True) if not line.startswith(deleted))
    )
    assert read_weights(path, NEWER).weights == {
        name: 0 if name in deleted else NEWER[name] for name in NEWER
    }


def test_a_feature_that_the_system_has_lost_is_passed_over(tmp_path):
    write_weights(tmp_path / "full.txt", NEWER, "abc def", "a note")
    assert read_weights(tmp_path / "full.txt", FEATURES).weights == FEATURES


def test_reserved_weights_keep_out_a_second_run_of_the_same_system_only(tmp_path):
    path = tmp_path / "weights" / "full.txt"
    with reserved_weights(path), reserved_weights(path.with_name("baseline.txt")):
        for _ in range(2):  # a refused run must not release the lock
            with pytest.raises(ModelError, match="Another run is tuning full"), reserved_weights(path):
                pass
    with pytest.raises(OSError, match="the block's own"), reserved_weights(path):
        raise OSError("the block's own")
    assert list(path.parent.iterdir()) == []


def test_the_lock_file_of_a_killed_run_blocks_nobody(tmp_path):
    (tmp_path / ".full.txt.lock").touch()
    with reserved_weights(tmp_path / "full.txt"):
        pass
    assert list(tmp_path.iterdir()) == []


def test_the_comment_lines_survive_an_editors_spaces(tmp_path):
    (tmp_path / "full.txt").write_text(
        " #\u00a0Tuned  for:\ta\u00a0b \n#\tfeatures: lm repeats\nlm 1\n", "utf-8"
    )
    stored = read_weights(tmp_path / "full.txt", NEWER, "a b")
    assert (stored.tuned_for, stored.weights["repeats"]) == ("a b", 0)
