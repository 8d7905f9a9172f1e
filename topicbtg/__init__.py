"""Phrase-based translation that reads the whole document.

The names in `__all__` are the public interface. The sub-packages and modules are internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from topicbtg.data.errors import InputError, ModelError, TopicBtgError
from topicbtg.data.markup.review import TranslationWarning
from topicbtg.data.progress import Reporter

if TYPE_CHECKING:
    from topicbtg.scoring.evaluation import evaluate
    from topicbtg.scoring.tuner import tune
    from topicbtg.training.pipeline import train
    from topicbtg.translation.details import Candidate, Details, Node, Phrase
    from topicbtg.translation.phrase_features import PhrasePair
    from topicbtg.translation.result import Translation
    from topicbtg.translation.translator import Translator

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
    "TranslationWarning",
    "Translator",
    "evaluate",
    "train",
    "tune",
]

# Imported on first use, so that translating never waits for the libraries that training needs.
_MODULES = {
    "Candidate": "translation.details",
    "Details": "translation.details",
    "Node": "translation.details",
    "Phrase": "translation.details",
    "PhrasePair": "translation.phrase_features",
    "Translation": "translation.result",
    "Translator": "translation.translator",
    "evaluate": "scoring.evaluation",
    "train": "training.pipeline",
    "tune": "scoring.tuner",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
