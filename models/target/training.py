"""Trains the target network's heads jointly, and evaluates them on held-out documents."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.models.context.torch_runs import has_bfloat16, held_out_split, seeded_on_one_thread
from topicbtg.models.target.examples import Batch, Events, Examples, Integers, Rivals
from topicbtg.models.target.network import FAR, NEAR, Network, rows
from topicbtg.models.target.settings import (
    SPECIAL_UNITS,
    UNKNOWN_UNIT,
    WIDTH_STEP,
    TargetSettings,
)
from topicbtg.models.target.softmax import SelfNormalisedLoss
from topicbtg.models.target.unit_vectors import UnitVectors
from topicbtg.models.tbrae.training import require_device

_BATCH_TOKENS = (256, 1024)
_BATCHES_IN_A_PASS = 1000  # A small corpus gets small batches, so that it has steps enough.
_RIVALS = 768
_RIVALS_IN_A_REPORT = 8192
_WARM_UP_SHARE = 0.02
_WORD_DROPOUT = 0.03
_VECTOR_RATE = 2.0
_ROW_STEP = 32
"""torch compiles a kernel for each new shape of a product, so batches are padded to multiples of this."""


class Model:
    """The network with its vectors."""

    def __init__(self, examples: Examples, width: int, device: str) -> None:
        self.lexicon, self.device = examples.lexicon, device
        self.network = Network(width).to(device)
        self.inputs = UnitVectors(self.lexicon.pieces, width, 0.1, device)
        self.outputs = UnitVectors(self.lexicon.pieces, 2 * width + 1, 0.01, device)
        """The last column is added to a unit's log frequency, to give its bias."""
        frequencies = np.maximum(examples.counts, 1) / len(examples.corpus.target.words)
        self.log_frequencies = np.log(frequencies).astype(np.float32)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(array), device=self.device)

    def queries(self, batch: Batch) -> Tensor:
        """Returns the query of each event, the forward head's first."""
        is_used = np.zeros(len(self.lexicon), bool)
        for units in (batch.source, *(events.history for events in batch.heads)):
            is_used[units] = True
        used = np.flatnonzero(is_used)
        row_of = np.empty(len(is_used), np.int64)
        row_of[used] = np.arange(len(used))
        vectors = self.inputs.take(used)

        sentences = np.arange(len(batch.offsets) - 1).repeat(np.diff(batch.offsets))
        positions = _padded(np.arange(len(sentences)))
        first, last = (batch.offsets[sentences[positions] + side, None] - side for side in (0, 1))
        near, far = ((positions[:, None] + offsets).clip(first, last) for offsets in (NEAR, FAR))
        source = row_of[batch.source]
        means = embedding_bag(self.tensor(source), vectors, self.tensor(batch.offsets[:-1]), mode="mean")
        states = self.network.read(
            rows(vectors, self.tensor(source[near])),
            means,
            self.tensor(sentences[positions]),
            self.tensor(far),
        )
        queries = []
        for head, events in zip(self.network.heads, batch.heads, strict=True):
            history = rows(vectors, self.tensor(row_of[events.history]))
            previous, current = (
                rows(states, self.tensor(at[:, None])) for at in (events.previous, events.positions)
            )
            queries.append(head(history, previous, current, self.tensor(events.jumps)))
        return torch.cat(queries)

    def losses(self, batch: Batch, rivals: Rivals) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the training objective, and each event's log probability and log normaliser."""
        with torch.autocast("cpu", enabled=self.device == "cpu" and has_bfloat16()):
            queries = self.queries(batch)
        outputs = self.outputs.take(rivals.units)
        # A unit that had a small chance of being drawn stands for many others.
        biases = outputs[:, -1] + self.tensor(self.log_frequencies[rivals.units] - rivals.log_chances)
        chosen = rivals.units.searchsorted(np.concatenate([events.units for events in batch.heads]))
        losses: tuple[Tensor, Tensor, Tensor] = SelfNormalisedLoss.apply(  # type: ignore[no-untyped-call]
            queries, outputs[:, :-1], biases, self.tensor(chosen)
        )
        return losses

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Exports all that csrc/target/ reads. The two tables are most of it, so they are stored in bfloat16."""
        outputs = self.outputs.whole().cpu()
        tables = {"inputs": self.inputs.whole().cpu(), "outputs": outputs[:, :-1]}
        return {
            **self.lexicon.arrays(),
            **self.network.arrays(),
            **{name: table.bfloat16().view(torch.int16).numpy() for name, table in tables.items()},
            "biases": outputs[:, -1].numpy() + self.log_frequencies,
        }


def train_target(
    examples: Examples,
    settings: TargetSettings,
    *,
    seed: int,
    device: str = "cpu",
    advance: Advance = ignore_progress,
) -> tuple[Model, dict[str, float]]:
    """Trains the network. Returns it, and a report with held-out log-losses."""
    require_device(device)
    random = np.random.default_rng(seed)
    sentences, held_out = held_out_split(examples.corpus)
    lengths = examples.corpus.target.lengths
    tokens = int(np.clip(len(examples.corpus.target.words) // _BATCHES_IN_A_PASS, *_BATCH_TOKENS))
    batches = [
        members
        for _ in range(settings.passes)
        for members in _batched(lengths, random.permutation(sentences), tokens)
    ]
    # Rare units are hidden most, so the unknown unit's vector learns from words like unknown ones.
    dropout = _WORD_DROPOUT + 0.5 / (1 + examples.counts)
    dropout[SPECIAL_UNITS] = 0

    def hidden(units: Integers) -> Integers:
        return np.where(random.random(units.shape) < dropout[units], UNKNOWN_UNIT, units)

    with seeded_on_one_thread(seed):
        model = Model(examples, -(-settings.width // WIDTH_STEP) * WIDTH_STEP, device)
        optimiser = torch.optim.Adam(model.network.parameters(), betas=(0.9, 0.99), fused=True)
        for step, members in enumerate(batches):
            batch = examples.batch(members)
            rivals = examples.rivals(batch, _RIVALS, random)
            padded = (Events(*map(_padded, vars(events).values())) for events in batch.heads)
            heads = [replace(events, history=hidden(events.history)) for events in padded]
            objective, _, _ = model.losses(replace(batch, source=hidden(batch.source), heads=heads), rivals)
            torch.autograd.backward(objective)
            rising = (step + 1) / (_WARM_UP_SHARE * len(batches))
            rate = optimiser.param_groups[0]["lr"] = settings.learning_rate * min(
                rising, 1 - step / len(batches)
            )
            optimiser.step()
            optimiser.zero_grad()
            model.inputs.update(_VECTOR_RATE * rate)
            model.outputs.update(_VECTOR_RATE * rate)
            advance(1 / len(batches))
        report = _report(model, examples, held_out) if len(held_out) else {}
    return model, report | {"steps": len(batches), "held_out_sentences": len(held_out)}


def _batched(lengths: Integers, sentences: Integers, tokens: int) -> list[Integers]:
    progress = lengths[sentences].cumsum() // tokens
    return np.split(sentences, np.flatnonzero(np.diff(progress)) + 1)


def _padded(values: Integers) -> Integers:
    """Repeats the first few rows, up to a multiple of `_ROW_STEP`."""
    return np.resize(values, (-(-len(values) // _ROW_STEP) * _ROW_STEP, *values.shape[1:]))


def _report(model: Model, examples: Examples, sentences: Integers) -> dict[str, float]:
    """Returns the held-out log-loss in nats a word, beside that of a model that knows only the units' frequencies."""
    random, columns = np.random.default_rng(0), []
    with torch.no_grad():
        for members in _batched(examples.corpus.target.lengths, sentences, _BATCH_TOKENS[0]):
            batch = examples.batch(members)
            _, *values = model.losses(batch, examples.rivals(batch, _RIVALS_IN_A_REPORT, random))
            priors = model.log_frequencies[np.concatenate([events.units for events in batch.heads])]
            columns.append([*(each.numpy(force=True) for each in values), priors])
    log_probabilities, normalisers, priors = np.hstack(columns)
    return {
        "word_loss": -float(log_probabilities.mean()),
        "word_loss_of_prior": -float(priors.mean()),
        "log_normaliser_rms": float(np.square(normalisers).mean() ** 0.5),
    }
