"""The source-context network in torch: a bidirectional LSTM with heads for links, word order and phrase choice."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.models.context.settings import CHOICE_WIDTH, PAIR_WIDTH, WINDOW

# The widths of the fields of `Reading`, which are also those of `Position` in csrc/context/network.hh.
_OUTPUTS = [PAIR_WIDTH, PAIR_WIDTH, CHOICE_WIDTH, CHOICE_WIDTH, CHOICE_WIDTH, 1]


@dataclass(frozen=True)
class Reading:
    """The encoder's output for each source word: one [length, sentences, width] tensor for each role of the word.

    The order head reads a word as the earlier or the later of a pair. The choice head reads it as the first word, the
    last word or any member of a phrase. `link_odds` is the log-odds that the word is translated at all.
    """

    as_earlier: Tensor
    as_later: Tensor
    as_first: Tensor
    as_last: Tensor
    as_member: Tensor
    link_odds: Tensor


class Network(nn.Module):
    def __init__(self, source_rows: int, target_rows: int, topics: int, width: int, layers: int) -> None:
        super().__init__()
        self.source_words = nn.Parameter(0.1 * torch.randn(source_rows, width))
        self.topics = nn.Parameter(torch.zeros(topics, width))
        self.lstm = nn.LSTM(width, width, layers, bidirectional=True)
        self.output = nn.Linear(3 * width, sum(_OUTPUTS))
        self.distances = nn.Parameter(torch.zeros(WINDOW, PAIR_WIDTH))
        self.swap = nn.Linear(PAIR_WIDTH, 1)
        # These start at zero, so that a word unseen in training adds nothing to the phrase table's score.
        self.target_words = nn.Parameter(torch.zeros(target_rows, CHOICE_WIDTH))

    def read(self, words: Tensor, topics: Tensor) -> Reading:
        """Encode a batch: `words` is [length, sentences], and `topics` is [sentences, topics]."""
        inputs = _rows(self.source_words, _capped(words, self.source_words)) + topics @ self.topics
        states, _ = self.lstm(inputs)
        outputs = self.output(torch.cat([states, inputs.to(states.dtype)], dim=2))
        return Reading(*(part.float() for part in outputs.split(_OUTPUTS, dim=2)))

    def swap_odds(self, reading: Reading, earlier: Tensor, later: Tensor) -> Tensor:
        """[pairs, sentences]: the log-odds that the translations of two linked words change places."""
        hidden = reading.as_earlier.index_select(0, earlier)
        hidden += reading.as_later.index_select(0, later)
        hidden += _rows(self.distances, later - earlier - 1)[:, None]
        return hidden.relu_() @ self.swap.weight[0] + self.swap.bias

    def residuals(
        self, reading: Reading, sentence: Tensor, begin: Tensor, end: Tensor, words: Tensor, offsets: Tensor
    ) -> Tensor:
        """[phrases, candidates]: what the context adds to each candidate's log probability."""

        def at(vectors: Tensor, position: Tensor) -> Tensor:
            return vectors.flatten(0, 1).index_select(0, position * vectors.shape[1] + sentence)

        sums = functional.pad(reading.as_member.cumsum(0), (0, 0, 0, 0, 1, 0))
        mean = (at(sums, end) - at(sums, begin)) / (end - begin)[:, None]
        queries = at(reading.as_first, begin) + at(reading.as_last, end - 1) + mean
        keys = functional.embedding_bag(
            _capped(words, self.target_words),
            self.target_words,
            offsets,
            mode="sum",
            include_last_offset=True,
        )
        return (keys.view(len(queries), -1, CHOICE_WIDTH) * queries[:, None]).sum(2)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Export the weights as the arrays that csrc/context/network.cc reads. A layer's bias is its last column."""
        lstm = dict(self.lstm.named_parameters())
        gates = [
            torch.column_stack(
                [
                    lstm[f"weight_ih_{name}"],
                    lstm[f"weight_hh_{name}"],
                    lstm[f"bias_ih_{name}"] + lstm[f"bias_hh_{name}"],
                ]
            ).flatten()
            for layer in range(self.lstm.num_layers)
            for name in (f"l{layer}", f"l{layer}_reverse")
        ]
        tensors = {
            "shape": torch.tensor([self.lstm.hidden_size, self.lstm.num_layers], dtype=torch.int32),
            "source_words": self.source_words,
            "topics": self.topics,
            "gates": torch.cat(gates),
            "output": torch.column_stack([self.output.weight, self.output.bias]),
            "distances": self.distances,
            "swap": torch.cat([self.swap.weight[0], self.swap.bias]),
            "target_words": self.target_words,
        }
        return {name: np.array(tensor.numpy(force=True)) for name, tensor in tensors.items()}


def pairs_in_window(length: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return the earlier and the later position of every pair of words at most `WINDOW` apart."""
    earlier, later = torch.triu_indices(length, length, 1, device=device)
    is_near = later - earlier <= WINDOW
    return earlier[is_near], later[is_near]


def _capped(words: Tensor, table: Tensor) -> Tensor:
    """Replace the ids that have no row in `table` with the unknown word's."""
    return torch.where(words < len(table), words, UNKNOWN)


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    return table.index_select(0, indices.flatten()).view(*indices.shape, table.shape[1])
