"""A tuning or test set as the decoder takes it."""

from concurrent.futures import Executor
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.text.word_ids import offsets_of
from topicbtg.scoring.set_files import TextSet
from topicbtg.translation.batch_translator import BatchTranslator
from topicbtg.translation.batches import Batch, batches_of
from topicbtg.translation.text_codec import TextCodec
from topicbtg.tuning.metrics import ReferenceBleu
from topicbtg.tuning.nbest import NbestLists


class EncodedSet:
    """Documents with their references, encoded once and decoded many times."""

    def __init__(self, codec: TextCodec, text: TextSet) -> None:
        self._bleu = ReferenceBleu(text.references, lowercase=True)
        self.documents = [
            document
            for start, end in pairwise([*text.document_starts, len(text.source)])
            for document in codec.encode_windows(text.source[start:end], text.window)
        ]
        spans = pairwise(offsets_of([len(document.encoded) for document in self.documents]).tolist())
        self.reference_ids: list[list[NDArray[np.uint32]]] = []
        tokenizer = codec.target_tokenizer
        for document, (start, end) in zip(self.documents, spans, strict=True):
            new_ids: dict[str, int] = {}
            for word in document.new_words:
                codec.target_id(word, new_ids)
            for line in range(start, end):
                folded = [
                    tokenizer.fold(tokenizer.tokenize(reference[line])) for reference in text.references
                ]
                self.reference_ids.append(
                    [
                        np.array([codec.target_id(word, new_ids) for word in words], np.uint32)
                        for words in folded
                    ]
                )

    @property
    def batches(self) -> list[Batch]:
        return [batch for document in self.documents for batch in batches_of(document)]

    def decode(self, translator: BatchTranslator, nbest: int, executor: Executor) -> NbestLists:
        batches, texts = zip(
            *executor.map(partial(translator.search, count=nbest), self.batches), strict=True
        )
        return NbestLists(
            offsets_of(np.concatenate([np.diff(batch.line_offsets) for batch in batches])),
            offsets_of(np.concatenate([np.diff(batch.word_offsets) for batch in batches])),
            np.concatenate([batch.words for batch in batches]),
            np.concatenate([batch.features for batch in batches]),
            self._bleu.score([line for batch in texts for line in batch]),
        )
