"""Tiny corpora on which to train the networks without the stages before them."""

from dataclasses import dataclass

import numpy as np

from support.corpora import letters, random_aligned
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.models.alignment.links import Links
from topicbtg.models.context.examples import Examples
from topicbtg.models.context.settings import ContextSettings
from topicbtg.models.networks.lexicon import UnitLexicon
from topicbtg.models.networks.training import train_networks
from topicbtg.models.target.examples import TargetExamples
from topicbtg.models.tbrae.examples import TrainingPairs

WORDS = 12


@dataclass
class TinyText:
    examples: Examples
    targets: TargetExamples
    lexicon: UnitLexicon

    def trained(self, seed=1, threads=1, **settings):
        settings = ContextSettings(**{"width": 16, "passes": 12, "learning_rate": 0.01} | settings)
        return train_networks(
            self.examples, self.targets, self.lexicon, settings, seed=seed, threads=threads
        )[0]


def tiny_text(source, target, links, vocabularies=None):
    """The two halves of the text have a topic each. Its only forced phrase pair is the first word of each side."""
    documents = np.array([0, len(source) // 2, len(source)])
    corpus = ParallelCorpus(Sentences.from_lists(source), Sentences.from_lists(target), documents)
    links, zero, one = Links.from_lists(links), np.zeros(1, np.int64), np.ones(1, np.int64)
    pairs = TrainingPairs(zero, one, zero, one, zero, zero, np.arange(2), zero, one, np.zeros(1, np.float32))
    lexicon = UnitLexicon.of(corpus, links, vocabularies or (letters(WORDS + 2),) * 2, (100, 100))
    examples = Examples(corpus, links, pairs, zero, np.eye(2, dtype=np.float32))
    return TinyText(examples, TargetExamples(corpus, links, lexicon), lexicon)


def reversals(sentences=150, longest=12):
    """Each sentence is translated word for word into the same ids, backwards."""
    source = [
        words for words, _, _ in random_aligned(1, sentences=sentences, words=WORDS, longest=longest)[2]
    ]
    links = [[(i, len(words) - 1 - i) for i in range(len(words))] for words in source]
    return tiny_text(source, [words[::-1] for words in source], links)
