"""`tune`: fits a system's weights to a tuning set and stores them in the model folder."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.corpus import offsets_of
from topicbtg.data.documents import starts_or_blocks
from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.progress import Reporter
from topicbtg.data.text_files import read_lines
from topicbtg.decoder.defaults import DEFAULT_BEAM, DEFAULT_SPAN_LIMIT, DEFAULT_SYSTEM
from topicbtg.decoder.search import Candidates, Decoder
from topicbtg.decoder.weights import write_weights
from topicbtg.loaded_system import LoadedSystem
from topicbtg.model_folder import ModelFolder
from topicbtg.options import PathLike, path_list, require_range, require_seed, thread_count, thread_pool
from topicbtg.text_codec import TextCodec
from topicbtg.translator import BATCH_TOKENS, choose_pruning
from topicbtg.tuning.loop import TuningSettings, tune_weights
from topicbtg.tuning.metrics import ReferenceBleu
from topicbtg.tuning.nbest import NbestLists


@dataclass(frozen=True)
class TunedWeights:
    weights: Mapping[str, float]
    bleu: float
    """Lower-cased, on the tuning set."""
    start_bleu: float


def tune(
    model: PathLike,
    *,
    source: PathLike,
    references: PathLike | Sequence[PathLike],
    docs: PathLike | None = None,
    system: str = DEFAULT_SYSTEM,
    optimizer: str = "mert",
    runs: int = 1,
    rounds: int = TuningSettings.rounds,
    nbest: int = 100,
    beam: int = DEFAULT_BEAM,
    span_limit: int = DEFAULT_SPAN_LIMIT,
    resume: bool = False,
    pretokenized: bool = False,
    encoding: str = "utf-8",
    threads: int | None = None,
    seed: int = 1,
    reporter: Reporter | None = None,
) -> TunedWeights:
    """Starts from the system's default weights or, with `resume`, from those in the model folder."""
    reporter, threads = reporter or Reporter(), thread_count(threads)
    require_seed(seed)
    require_range("--nbest", nbest, 2, 10_000)
    require_range("--runs", runs, 1, 100)
    settings, pruning = TuningSettings(optimizer=optimizer, rounds=rounds), choose_pruning(beam, span_limit)
    loaded = LoadedSystem(ModelFolder.open(Path(model)), system)
    start = loaded.weights(reporter) if resume else loaded.default_weights
    path = loaded.folder.weights_path(system)
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise ModelError(f"{path.parent} cannot be written: {error.strerror}. Tune a copy of the model.") from None
    text = read_reference_text(source, references, docs, encoding, reporter)
    with loaded.naming_damage():
        tuning_set = ReferenceSet(TextCodec(loaded.folder, pretokenized), text)

    with thread_pool(threads) as executor:

        def decode(values: NDArray[np.float64]) -> NbestLists:
            decoder = loaded.decoder(dict(zip(start, values.tolist(), strict=True)), pruning)
            with loaded.naming_damage():
                return tuning_set.decode(decoder, nbest, executor)

        result = tune_weights(
            decode,
            tuning_set.reference_ids,
            np.array(list(start.values())),
            settings=settings,
            runs=runs,
            seed=seed,
            threads=threads,
            reporter=reporter,
        )
    weights = dict(zip(start, result.weights.tolist(), strict=True))
    write_weights(path, weights, loaded.version, f"BLEU {result.bleu:.2f} on {len(text.source)} tuning lines")
    return TunedWeights(weights, result.bleu, result.start_bleu)


@dataclass(frozen=True)
class ReferenceText:
    source: list[str]
    references: list[list[str]]
    document_starts: list[int]


def read_reference_text(
    source: PathLike, references: PathLike | Sequence[PathLike], docs: PathLike | None, encoding: str, reporter: Reporter
) -> ReferenceText:
    paths = [Path(source), *path_list(references)]
    if len(paths) < 2:
        raise InputError("Give at least one --reference.")
    texts = [list(read_lines(path, encoding)) for path in paths]
    counts = {str(path): len(lines) for path, lines in zip(paths, texts, strict=True)}
    starts = starts_or_blocks(None if docs is None else Path(docs), counts, encoding, reporter)
    for path, lines in zip(paths, texts, strict=True):
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} has no text. Give some hundreds of sentences and their translations.")
    return ReferenceText(texts[0], texts[1:], starts)


class ReferenceSet:
    """Documents with their references, encoded once and decoded many times."""

    def __init__(self, codec: TextCodec, text: ReferenceText) -> None:
        self._codec = codec
        self._bleu = ReferenceBleu(text.references, lowercase=True)
        spans = list(pairwise([*text.document_starts, len(text.source)]))
        self.documents = [codec.encode(text.source[start:end]) for start, end in spans]
        self.reference_ids: list[list[NDArray[np.uint32]]] = []
        tokenizer = codec.target_tokenizer
        for document, (start, end) in zip(self.documents, spans, strict=True):
            new_ids: dict[str, int] = {}
            for word in document.new_words:
                codec.target_id(word, new_ids)
            for line in range(start, end):
                folded = [tokenizer.fold(tokenizer.tokenize(reference[line])) for reference in text.references]
                self.reference_ids.append(
                    [np.array([codec.target_id(word, new_ids) for word in words], np.uint32) for words in folded]
                )

    def decode(self, decoder: Decoder, nbest: int, executor: Executor) -> NbestLists:
        def decode_batch(job: tuple[int, range]) -> tuple[Candidates, list[str]]:
            document, lines = self.documents[job[0]], job[1]
            found = decoder.decode(document.encoded, lines, nbest)
            best = []
            for line, first in zip(lines, found.line_offsets.tolist(), strict=False):
                ids = found.words[found.word_offsets[first] : found.word_offsets[first + 1]].tolist()
                best.append(self._codec.text(document, line, self._codec.words(document, ids)))
            return found, best

        jobs = [(number, lines) for number, each in enumerate(self.documents) for lines in each.encoded.batches(BATCH_TOKENS)]
        batches, texts = zip(*executor.map(decode_batch, jobs), strict=True)
        return NbestLists(
            offsets_of(np.concatenate([np.diff(batch.line_offsets) for batch in batches])),
            offsets_of(np.concatenate([np.diff(batch.word_offsets) for batch in batches])),
            np.concatenate([batch.words for batch in batches]),
            np.concatenate([batch.features for batch in batches]),
            self._bleu.score([line for batch in texts for line in batch]),
        )
