"""Which source words the typed start of a translation has translated.

A logistic model weighs, for each word, its links to the typed words, those of its neighbours, and how early the
model's own translation puts it. A translator's wording is often too free for links alone.
"""

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.negations import negations_of
from topicbtg.data.text.stop_words import stop_list
from topicbtg.decoder.document import Role
from topicbtg.translation.source_document import SourceDocument
from topicbtg.translation.text_steps import TextSteps

COEFFICIENTS = {
    "bias": -3.85,
    "direct": 4.99,
    "inverse": 1.61,
    "translation": -1.46,
    "content": -0.59,
    "content_translation": 1.32,
    "early": 1.39,
    "linked_before": 0.79,
    "linked_after": 1.17,
    "linked_later": 0.63,
    "next_linked": 1.60,
    "last_linked": 0.75,
    "spare": 0.26,
}
"""Fitted by benchmarks/default_weights.py. `coverage_evidence` defines each."""
_KNOWN_TRANSLATION = 0.05
_FREE_WORDS = 7
"""A translator leaves out about one content word for this many that they type."""
_REACH = 4


def covered_words(
    text: TextSteps, document: SourceDocument, typed: list[str], places: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """For each word of a one-line document, whether the folded `typed` words translate it.

    `places` says after how many words of the model's own translation each word's translation stands.
    """
    if (found := coverage_evidence(text, document, typed, places)) is None:
        return places < len(typed)
    rows, is_untranslated, spare = found
    odds = (rows * list(COEFFICIENTS.values())).sum(axis=1)
    covered: NDArray[np.bool_] = odds > 0
    # A content word with no known translation among the typed words needs a spare one, or it would be lost.
    doubtful = np.flatnonzero(covered & is_untranslated)
    covered[doubtful[np.argsort(-odds[doubtful], kind="stable")[spare + len(typed) // _FREE_WORDS :]]] = False
    # German has typed "kann" for "cannot" long before its "nicht".
    if not any(negations_of(text.lexicon.target_tokenizer.language).find(typed)):
        covered &= document.encoded.tokens["role"] != Role.NEGATION
    return covered


def coverage_evidence(
    text: TextSteps, document: SourceDocument, typed: list[str], places: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.bool_], int] | None:
    """Returns [source words, coefficients], or None if the line is too long to align.

    Also returns which content words have no known translation among the typed words, and how many typed content
    words are spare, being no known translation of anything.
    """
    line, lexicon = document.lines[0], text.lexicon
    fold = lexicon.target_tokenizer.fold
    # A term or a converted number is best recognised by what it must become.
    spellings = [
        folded if word.output is None else "".join(fold(word.output.split()[-1:])) or folded
        for word, folded in zip(line.words, line.folded, strict=True)
    ]
    if (aligned := text.aligner.align_start(spellings, typed)) is None:
        return None
    probabilities, direct, inverse = aligned.astype(np.float64)
    content = _is_content(spellings, lexicon.source_tokenizer.language)
    translation = np.sqrt((probabilities * np.maximum(direct, inverse)).max(axis=1).clip(0, 1))
    linked = np.minimum((direct.sum(axis=1) + inverse.sum(axis=1)) / 2, 1)
    is_spare = _is_content(typed, lexicon.target_tokenizer.language) & (
        probabilities.max(axis=0) < _KNOWN_TRANSLATION
    )
    # Neighbours are taken in the order of the model's own translation, which the typed words are likely to follow.
    order = np.argsort(places, kind="stable")
    rank, sums = np.argsort(order), np.append(0, np.cumsum(linked[order]))
    padded = np.concatenate([[1], linked, [0]])
    columns = [
        np.ones(len(linked)),
        direct.sum(axis=1).clip(0, 1),
        inverse.sum(axis=1).clip(0, 1),
        translation,
        content,
        content * translation,
        np.tanh((len(typed) - places) / (2 + 0.2 * len(typed))),
        (sums[rank] - sums[np.maximum(rank - _REACH, 0)] + np.maximum(_REACH - rank, 0)) / _REACH,
        (sums[np.minimum(rank + 1 + _REACH, len(linked))] - sums[rank + 1]) / _REACH,
        np.log1p(np.cumsum(linked[::-1])[::-1] - linked + 1e-6),
        padded[2:],
        padded[:-2],
        content * (1 - translation) * np.log1p(is_spare.sum()),
    ]
    is_untranslated = content & (probabilities.max(axis=1) < _KNOWN_TRANSLATION)
    return np.column_stack(columns), is_untranslated, int(is_spare.sum())


def _is_content(words: list[str], language: str) -> NDArray[np.bool_]:
    function_words = stop_list(language) or ()
    return np.array([word not in function_words and any(map(str.isalnum, word)) for word in words])
