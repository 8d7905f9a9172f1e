"""The one way through translation, for `translate`, `tune` and `experiment` alike:

1. read         text becomes words, topics and ids               reader.py
2. add options  spans get translations from outside the table    span_options.py
3. search       the decoder finds each line's best candidates    decoder/search.py
4. choose       whole candidates are rescored and ranked         choice.py
5. write        the chosen ones become text                      writer.py

`prepare` does the first two steps for a whole document. The rest work on one batch of its lines at a time.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, Self

from topicbtg.data.markup.review import TRAINING
from topicbtg.data.markup.segment import Segment
from topicbtg.data.records import record
from topicbtg.decoder.mbr import MBR_CANDIDATES
from topicbtg.decoder.search import Candidates, Decoder, Pruning
from topicbtg.options import require_range
from topicbtg.translation.choice import Rescorer, WithinBeam, best_of_lines, rescored
from topicbtg.translation.confidence import RIVALS, LineCandidates
from topicbtg.translation.line import Line
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation, reviewed
from topicbtg.translation.source_document import Batch, SourceDocument
from topicbtg.translation.span_options import FixedWords, OptionSource, feature_names, with_options
from topicbtg.translation.term_notes import with_terms
from topicbtg.translation.text_steps import TextSteps as TextSteps

if TYPE_CHECKING:
    from topicbtg.data.terms.glossary import Glossary
    from topicbtg.data.terms.translation_memory import TranslationMemory
    from topicbtg.translation.phrase_features import PhraseFeatures
    from topicbtg.translation.recall import Recall
    from topicbtg.translation.reviewer import Reviewer


def choose_pruning(beam: int, span_limit: int, all_bracketings: bool = False) -> Pruning:
    require_range("--beam", beam, 1, 100_000)
    require_range("--span-limit", span_limit, 0, 100_000)
    return replace(Pruning.for_beam(beam, span_limit), normal_form=not all_bracketings)


@record
class Additions:
    """What the caller adds to the model while a document is prepared. These stay in the caller's process."""

    glossary: "Glossary | None" = None
    memory: "TranslationMemory | None" = None
    phrase_features: "PhraseFeatures | None" = None
    option_sources: Sequence[OptionSource] = ()
    recall: "Recall | None" = None
    """Recalls from the memory and the corrections, as well as from the training text."""

    def __bool__(self) -> bool:
        return any(vars(self).values())


@record
class AddedFeatures:
    """The names of the features whose values come with each document."""

    of_phrases: tuple[str, ...] = ()
    of_options: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Pipeline:
    """The five steps for one system, under one set of weights. Threads may share one.

    Pickling sends a cluster's worker only what it needs to open the same files.
    """

    system: LoadedSystem
    text: TextSteps
    weights: Mapping[str, float]
    pruning: Pruning
    additions: Additions = field(default_factory=Additions)
    added_features: AddedFeatures = field(default_factory=AddedFeatures)
    rescorers: Sequence[Rescorer] = ()
    """The caller's. They choose from the candidates that the system's own have put first."""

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

    def with_additions(self, additions: Additions) -> Self:
        """A copy with other additions. They must bring no new features, since it shares this one's decoder."""
        other = replace(self, additions=additions)
        vars(other)["decoder"] = self.decoder
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        from topicbtg.translation.resident import by_reference

        return by_reference(self)

    @property
    def search_weights(self) -> dict[str, float]:
        """The weights of the features that the decoder computes, which is all but the rescorers'."""
        return self._weights_before([*self.system.rescorers, *self.rescorers])

    def _weights_before(self, rescorers: Sequence[Rescorer]) -> dict[str, float]:
        later = {name for rescorer in rescorers for name in rescorer.features}
        return {name: weight for name, weight in self.weights.items() if name not in later}

    @cached_property
    def _own_rescorers(self) -> list[Rescorer]:
        return [WithinBeam(rescorer, self.pruning.beam) for rescorer in self.system.rescorers]

    @cached_property
    def decoder(self) -> Decoder:
        added = self.added_features
        return self.system.decoder(
            self.search_weights, self.pruning, added.of_phrases, added.of_options, self.text.meaning
        )

    @cached_property
    def reviewer(self) -> "Reviewer":
        from topicbtg.translation.reviewer import Reviewer

        return Reviewer(self.text.lexicon, self.system.calibration(), self.text.drops_unknown)

    def prepare(self, lines: Sequence[str | Segment], request: Request) -> Iterator[SourceDocument]:
        """Reads a document and adds its options. With a window, the result is several short documents."""
        additions, lexicon, system = self.additions, self.text.lexicon, self.system.system
        sources = [
            FixedWords(lexicon.target_tokenizer),
            *self.text.reader.option_sources,
            *additions.option_sources,
        ]
        with self.system.naming_damage():
            documents = self._read(lines, request)
        # The caller's own code runs outside that block, so that the model is not blamed for its errors.
        for document in documents:
            if request.topics is not None:
                from topicbtg.translation.given_topics import under_topics

                document = under_topics(document, request.topics, self.text.reader.topic_model)
            if request.review and additions.glossary:
                document = with_terms(document, additions.glossary, lexicon.source_tokenizer)
            document = with_options(document, sources, lexicon.target_vocabulary, system.option_features)
            yield additions.phrase_features.attach(document) if additions.phrase_features else document

    def _read(self, lines: Sequence[str | Segment], request: Request) -> list[SourceDocument]:
        glossary, text = self.additions.glossary, self.text
        if recall := request.recall and (self.additions.recall or text.recall):
            with recall.session(glossary) as session:
                documents = text.reader.read(
                    lines, request.window, glossary, session if request.exact else None
                )
                return [session.with_offers(text.roles.with_roles(document)) for document in documents]
        documents = text.reader.read(
            lines, request.window, glossary, self.additions.memory if request.exact else None
        )
        needs_roles = self.system.system.keeps_meaning or request.review
        return list(map(text.roles.with_roles, documents) if needs_roles else documents)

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
                max([count, *(rescorer.candidates for rescorer in self._own_rescorers)]),
                with_features=request.features or request.review,
                with_leaves=True,
                with_alternatives=request.alternatives > 0,
                with_verdicts=request.review,
            )
        return self.rescored(batch, found, count)

    def rescored(self, batch: Batch, found: Candidates, count: int) -> Candidates:
        """The best `count` of each line's candidates from the decoder, with the features of every rescorer."""
        if own := self._own_rescorers:
            shortlist = max(rescorer.candidates for rescorer in own)
            with self.system.naming_damage():
                found = rescored(batch, found, own, self._weights_before(self.rescorers), shortlist, count)
        return rescored(batch, found, self.rescorers, self.weights) if self.rescorers else found

    def nbest_lists(self, batch: Batch, count: int) -> tuple[Candidates, list[str]]:
        """For tuning: each line's candidates as word ids, and the text of its best."""
        found = self.search(batch, Request(count, features=True))
        firsts = zip(batch.lines, found.line_offsets.tolist(), strict=False)
        with self.system.naming_damage():
            texts = [self.candidate_text(batch.document, line, found, at) for line, at in firsts]
        return found.without_leaves(), texts

    def candidate_text(self, document: SourceDocument, line: int, found: Candidates, index: int) -> str:
        """The text that the line gets if this candidate is chosen. A stored translation overrules them all."""
        if document.lines[line].stored:
            return self.text.writer.trace_stored(document, line, False).text
        return self.text.writer.trace(document, line, found, index).text

    def evidence(self, batch: Batch) -> list[tuple[str, list[float]] | None]:
        """For calibration: each line's best text and the evidence for its confidence, unless it is not decoded."""
        document, found = batch.document, self.search(batch, Request(review=True))
        results: list[tuple[str, list[float]] | None] = []
        for line, rivals in zip(batch.lines, self.by_line(found), strict=True):
            if not document.lines[line].words or document.lines[line].stored:
                results.append(None)
                continue
            trace = self.text.writer.trace(document, line, found, rivals.indices[0])
            results.append(
                (trace.text, self.reviewer.examine(document, line, trace, rivals, rivals.indices[0])[0])
            )
        return results

    def by_line(self, found: Candidates) -> list[LineCandidates]:
        names, spans = list(self.weights), pairwise(found.line_offsets.tolist())
        return [LineCandidates(found, range(*span), names, self.decoder.unit) for span in spans]

    def translate(self, batch: Batch, request: Request) -> list[list[Translation]]:
        """For each line, its distinct translations, best first."""
        document, translated = batch.document, []
        for is_decoded, group in groupby(
            batch.lines, lambda line: _needs_search(document.lines[line], request)
        ):
            run = list(group)
            if is_decoded:
                translated += self._decode(Batch(document, range(run[0], run[-1] + 1)), request)
            else:
                translated += [[] for _ in run]
        return [
            self._with_stored(document, line, found, request) if document.lines[line].stored else found
            for line, found in zip(batch.lines, translated, strict=True)
        ]

    def _with_stored(
        self, document: SourceDocument, line: int, decoded: list[Translation], request: Request
    ) -> list[Translation]:
        """The line's stored translation, and after it the others. If the decoder agrees, its score and trees stay."""
        writer, zeros = self.text.writer, dict.fromkeys(self.weights if request.features else (), 0.0)
        with self.system.naming_damage():
            trace = writer.trace_stored(document, line, request.details)
            best = writer.finish(document, line, trace, 0.0, zeros, request.details)
        if decoded and decoded[0].text == best.text and best._segment == decoded[0]._segment:
            best = decoded[0]
        if request.review:
            is_disputed = bool(decoded) and best is not decoded[0]
            best = reviewed(best, self.reviewer.of_stored(document, line, trace, is_disputed))
        return [best, *(other for other in decoded if other.text != best.text)][: request.nbest]

    def _decode(self, batch: Batch, request: Request) -> list[list[Translation]]:
        found, ranking = self.search(batch, request), None
        if found.alternatives:
            from topicbtg.translation.derivation import Ranking

            ranking = Ranking(found.alternatives, self.search_weights, request.alternatives)
        writer, document, translated = self.text.writer, batch.document, []
        names = self.weights if request.features else ()
        chosen = best_of_lines(found, request.nbest, self.decoder.unit if request.mbr else None)
        with self.system.naming_damage():
            for line, indices, rivals in zip(batch.lines, chosen, self.by_line(found), strict=True):
                # Different tokens can be written as the same text.
                by_text: dict[str, Translation] = {}
                for index in indices:
                    trace = writer.trace(document, line, found, index, request.details, ranking)
                    values = dict(zip(names, found.features[index].tolist(), strict=False)) if names else {}
                    score = found.scores.item(index)
                    translation = writer.finish(document, line, trace, score, values, request.details)
                    if request.review:
                        review = self.reviewer.of_candidate(document, line, trace, rivals, index)
                        translation = reviewed(translation, review)
                    by_text.setdefault(translation.text, translation)
                translated.append(list(by_text.values()))
        return translated


def _needs_search(line: Line, request: Request) -> bool:
    """Whether to decode the line. A stored translation makes that needless, with one exception.

    A line from the training text is still decoded if the caller wants more than its text, such as its features.
    """
    if line.stored is None:
        return True
    is_trained = line.stored.review is not None and line.stored.review.origin == TRAINING
    return is_trained and (request.nbest > 1 or request.features or request.details or request.review)
