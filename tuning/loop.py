"""The outer loop of tuning: decode, pool the candidates, optimise, and keep what really decoded best."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Reporter
from topicbtg.tuning.mert import Mert
from topicbtg.tuning.mira import Mira
from topicbtg.tuning.nbest import NbestLists
from topicbtg.tuning.pool import CandidatePool
from topicbtg.tuning.settings import TuningSettings

__all__ = ["Trial", "TuningResult", "TuningSettings", "tune_weights"]

Weights = NDArray[np.float64]
Decode = Callable[[Weights], NbestLists]


class Optimizer(Protocol):
    def optimize(self, pool: CandidatePool, weights: Weights) -> Weights:
        """Better weights for the pool's varying features, at any scale."""


@dataclass(frozen=True)
class Trial:
    """One decoding of the tuning set."""

    run: int
    """From 1. It is 0 for the starting weights and for the average of several runs."""
    round: int
    """From 1. It is 0 outside a run."""
    weights: Weights
    bleu: float


@dataclass(frozen=True)
class TuningResult:
    weights: Weights
    bleu: float
    start_bleu: float
    history: tuple[Trial, ...]


def tune_weights(
    decode: Decode,
    references: Sequence[Sequence[NDArray[np.uint32]]],
    start: Weights,
    *,
    settings: TuningSettings,
    runs: int,
    seed: int,
    threads: int,
    reporter: Reporter,
) -> TuningResult:
    """Find weights with the L1 norm of `start` under which `decode` scores no worse, and usually better.

    `references[i]` holds line i's references, in the word ids that `decode` uses. Several runs are averaged;
    if the average decodes worse than the median run, the best run is returned instead.
    """
    if not references:
        raise InputError("The tuning set has no lines. Give it some hundreds of translated sentences.")
    start = np.array(start, np.float64)
    with reporter.task("Decoding with the starting weights") as advance:
        first_lists = decode(start)
        advance(1)
    untuned = Trial(0, 0, start, first_lists.bleu)
    history = [untuned]
    winners = []
    varying = np.zeros(len(start), np.bool_)
    for run, random in enumerate(np.random.default_rng(seed).spawn(runs), 1):
        optimizer = (
            Mira(settings, random) if settings.optimizer == "mira" else Mert(settings, random, threads)
        )
        pool = CandidatePool(references, len(start))
        trials: list[Trial] = []
        with reporter.task("Tuning" if runs == 1 else f"Tuning, run {run} of {runs}") as advance:
            for weights, bleu in _rounds(decode, optimizer, pool, start, first_lists, settings.rounds):
                trials.append(Trial(run, len(trials) + 1, weights, bleu))
                advance(1 / settings.rounds)
            advance(1 - len(trials) / settings.rounds)
        history += trials
        winners.append(_best([untuned, *trials]))
        varying |= pool.varying

    chosen = _best(winners)
    if chosen is untuned:
        reporter.notice("No weights scored better than the starting ones on the tuning set, so those stay.")
    elif runs > 1:
        weights = _rescale(np.mean([winner.weights for winner in winners], axis=0), start, varying)
        with reporter.task("Decoding with the averaged weights") as advance:
            history.append(Trial(0, 0, weights, decode(weights).bleu))
            advance(1)
        if history[-1].bleu >= statistics.median(winner.bleu for winner in winners):
            chosen = history[-1]
        else:
            reporter.notice("The average of the runs scored below the median run, so the best run is kept.")
    return TuningResult(chosen.weights, chosen.bleu, untuned.bleu, tuple(history))


def _rounds(
    decode: Decode, optimizer: Optimizer, pool: CandidatePool, start: Weights, lists: NbestLists, limit: int
) -> Iterator[tuple[Weights, float]]:
    """Yield each round's weights and their real BLEU, until the pool or the weights stop changing."""
    weights = start
    for _ in range(limit):
        if not pool.add(lists) or not pool.varying.any():
            return
        proposal = _rescale(optimizer.optimize(pool, weights), start, pool.varying)
        if np.allclose(proposal, weights):
            return
        weights = proposal
        lists = decode(weights)
        yield weights, lists.bleu


def _rescale(weights: Weights, start: Weights, varying: NDArray[np.bool_]) -> Weights:
    """Give frozen features their starting weights, and the others their starting L1 norm (1 if that is 0).

    The decoder's thresholds are differences of scores, so the scale decides how much it prunes.
    """
    norm = np.abs(weights[varying]).sum()
    if not norm:
        return start
    return np.where(varying, weights * ((np.abs(start[varying]).sum() or 1) / norm), start)


def _best(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.bleu)
