"""From a document's lines to the batches that the search takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.text_codec import SourceDocument, TextCodec

if TYPE_CHECKING:
    from topicbtg.data.markup.segment import Segment
    from topicbtg.data.terms.glossary import Glossary
    from topicbtg.data.terms.translation_memory import TranslationMemory
    from topicbtg.translation.line import Line
    from topicbtg.translation.phrase_features import PhraseFeatures

BATCH_TOKENS = 400
"""Lines go to a thread in batches of about this size, so that threads share even one document."""


@dataclass(frozen=True)
class Request:
    """What `Translator.stream` was asked for."""

    nbest: int = 1
    features: bool = False
    details: bool = False
    alternatives: int = 0
    mbr: bool = False
    window: int | None = None
    topics: NDArray[np.float32] | None = None


@dataclass(frozen=True)
class Batch:
    """Some lines of an encoded document. Another process gets only these lines, under the whole's topics."""

    document: SourceDocument
    lines: range
    traced: "list[Line] | None" = None
    """For every line of the document, if the output must know where its words came from."""

    @property
    def tokens(self) -> range:
        encoded = self.document.encoded
        return range(*encoded.sentence_offsets[encoded.line_offsets[[self.lines.start, self.lines.stop]]])

    def __reduce__(self) -> tuple[Any, ...]:
        whole, own, tokens = self.document, slice(self.lines.start, self.lines.stop), self.tokens
        sentences = whole.encoded.line_offsets[own.start : own.stop + 1]
        encoded = replace(
            whole.encoded,
            tokens=whole.encoded.tokens[tokens.start : tokens.stop],
            sentence_offsets=whole.encoded.sentence_offsets[sentences[0] : sentences[-1] + 1] - tokens.start,
            line_offsets=sentences - sentences[0],
        )
        part = replace(whole, encoded=encoded, surface=whole.surface[own], folded=whole.folded[own])
        return Batch, (part, range(len(self.lines)), self.traced and self.traced[own])


def batches_of(document: SourceDocument, traced: "list[Line] | None" = None) -> list[Batch]:
    return [Batch(document, lines, traced) for lines in document.encoded.batches(BATCH_TOKENS)]


@dataclass(frozen=True)
class Encoder:
    """All that happens before the search: tokens, topics, terms, stored translations and the caller's features."""

    system: LoadedSystem
    codec: TextCodec
    glossary: "Glossary | None" = None
    memory: "TranslationMemory | None" = None
    features: "PhraseFeatures | None" = None

    @property
    def needs_only_the_model(self) -> bool:
        return not (self.glossary or self.memory or self.features)

    def batches(self, lines: Sequence["str | Segment"], request: Request) -> Iterator[Batch]:
        for document, traced in self.documents(lines, request):
            yield from batches_of(self.adjusted(document, request.topics), traced)

    def documents(
        self, lines: Sequence["str | Segment"], request: Request
    ) -> Iterator[tuple[SourceDocument, "list[Line] | None"]]:
        """One, or with a window a short one for each run of lines."""
        plain = [line for line in lines if isinstance(line, str)]
        with self.system.naming_damage():
            if request.details or self.glossary or self.memory or len(plain) < len(lines):
                from topicbtg.translation.tracer import Tracer

                yield from Tracer(self.codec, self.glossary, self.memory).encode_windows(
                    lines, request.window
                )
            else:
                yield from ((document, None) for document in self.codec.encode_windows(plain, request.window))

    def adjusted(self, document: SourceDocument, topics: NDArray[np.float32] | None) -> SourceDocument:
        """Call it outside `naming_damage`, which would blame the model for an error in the caller's feature."""
        if topics is not None:
            from topicbtg.translation.given_topics import under_topics

            document = under_topics(document, topics, self.codec.topic_model)
        return self.features.attach(document) if self.features else document
