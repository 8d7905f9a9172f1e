"""Features written in Python. They are computed before the search, so the decoder never calls back."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.decoder.document import Document
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.source_document import SourceDocument

_LARGEST = 1e9


@dataclass(frozen=True)
class PhrasePair:
    """What a feature sees: a phrase and one of its translations, in the model's lower-cased tokens."""

    source: tuple[str, ...]
    target: tuple[str, ...]
    topics: tuple[float, ...]
    """The share of each topic in the document."""


PhraseFeature = Callable[[PhrasePair], float]


def changed_weights(
    stored: Mapping[str, float], added: Collection[str], changes: Mapping[str, float]
) -> dict[str, float]:
    """The system's weights and then those of the added features, with the caller's changes."""
    if not isinstance(changes, Mapping):
        raise InputError("Give weights by name, such as {'lm': 1.2}.")
    names = [*stored, *added]
    for name, weight in changes.items():
        if name not in names:
            raise InputError(f"There is no feature {name!r} to weight. There are {', '.join(names)}.")
        checked_number(weight, "weight", name)
    for name in added:
        if name not in changes:
            raise InputError(
                f"The feature {name!r} has no weight. Pass weights={{{name!r}: 1.0}}, or tune it."
            )
    return dict(stored) | {name: float(changes[name]) for name in names if name in changes}


class PhraseFeatures:
    def __init__(self, features: Mapping[str, PhraseFeature], system: LoadedSystem, lexicon: Lexicon) -> None:
        if not isinstance(features, Mapping):
            raise InputError("Give features by name, such as {'length': function}.")
        for name, feature in features.items():
            if name in system.default_weights:
                raise InputError(
                    f"The system {system.name} has a feature {name!r} already. Choose another name."
                )
            if not callable(feature):
                raise InputError(f"The feature {name!r} is {feature!r}; give a function of a PhrasePair.")
        self._features, self.names = dict(features), tuple(features)
        self._table, self._lexicon = system.table, lexicon
        self._source_words, self._target_words = (
            lexicon.source_vocabulary.words,
            lexicon.target_vocabulary.words,
        )

    def attach(self, document: SourceDocument) -> SourceDocument:
        """The document with the values of every pair whose source phrase it holds."""
        table, topics = self._table, tuple(document.encoded.topics.tolist())
        options: list[int] = []
        values: list[float] = []
        phrases = dict(self._source_phrases(document.encoded))
        # The decoder searches the options' numbers, which rise in the order of the source words.
        for node, ids in sorted(phrases.items(), key=lambda phrase: phrase[1]):
            source = tuple(self._source_words[word] for word in ids)
            options += table.option_numbers(node)
            for words, _ in table.translations(node):
                values += self._values(
                    PhrasePair(source, tuple(self._target_words[word] for word in words), topics)
                )
        given: dict[str, NDArray[np.generic]] = {
            "given.options": np.array(options, np.int64),
            "given.values": np.array(values, np.float32),
        }
        extra = replace(document.encoded.extra, given=self._extra_values(document, topics))
        return replace(document, encoded=replace(document.encoded, given=given, extra=extra))

    def _values(self, pair: PhrasePair) -> list[float]:
        return [checked_number(feature(pair), "value", name) for name, feature in self._features.items()]

    def _extra_values(self, document: SourceDocument, topics: tuple[float, ...]) -> NDArray[np.float32]:
        """A row for each option from outside the table, such as a recalled pair. A term or a copy has zeros."""
        extra, folded = document.encoded.extra, [word for line in document.lines for word in line.folded]
        rows = np.zeros((len(extra.records), len(self.names)), np.float32)
        for at in np.flatnonzero(extra.records["has_entry"]).tolist():
            record = extra.records[at]
            source = folded[record["start"] : int(record["start"]) + int(record["width"])]
            ids = extra.words[record["first_word"] :][: record["entry"]["length"]].tolist()
            rows[at] = self._values(
                PhrasePair(tuple(source), tuple(self._lexicon.target_words(document, ids)), topics)
            )
        return rows

    def _source_phrases(self, document: Document) -> Iterator[tuple[int, list[int]]]:
        """Each phrase's node in the table's trie, and its words."""
        words = document.tokens["word"].tolist()
        for start, stop in pairwise(document.sentence_offsets.tolist()):
            for begin in range(start, stop):
                node, end = words[begin], begin + 1
                while node is not None:
                    yield node, words[begin:end]
                    node = self._table.child(node, words[end]) if end < stop else None
                    end += 1


def checked_number(value: SupportsFloat, kind: str, name: str) -> float:
    try:
        number = math.nan if isinstance(value, str) else float(value)
    except (TypeError, ValueError, OverflowError, RuntimeError):  # the last is torch's, for several numbers
        number = math.nan
    if not abs(number) <= _LARGEST:
        raise InputError(f"The {kind} of {name!r} is {value!r}; give a number within ±{_LARGEST:,.0f}.")
    return number
