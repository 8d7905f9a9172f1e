"""One tuning run of one row, on this machine's threads or whole on a cluster's worker."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Advance, Reporter, ignore_progress
from topicbtg.options import thread_pool
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.set_files import TextSet
from topicbtg.scoring.tied_weights import TiedWeights
from topicbtg.translation.pipeline import Pipeline
from topicbtg.tuning.loop import TuningResult, TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists

NBEST = 100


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
        start, tied = self.start, TiedWeights(self.start.weights)
        start_values = np.array(list(start.weights.values()))

        def decode(values: NDArray[np.float64]) -> NbestLists:
            advance(1 / (self.settings.rounds + 1))
            if np.array_equal(values, start_values):
                first_lists[:] = first_lists or [
                    tied.for_optimiser(tuning_set.decode(start, NBEST, executor))
                ]
                return first_lists[0]
            tried = replace(start, weights=tied.named(values))
            return tied.for_optimiser(tuning_set.decode(tried, NBEST, executor))

        result = tune_weights(
            decode,
            tuning_set.reference_ids,
            start_values,
            settings=self.settings,
            runs=1,
            seed=self.seed,
            threads=threads,
            reporter=Reporter(),
        )
        return replace(result, weights=np.array(list(tied.named(result.weights).values())))

    def alone(self, text: TextSet) -> TuningResult:
        """The whole run from its text, on one core."""
        tuning_set = EncodedSet(self.start, text)
        with thread_pool(1) as executor:
            return self.tune(tuning_set, executor, 1, [], ignore_progress)
