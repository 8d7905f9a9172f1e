"""What each feature measures, in words for someone who has not read the decoder."""

from topicbtg.decoder.systems import SYSTEMS

# in a few words: the features that it describes
_DESCRIBED = {
    "how usual the translation is": "direct direct_smoothed",
    "how well it translates back": "inverse inverse_smoothed",
    "word-for-word fit": "direct_lexical inverse_lexical",
    "fluency": "lm",
    "fit with the rest of the translation": "target_forward target_backward",
    "length": "words",
    "number of phrases": "phrases",
    "untranslated words": "copied",
    "word order": "reordering",
    "the phrase's usual place": "monotone_before swapped_before apart_before "
    "monotone_after swapped_after apart_after",
    "word order that the sentence calls for": "swap_odds swap_votes swaps_inside",
    "amount of reordering": "inversions swapped_pairs",
    "fit with the rest of the sentence": "context_choice",
    "closeness in meaning": "source_cosine target_cosine",
    "agreement with corrections": "learnt_words learnt_phrases learnt_rare learnt_bigrams whole_pairs "
    "new_words taught",
    "use of a corrected term": "changed_terms",
    "agreement with the newest correction": "newest",
    "agreement with a close match": "like_learnt like_training match_bigrams",
    "reuse of a repaired match": "repaired_words repairs",
    "phrases from outside the table": "unlisted",
}
_DESCRIPTIONS = {name: words for words, names in _DESCRIBED.items() for name in names.split()}


def described(feature: str) -> str:
    """A feature that the user has added keeps its own name."""
    return _DESCRIPTIONS.get(feature, feature)


def reads_topics(feature: str, system: str) -> bool:
    """Whether the feature's value depends on the document's topics."""
    parts = SYSTEMS[system]
    if feature == "reordering":
        return parts.reordering != "reordering"
    if feature in ("source_cosine", "target_cosine"):
        return parts.embeddings != "brae"
    return feature in ("context_choice", "swap_odds", "swap_votes", "swaps_inside")
