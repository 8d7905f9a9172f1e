"""The target network in torch: a head for each direction of reading, which attends to the encoded source."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import pad

from topicbtg.models.networks.layers import ROW_STEP, applied, with_bias
from topicbtg.models.target.examples import Events, Rivals
from topicbtg.models.target.settings import HISTORY, JUMPS, KEY_WIDTH, LONGEST_JUMP
from topicbtg.models.target.softmax import CrossEntropy

# csrc/target/network.cc mirrors these two.
_KEY_SCALE, _JUMP_SCALE = 0.25, 2.0
_BIAS_SCALE = 2.0
_GUIDE_WEIGHT = 0.3
"""Attention is also taught to find each word's link. Left to itself, it would need much of the training to do so."""
_BIAS_COLUMNS = 16


class Head(nn.Module):
    """Predicts a target word from the words before it, the source word that they ended on, and those still left."""

    def __init__(self, topics: int, width: int) -> None:
        super().__init__()
        hidden = 2 * width
        self._memory_widths, self._plan_widths = [hidden, hidden, KEY_WIDTH], [hidden, KEY_WIDTH, 2 * JUMPS]
        self.memory = nn.Linear(3 * width, sum(self._memory_widths))
        self.topics = nn.Parameter(torch.zeros(topics, 2 * hidden))
        self.history = nn.Linear(HISTORY * width, hidden)
        self.plan = nn.Linear(hidden, sum(self._plan_widths))
        self.output = nn.Linear(hidden, width)

    def forward(
        self, states: Tensor, topics: Tensor, events: Events, history: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns each event's query, and ln of the attention that its own source position gets.

        A query's product with a unit's vector is that unit's logit. `states` is [sentences, positions, 3 * width].
        The events are padded with repeats to the length of `history`.
        """

        def tensor(array: NDArray[np.int64]) -> Tensor:
            return torch.as_tensor(array, device=states.device)

        def rows(table: Tensor, indices: NDArray[np.int64]) -> Tensor:
            return table.flatten(0, -2).index_select(0, tensor(np.resize(indices, len(history))))

        # Attention works on a grid, with a row for each sentence and a column for each event of the longest.
        positions, columns = states.shape[1], np.arange(events.counts.max())
        is_event = columns < events.counts[:, None]
        cells, sentences = np.flatnonzero(is_event), np.nonzero(is_event)[0]
        grid = np.zeros(is_event.shape, np.int64)
        grid[is_event] = np.arange(len(cells))

        values, as_previous, keys = torch.split(applied(self.memory, states), self._memory_widths, 2)
        before, after = rows(topics @ self.topics, sentences).chunk(2, 1)
        first = self.history(history.flatten(1)) + rows(as_previous, sentences * positions + events.previous)
        direct, aims = self.plan((first + before).relu_()).tensor_split(self._plan_widths[:1], 1)

        aims = aims.index_select(0, tensor(grid.ravel())).unflatten(0, grid.shape).float()
        jumps = np.arange(positions) - events.previous[grid][:, :, None]
        is_covered = np.logical_or.accumulate(jumps == 0, axis=1)
        kinds = jumps.clip(-LONGEST_JUMP, LONGEST_JUMP) + LONGEST_JUMP + JUMPS * is_covered
        by_content = aims[:, :, :KEY_WIDTH] @ keys.float().mT
        by_jump = aims[:, :, KEY_WIDTH:].gather(2, tensor(kinds))
        attention = (_KEY_SCALE * by_content + _JUMP_SCALE * by_jump).log_softmax(2)
        found = rows((attention.exp() @ values.float()).to(direct.dtype), cells)

        queries = self.output((direct + found + after).relu_()) + found[:, : self.output.out_features]
        return queries, attention.flatten().index_select(0, tensor(cells * positions + events.positions))


class TargetNetwork(nn.Module):
    def __init__(self, topics: int, width: int) -> None:
        super().__init__()
        self.boundaries = nn.Parameter(0.1 * torch.randn(2, 3 * width))
        """The states of the positions before the source's first word and after its last."""
        self.heads = nn.ModuleList([Head(topics, width), Head(topics, width)])

    def losses(
        self,
        states: Tensor,
        topics: Tensor,
        heads: Sequence[Events],
        histories: Sequence[Tensor],
        rivals: Rivals,
        vectors: Tensor,
        biases: Tensor,
    ) -> dict[str, Tensor]:
        """Returns the training objective and the report's losses and counts, each summed over the batch.

        `states` are the encoder's. `histories` has each head's word vectors, and `vectors` and `biases` the rivals'.
        """
        start, end = self.boundaries[:, None, None].expand(-1, states.shape[1], -1, -1)
        states = torch.cat([start, states.transpose(0, 1), end], dim=1)
        # A unit that had a small chance of being drawn stands for many others.
        priors = rivals.log_priors - rivals.log_chances
        biases = _BIAS_SCALE * biases + torch.as_tensor(priors - priors.mean(), device=states.device)
        # The bias rides in the product as one more column, against a 1 in each query.
        outputs = pad(torch.column_stack([vectors, biases]), (0, _BIAS_COLUMNS - 1)).to(states.dtype)
        word = guide = torch.zeros((), device=states.device)
        for head, events, history in zip(self.heads, heads, histories, strict=True):
            count, chosen = len(events.units), rivals.units.searchsorted(events.units)
            queries, attention = head(
                states, topics, events, pad(history, (0, 0, 0, 0, 0, -count % ROW_STEP))
            )
            losses = CrossEntropy.apply(  # type: ignore[no-untyped-call]
                pad(queries, (0, _BIAS_COLUMNS), value=1),
                outputs,
                torch.as_tensor(np.resize(chosen, len(queries)), device=states.device),
            )
            word, guide = word + losses[:count].sum(), guide - attention[:count].sum()
        return {
            "objective": word + _GUIDE_WEIGHT * guide,
            "word": word,
            "word_prior": torch.tensor(-len(heads) * rivals.log_priors[chosen].sum()),
            "events": torch.tensor(len(heads) * count),
        }

    def tensors(self, vectors: Tensor, biases: Tensor, log_priors: NDArray[np.float32]) -> dict[str, Tensor]:
        """The layers and the target units as csrc/target/network.cc reads them. The vectors are stored in bfloat16."""
        tensors = {
            "vectors": vectors.bfloat16().view(torch.int16),
            "biases": _BIAS_SCALE * biases.cpu() + torch.as_tensor(log_priors),
            "boundaries": self.boundaries,
        }
        for number, head in enumerate(self.heads):
            assert isinstance(head, Head)
            tensors[f"{number}.topics"] = head.topics
            for name in ("memory", "history", "plan", "output"):
                tensors[f"{number}.{name}"] = with_bias(getattr(head, name))
        return tensors
