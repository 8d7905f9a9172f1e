"""`Translator`: the public face of one system of a model folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from topicbtg.cluster.streaming import map_in_threads
from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.progress import Reporter
from topicbtg.data.text.windows import require_window
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.model_folder import ModelFolder
from topicbtg.options import PathLike, path_list, require_range, thread_count
from topicbtg.translation.batch_translator import BatchTranslator, Translation, choose_pruning
from topicbtg.translation.batches import Encoder, Request
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.topic_words import commonest_words

if TYPE_CHECKING:
    from topicbtg.cluster.workers import Workers
    from topicbtg.data.markup.segment import Segment
    from topicbtg.translation.details import Candidate
    from topicbtg.translation.phrase_features import PhraseFeature
    from topicbtg.translation.phrase_vectors import PhraseVectors

_Line = TypeVar("_Line", bound="str | Segment")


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

    def __init__(self, encoder: Encoder, translator: BatchTranslator) -> None:
        self._encoder, self._translator = encoder, translator
        self._system, self._codec = translator.system, translator.codec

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
                    from topicbtg.translation.phrase_features import PhraseFeatures, changed_weights

                    added = PhraseFeatures(features, loaded, codec) if features else None
                    chosen = changed_weights(chosen, features or (), weights or {})
                translator = BatchTranslator(loaded, codec, chosen, pruning, features or ())
                break
            except (ModelError, FileNotFoundError):
                # A training run may have just published new parts and deleted these.
                tried, folder = folder, ModelFolder.open(Path(model))
                if folder.part_folders == tried.part_folders:
                    raise
        with suppress(ModelError):
            # Retraining deletes these files, and `embed` needs them even where the search does not.
            _ = loaded.embedding_arrays
        terms = stored = None
        if paths := path_list(glossary):
            from topicbtg.data.terms.glossary_files import read_glossary

            tokenizers = codec.source_tokenizer, codec.target_tokenizer
            vocabularies = codec.source_vocabulary, codec.target_vocabulary
            terms = read_glossary(paths, tokenizers, vocabularies, encoding, reporter)
        if paths := path_list(memory):
            from topicbtg.data.terms.translation_memory import read_memory

            stored = read_memory(paths, folder.source_language, folder.target_language, encoding)
        return cls(Encoder(loaded, codec, terms, stored, added), translator)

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
        return dict(self._translator.weights)

    def translate(
        self,
        lines: Sequence[str],
        *,
        topics: Sequence[float] | None = None,
        details: bool = False,
        alternatives: int = 0,
        window: int | None = None,
        mbr: bool = False,
        cluster: str | None = None,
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
            cluster=cluster,
            threads=threads,
        )
        return [candidates[0] for candidates in lists]

    def nbest(
        self,
        lines: Sequence[str],
        count: int,
        *,
        topics: Sequence[float] | None = None,
        details: bool = False,
        cluster: str | None = None,
        threads: int | None = 1,
    ) -> list[list[Translation]]:
        """Up to `count` distinct translations of each line of one document, best first."""
        return list(
            self.stream(
                [lines], nbest=count, topics=topics, details=details, cluster=cluster, threads=threads
            )
        )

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
        cluster: "str | Workers | None" = None,
        threads: int | None = 1,
    ) -> Iterator[list[Translation]]:
        """Yields up to `nbest` distinct translations of each line, best first, reading documents as it goes.

        With `mbr` the best is the one that agrees most with the other likely ones, not the one that scores highest.
        A `cluster` is opened when the first line is asked for, and closed with the iterator.
        `Segment` and `Workers` are internal: they are how the commands pass markup and an open cluster.
        """
        require_range("--nbest", nbest, 1, 100_000)
        require_range("alternatives", alternatives, 0, 100_000)
        require_window(window, has_docs=False)
        if topics is not None and window is not None:
            raise InputError("A window is for inferring topics. Give topics or a window, not both.")
        shares = None if topics is None else self._shares(topics)
        request = Request(nbest, features, details or alternatives > 0, alternatives, mbr, window, shares)
        checked, threads = map(_checked_lines, documents), thread_count(threads)
        if cluster is not None:
            from topicbtg.translation.on_cluster import spread

            return spread(checked, request, self._encoder, self._translator, cluster, threads)
        batches = (batch for lines in checked for batch in self._encoder.batches(lines, request))
        results = map_in_threads(partial(self._translator.translate, request=request), batches, threads)
        return (line for batch in results for line in batch)

    def topics(self, lines: Sequence[str]) -> list[float]:
        """The share of each topic in one document."""
        ((document, _),) = self._encoder.documents(_checked_lines(lines), Request())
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
        from topicbtg.translation.derivation import Ranking

        lines, shares = _checked_lines([phrase]), self._shares(topics)
        with self._system.naming_damage():
            document = self._codec.encode(lines)
        if len(document.encoded.sentence_offsets) != 2:
            return []  # no phrase is empty, or crosses the end of a sentence
        document = self._encoder.adjusted(document, shares)
        with self._system.naming_damage():
            ranking = Ranking(self._translator.decoder.score_phrase(document.encoded), self.weights)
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
        from topicbtg.translation.phrase_vectors import PhraseVectors

        return PhraseVectors(self._system, self._codec)

    def _shares(self, topics: Sequence[float] | None) -> NDArray[np.float32]:
        from topicbtg.translation.given_topics import topic_shares

        return topic_shares(topics, self._codec.topic_model)
