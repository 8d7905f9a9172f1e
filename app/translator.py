"""Translating documents with one system of a model folder."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Reporter
from topicbtg.data.windows import require_window
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.decoder.mbr import MBR_CANDIDATES, rank_by_consensus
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
        unknown: str | None = None,
        pretokenized: bool = False,
        reporter: Reporter | None = None,
    ) -> Self:
        pruning = choose_pruning(beam, span_limit)
        loaded = LoadedSystem(ModelFolder.open(Path(model)), system)
        weights = loaded.weights(reporter or Reporter())
        return cls(loaded, loaded.codec(pretokenized, unknown), weights, loaded.decoder(weights, pruning))

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._weights)

    def translate(
        self, lines: Sequence[str], *, window: int | None = None, mbr: bool = False, threads: int | None = 1
    ) -> list[Translation]:
        """Translates the lines of one document or, with a `window`, of a text without document boundaries."""
        return [candidates[0] for candidates in self.stream([lines], window=window, mbr=mbr, threads=threads)]

    def stream(
        self,
        documents: Iterable[Sequence[str]],
        *,
        nbest: int = 1,
        features: bool = True,
        window: int | None = None,
        mbr: bool = False,
        threads: int | None = 1,
    ) -> Iterator[list[Translation]]:
        """Yields up to `nbest` distinct translations of each line, best first, reading documents as it goes.

        With `mbr` the best is the one that agrees most with the other likely ones, not the one that scores highest.
        """
        require_range("--nbest", nbest, 1, 100_000)
        require_window(window, has_docs=False)

        def jobs() -> Iterator[tuple[SourceDocument, range]]:
            for lines in documents:
                if isinstance(lines, str):
                    raise InputError(
                        "A document is a list of lines, not one string. Pass [text] or text.splitlines()."
                    )
                with self._system.naming_damage():
                    for document in self._codec.encode_windows(lines, window):
                        yield from ((document, batch) for batch in document.encoded.batches(BATCH_TOKENS))

        def work(job: tuple[SourceDocument, range]) -> list[list[Translation]]:
            with self._system.naming_damage():
                return self._translate_batch(*job, nbest, features, mbr)

        return (line for batch in map_in_order(work, jobs(), thread_count(threads)) for line in batch)

    def _translate_batch(
        self, document: SourceDocument, lines: range, nbest: int, with_features: bool, mbr: bool
    ) -> list[list[Translation]]:
        count = max(nbest, MBR_CANDIDATES) if mbr else nbest
        found = self._decoder.decode(document.encoded, lines, count, with_features)
        ids, starts, scores = found.words.tolist(), found.word_offsets.tolist(), found.scores.tolist()
        translated = []
        for line, (first, last) in zip(lines, pairwise(found.line_offsets.tolist()), strict=True):
            order: Sequence[int] = range(first, last)
            if mbr:
                order = rank_by_consensus(found, first, last, self._decoder.unit)[:nbest]
            # Different tokens can be written as the same text.
            by_text: dict[str, Translation] = {}
            for index in order:
                words = self._codec.words(document, ids[starts[index] : starts[index + 1]])
                text = self._codec.text(document, line, words)
                values = dict(zip(self._weights, found.features[index].tolist(), strict=False))
                by_text.setdefault(text, Translation(text, scores[index], values))
            translated.append(list(by_text.values()))
        return translated
