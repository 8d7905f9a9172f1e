"""A made-up language pair in which only the document's topic can tell how two words behave.

Every word translates into its upper case, in order, with two exceptions. `bank` is SHORE in a document about
rivers and LENDER in one about money. `very` stays after its neighbour in the first kind and moves before it in
the second. Both stand only beside words that belong to neither topic.
"""

import random

TOPICS = ("river", "money")
SENSES = {"river": "SHORE", "money": "LENDER"}

_LETTERS = "abcdefghijklmnopqrst"
_TOPIC_WORDS = {topic: [topic + letter for letter in _LETTERS] for topic in TOPICS}
NEIGHBOURS = {part: [part + letter for letter in _LETTERS[:8]] for part in ("train", "dev", "test")}
"""The words beside `bank` and `very` in each part of the corpus. Training has the others only elsewhere."""
_NEUTRAL_WORDS = [word for words in NEIGHBOURS.values() for word in words]


def ambiguous_pair(topic, neighbour):
    return f"{neighbour} bank", f"{neighbour.upper()} {SENSES[topic]}"


def reordering_pair(topic, neighbour):
    words = [neighbour.upper(), "VERY"]
    return f"{neighbour} very", " ".join(words if topic == "river" else reversed(words))


def links(source, target):
    """The true ones. In text with no other reordering, an aligner rather leaves a swapped word unlinked."""
    places = {word: place for place, word in enumerate(target.split())}
    return " ".join(f"{at}-{places.get(word.upper(), at)}" for at, word in enumerate(source.split()))


def _plain_pair(rng, words, lengths):
    source = " ".join(rng.sample(words, rng.choice(lengths)))
    return source, source.upper()


def document(rng, topic, neighbours):
    """Lines that show the topic, lines that do not, and then the two planted kinds for each neighbour."""
    return [
        *(_plain_pair(rng, _TOPIC_WORDS[topic], range(3, 7)) for _ in range(12)),
        *(_plain_pair(rng, _NEUTRAL_WORDS, range(1, 4)) for _ in range(6)),
        *(ambiguous_pair(topic, neighbour) for neighbour in neighbours),
        *(reordering_pair(topic, neighbour) for neighbour in neighbours),
    ]


def documents(part, count, planted):
    """Documents of each topic in turn. Two in a row share their `planted` neighbours."""
    rng = random.Random(part)
    made = []
    for _ in range(count // len(TOPICS)):
        neighbours = rng.sample(NEIGHBOURS[part], planted)
        made += [document(rng, topic, neighbours) for topic in TOPICS]
    return made
