"""The forward pass of BRAE and TBRAE in torch. Equation numbers are Ruan and Ji's, and n is the dimension."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from topicbtg.models.tbrae.batches import Batch, Phrases


@dataclass(frozen=True)
class Embedded:
    """[phrases, n] vectors in their own language's space, and transformed into the other's."""

    own: Tensor
    transformed: Tensor

    def select(self, index: Tensor) -> "Embedded":
        return Embedded(self.own.index_select(0, index), self.transformed.index_select(0, index))


@dataclass(frozen=True)
class EmbeddedBatch:
    source: Embedded
    source_noise: Embedded
    target: Embedded
    target_noise: Embedded
    rivals: Embedded
    reconstruction_error: Tensor
    """[rows]: equation 3, over both phrases of each pair."""
    mapping_error: Tensor
    """[rows]: equation 5."""


class Language:
    """One side's word vectors, autoencoder, topic vectors and layers."""

    def __init__(self, tensors: Mapping[str, Tensor], side: str) -> None:
        self._tensors = {
            name.removeprefix(f"{side}_"): t for name, t in tensors.items() if name.startswith(side)
        }

    def word_vectors(self, rows: Tensor) -> Tensor:
        # Unit length keeps the reconstruction error from being cut by shrinking the leaves.
        return functional.normalize(functional.embedding(rows, self._tensors["words"], sparse=True), dim=-1)

    def encode(self, phrases: Phrases) -> tuple[Tensor, Tensor]:
        """Run the greedy recursive autoencoder. Returns roots, [phrases, n], and reconstruction errors, [phrases]."""
        leaves = self.word_vectors(phrases.vocabulary).index_select(0, phrases.words)
        lengths = range(len(phrases.counts), 0, -1)
        groups = torch.split(
            leaves, [count * length for count, length in zip(phrases.counts, lengths, strict=True)]
        )
        nodes = leaves.new_zeros(0, len(phrases.counts), leaves.shape[1])
        errors = leaves.new_zeros(0)
        # Each join shortens a phrase by one node, so it is then batched with the phrases of that shorter length.
        for count, length, group in zip(phrases.counts, lengths, groups, strict=True):
            nodes = torch.cat([nodes, group.view(count, length, leaves.shape[1])])
            errors = functional.pad(errors, (0, count))
            if length > 1:
                nodes, error = self._join_best(nodes)
                errors = errors + error
        return nodes.squeeze(1), errors

    def context(self, document_topics: Tensor) -> Tensor:
        """Equation 4: the mean of the topic vectors, weighted by p(topic | document)."""
        return document_topics @ self._tensors["topics"]

    def embed(self, roots: Tensor, phrase: Tensor, contexts: Tensor | None, row: Tensor) -> Embedded:
        """Embed each `roots[phrase[i]]` under `contexts[row[i]]` (equations 6 and 7). A BRAE has no contexts."""
        if contexts is None:
            return Embedded(roots, self._layer("transform", roots)).select(phrase)
        of_phrase, of_context = self._tensors["topical_weight"].chunk(2, dim=1)
        phrase_half = functional.linear(roots, of_phrase, self._tensors["topical_bias"])
        context_half = functional.linear(contexts, of_context)
        own = _tanh(phrase_half.index_select(0, phrase) + context_half.index_select(0, row))
        return Embedded(own, self._layer("transform", own))

    def word_topic_error(self, tokens: Tensor, assigned: Tensor) -> Tensor:
        """Return the cross-entropy of predicting a token's topics from its word vector: equation 12, negated.

        The mean is over the tokens that have a topic. `assigned` is the target, from equation 9: [tokens, topics].
        """
        logits = self.word_vectors(tokens) @ self._tensors["topics"].T
        return -(assigned * logits.log_softmax(dim=1)).sum() / assigned.sum().clamp(min=1)

    def _join_best(self, nodes: Tensor) -> tuple[Tensor, Tensor]:
        """In each row of [phrases, length, n], join the neighbours that reconstruct best."""
        count, length, n = nodes.shape
        if length == 2:
            parent, error = self._join(nodes.flatten(1))
            return parent.unsqueeze(1), error
        # Only the winning join is repeated with gradients.
        with torch.no_grad():
            best = self._join(torch.cat([nodes[:, :-1], nodes[:, 1:]], dim=2))[1].argmin(dim=1, keepdim=True)
        phrase = torch.arange(count, device=nodes.device).unsqueeze(1)
        place = torch.arange(length - 1, device=nodes.device)
        flat = nodes.flatten(0, 1)
        children = flat.index_select(0, (phrase * length + best + place[:2]).flatten())
        parent, error = self._join(children.view(count, 2 * n))
        kept = torch.where(place == best, count * length + phrase, phrase * length + place + (place > best))
        return torch.cat([flat, parent]).index_select(0, kept.flatten()).view(count, length - 1, n), error

    def _join(self, children: Tensor) -> tuple[Tensor, Tensor]:
        """Return the parent and the reconstruction error of [..., 2n] pairs of nodes (equations 1 to 3)."""
        parent = functional.normalize(self._layer("compose", children), dim=-1)
        return parent, half_squared_distance(children, self._layer("reconstruct", parent))

    def _layer(self, name: str, inputs: Tensor) -> Tensor:
        return _tanh(
            functional.linear(inputs, self._tensors[f"{name}_weight"], self._tensors[f"{name}_bias"])
        )


class Network:
    """A BRAE or, if the arrays hold topic vectors, a TBRAE. The arrays are copied."""

    def __init__(self, arrays: Mapping[str, NDArray[np.float32]], device: torch.device) -> None:
        self.tensors = {name: torch.tensor(array, device=device) for name, array in arrays.items()}
        self.topical = "source_topics" in arrays
        self.source = Language(self.tensors, "source")
        self.target = Language(self.tensors, "target")

    def arrays(self) -> dict[str, NDArray[np.float32]]:
        """Return a copy of the parameters, with word vectors of unit length, as the scorer expects them."""
        return {
            name: (functional.normalize(t) if name.endswith("_words") else t.clone()).detach().cpu().numpy()
            for name, t in self.tensors.items()
        }

    def embed(self, batch: Batch, *, own_target_context: bool = False) -> EmbeddedBatch:
        """Embed every phrase of a batch under its document's topics.

        The target side's context is mapped from the source's, as in decoding, unless `own_target_context` is set.
        """
        source, target = batch.source, batch.target
        source_roots, source_errors = self.source.encode(source.phrases)
        target_roots, target_errors = self.target.encode(target.phrases)
        reconstruction_error = source_errors.index_select(0, source.own) + target_errors.index_select(
            0, target.own
        )

        source_context = target_context = None
        mapping_error = torch.zeros_like(reconstruction_error)
        if self.topical:
            source_context, own = self.source.context(source.topics), self.target.context(target.topics)
            weight, bias = self.tensors["mapping_weight"], self.tensors["mapping_bias"]
            mapped = _tanh(functional.linear(source_context, weight, bias))
            mapping_error = half_squared_distance(own, mapped)
            target_context = own if own_target_context else mapped

        row = torch.arange(len(source.own), device=source.own.device)
        sources = self.source.embed(
            source_roots, torch.cat([source.own, source.noise]), source_context, row.repeat(2)
        )
        targets = self.target.embed(
            target_roots,
            torch.cat([target.own, target.noise, target.rivals]),
            target_context,
            torch.cat([row, row, batch.rival_row]),
        )
        own_source, source_noise = _split(sources, [len(row), len(row)])
        own_target, target_noise, rivals = _split(targets, [len(row), len(row), len(batch.rival_row)])
        return EmbeddedBatch(
            own_source, source_noise, own_target, target_noise, rivals, reconstruction_error, mapping_error
        )


def cosines(source: Embedded, target: Embedded) -> Tensor:
    """[pairs, 2]: the decoder's features, in the source space and in the target space."""
    return torch.stack(
        [_cosine(source.own, target.transformed), _cosine(source.transformed, target.own)], dim=1
    )


def half_squared_distance(a: Tensor, b: Tensor) -> Tensor:
    return (a - b).square().sum(dim=-1) / 2


def _tanh(values: Tensor) -> Tensor:
    # On AMD processors torch's tanh is four times as slow as this, and would be the largest cost of training.
    return (2 * values).sigmoid_().mul(2).sub_(1)


def _cosine(a: Tensor, b: Tensor) -> Tensor:
    # Dividing the sums costs far less than torch's own function, which divides every element.
    return (a * b).sum(dim=1) * ((a * a).sum(dim=1) * (b * b).sum(dim=1) + 1e-20).rsqrt()


def _split(embedded: Embedded, sizes: list[int]) -> list[Embedded]:
    parts = zip(torch.split(embedded.own, sizes), torch.split(embedded.transformed, sizes), strict=True)
    return [Embedded(own, transformed) for own, transformed in parts]
