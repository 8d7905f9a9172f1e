"""What is left to translate of a line once some words of its translation have been typed."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.markup.words import Word
from topicbtg.decoder.document import EXTRA_OPTION, Document, ExtraOptions, Role
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.source_document import SourceDocument, TargetIds

_LONGEST_HEAD = 100
"""The search sees at most this many of the translated source words, and of the typed ones."""


def remainder(
    pipeline: Pipeline, document: SourceDocument, typed: list[str], covered: NDArray[np.bool_]
) -> tuple[SourceDocument, int, int]:
    """A document that starts with a head of covered words, whose one translation is the typed words.

    The uncovered words follow behind a wall. Also returns the head's length, and how many typed words it leaves out.
    """
    line, encoded = document.lines[0], document.encoded
    head = np.flatnonzero(covered)[-_LONGEST_HEAD:] if covered.any() else np.zeros(1, np.int64)
    tail, shown = np.flatnonzero(~covered), typed[-_LONGEST_HEAD:]
    order = np.concatenate([head, tail])
    tokens = encoded.tokens[order]
    tokens["is_fixed"][: len(head)], tokens["role"][: len(head)] = True, Role.PLAIN
    tokens["is_wall"][len(head) - 1] = True

    target_ids = TargetIds(pipeline.text.lexicon.target_vocabulary, document.new_words)
    prefix = np.zeros(1, EXTRA_OPTION)
    prefix["width"], prefix["entry"]["length"] = len(head), len(shown)
    words = np.array(list(map(target_ids, shown)), np.uint32)
    extra = _options_of_tail(encoded.extra, covered, len(head)).merged(
        ExtraOptions(prefix, words, np.zeros((1, 0), np.float32))
    )
    bigrams = encoded.bigrams.copy()
    bigrams["start"], bigrams["end"] = 0, len(order)
    # The head goes on into the first sentence that has words left.
    sentences = np.searchsorted(encoded.sentence_offsets, tail, "right")
    starts = len(head) + 1 + np.flatnonzero(np.diff(sentences))
    offsets = np.concatenate([[0], starts, [len(order)]]).astype(np.int64)
    left = Document(
        tokens, offsets, np.array([0, len(offsets) - 1]), encoded.topics, extra, bigrams, encoded.given
    )

    # The typed text has taken the place of whatever the head's words had to become.
    kept = [Word(word.text, word.start, word.end) for word in map(line.words.__getitem__, head.tolist())]
    line = replace(
        line,
        words=[*kept, *map(line.words.__getitem__, tail.tolist())],
        folded=[line.folded[at] for at in order.tolist()],
        accelerator=None,
        already_translated=len(head),
    )
    rest = replace(document, lines=[line], encoded=left, new_words=target_ids.new_words)
    return rest, len(head), len(typed) - len(shown)


def _options_of_tail(extra: ExtraOptions, covered: NDArray[np.bool_], head: int) -> ExtraOptions:
    """The options whose words are all uncovered, at their new places."""
    before = np.append(0, np.cumsum(covered))
    starts = extra.records["start"].astype(np.int64)
    is_kept = before[np.minimum(starts + extra.records["width"], len(covered))] == before[starts]
    records = extra.records[is_kept]
    records["start"] = (starts - before[starts] + head)[is_kept]
    return ExtraOptions(records, extra.words, extra.values[is_kept])
