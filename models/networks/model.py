"""Both networks with their shared word vectors: their losses on a batch, and their export."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.models.context.examples import Examples
from topicbtg.models.context.network import ContextNetwork
from topicbtg.models.context.settings import ContextSettings
from topicbtg.models.networks.layers import as_arrays
from topicbtg.models.networks.lexicon import UnitLexicon
from topicbtg.models.networks.torch_runs import has_bfloat16
from topicbtg.models.networks.unit_vectors import TakenVectors, UnitVectors
from topicbtg.models.target.examples import TargetExamples
from topicbtg.models.target.network import TargetNetwork
from topicbtg.models.target.settings import SPECIAL_UNITS, UNKNOWN_UNIT

_WORD_DROPOUT = 0.03
_CONTEXT_WEIGHT = 2.0
"""The target network has many more predictions to make, and would otherwise have the encoder to itself."""
_RIVALS, _RIVALS_IN_A_REPORT = 1024, 8192


class Layers(nn.Module):
    def __init__(self, topics: int, settings: ContextSettings, with_target: bool) -> None:
        super().__init__()
        self.context = ContextNetwork(topics, settings.width, settings.layers)
        self.target = TargetNetwork(topics, settings.width) if with_target else None


class Model:
    """Threads may compute losses at once, while nothing changes the weights."""

    def __init__(
        self,
        examples: Examples,
        targets: TargetExamples | None,
        lexicon: UnitLexicon,
        settings: ContextSettings,
        device: str,
    ) -> None:
        self._examples, self._targets, self.lexicon = examples, targets, lexicon
        self.layers = Layers(examples.document_topics.shape[1], settings, targets is not None).to(device)
        self.number_type = torch.bfloat16 if device == "cpu" and has_bfloat16() else torch.float32
        self.working = deepcopy(self.layers).to(self.number_type)
        """The copy that computes. `layers` keep the precision that small steps need."""
        self.vectors = UnitVectors(lexicon.pieces, settings.width, device)
        # Rare units are hidden most, so the unknown unit's vector learns from words like unknown ones.
        self._dropout = _WORD_DROPOUT + 0.5 / (1 + lexicon.counts)
        self._dropout[SPECIAL_UNITS] = 0

    def refresh(self) -> None:
        """Copies the weights of `layers` to `working`."""
        for own, copy in zip(self.layers.parameters(), self.working.parameters(), strict=True):
            copy.data.copy_(own.data)

    def losses(
        self, sentences: NDArray[np.int64], random: np.random.Generator, is_training: bool
    ) -> tuple[dict[str, Tensor], TakenVectors]:
        """Returns the `objective` and the report's losses and counts, each summed, and the vectors that they read."""

        def hidden(units: NDArray[np.int64]) -> NDArray[np.int64]:
            is_hidden = is_training & (random.random(units.shape) < self._dropout[units])
            return np.where(is_hidden, UNKNOWN_UNIT, units)

        batch, lexicon = self._examples.batch(sentences), self.lexicon
        source = lexicon.source_units[batch.words].astype(np.int64)
        candidates = lexicon.target_units[batch.candidate_words].astype(np.int64)
        needed = [np.array(SPECIAL_UNITS), source, candidates]
        if self._targets:
            heads = self._targets.events(sentences)
            count = _RIVALS if is_training else _RIVALS_IN_A_REPORT
            rivals = self._targets.rivals(source, heads[0].units, count, random)
            needed.append(rivals.units)
        taken = self.vectors.take(needed)

        context, target = self.working.context, self.working.target
        topics = torch.as_tensor(batch.topics).to(taken.values.device, self.number_type)
        states = context.encode(taken.of(hidden(source)).to(self.number_type), topics)
        sums = context.losses(states, batch, taken.vectors, taken.rows(candidates))
        if target:
            histories = [taken.of(hidden(events.history)).to(self.number_type) for events in heads]
            biases = taken.biases[taken.rows(rivals.units)]
            more = target.losses(states, topics, heads, histories, rivals, taken.of(rivals.units), biases)
            sums |= more | {"objective": more["objective"] + _CONTEXT_WEIGHT * sums["objective"]}
        return sums, taken

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Exports all that csrc/context/ and csrc/target/ read."""
        lexicon, whole, target = self.lexicon, self.vectors.whole(), self.layers.target
        # Each language gets tables of its own, which start with the special units.
        source = whole.vectors[: lexicon.first_target_unit]
        rows = whole.rows(lexicon.target_rows)
        keys = self.layers.context.choice_keys(whole.vectors[rows])
        # A word that training never saw adds nothing to the phrase table's score.
        keys[UNKNOWN] = 0
        tensors = self.layers.context.tensors(target is not None)
        tensors |= {"source_words": source, "target_words": keys}
        arrays = {
            "source_units": lexicon.source_units,
            "target_units": lexicon.in_target_rows(lexicon.target_units),
        }
        if target and self._targets:
            own = target.tensors(
                whole.vectors[rows], whole.biases[rows], self._targets.log_priors[lexicon.target_rows]
            )
            tensors |= {f"target.{name}": tensor for name, tensor in own.items()}
            arrays |= {f"target.{name}": array for name, array in lexicon.partner_arrays().items()}
        return arrays | as_arrays(tensors)
