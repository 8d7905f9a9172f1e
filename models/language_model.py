"""The target language model: a KenLM binary file, and how our word ids map to its own."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import Sentences
from topicbtg.data.errors import InputError
from topicbtg.data.vocabulary import Vocabulary
from topicbtg.models import _lm

BINARY_FILE = "model.kenlm"
HIGHEST_ORDER = 6

# KenLM gives these words a meaning, and ends a word at a control character.
_RESERVED = re.compile(r"^(?=\\*(?:<s>|</s>|<unk>|<UNK>)$)")
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(0x21)}


@dataclass(frozen=True)
class LanguageModelSettings:
    order: int = 5
    minimum_counts: tuple[int, ...] = (1, 1, 1, 2)
    """How often an n-gram of each order must occur to be kept. The last value serves the higher orders."""

    def minimum_count_by_order(self) -> list[int]:
        return [*self.minimum_counts, *[self.minimum_counts[-1]] * self.order][: self.order]


@dataclass(frozen=True)
class LanguageModelWords:
    """Both arrays go by our target word ids."""

    ids: NDArray[np.uint32]
    frequencies: NDArray[np.float32]
    """log10 of the word's share of the text: a better guess than Kneser-Ney's when its context is unknown."""


def spell(word: str) -> str:
    """How a token is written in a language model."""
    if word.isalnum():
        return word
    return _RESERVED.sub(r"\\", word.translate(_CONTROL_PICTURES))


def index_words(binary: Path, vocabulary: Vocabulary, text: Sentences) -> LanguageModelWords:
    model = _lm.BinaryModel(binary)
    ids = np.fromiter((model.index(spell(word)) for word in vocabulary.words), np.uint32)
    counts = np.bincount(text.words, minlength=len(vocabulary)) + 0.1
    return LanguageModelWords(ids, np.log10(counts / counts.sum()).astype(np.float32))


def import_model(path: Path, binary: Path) -> None:
    """Copies a user's KenLM binary file, or builds one from their ARPA file, which may be compressed."""
    from topicbtg.data.text_files import read_lines

    arpa = binary.with_suffix(".arpa")
    try:
        if _lm.is_binary(path):
            _lm.BinaryModel(path)
            shutil.copyfile(path, binary)
            return
        with arpa.open("w", encoding="utf-8") as plain:
            plain.writelines(line + "\n" for line in read_lines(path))
        _lm.build_binary(arpa, binary)
    except RuntimeError as error:
        raise InputError(
            f"{path} cannot be used as a language model: {kenlm_reason(error)} "
            f"Give an ARPA or KenLM binary file of order 2 to {HIGHEST_ORDER}."
        ) from None
    finally:
        arpa.unlink(missing_ok=True)


def kenlm_reason(error: Exception) -> str:
    """KenLM's message without its first line, which names a place in KenLM's source."""
    return " ".join(str(error).split("\n", 1)[-1].split())[:300].rstrip(".") + "."
