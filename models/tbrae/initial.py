"""The arrays from which BRAE and TBRAE training start."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from topicbtg.models.tbrae.examples import Side
from topicbtg.models.tbrae.parameters import SIDES

Arrays = dict[str, NDArray[np.float32]]

# Word vectors have unit length, so equation 10 needs longer topic vectors to give a peaked distribution.
_TOPIC_LENGTH = 4.0


def initial_brae(
    source_vectors: NDArray[np.float32], target_vectors: NDArray[np.float32], random: np.random.Generator
) -> Arrays:
    """Initialise a BRAE: a parent starts near the mean of its children, and reconstructs each as half of itself."""
    identity = np.eye(source_vectors.shape[1])
    arrays = {"source_words": source_vectors, "target_words": target_vectors}
    for side in SIDES:
        arrays |= _layer(f"{side}_compose", np.hstack([identity, identity]) / 2, 0.1, random)
        arrays |= _layer(f"{side}_reconstruct", np.vstack([identity, identity]) / 2, 0.1, random)
        arrays |= _layer(f"{side}_transform", 0 * identity, 0.5, random)
    return arrays


def initial_tbrae(
    brae: Mapping[str, NDArray[np.float32]], source: Side, target: Side, random: np.random.Generator
) -> Arrays:
    """Add topic vectors and layers to a trained BRAE.

    Equation 6 starts by passing the phrase vector through, so the new model first scores almost as the BRAE does.
    """
    identity = np.eye(brae["source_words"].shape[1])
    arrays = dict(brae) | _layer("mapping", 0 * identity, 0.3, random)
    for name, side in zip(SIDES, (source, target), strict=True):
        arrays |= _layer(f"{name}_topical", np.hstack([identity, 0 * identity]), 0.05, random)
        arrays[f"{name}_topics"] = _topic_vectors(arrays[f"{name}_words"], side, random)
    return arrays


def _topic_vectors(
    words: NDArray[np.float32], side: Side, random: np.random.Generator
) -> NDArray[np.float32]:
    """Start each topic's vector along its words' mean vector, less the average of those means over all topics."""
    counts = side.word_topic_counts[: len(words)]
    centres = counts.T @ words[: len(counts)] / np.maximum(counts.sum(axis=0), 1)[:, None]
    centres = centres - centres.mean(axis=0) + random.normal(0, 0.01, centres.shape)
    return np.asarray(_TOPIC_LENGTH * centres / np.linalg.norm(centres, axis=1, keepdims=True), np.float32)


def _layer(name: str, weight: NDArray[np.floating], noise: float, random: np.random.Generator) -> Arrays:
    """Return a layer's arrays: `weight` plus Gaussian noise, and a zero bias."""
    weight = weight + random.normal(0, noise / np.sqrt(weight.shape[1]), weight.shape)
    return {f"{name}_weight": weight.astype(np.float32), f"{name}_bias": np.zeros(len(weight), np.float32)}
