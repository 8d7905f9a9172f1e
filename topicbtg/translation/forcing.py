"""Forces the decoder to give a line's reference, and says why the ordinary search gave something else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, islice
from typing import Literal, cast, get_args

import numpy as np

from topicbtg.cluster.streaming import map_in_threads
from topicbtg.data.errors import InputError
from topicbtg.data.markup.segment import Segment
from topicbtg.decoder.forcing import force_line
from topicbtg.decoder.search import Candidates
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation
from topicbtg.translation.source_document import Batch, SourceDocument, TargetIds

Verdict = Literal["correct", "search error", "model error", "undecided", "missing phrase"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""Of a line's several references, the one whose verdict comes first here is reported."""
LISTED = 100
"""How many of a line's best translations are kept, for the oracle."""

_ROUNDING = 1e-5
"""Two sums of the same float32 terms differ by about this share."""


@dataclass(frozen=True)
class Diagnosis:
    """How a line's reference compares with its translation. Case and spacing are ignored."""

    verdict: Verdict
    """`correct`: the output is the reference. `search error`: the reference scores higher, but pruning lost it.
    `model error`: the reference scores no higher. `missing phrase`: no derivation gives the reference.
    `undecided`: the reference has too many derivations to search."""
    output: Translation
    forced: Translation | None
    """The reference's best derivation, with its score, features and details. None if there is none."""
    missing_source: list[str] = field(default_factory=list)
    missing_target: list[str] = field(default_factory=list)
    """The words of the line, and of the reference, that are in no phrase pair which the two have in common."""
    _listed: list[str] = field(default_factory=list, repr=False)


def diagnose(
    pipeline: Pipeline,
    documents: Iterable[Sequence[str | Segment]],
    references: Iterable[Sequence[str]],
    request: Request,
    threads: int,
) -> Iterator[Diagnosis]:
    """Yields a diagnosis for each line of the documents. `references` holds each line's one or more."""
    forcer, remaining = _Forcer(pipeline), iter(references)
    batches = (batch for lines in documents for batch in pipeline.batches(lines, request))
    jobs = ((batch, list(islice(remaining, len(batch.lines)))) for batch in batches)
    for diagnoses in map_in_threads(forcer.diagnose_batch, jobs, threads):
        yield from diagnoses


def references_by_line(references: Iterable[str | Sequence[str]], lines: int) -> list[list[str]]:
    """Checks a caller's references: for each line, a string or a list of strings."""
    if isinstance(references, str) or not isinstance(references, Iterable):
        raise InputError("references is a list with an item for each line. For one line, pass [text].")
    listed = [list(each) if isinstance(each, list | tuple) else [each] for each in references]
    if len(listed) != lines:
        raise InputError(
            f"There are {len(listed):,} references for {lines:,} lines. Give one item for each line."
        )
    for number, own in enumerate(listed, 1):
        if not own or not all(isinstance(each, str) for each in own):
            raise InputError(f"The reference of line {number} is not a string or a list of strings.")
    return cast(list[list[str]], listed)


class _Forcer:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._lexicon, self._writer = pipeline, pipeline.text.lexicon, pipeline.text.writer
        # The beam also limits a span's phrase options, and an option that it cuts off is a search error too.
        self._unpruned = replace(pipeline, pruning=pipeline.pruning.without_beam()).decoder

    def diagnose_batch(self, job: tuple[Batch, list[Sequence[str]]]) -> list[Diagnosis]:
        batch, references = job
        document, found = batch.document, self._pipeline.search(batch, Request(LISTED, features=True))
        diagnoses = []
        with self._pipeline.system.naming_damage():
            for at, (line, own) in enumerate(zip(batch.lines, references, strict=True)):
                indices = range(*found.line_offsets[at : at + 2])[:LISTED]
                listed = [self._writer.trace(document, line, found, index).text for index in indices]
                output = self._translation(document, line, found, indices[0])
                each = map(partial(self._diagnose, document, line, output, listed, found, indices), own)
                diagnoses.append(replace(min(each, key=_rank), _listed=listed))
        return diagnoses

    def _diagnose(
        self,
        document: SourceDocument,
        line: int,
        output: Translation,
        listed: list[str],
        found: Candidates,
        indices: range,
        reference: str,
    ) -> Diagnosis:
        tokenizer, words = self._lexicon.target_tokenizer, document.lines[line].words
        tokens, key = tokenizer.tokenize(reference), self._key(reference)
        # The writer may spell a word otherwise than the decoder, as when it romanises one, so a listed
        # translation can read as the reference while no derivation has the reference's tokens.
        rank = next((rank for rank, text in enumerate(listed) if self._key(text) == key), None)
        derivations = [] if rank is None else [self._translation(document, line, found, indices[rank])]
        failure = Diagnosis("missing phrase", output, None, [], tokens)
        if words:
            ids = map(TargetIds(self._lexicon.target_vocabulary, document.new_words), tokenizer.fold(tokens))
            try:
                forced = force_line(self._unpruned, document.encoded, line, np.fromiter(ids, np.uint32))
            except OverflowError:
                failure = Diagnosis("undecided", output, None)
            else:
                sources = [word.text for word in compress(words, ~forced.source_matched)]
                failure = replace(
                    failure,
                    missing_source=sources,
                    missing_target=list(compress(tokens, ~forced.reference_matched)),
                )
                if forced.best:
                    derivations.append(
                        self._translation(document, line, self._rescored(document, line, forced.best), 0)
                    )
        if not derivations:
            return failure
        best = max(derivations, key=lambda derivation: derivation.score)
        if rank == 0:
            return Diagnosis("correct", output, best)
        is_better = best.score - output.score > _ROUNDING * max(abs(output.score), 1)
        return Diagnosis("search error" if is_better else "model error", output, best)

    def _key(self, text: str) -> str:
        tokenizer = self._lexicon.target_tokenizer
        return " ".join(tokenizer.fold(tokenizer.tokenize(text)))

    def _rescored(self, document: SourceDocument, line: int, found: Candidates) -> Candidates:
        return self._pipeline.rescored(Batch(document, range(line, line + 1)), found, 1)

    def _translation(self, document: SourceDocument, line: int, found: Candidates, index: int) -> Translation:
        trace = self._writer.trace(document, line, found, index, details=True)
        features = dict(zip(self._pipeline.weights, found.features[index].tolist(), strict=False))
        return self._writer.finish(document, line, trace, float(found.scores[index]), features, details=True)


def _rank(diagnosis: Diagnosis) -> tuple[int, float]:
    """Among equal verdicts, the reference that comes closest: by its score, or else by its missing words."""
    distance = -diagnosis.forced.score if diagnosis.forced else len(diagnosis.missing_target)
    return VERDICTS.index(diagnosis.verdict), distance
