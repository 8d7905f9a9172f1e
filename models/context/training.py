"""Trains the source-context network's heads jointly, and evaluates them on held-out documents."""

from collections import Counter
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.models.context.examples import Batch, Examples
from topicbtg.models.context.network import Network, pairs_in_window
from topicbtg.models.context.settings import ContextSettings
from topicbtg.models.context.torch_runs import has_bfloat16, held_out_split, seeded_on_one_thread
from topicbtg.models.tbrae.training import require_device
from topicbtg.models.tbrae.word_vectors import absent_rows

_BATCH_TOKENS = (128, 2048)
_BATCHES_IN_A_PASS = 1000  # A small corpus gets small batches, so that it has steps enough.
_WARM_UP_SHARE = 0.02
_WORD_DROPOUT = 0.03
_ORDER_WEIGHT = 0.5
_LINK_WEIGHT = 0.3
_NORMALISER_WEIGHT = 0.1


def train_context(
    examples: Examples,
    settings: ContextSettings,
    *,
    seed: int,
    device: str = "cpu",
    advance: Advance = ignore_progress,
) -> tuple[Network, dict[str, float]]:
    """Train the network with Adam. Returns the network, on the CPU, and a report with held-out log-losses."""
    require_device(device)
    corpus, random = examples.corpus, np.random.default_rng(seed)
    sentences, held_out = held_out_split(corpus)
    batches = _schedule(examples, sentences, settings, random)
    with seeded_on_one_thread(seed):
        network = Network(
            min(int(corpus.source.words.max()) + 1, settings.source_words),
            min(int(corpus.target.words.max()) + 1, settings.target_words),
            examples.document_topics.shape[1],
            settings.width,
            settings.layers,
        ).to(device)
        optimiser = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), eps=1e-7, fused=True)
        # Word dropout. Rare words are dropped most, so the unknown word's vector learns from words like unknown ones.
        dropout = _WORD_DROPOUT + 0.5 / (1 + np.bincount(corpus.source.words))
        for step, members in enumerate(batches):
            batch = examples.batch(members)
            is_hidden = random.random(batch.words.shape) < dropout[batch.words]
            sums = _losses(network, replace(batch, words=np.where(is_hidden, UNKNOWN, batch.words)))
            torch.autograd.backward(sums["objective"] / _BATCH_TOKENS[1])
            rising = (step + 1) / (_WARM_UP_SHARE * len(batches))
            optimiser.param_groups[0]["lr"] = settings.learning_rate * min(rising, 1 - step / len(batches))
            optimiser.step()
            optimiser.zero_grad()
            advance(1 / len(batches))
        vectors = network.source_words.data
        vectors[torch.from_numpy(absent_rows(corpus.source.words, len(vectors)))] = vectors[UNKNOWN].clone()
        report = _report(network, examples, held_out) if len(held_out) else {}
    return network.cpu(), report | {"steps": len(batches), "held_out_sentences": len(held_out)}


def _schedule(
    examples: Examples, sentences: NDArray[np.int64], settings: ContextSettings, random: np.random.Generator
) -> list[NDArray[np.int64]]:
    """Return the sentences of each training step, in order, for all passes or until `max_tokens`."""
    lengths = examples.corpus.source.lengths
    tokens = int(np.clip(lengths.sum() // _BATCHES_IN_A_PASS, *_BATCH_TOKENS))
    batches, seen = [], 0
    for _ in range(settings.passes):
        sets = examples.by_length(random.permutation(sentences), tokens)
        for number in random.permutation(len(sets)):
            batches.append(sets[number])
            seen += lengths[sets[number]].sum()
            if seen >= settings.max_tokens:
                return batches
    return batches


def _losses(network: Network, batch: Batch) -> dict[str, Tensor]:
    """Return the training objective and the report's losses and counts, each summed over the batch."""
    device = network.topics.device
    given = {name: torch.as_tensor(array, device=device) for name, array in vars(batch).items()}
    with torch.autocast("cpu", enabled=device.type == "cpu" and has_bfloat16()):
        reading = network.read(given["words"], given["topics"])

    places = given["places"]
    earlier, later = pairs_in_window(len(places), device)
    gaps = places[later] - places[earlier]
    is_ordered, is_swapped = gaps.abs() > 0, gaps < 0  # NaN, for a word with no link, is neither.
    odds = network.swap_odds(reading, earlier, later)
    order = binary_loss(odds, is_swapped.float(), reduction="none") * is_ordered
    link = binary_loss(reading.link_odds[..., 0], places.isfinite().float(), reduction="sum")
    # Weight a pair by 1 / sqrt(distance), because distant pairs are numerous and largely redundant.
    objective = _ORDER_WEIGHT * order.sum(1) @ (later - earlier).rsqrt() + _LINK_WEIGHT * link
    sums = {"order": order.sum(), "word_pairs": is_ordered.sum(), "swapped": is_swapped.sum()}

    if len(batch.chosen):
        spans = given["sentence"], given["begin"], given["end"]
        priors, chosen = given["log_priors"], given["chosen"][:, None]
        scores = priors + network.residuals(
            reading, *spans, given["candidate_words"], given["candidate_offsets"]
        )
        normalisers = scores.logsumexp(1)
        sums["choice"] = normalisers.sum() - scores.gather(1, chosen).sum()
        sums["table"] = -priors.gather(1, chosen).sum()
        sums["normaliser"] = normalisers.square().sum()
        sums["phrases"] = torch.tensor(len(chosen))
        # Self-normalisation: the decoder compares residuals across segmentations, and never takes their softmax.
        objective = objective + sums["choice"] + _NORMALISER_WEIGHT * sums["normaliser"]
    return sums | {"objective": objective}


def _report(network: Network, examples: Examples, sentences: NDArray[np.int64]) -> dict[str, float]:
    """Return the held-out log-losses in nats, each beside that of a baseline that sees no context."""
    sums: Counter[str] = Counter()
    with torch.no_grad():
        for members in examples.by_length(sentences, _BATCH_TOKENS[1]):
            sums.update({name: x.item() for name, x in _losses(network, examples.batch(members)).items()})
    report = {}
    if 0 < sums["swapped"] < sums["word_pairs"]:
        share = sums["swapped"] / sums["word_pairs"]
        report["order_loss"] = sums["order"] / sums["word_pairs"]
        report["order_loss_of_prior"] = float(-share * np.log(share) - (1 - share) * np.log1p(-share))
    if sums["phrases"]:
        report["choice_loss"] = sums["choice"] / sums["phrases"]
        report["choice_loss_of_table"] = sums["table"] / sums["phrases"]
        report["log_normaliser_rms"] = (sums["normaliser"] / sums["phrases"]) ** 0.5
    return report
