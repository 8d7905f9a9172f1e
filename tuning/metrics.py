"""BLEU, chrF and TER with sacreBLEU's values, each as statistics per line and a score of their sum.

sacreBLEU has no public way to a corpus's statistics by line, so its private methods are called here, and
only here. The tests compare the results with its public scores.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.metrics.base import Metric

from topicbtg.data.errors import InputError
from topicbtg.tuning.sequences import pack_sequences

References = Sequence[Sequence[str]]
"""One list of lines for each reference translation."""

# sacreBLEU's other tokenisers download a model.
TOKENIZERS = ("13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab")

_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")
_SPACED_WORD = re.compile(r"[^\W\d_\u3040-\u9fff]+")


def choose_tokenizer(references: References) -> str:
    """`zh` for Chinese references, `char` for Japanese ones, and otherwise `13a`."""
    text = "\n".join(line for reference in references for line in reference)
    han, kana, words = (len(pattern.findall(text)) for pattern in (_HAN, _KANA, _SPACED_WORD))
    # Technical Chinese is full of English words, while English seldom quotes more than a name.
    if 2 * (han + kana) <= words:
        return "13a"
    return "char" if 4 * kana > han else "zh"


class ReferenceMetric:
    """A metric with its references prepared once."""

    def __init__(self, metric: Metric, references: References) -> None:
        self._metric = metric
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

    def _count(self, hypotheses: Sequence[str]) -> NDArray[np.float64]:
        return np.array(self._metric._extract_corpus_statistics(hypotheses, None), np.float64)


class ReferenceBleu(ReferenceMetric):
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


class ReferenceChrf(ReferenceMetric):
    def __init__(self, references: References, lowercase: bool) -> None:
        super().__init__(CHRF(lowercase=lowercase, references=references), references)


class ReferenceTer(ReferenceMetric):
    """sacreBLEU's tokenising and score around a native search for edits. TER always ignores case."""

    def __init__(self, references: References, split_characters: bool) -> None:
        metric = TER(normalized=split_characters, asian_support=split_characters, references=references)
        super().__init__(metric, references)
        self._ids: dict[str, int] = {}
        # References are tokenised twice in sacreBLEU, which matters when the tokeniser normalises.
        prepared = [map(metric._preprocess_segment, reference) for reference in references]
        lines = [[self._encode(text) for text in line] for line in zip(*prepared, strict=True)]
        self._references = pack_sequences(lines)
        self._lengths = [sum(map(len, line)) / len(line) for line in lines]

    def _count(self, hypotheses: Sequence[str]) -> NDArray[np.float64]:
        edits = pack_sequences([[self._encode(text)] for text in hypotheses]).ter_edits(self._references)
        return np.column_stack([edits, self._lengths])

    def _encode(self, text: str) -> NDArray[np.uint32]:
        words = self._metric._preprocess_segment(text).split()
        return np.array([self._ids.setdefault(word, len(self._ids)) for word in words], np.uint32)
