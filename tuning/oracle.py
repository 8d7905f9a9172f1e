"""The oracle of n-best lists: the choice of one candidate a line that gives the corpus the best BLEU."""

from collections.abc import Sequence

import numpy as np

from topicbtg.tuning._kernels import score_rows
from topicbtg.tuning.metrics import ReferenceBleu
from topicbtg.tuning.sequences import pack_sequences


def oracle_choices(lists: Sequence[Sequence[str]], bleu: ReferenceBleu) -> list[int]:
    """The index of a candidate for each line.

    Corpus BLEU does not decompose by line, so the exact best is out of reach. Starting from each line's first
    candidate, this changes one line at a time for as long as that raises the score, which gives a lower bound.
    """
    candidates = pack_sequences(
        [[np.array(bleu.encode(text), np.uint32) for text in texts] for texts in lists]
    )
    rows = candidates.statistics(pack_sequences(bleu.reference_ids), bleu.name).astype(np.float64)
    by_line = np.split(rows, np.cumsum([len(texts) for texts in lists[:-1]], dtype=np.int64))
    choices = [0] * len(lists)
    total = np.sum([own[0] for own in by_line], axis=0)
    has_changed = True
    while has_changed:
        has_changed = False
        for line, own in enumerate(by_line):
            totals = total - own[choices[line]] + own
            scores = score_rows(totals, bleu.name)
            if scores.max() > scores[choices[line]]:
                choices[line], has_changed = int(scores.argmax()), True
                total = totals[choices[line]]
    return choices
