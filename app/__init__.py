"""Phrase-based translation that reads the whole document.

The names in `__all__` are the public interface. The sub-packages and modules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from topicbtg.data.errors import InputError, ModelError, TopicBtgError
from topicbtg.data.progress import Reporter

if TYPE_CHECKING:
    from topicbtg.batch_translator import Translation
    from topicbtg.details import Candidate, Details, Node, Phrase
    from topicbtg.evaluation import evaluate
    from topicbtg.phrase_features import PhrasePair
    from topicbtg.training.pipeline import train
    from topicbtg.translator import Translator
    from topicbtg.tuner import tune

__all__ = [
    "Candidate",
    "Details",
    "InputError",
    "ModelError",
    "Node",
    "Phrase",
    "PhrasePair",
    "Reporter",
    "TopicBtgError",
    "Translation",
    "Translator",
    "evaluate",
    "train",
    "tune",
]

# Imported on first use, so that translating never waits for the libraries that training needs.
_MODULES = {
    "Candidate": "details",
    "Details": "details",
    "Node": "details",
    "Phrase": "details",
    "PhrasePair": "phrase_features",
    "Translation": "batch_translator",
    "Translator": "translator",
    "evaluate": "evaluation",
    "train": "training.pipeline",
    "tune": "tuner",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
