"""The one way through translation, for `translate`, `tune` and `experiment` alike:

1. read         text becomes words, topics and ids               reader.py
2. add options  spans get translations from outside the table    span_options.py
3. search       the decoder finds each line's best candidates    decoder/search.py
4. choose       whole candidates are rescored and ranked         choice.py
5. write        the chosen ones become text                      writer.py

`prepare` does the first two steps for a whole document. The rest work on one batch of its lines at a time.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, Self

from topicbtg.data.markup.review import MEMORY
from topicbtg.data.markup.segment import Segment
from topicbtg.decoder.mbr import MBR_CANDIDATES
from topicbtg.decoder.search import Candidates, Decoder, Pruning
from topicbtg.models.lm.language_model import LanguageModelWords
from topicbtg.options import require_range
from topicbtg.translation.choice import Rescorer, best_of_lines, rescored
from topicbtg.translation.confidence import RIVALS, LineCandidates
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line_notes import LineNotes, terms_in
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.reader import Reader
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation, reviewed
from topicbtg.translation.source_document import Batch, SourceDocument
from topicbtg.translation.span_options import FixedWords, OptionSource, feature_names, with_options
from topicbtg.translation.spelling import Speller
from topicbtg.translation.word_kinds import meaning_arrays
from topicbtg.translation.word_roles import RoleFinder
from topicbtg.translation.writer import Writer

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary
    from topicbtg.data.terms.translation_memory import TranslationMemory
    from topicbtg.translation.phrase_features import PhraseFeatures
    from topicbtg.translation.reviewer import Reviewer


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
            usual = "copy" if self.lexicon.source_tokenizer.pretokenized else system.system.unknown
            speller = Speller(system.folder, self.lexicon, unknown or usual)
            self.reader, self.writer = Reader(system, self.lexicon), Writer(self.lexicon, speller)
            self.meaning = meaning_arrays(system.folder, self.lexicon)
            self.roles = RoleFinder(self.lexicon, system.folder.part("lm").load(LanguageModelWords))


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
        return self.system.decoder(
            self.search_weights, self.pruning, added.of_phrases, added.of_options, self.text.meaning
        )

    @cached_property
    def reviewer(self) -> "Reviewer":
        from topicbtg.translation.reviewer import Reviewer

        _, unknown = self.text.options
        return Reviewer(self.text.lexicon, self.system.calibration(), unknown == "drop")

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
            if self.system.system.keeps_meaning or request.review:
                document = self.text.roles.with_roles(document)
            if request.review:
                document = self._with_notes(document)
            document = with_options(document, sources, lexicon.target_vocabulary)
            yield additions.phrase_features.attach(document) if additions.phrase_features else document

    def _with_notes(self, document: SourceDocument) -> SourceDocument:
        glossary, tokenizer = self.additions.glossary, self.text.lexicon.source_tokenizer
        notes = [LineNotes(MEMORY, 1.0) if line.stored else LineNotes() for line in document.lines]
        if glossary:
            pairs = zip(document.lines, notes, strict=True)
            notes = [replace(own, terms=tuple(terms_in(line, glossary, tokenizer))) for line, own in pairs]
        return replace(document, notes=notes)

    def batches(self, lines: Sequence[str | Segment], request: Request) -> Iterator[Batch]:
        for document in self.prepare(lines, request):
            yield from document.batches()

    def search(self, batch: Batch, request: Request) -> Candidates:
        """Each line's candidates, rescored and best first: as many as the request or a later step needs."""
        needs = [request.nbest, request.mbr * MBR_CANDIDATES, request.review * RIVALS]
        count = max(needs + [rescorer.candidates for rescorer in self.rescorers])
        with self.system.naming_damage():
            found = self.decoder.decode(
                batch.document.encoded,
                batch.lines,
                count,
                with_features=request.features or request.review,
                with_leaves=True,
                with_alternatives=request.alternatives > 0,
                with_verdicts=request.review,
            )
        return rescored(batch, found, self.rescorers, self.weights) if self.rescorers else found

    def nbest_lists(self, batch: Batch, count: int) -> tuple[Candidates, list[str]]:
        """For tuning: each line's candidates as word ids, and the text of its best."""
        found = self.search(batch, Request(count, features=True))
        firsts = zip(batch.lines, found.line_offsets.tolist(), strict=False)
        with self.system.naming_damage():
            texts = [self.text.writer.trace(batch.document, line, found, at).text for line, at in firsts]
        return found.without_leaves(), texts

    def evidence(self, batch: Batch) -> list[tuple[str, list[float]] | None]:
        """For calibration: each line's best text and the evidence for its confidence, unless it is not decoded."""
        document, found = batch.document, self.search(batch, Request(review=True))
        results: list[tuple[str, list[float]] | None] = []
        for line, rivals in zip(batch.lines, self._by_line(found), strict=True):
            if not document.lines[line].words or document.lines[line].stored:
                results.append(None)
                continue
            trace = self.text.writer.trace(document, line, found, rivals.indices[0])
            results.append(
                (trace.text, self.reviewer.examine(document, line, trace, rivals, rivals.indices[0])[0])
            )
        return results

    def _by_line(self, found: Candidates) -> list[LineCandidates]:
        names, spans = list(self.weights), pairwise(found.line_offsets.tolist())
        return [LineCandidates(found, range(*span), names, self.decoder.unit) for span in spans]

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
            translation = writer.finish(document, line, trace, 0.0, zeros, request.details)
        if request.review:
            return reviewed(translation, self.reviewer.of_stored(document, line, trace))
        return translation

    def _decode(self, batch: Batch, request: Request) -> list[list[Translation]]:
        found, ranking = self.search(batch, request), None
        if found.alternatives:
            from topicbtg.translation.derivation import Ranking

            ranking = Ranking(found.alternatives, self.search_weights, request.alternatives)
        writer, document, translated = self.text.writer, batch.document, []
        names = self.weights if request.features else ()
        chosen = best_of_lines(found, request.nbest, self.decoder.unit if request.mbr else None)
        with self.system.naming_damage():
            for line, indices, rivals in zip(batch.lines, chosen, self._by_line(found), strict=True):
                # Different tokens can be written as the same text.
                by_text: dict[str, Translation] = {}
                for index in indices:
                    trace = writer.trace(document, line, found, index, request.details, ranking)
                    values = dict(zip(names, found.features[index].tolist(), strict=False))
                    score = float(found.scores[index])
                    translation = writer.finish(document, line, trace, score, values, request.details)
                    if request.review:
                        review = self.reviewer.of_candidate(document, line, trace, rivals, index)
                        translation = reviewed(translation, review)
                    by_text.setdefault(translation.text, translation)
                translated.append(list(by_text.values()))
        return translated
