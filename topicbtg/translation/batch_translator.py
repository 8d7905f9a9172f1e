"""A system under one set of weights: searches a batch, and writes out what it finds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

from topicbtg.decoder.mbr import MBR_CANDIDATES, rank_by_consensus
from topicbtg.decoder.search import Candidates, Pruning
from topicbtg.options import require_range
from topicbtg.translation.batches import Batch, Request
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.text_codec import SourceDocument, TextCodec

if TYPE_CHECKING:
    from topicbtg.data.markup.segment import Segment
    from topicbtg.models.phrases.inner_links import PhraseLinker
    from topicbtg.translation.derivation import Ranking
    from topicbtg.translation.details import Details
    from topicbtg.translation.traced_document import TracedDocument


@dataclass(frozen=True)
class Translation:
    text: str
    score: float
    features: Mapping[str, float]
    """Their sum under the translator's weights is the score."""
    details: "Details | None" = None
    """Tokens, word links, topics, phrase pairs and trees, if they were asked for."""
    _segment: "Segment | None" = field(default=None, repr=False)
    """For our own file formats: the text with its markup, if the line was a segment."""


def choose_pruning(beam: int, span_limit: int) -> Pruning:
    require_range("--beam", beam, 1, 100_000)
    require_range("--span-limit", span_limit, 0, 100_000)
    return Pruning.for_beam(beam, span_limit)


class BatchTranslator:
    """Threads may share one. A worker of a cluster gets only what it needs to open the same files."""

    def __init__(
        self,
        system: LoadedSystem,
        codec: TextCodec,
        weights: Mapping[str, float],
        pruning: Pruning,
        added: Iterable[str] = (),
    ) -> None:
        """`added` names the features written in Python, whose values come with each batch."""
        self.system, self.codec, self.weights = system, codec, dict(weights)
        self.pruning, self.added = pruning, tuple(added)
        self.decoder = system.decoder(weights, pruning, self.added)

    def __reduce__(self) -> tuple[Any, ...]:
        from topicbtg.translation.resident import by_reference

        return by_reference(self)

    def search(self, batch: Batch, count: int) -> tuple[Candidates, list[str]]:
        """Up to `count` candidates for each line, as word ids, and the text of each line's best."""
        with self.system.naming_damage():
            found = self.decoder.decode(batch.document.encoded, batch.lines, count)
            firsts = zip(batch.lines, found.line_offsets.tolist(), strict=False)
            return found, [self._write(batch.document, None, line, found, at).text for line, at in firsts]

    def translate(self, batch: Batch, request: Request) -> list[list[Translation]]:
        """For each line, its distinct translations, best first."""
        traced = None
        translated = []
        with self.system.naming_damage():
            if batch.traced is not None:
                from topicbtg.translation.traced_document import TracedDocument

                traced = TracedDocument(
                    self.codec, self._linker, batch.document, batch.traced, request.details
                )
            for is_stored, numbers in groupby(batch.lines, lambda line: traced and traced.is_stored(line)):
                run = list(numbers)
                if traced and is_stored:
                    zeros = dict.fromkeys(self.weights if request.features else (), 0.0)
                    for each in map(traced.recall, run):
                        translated.append([Translation(each.text, 0.0, zeros, each.details, each.segment)])
                else:
                    translated += self._decode(batch.document, traced, range(run[0], run[-1] + 1), request)
        return translated

    @cached_property
    def _linker(self) -> "PhraseLinker":
        from topicbtg.data.text.stop_words import stop_list
        from topicbtg.models.phrases.inner_links import PhraseLinker

        codec = self.codec
        function_words = stop_list(codec.target_tokenizer.language) or ()
        return PhraseLinker(
            self.system.table, codec.source_vocabulary, codec.target_vocabulary, function_words
        )

    def _decode(
        self, document: SourceDocument, traced: "TracedDocument | None", lines: range, request: Request
    ) -> Iterator[list[Translation]]:
        count = max(request.nbest, MBR_CANDIDATES) if request.mbr else request.nbest
        found = self.decoder.decode(
            document.encoded, lines, count, request.features, traced is not None, request.alternatives > 0
        )
        ranking = None
        if found.alternatives:
            from topicbtg.translation.derivation import Ranking

            ranking = Ranking(found.alternatives, self.weights, request.alternatives)
        for line, (first, last) in zip(lines, pairwise(found.line_offsets.tolist()), strict=True):
            order: Sequence[int] = range(first, last)
            if request.mbr:
                order = rank_by_consensus(found, first, last, self.decoder.unit)[: request.nbest]
            # Different tokens can be written as the same text.
            by_text: dict[str, Translation] = {}
            for index in order:
                translation = self._write(document, traced, line, found, index, ranking)
                by_text.setdefault(translation.text, translation)
            yield list(by_text.values())

    def _write(
        self,
        document: SourceDocument,
        traced: "TracedDocument | None",
        line: int,
        found: Candidates,
        index: int,
        ranking: "Ranking | None" = None,
    ) -> Translation:
        ids = found.words[found.word_offsets[index] : found.word_offsets[index + 1]].tolist()
        score = float(found.scores[index])
        values = dict(zip(self.weights, found.features[index].tolist(), strict=False))
        if traced is None:
            return Translation(
                self.codec.text(document, line, self.codec.words(document, ids)), score, values
            )
        output = traced.write(
            line, ids, found.leaves[found.leaf_offsets[index] : found.leaf_offsets[index + 1]], ranking
        )
        return Translation(output.text, score, values, output.details, output.segment)
