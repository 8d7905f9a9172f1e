"""What `explain` finds out about a document. The page and the terminal show the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from topicbtg.data.markup.words import located
from topicbtg.reports.text import counted
from topicbtg.translation.details import Candidate, Details
from topicbtg.translation.result import Translation
from topicbtg.translation.translator import Translator

MOST_TOPICS = 6
_SMALLEST_SHARE = 0.02


@dataclass(frozen=True)
class Topic:
    number: int
    share: float
    words: list[str]


@dataclass(frozen=True)
class FeatureShare:
    name: str
    value: float
    weight: float
    share: float
    """Of the sum of all contributions' sizes. They have both signs, so a share of the score itself would mislead."""

    @property
    def contribution(self) -> float:
        return self.value * self.weight


@dataclass(frozen=True)
class Line:
    number: int
    """From 1, in the document."""
    source: str
    text: str
    score: float
    details: Details
    features: list[FeatureShare]
    """Those that count for anything, largest first."""
    neutral: str

    def source_pieces(self) -> Iterator[tuple[str, int | None]]:
        """The whole source: tokens with their topics, and the space between them."""
        end = 0
        tokens = located(self.details.source_tokens, self.source)
        for token, topic in zip(tokens, self.details.word_topics, strict=True):
            yield from ((self.source[end : token.start], None), (token.text, topic))
            end = token.end
        yield self.source[end:], None


@dataclass(frozen=True)
class Explanation:
    name: str
    system: str
    source_language: str
    target_language: str
    weights: Mapping[str, float]
    topics: list[Topic]
    """The main ones, largest first. There are none if no word of the document has a topic."""
    length: int
    lines: list[Line]

    @property
    def changed(self) -> list[Line]:
        return [line for line in self.lines if line.text != line.neutral]

    @property
    def summary(self) -> str:
        return (
            f"{self.source_language} to {self.target_language} with the system {self.system}. "
            f"Shown: {len(self.lines):,} of the document's {counted(self.length, 'line')}."
        )

    @property
    def topics_summary(self) -> str:
        if not self.topics:
            return "No word of the document has a topic, so its topics are neutral."
        rest = 1 - sum(topic.share for topic in self.topics)
        return "Inferred from the whole document." + f" Other topics have {rest:.0%}." * (rest >= 0.005)

    @property
    def changes_summary(self) -> str:
        return (
            f"{len(self.changed):,} of {counted(len(self.lines), 'line')} would read differently under neutral "
            "topics, where all have the same share."
        )

    def deciding_feature(self, alternative: Candidate) -> str:
        """The one on which it loses most, if it loses on any."""
        losses = {name: self.weights[name] * change for name, change in alternative.features.items()}
        name = min(losses, key=losses.__getitem__)
        return name if losses[name] < 0 else ""


def explain(
    translator: Translator,
    name: str,
    document: Sequence[str],
    numbers: Sequence[int],
    alternatives: int,
    threads: int | None,
) -> Explanation:
    """Only the lines with these `numbers` are translated, but under the topics of the whole document."""
    shares, sources = translator.topics(document), [document[number - 1] for number in numbers]
    own = translator.translate(
        sources, topics=shares, details=True, alternatives=alternatives, threads=threads
    )
    neutral = translator.translate(sources, topics=[1] * len(shares), threads=threads)
    weights, lines = translator.weights, []
    for number, source, translation, other in zip(numbers, sources, own, neutral, strict=True):
        assert translation.details
        features = _feature_shares(translation, weights)
        lines.append(
            Line(
                number, source, translation.text, translation.score, translation.details, features, other.text
            )
        )
    return Explanation(
        name,
        translator.system,
        translator.source_language,
        translator.target_language,
        weights,
        _main_topics(shares, translator.topic_words()),
        len(document),
        lines,
    )


def _main_topics(shares: Sequence[float], words: list[list[str]]) -> list[Topic]:
    if min(shares) == max(shares):
        return []
    largest = sorted(range(len(shares)), key=lambda number: -shares[number])[:MOST_TOPICS]
    smallest = min(_SMALLEST_SHARE, max(shares))
    return [Topic(number, shares[number], words[number]) for number in largest if shares[number] >= smallest]


def _feature_shares(translation: Translation, weights: Mapping[str, float]) -> list[FeatureShare]:
    sizes = {name: abs(value * weights[name]) for name, value in translation.features.items()}
    total = sum(sizes.values())
    return [
        FeatureShare(name, translation.features[name], weights[name], sizes[name] / total)
        for name in sorted(sizes, key=lambda name: -sizes[name])
        if sizes[name]
    ]
