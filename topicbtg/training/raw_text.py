"""The user's training files, checked and measured before any stage starts."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import document_starts, starts_or_blocks
from topicbtg.data.files.line_blocks import LineBlocks, lines_of
from topicbtg.data.files.spool import Spool
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import is_plain
from topicbtg.data.formats.parallel_rows import Row, read_rows
from topicbtg.data.formats.plain import files_under
from topicbtg.data.formats.units import one_line
from topicbtg.data.progress import Reporter
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.windows import require_window


@dataclass(frozen=True)
class TextSize:
    """The size of the training text. `pairs` is exact; the rest estimate, from a sample, what tokenising keeps."""

    pairs: int
    source_tokens: int
    target_tokens: int
    mono_tokens: int
    """Includes the target sides of the pairs that are too long, which train only the language model."""
    cells: int
    """The sum of source length times target length, which word alignment works through."""


@dataclass(frozen=True)
class RawText:
    source: LineBlocks
    target: LineBlocks
    document_starts: NDArray[np.int64]
    mono: list[LineBlocks]
    mono_document_starts: NDArray[np.int64]
    """Empty when the monolingual text has no document ids."""
    contexts: LineBlocks | None = None
    """Each pair's context, such as its `msgctxt`. None if no pair has one. It is no part of the checksum."""

    def checksum(self) -> str:
        digest = hashlib.sha256(
            " ".join(text.checksum for text in (self.source, self.target, *self.mono)).encode()
        )
        for starts in (self.document_starts, self.mono_document_starts):
            digest.update(hashlib.sha256(starts.data).digest())
        return digest.hexdigest()

    def size(self, tokenizers: tuple[Tokenizer, Tokenizer], max_length: int) -> TextSize:
        source, source_scale = _sampled_lengths(self.source, tokenizers[0])
        target, target_scale = _sampled_lengths(self.target, tokenizers[1])
        mono = [_sampled_lengths(text, tokenizers[1]) for text in self.mono]
        usable, too_long = sorted_out(source, target, max_length)
        return TextSize(
            self.source.lines,
            round(source[usable].sum() * source_scale),
            round(target[usable].sum() * target_scale),
            round(target[too_long].sum() * target_scale + sum(each.sum() * scale for each, scale in mono)),
            round((source * target)[usable].sum() * self.source.lines / max(len(source), 1)),
        )


def sorted_out(
    source_lengths: NDArray[np.int64], target_lengths: NDArray[np.int64], max_length: int
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which pairs are usable, and which too long. The others have an empty side."""
    filled = np.minimum(source_lengths, target_lengths) > 0
    fits = np.maximum(source_lengths, target_lengths) <= max_length
    return filled & fits, filled & ~fits


def read_text(
    source: Path | None,
    target: Path | None,
    corpus: Sequence[Path],
    docs: Path | None,
    mono: Sequence[Path],
    mono_docs: Sequence[Path],
    window: int | None,
    like: InputFile,
    reporter: Reporter,
    more: Iterable[tuple[str, str, str]] = (),
) -> RawText:
    """Reads and checks all the training files. `like` gives the parallel ones' format, encoding and languages.

    `more` holds the source, target and context of further pairs, which become the last document.
    """
    if (source is None) != (target is None) or not (source or corpus):
        raise InputError("Give --source and --target together, or a bilingual file as --corpus.")
    require_window(window, docs is not None)
    if mono_docs and len(mono_docs) != len(mono):
        raise InputError(
            f"There are {len(mono_docs)} --mono-docs files for {len(mono)} --mono files. "
            "Give one for each, in the same order, or none."
        )
    encoding, reporter = like.encoding, Reporter() if window else reporter
    if source and target and not corpus and is_plain([source, target], like.named_format):
        sources, targets = (LineBlocks.read(str(path), [path], encoding) for path in (source, target))
        counts = {sources.name: sources.lines, targets.name: targets.lines}
        starts = starts_or_blocks(docs, counts, encoding, reporter)
        contexts = None
    else:
        rows = read_rows(source, [target] if target else [], corpus, docs, like, reporter)
        sources, targets, contexts, starts = _pairs(rows)
    if added := [tuple(map(one_line, each)) for each in more]:
        starts = [*starts, sources.lines] if sources.lines else [0]
        old_contexts = _lines(contexts) if contexts else repeat("", sources.lines)
        contexts = LineBlocks("The contexts", chain(old_contexts, (each[2] for each in added)))
        sources = LineBlocks(sources.name, chain(_lines(sources), (each[0] for each in added)))
        targets = LineBlocks(targets.name, chain(_lines(targets), (each[1] for each in added)))

    mono_texts: list[LineBlocks] = []
    mono_starts: list[int] = []
    for number, path in enumerate(mono):
        text = LineBlocks.read(str(path), files_under(path) if path.is_dir() else [path], encoding)
        if mono_docs:
            before = sum(earlier.lines for earlier in mono_texts)
            own_starts = starts_or_blocks(mono_docs[number], {text.name: text.lines}, encoding, reporter)
            mono_starts += (before + start for start in own_starts)
        mono_texts.append(text)
    document_lines, mono_lines = np.array(starts, np.int64), np.array(mono_starts, np.int64)
    return RawText(sources, targets, document_lines, mono_texts, mono_lines, contexts)


def _pairs(rows: Spool[Row]) -> tuple[LineBlocks, LineBlocks, LineBlocks | None, list[int]]:
    """Sources, targets, contexts and document starts. A second reference makes a second copy of its document."""

    def pairs() -> Iterator[tuple[str, str, str, str]]:
        for row in rows:
            for source, target in row.parts or [(row.source, "".join(row.references[:1]))]:
                yield source, target, row.context, f"{row.document}"
        for number in range(1, most):
            for row in (each for each in rows if len(each.references) > number):
                yield row.source, row.references[number], row.context, f"{row.document} {number}"

    most, has_contexts = 0, False
    for row in rows:
        most, has_contexts = max(most, len(row.references)), has_contexts or bool(row.context)
    return (
        LineBlocks("The source text", (pair[0] for pair in pairs())),
        LineBlocks("The target text", (pair[1] for pair in pairs())),
        LineBlocks("The contexts", (one_line(pair[2]) for pair in pairs())) if has_contexts else None,
        document_starts(pair[3] for pair in pairs()),
    )


def _lines(text: LineBlocks) -> Iterator[str]:
    return chain.from_iterable(map(lines_of, text))


def _sampled_lengths(text: LineBlocks, tokenizer: Tokenizer) -> tuple[NDArray[np.int64], float]:
    """The tokens on each line of the sample, and how many times as large the whole text is."""
    lengths = np.array([len(tokenizer.tokenize(line)) for line in text.sample], np.int64)
    return lengths, text.characters / max(sum(map(len, text.sample)), 1)
