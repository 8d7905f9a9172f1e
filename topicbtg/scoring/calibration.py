"""Fits confidence to the quality that a tuned system reaches on its tuning set."""

from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.weights import write_weights
from topicbtg.scoring.encoded_set import EncodedSet
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.confidence import calibrated, calibration_path
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.pipeline import Pipeline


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


def store_calibration(
    system: LoadedSystem, rows: NDArray[np.float64], qualities: NDArray[np.float64]
) -> None:
    """Fits the coefficients and writes them beside the system's weights, unless no line of the set was decoded."""
    if len(rows):
        path, note = calibration_path(system.folder.weights_path(system.name)), f"Fitted to {len(rows)} lines"
        write_weights(path, calibrated(rows, qualities), system.version, note)
