import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from support.corpora import letters
from topicbtg.data.corpus import ParallelCorpus, Sentences
from topicbtg.data.vocabulary import Vocabulary
from topicbtg.models import _alignment
from topicbtg.models.alignment import AlignmentSettings, align
from topicbtg.models.links import Links


def ciphered(seed):
    """Each target word stands for the source word with the same id. One neighbouring pair is swapped."""
    rng = random.Random(seed)
    source = [rng.sample(range(1, 40), rng.randint(3, 9)) for _ in range(300)]
    target = []
    for words in source:
        at = rng.randrange(len(words) - 1)
        target.append([*words[:at], words[at + 1], words[at], *words[at + 2 :]])
    corpus = ParallelCorpus(Sentences.from_lists(source), Sentences.from_lists(target), np.array([0, 300]))
    return corpus, Links.from_lists(
        [[(i, t.index(w)) for i, w in enumerate(s)] for s, t in zip(source, target, strict=True)]
    )


def run(corpus, threads=2):
    foreign = Vocabulary([word.upper() for word in letters(40).words])
    with ThreadPoolExecutor(threads) as executor:
        return align(corpus, letters(40), foreign, AlignmentSettings(), seed=1, executor=executor)


def test_a_planted_alignment_is_found_whatever_the_threads():
    corpus, planted = ciphered(0)
    found = run(corpus)
    ours, true = (set(zip(*links.in_corpus(corpus), strict=True)) for links in (found, planted))
    assert len(ours & true) > 0.99 * len(ours | true)
    assert np.array_equal(run(corpus, threads=1).pairs, found.pairs)


def test_grow_diag_final_and():
    votes = np.zeros((4, 8), np.uint16)
    # Both words choose these.
    votes[0, 0] = votes[2, 3] = 9
    # One word chooses each of these. The first two touch a link, and the third touches none.
    votes[1, 0] = votes[2, 4] = votes[0, 7] = 7
    # These two are too weak.
    votes[1, 1] = votes[3, 6] = 3
    links, _ = _alignment.symmetrize(votes.ravel(), 3, np.array([4]), np.array([8]))
    assert links.tolist() == [[0, 0], [1, 0], [2, 3], [2, 4]]
