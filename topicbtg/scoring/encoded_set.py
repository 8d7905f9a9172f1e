"""A tuning or test set as the decoder takes it."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.markup.accelerators import paired_accelerators
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.decoder.search import Candidates
from topicbtg.scoring.objective import Objective
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.given_topics import topic_shares
from topicbtg.translation.line import Line
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.source_document import Batch, SourceDocument, TargetIds
from topicbtg.tuning.nbest import NbestLists


def prepared(pipeline: Pipeline, text: TextSet, recall: bool = True) -> Iterator[SourceDocument]:
    model = pipeline.text.reader.topic_model
    for number, (start, end) in enumerate(pairwise([*text.document_starts, len(text.source)])):
        given = topic_shares(text.topic_shares[number], model) if text.topic_shares else None
        yield from pipeline.prepare(
            text.source[start:end], Request(window=text.window, topics=given, recall=recall)
        )


def _as_decoded(source: str, reference: str, line: Line) -> str:
    """The reference without its accelerator, if the decoder works without the source's."""
    accelerator = paired_accelerators(source, reference)[1] if line.accelerator else None
    return accelerator.removed_from(reference) if accelerator else reference


class EncodedSet:
    """Documents with their references, encoded once and decoded many times.

    For plain BLEU, the optimiser compares candidates with references in the model's own tokens, which is quick.
    For any other objective, every candidate is written out and split as the metric splits it.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        text: TextSet,
        objective: Objective | None = None,
        documents: Iterable[SourceDocument] | None = None,
    ) -> None:
        """`documents` take the place of the text's own, if it has been prepared in another way."""
        self._objective = objective or Objective(text.references)
        self.documents = list(prepared(pipeline, text) if documents is None else documents)
        spans = pairwise(offsets_of([len(document.encoded) for document in self.documents]).tolist())
        self.reference_words: list[list[NDArray[np.uint32]]] = []
        """For each line, its references in the ids of the decoder's output."""
        lexicon = pipeline.text.lexicon
        tokenizer = lexicon.target_tokenizer
        for document, (start, end) in zip(self.documents, spans, strict=True):
            target_ids = TargetIds(lexicon.target_vocabulary, document.new_words)
            for line in range(start, end):
                folded = [
                    tokenizer.fold(
                        tokenizer.tokenize(
                            _as_decoded(text.source[line], reference[line], document.lines[line - start])
                        )
                    )
                    for reference in text.references
                ]
                self.reference_words.append(
                    [np.array(list(map(target_ids, words)), np.uint32) for words in folded]
                )

    @property
    def batches(self) -> list[Batch]:
        return [batch for document in self.documents for batch in document.batches()]

    @property
    def reference_ids(self) -> list[list[NDArray[np.uint32]]]:
        """For each line, its references in the ids that `decode` gives."""
        return self.reference_words if self._objective.is_default else self._objective.metric.reference_ids

    def decode(self, pipeline: Pipeline, nbest: int, executor: Executor) -> NbestLists:
        objective, found, best_texts = self._objective, [], []
        words: list[NDArray[np.uint32]] = []
        lengths: list[NDArray[np.int64]] = []
        task = pipeline.nbest_lists if objective.is_default else partial(written_lists, pipeline)
        for lists, texts in executor.map(partial(task, count=nbest), self.batches):
            found.append(lists)
            if objective.is_default:
                best_texts += texts
                words.append(lists.words)
                lengths.append(np.diff(lists.word_offsets))
            else:
                best_texts += [texts[first] for first in lists.line_offsets[:-1]]
                encoded = list(map(objective.metric.encode, texts))
                words.append(np.fromiter(chain.from_iterable(encoded), np.uint32))
                lengths.append(np.fromiter(map(len, encoded), np.int64))
        return NbestLists(
            offsets_of(np.concatenate([np.diff(lists.line_offsets) for lists in found])),
            offsets_of(np.concatenate(lengths)),
            np.concatenate(words),
            np.concatenate([lists.features for lists in found]),
            *objective.scores(best_texts),
        )


def written_lists(pipeline: Pipeline, batch: Batch, count: int) -> tuple[Candidates, list[str]]:
    """Each line's candidates, and the text of every one."""
    found = pipeline.search(batch, Request(count, features=True))
    lines = np.repeat(batch.lines, np.diff(found.line_offsets)).tolist()
    with pipeline.system.naming_damage():
        texts = [
            pipeline.candidate_text(batch.document, line, found, index) for index, line in enumerate(lines)
        ]
    return found.without_leaves(), texts
