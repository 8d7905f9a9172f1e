"""Translating documents with one system of a model folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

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
from topicbtg.topic_words import commonest_words

if TYPE_CHECKING:
    from topicbtg.data.glossary import Glossary
    from topicbtg.data.markup import Segment
    from topicbtg.data.translation_memory import TranslationMemory
    from topicbtg.derivation import Ranking
    from topicbtg.details import Candidate, Details
    from topicbtg.phrase_features import PhraseFeature, PhraseFeatures
    from topicbtg.phrase_vectors import PhraseVectors
    from topicbtg.tracing import TracedDocument, Tracer

BATCH_TOKENS = 400
"""Lines go to a thread in batches of about this size, so that threads share even one document."""

_Job = tuple[SourceDocument, "TracedDocument | None", range]
_Line = TypeVar("_Line", bound="str | Segment")


@dataclass(frozen=True)
class Translation:
    text: str
    score: float
    features: Mapping[str, float]
    """Their sum under the translator's weights is the score."""
    segment: "Segment | None" = None
    """The text with its markup, if the line was a segment."""
    details: "Details | None" = None
    """Tokens, word links, topics, phrase pairs and trees, if they were asked for."""


def choose_pruning(beam: int, span_limit: int) -> Pruning:
    require_range("--beam", beam, 1, 100_000)
    require_range("--span-limit", span_limit, 0, 100_000)
    return Pruning.for_beam(beam, span_limit)


def _checked_lines(lines: Iterable[_Line], subject: str = "A document") -> list[_Line]:
    if isinstance(lines, str):
        raise InputError(f"{subject} is a list of lines, not one string. Pass [text] or text.splitlines().")
    if not isinstance(lines, Iterable):
        raise InputError(f"{subject} is a list of lines, not {type(lines).__name__}.")
    checked = list(lines)
    for number, line in enumerate(checked, 1):
        if isinstance(line, str):
            try:
                line.encode()
            except UnicodeError:
                raise InputError(f"Line {number} holds a lone surrogate. Decode the text again.") from None
        elif not hasattr(line, "marks"):
            raise InputError(f"Line {number} is of type {type(line).__name__}. Give each line as a str.")
    return checked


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
        features: "PhraseFeatures | None" = None,
    ) -> None:
        self._system = system
        self._codec = codec
        self._weights = weights
        self._decoder = decoder
        self._glossary = glossary
        self._memory = memory
        self._features = features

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
        features: "Mapping[str, PhraseFeature] | None" = None,
        weights: Mapping[str, float] | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """`encoding` is that of the `glossary` and `memory` files. Among those, later entries win.

        `weights` take the place of the stored ones that they name, and each of the added `features` needs one.
        """
        pruning, reporter = choose_pruning(beam, span_limit), reporter or Reporter()
        folder = ModelFolder.open(Path(model))
        while True:
            try:
                loaded = LoadedSystem(folder, system)
                chosen, codec, added = loaded.weights(reporter), loaded.codec(pretokenized, unknown), None
                if features or weights:
                    from topicbtg.phrase_features import PhraseFeatures, changed_weights

                    added = PhraseFeatures(features, loaded, codec) if features else None
                    chosen = changed_weights(chosen, features or (), weights or {})
                decoder = loaded.decoder(chosen, pruning, features or ())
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
        return cls(loaded, codec, chosen, decoder, terms, stored, added)

    @property
    def source_language(self) -> str:
        return self._system.folder.source_language

    @property
    def target_language(self) -> str:
        return self._system.folder.target_language

    @property
    def system(self) -> str:
        return self._system.name

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._weights)

    def translate(
        self,
        lines: Sequence["str | Segment"],
        *,
        topics: Sequence[float] | None = None,
        details: bool = False,
        alternatives: int = 0,
        window: int | None = None,
        mbr: bool = False,
        threads: int | None = 1,
    ) -> list[Translation]:
        """Translates the lines of one document or, with a `window`, of a text without document boundaries.

        `topics`, a weight for each, take the place of the document's own. `alternatives` implies `details`, and
        is how many runners-up each phrase lists.
        """
        lists = self.stream(
            [lines],
            topics=topics,
            details=details,
            alternatives=alternatives,
            window=window,
            mbr=mbr,
            threads=threads,
        )
        return [candidates[0] for candidates in lists]

    def nbest(
        self,
        lines: Sequence["str | Segment"],
        count: int,
        *,
        topics: Sequence[float] | None = None,
        details: bool = False,
        threads: int | None = 1,
    ) -> list[list[Translation]]:
        """Up to `count` distinct translations of each line of one document, best first."""
        return list(self.stream([lines], nbest=count, topics=topics, details=details, threads=threads))

    def stream(
        self,
        documents: Iterable[Sequence["str | Segment"]],
        *,
        nbest: int = 1,
        features: bool = True,
        topics: Sequence[float] | None = None,
        details: bool = False,
        alternatives: int = 0,
        window: int | None = None,
        mbr: bool = False,
        threads: int | None = 1,
    ) -> Iterator[list[Translation]]:
        """Yields up to `nbest` distinct translations of each line, best first, reading documents as it goes.

        With `mbr` the best is the one that agrees most with the other likely ones, not the one that scores highest.
        """
        require_range("--nbest", nbest, 1, 100_000)
        require_range("alternatives", alternatives, 0, 100_000)
        require_window(window, has_docs=False)
        if topics is not None and window is not None:
            raise InputError("A window is for inferring topics. Give topics or a window, not both.")
        shares = None if topics is None else self._shares(topics)

        def jobs() -> Iterator[_Job]:
            for lines in documents:
                for document, traced in self._encode(
                    _checked_lines(lines), window, details or alternatives > 0
                ):
                    document = self._adjust(document, shares)
                    traced = traced and replace(traced, source=document)
                    yield from ((document, traced, batch) for batch in document.encoded.batches(BATCH_TOKENS))

        def work(job: _Job) -> list[list[Translation]]:
            with self._system.naming_damage():
                return self._translate_batch(*job, nbest, features, mbr, alternatives)

        return (line for batch in map_in_order(work, jobs(), thread_count(threads)) for line in batch)

    def topics(self, lines: Sequence[str]) -> list[float]:
        """The share of each topic in one document."""
        ((document, _),) = self._encode(_checked_lines(lines), None, details=False)
        shares: list[float] = document.encoded.topics.tolist()
        return shares

    def topic_words(self, count: int = 10) -> list[list[str]]:
        """Each topic's commonest source words, up to `count` of them."""
        require_range("count", count, 1, 100_000)
        model, words = self._codec.topic_model, self._codec.source_vocabulary.words
        with self._system.naming_damage():
            return commonest_words(model, words, count)

    def candidates(self, phrase: str, topics: Sequence[float] | None = None) -> list["Candidate"]:
        """The table's translations of a phrase that stands alone, best first. The default topics are neutral."""
        from topicbtg.derivation import Ranking

        lines, shares = _checked_lines([phrase]), self._shares(topics)
        with self._system.naming_damage():
            document = self._codec.encode(lines)
        if len(document.encoded.sentence_offsets) != 2:
            return []  # no phrase is empty, or crosses the end of a sentence
        document = self._adjust(document, shares)
        with self._system.naming_damage():
            ranking = Ranking(self._decoder.score_phrase(document.encoded), self._weights)
            return ranking.candidates(0, partial(self._codec.phrase_text, document, 0))

    def embed(
        self,
        phrases: Sequence[str],
        topics: Sequence[float] | None = None,
        *,
        side: str = "source",
        space: str | None = None,
    ) -> NDArray[np.float32]:
        """[phrases, dimension]: unit TBRAE vectors of one `side`'s phrases, by default in that side's `space`."""
        checked = _checked_lines(phrases, "The first argument")
        with self._system.naming_damage():
            return self._vectors.embed(checked, self._shares(topics), side, space or side)

    @cached_property
    def _vectors(self) -> "PhraseVectors":
        from topicbtg.phrase_vectors import PhraseVectors

        return PhraseVectors(self._system, self._codec)

    def _shares(self, topics: Sequence[float] | None) -> NDArray[np.float32]:
        from topicbtg.given_topics import topic_shares

        return topic_shares(topics, self._codec.topic_model)

    def _adjust(self, document: SourceDocument, shares: NDArray[np.float32] | None) -> SourceDocument:
        """Call it outside `naming_damage`, which would blame the model for an error in the caller's feature."""
        if shares is not None:
            from topicbtg.given_topics import under_topics

            document = under_topics(document, shares, self._codec.topic_model)
        return self._features.attach(document) if self._features else document

    @cached_property
    def _tracer(self) -> "Tracer":
        from topicbtg.tracing import Tracer

        return Tracer(self._codec, self._system.table, self._glossary, self._memory)

    def _encode(
        self, lines: Sequence["str | Segment"], window: int | None, details: bool
    ) -> Iterator[tuple[SourceDocument, "TracedDocument | None"]]:
        plain = [line for line in lines if isinstance(line, str)]
        with self._system.naming_damage():
            if details or self._glossary or self._memory or len(plain) < len(lines):
                yield from (
                    (each.source, each) for each in self._tracer.encode_windows(lines, window, details)
                )
            else:
                yield from ((document, None) for document in self._codec.encode_windows(plain, window))

    def _translate_batch(
        self,
        document: SourceDocument,
        traced: "TracedDocument | None",
        lines: range,
        nbest: int,
        with_features: bool,
        mbr: bool,
        alternatives: int,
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
                document.encoded,
                range(run[0], run[-1] + 1),
                count,
                with_features,
                traced is not None,
                alternatives > 0,
            )
            ranking = None
            if found.alternatives:
                from topicbtg.derivation import Ranking

                ranking = Ranking(found.alternatives, self._weights, alternatives)
            for line, (first, last) in zip(run, pairwise(found.line_offsets.tolist()), strict=True):
                order: Sequence[int] = range(first, last)
                if mbr:
                    order = rank_by_consensus(found, first, last, self._decoder.unit)[:nbest]
                # Different tokens can be written as the same text.
                by_text: dict[str, Translation] = {}
                for index in order:
                    translation = self._write(document, traced, line, found, index, ranking)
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
        ranking: "Ranking | None",
    ) -> Translation:
        ids = found.words[found.word_offsets[index] : found.word_offsets[index + 1]].tolist()
        score = float(found.scores[index])
        values = dict(zip(self._weights, found.features[index].tolist(), strict=False))
        if traced is None:
            return Translation(
                self._codec.text(document, line, self._codec.words(document, ids)), score, values
            )
        output = traced.write(
            line, ids, found.leaves[found.leaf_offsets[index] : found.leaf_offsets[index + 1]], ranking
        )
        return Translation(output.text, score, values, output.segment, output.details)
