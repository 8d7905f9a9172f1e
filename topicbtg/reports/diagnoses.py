"""What forcing the references of a whole set found: the share of each verdict, and the oracle's BLEU."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from topicbtg.reports.text import aligned, counted
from topicbtg.translation.forcing import LISTED, VERDICTS, Diagnosis
from topicbtg.tuning.metrics import ReferenceBleu, References
from topicbtg.tuning.oracle import oracle_choices

Json = dict[str, Any]

MEANINGS = {
    "correct": "the output is the reference",
    "search error": "the reference scores higher than the output, but pruning lost it",
    "model error": "the model can produce the reference, but prefers the output",
    "undecided": "the reference has too many derivations to search",
    "missing phrase": "the model's phrases cannot produce the reference",
}


def line_record(number: int, diagnosis: Diagnosis) -> Json:
    """One line of the JSON. The phrases of a derivation stand in the order of its translation."""
    record: Json = {"line": number, "verdict": diagnosis.verdict}
    for name, found in (("output", diagnosis.output), ("forced", diagnosis.forced)):
        record[name] = None
        if found and found.details:
            phrases = [[phrase.source, phrase.target] for phrase in found.details.phrases]
            record[name] = {
                "text": found.text,
                "score": found.score,
                "features": found.features,
                "phrases": phrases,
            }
    return record | {"missing_source": diagnosis.missing_source, "missing_target": diagnosis.missing_target}


def summarize(verdicts: Sequence[str], lists: Sequence[Sequence[str]], references: References) -> Json:
    """`lists` holds each line's best translations, best first."""
    counts, bleu = Counter(verdicts), ReferenceBleu(references, lowercase=True)
    oracle = [texts[choice] for texts, choice in zip(lists, oracle_choices(lists, bleu), strict=True)]
    return {
        "counts": {verdict: counts[verdict] for verdict in VERDICTS},
        "shares": {verdict: counts[verdict] / len(verdicts) for verdict in VERDICTS},
        "bleu": bleu.score([texts[0] for texts in lists]),
        "oracle_bleu": bleu.score(oracle),
        "nbest": LISTED,
        "signature": bleu.signature,
    }


def summary_rows(summary: Json) -> list[list[str]]:
    counts: Mapping[str, int] = summary["counts"]
    return [["Verdict", "Lines", "Share", "Meaning"]] + [
        [verdict, f"{count:,}", f"{summary['shares'][verdict]:.1%}", MEANINGS[verdict]]
        for verdict, count in counts.items()
        if count or verdict != "undecided"
    ]


def oracle_sentence(summary: Json) -> str:
    return (
        f"On these {counted(sum(summary['counts'].values()), 'line')}, BLEU is {summary['bleu']:.2f}. The oracle, "
        f"which picks from each line's {summary['nbest']} best translations, gets {summary['oracle_bleu']:.2f}."
    )


def summary_lines(summary: Json) -> list[str]:
    return [*aligned(summary_rows(summary)), "", oracle_sentence(summary), f"BLEU: {summary['signature']}"]


def verdict_sentence(diagnosis: Diagnosis) -> str:
    sentence = f"{diagnosis.verdict.capitalize()}: {MEANINGS[diagnosis.verdict]}."
    if diagnosis.forced and diagnosis.verdict != "correct":
        return f"{sentence} It scores {diagnosis.forced.score:+.2f} against {diagnosis.output.score:+.2f}."
    if diagnosis.verdict == "missing phrase" and not (diagnosis.missing_source or diagnosis.missing_target):
        return f"{sentence} Each word has a fitting phrase, but they overlap or need an order that is not allowed."
    return sentence


def feature_gaps(diagnosis: Diagnosis, weights: Mapping[str, float]) -> list[tuple[str, float]]:
    """For each feature, what it adds to the reference's score less what it adds to the output's. Worst first."""
    if diagnosis.forced is None or diagnosis.verdict == "correct":
        return []
    own, other = diagnosis.forced.features, diagnosis.output.features
    gaps = ((name, weight * (own[name] - other[name])) for name, weight in weights.items())
    return sorted((gap for gap in gaps if abs(gap[1]) >= 0.005), key=lambda gap: gap[1])
