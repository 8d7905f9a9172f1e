"""The outer loop of tuning: decode, pool the candidates, optimise, and keep what really decoded best."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Reporter
from topicbtg.tuning.exact_mert import ExactMert
from topicbtg.tuning.mert import Mert
from topicbtg.tuning.mira import Mira
from topicbtg.tuning.nbest import NbestLists
from topicbtg.tuning.pool import CandidatePool
from topicbtg.tuning.settings import TuningSettings

__all__ = ["Trial", "TuningResult", "TuningSettings", "tune_weights"]

Weights = NDArray[np.float64]
Decode = Callable[[Weights], NbestLists]

_SETBACK = 0.03
"""A round that loses this share of the best score has gone too far."""
_CAREFUL_SHARE = 0.4


class Optimizer(Protocol):
    def optimize(self, pool: CandidatePool, weights: Weights) -> Weights:
        """Better weights for the pool's varying features, at any scale."""


@dataclass(frozen=True)
class Trial:
    """One decoding of the tuning set."""

    run: int
    """Counted from 1; 0 for the starting weights and for the average of several runs."""
    round: int
    """Counted from 1; 0 outside a run."""
    weights: Weights
    bleu: float
    score: float
    """The value of the metric that is being tuned."""
    candidates: int = 0
    """The size of the pool from which the weights were found."""
    moved: float = 0.0
    """The L1 distance from the previous round's weights, as a share of the L1 norm."""


@dataclass(frozen=True)
class TuningResult:
    weights: Weights
    bleu: float
    start_bleu: float
    score: float
    start_score: float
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
    metric: str = "bleu",
    has_fixed_lists: bool = False,
    on_trial: Callable[[Trial], None] = lambda trial: None,
) -> TuningResult:
    """Finds weights with the L1 norm of `start` under which `decode` scores no worse, and usually better.

    `references[i]` holds line i's references, in the ids that `decode` uses. Several runs are averaged; if the
    average decodes worse than the median run, the best run is returned instead. With `has_fixed_lists`, `decode`
    only reranks one set of candidates, and MERT looks for the exact optimum on them.
    """
    if not references:
        raise InputError("The tuning set has no lines. Give it some hundreds of translated sentences.")
    history: list[Trial] = []

    def record(trial: Trial) -> Trial:
        history.append(trial)
        on_trial(trial)
        return trial

    def merit(trial: Trial) -> float:
        return -trial.score if metric == "ter" else trial.score

    def optimizer(random: np.random.Generator) -> Optimizer:
        if settings.optimizer == "mira":
            return Mira(settings, random)
        return ExactMert(random, threads) if has_fixed_lists else Mert(settings, random, threads)

    start = np.array(start, np.float64)
    with reporter.task("Scoring the starting weights") as advance:
        first_lists = decode(start)
        advance(1)
    untuned = record(Trial(0, 0, start, first_lists.bleu, first_lists.score))
    winners = []
    varying = np.zeros(len(start), np.bool_)
    for run, random in enumerate(np.random.default_rng(seed).spawn(runs), 1):
        pool = CandidatePool(references, len(start), metric)
        trials: list[Trial] = []
        with reporter.task("Tuning" if runs == 1 else f"Tuning, run {run} of {runs}") as advance:
            rounds = _rounds(decode, optimizer(random), pool, untuned, first_lists, merit, run)
            for trial in islice(rounds, settings.rounds):
                trials.append(record(trial))
                advance(1 / settings.rounds)
            advance(1 - len(trials) / settings.rounds)
        winners.append(max([untuned, *trials], key=merit))
        varying |= pool.varying

    chosen = max(winners, key=merit)
    if chosen is untuned:
        reporter.notice("No weights scored better than the starting ones on the tuning set, so those stay.")
    elif runs > 1:
        weights = _rescale(np.mean([winner.weights for winner in winners], axis=0), start, varying)
        with reporter.task("Scoring the averaged weights") as advance:
            lists = decode(weights)
            advance(1)
        average = record(Trial(0, 0, weights, lists.bleu, lists.score, moved=_distance(start, weights)))
        if merit(average) >= statistics.median(map(merit, winners)):
            chosen = average
        else:
            reporter.notice(
                "The average of the runs scored worse than the median run, so the best run is kept."
            )
    return TuningResult(
        chosen.weights, chosen.bleu, untuned.bleu, chosen.score, untuned.score, tuple(history)
    )


def _rounds(
    decode: Decode,
    optimizer: Optimizer,
    pool: CandidatePool,
    untuned: Trial,
    lists: NbestLists,
    merit: Callable[[Trial], float],
    run: int,
) -> Iterator[Trial]:
    """Yields each round's weights and their real score, until the pool or the weights stop changing.

    The pool holds only good candidates, so it cannot show what a long step would let into the search. After the
    first step that goes too far, MERT goes back to its best weights, and from then on takes part of each step.
    """
    start = weights = untuned.weights
    best, is_careful = untuned, False
    for number in count(1):
        if not pool.add(lists) or not pool.varying.any():
            return
        proposal = _rescale(optimizer.optimize(pool, weights), start, pool.varying)
        if np.allclose(proposal, weights):
            return
        if is_careful:
            proposal = _rescale(weights + _CAREFUL_SHARE * (proposal - weights), start, pool.varying)
        lists = decode(proposal)
        trial = Trial(run, number, proposal, lists.bleu, lists.score, len(pool), _distance(weights, proposal))
        yield trial
        weights, best = proposal, max(best, trial, key=merit)
        # MIRA's steps shrink by themselves.
        if (
            isinstance(optimizer, Mert)
            and not is_careful
            and merit(trial) < merit(best) - _SETBACK * best.score
        ):
            weights, is_careful = best.weights, True


def _distance(before: Weights, after: Weights) -> float:
    return float(np.abs(after - before).sum() / (np.abs(after).sum() or 1))


def _rescale(weights: Weights, start: Weights, varying: NDArray[np.bool_]) -> Weights:
    """Give frozen features their starting weights, and the others their starting L1 norm (1 if that is 0).

    The decoder's thresholds are differences of scores, so the scale decides how much it prunes.
    """
    norm = np.abs(weights[varying]).sum()
    if not norm:
        return start
    return np.where(varying, weights * ((np.abs(start[varying]).sum() or 1) / norm), start)
