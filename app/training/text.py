"""The first stage of training: from the user's files to arrays of word ids."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.case_pairs import learn_case_pairs
from topicbtg.data.casing import CaseCounts, count_cases, usual_forms
from topicbtg.data.corpus import SHARD_SENTENCES, ParallelCorpus, Sentences, offsets_of
from topicbtg.data.documents import (
    document_starts,
    read_document_ids,
    require_equal_lengths,
    starts_or_blocks,
)
from topicbtg.data.errors import InputError
from topicbtg.data.formats.corpus import Row, read_rows
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import is_plain
from topicbtg.data.formats.plain import files_under
from topicbtg.data.progress import Advance, Reporter
from topicbtg.data.text_files import read_lines
from topicbtg.data.tokenizer import Tokenizer
from topicbtg.data.vocabulary import Numbering, Vocabulary, pack_words
from topicbtg.data.windows import require_window, windows
from topicbtg.models.storage import Part, save_arrays


@dataclass(frozen=True)
class RawText:
    source: list[str]
    target: list[str]
    document_starts: list[int]
    mono: list[str]
    mono_document_starts: list[int]
    """Empty when the monolingual text has no document ids."""

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for field in vars(self).values():
            digest.update(f"{len(field)}\n".encode())
            for first in range(0, len(field), SHARD_SENTENCES):
                digest.update(
                    "".join(f"{item}\n" for item in field[first : first + SHARD_SENTENCES]).encode()
                )
        return digest.hexdigest()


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
) -> RawText:
    """`like` gives the format, encoding and languages of the parallel files."""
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
        source_lines, target_lines = list(read_lines(source, encoding)), list(read_lines(target, encoding))
        counts = {str(source): len(source_lines), str(target): len(target_lines)}
        starts = starts_or_blocks(docs, counts, encoding, reporter)
    else:
        rows = read_rows(source, [target] if target else [], corpus, docs, like, reporter)
        source_lines, target_lines, starts = _pairs(rows)

    mono_lines: list[str] = []
    mono_starts = []
    for number, path in enumerate(mono):
        files = files_under(path) if path.is_dir() else [path]
        lines = [line for file in files for line in read_lines(file, encoding)]
        if mono_docs:
            ids = list(read_document_ids(mono_docs[number], encoding))
            require_equal_lengths({str(path): len(lines), str(mono_docs[number]): len(ids)})
            mono_starts += [len(mono_lines) + start for start in document_starts(ids)]
        mono_lines += lines
    return RawText(source_lines, target_lines, starts, mono_lines, mono_starts)


def _pairs(rows: Sequence[Row]) -> tuple[list[str], list[str], list[int]]:
    """Sources, targets and document starts. A second reference makes a second copy of its document."""
    pairs = [(row.source, "".join(row.references[:1]), f"{row.document}") for row in rows]
    for number in range(1, max((len(row.references) for row in rows), default=0)):
        more = (row for row in rows if len(row.references) > number)
        pairs += [(row.source, row.references[number], f"{row.document} {number}") for row in more]
    return (
        [pair[0] for pair in pairs],
        [pair[1] for pair in pairs],
        document_starts(pair[2] for pair in pairs),
    )


def write_text(
    folder: Path,
    raw: RawText,
    tokenizers: tuple[Tokenizer, Tokenizer],
    max_length: int,
    window: int | None,
    executor: Executor,
    advance: Advance,
    more_words: tuple[list[str], list[str]],
) -> dict[str, float]:
    lines = max(2 * len(raw.source) + len(raw.mono), 1)
    source_ids, target_ids, cases = Numbering(), Numbering(), CaseCounts()
    capitals = [np.empty(0, bool)]

    def encode(text: list[str], tokenizer: Tokenizer, ids: Numbering) -> Sentences:
        shards = [text[first : first + SHARD_SENTENCES] for first in range(0, len(text), SHARD_SENTENCES)]
        encoded = []
        for shard, words, shard_cases, shard_capitals in executor.map(
            partial(_encode_shard, tokenizer, ids is target_ids), shards
        ):
            encoded.append(shard.renumbered(ids.encode(words)))
            cases.update(shard_cases)
            capitals.append(shard_capitals)
            advance(len(shard) / lines)
        return Sentences.concatenate(encoded)

    source = encode(raw.source, tokenizers[0], source_ids)
    target = encode(raw.target, tokenizers[1], target_ids)
    mono = encode(raw.mono, tokenizers[1], target_ids)
    source_ids.encode(more_words[0])
    target_ids.encode(more_words[1])

    empty = (source.lengths == 0) | (target.lengths == 0)
    too_long = ~empty & (np.maximum(source.lengths, target.lengths) > max_length)
    usable = ~empty & ~too_long
    if not usable.any():
        raise InputError(
            f"No sentence pair can be used: of {len(source)} lines, {empty.sum()} have an empty side and "
            f"{too_long.sum()} have over {max_length} tokens on a side. Give one sentence a line"
            + (", or raise the limit with --set text.max_length=N." if too_long.any() else ".")
        )
    forms, case_pairs = usual_forms(cases), []
    if not tokenizers[1].pretokenized:
        cased_text = Sentences.concatenate([target, mono])
        case_pairs = learn_case_pairs(
            cased_text, np.concatenate(capitals), Vocabulary(list(target_ids)), forms
        )
    # A skipped pair's target side is still good text for the language model.
    mono = Sentences.concatenate([mono, _select(target, too_long)])
    source, target = _select(source, usable), _select(target, usable)
    source_vocabulary, new_source_ids = source_ids.by_frequency(source.words)
    target_vocabulary, new_target_ids = target_ids.by_frequency(target.words)
    document_offsets = np.unique(offsets_of(usable)[[*raw.document_starts, len(usable)]])
    if window:
        document_offsets = np.array([0, *(run.stop for run, _ in windows(len(source), window))])
    mono_ends = [*raw.mono_document_starts, len(raw.mono)] if raw.mono_document_starts else [0]
    save_arrays(
        folder,
        {
            "source_vocabulary": pack_words(source_vocabulary.words),
            "target_vocabulary": pack_words(target_vocabulary.words),
            "cased_vocabulary": pack_words(forms.get(word, "") for word in target_vocabulary.words),
            "case_pairs": pack_words(case_pairs),
            "source_words": new_source_ids[source.words],
            "source_offsets": source.offsets,
            "target_words": new_target_ids[target.words],
            "target_offsets": target.offsets,
            "document_offsets": document_offsets,
            "line_numbers": np.flatnonzero(usable),
            "mono_words": new_target_ids[mono.words],
            "mono_offsets": np.unique(mono.offsets),
            "mono_document_word_offsets": np.unique(mono.offsets[mono_ends]),
        },
    )
    return {
        "pairs": len(source),
        "documents": len(document_offsets) - 1,
        "source_tokens": len(source.words),
        "target_tokens": len(target.words),
        "skipped_empty": int(empty.sum()),
        "skipped_long": int(too_long.sum()),
    }


def load_corpus(text: Part) -> ParallelCorpus:
    return ParallelCorpus(
        load_sentences(text, "source"), load_sentences(text, "target"), text.array("document_offsets")
    )


def load_sentences(text: Part, name: str) -> Sentences:
    return Sentences(text.array(f"{name}_words"), text.array(f"{name}_offsets"))


def load_mono_documents(text: Part) -> Sentences:
    offsets = text.array("mono_document_word_offsets")
    return Sentences(text.array("mono_words")[: offsets[-1]], offsets)


def _encode_shard(
    tokenizer: Tokenizer, with_cases: bool, lines: list[str]
) -> tuple[Sentences, list[str], CaseCounts, NDArray[np.bool_]]:
    """The shard under its own numbering of words, those words, their forms, and which tokens have a capital."""
    ids = Numbering()
    surface, folded = [], []
    for line in lines:
        surface.append(tokenizer.tokenize(line))
        folded.append(tokenizer.fold(surface[-1]))
    text = Sentences(ids.encode(chain.from_iterable(folded)), offsets_of(list(map(len, folded))))
    if not with_cases or tokenizer.pretokenized:
        return text, list(ids), CaseCounts(), np.empty(0, bool)
    capitals = np.fromiter(map(str.isupper, map(itemgetter(0), chain.from_iterable(surface))), bool)
    return text, list(ids), count_cases(zip(surface, folded, strict=True)), capitals


def _select(sentences: Sentences, chosen: NDArray[np.bool_]) -> Sentences:
    return Sentences(
        sentences.words[np.repeat(chosen, sentences.lengths)], offsets_of(sentences.lengths[chosen])
    )
