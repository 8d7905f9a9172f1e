"""The models that a worker keeps open from one task to the next.

A model is known by its path and the checksums of its files, and the weights travel with each task. So a worker
never serves what was loaded before a model was retrained or tuned.
"""

import pickle
import threading
from functools import lru_cache
from typing import Any

from topicbtg.decoder.search import Pruning
from topicbtg.translation.batch_translator import BatchTranslator
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.text_codec import TextCodec

_KEPT = 2
"""So that two runs can share a worker without loading in turn."""
_loading = threading.Lock()


def by_reference(translator: BatchTranslator) -> tuple[Any, ...]:
    """What to pickle in its place."""
    system = translator.system
    model = pickle.dumps((system.resolved_folder, system.name, translator.codec.options))
    return _resident, (model, tuple(translator.weights.items()), translator.pruning, translator.added)


def _resident(*description: Any) -> BatchTranslator:
    with _loading:
        return _translator(*description)


@lru_cache(_KEPT)
def _translator(
    model: bytes, weights: tuple[tuple[str, float], ...], pruning: Pruning, added: tuple[str, ...]
) -> BatchTranslator:
    return BatchTranslator(*_system(model), dict(weights), pruning, added)


@lru_cache(_KEPT)
def _system(model: bytes) -> tuple[LoadedSystem, TextCodec]:
    folder, name, options = pickle.loads(model)
    system = LoadedSystem(folder, name)
    return system, system.codec(*options)
