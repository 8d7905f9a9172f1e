"""One tuning run of one row, on this machine's threads or whole on a cluster's worker."""

from concurrent.futures import Executor
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, Reporter, ignore_progress
from topicbtg.experiment.control import exchange_topics
from topicbtg.options import thread_pool
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.pipeline import Pipeline
from topicbtg.tuning.loop import TuningResult, TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists

NBEST = 100


def exchanged(documents: EncodedSet, pipeline: Pipeline, seed: int) -> EncodedSet:
    """The set as the control reads it."""
    result = copy(documents)
    result.documents = exchange_topics(documents.documents, pipeline.text.reader.topic_model, seed)
    return result


@dataclass(frozen=True)
class TuningRun:
    start: Pipeline
    settings: TuningSettings
    seed: int

    def tune(
        self,
        tuning_set: EncodedSet,
        executor: Executor,
        threads: int,
        first_lists: list[NbestLists],
        advance: Advance,
    ) -> TuningResult:
        """`first_lists` keeps the decoding under the starting weights, for the row's next run."""
        start = self.start
        start_values = np.array(list(start.weights.values()))

        def decode(values: NDArray[np.float64]) -> NbestLists:
            advance(1 / (self.settings.rounds + 1))
            if np.array_equal(values, start_values):
                first_lists[:] = first_lists or [tuning_set.decode(start, NBEST, executor)]
                return first_lists[0]
            tried = dict(zip(start.weights, values.tolist(), strict=True))
            return tuning_set.decode(replace(start, weights=tried), NBEST, executor)

        return tune_weights(
            decode,
            tuning_set.reference_ids,
            start_values,
            settings=self.settings,
            runs=1,
            seed=self.seed,
            threads=threads,
            reporter=Reporter(),
        )

    def alone(self, text: TextSet, is_control: bool) -> TuningResult:
        """The whole run from its text, on one core."""
        tuning_set = EncodedSet(self.start, text)
        if is_control:
            tuning_set = exchanged(tuning_set, self.start, self.seed)
        with thread_pool(1) as executor:
            return self.tune(tuning_set, executor, 1, [], ignore_progress)
