"""A tuning or test set as the decoder takes it."""

from concurrent.futures import Executor
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import offsets_of
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.source_document import Batch, TargetIds
from topicbtg.tuning.metrics import ReferenceBleu
from topicbtg.tuning.nbest import NbestLists


class EncodedSet:
    """Documents with their references, encoded once and decoded many times."""

    def __init__(self, pipeline: Pipeline, text: TextSet) -> None:
        self._bleu = ReferenceBleu(text.references, lowercase=True)
        self.documents = [
            document
            for start, end in pairwise([*text.document_starts, len(text.source)])
            for document in pipeline.prepare(text.source[start:end], Request(window=text.window))
        ]
        spans = pairwise(offsets_of([len(document.encoded) for document in self.documents]).tolist())
        self.reference_ids: list[list[NDArray[np.uint32]]] = []
        lexicon = pipeline.text.lexicon
        tokenizer = lexicon.target_tokenizer
        for document, (start, end) in zip(self.documents, spans, strict=True):
            target_ids = TargetIds(lexicon.target_vocabulary, document.new_words)
            for line in range(start, end):
                folded = [
                    tokenizer.fold(tokenizer.tokenize(reference[line])) for reference in text.references
                ]
                self.reference_ids.append(
                    [np.array(list(map(target_ids, words)), np.uint32) for words in folded]
                )

    @property
    def batches(self) -> list[Batch]:
        return [batch for document in self.documents for batch in document.batches()]

    def decode(self, pipeline: Pipeline, nbest: int, executor: Executor) -> NbestLists:
        batches, texts = zip(
            *executor.map(partial(pipeline.nbest_lists, count=nbest), self.batches), strict=True
        )
        return NbestLists(
            offsets_of(np.concatenate([np.diff(batch.line_offsets) for batch in batches])),
            offsets_of(np.concatenate([np.diff(batch.word_offsets) for batch in batches])),
            np.concatenate([batch.words for batch in batches]),
            np.concatenate([batch.features for batch in batches]),
            self._bleu.score([line for batch in texts for line in batch]),
        )
