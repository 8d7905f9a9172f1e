"""Trains the networks, and evaluates them on held-out documents."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.text.word_ids import ParallelCorpus
from topicbtg.models.context.examples import Examples
from topicbtg.models.context.settings import ContextSettings
from topicbtg.models.networks.lexicon import UnitLexicon
from topicbtg.models.networks.model import Model
from topicbtg.models.networks.optimiser import Optimiser
from topicbtg.models.networks.torch_runs import held_out_split, seeded_on_one_thread
from topicbtg.models.target.examples import TargetExamples
from topicbtg.models.tbrae.training import require_device

Sentences = NDArray[np.int64]

_STEP_TOKENS = (128, 3072)
_STEPS_IN_A_PASS = 600
"""A small corpus gets small steps, so that it has enough of them."""
_BATCH_TOKENS = 768
"""A step is divided into batches of at most this size, which threads compute side by side."""
_WARM_UP_SHARE, _COOL_DOWN_SHARE = 0.02, 0.7
_VECTOR_RATE = 1.3
_USUAL_WIDTH = 64
"""A wider network takes smaller steps than `learning_rate`, in proportion."""


def train_networks(
    examples: Examples,
    targets: TargetExamples | None,
    lexicon: UnitLexicon,
    settings: ContextSettings,
    *,
    seed: int,
    device: str = "cpu",
    threads: int = 1,
    advance: Advance = ignore_progress,
) -> tuple[Model, dict[str, float]]:
    """Returns the model, and a report with held-out log-losses. Without `targets` it has no target network.

    The result does not depend on `threads`: each batch has its own random numbers, and gradients are added in order.
    """
    require_device(device)
    sentences, held_out = held_out_split(examples.corpus)
    steps = _schedule(examples.corpus, sentences, settings, np.random.default_rng(seed))
    peak = settings.learning_rate * min(_USUAL_WIDTH / settings.width, 1)
    with (
        seeded_on_one_thread(seed),
        ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool,
    ):
        model = Model(examples, targets, lexicon, settings, device)
        optimiser = Optimiser(list(model.layers.parameters()), model.number_type)
        for number, batches in enumerate(steps):
            units, of_units, of_layers = zip(
                *pool.map(partial(_gradients, model, (seed, number)), batches), strict=True
            )
            done = number / len(steps)
            rate = peak * min((done + 1 / len(steps)) / _WARM_UP_SHARE, 1, (1 - done) / _COOL_DOWN_SHARE)
            updates = [
                pool.submit(
                    model.vectors.update, np.concatenate(units), torch.cat(of_units), _VECTOR_RATE * rate
                ),
                pool.submit(optimiser.step, list(map(_total, zip(*of_layers, strict=True))), rate),
            ]
            for update in updates:
                update.result()
            model.refresh()
            advance(1 / len(steps))
        report = _report(model, _by_length(examples.corpus, held_out, _BATCH_TOKENS))
    return model, report | {"steps": len(steps), "held_out_sentences": len(held_out)}


def _gradients(
    model: Model, seed: tuple[int, int], sentences: Sentences
) -> tuple[NDArray[np.int64], Tensor, list[Tensor]]:
    """Returns the units that a batch uses, their gradients, and those of the layers."""
    sums, taken = model.losses(sentences, np.random.default_rng([*seed, sentences[0]]), True)
    of_units, *of_layers = torch.autograd.grad(
        sums["objective"], [taken.values, *model.working.parameters()], materialize_grads=True
    )
    return taken.units, of_units, of_layers


def _total(gradients: tuple[Tensor, ...]) -> Tensor:
    total = gradients[0].to(torch.float32, memory_format=torch.contiguous_format, copy=True)
    for gradient in gradients[1:]:
        total += gradient
    return total


def _schedule(
    corpus: ParallelCorpus, sentences: Sentences, settings: ContextSettings, random: np.random.Generator
) -> list[list[Sentences]]:
    """Returns the batches of each step, in order, for all passes or until `max_tokens`."""
    lengths = corpus.source.lengths
    tokens = int(np.clip(lengths.sum() // _STEPS_IN_A_PASS, *_STEP_TOKENS))
    in_a_step = -(-tokens // _BATCH_TOKENS)
    batches: list[Sentences] = []
    seen = 0
    for _ in range(settings.passes):
        # Sentences with translations of about one length waste little on padding.
        target_lengths = corpus.target.lengths[sentences] + random.normal(0, 2, len(sentences))
        sets = _by_length(corpus, sentences[target_lengths.argsort()], tokens // in_a_step)
        for number in random.permutation(len(sets)):
            if seen < settings.max_tokens:
                batches.append(sets[number])
                seen += lengths[sets[number]].sum()
        if seen >= settings.max_tokens:
            break
    return [batches[first : first + in_a_step] for first in range(0, len(batches), in_a_step)]


def _by_length(corpus: ParallelCorpus, sentences: Sentences, tokens: int) -> list[Sentences]:
    """Groups sentences of one source length, which need no padding, into batches of up to about `tokens` tokens."""
    lengths = corpus.source.lengths[sentences]
    batches: list[Sentences] = []
    for length in np.unique(lengths).tolist():
        alike, size = sentences[lengths == length], max(tokens // length, 1)
        batches += np.split(alike, range(size, len(alike), size))
    return batches


def _report(model: Model, batches: list[Sentences]) -> dict[str, float]:
    """Returns the held-out log-losses in nats, each beside that of a baseline that sees no context."""
    sums: Counter[str] = Counter()
    random = np.random.default_rng(0)
    with torch.no_grad():
        for sentences in batches:
            sums.update({name: x.item() for name, x in model.losses(sentences, random, False)[0].items()})
    report = {}
    if 0 < sums["swapped"] < sums["word_pairs"]:
        share = sums["swapped"] / sums["word_pairs"]
        report["order_loss"] = sums["order"] / sums["word_pairs"]
        report["order_loss_of_prior"] = float(-share * np.log(share) - (1 - share) * np.log1p(-share))
    if sums["phrases"]:
        report["choice_loss"] = sums["choice"] / sums["phrases"]
        report["choice_loss_of_table"] = sums["table"] / sums["phrases"]
        report["log_normaliser_rms"] = (sums["normaliser"] / sums["phrases"]) ** 0.5
    if sums["events"]:
        report["word_loss"] = sums["word"] / sums["events"]
        report["word_loss_of_prior"] = sums["word_prior"] / sums["events"]
    return report
