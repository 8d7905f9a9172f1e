"""Finds the best derivation of a given translation, under all of a system's features.

`forced.py` is something else: training's quick search through an unpruned table, before those features exist.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.document import Document
from topicbtg.decoder.search import Candidates, Decoder

_Piece = tuple[Candidates, int]
"""A sentence's derivations, and the index of one."""


@dataclass(frozen=True)
class ForcedLine:
    best: Candidates | None
    """One line with one candidate, unless no derivation gives the reference."""
    source_matched: NDArray[np.bool_]
    reference_matched: NDArray[np.bool_]
    """For each word, whether it is in a phrase pair that both the line and the reference hold."""


def force_line(decoder: Decoder, document: Document, line: int, reference: NDArray[np.uint32]) -> ForcedLine:
    """Finds the best derivation of the reference from one line, which must have words.

    The line's sentences may divide the reference among them in any way, in order.
    The `decoder` decides which phrase options there are, so it should prune none. Raises `OverflowError` if the
    reference has too many derivations to search.
    """
    sentences = range(*document.line_offsets[line : line + 2])
    # By how many words of the reference the sentences so far have spelled: the best score, and how it was reached.
    paths: dict[int, tuple[float, list[_Piece]]] = {0: (0.0, [])}
    source_matched, reference_matched = [], np.zeros(len(reference), np.bool_)
    for sentence in sentences:
        forced = decoder.force(document, sentence, reference, np.array(list(paths), np.uint32))
        source_matched.append(forced.source_matched)
        reference_matched |= forced.reference_matched
        longer: dict[int, tuple[float, list[_Piece]]] = {}
        for index, (first, last) in enumerate(forced.spans.tolist()):
            score, pieces = paths[first]
            score += float(forced.found.scores[index])
            if last not in longer or score > longer[last][0]:
                longer[last] = score, [*pieces, (forced.found, index)]
        paths = longer
    best = None
    if len(reference) in paths:
        starts = document.sentence_offsets[sentences] - document.sentence_offsets[sentences.start]
        best = _joined(paths[len(reference)][1], starts.tolist(), reference)
    return ForcedLine(best, np.concatenate(source_matched), reference_matched)


def _joined(pieces: list[_Piece], starts: list[int], words: NDArray[np.uint32]) -> Candidates:
    rows = []
    for (found, index), start in zip(pieces, starts, strict=True):
        rows.append(found.leaves[found.leaf_offsets[index] : found.leaf_offsets[index + 1]].copy())
        rows[-1][:, :2] += np.uint32(start)  # a leaf's span counts from the start of its line
    leaves = np.concatenate(rows)
    return Candidates(
        np.array([0, 1]),
        np.array([0, len(words)]),
        words,
        np.sum([found.scores[index : index + 1] for found, index in pieces], axis=0),
        np.sum([found.features[index : index + 1] for found, index in pieces], axis=0),
        np.array([0, len(leaves)]),
        leaves,
    )
