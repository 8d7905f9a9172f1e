import random
from dataclasses import replace

import numpy as np
import pytest

from support.btg_oracle import Oracle
from topicbtg.decoder.search import Pruning
from topicbtg.model_folder import ModelFolder
from topicbtg.models.lm.language_model import spell
from topicbtg.translation.given_topics import topic_shares, under_topics
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.pipeline import TextSteps


@pytest.fixture(scope="module")
def folder(sample_model):
    return ModelFolder.open(sample_model)


@pytest.fixture(scope="module")
def steps(folder):
    return TextSteps(LoadedSystem(folder, "full"), pretokenized=True)


@pytest.fixture(scope="module")
def sentences(folder, sample):
    tokenizer, _ = folder.tokenizers()
    lines = sample.test.source.read_text(encoding="utf-8").splitlines()
    return [tokenizer.fold(tokenizer.tokenize(line)) for line in lines]


def read(steps, lines):
    (document,) = steps.reader.read(lines)
    return document


def random_weights(system, rng):
    return {name: rng.uniform(-0.5, 1) for name in system.default_weights}


def candidates(found, steps, document, line=0):
    for index in range(*found.line_offsets[line : line + 2]):
        ids = found.words[found.word_offsets[index] : found.word_offsets[index + 1]].tolist()
        yield tuple(steps.lexicon.target_words(document, ids)), found.scores[index], found.features[index]


@pytest.mark.parametrize("span_limit", [0, 2, 3])
@pytest.mark.parametrize("name", ["baseline", "topics", "full"])
def test_without_pruning_the_k_best_are_those_of_brute_force(folder, steps, sentences, name, span_limit):
    system, oracle, rng = (
        LoadedSystem(folder, name),
        Oracle(folder, name, steps.lexicon),
        random.Random(span_limit),
    )
    for trial in range(8):
        first = rng.randrange(len(sentences) - 5)
        words = sentences[first][rng.randrange(2) :][:4]
        if trial % 3 == 0:
            words[rng.randrange(len(words))] = "unheard-of"
        document = read(steps, [" ".join(line) for line in (words, *sentences[first : first + 5])])
        if trial == 4:
            document = under_topics(
                document, topic_shares(None, steps.reader.topic_model), steps.reader.topic_model
            )
        weights = random_weights(system, rng)
        best = {}
        for output, values in oracle.translations(document, span_limit):
            score = sum(weight * values[feature] for feature, weight in weights.items())
            best[output] = max(score, best.get(output, -np.inf))

        found = system.decoder(weights, Pruning.none(span_limit)).decode(document.encoded, range(1), 25)
        listed = list(candidates(found, steps, document))
        assert len({output for output, _, _ in listed}) == len(listed)
        assert [score for _, score, _ in listed] == pytest.approx(sorted(best.values())[::-1][:25], abs=1e-3)
        for output, score, _ in listed:
            assert score == pytest.approx(best[output], abs=1e-3)


@pytest.mark.parametrize("beam", [1, 5, 100])
def test_features_explain_the_score_and_the_lm_feature_is_kenlms(folder, steps, sentences, beam):
    system = LoadedSystem(folder, "full")
    lm, weights = Oracle(folder, "full", steps.lexicon).lm, random_weights(system, random.Random(beam))
    lines = [*sentences[:30], sum(sentences[:6], []), ["<s>", "我们", "</s>", "<unk>", "|||"]]  # noqa: RUF017
    document = read(steps, [" ".join(line) for line in lines])
    found = system.decoder(weights, Pruning.for_beam(beam)).decode(document.encoded, range(len(lines)), 20)
    assert found.features @ np.array(list(weights.values())) == pytest.approx(found.scores, abs=2e-3)
    for line in range(len(lines)):
        for words, _, features in candidates(found, steps, document, line):
            expected = lm.score(" ".join(map(spell, words)))
            assert features[list(weights).index("lm")] == pytest.approx(expected, abs=1e-3)


def test_a_line_of_two_sentences_has_the_best_sums_of_theirs(folder, sample):
    system = LoadedSystem(folder, "full")
    steps = TextSteps(system)
    first, second = sample.test.source.read_text(encoding="utf-8").splitlines()[1:3]
    document = read(steps, [first, second, first + second])
    found = system.decoder(system.default_weights, Pruning.for_beam(50)).decode(
        document.encoded, range(3), 10
    )
    alone, after, joined = (list(candidates(found, steps, document, line)) for line in range(3))
    sums = {a + b: a_score + b_score for a, a_score, _ in alone for b, b_score, _ in after}
    assert [score for _, score, _ in joined] == pytest.approx(sorted(sums.values())[::-1][:10], abs=1e-4)
    assert all(score == pytest.approx(sums[words], abs=1e-4) for words, score, _ in joined)


def test_results_depend_neither_on_what_came_before_nor_on_k(folder, steps, sentences):
    system = LoadedSystem(folder, "full")
    documents = [
        read(steps, [" ".join(line) for line in sentences[first : first + 12]]) for first in (0, 24, 48)
    ]
    used = system.decoder(system.default_weights, Pruning.for_beam())
    for document in documents * 2:
        fresh = system.decoder(system.default_weights, Pruning.for_beam()).decode(
            document.encoded, range(12), 1
        )
        again = used.decode(document.encoded, range(12), 7)
        for line in range(12):
            assert (
                next(candidates(fresh, steps, document, line))[:2]
                == next(candidates(again, steps, document, line))[:2]
            )


def test_no_inversion_crosses_clause_punctuation(folder, steps):
    system = LoadedSystem(folder, "baseline")
    document = read(steps, ["aa bb , cc dd"])

    def orders(walls):
        decoder = system.decoder(system.default_weights, replace(Pruning.none(5), walls=walls))
        return [
            words
            for words, _, _ in candidates(decoder.decode(document.encoded, range(1), 999), steps, document)
        ]

    assert any(words.index("cc") < words.index("bb") for words in orders(False))
    assert all(
        max(map(words.index, ("aa", "bb"))) < min(map(words.index, ("cc", "dd"))) for words in orders(True)
    )


def test_unknown_words_do_not_swap_as_stop_words_would(model_copy):
    def output():
        system = LoadedSystem(ModelFolder.open(model_copy), "topics")
        steps = TextSteps(system, pretokenized=True)
        document = read(steps, ["aa bb"])
        found = system.decoder(system.default_weights, Pruning.for_beam()).decode(document.encoded, range(1))
        return steps.lexicon.target_words(document, found.words_of(0))

    part = ModelFolder.open(model_copy).part("topic-reordering")
    weights = np.load(part.path("word_topics.npy"))
    weights[-1] += 10
    np.save(part.path("word_topics.npy"), weights)
    assert output() == ["aa", "bb"]
    np.save(part.path("rare_topic.npy"), weights[-1])
    assert output() == ["bb", "aa"]


def test_moving_the_bias_into_the_word_topics_changes_no_score(model_copy, sentences):
    """Training cannot tell the two apart, so the decoder must not."""

    def scores():
        system = LoadedSystem(ModelFolder.open(model_copy), "topics")
        document = read(TextSteps(system, pretokenized=True), [" ".join(line) for line in sentences[:20]])
        decoder = system.decoder(system.default_weights, Pruning.for_beam())
        return decoder.decode(document.encoded, range(20)).scores.tolist()

    before, part = scores(), ModelFolder.open(model_copy).part("topic-reordering")
    for name, shift in (("bias", 2.0), ("word_topics", -0.5), ("rare_topic", -0.5)):
        path = part.path(f"{name}.npy")
        np.save(path, np.load(path) + np.float32(shift))
    assert scores() == pytest.approx(before, abs=1e-2)
