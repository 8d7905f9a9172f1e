"""The three steps of `tune` that decode its set: the main rounds, the replay and the calibration."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Reporter
from topicbtg.reports.tuning_progress import round_line
from topicbtg.scoring.calibration import evidence_and_qualities
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.objective import Objective
from topicbtg.scoring.replay import FEWEST_LINES, replayed, tuned_for_learning
from topicbtg.scoring.set_files import TextSet
from topicbtg.scoring.tied_weights import TiedWeights
from topicbtg.translation.pipeline import Pipeline
from topicbtg.tuning.checkpoints import Checkpoints
from topicbtg.tuning.loop import Trial, TuningResult, TuningSettings, tune_weights
from topicbtg.tuning.nbest import NbestLists


@dataclass(frozen=True, kw_only=True)
class Fitting:
    start: Pipeline
    """Has the weights that tuning starts from."""
    text: TextSet
    objective: Objective
    settings: TuningSettings
    nbest: int
    runs: int
    seed: int
    threads: int
    executor: Executor
    reporter: Reporter

    def checkpoints(self, folder: Path) -> Checkpoints:
        """Keeps each round's lists in the folder, so that an interrupted run can go on."""
        start = self.start
        parts = [start.system.folder.parts[name].folder.name for name in start.system.system.parts]
        deciding = [parts, self.text, start.pruning, self.nbest, start.text.options]
        return Checkpoints(self._decode, folder, repr([*deciding, self.objective.metric.signature]))

    def main_rounds(self, checkpoints: Checkpoints | None) -> TuningResult:
        """Fits every weight but those of recall, which follow the language model's. Reports each round."""
        metric = self.objective.metric.name

        def show(trial: Trial) -> None:
            was_stored = checkpoints is not None and checkpoints.was_stored
            line = round_line(trial, metric, self.runs)
            self.reporter.notice(line + " (decoded before the interruption)" * was_stored)

        result = tune_weights(
            checkpoints or self._decode,
            self._encoded.reference_ids,
            np.array(list(self.start.weights.values())),
            settings=self.settings,
            runs=self.runs,
            seed=self.seed,
            threads=self.threads,
            reporter=self.reporter,
            metric=metric,
            on_trial=show,
        )
        return replace(result, weights=np.array(list(self._tied.named(result.weights).values())))

    def replay(self, weights: Mapping[str, float]) -> dict[str, float]:
        """The weights with those of the corrections' features fitted, if the system learns and the set is large."""
        if not self._tied.ratios or len(self.text.source) < FEWEST_LINES:
            return dict(weights)
        pipeline = replace(self.start, weights=weights)
        with self.reporter.task("Tuning for corrections"):
            return tuned_for_learning(
                pipeline,
                EncodedSet(pipeline, self.text, self.objective, replayed(pipeline, self.text)),
                self.settings,
                self.executor,
                seed=self.seed,
                threads=self.threads,
                metric=self.objective.metric.name,
            )

    def calibration_data(
        self, weights: Mapping[str, float]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For each decoded line under these weights, the evidence for its confidence and its quality."""
        pipeline = replace(self.start, weights=weights)
        with self.reporter.task("Calibrating confidence"):
            return evidence_and_qualities(pipeline, self._encoded, self.text, self.executor)

    @cached_property
    def _encoded(self) -> EncodedSet:
        return EncodedSet(self.start, self.text, self.objective)

    @cached_property
    def _tied(self) -> TiedWeights:
        return TiedWeights(self.start.weights)

    def _decode(self, values: NDArray[np.float64]) -> NbestLists:
        pipeline = replace(self.start, weights=self._tied.named(values))
        return self._tied.for_optimiser(self._encoded.decode(pipeline, self.nbest, self.executor))
