"""Every BTG derivation of a tiny sentence, each scored from scratch by the features' definitions."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from support.context_oracle import ContextOracle
from support.kenlm_module import kenlm
from support.table_reader import read_table
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.models.lm.language_model import BINARY_FILE, spell
from topicbtg.models.phrases.table import COSTS_PER_NAT
from topicbtg.models.reordering.model import ReorderingModel
from topicbtg.models.tbrae._scorer import Scorer
from topicbtg.models.tbrae.parameters import TbraeParameters

_COSTS = ("direct", "inverse", "direct_lexical", "inverse_lexical", "direct_smoothed", "inverse_smoothed")
_ORIENTATIONS = ("monotone", "swapped", "apart")


@dataclass(frozen=True, eq=False)
class Leaf:
    begin: int
    end: int
    words: tuple
    option: object


@dataclass(frozen=True)
class Block:
    begin: int
    end: int
    leaves: tuple
    """In target order."""
    merges: tuple = ()
    """(left block, right block, whether inverted, whether the left block is a prefix)"""


class Oracle:
    def __init__(self, folder, system_name, lexicon):
        system = SYSTEMS[system_name]
        self.table = read_table(folder.phrase_table())
        self.lm = kenlm.Model(str(folder.part("lm").path(BINARY_FILE)))
        self.maxent = folder.part(system.reordering).load(ReorderingModel)
        self.is_rare = folder.part(system.reordering).arrays().get("is_rare")
        self.scorer = system.embeddings and Scorer(
            TbraeParameters.from_arrays(folder.part(system.embeddings).arrays())
        )
        self.context = folder.part("context").arrays() if "context" in system.parts else None
        self.lexicon = lexicon

    def translations(self, document, span_limit=0):
        """(words, feature values) for each derivation of the document's first line."""
        tokens = document.encoded.tokens[: len(document.lines[0].words)]
        topics = document.encoded.topics
        context = self.context and ContextOracle(self.context, tokens["word"], topics)
        leaf_values = cache(lambda leaf: self._leaf_values(leaf, tokens, topics, context))
        swap_values = cache(lambda *span: context.inversion_values(*span) if context else {})
        for whole in self._derivations(tokens, span_limit):
            words = self.lexicon.target_words(
                document, [word for leaf in whole.leaves for word in leaf.words]
            )
            values = Counter(lm=self.lm.score(" ".join(map(spell, words))))
            for leaf in whole.leaves:
                values.update(leaf_values(leaf))
            _add_orientation(values, whole.leaves[0], "before", "monotone", whole.leaves[0].begin == 0)
            _add_orientation(values, whole.leaves[-1], "after", "monotone", whole.leaves[-1].end == whole.end)
            for left, right, inverted, is_prefix in whole.merges:
                odds = self._log_odds(left, right, is_prefix, tokens, topics)
                values["reordering"] -= math.log1p(math.exp(-odds if inverted else odds))
                if inverted:
                    values["inversions"] += 1
                    values["swapped_pairs"] += (left.end - left.begin) * (right.end - right.begin)
                    values.update(swap_values(left.begin, left.end, right.end))
                    _add_orientation(
                        values, right.leaves[-1], "after", "swapped", right.leaves[-1].begin == right.begin
                    )
                    _add_orientation(
                        values, left.leaves[0], "before", "swapped", left.leaves[0].end == left.end
                    )
                else:
                    _add_orientation(
                        values, left.leaves[-1], "after", "monotone", left.leaves[-1].end == left.end
                    )
                    _add_orientation(
                        values, right.leaves[0], "before", "monotone", right.leaves[0].begin == right.begin
                    )
            yield tuple(words), values

    def _derivations(self, tokens, span_limit):
        @cache
        def blocks(begin, end):
            options = self.table.get(tuple(tokens["word"][begin:end].tolist()), [])
            if not options and end - begin == 1:
                options = [((int(tokens["copy"][begin]),), None)]
            found = [Block(begin, end, (Leaf(begin, end, *option),)) for option in options]
            for split in range(begin + 1, end):
                for left, right, inverted in product(blocks(begin, split), blocks(split, end), (False, True)):
                    found.append(_merged(left, right, inverted, False))
            return found

        def prefixes(end):
            for split in range(max(end - span_limit, 0), end):
                if split == 0:
                    yield from blocks(0, end)
                else:
                    yield from (
                        _merged(*pair, False, True) for pair in product(prefixes(split), blocks(split, end))
                    )

        return prefixes(len(tokens)) if span_limit else blocks(0, len(tokens))

    def _leaf_values(self, leaf, tokens, topics, context):
        values = {"words": len(leaf.words), "phrases": 1, "copied": int(leaf.option is None)}
        if leaf.option is not None:
            values |= dict(zip(_COSTS, -(leaf.option["costs"] / COSTS_PER_NAT), strict=True))
            if context:
                values |= context.phrase_values(leaf.begin, leaf.end, leaf.words)
            if self.scorer:
                source = self.scorer.source_halves(
                    tokens["word"].copy(), [leaf.begin], [leaf.end - leaf.begin]
                )
                target = self.scorer.target_halves(np.array(leaf.words, np.uint32), [0], [len(leaf.words)])
                cosines = self.scorer.cosines(source, target, topics)[0]
                values["source_cosine"], values["target_cosine"] = map(float, cosines)
        return values

    def _log_odds(self, left, right, is_prefix, tokens, topics):
        model, topic = self.maxent, topics.argmax()
        has_topic = len(model.document_topics) and topics.max() > topics.min()
        odds = float(model.bias[0]) + (model.document_topics[topic] if has_topic else 0)
        for role, (block, edge) in enumerate(product((left, right), (0, -1))):
            span = tokens[block.begin : block.end]
            if len(model.word_topics):
                *of_topics, of_none = model.word_topics[:, role]
                content = [
                    of_topics[each] if each < len(topics) else np.mean(of_topics)
                    for word, each in zip(span["word"], span["topic"], strict=True)
                    if each < len(topics) or self.is_rare[word]
                ]
                odds += content[edge] if content else of_none
            if role == 0 and is_prefix:
                continue
            source, target = span["word"][edge], block.leaves[edge].words[edge]
            odds += model.source_words[source, role]
            odds += model.target_words[target, role] if target < len(model.target_words) else 0
            if has_topic and len(model.words_in_topics) and source < model.words_in_topics.shape[1]:
                odds += model.words_in_topics[topic, source, role]
        return float(odds)


def _merged(left, right, inverted, is_prefix):
    leaves = right.leaves + left.leaves if inverted else left.leaves + right.leaves
    return Block(
        left.begin, right.end, leaves, (*left.merges, *right.merges, (left, right, inverted, is_prefix))
    )


def _add_orientation(values, leaf, side, if_touching, touches):
    if leaf.option is not None:
        name = if_touching if touches else "apart"
        values[f"{name}_{side}"] -= (
            leaf.option["orientation"][int(side == "after"), _ORIENTATIONS.index(name)] / 16
        )
