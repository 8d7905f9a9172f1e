"""BLEU, chrF and TER with sacreBLEU's values, each as statistics per line and a score of their sum.

sacreBLEU has no public way to a corpus's statistics by line, so its private methods are called here, and
only here. The tests compare the results with its public scores.
"""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.metrics.base import Metric

from topicbtg.data.errors import InputError
from topicbtg.tuning.sequences import pack_sequences

References = Sequence[Sequence[str]]
"""One list of lines for each reference translation."""

METRICS = ("bleu", "chrf", "ter")
# sacreBLEU's other tokenisers download a model.
TOKENIZERS = ("13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab")

_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
# Thai, Lao, Tibetan, Burmese and Khmer put no spaces between words, and sacreBLEU has no rules for them.
_UNSPACED_LETTERS = "\u0e00-\u109f\u1780-\u17ff"
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED_LETTERS}]")
_SPACED_WORD = re.compile(rf"[^\W\d_\u3040-\u9fff{_UNSPACED_LETTERS}]+")


def choose_tokenizer(references: References) -> str:
    """`zh` for Chinese references, `char` for other scripts without spaces, and otherwise `13a`."""
    text = "\n".join(line for reference in references for line in reference)
    han, kana, letters, words = (
        len(pattern.findall(text)) for pattern in (_HAN, _KANA, _UNSPACED_LETTER, _SPACED_WORD)
    )
    # Technical Chinese is full of English words, while English seldom quotes more than a name.
    if 2 * (han + kana) + letters / 2 <= words:
        return "13a"
    return "char" if 4 * kana + letters > han else "zh"


def metric_name(given: str) -> str:
    if not isinstance(given, str) or given.lower() not in METRICS:
        raise InputError(f"There is no --metric {given!r}. Choose from {', '.join(METRICS)}.")
    return given.lower()


def prepare_metric(
    name: str, references: References, lowercase: bool, tokenize: str | None = None
) -> "ReferenceMetric":
    if name == "bleu":
        return ReferenceBleu(references, lowercase, tokenize)
    if name == "chrf":
        return ReferenceChrf(references, lowercase)
    # TER splits at spaces, which would make a whole Chinese sentence one word.
    return ReferenceTer(references, tokenize != "none" and choose_tokenizer(references) != "13a")


class ReferenceMetric:
    """A metric with its references prepared once."""

    name: str

    def __init__(self, metric: Metric, references: References) -> None:
        self._metric, self._references = metric, references
        self._line_count = len(references[0])
        self.signature = metric.get_signature().format()

    def score(self, hypotheses: Sequence[str]) -> float:
        return self.score_sums(self.statistics(hypotheses).sum(axis=0))

    def statistics(self, hypotheses: Sequence[str]) -> NDArray[np.float64]:
        """One row for each line."""
        if len(hypotheses) != self._line_count:
            raise ValueError(f"{len(hypotheses)} hypotheses for {self._line_count} reference lines")
        return self._count(hypotheses)

    def score_sums(self, sums: NDArray[np.float64]) -> float:
        return float(self._metric._compute_score_from_stats(sums.tolist()).score)

    def encode(self, text: str) -> list[int]:
        """The ids of the words or characters that the metric compares, for the native kernels.

        Those that no reference has can match nothing, so they all get the id 0.
        """
        ids = self._ids
        return [ids.get(unit, 0) for unit in self._units(text)]

    @cached_property
    def reference_ids(self) -> list[list[NDArray[np.uint32]]]:
        """For each line, its references in the ids that `encode` gives."""
        return [
            [np.array([self._ids[unit] for unit in units], np.uint32) for units in line]
            for line in self._reference_units
        ]

    @cached_property
    def _reference_units(self) -> list[list[Sequence[str]]]:
        return [list(map(self._units_of_reference, line)) for line in zip(*self._references, strict=True)]

    @cached_property
    def _ids(self) -> dict[str, int]:
        distinct = dict.fromkeys(unit for line in self._reference_units for units in line for unit in units)
        return {unit: number for number, unit in enumerate(distinct, 1)}

    def _units(self, text: str) -> Sequence[str]:
        return self._metric._preprocess_segment(text).split()

    def _units_of_reference(self, text: str) -> Sequence[str]:
        return self._units(text)

    def _count(self, hypotheses: Sequence[str]) -> NDArray[np.float64]:
        return np.array(self._metric._extract_corpus_statistics(hypotheses, None), np.float64)


class ReferenceBleu(ReferenceMetric):
    name = "bleu"

    def __init__(self, references: References, lowercase: bool, tokenize: str | None = None) -> None:
        tokenize = tokenize or choose_tokenizer(references)
        if tokenize not in TOKENIZERS:
            raise InputError(f"There is no --tokenize {tokenize!r}. Choose from {', '.join(TOKENIZERS)}.")
        try:
            # `force` keeps sacreBLEU from logging its advice about tokenised input.
            metric = BLEU(lowercase=lowercase, force=True, tokenize=tokenize, references=references)
        except RuntimeError as error:
            raise InputError(f"--tokenize {tokenize} cannot run. {' '.join(str(error).split())}") from error
        super().__init__(metric, references)

    def parts(self, sums: NDArray[np.float64]) -> tuple[tuple[float, ...], float, float]:
        """The n-gram precisions, the brevity penalty and the length ratio of summed statistics."""
        score = self._metric._compute_score_from_stats(sums.tolist())
        return tuple(score.precisions), score.bp, score.ratio


class ReferenceChrf(ReferenceMetric):
    name = "chrf"

    def __init__(self, references: References, lowercase: bool) -> None:
        super().__init__(CHRF(lowercase=lowercase, references=references), references)

    def _units(self, text: str) -> Sequence[str]:
        return "".join(super()._units(text))


class ReferenceTer(ReferenceMetric):
    """sacreBLEU's tokenising and score around a native search for edits. TER always ignores case."""

    name = "ter"

    def __init__(self, references: References, split_characters: bool) -> None:
        metric = TER(normalized=split_characters, asian_support=split_characters, references=references)
        super().__init__(metric, references)
        # sacreBLEU's TER splits only Chinese and Japanese. Where we split more, the signature must say so.
        self._splits_letters = split_characters and any(
            _UNSPACED_LETTER.search(line) for reference in references for line in reference
        )
        self.signature += "|split:char" * self._splits_letters

    def _units(self, text: str) -> Sequence[str]:
        return super()._units(_UNSPACED_LETTER.sub(r" \g<0> ", text) if self._splits_letters else text)

    def _units_of_reference(self, text: str) -> Sequence[str]:
        # References are tokenised twice in sacreBLEU, which matters when the tokeniser normalises.
        return self._units(self._metric._preprocess_segment(text))

    def _count(self, hypotheses: Sequence[str]) -> NDArray[np.float64]:
        candidates = pack_sequences([[np.array(self.encode(text), np.uint32)] for text in hypotheses])
        return candidates.statistics(pack_sequences(self.reference_ids), self.name) / len(self._references)
