"""Translating documents with one system of a model folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Self

from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.progress import Reporter
from topicbtg.data.windows import require_window
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.decoder.mbr import MBR_CANDIDATES, rank_by_consensus
from topicbtg.decoder.search import Candidates, Decoder, Pruning
from topicbtg.loaded_system import LoadedSystem
from topicbtg.model_folder import ModelFolder
from topicbtg.options import PathLike, path_list, require_range, thread_count
from topicbtg.streaming import map_in_order
from topicbtg.text_codec import SourceDocument, TextCodec

if TYPE_CHECKING:
    from topicbtg.data.glossary import Glossary
    from topicbtg.data.markup import Segment
    from topicbtg.data.translation_memory import TranslationMemory
    from topicbtg.tracing import Details, TracedDocument, Tracer

BATCH_TOKENS = 400
"""Lines go to a thread in batches of about this size, so that threads share even one document."""

_Job = tuple[SourceDocument, "TracedDocument | None", range]


@dataclass(frozen=True)
class Translation:
    text: str
    score: float
    features: Mapping[str, float]
    """Their sum under the translator's weights is the score."""
    segment: "Segment | None" = None
    """The text with its markup, if the line was a segment."""
    details: "Details | None" = None
    """Tokens, word links, unknown words and topics, if they were asked for."""


def choose_pruning(beam: int, span_limit: int) -> Pruning:
    require_range("--beam", beam, 1, 100_000)
    require_range("--span-limit", span_limit, 0, 100_000)
    return Pruning.for_beam(beam, span_limit)


class Translator:
    """Threads may share one. Make it with `load`."""

    def __init__(
        self,
        system: LoadedSystem,
        codec: TextCodec,
        weights: Mapping[str, float],
        decoder: Decoder,
        glossary: "Glossary | None" = None,
        memory: "TranslationMemory | None" = None,
    ) -> None:
        self._system = system
        self._codec = codec
        self._weights = weights
        self._decoder = decoder
        self._glossary = glossary
        self._memory = memory

    @classmethod
    def load(
        cls,
        model: PathLike,
        *,
        system: str = DEFAULT_SYSTEM,
        beam: int = DEFAULT_BEAM,
        span_limit: int = DEFAULT_SPAN_LIMIT,
        unknown: str | None = None,
        pretokenized: bool = False,
        glossary: PathLike | Sequence[PathLike] = (),
        memory: PathLike | Sequence[PathLike] = (),
        encoding: str = "utf-8",
        reporter: Reporter | None = None,
    ) -> Self:
        """`encoding` is that of the `glossary` and `memory` files. Among those, later entries win."""
        pruning, reporter = choose_pruning(beam, span_limit), reporter or Reporter()
        folder = ModelFolder.open(Path(model))
        while True:
            try:
                loaded = LoadedSystem(folder, system)
                weights = loaded.weights(reporter)
                codec, decoder = loaded.codec(pretokenized, unknown), loaded.decoder(weights, pruning)
                break
            except (ModelError, FileNotFoundError):
                # A training run may have just published new parts and deleted these.
                tried, folder = folder, ModelFolder.open(Path(model))
                if folder.part_folders == tried.part_folders:
                    raise
        terms = stored = None
        if paths := path_list(glossary):
            from topicbtg.data.glossary_files import read_glossary

            tokenizers = codec.source_tokenizer, codec.target_tokenizer
            vocabularies = codec.source_vocabulary, codec.target_vocabulary
            terms = read_glossary(paths, tokenizers, vocabularies, encoding, reporter)
        if paths := path_list(memory):
            from topicbtg.data.translation_memory import read_memory

            stored = read_memory(paths, folder.source_language, folder.target_language, encoding)
        return cls(loaded, codec, weights, decoder, terms, stored)

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._weights)

    def translate(
        self,
        lines: Sequence["str | Segment"],
        *,
        details: bool = False,
        window: int | None = None,
        mbr: bool = False,
        threads: int | None = 1,
    ) -> list[Translation]:
        """Translates the lines of one document or, with a `window`, of a text without document boundaries."""
        return [
            candidates[0]
            for candidates in self.stream([lines], details=details, window=window, mbr=mbr, threads=threads)
        ]

    def stream(
        self,
        documents: Iterable[Sequence["str | Segment"]],
        *,
        nbest: int = 1,
        features: bool = True,
        details: bool = False,
        window: int | None = None,
        mbr: bool = False,
        threads: int | None = 1,
    ) -> Iterator[list[Translation]]:
        """Yields up to `nbest` distinct translations of each line, best first, reading documents as it goes.

        With `mbr` the best is the one that agrees most with the other likely ones, not the one that scores highest.
        """
        require_range("--nbest", nbest, 1, 100_000)
        require_window(window, has_docs=False)

        def jobs() -> Iterator[_Job]:
            for lines in documents:
                if isinstance(lines, str):
                    raise InputError(
                        "A document is a list of lines, not one string. Pass [text] or text.splitlines()."
                    )
                with self._system.naming_damage():
                    for document, traced in self._encode(lines, window, details):
                        yield from (
                            (document, traced, batch) for batch in document.encoded.batches(BATCH_TOKENS)
                        )

        def work(job: _Job) -> list[list[Translation]]:
            with self._system.naming_damage():
                return self._translate_batch(*job, nbest, features, mbr)

        return (line for batch in map_in_order(work, jobs(), thread_count(threads)) for line in batch)

    @cached_property
    def _tracer(self) -> "Tracer":
        from topicbtg.tracing import Tracer

        return Tracer(self._codec, self._system.table, self._glossary, self._memory)

    def _encode(
        self, lines: Sequence["str | Segment"], window: int | None, details: bool
    ) -> Iterator[tuple[SourceDocument, "TracedDocument | None"]]:
        plain = [line for line in lines if isinstance(line, str)]
        if details or self._glossary or self._memory or len(plain) < len(lines):
            return ((traced.source, traced) for traced in self._tracer.encode_windows(lines, window, details))
        return ((document, None) for document in self._codec.encode_windows(plain, window))

    def _translate_batch(
        self,
        document: SourceDocument,
        traced: "TracedDocument | None",
        lines: range,
        nbest: int,
        with_features: bool,
        mbr: bool,
    ) -> list[list[Translation]]:
        count = max(nbest, MBR_CANDIDATES) if mbr else nbest
        translated = []
        for is_stored, numbers in groupby(lines, lambda line: traced and traced.is_stored(line)):
            run = list(numbers)
            if traced and is_stored:
                zeros = dict.fromkeys(self._weights if with_features else (), 0.0)
                for output in map(traced.recall, run):
                    translated.append([Translation(output.text, 0.0, zeros, output.segment, output.details)])
                continue
            found = self._decoder.decode(
                document.encoded, range(run[0], run[-1] + 1), count, with_features, traced is not None
            )
            for line, (first, last) in zip(run, pairwise(found.line_offsets.tolist()), strict=True):
                order: Sequence[int] = range(first, last)
                if mbr:
                    order = rank_by_consensus(found, first, last, self._decoder.unit)[:nbest]
                # Different tokens can be written as the same text.
                by_text: dict[str, Translation] = {}
                for index in order:
                    translation = self._write(document, traced, line, found, index)
                    by_text.setdefault(translation.text, translation)
                translated.append(list(by_text.values()))
        return translated

    def _write(
        self,
        document: SourceDocument,
        traced: "TracedDocument | None",
        line: int,
        found: Candidates,
        index: int,
    ) -> Translation:
        ids = found.words[found.word_offsets[index] : found.word_offsets[index + 1]].tolist()
        score = float(found.scores[index])
        values = dict(zip(self._weights, found.features[index].tolist(), strict=False))
        if traced is None:
            return Translation(
                self._codec.text(document, line, self._codec.words(document, ids)), score, values
            )
        output = traced.write(
            line, ids, found.leaves[found.leaf_offsets[index] : found.leaf_offsets[index + 1]]
        )
        return Translation(output.text, score, values, output.segment, output.details)
