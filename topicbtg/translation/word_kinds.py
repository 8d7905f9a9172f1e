"""Sorts a model's words into kinds, so that the decoder can judge whether a phrase pair keeps the meaning."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.negations import negations_of
from topicbtg.data.text.paired_marks import APOSTROPHES, BRACKETS, QUOTES
from topicbtg.data.text.stop_words import stop_list
from topicbtg.data.text.vocabulary import UNKNOWN, Vocabulary
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.lexicon import Lexicon

# These mirror csrc/decoder/meaning/words.hh.
_QUOTE, _APOSTROPHE, _FIRST_BRACKET = 1, 2, 3
_FUNCTION_WORD, _NEGATION_WORD, _CAPITALISED = 16, 32, 64

_FIRST_WARY_VERSION = 3
_COMMON_WORDS = 1000
"""Punctuation beyond ASCII is looked for among this many."""
_SHORT_WORD = 3
_UNLISTED_FUNCTION_WORDS = 100
"""In a language without a stop list, the short words among this many of the commonest are its function words."""


def meaning_arrays(folder: ModelFolder, lexicon: Lexicon) -> dict[str, NDArray[Any]]:
    """What csrc/decoder/meaning/ reads, by name."""
    arrays: dict[str, NDArray[Any]] = {}
    for side, words, vocabulary, language in (
        ("source", lexicon.source_list, lexicon.source_vocabulary, lexicon.source_tokenizer.language),
        ("target", lexicon.target_list, lexicon.target_vocabulary, lexicon.target_tokenizer.language),
    ):
        arrays[f"{side}_text"], arrays[f"{side}_ends"] = words.stored, words.ends
        arrays[f"{side}_kinds"] = _kinds(vocabulary, language)
    # A word whose usual form is not its folded one has a line of its own there.
    form_lengths = np.diff(lexicon.usual_forms.ends, prepend=-1)
    arrays["target_kinds"][form_lengths > 1] |= _CAPITALISED

    target, negations = lexicon.target_vocabulary, negations_of(lexicon.target_tokenizer.language)
    pairs = [
        target.encode(pair) for pair in sorted(negations.pairs) if all(map(target.ids.__contains__, pair))
    ]
    arrays["negation_pairs"] = np.array(pairs, np.uint32).reshape(-1)
    singles = [ids for ids in (target.encode([word]) for word in sorted(negations.words)) if ids.all()]
    usual = target.encode(negations.usual)
    arrays["usual_negation"] = usual if usual.all() else min(singles, key=min, default=usual[:0])
    # A model of release 0.1.0 still uses pairs that may drop or add a content word, so that its output stays.
    arrays["avoids_doubtful"] = np.array([folder.tokenizer_version >= _FIRST_WARY_VERSION], np.uint8)
    return {f"meaning.{name}": array for name, array in arrays.items()}


def _kinds(vocabulary: Vocabulary, language: str) -> NDArray[np.uint8]:
    kinds = np.zeros(len(vocabulary), np.uint8)
    kinds[vocabulary.encode(QUOTES)], kinds[vocabulary.encode(APOSTROPHES)] = _QUOTE, _APOSTROPHE
    for mark, forms in enumerate(BRACKETS, _FIRST_BRACKET):
        kinds[vocabulary.encode(forms)] = mark
    common = vocabulary.words[:_COMMON_WORDS]
    function_words = stop_list(language) or [
        word for word in common[:_UNLISTED_FUNCTION_WORDS] if len(word) <= _SHORT_WORD
    ]
    signs = [word for word in common if not word[:1].isalnum()]
    kinds[vocabulary.encode([*function_words, *signs])] |= _FUNCTION_WORD
    kinds[vocabulary.encode(negations_of(language).words)] |= _NEGATION_WORD
    kinds[UNKNOWN] = _FUNCTION_WORD
    return kinds
