"""Tells the model's two languages apart by their vocabularies."""

import math

from topicbtg import Translator
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary

_SAMPLE = 5000
"""Characters that are looked at."""


def detect(translator: Translator, text: str) -> tuple[str, float]:
    """The language in which the text's words are commoner, and the share of them that its vocabulary has.

    A text in a third language gets one of the two, with a small share.
    """
    lexicon, sample = translator._lexicon, text[:_SAMPLE]
    source = _familiarity(sample, lexicon.source_tokenizer, lexicon.source_vocabulary)
    target = _familiarity(sample, lexicon.target_tokenizer, lexicon.target_vocabulary)
    if target > source:
        return translator.target_language, target[1]
    return translator.source_language, source[1]


def _familiarity(text: str, tokenizer: Tokenizer, vocabulary: Vocabulary) -> tuple[float, float]:
    """How common the words are, from 0 to 1, and the share of them that is known."""
    words = [word for word in tokenizer.fold(tokenizer.tokenize(text)) if any(map(str.isalpha, word))]
    ranks = list(filter(None, map(vocabulary.ids.get, words)))
    commonness = sum(1 - math.log(rank, 10 * len(vocabulary)) for rank in ranks)
    return commonness / max(len(words), 1), len(ranks) / max(len(words), 1)
