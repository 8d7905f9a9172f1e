"""Language models as other toolkits write them: with impossible words, or heavily pruned."""

import math
import random

import pytest

import topicbtg
from support.commands import lines_of
from support.corpora import write_lines
from support.kenlm_module import kenlm
from topicbtg.data.errors import InputError
from topicbtg.models.lm import _lm
from topicbtg.models.lm.language_model import import_model

ORDER = 4


@pytest.fixture
def sentences(toy):
    return [("<s>", *line.lower().replace(".", " .").split(), "</s>") for line in lines_of(toy["target"])]


def random_model(sentences, keep=lambda ngram: True):
    """{n-gram: (log probability, back-off weight)}, with every unigram and the longer n-grams that are kept."""
    rng = random.Random(1)
    ngrams = {s[i : i + n] for s in sentences for n in range(1, ORDER + 1) for i in range(len(s) - n + 1)}
    kept = [ngram for ngram in sorted(ngrams | {("<unk>",)}) if len(ngram) == 1 or keep(ngram)]
    return {
        ngram: (-rng.uniform(0.5, 2) / len(ngram), -rng.random() * (len(ngram) < ORDER)) for ngram in kept
    }


def write_arpa(path, model):
    lines = ["\\data\\", *(f"ngram {n}={sum(len(g) == n for g in model)}" for n in range(1, ORDER + 1))]
    for n in range(1, ORDER + 1):
        lines += ["", f"\\{n}-grams:"]
        lines += [f"{p}\t{' '.join(g)}\t{backoff}" for g, (p, backoff) in model.items() if len(g) == n]
    return write_lines(path, [*lines, "", "\\end\\"])


def by_definition(model, words):
    def word_score(ngram):
        return model[ngram][0] if ngram in model else model.get(ngram[:-1], (0, 0))[1] + word_score(ngram[1:])

    return sum(word_score(words[max(end - ORDER, 0) : end]) for end in range(2, len(words) + 1))


def starts_the_sentence(ngram):
    return ngram[0] == "<s>"


def is_among_the_longest(ngram):
    return len(ngram) == ORDER


def is_lucky(ngram):
    return random.Random(" ".join(ngram)).random() < len(ngram) / 8


def is_short(ngram):
    return len(ngram) < 3


@pytest.mark.parametrize("keep", [starts_the_sentence, is_among_the_longest, is_lucky, is_short])
def test_a_pruned_model_scores_by_the_definition_of_backing_off(tmp_path, sentences, keep):
    model = random_model(sentences, keep)
    import_model(write_arpa(tmp_path / "own", model), tmp_path / "model.kenlm")
    assert {path.name for path in tmp_path.iterdir()} == {"own", "model.kenlm"}
    built = kenlm.Model(str(tmp_path / "model.kenlm"))
    for words in [*sentences, *(("<s>", *each[2:5], *each[1:]) for each in sentences)]:
        assert built.score(" ".join(words[1:-1])) == pytest.approx(by_definition(model, words), abs=1e-3)


def test_a_pruned_model_that_is_cut_short_is_still_refused(tmp_path, sentences):
    path = write_arpa(tmp_path / "own", random_model(sentences, is_among_the_longest))
    write_lines(path, lines_of(path)[:-5])
    with pytest.raises(InputError, match="own cannot be used as a language model"):
        import_model(path, tmp_path / "model.kenlm")


@pytest.mark.parametrize("zero", ["-inf", "-Infinity", "-INF", "-1e999", "-3.4e38"])
def test_every_spelling_of_an_impossible_word_gets_the_floor(tmp_path, sentences, zero):
    model = random_model(sentences)
    for name, value in (("zero", zero), ("floor", -100)):
        changed = model | {("<unk>",): (value, 0), ("cat",): (-1, value)}
        import_model(write_arpa(tmp_path / name, changed), tmp_path / f"{name}.kenlm")
    assert (tmp_path / "zero.kenlm").read_bytes() == (tmp_path / "floor.kenlm").read_bytes()


@pytest.mark.parametrize(("keep", "as_binary"), [(starts_the_sentence, False), (is_short, True)])
def test_a_model_with_impossible_words_translates(train, old_model, tmp_path, sentences, keep, as_binary):
    model = random_model(sentences, keep) | {("<unk>",): (-math.inf, 0), ("red",): (-math.inf, 0)}
    path = write_arpa(tmp_path / "own", model)
    if as_binary:
        _lm.build_binary(tmp_path / "own", path := tmp_path / "binary")
    train(lm=path).ok()
    translator = topicbtg.Translator.load(old_model, system="baseline")
    known, unknown = translator.translate(["Le chat voit la pomme verte.", "Le zèbre voit la pomme rouge."])
    assert "zèbre" in unknown.text
    assert math.isfinite(unknown.score)
    assert unknown.features["lm"] < -90
    words = ("<s>", *known.text.lower().replace(".", " . ").split(), "</s>")
    assert known.features["lm"] == pytest.approx(by_definition(model, words), abs=1e-3)


def test_spaces_at_the_ends_of_lines_change_nothing(tmp_path, sentences):
    clean = write_arpa(tmp_path / "clean", random_model(sentences))
    spaced = write_lines(tmp_path / "spaced", [f"{line} \t" for line in lines_of(clean)])
    for path in (clean, spaced):
        import_model(path, path.with_suffix(".kenlm"))
    assert (tmp_path / "clean.kenlm").read_bytes() == (tmp_path / "spaced.kenlm").read_bytes()
