import random

import numpy as np
import pytest
import torch

import topicbtg
from support.context_oracle import ContextOracle
from support.corpora import QUICK, write_lines, write_parallel
from support.networks import WORDS, reversals
from topicbtg.decoder.search import Pruning
from topicbtg.model_folder import ModelFolder
from topicbtg.models.context.network import pairs_in_window
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.pipeline import TextSteps


@pytest.mark.parametrize(("width", "layers"), [(5, 1), (8, 3)])
def test_the_saved_arrays_compute_what_torch_does(width, layers):
    model = reversals(30).trained(width=width, layers=layers, passes=1)
    network, generator = model.layers.context, torch.Generator().manual_seed(layers)
    for parameter in network.parameters():
        parameter.data.normal_(std=0.4, generator=generator)
    words, topics = np.random.default_rng(1).integers(WORDS + 2, size=(24, 1)), torch.tensor([[0.3, 0.7]])
    oracle = ContextOracle(model.arrays(), words[:, 0], topics[0].numpy())

    vectors, lexicon = model.vectors.whole(), model.lexicon
    reading = network.read(network.encode(vectors.of(lexicon.source_units[words]), topics))
    earlier, later = pairs_in_window(24, topics.device)
    expected = [oracle.swap_odds(*pair) for pair in zip(earlier.tolist(), later.tolist(), strict=True)]
    assert network.swap_odds(reading, earlier, later)[:, 0].tolist() == pytest.approx(expected, abs=1e-4)
    keys = network.choice_keys(vectors.of(lexicon.target_units[[1, 2]])).sum(0, keepdim=True)
    residual = network.residuals(reading, *map(torch.tensor, ([0], [2], [5])), keys).item()
    # A word that training never saw adds nothing.
    assert residual == pytest.approx(oracle.residual(2, 5, [1, 2, WORDS + 1, 300]), abs=1e-4)


def test_inversions_wider_than_the_window_count_only_near_pairs(sample_model):
    """Copied words under a large reward for swapped pairs come out reversed, so every pair is swapped once."""
    folder = ModelFolder.open(sample_model)
    system = LoadedSystem(folder, "full")
    steps, words = TextSteps(system, pretokenized=True), [f"word{number}" for number in range(30)]
    (document,) = steps.reader.read([" ".join(words)])
    weights = dict.fromkeys(system.default_weights, 0.0) | {"swapped_pairs": 1.0}
    found = system.decoder(weights, Pruning.for_beam(5, span_limit=0)).decode(document.encoded, range(1))
    assert steps.lexicon.target_words(document, found.words.tolist()) == words[::-1]

    encoded = document.encoded
    oracle = ContextOracle(folder.part("context").arrays(), encoded.tokens["word"], encoded.topics)
    values = dict(zip(weights, found.features[0], strict=True))
    for name in ("swap_odds", "swap_votes"):
        expected = sum(oracle.inversion_values(0, split, split + 1)[name] for split in range(1, 30))
        assert values[name] == pytest.approx(expected, rel=1e-3)


NEARSIGHTED = {"phrases.longest": 2, "lm.order": 3}


def distant_cue(rng):
    """The first word alone decides how the last is translated and whether the two before that swap."""
    cue, filler = rng.choice(["ka", "ko"]), rng.choices("abcdefgh", k=rng.randint(3, 4))
    source = [cue, *(f"s{each}" for each in filler), "mi", "nu", "zo"]
    ending = ["ny", "my", "left"] if cue == "ka" else ["my", "ny", "right"]
    places = list(range(len(source)))
    if cue == "ka":
        places[-3], places[-2] = places[-2], places[-3]
    links = " ".join(f"{at}-{to}" for at, to in enumerate(places))
    return " ".join(source), " ".join(["cue", *(f"t{each}" for each in filler), *ending]), links


def test_full_learns_from_a_word_beyond_any_phrase_or_ngram_and_baseline_cannot(tmp_path):
    rng = random.Random(0)
    pairs, unseen = [distant_cue(rng) for _ in range(800)], [distant_cue(rng) for _ in range(40)]
    files = write_parallel(tmp_path, "cue", [[pair[:2] for pair in pairs[n::20]] for n in range(20)])
    links = write_lines(tmp_path / "links", [pair[2] for n in range(20) for pair in pairs[n::20]])
    topicbtg.train(
        tmp_path / "model",
        source_lang="xx",
        target_lang="yy",
        **files,
        alignments=links,
        pretokenized=True,
        settings=QUICK
        | NEARSIGHTED
        | {"context.min_tokens": 1, "context.max_tokens": 10**6, "context.passes": 15},
    )

    def accuracy(system):
        results = topicbtg.Translator.load(tmp_path / "model", system=system).translate(
            [source for source, _, _ in unseen]
        )
        return np.mean([result.text == pair[1] for result, pair in zip(results, unseen, strict=True)])

    assert accuracy("full") > 0.95
    assert accuracy("baseline") < 0.7
