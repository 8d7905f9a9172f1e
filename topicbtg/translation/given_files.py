"""Reads a user's own stop list, and their own topic shares for each document."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import document_starts, read_document_ids
from topicbtg.data.files.lines import read_lines
from topicbtg.data.text.tokenizer import Tokenizer

MOST_TOPICS = 1000
_DECIMAL_COMMAS = re.compile(r"(?:\S+ +)?\d+,\d+(?: +\d+(?:,\d+)?)+")
"""A row such as `0,25 0,75`, whose commas do not separate."""


def read_stop_words(path: Path, tokenizer: Tokenizer, encoding: str) -> tuple[str, ...]:
    """The folded words, sorted. Spaces, commas or lines separate them, and `#` or `|` starts a comment."""
    lines = (re.split(r"(?:^|\s)[#|]", line)[0] for line in read_lines(path, encoding))
    words = [word.strip('"') for line in lines for word in re.split(r"[\s,;]+", line)]
    return tuple(sorted({word.lower() for word in tokenizer.fold(list(filter(None, words)))}))


def document_names(docs: Path | None, encoding: str) -> list[str] | None:
    """The id of each document in a file of ids by line."""
    if docs is None:
        return None
    if docs.exists() and not docs.is_file():
        raise InputError(
            f"With --topic-shares, --docs {docs} is read twice, so it cannot be a pipe. Name a file."
        )
    ids = list(read_document_ids(docs, encoding))
    return [ids[start] for start in document_starts(ids)]


def read_topic_shares(
    path: Path, count: int, names: Sequence[str] | None, topics: int | None, encoding: str
) -> NDArray[np.float64]:
    """[documents, topics]: each row scaled to a sum of 1.

    The file has a row of numbers for each of `count` documents, in order. If the rows start with the documents'
    `names`, they may come in any order, and among others. `topics` is how many numbers a row must have, if known.
    """
    rows = list(dropwhile(lambda row: _is_heading(row[1]), _rows(path, encoding)))
    if not any(cells[0] for _, cells in rows):
        rows = [(number, cells[1:]) for number, cells in rows]
    if not rows:
        raise InputError(f"{path} holds no topic shares. Give a line of numbers for each document.")
    labels = [cells[0] for _, cells in rows]
    has_names = any(_number(label) is None for label in labels) or (
        len(rows[0][1]) == topics + 1
        if topics
        else bool(names) and len(rows[0][1]) > 2 and set(names or ()) <= set(labels)
    )
    width = topics or len(rows[0][1]) - has_names
    if not 2 <= width <= MOST_TOPICS:
        raise InputError(f"{path}, line {rows[0][0]}: give from 2 to {MOST_TOPICS} shares, not {width}.")
    shares = np.array([_shares(cells[has_names:], width, f"{path}, line {number}") for number, cells in rows])
    if has_names and names and labels != list(names):
        return shares[_places(path, labels, names)]
    if len(shares) != count:
        raise InputError(
            f"{path} has shares for {len(shares):,} documents, but the text has {count:,}. Give a line for each, "
            "and mark the documents with --docs."
        )
    return shares


def shares_by_document(path: Path, docs: Path | None, topics: int, encoding: str) -> list[list[float]]:
    """The shares of each document of a plain text, which without `docs` is one document."""
    names = document_names(docs, encoding)
    rows: list[list[float]] = read_topic_shares(
        path, 1 if names is None else len(names), names, topics, encoding
    ).tolist()
    return rows


def _rows(path: Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(map(str.strip, read_lines(path, encoding)), 1):
        separator = next((each for each in "\t;," if each in line), None)
        if separator is None or _DECIMAL_COMMAS.fullmatch(line):
            cells = line.split()
        else:
            # Only the first cell can be a name, which may hold spaces.
            first, *rest = next(csv.reader([line], delimiter=separator))
            cells = [first.strip(), *" ".join(rest).split()]
        if any(cells) and not line.startswith("#"):
            yield number, cells


def _is_heading(cells: list[str]) -> bool:
    """Whether the row is a title or a header. pandas titles its columns 0, 1, 2 and so on, after a cell for names."""
    is_numbered = (
        len(cells) > 3 and cells[1:] == list(map(str, range(len(cells) - 1))) and _number(cells[0]) is None
    )
    return is_numbered or sum(_number(cell) is not None for cell in cells) < 2


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def _shares(cells: list[str], width: int, place: str) -> NDArray[np.float64]:
    if len(cells) != width:
        raise InputError(f"{place}: there are {len(cells)} shares, but {width} topics. Give one for each.")
    values = np.array(list(map(_number, cells)), np.float64)
    for cell, value in zip(cells, values, strict=True):
        if not 0 <= value < 1e30:
            raise InputError(f"{place}: {cell[:40]!r} is not a share. Give a number of 0 or more.")
    if not values.any():
        raise InputError(f"{place}: every share is 0. For neutral topics, give all the same share.")
    shares: NDArray[np.float64] = values / values.sum()
    return shares


def _places(path: Path, labels: list[str], names: Sequence[str]) -> list[int]:
    places: dict[str, int] = {}
    for place, label in enumerate(labels):
        if places.setdefault(label, place) != place:
            raise InputError(f"{path} names the document {label!r} twice. Keep one line for it.")
    for name in names:
        if name not in places:
            raise InputError(f"{path} has no line for the document {name!r}. Give one for each id in --docs.")
    return [places[name] for name in names]
