"""Keeps the weights of recall's features in step with the language model's while the others are tuned.

Prose has so few close matches that these weights would drift at random, and a user's later corrections would pay
for it.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.systems import RECALL_WEIGHTS
from topicbtg.tuning.nbest import NbestLists


class TiedWeights:
    """Converts between the decoder's view of the weights and the optimiser's, in which the tied ones do nothing."""

    def __init__(self, start: Mapping[str, float]) -> None:
        self._names, unit = list(start), start.get("lm", 0.0)
        self.ratios = {name: start[name] / unit for name in RECALL_WEIGHTS if name in start and unit > 0}
        """Each tied weight as a multiple of the language model's."""

    def named(self, values: NDArray[np.float64]) -> dict[str, float]:
        """The weights to decode with, for the optimiser's values."""
        weights = dict(zip(self._names, values.tolist(), strict=True))
        return weights | {name: ratio * weights["lm"] for name, ratio in self.ratios.items()}

    def for_optimiser(self, lists: NbestLists) -> NbestLists:
        """The lists with each tied feature added to the language model's column, and 0 in its own."""
        if not self.ratios:
            return lists
        features, tied = lists.features.copy(), [self._names.index(name) for name in self.ratios]
        ratios = np.array(list(self.ratios.values()), np.float32)
        features[:, self._names.index("lm")] += (features[:, tied] * ratios).sum(axis=1)
        features[:, tied] = 0
        return replace(lists, features=features)
