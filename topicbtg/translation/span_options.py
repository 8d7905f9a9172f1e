"""The pipeline's second step: translation options that do not come from the phrase table.

Whatever wants to offer the decoder a translation of a span is an `OptionSource`. Its options compete with the
table's, under the same features and under any of its own.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from typing import Protocol

import numpy as np

from topicbtg.data.markup.words import Word
from topicbtg.data.records import record
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.decoder.document import EXTRA_OPTION, LONGEST_PHRASE, ExtraOptions
from topicbtg.models.phrases.table import COSTS_PER_NAT, ORIENTATION_COSTS_PER_NAT
from topicbtg.translation.line import Line, folded_words
from topicbtg.translation.source_document import SourceDocument, TargetIds

_USUAL_ORIENTATIONS = np.round(-np.log([0.7, 0.1, 0.2]) * ORIENTATION_COSTS_PER_NAT)
"""The costs of monotone, swapped and apart for a pair that training has not seen."""


@record
class SpanOption:
    start: int
    end: int
    """The span, among the line's words. The decoder ignores one that crosses the end of a sentence."""
    words: Sequence[str]
    """The folded target words: from 1 to `LONGEST_PHRASE`."""
    values: Mapping[str, float] = field(default_factory=dict)
    """Values of the features that the option's source names. One that is left out is 0."""
    costs: Sequence[float] | None = None
    """The table's six negative log probabilities, for a pair that the table lacks; otherwise its own are used.
    Without any, the features that score the table's pairs pass over the option."""


class OptionSource(Protocol):
    @property
    def features(self) -> Sequence[str]:
        """The names of the features that its options have values for. Each needs a weight."""

    def options(self, line: Line) -> Iterable[SpanOption]: ...


@record
class FixedWords:
    """Gives each glossary term and each protected span its one translation."""

    target_tokenizer: Tokenizer
    features: Sequence[str] = ()

    def options(self, line: Line) -> Iterator[SpanOption]:
        for at in line.fixed:
            yield SpanOption(at, at + 1, _fixed_translation(line.words[at], self.target_tokenizer))


def _fixed_translation(word: Word, tokenizer: Tokenizer) -> list[str]:
    parts = [] if word.protected or word.output is None else tokenizer.fold(tokenizer.tokenize(word.output))
    return parts[:LONGEST_PHRASE] or folded_words([word], tokenizer)


def stand_in(line: Line, at: int, target_tokenizer: Tokenizer) -> str:
    """The one folded word that holds the place of a term or a protected span inside a longer phrase."""
    word = line.words[at]
    return line.folded[at] if word.output == word.text else _fixed_translation(word, target_tokenizer)[0]


def feature_names(sources: Iterable[OptionSource]) -> tuple[str, ...]:
    return tuple(name for source in sources for name in source.features)


def with_options(
    document: SourceDocument,
    sources: Sequence[OptionSource],
    vocabulary: Vocabulary,
    own_features: Sequence[str],
) -> SourceDocument:
    """The document with the options that these sources offer for its lines. `own_features` are the system's."""
    placed: list[tuple[int, SpanOption]] = []
    first = 0
    for line in document.lines:
        placed += [(first + option.start, option) for source in sources for option in source.options(line)]
        first += len(line.words)
    if not placed:
        return document
    placed.sort(key=lambda each: each[0])
    starts, options = zip(*placed, strict=True)
    target_ids = TargetIds(vocabulary, document.new_words)
    words = np.array([target_ids(word) for option in options for word in option.words], np.uint32)
    names = [*own_features, *feature_names(sources)]
    values = np.array([[option.values.get(name, 0) for name in names] for option in options], np.float32)

    records = np.zeros(len(options), EXTRA_OPTION)
    records["start"], records["width"] = starts, [option.end - option.start for option in options]
    lengths = np.array([len(option.words) for option in options])
    records["entry"]["length"], records["first_word"] = lengths, np.cumsum(lengths) - lengths
    records["has_entry"] = [option.costs is not None for option in options]
    costs = np.array([option.costs or [0] * 6 for option in options])
    records["entry"]["costs"] = (costs * COSTS_PER_NAT).round().clip(0, 2**16 - 1)
    records["entry"]["orientation"] = _USUAL_ORIENTATIONS
    encoded = replace(
        document.encoded, extra=document.encoded.extra.merged(ExtraOptions(records, words, values))
    )
    return replace(document, encoded=encoded, new_words=target_ids.new_words)
