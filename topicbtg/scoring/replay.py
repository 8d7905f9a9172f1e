"""Tunes the features of corrections, which `tune`'s main rounds cannot see.

The tuning set is replayed as a post-editor would work through it: each line is translated with the references of
the lines before it as corrections.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Reporter
from topicbtg.decoder.systems import LEARNING_FEATURES
from topicbtg.scoring.encoded_set import EncodedSet, prepared
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.source_document import SourceDocument
from topicbtg.tuning.loop import TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists

REPLAY_ROUNDS = 3
_LARGEST_RATIO = 3
FEWEST_LINES = 200
"""A smaller set is not replayed: weights fitted to it would be worse than the default ones."""


def replayed(pipeline: Pipeline, text: TextSet) -> Iterator[SourceDocument]:
    """Each line as a document of its own, under its whole document's topics and the corrections so far."""
    recall = pipeline.text.new_recall()
    taught = pipeline.with_additions(replace(pipeline.additions, recall=recall))
    pairs = zip(text.source, text.references[0], strict=True)
    for document in prepared(pipeline, text, recall=False):
        for line, reference in islice(pairs, len(document.lines)):
            yield from taught.prepare([line], Request(topics=document.encoded.topics))
            if not recall.analyser.objection(line, reference):
                recall.rehearse(line, reference)


def with_others_fixed(lists: NbestLists, weights: Mapping[str, float], names: Sequence[str]) -> NbestLists:
    """The lists with one column for the weighted sum of the other features, and then those of `names`."""
    order = list(weights)
    fixed = np.array([0.0 if name in names else weight for name, weight in weights.items()], np.float32)
    columns = lists.features[:, [order.index(name) for name in names]]
    return replace(lists, features=np.column_stack([(lists.features * fixed).sum(axis=1), columns]))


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
    # On a repetitive set nothing else stops these from growing until they drown the other features.
    bound = max(_LARGEST_RATIO * abs(weights["lm"]), *(abs(weights[name]) for name in LEARNING_FEATURES))
    # References differ from the output more freely than real corrections do, so no set may switch learning off.
    lowest = np.array([weights[name] - abs(weights[name]) / 2 for name in LEARNING_FEATURES])

    def named(values: NDArray[np.float64]) -> dict[str, float]:
        # The first value is the scale of all the other features, which must stay as they are.
        fitted = np.clip(values[1:] / max(values[0], 0.05), lowest, bound)
        return weights | dict(zip(LEARNING_FEATURES, fitted.tolist(), strict=True))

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
