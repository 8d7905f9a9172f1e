"""The one way through translation, for `translate`, `tune` and `experiment` alike:

1. read         text becomes words, topics and ids               reader.py
2. add options  spans get translations from outside the table    span_options.py
3. search       the decoder finds each line's best candidates    decoder/search.py
4. choose       whole candidates are rescored and ranked         choice.py
5. write        the chosen ones become text                      writer.py

`prepare` does the first two steps for a whole document. The rest work on one batch of its lines at a time.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

from topicbtg.data.markup.segment import Segment
from topicbtg.decoder.mbr import MBR_CANDIDATES
from topicbtg.decoder.search import Candidates, Decoder, Pruning
from topicbtg.options import require_range
from topicbtg.translation.choice import Rescorer, best_of_lines, rescored
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.reader import Reader
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation
from topicbtg.translation.source_document import Batch, SourceDocument
from topicbtg.translation.span_options import FixedWords, OptionSource, feature_names, with_options
from topicbtg.translation.spelling import Speller
from topicbtg.translation.writer import Writer

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary
    from topicbtg.data.terms.translation_memory import TranslationMemory
    from topicbtg.translation.phrase_features import PhraseFeatures


def choose_pruning(beam: int, span_limit: int) -> Pruning:
    require_range("--beam", beam, 1, 100_000)
    require_range("--span-limit", span_limit, 0, 100_000)
    return Pruning.for_beam(beam, span_limit)


class TextSteps:
    """A system's reader and writer. They do not depend on the weights, so pipelines can share them."""

    def __init__(self, system: LoadedSystem, pretokenized: bool = False, unknown: str | None = None) -> None:
        self.options = pretokenized, unknown
        with system.naming_damage():
            self.lexicon = Lexicon(system.folder, system.table, pretokenized)
            speller = Speller(system.folder, self.lexicon, unknown or system.system.unknown)
            self.reader, self.writer = Reader(system, self.lexicon), Writer(self.lexicon, speller)


@dataclass(frozen=True)
class Additions:
    """What the caller adds to the model while a document is prepared. These stay in the caller's process."""

    glossary: "Glossary | None" = None
    memory: "TranslationMemory | None" = None
    phrase_features: "PhraseFeatures | None" = None
    option_sources: Sequence[OptionSource] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())


@dataclass(frozen=True)
class AddedFeatures:
    """The names of the features whose values come with each document."""

    of_phrases: tuple[str, ...] = ()
    of_options: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Threads may share one. A worker of a cluster gets only what it needs to open the same files."""

    system: LoadedSystem
    text: TextSteps
    weights: Mapping[str, float]
    pruning: Pruning
    additions: Additions = Additions()
    added_features: AddedFeatures = AddedFeatures()
    rescorers: Sequence[Rescorer] = ()

    @classmethod
    def of(
        cls,
        system: LoadedSystem,
        text: TextSteps,
        weights: Mapping[str, float],
        pruning: Pruning,
        additions: Additions,
        rescorers: Sequence[Rescorer] = (),
    ) -> Self:
        of_phrases = additions.phrase_features.names if additions.phrase_features else ()
        names = AddedFeatures(of_phrases, feature_names(additions.option_sources))
        return cls(system, text, weights, pruning, additions, names, rescorers)

    def __reduce__(self) -> tuple[Any, ...]:
        from topicbtg.translation.resident import by_reference

        return by_reference(self)

    @property
    def search_weights(self) -> dict[str, float]:
        """The weights of the features that the decoder computes, which is all but the rescorers'."""
        later = {name for rescorer in self.rescorers for name in rescorer.features}
        return {name: weight for name, weight in self.weights.items() if name not in later}

    @cached_property
    def decoder(self) -> Decoder:
        added = self.added_features
        return self.system.decoder(self.search_weights, self.pruning, added.of_phrases, added.of_options)

    def prepare(self, lines: Sequence[str | Segment], request: Request) -> Iterator[SourceDocument]:
        """Reads a document and adds its options. With a window, the result is several short documents."""
        additions, lexicon, reader = self.additions, self.text.lexicon, self.text.reader
        documents = reader.read(lines, request.window, additions.glossary, additions.memory)
        sources = [FixedWords(lexicon.target_tokenizer), *additions.option_sources]
        while True:
            # The caller's own code runs outside this block, so that the model is not blamed for its errors.
            with self.system.naming_damage():
                document = next(documents, None)
            if document is None:
                return
            if request.topics is not None:
                from topicbtg.translation.given_topics import under_topics

                document = under_topics(document, request.topics, reader.topic_model)
            document = with_options(document, sources, lexicon.target_vocabulary)
            yield additions.phrase_features.attach(document) if additions.phrase_features else document

    def batches(self, lines: Sequence[str | Segment], request: Request) -> Iterator[Batch]:
        for document in self.prepare(lines, request):
            yield from document.batches()

    def search(
        self, batch: Batch, count: int, features: bool = True, alternatives: bool = False
    ) -> Candidates:
        """At least `count` candidates for each line that has so many, rescored and best first."""
        count = max([count, *(rescorer.candidates for rescorer in self.rescorers)])
        with self.system.naming_damage():
            found = self.decoder.decode(
                batch.document.encoded, batch.lines, count, features, True, alternatives
            )
        return rescored(batch, found, self.rescorers, self.weights) if self.rescorers else found

    def nbest_lists(self, batch: Batch, count: int) -> tuple[Candidates, list[str]]:
        """For tuning: each line's candidates as word ids, and the text of its best."""
        found = self.search(batch, count)
        firsts = zip(batch.lines, found.line_offsets.tolist(), strict=False)
        with self.system.naming_damage():
            texts = [self.text.writer.trace(batch.document, line, found, at).text for line, at in firsts]
        return found.without_leaves(), texts

    def translate(self, batch: Batch, request: Request) -> list[list[Translation]]:
        """For each line, its distinct translations, best first."""
        document, translated = batch.document, []
        for is_stored, group in groupby(batch.lines, lambda line: document.lines[line].stored is not None):
            run = list(group)
            if is_stored:
                translated += [[self._recall(document, line, request)] for line in run]
            else:
                translated += self._decode(Batch(document, range(run[0], run[-1] + 1)), request)
        return translated

    def _recall(self, document: SourceDocument, line: int, request: Request) -> Translation:
        writer, zeros = self.text.writer, dict.fromkeys(self.weights if request.features else (), 0.0)
        with self.system.naming_damage():
            trace = writer.trace_stored(document, line, request.details)
            return writer.finish(document, line, trace, 0.0, zeros, request.details)

    def _decode(self, batch: Batch, request: Request) -> list[list[Translation]]:
        count = max(request.nbest, MBR_CANDIDATES) if request.mbr else request.nbest
        found, ranking = self.search(batch, count, request.features, request.alternatives > 0), None
        if found.alternatives:
            from topicbtg.translation.derivation import Ranking

            ranking = Ranking(found.alternatives, self.search_weights, request.alternatives)
        writer, document, translated = self.text.writer, batch.document, []
        chosen = best_of_lines(found, request.nbest, self.decoder.unit if request.mbr else None)
        with self.system.naming_damage():
            for line, indices in zip(batch.lines, chosen, strict=True):
                # Different tokens can be written as the same text.
                by_text: dict[str, Translation] = {}
                for index in indices:
                    trace = writer.trace(document, line, found, index, request.details, ranking)
                    values = dict(zip(self.weights, found.features[index].tolist(), strict=False))
                    score = float(found.scores[index])
                    translation = writer.finish(document, line, trace, score, values, request.details)
                    by_text.setdefault(translation.text, translation)
                translated.append(list(by_text.values()))
        return translated
