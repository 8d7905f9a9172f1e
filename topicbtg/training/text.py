"""The first stage of training: from the user's lines to arrays of word ids.

Every line is tokenised into scratch files. Only then is it known which pairs are usable and how frequent each
word is, so further passes copy the usable ones under their final ids.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance
from topicbtg.data.text.case_pairs import learn_case_pairs
from topicbtg.data.text.casing import usual_forms, with_nouns
from topicbtg.data.text.habits import Habits
from topicbtg.data.text.languages import CAPITALISING_NOUNS
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Numbering, pack_words
from topicbtg.data.text.windows import windows
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences, offsets_of
from topicbtg.models.store.disk_arrays import StoredRows, appending, appending_rows
from topicbtg.models.store.part import Part, save_arrays
from topicbtg.models.store.workspace import Workspace
from topicbtg.training.habits import accelerator_habits, learn_habits, without_accelerators
from topicbtg.training.raw_text import RawText, sorted_out
from topicbtg.training.tokenizing import Language, Tokens

PIECE = 1 << 18
"""How many tokens or lines are read at a time."""


def write_text(
    folder: Path,
    raw: RawText,
    tokenizers: tuple[Tokenizer, Tokenizer],
    max_length: int,
    window: int | None,
    workspace: Workspace,
    advance: Advance,
    more_words: tuple[list[str], list[str]],
    has_given_links: bool = False,
) -> dict[str, float]:
    """Writes the text part. `more_words` are those of a given phrase table, on each side."""

    def advance_lines(count: float) -> None:
        advance(count / lines)

    habits = Habits()
    if not tokenizers[0].pretokenized:
        # A user's own links and phrase pairs count the tokens that `tokenize` prints.
        accelerators = {} if has_given_links or any(more_words) else accelerator_habits(raw)
        raw = without_accelerators(raw) if accelerators else raw
        habits = Habits(learn_habits(raw, tokenizers).answers | accelerators)
    lines = sum(text.lines for text in (raw.source, raw.target, *raw.mono))
    sources, targets = Language(tokenizers[0], False), Language(tokenizers[1], not tokenizers[1].pretokenized)
    with workspace.folder() as scratch:
        source, target, mono = (
            language.tokenize(texts, scratch, workspace, advance_lines)
            for language, texts in ((sources, [raw.source]), (targets, [raw.target]), (targets, raw.mono))
        )
        sources.ids.encode(more_words[0])
        targets.ids.encode(more_words[1])
        pairs = _Pairs(source.lines, target.lines, max_length)
        counts, documents = _write_line_numbers(folder, pairs, raw.document_starts)
        _require_pairs(counts, max_length)
        if window:
            documents = np.fromiter(
                chain([0], (run.stop for run, _ in windows(counts["pairs"], window))), np.int64
            )

        _, _, source_tokens = _write_side(folder, "source", pairs, source.lines, sources.ids)
        words, new_ids, target_tokens = _write_side(folder, "target", pairs, target.lines, targets.ids)
        # A skipped pair's target side is still good text for the language model.
        mono_text = chain(
            (text for _, text in _pieces(mono.lines)), pairs.select(target.lines, too_long=True)
        )
        _write_sentences(folder, "mono", mono_text, new_ids)
        forms = usual_forms(targets.cases)
        if tokenizers[1].language in CAPITALISING_NOUNS:
            forms = with_nouns(targets.cases, forms)
        case_pairs = []
        if targets.learns_case:
            case_pairs = learn_case_pairs(lambda: _with_capitals(target, mono), list(targets.ids), forms)
        save_arrays(
            folder,
            {
                "cased_vocabulary": pack_words(forms.get(word, "") for word in words),
                "case_pairs": pack_words(case_pairs),
                "habits": pack_words(habits.lines()),
                "document_offsets": documents,
                "mono_document_word_offsets": _word_offsets(mono.lines, raw.mono_document_starts),
            },
        )
    sizes = {"documents": len(documents) - 1, "source_tokens": source_tokens, "target_tokens": target_tokens}
    return {"pairs": counts["pairs"], **sizes, **counts}


def load_corpus(text: Part) -> ParallelCorpus:
    return ParallelCorpus(
        load_sentences(text, "source"), load_sentences(text, "target"), text.array("document_offsets")
    )


def load_sentences(text: Part, name: str) -> Sentences:
    return Sentences(text.array(f"{name}_words"), text.array(f"{name}_offsets"))


@dataclass(frozen=True)
class _Pairs:
    source: StoredRows
    target: StoredRows
    max_length: int

    def sorted_out(self, lines: range) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        return sorted_out(self.source.lengths(lines), self.target.lengths(lines), self.max_length)

    def select(self, side: StoredRows, too_long: bool = False) -> Iterator[Sentences]:
        """One side of the usable pairs, or of those that are too long."""
        for lines, text in _pieces(side):
            chosen = self.sorted_out(lines)[too_long]
            yield Sentences(text.words[np.repeat(chosen, text.lengths)], offsets_of(text.lengths[chosen]))


def _write_line_numbers(
    folder: Path, pairs: _Pairs, document_starts: NDArray[np.int64]
) -> tuple[dict[str, int], NDArray[np.int64]]:
    """Writes the usable pairs' line numbers. Returns the counts of used and skipped pairs, and documents' offsets."""
    starts, skipped_long, total = [], 0, len(pairs.source)
    with appending(folder / "line_numbers.npy", np.int64) as numbers:
        for first in range(0, total, PIECE):
            usable, too_long = pairs.sorted_out(range(first, min(first + PIECE, total)))
            starts.append(numbers.length + _pick(offsets_of(usable)[:-1], first, document_starts))
            numbers.append(first + np.flatnonzero(usable))
            skipped_long += int(too_long.sum())
    used = numbers.length
    counts = {"pairs": used, "skipped_empty": total - used - skipped_long, "skipped_long": skipped_long}
    return counts, np.unique(np.concatenate([*starts, [used]]))


def _require_pairs(counts: dict[str, int], max_length: int) -> None:
    if not counts["pairs"]:
        empty, too_long = counts["skipped_empty"], counts["skipped_long"]
        raise InputError(
            f"No sentence pair can be used: of {empty + too_long} lines, {empty} have an empty side and "
            f"{too_long} have over {max_length} tokens on a side. Give one sentence a line"
            + (", or raise the limit with --set text.max_length=N." if too_long else ".")
        )


def _write_side(
    folder: Path, name: str, pairs: _Pairs, side: StoredRows, ids: Numbering
) -> tuple[Iterable[str], NDArray[np.uint32], int]:
    """Returns the vocabulary's words, the final id for each first one, and the number of tokens."""
    counts = np.zeros(len(ids), np.int64)
    for text in pairs.select(side):
        np.add.at(counts, text.words, 1)
    vocabulary, new_ids = ids.by_frequency(counts)
    save_arrays(folder, {f"{name}_vocabulary": pack_words(vocabulary.words)})
    _write_sentences(folder, name, pairs.select(side), new_ids)
    return vocabulary.words, new_ids, int(counts.sum())


def _write_sentences(
    folder: Path, name: str, pieces: Iterable[Sentences], new_ids: NDArray[np.uint32]
) -> None:
    """Writes sentences under their final ids, leaving out the empty ones."""
    with appending_rows(folder / f"{name}_words.npy", folder / f"{name}_offsets.npy", np.uint32) as rows:
        for text in pieces:
            rows.append(new_ids[text.words], offsets_of(text.lengths[text.lengths > 0]))


def _word_offsets(text: StoredRows, starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each document that has words starts, and where the last one ends."""
    ends = np.append(starts, len(text) if len(starts) else 0)
    pieces = enumerate(text.offsets.pieces(PIECE))
    return np.unique(np.concatenate([_pick(offsets, number * PIECE, ends) for number, offsets in pieces]))


def _with_capitals(*texts: Tokens) -> Iterator[tuple[Sentences, NDArray[np.bool_]]]:
    for tokens in texts:
        first = 0
        for _, text in _pieces(tokens.lines):
            yield text, tokens.has_capital.read(first, first + len(text.words))
            first += len(text.words)


def _pieces(rows: StoredRows) -> Iterator[tuple[range, Sentences]]:
    return ((lines, Sentences(*rows.read(lines))) for lines in rows.shards(PIECE))


def _pick(piece: NDArray[Any], first: int, places: NDArray[np.int64]) -> NDArray[Any]:
    """The values at those of some rising places that fall in a piece, which starts at place `first`."""
    start, stop = np.searchsorted(places, [first, first + len(piece)])
    return piece[places[start:stop] - first]
