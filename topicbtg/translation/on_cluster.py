"""Translating a stream of documents on a cluster.

A worker gets whole documents as text. Two kinds are prepared here instead and go out as batches: a long one, so
that the workers can share it under one set of topics, and one that needs the caller's glossary, memory,
corrections or features.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial

from topicbtg.cluster.checks import model_workers
from topicbtg.cluster.streaming import bundled, map_in_order
from topicbtg.cluster.workers import Workers
from topicbtg.data.markup.segment import Segment
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation
from topicbtg.translation.source_document import Batch

TASK_TOKENS = 3000
"""About 0.4 s of search, against the few milliseconds that Dask spends on a task."""
LONG_DOCUMENT = 3 * TASK_TOKENS
_BYTES_A_TOKEN = 5

_Document = Sequence[str | Segment]


def spread(
    documents: Iterator[_Document],
    request: Request,
    current: Callable[[], Pipeline],
    cluster: str | Workers,
    threads: int,
) -> Iterator[list[Translation]]:
    """Each line's translations, in order. `current` gives the pipeline for each next document."""
    pipeline = current()

    def pieces() -> Iterator[tuple[_Document | Batch, int]]:
        for lines in documents:
            texts = (line if isinstance(line, str) else line.text for line in lines)
            tokens = sum(1 + len(text.encode()) // _BYTES_A_TOKEN for text in texts)
            own = current()
            if tokens <= LONG_DOCUMENT and not own.additions:
                yield lines, tokens
            else:
                yield from (
                    (each, len(each.tokens) + len(each.lines)) for each in own.batches(lines, request)
                )

    with ExitStack() as stack:
        if not isinstance(cluster, Workers):
            cluster = stack.enter_context(model_workers(cluster, threads, pipeline.system.resolved_folder))
        task, jobs = partial(_translate, pipeline, request), bundled(pieces(), TASK_TOKENS)
        for lines in stack.enter_context(closing(map_in_order(task, jobs, cluster.executor, cluster.slots))):
            yield from lines


def _translate(
    pipeline: Pipeline, request: Request, pieces: list[_Document | Batch]
) -> list[list[Translation]]:
    return [
        line
        for piece in pieces
        for batch in ([piece] if isinstance(piece, Batch) else pipeline.batches(piece, request))
        for line in pipeline.translate(batch, request)
    ]
