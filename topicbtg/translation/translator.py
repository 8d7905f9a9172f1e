"""`Translator`: the public face of one system of a model folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from topicbtg.cluster.streaming import map_in_threads
from topicbtg.data.arguments import checks_arguments
from topicbtg.data.errors import InputError
from topicbtg.data.markup.review import MEMORY, Review
from topicbtg.data.markup.segment import Segment
from topicbtg.data.progress import Reporter
from topicbtg.data.text.windows import require_window
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM, MOST_CANDIDATES
from topicbtg.model_folder import ModelFolder
from topicbtg.options import PathLike, optional_path, path_list, require_range, thread_count
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.opening import (
    glossary_of,
    memory_of,
    python_features,
    stop_list_of,
    with_files_open,
)
from topicbtg.translation.pipeline import Additions, Pipeline, choose_pruning
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation
from topicbtg.translation.teacher import Teacher
from topicbtg.translation.text_steps import TextSteps
from topicbtg.translation.topic_words import commonest_words

if TYPE_CHECKING:
    from topicbtg.cluster.workers import Workers
    from topicbtg.translation.details import Candidate
    from topicbtg.translation.forcing import Diagnosis
    from topicbtg.translation.phrase_features import PhraseFeature
    from topicbtg.translation.phrase_vectors import PhraseVectors
    from topicbtg.translation.python_rescorers import CandidateScorer

_COLUMNS = ("sources", "targets", "contexts")
_Line = TypeVar("_Line", bound=str | Segment)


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
        elif not isinstance(line, Segment):
            raise InputError(f"Line {number} is of type {type(line).__name__}. Give each line as a str.")
    return checked


class Translator:
    """Translates with one system of a model folder. Make one with `load`; threads may share it."""

    def __init__(self, pipeline: Pipeline, corrections: Path | None = None) -> None:
        self._pipeline, self._system = pipeline, pipeline.system
        self._teacher = Teacher(self._system.folder, pipeline.text, pipeline.additions.memory, corrections)
        self._lexicon, self._topic_model = pipeline.text.lexicon, pipeline.text.reader.topic_model

    @classmethod
    @checks_arguments
    def load(
        cls,
        model: PathLike,
        *,
        system: str = DEFAULT_SYSTEM,
        beam: int = DEFAULT_BEAM,
        span_limit: int = DEFAULT_SPAN_LIMIT,
        all_bracketings: bool = False,
        stop_words: PathLike | None = None,
        unknown: str | None = None,
        pretokenized: bool = False,
        glossary: PathLike | Sequence[PathLike] = (),
        memory: PathLike | Sequence[PathLike] = (),
        corrections: PathLike | None = None,
        recall: bool = True,
        encoding: str = "utf-8",
        features: "Mapping[str, PhraseFeature] | None" = None,
        rescorers: "Mapping[str, CandidateScorer] | None" = None,
        weights: Mapping[str, float] | None = None,
        reporter: Reporter | None = None,
    ) -> Self:
        """Opens one system of a model folder. docs/api.md explains each keyword.

        `encoding` is that of the `glossary`, `memory` and `stop_words` files. In the first two, later entries win.
        `corrections` names the file that `learn` writes, in place of the one in the model folder.
        Without `recall`, corrections and matches in the training text are ignored, and a memory gives only exact ones.

        `features` score phrase pairs before the search, and `rescorers` score whole candidates after it.
        Each needs one of the `weights`, which also take the place of the stored ones that they name.
        """
        pruning, reporter = choose_pruning(beam, span_limit, all_bracketings), reporter or Reporter()
        folder = ModelFolder.open(Path(model))
        stop_list = stop_list_of(stop_words, folder, pretokenized, encoding)

        def make(folder: ModelFolder) -> Pipeline:
            loaded = LoadedSystem(folder, system)
            chosen = loaded.weights(reporter)
            text = TextSteps(loaded, pretokenized, unknown, stop_list, recall)
            added, later = python_features(features, rescorers, loaded, text)
            if features or rescorers or weights:
                from topicbtg.translation.phrase_features import changed_weights

                chosen = changed_weights(chosen, [*(features or ()), *(rescorers or ())], weights or {})
            terms = glossary_of(path_list(glossary), text.lexicon, encoding, reporter)
            additions = Additions(terms, memory_of(path_list(memory), folder, encoding), added)
            return Pipeline.of(loaded, text, chosen, pruning, additions, later)

        return cls(with_files_open(folder, make), optional_path(corrections))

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
        return dict(self._pipeline.weights)

    @checks_arguments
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

    @checks_arguments
    def nbest(
        self,
        lines: Sequence[str],
        count: int,
        *,
        topics: Sequence[float] | None = None,
        details: bool = False,
        alternatives: int = 0,
        window: int | None = None,
        mbr: bool = False,
        cluster: str | None = None,
        threads: int | None = 1,
    ) -> list[list[Translation]]:
        """Up to `count` distinct translations of each line of one document, best first."""
        require_range("count", count, 1, MOST_CANDIDATES)
        lists = self.stream(
            [lines],
            nbest=count,
            topics=topics,
            details=details,
            alternatives=alternatives,
            window=window,
            mbr=mbr,
            cluster=cluster,
            threads=threads,
        )
        return list(lists)

    @checks_arguments
    def stream(
        self,
        documents: Iterable[Sequence[str | Segment]],
        *,
        nbest: int = 1,
        features: bool = True,
        review: bool = True,
        topics: Sequence[float] | None = None,
        details: bool = False,
        alternatives: int = 0,
        window: int | None = None,
        mbr: bool = False,
        cluster: "str | Workers | None" = None,
        threads: int | None = 1,
    ) -> Iterator[list[Translation]]:
        """Yields up to `nbest` distinct translations of each line, best first, reading documents as it goes.

        Without `features`, or without the `review` that gives confidence and warnings, it is faster.
        With `mbr` the best is the one that agrees most with the other likely ones, not the one that scores highest.
        A `cluster` is opened when the first line is asked for, and closed with the iterator.
        `Segment` and `Workers` are internal: they are how the commands pass markup and an open cluster.
        """
        require_range("nbest", nbest, 1, MOST_CANDIDATES)
        require_range("alternatives", alternatives, 0, 100_000)
        require_window(window, has_docs=False, name="window")
        if topics is not None and window is not None:
            raise InputError("A window is for inferring topics. Give topics or a window, not both.")
        shares = None if topics is None else self._shares(topics)
        request = Request(
            nbest, features, details or alternatives > 0, alternatives, mbr, review, window, shares
        )
        checked, threads = map(_checked_lines, documents), thread_count(threads)
        if cluster is not None:
            from topicbtg.translation.on_cluster import spread
            from topicbtg.translation.python_rescorers import require_no_python_rescorer

            require_no_python_rescorer(self._pipeline.rescorers)
            return spread(checked, request, self._current, cluster, threads)
        batches = (batch for lines in checked for batch in self._current().batches(lines, request))
        results = map_in_threads(partial(self._pipeline.translate, request=request), batches, threads)
        return (line for batch in results for line in batch)

    @checks_arguments
    def learn(
        self, sources: Sequence[str], targets: Sequence[str], *, contexts: Sequence[str] | None = None
    ) -> list[int]:
        """Learns corrected translations, which count from the next document on. They are durable when it returns.

        A context, such as a `msgctxt`, tells equal sources apart. Returns the pairs' ids, for `forget`.
        If any pair is empty, swapped or wildly unequal, none is learnt.
        """
        if not self._pipeline.text.recalls:
            raise InputError(
                "This translator ignores corrections. To learn, load the system full, with recall."
            )
        sources = _checked_lines(sources, "`sources`")
        columns = (
            sources,
            _checked_lines(targets, "`targets`"),
            _checked_lines(contexts or [""] * len(sources), "`contexts`"),
        )
        if len(set(map(len, columns))) > 1:
            counts = ", ".join(f"{len(each)} {name}" for each, name in zip(columns, _COLUMNS, strict=True))
            raise InputError(f"There are {counts}. Give as many of each.")
        return self._teacher.learn(list(zip(*columns, strict=True)))

    @checks_arguments
    def forget(self, ids: Sequence[int]) -> int:
        """Forgets the corrections with these ids, and returns how many of them there were."""
        return self._teacher.store.forget([int(each) for each in ids if 0 < each < 2**63])

    @checks_arguments
    def complete(self, line: str, prefix: str, *, document: Sequence[str] = ()) -> Translation:
        """A translation of the line that starts with `prefix`. The lines of its `document` give the topics."""
        from topicbtg.translation.completion import complete

        line, prefix = _checked_lines([line, prefix])
        topics = self._shares(self.topics(document)) if document else None
        return complete(self._current(), line, prefix, topics)

    def _current(self) -> Pipeline:
        """The pipeline for the next document: with the user's corrections and memory, once there are any."""
        is_taught = self._pipeline.text.recalls and self._teacher.recall()
        return self._taught_pipeline if is_taught else self._pipeline

    @cached_property
    def _taught_pipeline(self) -> Pipeline:
        return self._pipeline.with_additions(replace(self._pipeline.additions, recall=self._teacher.recall()))

    def _stored(self, segment: Segment) -> Segment | None:
        """For our file formats: a whole message's translation in the corrections or the memory, with its review."""
        additions = self._current().additions
        if additions.recall:
            with additions.recall.session() as session:
                return session.find_users(segment)
        stored = additions.memory.find(segment) if additions.memory else None
        return stored and replace(stored, review=Review(1.0, origin=MEMORY, match=1.0))

    @checks_arguments
    def force(
        self,
        lines: Sequence[str],
        references: "Sequence[str | Sequence[str]]",
        *,
        topics: Sequence[float] | None = None,
        threads: int | None = 1,
    ) -> list["Diagnosis"]:
        """Finds the best derivation of each line's reference, or references, and says why the output differs."""
        from topicbtg.translation.forcing import diagnose, references_by_line

        checked = _checked_lines(lines)
        request = Request(topics=None if topics is None else self._shares(topics))
        by_line = references_by_line(references, len(checked))
        return list(diagnose(self._current(), [checked], by_line, request, thread_count(threads)))

    @checks_arguments
    def topics(self, lines: Sequence[str]) -> list[float]:
        """The share of each topic in one document."""
        (document,) = self._pipeline.prepare(_checked_lines(lines), Request(recall=False))
        shares: list[float] = document.encoded.topics.tolist()
        return shares

    @checks_arguments
    def topic_words(self, count: int = 10) -> list[list[str]]:
        """Each topic's commonest source words, up to `count` of them."""
        require_range("count", count, 1, 100_000)
        model, words = self._topic_model, self._lexicon.source_vocabulary.words
        with self._system.naming_damage():
            return commonest_words(model, words, count)

    @checks_arguments
    def candidates(self, phrase: str, topics: Sequence[float] | None = None) -> list["Candidate"]:
        """The table's translations of a phrase that stands alone, best first. The default topics are neutral."""
        from topicbtg.translation.derivation import Ranking

        pipeline, request = self._pipeline, Request(topics=self._shares(topics), recall=False)
        # The glossary and the memory are no part of the table.
        table_only = replace(
            pipeline, additions=Additions(phrase_features=pipeline.additions.phrase_features)
        )
        (document,) = table_only.prepare(_checked_lines([phrase]), request)
        if len(document.encoded.sentence_offsets) != 2:
            return []  # no phrase is empty, or crosses the end of a sentence
        with self._system.naming_damage():
            ranking = Ranking(pipeline.decoder.score_phrase(document.encoded), pipeline.search_weights)
            return ranking.candidates(0, partial(pipeline.text.writer.phrase_text, document, 0))

    @checks_arguments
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

        return PhraseVectors(self._system, self._lexicon)

    def _shares(self, topics: Sequence[float] | None) -> NDArray[np.float32]:
        from topicbtg.translation.given_topics import topic_shares

        return topic_shares(topics, self._topic_model)
