"""Builds a KenLM binary file from a user's ARPA file, mending what other toolkits write and KenLM cannot use."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from topicbtg.data.files.lines import read_lines
from topicbtg.models.lm import _lm

_IMPOSSIBLE, _FLOOR = -1000, "-100"
"""A logarithm below the first, such as -inf, becomes the second: what KenLM gives <unk> in a model without it."""
_MISSING_CONTEXT = re.compile("context of every|context must appear")
"""KenLM's complaint, from its hash tables and from its trie."""
_SECTION = re.compile(r"\\(\d+)-grams:")

_Ngrams = dict[tuple[str, ...], tuple[float, float]]
"""The log probability and back-off weight of each n-gram."""


def build_from_arpa(path: Path, binary: Path) -> None:
    """Raises RuntimeError with KenLM's message if the file, which may be compressed, is not a usable model."""
    try:
        _build(map(_floored, read_lines(path)), binary)
    except RuntimeError as error:
        if not _MISSING_CONTEXT.search(str(error)):
            raise
        # Only this repair holds the model in Python's memory, so it waits until KenLM asks for it.
        try:
            order, ngrams = _parse(map(_floored, read_lines(path)))
            _add_contexts(ngrams)
        except (ValueError, LookupError):
            raise error from None
        _build(_arpa_lines(order, ngrams), binary)


def _build(lines: Iterable[str], binary: Path) -> None:
    arpa = binary.with_suffix(".arpa")
    try:
        with arpa.open("w", encoding="utf-8") as plain:
            plain.writelines(line + "\n" for line in lines)
        _lm.build_binary(arpa, binary)
    finally:
        arpa.unlink(missing_ok=True)


def _floored(line: str) -> str:
    """Raises impossible values to the floor, and trims the line's end, where KenLM allows no space.

    An n-gram's line holds its probability, its words and perhaps a back-off weight, between tabs.
    """
    cells = line.rstrip(" \t").split("\t")
    if len(cells) < 2:
        return cells[0]
    for at in (0, -1) if len(cells) > 2 else (0,):
        with suppress(ValueError):  # KenLM will name the line
            if float(cells[at]) < _IMPOSSIBLE:
                cells[at] = _FLOOR
    return "\t".join(cells)


def _parse(lines: Iterable[str]) -> tuple[int, _Ngrams]:
    order = 0
    ngrams: _Ngrams = {}
    for line in lines:
        if line == "\\end\\":
            return order, ngrams
        if section := _SECTION.fullmatch(line):
            order = int(section[1])
        elif order and line.strip():
            probability, *rest = re.findall(r"[^ \t]+", line)
            if len(rest) < order:
                raise ValueError(line)
            ngrams[tuple(rest[:order])] = float(probability), float(rest[order]) if rest[order:] else 0
    raise ValueError("the file is cut short")


def _add_contexts(ngrams: _Ngrams) -> None:
    """Puts back each pruned n-gram that a longer one starts with, at the probability that backing off gives it."""

    def probability(ngram: tuple[str, ...]) -> float:
        if ngram in ngrams or len(ngram) == 1:
            return ngrams[ngram][0]
        return ngrams.get(ngram[:-1], (0, 0))[1] + probability(ngram[1:])

    for ngram in list(ngrams):
        for length in range(2, len(ngram)):
            if ngram[:length] not in ngrams:
                ngrams[ngram[:length]] = probability(ngram[:length]), 0


def _arpa_lines(order: int, ngrams: _Ngrams) -> Iterator[str]:
    sections = {n: [ngram for ngram in ngrams if len(ngram) == n] for n in range(1, order + 1)}
    yield "\\data\\"
    yield from (f"ngram {n}={len(section)}" for n, section in sections.items())
    for n, section in sections.items():
        yield f"\n\\{n}-grams:"
        for ngram in section:
            probability, backoff = ngrams[ngram]
            yield f"{probability}\t{' '.join(ngram)}\t{backoff}"
    yield "\n\\end\\"
