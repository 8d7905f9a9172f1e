"""`--mbr` changes the choice, and changes it towards what the likely translations agree on."""

import random

import numpy as np
import pytest
from sacrebleu.metrics import BLEU

import topicbtg
from support.commands import lines_of
from topicbtg.model_folder import ModelFolder

SYSTEM = "baseline"


@pytest.fixture(scope="module")
def lines(sample, sample_model):
    """Words in random order, for which no translation is far ahead of the others."""
    rng = random.Random(1)
    tokenizer, _ = ModelFolder.open(sample_model).tokenizers()
    words = [
        word for line in lines_of(sample.test.source) for word in tokenizer.tokenize(line) if word.isalpha()
    ]
    return [" ".join(rng.sample(words, 9)) for _ in range(60)]


def expected_bleu(text, candidates):
    """Sentence BLEU against each candidate in turn, weighted by that candidate's probability."""
    bleu = BLEU(lowercase=True, smooth_method="add-k", effective_order=True)
    scores = np.array([each.score for each in candidates])
    gains = [bleu.sentence_score(text, [each.text]).score for each in candidates]
    return np.average(gains, weights=np.exp(4 * (scores - scores.max())))


def test_mbr_gives_up_model_score_for_expected_bleu(sample_model, lines):
    translator = topicbtg.Translator.load(sample_model, system=SYSTEM)
    changed = [
        (chosen, listed)
        for chosen, listed in zip(
            translator.translate(lines, mbr=True), translator.nbest(lines, 60), strict=True
        )
        if chosen.text != listed[0].text
    ]
    assert len(changed) >= 3
    assert all(chosen.score <= listed[0].score for chosen, listed in changed)
    gains = [
        expected_bleu(chosen.text, listed) - expected_bleu(listed[0].text, listed)
        for chosen, listed in changed
    ]
    assert np.mean(gains) > 0


def test_the_flag_and_every_method_make_the_same_choice(cli, sample_model, lines):
    translator = topicbtg.Translator.load(sample_model, system=SYSTEM)
    chosen = [each.text for each in translator.translate(lines, mbr=True)]
    options = {"model": sample_model, "system": SYSTEM, "threads": 1, "stdin": "\n".join(lines)}
    assert cli("translate", mbr=True, **options).lines == chosen != cli("translate", **options).lines
    assert [listed[0].text for listed in translator.nbest(lines, 3, mbr=True)] == chosen
