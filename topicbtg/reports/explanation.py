"""What `explain` finds out about a document. The page and the terminal show the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from topicbtg.data.markup.review import NOTE_PREFIX, Review
from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.words import located
from topicbtg.options import thread_count
from topicbtg.reports.diagnoses import Json, summarize
from topicbtg.reports.text import counted
from topicbtg.translation.details import Candidate, Details
from topicbtg.translation.forcing import Diagnosis, diagnose
from topicbtg.translation.forest import forests
from topicbtg.translation.request import Request
from topicbtg.translation.result import Translation
from topicbtg.translation.translator import Translator

MOST_TOPICS = 6
_SMALLEST_SHARE = 0.02


@dataclass(frozen=True)
class ExplainedDocument:
    id: str
    name: str
    lines: Sequence[str | Segment]
    references: Sequence[Sequence[str]] | None = None
    """Each line's reference translations."""
    topic_shares: list[float] | None = None
    """The user's own, in place of the inferred ones."""

    @property
    def texts(self) -> list[str]:
        return [line if isinstance(line, str) else line.text for line in self.lines]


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
    """The contribution's size over the sum of all such sizes. They have both signs, so the score is no fit divisor."""

    @property
    def contribution(self) -> float:
        return self.value * self.weight


@dataclass(frozen=True)
class Line:
    number: int
    """The line's number in its document, from 1."""
    source: str
    text: str
    score: float
    details: Details
    features: list[FeatureShare]
    """The features that add to the score, largest first."""
    neutral: str
    """The translation under neutral topics."""
    review: list[str]
    """The confidence, the origin and the warnings, in words."""
    references: Sequence[str] = ()
    diagnosis: Diagnosis | None = None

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
    has_given_topics: bool
    diagnoses: Json | None
    """The summary of the lines that have references."""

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
        origin = (
            "As given by --topic-shares." if self.has_given_topics else "Inferred from the whole document."
        )
        return origin + f" Other topics have {rest:.0%}." * (rest >= 0.005)

    @property
    def changes_summary(self) -> str:
        return (
            f"{len(self.changed):,} of {counted(len(self.lines), 'line')} would read differently under neutral "
            "topics, where all have the same share."
        )

    def deciding_feature(self, alternative: Candidate) -> str:
        """The feature on which the alternative loses most to the chosen phrase, if it loses on any."""
        losses = {name: self.weights[name] * change for name, change in alternative.features.items()}
        name = min(losses, key=losses.__getitem__)
        return name if losses[name] < 0 else ""


def explain(
    translator: Translator,
    document: ExplainedDocument,
    numbers: Sequence[int],
    alternatives: int,
    threads: int | None,
) -> Explanation:
    """Translates only the lines with these `numbers`, but under the topics of the whole document."""
    shares, sources = _topics(translator, document), [document.lines[number - 1] for number in numbers]
    chosen = translator.stream(
        [sources], topics=shares, details=True, alternatives=alternatives, threads=threads
    )
    neutral = translator.stream([sources], topics=[1] * len(shares), review=False, threads=threads)
    forced = {n: (found, own) for n, found, own in diagnoses_of(translator, document, numbers, threads)}
    weights, texts, lines = translator.weights, document.texts, []
    for number, (best, *_), (other, *_) in zip(numbers, chosen, neutral, strict=True):
        assert best.details
        features, (diagnosis, references) = _feature_shares(best, weights), forced.get(number, (None, ()))
        lines.append(
            Line(
                number,
                texts[number - 1],
                best.text,
                best.score,
                best.details,
                features,
                other.text,
                _review(best),
                references,
                diagnosis,
            )
        )
    return Explanation(
        document.name,
        translator.system,
        translator.source_language,
        translator.target_language,
        weights,
        _main_topics(shares, translator.topic_words()),
        len(texts),
        lines,
        document.topic_shares is not None,
        _summary(lines),
    )


def diagnoses_of(
    translator: Translator, document: ExplainedDocument, numbers: Sequence[int], threads: int | None
) -> Iterator[tuple[int, Diagnosis, Sequence[str]]]:
    """Each numbered line that has a text and a reference: its number, its diagnosis and its references."""
    if not (references := document.references):
        return
    texts = document.texts
    numbers = [n for n in numbers if texts[n - 1].strip() and any(map(str.strip, references[n - 1]))]
    sources, usable = (
        [document.lines[n - 1] for n in numbers],
        [list(filter(str.strip, references[n - 1])) for n in numbers],
    )
    found = diagnose(
        translator._current(), [sources], usable, _request(translator, document), thread_count(threads)
    )
    yield from ((number, each, references[number - 1]) for number, each in zip(numbers, found, strict=True))


def forests_of(translator: Translator, document: ExplainedDocument, numbers: Sequence[int]) -> Iterator[Json]:
    sources = [document.lines[number - 1] for number in numbers]
    found = forests(translator._current(), sources, _request(translator, document))
    return ({"line": number} | forest for number, forest in zip(numbers, found, strict=True))


def _topics(translator: Translator, document: ExplainedDocument) -> list[float]:
    return document.topic_shares or translator.topics(cast(Sequence[str], document.lines))


def _request(translator: Translator, document: ExplainedDocument) -> Request:
    return Request(topics=translator._shares(_topics(translator, document)))


def _review(translation: Translation) -> list[str]:
    if translation.confidence is None or not translation.text.strip():
        return []
    review = Review(
        translation.confidence, tuple(translation.warnings), translation.origin, translation.match
    )
    return [note.removeprefix(NOTE_PREFIX) for note in review.notes()]


def _summary(lines: Sequence[Line]) -> Json | None:
    found = [(line.diagnosis, line.references) for line in lines if line.diagnosis]
    if not found:
        return None
    references = list(zip(*(own for _, own in found), strict=True))
    return summarize([each.verdict for each, _ in found], [each._listed for each, _ in found], references)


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
