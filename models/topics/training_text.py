"""Prepares LDA's training text from disk: picks the content words, and samples documents to fit in memory."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.stop_words import stop_list
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import Sentences, offsets_of
from topicbtg.models.store.disk_arrays import StoredArray

LONGEST_DOCUMENT = 250_000
"""A document with more tokens is cut into several, so that part of it can be sampled."""
_SHARD_TOKENS = 500_000
_STOP_WORD_DOCUMENT_SHARE = 0.5
_STOP_WORD_DOCUMENTS = 20
"""The fewest documents from which stop words are guessed. With fewer, a topical word may be in half of them."""


@dataclass(frozen=True)
class Draw:
    """A random order of the documents that have content words. A sample of any size is a prefix of this order."""

    documents: NDArray[np.int64]
    tokens: NDArray[np.int64]
    """The number of content tokens in each document, at least 1."""
    new_words: NDArray[np.int64]
    """How many distinct content words each document adds to those before it."""


class TopicText:
    """One language's documents, from one or more texts on disk, numbered consecutively."""

    def __init__(self, texts: Sequence[tuple[StoredArray, NDArray[np.int64]]]) -> None:
        """Take each text as its word ids, and the offsets in them at which its documents start."""
        self._texts = [(words, _with_long_ones_cut(offsets)) for words, offsets in texts]

    def __len__(self) -> int:
        return sum(len(offsets) - 1 for _, offsets in self._texts)

    def content_words(
        self, vocabulary: Vocabulary, language: str, minimum_count: int, own_list: Iterable[str] | None = None
    ) -> NDArray[np.bool_]:
        """Return a mask over the vocabulary of the words that may carry a topic.

        Such a word has a letter, occurs at least `minimum_count` times and is no stop word. For a language with no stop
        list, a word in over half of the documents counts as one. The user's `own_list` replaces the language's.
        """
        stop_words = stop_list(language) if own_list is None else frozenset(own_list)
        counts, spread = np.zeros((2, len(vocabulary)), np.int64)
        for words, owners in self._shards():
            np.add.at(counts, words, 1)
            if stop_words is None and len(self) >= _STOP_WORD_DOCUMENTS:
                np.add.at(spread, np.unique(owners << 32 | words) & 0xFFFFFFFF, 1)
        is_content: NDArray[np.bool_] = counts >= minimum_count
        is_content &= spread <= _STOP_WORD_DOCUMENT_SHARE * len(self)
        for word in np.flatnonzero(is_content).tolist():
            spelling = vocabulary.words[word]
            is_content[word] = spelling.lower() not in (stop_words or ()) and any(map(str.isalpha, spelling))
        return is_content

    def draw(self, is_content: NDArray[np.bool_], seed: int) -> Draw:
        """Shuffle the documents, and count what each would add to a sample."""
        order = np.random.default_rng(seed).permutation(len(self))
        turns = np.argsort(order)
        tokens, first_turn = np.zeros(len(self), np.int64), np.full(len(is_content), len(self))
        for words, owners in self._shards():
            kept = is_content[words]
            token_turns = turns[owners[kept]]
            np.add.at(tokens, token_turns, 1)
            np.minimum.at(first_turn, words[kept], token_turns)
        new_words = np.bincount(first_turn, minlength=len(self) + 1)[:-1]
        return Draw(order[tokens > 0], tokens[tokens > 0], new_words[tokens > 0])

    def sample(self, is_content: NDArray[np.bool_], draw: Draw, count: int) -> Sentences:
        """Return the content words of the first `count` documents of `draw`, one row for each document."""
        offsets = offsets_of(draw.tokens[:count])
        starts = np.full(len(self), -1)
        starts[draw.documents[:count]] = offsets[:-1]
        sample = np.empty(offsets[-1], np.uint32)
        for words, owners in self._shards():
            kept = is_content[words] & (starts[owners] >= 0)
            chosen = owners[kept]
            sample[starts[chosen] + np.arange(len(chosen)) - np.searchsorted(chosen, chosen)] = words[kept]
        return Sentences(sample, offsets)

    def _shards(self) -> Iterator[tuple[NDArray[np.uint32], NDArray[np.int64]]]:
        """Yield the text in shards of whole documents: the word ids, and each token's document number."""
        before = 0
        for words, offsets in self._texts:
            cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _SHARD_TOKENS))
            for first, past in pairwise(np.unique([*cuts, len(offsets) - 1]).tolist()):
                owners = np.repeat(before + np.arange(first, past), np.diff(offsets[first : past + 1]))
                yield words.read(offsets[first], offsets[past]), owners
            before += len(offsets) - 1


def _with_long_ones_cut(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    long = np.flatnonzero(np.diff(offsets) > LONGEST_DOCUMENT)
    cuts = [np.arange(offsets[number], offsets[number + 1], LONGEST_DOCUMENT) for number in long]
    return np.unique(np.concatenate([offsets, *cuts]))
