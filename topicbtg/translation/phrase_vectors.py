"""TBRAE's phrase embeddings as arrays, without torch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.text.word_ids import offsets_of
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.models.tbrae._scorer import Scorer
from topicbtg.models.tbrae.parameters import SIDES, TbraeParameters
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.loaded_system import LoadedSystem


class PhraseVectors:
    def __init__(self, loaded: LoadedSystem, lexicon: Lexicon) -> None:
        """A system that scores with no embeddings borrows the model's usual ones."""
        system = loaded.system
        if not system.embeddings and system.topics != SYSTEMS["topics"].topics:
            raise ModelError(f"The system {loaded.name} has no phrase vectors for its topics. Load another.")
        self._arrays = loaded.embedding_arrays
        self._parameters = TbraeParameters.from_arrays(self._arrays)
        self._scorer = Scorer(self._parameters)
        self._lexicon = lexicon

    def embed(
        self, phrases: Sequence[str], topics: NDArray[np.float32], side: str, space: str
    ) -> NDArray[np.float32]:
        """[phrases, dimension]: the unit vector of each phrase of one `side`, in the given `space`."""
        for name, value in (("side", side), ("space", space)):
            if value not in SIDES:
                raise InputError(f"{name} is {value!r}; use {' or '.join(map(repr, SIDES))}.")
        arrays, dimension = self._arrays, self._parameters.dimension
        vectors = self._halves(phrases, side)[:, :dimension]
        if self._parameters.topics:
            context = topics @ arrays["source_topics"]
            if side == "target":
                context = np.tanh(arrays["mapping_weight"] @ context + arrays["mapping_bias"])
            vectors = np.tanh(vectors + arrays[f"{side}_topical_weight"][:, dimension:] @ context)
        if space != side:
            vectors = np.tanh(
                vectors @ arrays[f"{side}_transform_weight"].T + arrays[f"{side}_transform_bias"]
            )
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), np.float32)

    def _halves(self, phrases: Sequence[str], side: str) -> NDArray[np.float32]:
        lexicon, scorer = self._lexicon, self._scorer
        tokenizer, vocabulary, halves = (
            (lexicon.source_tokenizer, lexicon.source_vocabulary, scorer.source_halves)
            if side == "source"
            else (lexicon.target_tokenizer, lexicon.target_vocabulary, scorer.target_halves)
        )
        tokens = [tokenizer.fold(tokenizer.tokenize(phrase)) for phrase in phrases]
        if not all(tokens):
            raise InputError(f"The phrase {phrases[tokens.index([])]!r} has no words, so it has no vector.")
        offsets = offsets_of([len(words) for words in tokens])
        return halves(
            vocabulary.encode(word for words in tokens for word in words), offsets[:-1], np.diff(offsets)
        )
