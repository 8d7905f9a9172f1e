"""The source-context network in torch: a bidirectional LSTM with heads for links, word order and phrase choice."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from topicbtg.models.context.examples import Batch
from topicbtg.models.context.settings import CHOICE_WIDTH, PAIR_WIDTH, WINDOW
from topicbtg.models.networks.layers import applied, with_bias

# The widths of the fields of `Reading`, which are also those of `Position` in csrc/context/network.hh.
_OUTPUTS = [PAIR_WIDTH, PAIR_WIDTH, CHOICE_WIDTH, CHOICE_WIDTH, CHOICE_WIDTH, 1]
_ORDER_WEIGHT = 0.5
_LINK_WEIGHT = 0.3
_NORMALISER_WEIGHT = 0.1


@dataclass(frozen=True)
class Reading:
    """The heads' view of each source word: one [length, sentences, width] tensor for each role of the word.

    The order head reads a word as the earlier or the later of a pair. The choice head reads it as the first word, the
    last word or any member of a phrase. `link_odds` is the log-odds that the word is translated at all.
    """

    as_earlier: Tensor
    as_later: Tensor
    as_first: Tensor
    as_last: Tensor
    as_member: Tensor
    link_odds: Tensor


class ContextNetwork(nn.Module):
    def __init__(self, topics: int, width: int, layers: int) -> None:
        super().__init__()
        self.topics = nn.Parameter(torch.zeros(topics, width))
        self.lstm = nn.LSTM(width, width, layers, bidirectional=True)
        self.output = nn.Linear(3 * width, sum(_OUTPUTS))
        self.distances = nn.Parameter(torch.zeros(WINDOW, PAIR_WIDTH))
        self.swap = nn.Linear(PAIR_WIDTH, 1)
        self.keys = nn.Linear(width, CHOICE_WIDTH)

    def encode(self, vectors: Tensor, topics: Tensor) -> Tensor:
        """[length, sentences, 3 * width]: each word's forward state, backward state and input.

        `vectors` is [length, sentences, width], and `topics` is [sentences, topics].
        """
        inputs = vectors + topics @ self.topics
        return torch.cat([self.lstm(inputs)[0], inputs], dim=2)

    def read(self, states: Tensor) -> Reading:
        return Reading(*(part.float() for part in torch.split(applied(self.output, states), _OUTPUTS, dim=2)))

    def swap_odds(self, reading: Reading, earlier: Tensor, later: Tensor) -> Tensor:
        """[pairs, sentences]: the log-odds that the translations of two linked words change places."""
        hidden = reading.as_earlier.index_select(0, earlier)
        hidden += reading.as_later.index_select(0, later)
        hidden += self.distances.float().index_select(0, later - earlier - 1)[:, None]
        return hidden.relu_() @ self.swap.weight[0].float() + self.swap.bias

    def choice_keys(self, vectors: Tensor) -> Tensor:
        """The choice head's vector for each target word, from the word's own."""
        return applied(self.keys, vectors.to(self.keys.weight.dtype)).float()

    def residuals(
        self, reading: Reading, sentence: Tensor, begin: Tensor, end: Tensor, keys: Tensor
    ) -> Tensor:
        """[phrases, candidates]: what the context adds to each candidate's log probability.

        `keys` has a row for each candidate of each phrase: the sum of its words' choice keys.
        """

        def at(vectors: Tensor, position: Tensor) -> Tensor:
            return vectors.flatten(0, 1).index_select(0, position * vectors.shape[1] + sentence)

        sums = functional.pad(reading.as_member.cumsum(0), (0, 0, 0, 0, 1, 0))
        mean = (at(sums, end) - at(sums, begin)) / (end - begin)[:, None]
        queries = at(reading.as_first, begin) + at(reading.as_last, end - 1) + mean
        return (keys.view(len(queries), -1, CHOICE_WIDTH) * queries[:, None]).sum(2)

    def losses(self, states: Tensor, batch: Batch, vectors: Tensor, candidates: Tensor) -> dict[str, Tensor]:
        """Returns the training objective and the report's losses and counts, each summed over the batch.

        `candidates` gives the row of `vectors` for each of the batch's candidate words.
        """
        given = {name: torch.as_tensor(array, device=states.device) for name, array in vars(batch).items()}
        reading, places = self.read(states), given["places"]
        earlier, later = pairs_in_window(len(places), states.device)
        gaps = places[later] - places[earlier]
        is_ordered, is_swapped = gaps.abs() > 0, gaps < 0  # NaN, for a word with no link, is neither.
        odds = self.swap_odds(reading, earlier, later)
        order = binary_loss(odds, is_swapped.float(), reduction="none") * is_ordered
        link = binary_loss(reading.link_odds[..., 0], places.isfinite().float(), reduction="sum")
        # Weight a pair by 1 / sqrt(distance), because distant pairs are numerous and largely redundant.
        objective = _ORDER_WEIGHT * order.sum(1) @ (later - earlier).rsqrt() + _LINK_WEIGHT * link
        sums = {"order": order.sum(), "word_pairs": is_ordered.sum(), "swapped": is_swapped.sum()}

        if len(batch.chosen):
            keys = functional.embedding_bag(
                candidates,
                self.choice_keys(vectors),
                given["candidate_offsets"],
                mode="sum",
                include_last_offset=True,
            )
            priors, chosen = given["log_priors"], given["chosen"][:, None]
            scores = priors + self.residuals(reading, given["sentence"], given["begin"], given["end"], keys)
            normalisers = scores.logsumexp(1)
            sums["choice"] = normalisers.sum() - scores.gather(1, chosen).sum()
            sums["table"] = -priors.gather(1, chosen).sum()
            sums["normaliser"] = normalisers.square().sum()
            sums["phrases"] = torch.tensor(len(chosen))
            # Self-normalisation: the decoder compares residuals across segmentations, and never takes their softmax.
            objective = objective + sums["choice"] + _NORMALISER_WEIGHT * sums["normaliser"]
        return sums | {"objective": objective}

    def tensors(self, in_bytes: bool) -> dict[str, Tensor]:
        """The layers as csrc/context/ reads them. `in_bytes` lets it round their weights, for speed."""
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
        return {
            "shape": torch.tensor([self.lstm.hidden_size, self.lstm.num_layers, in_bytes], dtype=torch.int32),
            "topics": self.topics,
            "gates": torch.cat(gates),
            "output": with_bias(self.output),
            "distances": self.distances,
            "swap": with_bias(self.swap)[0],
        }


def pairs_in_window(length: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Returns the earlier and the later position of every pair of words at most `WINDOW` apart."""
    earlier, later = torch.triu_indices(length, length, 1, device=device)
    is_near = later - earlier <= WINDOW
    return earlier[is_near], later[is_near]
