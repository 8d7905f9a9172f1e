"""Translating documents with one system of a model folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Reporter
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.decoder.search import Decoder, Pruning
from topicbtg.loaded_system import LoadedSystem
from topicbtg.model_folder import ModelFolder
from topicbtg.options import PathLike, require_range, thread_count
from topicbtg.streaming import map_in_order
from topicbtg.text_codec import SourceDocument, TextCodec

BATCH_TOKENS = 400
"""Lines go to a thread in batches of about this size, so that threads share even one document."""


@dataclass(frozen=True)
class Translation:
    text: str
    score: float
    features: Mapping[str, float]
    """Their sum under the translator's weights is the score."""


def choose_pruning(beam: int, span_limit: int) -> Pruning:
    require_range("--beam", beam, 1, 100_000)
    require_range("--span-limit", span_limit, 0, 100_000)
    return Pruning.for_beam(beam, span_limit)


class Translator:
    """Threads may share one. Make it with `load`."""

    def __init__(
        self, system: LoadedSystem, codec: TextCodec, weights: Mapping[str, float], decoder: Decoder
    ) -> None:
        self._system = system
        self._codec = codec
        self._weights = weights
        self._decoder = decoder

    @classmethod
    def load(
        cls,
        model: PathLike,
        *,
        system: str = DEFAULT_SYSTEM,
        beam: int = DEFAULT_BEAM,
        span_limit: int = DEFAULT_SPAN_LIMIT,
        pretokenized: bool = False,
        reporter: Reporter | None = None,
    ) -> Self:
        pruning = choose_pruning(beam, span_limit)
        loaded = LoadedSystem(ModelFolder.open(Path(model)), system)
        weights = loaded.weights(reporter or Reporter())
        return cls(loaded, loaded.codec(pretokenized), weights, loaded.decoder(weights, pruning))

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._weights)

    def translate(self, lines: Sequence[str], *, threads: int | None = 1) -> list[Translation]:
        """Translates the lines of one document."""
        return [candidates[0] for candidates in self.stream([lines], threads=threads)]

    def stream(
        self,
        documents: Iterable[Sequence[str]],
        *,
        nbest: int = 1,
        features: bool = True,
        threads: int | None = 1,
    ) -> Iterator[list[Translation]]:
        """Yields up to `nbest` distinct translations of each line, best first, reading documents as it goes."""
        for batch in self._batches(documents, nbest, features, threads):
            yield from batch

    def _batches(
        self, documents: Iterable[Sequence[str]], nbest: int, features: bool, threads: int | None
    ) -> Iterator[list[list[Translation]]]:
        require_range("--nbest", nbest, 1, 100_000)

        def jobs() -> Iterator[tuple[SourceDocument, range]]:
            for lines in documents:
                if isinstance(lines, str):
                    raise InputError(
                        "A document is a list of lines, not one string. Pass [text] or text.splitlines()."
                    )
                with self._system.naming_damage():
                    document = self._codec.encode(lines)
                yield from ((document, batch) for batch in document.encoded.batches(BATCH_TOKENS))

        return map_in_order(
            lambda job: self._translate_batch(*job, nbest, features), jobs(), thread_count(threads)
        )

    def _translate_batch(
        self, document: SourceDocument, lines: range, nbest: int, with_features: bool
    ) -> list[list[Translation]]:
        with self._system.naming_damage():
            found = self._decoder.decode(document.encoded, lines, nbest, with_features)
            words = self._codec.words(document, found.words.tolist())
        starts, scores, features = found.word_offsets.tolist(), found.scores.tolist(), found.features.tolist()
        first_candidates = found.line_offsets.tolist()
        translated = []
        for number, line in enumerate(lines):
            # Different tokens can be written as the same text.
            by_text: dict[str, Translation] = {}
            for index in range(first_candidates[number], first_candidates[number + 1]):
                text = self._codec.text(document, line, words[starts[index] : starts[index + 1]])
                values = dict(zip(self._weights, features[index], strict=False))
                by_text.setdefault(text, Translation(text, scores[index], values))
            translated.append(list(by_text.values()))
        return translated
