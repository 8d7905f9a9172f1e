"""Forcing a translation, against brute force and against the ordinary search."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from support.btg_oracle import Oracle
from support.commands import lines_of
from topicbtg.decoder.forcing import force_line
from topicbtg.decoder.search import Pruning
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.pipeline import Pipeline, TextSteps
from topicbtg.translation.request import Request
from topicbtg.translation.source_document import TargetIds


@pytest.fixture(scope="module")
def folder(sample_model):
    return ModelFolder.open(sample_model)


@pytest.mark.parametrize("span_limit", [0, 2])
@pytest.mark.parametrize("name", ["baseline", "full"])
def test_a_string_gets_its_best_score_by_brute_force_and_no_other_string_is_reached(
    folder, sample, name, span_limit
):
    system, rng = LoadedSystem(folder, name), random.Random(span_limit)
    steps, (tokenizer, _) = TextSteps(system, pretokenized=True), folder.tokenizers()
    oracle, unreached = Oracle(folder, name, steps.lexicon), 0
    for line in rng.sample(lines_of(sample.test.source), 5):
        (document,) = steps.reader.read([" ".join(tokenizer.fold(tokenizer.tokenize(line))[:4])])
        weights = {feature: rng.uniform(-0.5, 1) for feature in system.default_weights}
        best = {}
        for output, values in oracle.translations(document, span_limit):
            score = sum(weight * values[feature] for feature, weight in weights.items())
            best[output] = max(score, best.get(output, -np.inf))
        decoder = system.decoder(weights, Pruning.none(span_limit))
        ids = TargetIds(steps.lexicon.target_vocabulary, document.new_words)
        some = rng.sample(sorted(best), min(len(best), 8))
        for words in (*some, *itertools.islice(itertools.permutations(some[0]), 24), some[0][1:], ()):
            found = force_line(decoder, document.encoded, 0, np.array(list(map(ids, words)), np.uint32)).best
            unreached += found is None
            assert (found is None) == (words not in best)
            if found:
                assert found.scores[0] == pytest.approx(best[words], abs=1e-3)
                assert found.features[0] @ list(weights.values()) == pytest.approx(best[words], abs=1e-3)
    assert unreached


@pytest.mark.parametrize("name", ["baseline", "full"])
def test_every_listed_translation_of_several_sentences_is_reached_with_at_least_its_score(
    folder, sample, name
):
    system = LoadedSystem(folder, name)
    pipeline = Pipeline(system, TextSteps(system), system.default_weights, Pruning.for_beam())
    unpruned = replace(pipeline, pruning=pipeline.pruning.without_beam()).decoder
    lines = lines_of(sample.test.source)
    (document,) = pipeline.prepare(["".join(lines[at : at + 3]) for at in range(0, 30, 3)], Request())
    assert len(document.encoded.sentence_offsets) > 20
    found = pipeline.decoder.decode(document.encoded, range(10), 5, with_leaves=True)
    for line in range(10):
        for index in range(*found.line_offsets[line : line + 2]):
            best = force_line(
                unpruned, document.encoded, line, np.array(found.words_of(index), np.uint32)
            ).best
            assert best.scores[0] >= found.scores[index] - 1e-3
            covered = sorted(at for begin, end, *_ in best.leaves_of(0) for at in range(begin, end))
            assert covered == list(range(len(document.lines[line].words)))
