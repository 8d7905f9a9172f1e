"""The settings of word-vector, BRAE and TBRAE training."""

import math
from dataclasses import fields
from typing import Literal, Self

from topicbtg.data.errors import InputError
from topicbtg.data.records import record

MAX_DIMENSION = 256
"""The largest dimension that the native scorer takes: `TbraeScorer::kMaxDimension`."""

_CHOICES = {"objective": ("ranking", "margin"), "target_context": ("mapped", "own")}


@record
class TbraeSettings:
    """The settings that docs/tbrae.md lists. `train` uses the defaults; `paper()` gives the published model's."""

    dimension: int = 32
    vocabulary_limit: int = 40_000
    """How many words of each language get a vector. Rarer ones share the unknown word's."""
    objective: Literal["ranking", "margin"] = "ranking"
    """`ranking` trains the cosines to correct the phrase table's probability; `margin` is equation 8."""
    target_context: Literal["mapped", "own"] = "mapped"
    """Train under the context mapped from the source's topics, as decoding does, or the target's own."""
    freeze: bool = False
    """Keep BRAE's word vectors and autoencoders fixed while TBRAE trains."""
    reconstruction_weight: float = 0.01
    """Alpha in equation 13."""
    mapping_weight: float = 0.01
    """Beta in equation 13."""
    word_topic_weight: float = 0.08
    """Gamma in equation 14, for an error averaged per token. 0 gives the paper's TBRAE(cont)."""
    l2_weight: float = 1e-5
    noise_weight: float = 0.02
    """In `ranking`, the weight of rejecting phrases that hold a random word."""
    level_weight: float = 0.1
    """In `ranking`, the weight of the penalty that keeps each source phrase's log normaliser near 0."""
    learning_rate: float = 0.01
    batch_size: int = 512
    passes: float = 3.0
    """Passes over the phrase pairs, as far as `min_steps` and `max_steps` allow."""
    min_steps: int = 200
    max_steps: int = 3000

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in _CHOICES:
                _require(value in _CHOICES[field.name], field.name, value, " or ".join(_CHOICES[field.name]))
            elif field.type is int:
                _require(isinstance(value, int) and value >= 1, field.name, value, "a whole number from 1 up")
            elif field.type is float:
                usable = isinstance(value, int | float) and 0 <= value < math.inf
                _require(usable, field.name, value, "a number from 0 up")
        _require(self.dimension <= MAX_DIMENSION, "dimension", self.dimension, f"at most {MAX_DIMENSION}")
        _require(self.learning_rate > 0, "learning_rate", self.learning_rate, "a number above 0")
        shares = self.reconstruction_weight + self.mapping_weight
        _require(shares < 1, "reconstruction_weight + mapping_weight", shares, "less than 1")

    @classmethod
    def paper(cls) -> Self:
        """The settings of Ruan and Ji's section 4.1."""
        return cls(
            dimension=50,
            objective="margin",
            target_context="own",
            freeze=True,
            reconstruction_weight=0.1,
            mapping_weight=0.1,
        )


def _require(holds: bool, name: str, value: object, remedy: str) -> None:
    if not holds:
        raise InputError(f"The TBRAE setting {name} is {value!r}; use {remedy}.")
