"""Reads n-best lists in Moses's format, `line ||| text ||| name= values ... ||| score`, and weights for them."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.files.lines import name_of, read_lines
from topicbtg.data.text.word_ids import offsets_of

MOST_FEATURES = 1000
"""The optimisers hold every feature of every candidate, so they do not suit millions of sparse features."""
_MOST_LINES = 10_000_000
_LARGEST_VALUE = 1e15
_FORM = "`0 ||| the text ||| lm= -12.5 words= 2 ||| -3.1`"
_ESCAPED_BAR = re.compile("&((?:amp;)*)#124;")
_LABEL_END = re.compile(r"[=:](?=[-+.\d\s]|$)")


@dataclass(frozen=True)
class MosesLists:
    """Line i owns the candidates `line_offsets[i]:line_offsets[i + 1]`. A line that the file lacks has an empty one."""

    names: list[str]
    line_offsets: NDArray[np.int64]
    texts: list[str]
    features: NDArray[np.float32]
    """[candidates, names]. A feature that a candidate does not mention is 0."""
    totals: NDArray[np.float64]
    """The decoder's own scores, or NaN where there is none."""
    missing_lines: int

    def best_texts(self, weights: NDArray[np.float64]) -> list[str]:
        """For each line, the candidate with the highest weighted sum. The first of equals wins."""
        by_line = np.split(np.einsum("cf,f->c", self.features, weights), self.line_offsets[1:-1])
        return [
            self.texts[first + scores.argmax()]
            for first, scores in zip(self.line_offsets, by_line, strict=False)
        ]


def read_nbest(paths: Sequence[Path | None], encoding: str, line_count: int | None = None) -> MosesLists:
    """Pools the lists of these files. Without a `line_count`, the highest line number sets it."""
    columns: dict[str, int] = {}
    texts: list[str] = []
    lines, totals = array("q"), array("d")
    rows, places, values = array("i"), array("i"), array("f")
    for path in paths:
        for number, entry in enumerate(read_lines(path, encoding), 1):
            if not entry.strip():
                continue
            place = f"{name_of(path)}, line {number}"
            line, text, features, total = _fields(entry, place, line_count)
            for name, value in _named_values(features, place):
                rows.append(len(texts))
                places.append(columns.setdefault(name, len(columns)))
                values.append(value)
            if len(columns) > MOST_FEATURES:
                raise InputError(
                    f"{place}: the lists have over {MOST_FEATURES:,} features. Leave out the sparse ones."
                )
            lines.append(line)
            texts.append(text)
            totals.append(total)
    if not columns:
        raise InputError(f"{name_of(paths[0])} holds no candidate with features. A line should read {_FORM}.")

    missing = np.setdiff1d(np.arange(line_count or max(lines) + 1), lines)
    owners, texts = np.append(lines, missing), texts + [""] * len(missing)
    matrix = np.zeros((len(owners), len(columns)), np.float32)
    matrix[rows, places] = values
    order = np.argsort(owners, kind="stable")
    return MosesLists(
        list(columns),
        offsets_of(np.bincount(owners)),
        [texts[candidate] for candidate in order.tolist()],
        matrix[order],
        np.append(totals, [math.nan] * len(missing))[order],
        len(missing),
    )


def read_list_weights(path: Path) -> dict[str, float]:
    """Reads `name value` lines, as `tune` writes them, or the `name= values` lines of a moses.ini's weights."""
    weights: dict[str, float] = {}
    for number, line in enumerate(read_lines(path), 1):
        if line.lstrip().startswith(("#", "[")):
            continue
        place = f"{path}, line {number}"
        named = list(_named_values(line.partition(" #")[0], place))
        if line.strip() and not named:
            raise InputError(f"{place}: {line.strip()!r} is not a name and a number, such as `lm 0.5`.")
        for name, weight in named:
            if name in weights:
                raise InputError(f"{place}: {name} has a weight already. Keep one line for it.")
            weights[name] = weight
    return weights


def list_weights_text(weights: Mapping[str, float], note: str) -> str:
    return f"# {note}\n" + "".join(f"{name}= {weight!r}\n" for name, weight in weights.items())


def _fields(entry: str, place: str, line_count: int | None) -> tuple[int, str, str, float]:
    fields = [field.strip() for field in entry.split("|||")]
    if len(fields) < 3 or not re.fullmatch(r"[0-9]{1,18}", fields[0]):
        raise InputError(f"{place}: {entry[:60]!r} is not in Moses's n-best format, such as {_FORM}.")
    line = int(fields[0])
    if line >= (line_count or _MOST_LINES):
        limit = (
            f"the references have {line_count:,} lines" if line_count else f"at most {_MOST_LINES:,} are read"
        )
        raise InputError(f"{place}: this candidate is for line {line}, but {limit}. Number the lines from 0.")
    try:
        total = float(fields[3]) if len(fields) > 3 and fields[3] else math.nan
    except ValueError:
        raise InputError(
            f"{place}: the fourth field, {fields[3][:40]!r}, is not a score. Add features to the third field, "
            "and write a bar in the text as &#124;."
        ) from None
    return (
        line,
        _ESCAPED_BAR.sub(lambda found: f"&{found[1][4:]}#124;" if found[1] else "|", fields[1]),
        fields[2],
        total,
    )


def _named_values(text: str, place: str) -> Iterator[tuple[str, float]]:
    """Reads `name= 1 2`, `name: 1 2`, `name=1` and bare numbers. A name's second value is `name_2`, and so on."""
    label, counts = "feature", Counter[str]()
    stray = None  # a word that is no number, and so must be a name with a number after it
    for word in _LABEL_END.sub("= ", text).split():
        try:
            value, stray = float(word), None
        except ValueError:
            if stray and word != "=":
                break
            label, stray = word.removesuffix("=") or label, None if word.endswith("=") else word
            continue
        if not abs(value) <= _LARGEST_VALUE:
            raise InputError(f"{place}: {label} is {word}. Give a finite number below {_LARGEST_VALUE:g}.")
        counts[label] += 1
        yield (label if counts[label] == 1 else f"{label}_{counts[label]}"), value
    if stray:
        raise InputError(
            f"{place}: {stray[:40]!r} is neither a number nor a name with a number, such as `lm= 0.5`."
        )
