"""The batched model and the native scorer against the paper's equations, written out one phrase at a time."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from topicbtg.models.tbrae._scorer import Scorer
from topicbtg.models.tbrae.batches import Batcher
from topicbtg.models.tbrae.network import Network, cosines
from topicbtg.models.tbrae.objective import COSINE_SCALE, Objective
from topicbtg.models.tbrae.parameters import TbraeParameters
from topicbtg.models.tbrae.settings import TbraeSettings

CPU = torch.device("cpu")


class Paper:
    def __init__(self, arrays):
        self.p = {
            name: torch.tensor(a, dtype=torch.float64, requires_grad=True) for name, a in arrays.items()
        }
        self.topical = "source_topics" in arrays

    def layer(self, name, *inputs):
        return torch.tanh(self.p[f"{name}_weight"] @ torch.cat(inputs) + self.p[f"{name}_bias"])

    def word(self, side, word):
        vector = self.p[f"{side}_words"][word]
        return vector / vector.norm()

    def join(self, side, left, right):
        parent = self.layer(f"{side}_compose", left, right)  # (1)
        parent = parent / parent.norm()
        return parent, distance(torch.cat([left, right]), self.layer(f"{side}_reconstruct", parent))  # (2)

    def autoencode(self, side, phrase):
        nodes, error = [self.word(side, word) for word in phrase], 0
        while len(nodes) > 1:
            joins = [self.join(side, nodes[i], nodes[i + 1]) for i in range(len(nodes) - 1)]
            best = min(range(len(joins)), key=lambda i: joins[i][1].item())
            nodes[best : best + 2] = [joins[best][0]]
            error = error + joins[best][1]  # (3)
        return nodes[0], error

    def context(self, side, topics):
        return sum(float(p) * z for p, z in zip(topics, self.p[f"{side}_topics"], strict=True))  # (4)

    def mapped_context(self, source_topics):
        return self.layer("mapping", self.context("source", source_topics))

    def embed(self, side, phrase, context):
        root, _ = self.autoencode(side, phrase)
        return self.layer(f"{side}_topical", root, context) if self.topical else root  # (6)

    def cosines(self, f, e):
        pairs = (f, self.layer("target_transform", e)), (self.layer("source_transform", f), e)
        return torch.stack([a @ b / (a.norm() * b.norm()) for a, b in pairs])

    def margin(self, side, near, right, wrong):
        transformed = self.layer(f"{side}_transform", near)
        gap = distance(right.detach(), transformed) - distance(wrong.detach(), transformed)  # (7)
        return torch.clamp(gap + 1, min=0)  # (8)

    def word_topic_error(self, side, tokens, counts):
        errors = []
        for word in tokens:
            if counts[word].any():
                empirical = torch.tensor(counts[word] / counts[word].sum(), dtype=torch.float64)  # (9)
                weights = torch.exp(self.p[f"{side}_topics"] @ self.word(side, word))
                errors.append(-empirical @ torch.log(weights / weights.sum()))  # (10), (12)
        return sum(errors) / len(errors)

    def error(self, batch, corpus, settings):
        alpha, beta = settings.reconstruction_weight, settings.mapping_weight * self.topical
        sources, targets = unpack(batch.source.phrases), unpack(batch.target.phrases)
        errors = []
        for row in range(len(batch.present)):
            source, target = sources[batch.source.own[row]], targets[batch.target.own[row]]
            error = alpha * (self.autoencode("source", source)[1] + self.autoencode("target", target)[1])
            dc_f = dc_e = None
            if self.topical:
                dc_f = self.context("source", batch.source.topics[row])
                own = self.context("target", batch.target.topics[row])
                mapped = self.mapped_context(batch.source.topics[row])
                error = error + beta * distance(own, mapped)  # (5)
                dc_e = own if settings.target_context == "own" else mapped
            f, e = self.embed("source", source, dc_f), self.embed("target", target, dc_e)
            bad_f = self.embed("source", sources[batch.source.noise[row]], dc_f)
            bad_e = self.embed("target", targets[batch.target.noise[row]], dc_e)
            rivals = [
                self.embed("target", targets[i], dc_e) for i in batch.target.rivals[batch.rival_row == row]
            ]
            if settings.objective == "margin":
                semantic = self.margin("target", e, f, bad_f)
                semantic = semantic + sum(self.margin("source", f, e, wrong) for wrong in [bad_e, *rivals])
            else:
                share = (row + 0.5) / len(batch.present)
                table = batch.log_probability[row, : 1 + len(rivals)].double().exp()
                boost = torch.stack([self.boost(f, option, share) for option in [e, *rivals]])
                weights = table / table.sum() * boost
                semantic = -torch.log(weights[0] / weights.sum())
                semantic = semantic + settings.level_weight * torch.log(weights.sum()) ** 2
                for noise in self.boost(f, bad_e, share), self.boost(bad_f, e, share):
                    semantic = semantic - settings.noise_weight * torch.log(boost[0] / (boost[0] + noise))
            errors.append(error + (1 - alpha - beta) * semantic)  # (13)
        total = sum(errors) / len(errors)
        if self.topical:
            for name, phrases in ("source", sources), ("target", targets):
                tokens = [word for i in getattr(batch, name).own for word in phrases[i]]
                counts = getattr(corpus, name).word_topic_counts
                total = total + settings.word_topic_weight * self.word_topic_error(
                    name, tokens, counts
                )  # (14)
        return total

    def boost(self, f, e, share):
        in_source, in_target = self.cosines(f, e)
        return torch.exp(2 * COSINE_SCALE * (share * in_source + (1 - share) * in_target))


def distance(a, b):
    return ((a - b) ** 2).sum() / 2


def unpack(phrases):
    words = iter(phrases.vocabulary[phrases.words].tolist())
    longest = len(phrases.counts)
    return [[next(words) for _ in range(longest - i)] for i, n in enumerate(phrases.counts) for _ in range(n)]


@pytest.mark.parametrize("topical", [False, True], ids=["brae", "tbrae"])
@pytest.mark.parametrize("settings", [TbraeSettings(), TbraeSettings.paper()], ids=["default", "paper"])
def test_the_batched_error_and_its_gradient_are_the_papers(random_corpus, make_arrays, settings, topical):
    settings = replace(settings, reconstruction_weight=0.15, mapping_weight=0.25, noise_weight=0.3)
    corpus, arrays = random_corpus, make_arrays(6, topical)
    batcher = Batcher(corpus.source, corpus.target, corpus.pairs, (30, 30), CPU)
    build = batcher.with_all_rivals if settings.objective == "ranking" else batcher.with_one_rival
    batch = build(np.arange(12), np.random.default_rng(0))
    assert len(batch.rival_row) > 5
    network, paper = Network(arrays, CPU), Paper(arrays)
    for tensor in network.tensors.values():
        tensor.requires_grad_()

    error = Objective(network, corpus.source, corpus.target, settings)(batch)
    expected = paper.error(batch, corpus, settings)
    error.backward()
    expected.backward()

    assert error.item() == pytest.approx(expected.item(), rel=1e-5)
    for name, tensor in network.tensors.items():
        np.testing.assert_allclose(tensor.grad.to_dense(), paper.p[name].grad, atol=1e-4, err_msg=name)


@pytest.mark.parametrize("topical", [False, True], ids=["brae", "tbrae"])
@pytest.mark.parametrize("dimension", [3, 32, 50, 256])
def test_the_native_cosines_are_torchs_with_every_instruction_set(
    random_corpus, make_arrays, dimension, topical
):
    source, target, pairs = random_corpus.source, random_corpus.target, random_corpus.pairs
    # The corpus has word 29, which these models do not embed.
    arrays = make_arrays(dimension, topical, rows=29)
    batcher = Batcher(source, target, pairs, (29, 29), CPU)
    batch = batcher.with_all_rivals(np.arange(len(pairs)), np.random.default_rng(0))
    embedded = Network(arrays, CPU).embed(batch)
    expected = cosines(embedded.source, embedded.target).numpy()

    for lanes in 4, 8, 16:
        scorer = Scorer(TbraeParameters.from_arrays(arrays), lanes)
        sources = scorer.source_halves(source.words, pairs.source_start, pairs.source_length)
        targets = scorer.target_halves(target.words, pairs.target_start, pairs.target_length)
        for document, topics in enumerate(source.document_topics):
            rows = pairs.document == document
            np.testing.assert_allclose(
                scorer.cosines(sources, targets, topics)[rows], expected[rows], atol=1e-4
            )


@pytest.mark.parametrize("length", [1, 2, 16, 17, 29])
def test_the_native_cosines_are_the_papers_for_short_and_long_phrases(make_arrays, length):
    arrays = make_arrays(10, topical=True)
    paper, scorer = Paper(arrays), Scorer(TbraeParameters.from_arrays(arrays))
    words, topics = (
        np.random.default_rng(length).permutation(30).astype(np.uint32),
        np.float32([0.1, 0, 0.7, 0.2]),
    )
    f = paper.embed("source", words[:length].tolist(), paper.context("source", topics))
    e = paper.embed("target", words[1 : 1 + length].tolist(), paper.mapped_context(topics))

    halves = scorer.source_halves(words, [0], [length]), scorer.target_halves(words, [1], [length])

    np.testing.assert_allclose(scorer.cosines(*halves, topics)[0], paper.cosines(f, e).detach(), atol=1e-4)
