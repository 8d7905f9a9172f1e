"""Rescores each line's candidates with the target network, which docs/target.md describes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.decoder.document import ExtraOptions
from topicbtg.decoder.search import Candidates
from topicbtg.decoder.systems import TARGET_WEIGHTS
from topicbtg.models.target import _target
from topicbtg.translation.source_document import Batch

_UNLINKED_SHARES, _WORD_CREDITS = (0.07, 0.14), (0.0, 1.0)
"""What each word adds to the features, by the share of target words that training linked to nothing. Such words are
hard to foresee, so without this the network would shorten the output of a loosely translated corpus."""
_SIGNS_OF_TEACHING = ("taught",)
"""An option with a value for one of these features is one that a correction or a memory insists on."""


class TargetRescorer:
    """Threads may share one."""

    features = tuple(TARGET_WEIGHTS)
    candidates = 30
    """With 50, BLEU rises by under 0.1 and translating takes a seventh longer."""

    def __init__(
        self, arrays: Mapping[str, NDArray[Any]], option_features: Sequence[str], unlinked_share: float
    ) -> None:
        """`option_features` name the first columns of the values that come with a document's extra options."""
        self._scorer = _target.Scorer(arrays)
        self._word_credit = float(np.interp(unlinked_share, _UNLINKED_SHARES, _WORD_CREDITS))
        self._learnt_columns = [at for at, name in enumerate(option_features) if name in _SIGNS_OF_TEACHING]

    def values(self, batch: Batch, found: Candidates) -> NDArray[np.float32]:
        encoded, lines = batch.document.encoded, batch.lines
        offsets = encoded.sentence_offsets[encoded.line_offsets[lines.start : lines.stop + 1]]
        tokens = encoded.tokens[offsets[0] : offsets[-1]]
        log_probabilities = self._scorer.values(
            encoded.topics,
            np.ascontiguousarray(tokens["word"]),
            np.ascontiguousarray(tokens["copy"]),
            offsets - offsets[0],
            found,
            self._learnt_options(encoded.extra, batch.tokens),
            encoded.extra.words,
        )
        return log_probabilities + self._word_credit * np.diff(found.word_offsets).astype(np.float32)[:, None]

    def _learnt_options(self, extra: ExtraOptions, tokens: range) -> NDArray[np.int64]:
        """A row for each option from a correction or a memory: its span in the tokens, and that of its words."""
        own = slice(*np.searchsorted(extra.records["start"], [tokens.start, tokens.stop]))
        columns = [column for column in self._learnt_columns if column < extra.values.shape[1]]
        is_learnt = extra.values[own, columns].any(axis=1)
        records = extra.records[own][is_learnt]
        starts, firsts = (
            records["start"].astype(np.int64) - tokens.start,
            records["first_word"].astype(np.int64),
        )
        return np.column_stack(
            [starts, starts + records["width"], firsts, firsts + records["entry"]["length"]]
        )
