"""A small stand-in for a decoder, with exact n-best lists, on which weights can be tuned and tested.

A line is a row of slots, and a translation takes one phrase for each. The first feature is the word count.
The others are noisy, correlated hints, on different scales, of how many of a phrase's words are right.
"""

import numpy as np
from sacrebleu.metrics import BLEU

from topicbtg.tuning.nbest import NbestLists
from topicbtg.tuning.sequences import pack_sequences

OPTIONS = 5
LONGEST = 3
REFERENCE_PHRASE = 2


class SlotTask:
    """Tasks with the same `world` have features that mean the same; `seed` draws the text."""

    def __init__(self, lines, features, *, world=0, seed=0, slots=6, nbest=30):
        self.nbest = nbest
        random = np.random.default_rng([world, seed])
        shape = (lines, slots, OPTIONS)
        right_words = np.arange(1, slots * LONGEST + 1).reshape(slots, 1, LONGEST)
        lengths = random.integers(1, LONGEST + 1, shape)
        right = random.random((*shape, LONGEST)) < 0.25
        exact = random.random(shape[:2]) < 0.8
        lengths[exact, 0], right[exact, 0] = REFERENCE_PHRASE, True
        right[..., REFERENCE_PHRASE:] = False
        present = np.arange(LONGEST) < lengths[..., None]
        self.phrases = np.where(right, right_words, random.integers(100, 10_000, right.shape)) * present
        reference = right_words[..., :REFERENCE_PHRASE].ravel().astype(np.uint32)
        self.references = [[reference]] * lines

        laws = np.random.default_rng(world)
        hints = features - 1
        signal = laws.uniform(0, 0.5, hints) * (laws.random(hints) < 0.7)
        mixing = laws.normal(0.4, 0.5, (4, hints))
        quality = (right & present).sum(-1) - 0.5 * (~right & present).sum(-1)
        values = quality[..., None] * signal - lengths[..., None] * laws.uniform(0, 1, hints)
        values += random.normal(size=(*shape, 4)) @ mixing + random.normal(0, 0.7, (*shape, hints))
        self.features = np.concatenate([lengths[..., None], values * laws.lognormal(0, 0.7, hints)], axis=-1)

    def plant(self, weights):
        """Make the references what these weights translate to, so that they score 100."""
        best = self.decode(weights, 1)
        self.references = [[words] for words in np.split(best.words, best.word_offsets[1:-1])]

    def decode(self, weights, nbest=None):
        scores = self.features @ weights
        lines, slots, _ = scores.shape
        rows = np.arange(lines)[:, None]
        totals, choices = np.zeros((lines, 1)), np.zeros((lines, 1, 0), np.int8)
        for slot in range(slots):
            extended = (totals[:, :, None] + scores[:, slot, None, :]).reshape(lines, -1)
            kept = np.argsort(-extended, axis=1, kind="stable")[:, : nbest or self.nbest]
            totals = extended[rows, kept]
            choices = np.dstack([choices[rows, kept // OPTIONS], (kept % OPTIONS).astype(np.int8)])
        count = totals.shape[1]
        features = sum(self.features[rows, slot, choices[..., slot]] for slot in range(slots))
        padded = self.phrases[rows[..., None], np.arange(slots), choices].reshape(lines * count, -1)
        bleu = self._bleu([words[words > 0] for words in padded[::count]])
        return NbestLists(
            line_offsets=np.arange(lines + 1) * count,
            word_offsets=np.append(0, np.cumsum(np.count_nonzero(padded, axis=1))),
            words=padded[padded > 0].astype(np.uint32),
            features=features.reshape(lines * count, -1).astype(np.float32),
            bleu=bleu,
            score=bleu,
        )

    def bleu(self, weights):
        return self.decode(weights, 1).bleu

    def _bleu(self, translations):
        candidates = pack_sequences([[words] for words in translations])
        return bleu_of_sums(candidates.statistics(pack_sequences(self.references), "bleu").sum(axis=0))


def bleu_of_sums(sums):
    sums = sums.tolist()
    return BLEU.compute_bleu(sums[2:6], sums[6:], sums[0], sums[1], smooth_method="exp").score
