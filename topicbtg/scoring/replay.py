"""Tunes what `tune`'s own rounds cannot see: the features of corrections, and the confidence.

The tuning set is replayed as a post-editor would work through it: each line is translated with the references of
the lines before it as corrections.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Reporter
from topicbtg.decoder.systems import LEARNING_FEATURES
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.confidence import calibrated
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.source_document import SourceDocument
from topicbtg.tuning.loop import TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists

REPLAY_ROUNDS = 3
FEWEST_LINES = 200
"""A smaller set says less about these few features than their defaults do."""


def replayed(pipeline: Pipeline, text: TextSet) -> Iterator[SourceDocument]:
    """Each line as a document of its own, under its whole document's topics and the corrections so far."""
    recall = pipeline.text.new_recall()
    taught = pipeline.with_additions(replace(pipeline.additions, recall=recall))
    references = iter(text.references[0])
    for start, end in pairwise([*text.document_starts, len(text.source)]):
        lines = iter(text.source[start:end])
        for document in pipeline.prepare(text.source[start:end], Request(window=text.window, recall=False)):
            for _, line, reference in zip(document.lines, lines, references, strict=False):
                yield from taught.prepare([line], Request(topics=document.encoded.topics))
                if not recall.analyser.objection(line, reference):
                    recall.rehearse(line, reference)


def with_others_fixed(lists: NbestLists, weights: Mapping[str, float], names: Sequence[str]) -> NbestLists:
    """The lists with one column for the weighted sum of the other features, and then those of `names`."""
    order = list(weights)
    fixed = np.array([0.0 if name in names else weight for name, weight in weights.items()], np.float32)
    columns = lists.features[:, [order.index(name) for name in names]]
    return replace(lists, features=np.column_stack([lists.features @ fixed, columns]))


def tuned_for_learning(
    pipeline: Pipeline,
    replayed_set: EncodedSet,
    settings: TuningSettings,
    executor: Executor,
    *,
    seed: int,
    threads: int,
    metric: str,
) -> dict[str, float]:
    """The pipeline's weights, with those of the corrections' features fitted to the replayed set."""
    weights = dict(pipeline.weights)

    def named(values: NDArray[np.float64]) -> dict[str, float]:
        # The first value is the scale of all the other features, which must stay as they are.
        return weights | dict(
            zip(LEARNING_FEATURES, (values[1:] / max(values[0], 0.05)).tolist(), strict=True)
        )

    def decode(values: NDArray[np.float64]) -> NbestLists:
        lists = replayed_set.decode(replace(pipeline, weights=named(values)), 50, executor)
        return with_others_fixed(lists, weights, LEARNING_FEATURES)

    result = tune_weights(
        decode,
        replayed_set.reference_ids,
        np.array([1.0, *map(weights.__getitem__, LEARNING_FEATURES)]),
        settings=replace(settings, rounds=min(settings.rounds, REPLAY_ROUNDS)),
        runs=1,
        seed=seed,
        threads=threads,
        reporter=Reporter(),
        metric=metric,
    )
    return named(result.weights)


def evidence_and_qualities(
    pipeline: Pipeline, tuning_set: EncodedSet, text: TextSet, executor: Executor
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each decoded line, the evidence for its confidence, and its chrF from 0 to 1."""
    from sacrebleu.metrics.chrf import CHRF

    found = (line for batch in executor.map(pipeline.evidence, tuning_set.batches) for line in batch)
    metric, rows, qualities = CHRF(), [], []
    for line, *references in zip(found, *text.references, strict=True):
        if line is not None:
            rows.append(line[1])
            qualities.append(metric.sentence_score(line[0], references).score / 100)
    return np.array(rows), np.array(qualities)


def calibration(
    pipeline: Pipeline, tuning_set: EncodedSet, text: TextSet, executor: Executor
) -> dict[str, float] | None:
    """The coefficients of confidence for this pipeline, or None if no line was decoded."""
    rows, qualities = evidence_and_qualities(pipeline, tuning_set, text, executor)
    return calibrated(rows, qualities) if len(rows) else None
