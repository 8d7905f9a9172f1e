"""Words and their ids. Id 0 stands for every unknown word; the others go by falling frequency."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text._word_list import WordList, WordNumbers

UNKNOWN = 0


def pack_words(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join([*words, ""]).encode(), np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        """`words[0]` is the empty string, which no token equals."""
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def ids(self) -> dict[str, int] | WordNumbers:
        if isinstance(self.words, WordList):
            return WordNumbers(self.words)
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def encode(self, words: Iterable[str]) -> NDArray[np.uint32]:
        if isinstance(self.ids, WordNumbers):
            return self.ids.encode(words)
        return np.fromiter(map(self.ids.get, words, repeat(UNKNOWN)), np.uint32)


class Numbering(dict[str, int]):
    """Gives each word the next free id when it is first asked for."""

    def __init__(self) -> None:
        super().__init__({"": UNKNOWN})

    def __missing__(self, word: str) -> int:
        self[word] = number = len(self)
        return number

    def encode(self, words: Iterable[str]) -> NDArray[np.uint32]:
        return np.fromiter(map(self.__getitem__, words), np.uint32)

    def by_frequency(self, counts: NDArray[np.int64]) -> tuple[Vocabulary, NDArray[np.uint32]]:
        """The vocabulary in the order of the ids' `counts`, and the new id for each old one."""
        order = np.append(UNKNOWN, 1 + np.argsort(-counts[1:], kind="stable"))
        words = list(self)
        return Vocabulary([words[old] for old in order.tolist()]), np.argsort(order).astype(np.uint32)
