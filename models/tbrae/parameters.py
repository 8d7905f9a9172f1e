"""A trained BRAE or TBRAE as named arrays, checked and laid out for the native scorer."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import ModelError
from topicbtg.data.records import record
from topicbtg.models.tbrae.settings import MAX_DIMENSION

SIDES = ("source", "target")


@record
class TbraeParameters:
    """The arguments of the C++ `TbraeScorer`, in order.

    The scorer points into `source_words` and `target_words`, so keep this object for as long as the scorer.
    """

    dimension: int
    topics: int
    """The number of source topics; 0 for a BRAE, which reads none."""
    source_rows: int
    target_rows: int
    source_words: NDArray[np.float32]
    """[source_rows, dimension], C-contiguous and perhaps read-only."""
    target_words: NDArray[np.float32]
    packed_weights: NDArray[np.float32]
    """Every other array that scoring reads, flattened and concatenated."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Validate and pack the arrays of `train_brae` or `train_tbrae`. The word vectors are not copied."""
        source_rows, dimension = _matrix_shape(arrays, "source_words")
        target_rows, _ = _matrix_shape(arrays, "target_words")
        if dimension > MAX_DIMENSION:
            raise _damaged("source_words", f"has {dimension} columns, and the limit is {MAX_DIMENSION}")
        shapes: dict[str, tuple[int, ...]] = {
            "source_words": (source_rows, dimension),
            "target_words": (target_rows, dimension),
        }
        packed = _packed_shapes(dimension, 0)
        topics = 0
        if set(arrays) & (_packed_shapes(dimension, 1).keys() - packed.keys()):
            topics, _ = _matrix_shape(arrays, "source_topics")
            shapes["target_topics"] = (_matrix_shape(arrays, "target_topics")[0], dimension)
            packed = _packed_shapes(dimension, topics)
        shapes |= packed

        for name in sorted(set(arrays) - shapes.keys()):
            raise _damaged(name, "is no part of this model")
        for name, shape in shapes.items():
            array = _find(arrays, name)
            if array.shape != shape:
                raise _damaged(name, f"has shape {array.shape}, not {shape}")
            if array.dtype != np.float32:
                raise _damaged(name, f"holds {array.dtype}, not float32")
            if name in packed and not np.isfinite(array).all():
                raise _damaged(name, "holds a value that is not a finite number")
        return cls(
            dimension,
            topics,
            source_rows,
            target_rows,
            np.ascontiguousarray(arrays["source_words"]),
            np.ascontiguousarray(arrays["target_words"]),
            np.concatenate([arrays[name].ravel() for name in packed]),
        )


def _packed_shapes(dimension: int, topics: int) -> dict[str, tuple[int, ...]]:
    """Return the shapes of the arrays in `packed_weights`, in the order in which the C++ constructor reads them."""
    n = dimension
    layers = {"compose": (n, 2 * n), "reconstruct": (2 * n, n), "transform": (n, n)}
    if topics:
        layers["topical"] = (n, 2 * n)
    shapes: dict[str, tuple[int, ...]] = {}
    for side in SIDES:
        for layer, shape in layers.items():
            shapes[f"{side}_{layer}_weight"] = shape
            shapes[f"{side}_{layer}_bias"] = shape[:1]
    if topics:
        shapes |= {"mapping_weight": (n, n), "mapping_bias": (n,), "source_topics": (topics, n)}
    return shapes


def _find(arrays: Mapping[str, NDArray[Any]], name: str) -> NDArray[Any]:
    if name not in arrays:
        raise _damaged(name, "is missing")
    return arrays[name]


def _matrix_shape(arrays: Mapping[str, NDArray[Any]], name: str) -> tuple[int, int]:
    array = _find(arrays, name)
    if array.ndim != 2 or array.size == 0:
        raise _damaged(name, f"has shape {array.shape}, not that of a matrix with at least one entry")
    return array.shape[0], array.shape[1]


def _damaged(name: str, fault: str) -> ModelError:
    return ModelError(f"The phrase embedding array {name} {fault}. Train the model again.")
