"""Counts the lines that a tuning or test set shares with the training text or with another set.

A system has in effect memorised such lines, so a score on them says nothing about new text. Lines are compared as
the model reads them, as folded tokens, so that case and spacing do not hide a copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.model_folder import ModelFolder
from topicbtg.models.store.disk_arrays import StoredRows
from topicbtg.models.store.part import Part
from topicbtg.scoring.set_files import TextSet

WORRYING_SHARE = 0.05
"""Short lines such as "Thank you." recur in any text. More shared lines than this suggest a mistake."""
_TOKENS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class Overlap:
    lines: int
    in_training: int
    """Lines whose source is a training line."""
    references_in_training: int
    """Lines with a reference that the language model was trained on."""
    in_tuning: int | None = None
    """Lines whose source is a tuning line; None for the tuning set itself."""

    @property
    def is_worrying(self) -> bool:
        return (
            max(self.in_training, self.references_in_training, self.in_tuning or 0)
            > WORRYING_SHARE * self.lines
        )

    def notice(self, name: str) -> str | None:
        counts = {
            "in the training text": self.in_training,
            "with a reference in the training text": self.references_in_training,
            "in the tuning set": self.in_tuning,
        }
        found = [f"{count:,} ({count / self.lines:.1%}) {where}" for where, count in counts.items() if count]
        if not found:
            return None
        warning = " Its scores are inflated: use lines that the model has not seen." * self.is_worrying
        return f"Overlap: of its {self.lines:,} lines, {name} has {', '.join(found)}.{warning}"


def count_overlap(
    folder: ModelFolder, text: TextSet, tuning: TextSet | None = None, pretokenized: bool = False
) -> Overlap:
    source_tokenizer, target_tokenizer = folder.tokenizers(pretokenized)
    source_vocabulary, target_vocabulary = folder.vocabularies()
    part, sources = folder.part("text"), _folded(text.source, source_tokenizer)
    references = _folded([line for reference in text.references for line in reference], target_tokenizer)
    is_known = _occur(references, target_vocabulary, part, ("target", "mono")).reshape(
        len(text.references), -1
    )
    in_tuning = None
    if tuning is not None:
        tuning_lines = set(_folded(tuning.source, source_tokenizer)) - {()}
        in_tuning = sum(line in tuning_lines for line in sources)
    in_training = _occur(sources, source_vocabulary, part, ("source",))
    return Overlap(len(sources), int(in_training.sum()), int(is_known.any(axis=0).sum()), in_tuning)


def _folded(lines: Sequence[str], tokenizer: Tokenizer) -> list[tuple[str, ...]]:
    return [tuple(tokenizer.fold(tokenizer.tokenize(line))) for line in lines]


def _occur(
    lines: Sequence[Sequence[str]], vocabulary: Vocabulary, text: Part, sides: Sequence[str]
) -> NDArray[np.bool_]:
    """Whether each line is a sentence of the stored text, which is read a piece at a time. A pack may have none."""
    words = vocabulary.encode(word for line in lines for word in line)
    wanted = _hashes(words, offsets_of([len(line) for line in lines]))
    found = np.zeros(len(lines), bool)
    for side in (side for side in sides if f"{side}_words.npy" in text.files):
        rows = StoredRows(text.stored(f"{side}_words"), text.stored(f"{side}_offsets"))
        for shard in rows.shards(_TOKENS_AT_ONCE):
            found |= np.isin(wanted, _hashes(*rows.read(shard)))
    return found


def _hashes(words: NDArray[np.uint32], offsets: NDArray[np.int64]) -> NDArray[np.uint64]:
    """A 64-bit hash of each sentence: the sum of a scrambled value for each word and its position."""
    positions = np.arange(len(words)) - np.repeat(offsets[:-1], np.diff(offsets))
    values = (positions.astype(np.uint64) + np.uint64(1)) << np.uint64(32) | words
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # those of SplitMix64
        values = (values ^ values >> np.uint64(30)) * np.uint64(multiplier)
    return np.diff(np.append(np.uint64(0), np.cumsum(values))[offsets])
