"""Translating a stream of documents on a cluster.

A worker gets whole documents as text. Two kinds are encoded here instead and go out as batches: a long one, so
that the workers can share it under one set of topics, and one that needs the caller's glossary, memory or features.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import TYPE_CHECKING

from topicbtg.cluster.checks import model_workers
from topicbtg.cluster.streaming import bundled, map_in_order
from topicbtg.cluster.workers import Workers
from topicbtg.translation.batch_translator import BatchTranslator, Translation
from topicbtg.translation.batches import Batch, Encoder, Request

if TYPE_CHECKING:
    from topicbtg.data.markup.segment import Segment

TASK_TOKENS = 3000
"""About 0.4 s of search, against the few milliseconds that Dask spends on a task."""
LONG_DOCUMENT = 3 * TASK_TOKENS
_BYTES_A_TOKEN = 5

_Document = Sequence["str | Segment"]


def spread(
    documents: Iterator[_Document],
    request: Request,
    encoder: Encoder,
    translator: BatchTranslator,
    cluster: str | Workers,
    threads: int,
) -> Iterator[list[Translation]]:
    """Each line's translations, in order."""

    def pieces() -> Iterator[tuple[_Document | Batch, int]]:
        for lines in documents:
            texts = (line if isinstance(line, str) else line.text for line in lines)
            tokens = sum(1 + len(text.encode()) // _BYTES_A_TOKEN for text in texts)
            if tokens <= LONG_DOCUMENT and encoder.needs_only_the_model:
                yield lines, tokens
            else:
                yield from (
                    (each, len(each.tokens) + len(each.lines)) for each in encoder.batches(lines, request)
                )

    with ExitStack() as stack:
        if not isinstance(cluster, Workers):
            cluster = stack.enter_context(model_workers(cluster, threads, translator.system.resolved_folder))
        task, jobs = partial(_translate, translator, request), bundled(pieces(), TASK_TOKENS)
        for lines in stack.enter_context(closing(map_in_order(task, jobs, cluster.executor, cluster.slots))):
            yield from lines


def _translate(
    translator: BatchTranslator, request: Request, pieces: list[_Document | Batch]
) -> list[list[Translation]]:
    encoder = Encoder(translator.system, translator.codec)
    return [
        line
        for piece in pieces
        for batch in ([piece] if isinstance(piece, Batch) else encoder.batches(piece, request))
        for line in translator.translate(batch, request)
    ]
