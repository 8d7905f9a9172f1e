"""Synthetic corpora of several times a real one's size, whose words and phrases go on growing as real ones do.

The first copy is the real text. Each further one keeps its documents, sentence lengths and word links, and changes
two things. Words that are linked one to one change places, pair by pair, with others in their document, which makes
new n-grams and phrase pairs that still translate each other. And some words, mostly rare ones, get a new spelling, as
many as Heaps' law predicts from the real text. The result measures cost; it says nothing about quality.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice, pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from numpy.typing import NDArray

from topicbtg.data.text.vocabulary import unpack_words
from topicbtg.data.text.word_ids import Sentences
from topicbtg.model_folder import PARTS
from topicbtg.models.alignment.aligned_text import AlignedText, Sample
from topicbtg.models.store.disk_arrays import StoredArray, StoredRows

SIDES = ("source", "target")
MOVED_SHARE = 0.5
"""The share of one-to-one links whose words are shuffled in a copy.

With this value, ten copies of a tenth of zh-en have about as many distinct n-grams as the whole.
"""
_ORDERS = (1, 2, 3, 5)

Copy = tuple[Sentences, Sentences]


def copies(real: Sample, sizes: list[int], moved_share: float, seed: int) -> Iterator[Copy]:
    """Yield the real text, and then altered copies of it for ever.

    A word's new spelling in copy c has the id `word + c * size`, where `size` is that of its vocabulary.
    """
    random, corpus = np.random.default_rng(seed), real.corpus
    sides = corpus.source, corpus.target
    yield sides

    ends = real.links.in_corpus(corpus)
    is_one_to_one = np.logical_and(*(np.bincount(end)[end] == 1 for end in ends))
    places = [end[is_one_to_one] for end in ends]
    documents = np.searchsorted(corpus.source.offsets[corpus.document_offsets], places[0], side="right")
    counts = [np.bincount(side.words, minlength=size) for side, size in zip(sides, sizes, strict=True)]
    exponents = [_heaps_exponent(side, corpus.document_offsets, random) for side in sides]
    number = 0
    while True:
        number += 1
        moved = np.flatnonzero(random.random(len(documents)) < moved_share)
        partners = moved[np.argsort(documents[moved] + random.random(len(moved)))]
        changed = []
        for side, place, count, exponent in zip(sides, places, counts, exponents, strict=True):
            words = side.words.copy()
            words[place[moved]] = side.words[place[partners]]
            new_words = round(np.count_nonzero(count) * ((number + 1) ** exponent - number**exponent))
            chances = np.where(count, 1 / np.maximum(count, 1), 0)
            ids = np.arange(len(count), dtype=np.uint32)
            ids[random.choice(ids, new_words, replace=False, p=chances / chances.sum())] += number * len(ids)
            changed.append(Sentences(ids[words], side.offsets))
        yield changed[0], changed[1]


def _heaps_exponent(
    text: Sentences, document_offsets: NDArray[np.int64], random: np.random.Generator
) -> float:
    """Estimate b in Heaps' law, vocabulary ~ tokens^b, by comparing a third of the documents with all of them."""
    lengths = np.diff(text.offsets[document_offsets])
    third = text.words[np.repeat(random.permutation(len(lengths)) % 3 == 0, lengths)]
    growth = np.count_nonzero(np.bincount(text.words)) / np.count_nonzero(np.bincount(third))
    return min(math.log(growth) / math.log(len(text.words) / len(third)), 1)


def write(
    real: Sample, vocabularies: list[list[str]], made: Iterator[Copy], folders: dict[int, Path]
) -> None:
    """Write a corpus of n copies into `folders[n]`. Each smaller corpus is a prefix of the larger ones."""
    links = _link_lines(real)
    document_lengths = np.diff(real.corpus.document_offsets).tolist()
    with ExitStack() as stack:
        files = {}
        for times, folder in folders.items():
            folder.mkdir(parents=True, exist_ok=True)
            names = (*SIDES, "docs", "links")
            files[times] = [stack.enter_context((folder / f"{name}.txt").open("wb")) for name in names]
        for number, copy in enumerate(islice(made, max(folders))):
            texts = [_lines(side, words, number) for side, words in zip(copy, vocabularies, strict=True)]
            docs = "".join(f"{number}-{at}\n" * length for at, length in enumerate(document_lengths))
            for times in filter(number.__lt__, folders):
                for file, contents in zip(files[times], (*texts, docs.encode(), links), strict=True):
                    file.write(contents)


def _lines(text: Sentences, words: list[str], copy: int) -> bytes:
    endings = (" ", f"_{copy} ", "\n", f"_{copy}\n")
    spellings = np.array([f"{word}{ending}".encode() for ending in endings for word in words], object)
    rows = text.words % len(words) + len(words) * (text.words >= len(words))
    rows[text.offsets[1:] - 1] += 2 * len(words)
    # bytes.join takes 80 bytes for each item.
    pieces = np.split(rows, range(100_000, len(rows), 100_000))
    return b"".join(b"".join(spellings[piece].tolist()) for piece in pieces)


def _link_lines(real: Sample) -> bytes:
    pairs, positions = real.links.pairs, range(int(real.links.pairs.max()) + 1)
    spellings = np.array([[f"{source}-{target}" for target in positions] for source in positions], object)
    links = spellings[pairs[:, 0], pairs[:, 1]].tolist()
    return "".join(" ".join(links[a:b]) + "\n" for a, b in pairwise(real.links.offsets.tolist())).encode()


def distinct_ngrams(made: list[Copy]) -> NDArray[np.int64]:
    """Count the distinct n-grams for each side and order. N-grams are told apart by a 64-bit hash."""
    counts = []
    for texts in zip(*made, strict=True):
        for order in _ORDERS:
            hashes = np.concatenate([_hashes(text, order) for text in texts])
            hashes.sort()
            counts.append(1 + np.count_nonzero(hashes[1:] != hashes[:-1]))
    return np.array(counts)


def _hashes(text: Sentences, order: int) -> NDArray[np.uint64]:
    hashes = np.zeros(len(text.words) - order + 1, np.uint64)
    for place in range(order):
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += text.words[place : place + len(hashes)]
    is_inside = np.ones(len(text.words), bool)
    for back in range(1, order):
        is_inside[text.offsets[1:] - back] = False
    return hashes[is_inside[: len(hashes)]]


def print_growth(
    text: AlignedText, sizes: list[int], times: list[int], moved_share: float, seed: int
) -> None:
    """Print how the number of distinct n-grams grows in real and in synthetic text.

    A fraction of the text is grown back to full size, where the real counts are known. Then the whole text is grown.
    """

    def row(name: str, counts: NDArray[np.int64], start: NDArray[np.int64]) -> None:
        print(f"| {name} |", " | ".join(f"{ratio:.2f}" for ratio in counts / start), "|", flush=True)

    def grown(real: Sample, count: int) -> NDArray[np.int64]:
        return distinct_ngrams(list(islice(copies(real, sizes, moved_share, seed), count)))

    print("| Growth in distinct |", " | ".join(f"{side} {n}-grams" for side in SIDES for n in _ORDERS), "|")
    print("|---" * (1 + len(SIDES) * len(_ORDERS)) + "|")
    whole = text.sample(np.arange(len(text)))
    real_counts = grown(whole, 1)
    for count in (count for count in times if count > 1):
        part = text.sample(text.choose_sentences(len(whole.corpus.source.words) // count, seed))
        start = grown(part, 1)
        row(f"Real, from 1/{count} to the whole", real_counts, start)
        row(f"Synthetic, from 1/{count} to {count} times that", grown(part, count), start)
        row(f"Synthetic, from the whole to {count} times that", grown(whole, count), real_counts)


def _part_array(model: Path, part: str, name: str) -> StoredArray:
    """Find a part's array without the manifest, so that a model whose later stages have not run will do."""
    found = [path.parent for path in (model / PARTS).glob(f"{part}-{'?' * 16}/part.json")]
    if len(found) != 1:
        raise typer.BadParameter(f"{model} has {len(found)} finished parts named {part}, and must have one.")
    return StoredArray(found[0] / f"{name}.npy")


def open_text(model: Path) -> tuple[AlignedText, list[list[str]]]:
    source, target = (
        StoredRows(*(_part_array(model, "text", f"{side}_{name}") for name in ("words", "offsets")))
        for side in SIDES
    )
    links = StoredRows(*(_part_array(model, "links", name) for name in ("pairs", "offsets")))
    text = AlignedText(source, target, links, _part_array(model, "text", "document_offsets"))
    return text, [unpack_words(_part_array(model, "text", f"{side}_vocabulary").read()) for side in SIDES]


def main(
    model: Annotated[Path, typer.Option(help="Gives the tokenised text and the word links.")],
    output: Annotated[
        Path | None, typer.Option(help="Gets a folder for each size: x1, x3 and so on.")
    ] = None,
    times: Annotated[list[int], typer.Option(min=1, help="A size. Repeat it for several.")] = [1, 3, 10],  # noqa: B006
    growth: Annotated[bool, typer.Option(help="Print how words and n-grams grow, beside real text.")] = False,
    moved_share: Annotated[float, typer.Option(min=0, max=1)] = MOVED_SHARE,
    seed: int = 1,
) -> None:
    if not output and not growth:
        raise typer.BadParameter("Give --output, --growth or both.")
    text, vocabularies = open_text(model)
    if len(text.document_offsets) <= 2 * max(times):
        raise typer.BadParameter(f"{model} has too few documents to show how its vocabulary grows.")
    sizes = list(map(len, vocabularies))
    if output:
        real = text.sample(np.arange(len(text)))
        folders = {count: output / f"x{count}" for count in times}
        write(real, vocabularies, copies(real, sizes, moved_share, seed), folders)
    if growth:
        print_growth(text, sizes, times, moved_share, seed)


if __name__ == "__main__":
    typer.run(main)
