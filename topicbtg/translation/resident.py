"""The models that a worker keeps open from one task to the next.

A model is known by its path and the checksums of its files, and the weights travel with each task. So a worker
never serves what was loaded before a model was retrained or tuned.
"""

import pickle
import threading
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from topicbtg.decoder.search import Pruning
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.text_steps import TextSteps

if TYPE_CHECKING:
    from topicbtg.translation.pipeline import AddedFeatures, Pipeline

_KEPT = 2
"""So that two runs can share a worker without loading in turn."""
_loading = threading.Lock()


def by_reference(pipeline: "Pipeline") -> tuple[Any, ...]:
    """What to pickle in a pipeline's place: a call that opens the same model on the worker."""
    system = pipeline.system
    model = pickle.dumps((system.resolved_folder, system.name, pipeline.text.options))
    weights = tuple(pipeline.weights.items())
    return _resident, (type(pipeline), model, weights, pipeline.pruning, pipeline.added_features)


def _resident(*description: Any) -> "Pipeline":
    with _loading:
        return _pipeline(*description)


@lru_cache(_KEPT)
def _pipeline(
    kind: "type[Pipeline]",
    model: bytes,
    weights: tuple[tuple[str, float], ...],
    pruning: Pruning,
    added: "AddedFeatures",
) -> "Pipeline":
    return kind(*_system(model), dict(weights), pruning, added_features=added)


@lru_cache(_KEPT)
def _system(model: bytes) -> tuple[LoadedSystem, TextSteps]:
    folder, name, options = pickle.loads(model)
    system = LoadedSystem(folder, name)
    return system, TextSteps(system, *options)
