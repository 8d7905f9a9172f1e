"""The average similarity gap: by how much a true translation's cosines beat a wrong one's, on unseen text."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.progress import Reporter
from topicbtg.data.text.vocabulary import Numbering, Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.experiment.catalogue import Row
from topicbtg.experiment.store import ResultStore, contents_key
from topicbtg.experiment.texts import NamedText
from topicbtg.model_folder import ModelFolder
from topicbtg.models.alignment.aligner import AlignmentSettings, align
from topicbtg.models.phrases.table import PhraseTable
from topicbtg.models.tbrae._scorer import Scorer
from topicbtg.models.tbrae.parameters import TbraeParameters
from topicbtg.models.topics.model import TopicModel
from topicbtg.training.parts import fingerprint
from topicbtg.training.text import load_corpus

Phrase = tuple[int, ...]

_VERSION = 1
_ALIGNMENT = AlignmentSettings(chains=1, effort=2000)
_TRAINING_SENTENCES = 30_000
_LONGEST_SENTENCE = 100
_LONGEST_PHRASE = 7
_MOST_PAIRS = 30_000
"""This limit applies to each test set separately."""


@dataclass(frozen=True)
class _Example:
    source: Phrase
    target: Phrase
    noise: Phrase
    rival: Phrase
    """Empty if the phrase table knows no other translation."""


@dataclass(frozen=True)
class _Document:
    words: list[int]
    examples: list[_Example]


def consistent_pairs(links: Sequence[Sequence[int]], longest: int) -> Iterator[tuple[slice, slice]]:
    """The source and target spans that no link leaves, and whose outermost words are linked."""
    targets: dict[int, list[int]] = {}
    sources: dict[int, list[int]] = {}
    for source, target in links:
        targets.setdefault(source, []).append(target)
        sources.setdefault(target, []).append(source)
    for first in sorted(targets):
        linked: list[int] = []
        for last in filter(targets.__contains__, range(first, first + longest)):
            linked += targets[last]
            span = range(min(linked), max(linked) + 1)
            if len(span) <= longest and all(
                first <= back <= last for at in span for back in sources.get(at, ())
            ):
                yield slice(first, last + 1), slice(span.start, span.stop)


def translations(table: PhraseTable, phrase: Phrase) -> list[Phrase]:
    node = table.find(phrase)
    return [] if node is None else [tuple(words) for words, _ in table.translations(node)]


@dataclass
class SimilarityGaps:
    store: ResultStore
    folder: ModelFolder
    texts: Sequence[NamedText]
    seed: int
    executor: Executor
    reporter: Reporter

    def complete(self, row: Row, view: ModelFolder) -> None:
        self.store.remember(self._name(row, view), lambda: self._measure(row, view))

    def stored(self, row: Row, view: ModelFolder) -> list[dict[str, Any]] | None:
        """For each set: its pairs, and the gaps in the source and target spaces for both kinds of negative."""
        gaps: list[dict[str, Any]] | None = self.store.load(self._name(row, view))
        return gaps

    def _name(self, row: Row, view: ModelFolder) -> str:
        system = SYSTEMS[row.system]
        parts = [contents_key(view.part(name)) for name in ("phrases", system.topics, str(system.embeddings))]
        return f"gap/{row.name}-{fingerprint([self._links_key, parts])}"

    @cached_property
    def _links_key(self) -> str:
        texts = [text.key for text in self.texts]
        return fingerprint(
            [_VERSION, contents_key(self.folder.part("text")), texts, asdict(_ALIGNMENT), self.seed]
        )

    def _measure(self, row: Row, view: ModelFolder) -> list[dict[str, Any]]:
        system = SYSTEMS[row.system]
        scorer = Scorer(TbraeParameters.from_arrays(view.part(str(system.embeddings)).arrays()))
        topic_model = view.part(system.topics).load(TopicModel)
        sets = self._examples
        with self.reporter.task(f"Similarity gap of {row.label}"):
            return [_gaps(documents, scorer, topic_model) for documents in sets]

    @cached_property
    def _examples(self) -> list[list[_Document]]:
        """Every model meets the same pairs and negatives. Pairs that hold an unknown word are left out."""
        vocabularies, numberings = self.folder.vocabularies(), (Numbering(), Numbering())
        sides = []
        for side, (tokenizer, ids) in enumerate(zip(self.folder.tokenizers(), numberings, strict=True)):
            ids.update((word, number) for number, word in enumerate(vocabularies[side].words))
            lines = [
                line for each in self.texts for line in (each.text.source, each.text.references[0])[side]
            ]
            sides.append([ids.encode(tokenizer.fold(tokenizer.tokenize(line))).tolist() for line in lines])
        sources, targets = sides
        links = self.store.remember(f"gap/links-{self._links_key}", lambda: self._align(sides, numberings))

        known_sources, known_targets = map(len, vocabularies)
        table = self.folder.phrase_table()
        running_text = self.folder.part("text").array("target_words")
        random = np.random.default_rng(self.seed)

        def example(source: Phrase, target: Phrase) -> _Example:
            noise = tuple(running_text[random.integers(len(running_text), size=len(target))].tolist())
            rivals = [rival for rival in translations(table, source) if rival != target]
            return _Example(source, target, noise, rivals[random.integers(len(rivals))] if rivals else ())

        sets, first = [], 0
        for each in self.texts:
            documents, pairs = [], []
            for start, end in pairwise([*each.text.document_starts, len(each.text.source)]):
                span = range(first + start, first + end)
                words = [word if word < known_sources else 0 for line in span for word in sources[line]]
                documents.append(_Document(words, []))
                for line in span:
                    for source_span, target_span in consistent_pairs(links[line], _LONGEST_PHRASE):
                        source, target = tuple(sources[line][source_span]), tuple(targets[line][target_span])
                        if max(source) < known_sources and max(target) < known_targets:
                            pairs.append((documents[-1], source, target))
            for chosen in random.permutation(len(pairs))[:_MOST_PAIRS].tolist():
                document, source, target = pairs[chosen]
                document.examples.append(example(source, target))
            sets.append(documents)
            first += len(each.text.source)
        return sets

    def _align(
        self, sides: Sequence[list[list[int]]], numberings: Sequence[Numbering]
    ) -> list[list[list[int]]]:
        """The links of each line. A test set alone is too small to align, so training text goes with it."""
        training = load_corpus(self.folder.part("text"))
        sample = np.random.default_rng(self.seed).permutation(len(training))[:_TRAINING_SENTENCES].tolist()
        lines = range(len(sides[0]))
        usable = [line for line in lines if all(0 < len(side[line]) <= _LONGEST_SENTENCE for side in sides)]
        source, target = (
            Sentences.from_lists([*(side[line] for line in usable), *(known[at].tolist() for at in sample)])
            for side, known in zip(sides, (training.source, training.target), strict=True)
        )
        with self.reporter.task("Aligning the test text") as advance:
            found = align(
                ParallelCorpus(source, target, np.array([0, len(source)])),
                Vocabulary(list(numberings[0])),
                Vocabulary(list(numberings[1])),
                _ALIGNMENT,
                seed=self.seed,
                executor=self.executor,
                advance=advance,
            )
        links: list[list[list[int]]] = [[] for _ in lines]
        for number, line in enumerate(usable):
            links[line] = found.pairs[found.offsets[number] : found.offsets[number + 1]].tolist()
        return links


def _gaps(documents: Sequence[_Document], scorer: Scorer, topic_model: TopicModel) -> dict[str, Any]:
    def packed(phrases: Sequence[Phrase]) -> tuple[Any, Any, Any]:
        text = Sentences.from_lists(phrases)
        return text.words, text.offsets[:-1], text.lengths

    over_noise: list[NDArray[np.floating]] = [np.empty((0, 2))]
    over_rivals = list(over_noise)
    for document in documents:
        if examples := document.examples:
            topics = topic_model.infer(np.array(document.words, np.uint32)).distribution
            sources = scorer.source_halves(*packed([each.source for each in examples]))
            true, noise, rival = (
                scorer.cosines(sources, scorer.target_halves(*packed(phrases)), topics)
                for phrases in zip(*((e.target, e.noise, e.rival or e.target) for e in examples), strict=True)
            )
            over_noise.append(true - noise)
            over_rivals.append((true - rival)[[bool(each.rival) for each in examples]])
    result: dict[str, Any] = {}
    for kind, pieces in (("random", over_noise), ("rival", over_rivals)):
        gaps = np.concatenate(pieces)
        means = gaps.mean(axis=0).tolist() if len(gaps) else [None, None]
        result[kind] = {"pairs": len(gaps), "source_space": means[0], "target_space": means[1]}
    return result
