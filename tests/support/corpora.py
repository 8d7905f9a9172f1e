"""Small seeded corpora, as arrays and as files."""

import random

import numpy as np

from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.models.alignment.links import Links

QUICK = {
    "tbrae.min_steps": 5,
    "tbrae.max_steps": 5,
    "topics.topics": 3,
    "topics.sweeps": 25,
    "alignment.chains": 1,
    "context.max_tokens": 500,
}
"""Training settings for tests that need a whole model and not a good one."""


def random_aligned(seed, sentences=30, words=5, longest=7):
    """Few distinct words, so that phrases recur, and links that are near the diagonal or anywhere or absent."""
    rng = random.Random(seed)
    source, target, links = [], [], []
    for _ in range(sentences):
        source.append([rng.randint(1, words) for _ in range(rng.randint(1, longest))])
        target.append([rng.randint(1, words) for _ in range(rng.randint(1, longest))])
        n, m = len(source[-1]), len(target[-1])
        near = {(i, min(i, m - 1)) for i in range(n) if rng.random() < 0.6}
        links.append(sorted(near | {(rng.randrange(n), rng.randrange(m)) for _ in range(rng.randint(0, 2))}))
    corpus = ParallelCorpus(
        Sentences.from_lists(source), Sentences.from_lists(target), np.array([0, sentences])
    )
    return corpus, Links.from_lists(links), list(zip(source, target, links, strict=True))


def letters(size):
    return Vocabulary(
        ["", *(f"w{chr(ord('a') + number % 26) * (1 + number // 26)}" for number in range(size - 1))]
    )


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_parallel(folder, name, documents):
    """`documents` holds lists of (source, target). Returns the `source`, `target` and `docs` files."""
    rows = [(*pair, f"doc{number}") for number, pairs in enumerate(documents) for pair in pairs]
    return {
        role: write_lines(folder / f"{name}.{role}", [row[column] for row in rows])
        for column, role in enumerate(("source", "target", "docs"))
    }
