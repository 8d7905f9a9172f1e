"""Scores word links against gold links by the alignment error rate (Och and Ney 2003)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

from topicbtg.data.errors import InputError
from topicbtg.data.files.lines import read_lines

Link = tuple[int, int, int]
"""A line, and positions in its source and its target. All count from 0."""

_GOLD_LINK = re.compile(r"([0-9]{1,9})([-pP?])([0-9]{1,9})")


@dataclass(frozen=True)
class AlignmentScores:
    error_rate: float
    precision: float
    recall: float


@dataclass(frozen=True)
class GoldLinks:
    lines: int
    sure: set[Link]
    possible: set[Link]
    """These include the sure ones."""
    first_position: int
    """0 or 1: what the file calls a line's first token."""

    @classmethod
    def read(cls, path: Path, sizes: Iterable[tuple[int, int]], encoding: str) -> Self:
        """Reads links such as `0-0 1p2`, for the text's first pairs. `sizes` gives each pair's tokens on both sides.

        Gold files count from 0 or from 1. One with no 0 in it, and with a link to a line's length, counts from 1.
        """
        texts = list(read_lines(path, encoding))
        lengths = list(islice(sizes, len(texts)))
        while len(texts) > len(lengths) and not texts[-1].strip():
            texts.pop()
        if len(texts) > len(lengths):
            raise InputError(
                f"{path} has {len(texts):,} lines, but the text has {len(lengths):,}. Give at most as many."
            )
        is_sure: dict[Link, bool] = {}
        for line, text in enumerate(texts):
            for word in text.split():
                if not (found := _GOLD_LINK.fullmatch(word)):
                    raise InputError(
                        f"{path}, line {line + 1}: {word[:40]!r} is not a link. Write sure links as `0-0` and "
                        "possible ones as `1p2`, source first."
                    )
                link = line, int(found[1]), int(found[3])
                is_sure[link] = is_sure.get(link, False) or found[2] == "-"
        if not any(is_sure.values()):
            raise InputError(f"{path} holds no sure link. Each line should look like `0-0 1-2 2p1`.")
        has_zero = any(not (i and j) for _, i, j in is_sure)
        first = int(
            not has_zero and any(i == lengths[line][0] or j == lengths[line][1] for line, i, j in is_sure)
        )
        for line, i, j in is_sure:
            if i - first >= lengths[line][0] or j - first >= lengths[line][1]:
                raise InputError(
                    f"{path}, line {line + 1}: the link {i}-{j} is outside a pair of {lengths[line][0]} and "
                    f"{lengths[line][1]} tokens. Put the source first, and align the tokens that the links refer to."
                )
        shifted = {(line, i - first, j - first): sure for (line, i, j), sure in is_sure.items()}
        return cls(len(texts), {link for link, sure in shifted.items() if sure}, set(shifted), first)

    def score(self, found: set[Link]) -> AlignmentScores:
        sure, possible = len(found & self.sure), len(found & self.possible)
        error_rate = 1 - (sure + possible) / (len(found) + len(self.sure))
        return AlignmentScores(error_rate, possible / (len(found) or 1), sure / len(self.sure))
