"""Reads the decoder's flat arrays as trees and as ranked candidates."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from topicbtg.decoder.search import PhraseOptions
from topicbtg.translation.details import Candidate, Node, Phrase


def build_trees(
    phrases: Sequence[Phrase], begins: Sequence[int], opened: Sequence[int]
) -> list[Node | Phrase]:
    """Rebuilds each sentence's BTG tree from its phrases, which come in target order.

    For each phrase, `begins` has its place in the source and `opened` the number of merges that begin with it.
    """
    trees = []
    # For each open merge, its first half once that is known.
    waiting: list[tuple[Node | Phrase, int] | None] = []
    for phrase, begin, count in zip(phrases, begins, opened, strict=True):
        waiting += [None] * count
        tree: Node | Phrase = phrase
        while waiting and (half := waiting[-1]):
            waiting.pop()
            first, first_begin = half
            if begin < first_begin:
                tree = Node(True, (tree, first))
            else:
                run = first.children if isinstance(first, Node) and not first.inverted else (first,)
                tree, begin = Node(False, (*run, tree)), first_begin
        if waiting:
            waiting[-1] = tree, begin
        else:
            trees.append(tree)
    return trees


@dataclass(frozen=True)
class Ranking:
    options: PhraseOptions
    weights: Mapping[str, float]
    limit: int | None = None

    def candidates(self, group: int, write: Callable[[list[int]], str], chosen: str = "") -> list[Candidate]:
        """The best translations of one source phrase, without repeats and without the `chosen` text."""
        options = self.options
        first, last = options.group_offsets[group : group + 2].tolist()
        values = options.features[first:last]
        scores = (values * np.array(list(self.weights.values()))).sum(axis=1)
        by_text: dict[str, Candidate] = {}
        for row in np.argsort(-scores, kind="stable").tolist():
            start, end = options.word_offsets[first + row : first + row + 2]
            text = write(options.words[start:end].tolist())
            if text.lower() != chosen.lower() and text not in by_text:
                features = dict(zip(self.weights, values[row].tolist(), strict=True))
                by_text[text] = Candidate(text, float(scores[row]), features)
                if len(by_text) == self.limit:
                    break
        return list(by_text.values())
