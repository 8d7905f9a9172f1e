"""Says in words which of several systems is best, and how sure that is."""

from collections.abc import Sequence

from topicbtg.reports.evaluation import Evaluation
from topicbtg.reports.text import METRIC_TITLES

SIGNIFICANT = 0.05

PairTests = Sequence[Sequence[float]]
"""The p-value of the difference in BLEU between each two systems."""


def verdict(evaluation: Evaluation, pairs: PairTests) -> str:
    """Systems are named by their numbers, from 1."""
    leaders = _leaders(evaluation, "bleu")
    best, score = leaders[0], evaluation.systems[leaders[0]].bleu.score
    others = [number for number in range(len(pairs)) if number not in leaders]
    beaten = [number for number in others if pairs[best][number] < SIGNIFICANT]
    close = [number for number in others if number not in beaten]
    if len(leaders) > 1:
        sentences = [f"{_named(leaders).capitalize()} share the best BLEU, {score:.2f}."]
    else:
        sentences = [f"System {best + 1}, {evaluation.systems[best].name}, has the best BLEU, {score:.2f}."]
    if beaten:
        sentences.append(f"The lead over {_named(beaten)} is significant (p < {SIGNIFICANT}).")
    if close:
        sentences.append(f"The lead over {_named(close)} could be chance.")
    for metric in evaluation.signatures:
        if best not in (own := _leaders(evaluation, metric)):
            sentences.append(f"{METRIC_TITLES[metric]} prefers {_named(own)}.")
    return " ".join(sentences)


def _leaders(evaluation: Evaluation, metric: str) -> list[int]:
    scores = [system.scores[metric].score for system in evaluation.systems]
    best = min(scores) if metric == "ter" else max(scores)
    return [number for number, score in enumerate(scores) if score == best]


def _named(systems: Sequence[int]) -> str:
    *first, last = (str(number + 1) for number in systems)
    return f"systems {', '.join(first)} and {last}" if first else f"system {last}"
