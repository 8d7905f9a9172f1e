"""Hands what the index has recalled to the decoder, in a document's own numbering."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.decoder.document import Role
from topicbtg.learning.index import (
    FREE,
    HAS_ITS_TRANSLATION,
    MAY_BE_COPIED,
    MUST_BE_COPIED,
    Recalled,
    RecallIndex,
)
from topicbtg.translation.source_document import SourceDocument, TargetIds
from topicbtg.translation.span_options import stand_in


def freedoms_of(document: SourceDocument) -> NDArray[np.uint8]:
    """For each token, what a recalled phrase may make of it."""
    tokens = document.encoded.tokens
    words = (word for line in document.lines for word in line.folded)
    is_copied = np.fromiter((not word.isalpha() and is_literal(word) for word in words), bool, len(tokens))
    is_protected = tokens["role"] == Role.PROTECTED
    freedoms = np.where(is_copied | is_protected | (tokens["role"] == Role.NUMBER), MUST_BE_COPIED, FREE)
    freedoms[(tokens["role"] == Role.NAME) & (freedoms == FREE)] = MAY_BE_COPIED
    freedoms[(tokens["is_fixed"] > 0) & ~is_protected] = HAS_ITS_TRANSLATION
    return freedoms.astype(np.uint8)


def term_stand_ins(document: SourceDocument, tokenizer: Tokenizer) -> dict[int, str]:
    """By token, the target word that a repair puts in the place of each term or converted amount.

    Two translations that start with the same word could not be told apart, so their line gets none.
    """
    found, first = dict[int, str](), 0
    for line in document.lines:
        outputs = {
            at: word.output for at, word in enumerate(line.words) if word.output not in (None, word.text)
        }
        own = {first + at: stand_in(line, at, tokenizer) for at in outputs}
        if len(set(own.values())) == len(set(outputs.values())):
            found |= own
        first += len(line.words)
    return found


def with_recalled(
    document: SourceDocument,
    recalled: Recalled,
    index: RecallIndex,
    vocabulary: Vocabulary,
    learnt_forms: Mapping[str, str],
    match_forms: Mapping[int, Mapping[str, str]],
) -> SourceDocument:
    """The forms say how words are written: in any learnt pair, and in the closest match of each line."""
    options, bigrams = recalled.options, recalled.bigrams
    target_ids = TargetIds(vocabulary, document.new_words)
    lines = document.lines[:]
    forms = _forms_by_line(document, recalled, index, learnt_forms) if learnt_forms else {}
    for number in forms.keys() | match_forms.keys():
        lines[number] = replace(lines[number], forms={**forms.get(number, {}), **match_forms.get(number, {})})
    for words in (options.words, bigrams["first"], bigrams["second"]):
        new = np.flatnonzero(words >= len(vocabulary))
        words[new] = list(map(target_ids, index.spellings(words[new].tolist(), recalled)))
    encoded = replace(document.encoded, extra=options, bigrams=bigrams)
    return replace(document, lines=lines, encoded=encoded, new_words=target_ids.new_words)


def _forms_by_line(
    document: SourceDocument, recalled: Recalled, index: RecallIndex, forms: Mapping[str, str]
) -> dict[int, dict[str, str]]:
    """For each line, the learnt forms of the words that it is offered."""
    encoded, records = document.encoded, recalled.options.records
    distinct, which = np.unique(recalled.options.words, return_inverse=True)
    spellings = index.spellings(distinct.tolist(), recalled)
    has_form = np.fromiter(map(forms.__contains__, spellings), bool, len(spellings))[which]
    starts = np.repeat(records["start"], records["entry"]["length"])[has_form]
    lines = np.searchsorted(encoded.sentence_offsets[encoded.line_offsets], starts, "right") - 1
    by_line: dict[int, dict[str, str]] = {}
    for line, word in set(zip(lines.tolist(), which[has_form].tolist(), strict=True)):
        by_line.setdefault(line, {})[spellings[word]] = forms[spellings[word]]
    return by_line
