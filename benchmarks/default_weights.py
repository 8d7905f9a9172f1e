"""Fits the defaults that need no tuning: the weights of recall, and the coefficients of confidence and of coverage.

Each tuning set counts twice: as it stands, and replayed with each line learnt after it has been translated.

    python benchmarks/default_weights.py de=catalogues/de/dev fr=dev.fr,dev.en,dev.docs
"""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray
from scipy.stats import spearmanr
from sets import HELP, read_test_set

from topicbtg import Reporter, Translator
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.decoder.systems import RECALL_WEIGHTS
from topicbtg.scoring.calibration import evidence_and_qualities
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.replay import replayed, with_others_fixed
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.completion import Search
from topicbtg.translation.confidence import DEFAULT_COEFFICIENTS, calibrated
from topicbtg.translation.coverage import COEFFICIENTS, coverage_evidence
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.tuning.loop import TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists

Case = tuple[Pipeline, TextSet, EncodedSet]
FITTED = [name for name in RECALL_WEIGHTS if name not in ("whole_pairs", "changed_terms")]


def recall_weights(cases: list[Case], executor: ThreadPoolExecutor, rounds: int) -> dict[str, float]:
    def named(values: NDArray[np.float64]) -> dict[str, float]:
        return dict(zip(FITTED, (values[1:] / values[0]).tolist(), strict=True))

    def decode(values: NDArray[np.float64]) -> NbestLists:
        each = []
        for pipeline, _, encoded in cases:
            weights = {**pipeline.weights, **named(values)}
            each.append(
                with_others_fixed(
                    encoded.decode(replace(pipeline, weights=weights), 40, executor), weights, FITTED
                )
            )
        bleu = float(np.mean([lists.bleu for lists in each]))
        return NbestLists(
            offsets_of(np.concatenate([np.diff(lists.line_offsets) for lists in each])),
            offsets_of(np.concatenate([np.diff(lists.word_offsets) for lists in each])),
            np.concatenate([lists.words for lists in each]),
            np.concatenate([lists.features for lists in each]),
            bleu,
            bleu,
        )

    result = tune_weights(
        decode,
        [line for *_, encoded in cases for line in encoded.reference_ids],
        np.array([1.0, *map(RECALL_WEIGHTS.__getitem__, FITTED)]),
        settings=TuningSettings(rounds=rounds, restarts=3, random_directions=6),
        runs=1,
        seed=1,
        threads=1,
        reporter=Reporter(),
    )
    print(f"Mean BLEU: {result.start_bleu:.2f} under the defaults, {result.bleu:.2f} fitted")
    return named(result.weights)


def confidence_coefficients(cases: list[Case], executor: ThreadPoolExecutor) -> dict[str, float]:
    """Each case has a bias of its own while fitting, so that the rest learn to rank lines and not languages."""
    found = [evidence_and_qualities(pipeline, encoded, text, executor) for pipeline, text, encoded in cases]
    biases = np.eye(len(found)).repeat([len(qualities) for _, qualities in found], axis=0)
    rows, qualities = map(np.concatenate, zip(*found, strict=True))
    names = [*map(str, range(len(found))), *list(DEFAULT_COEFFICIENTS)[1:]]
    fitted = list(calibrated(np.hstack([biases, rows[:, 1:]]), qualities, dict.fromkeys(names, 0.0)).values())
    values = [float(np.mean(fitted[: len(found)])), *fitted[len(found) :]]
    print("Rank correlations:", *(f"{spearmanr(rows @ values, each)[0]:.2f}" for rows, each in found))
    return dict(zip(DEFAULT_COEFFICIENTS, values, strict=True))


def coverage_coefficients(cases: list[Case]) -> dict[str, float]:
    """A word counts as covered by the start of a reference if the whole reference's links say so."""
    rows, labels, rng = [], [], random.Random(1)
    for pipeline, text, _ in cases:
        steps, tokenizer = pipeline.text, pipeline.text.lexicon.target_tokenizer
        for source, reference in zip(text.source, text.references[0], strict=True):
            (document,) = pipeline.prepare([source], Request(exact=False))
            words = tokenizer.fold(tokenizer.tokenize(reference))
            links = steps.aligner.align(document.lines[0].folded, words)
            if len(words) < 2 or not len(links):
                continue
            cut, places = rng.randrange(1, len(words)), Search(pipeline, document).places()
            found = coverage_evidence(steps, document, words[:cut], places)
            assert found
            rows.append(found[0])
            # A word without a link goes with the nearest that has one.
            nearest = np.abs(np.arange(len(places))[:, None] - links[:, 0] + 0.1).argmin(axis=1)
            labels.append(links[nearest, 1] < cut)
    return calibrated(np.concatenate(rows), np.concatenate(labels), dict.fromkeys(COEFFICIENTS, 0.0))


def main(
    sets: Annotated[list[str], typer.Argument(help=f"MODEL=SET. {HELP}")],
    rounds: Annotated[int, typer.Option(help="Of MERT. 0 leaves the weights out.")] = 4,
) -> None:
    cases: list[Case] = []
    for model, given in (each.split("=", 1) for each in sets):
        pipeline, text = Translator.load(model)._pipeline, read_test_set(given)
        for documents in (None, replayed(pipeline, text)):
            cases.append((pipeline, text, EncodedSet(pipeline, text, documents=documents)))
    with ThreadPoolExecutor(1) as executor:
        results = [confidence_coefficients(cases, executor), coverage_coefficients(cases[::2])]
        results += [recall_weights(cases, executor, rounds)] if rounds else []
    for result in results:
        print({name: round(value, 2) for name, value in result.items()})


if __name__ == "__main__":
    typer.run(main)
