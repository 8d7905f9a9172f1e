"""An explanation as one HTML page."""

from collections.abc import Iterator
from dataclasses import replace

from topicbtg.reports.diagnoses import Json, feature_gaps, oracle_sentence, summary_rows, verdict_sentence
from topicbtg.reports.differences import compare, marked
from topicbtg.reports.elements import (
    Content,
    Element,
    long,
    number,
    page,
    signed_bar,
    table,
    tag,
    with_contents,
)
from topicbtg.reports.explanation import Explanation, Line
from topicbtg.reports.feature_names import described, reads_topics
from topicbtg.reports.tree_drawing import draw_trees
from topicbtg.translation.details import Candidate

_OPEN_LINES = 3
_TOPICAL = tag("span", "topics", class_="topical")


def explanation_page(explanation: Explanation) -> str:
    return _Page(explanation).write()


class _Page:
    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation
        self._ranks = {topic.number: rank for rank, topic in enumerate(explanation.topics)}

    def write(self) -> str:
        explanation = self._explanation
        diagnoses = explanation.diagnoses
        parts: list[tuple[str, str, Content]] = [
            ("topics", "Topics", self._topics()),
            ("changes", "What the topics changed", self._changes()),
            *([("references", "The references", self._verdicts(diagnoses))] if diagnoses else []),
            ("document", "The document", self._document()),
            ("lines", "Line by line", self._lines()),
        ]
        return page(
            f"How {explanation.name} was translated", tag("p", explanation.summary), with_contents(parts)
        )

    def _lines(self) -> Iterator[Element]:
        lines = self._explanation.lines
        yield tag(
            "p",
            "Boxes are phrase pairs, and the lines between them are word links. A straight node, [ ], keeps its "
            "children's order, and an inverted one, < >, swaps them. A runner-up's figure is the change in the line's "
            "score if it took the phrase's place, and after it comes what it loses most on. ",
            _TOPICAL,
            " marks what depends on the document's topics.",
        )
        if len(lines) > _OPEN_LINES:
            yield tag("p", map(_link, lines), class_="jumps")
        yield from (self._line(line, at < _OPEN_LINES) for at, line in enumerate(lines))

    def _feature(self, name: str) -> Content:
        return [described(name), [" ", _TOPICAL] * reads_topics(name, self._explanation.system)]

    def _topic_class(self, topic: int | None) -> str | None:
        return None if topic is None else f"topic t{self._ranks[topic]}" if topic in self._ranks else "topic"

    def _topics(self) -> Iterator[Element]:
        yield tag("p", self._explanation.topics_summary)
        rows: list[list[Content]] = [
            [
                tag("span", f"Topic {topic.number}", class_=self._topic_class(topic.number)),
                number(f"{topic.share:.0%}"),
                tag("span", tag("i", style=f"width:{topic.share:.1%}"), class_=f"share t{rank}"),
                self._source_text(" ".join(topic.words)),
            ]
            for rank, topic in enumerate(self._explanation.topics)
        ]
        if rows:
            yield table(["Topic", number("Share"), "", "Commonest words"], rows)

    def _changes(self) -> Iterator[Element]:
        yield tag("p", self._explanation.changes_summary)
        rows = [
            [_link(line), self._coloured(line), *self._versions(line)] for line in self._explanation.changed
        ]
        if rows:
            header = ["Line", "Source", "Under this document's topics", "Under neutral topics"]
            yield long(table(header, rows, "prose"))

    def _verdicts(self, summary: Json) -> Iterator[Element]:
        header, *rows = summary_rows(summary)
        yield table(header, rows)
        yield tag("p", oracle_sentence(summary), " ", tag("code", summary["signature"]))

    def _document(self) -> Iterator[Element]:
        yield tag(
            "p",
            "Each source word has the colour and number of its topic. Stop words and rare words have none.",
        )
        rows = [
            [_link(line), self._coloured(line), self._target_text(line.text)]
            for line in self._explanation.lines
        ]
        yield long(table(["Line", "Source", "Translation"], rows, "prose"))

    def _line(self, line: Line, is_open: bool) -> Element:
        heading = tag("summary", tag("b", f"Line {line.number}"), " ", self._target_text(line.text))
        # A link to something inside a closed <details> opens it.
        body = tag(
            "div",
            self._review(line),
            self._analysis(line),
            self._diagnosis(line),
            id=f"line-{line.number}",
            class_="analysis",
        )
        return tag("details", heading, body, open="" if is_open else None)

    def _review(self, line: Line) -> Content:
        return (
            tag("p", "Review: ", tag("bdi", "; ".join(line.review)), class_="review") if line.review else ()
        )

    def _diagnosis(self, line: Line) -> Iterator[Element]:
        if not (diagnosis := line.diagnosis):
            return
        yield tag("h3", "The reference")
        yield from (tag("p", self._target_text(each)) for each in line.references)
        yield tag("p", verdict_sentence(diagnosis), class_="verdict")
        if diagnosis.missing_source:
            yield tag(
                "p",
                "Source words with no fitting phrase: ",
                self._source_text(" ".join(diagnosis.missing_source)),
            )
        if diagnosis.missing_target:
            yield tag(
                "p", "Words that no phrase gives: ", self._target_text(" ".join(diagnosis.missing_target))
            )
        if diagnosis.verdict != "correct" and (forced := diagnosis.forced) and forced.details:
            derived = replace(line, text=forced.text, details=forced.details)
            yield from draw_trees(derived, self._topic_class)
        if gaps := feature_gaps(diagnosis, self._explanation.weights):
            largest = max(abs(gap) for _, gap in gaps)
            rows: list[list[Content]] = [
                [name, number(f"{gap:+.2f}"), signed_bar(gap, largest), self._feature(name)]
                for name, gap in gaps
            ]
            yield table(["Feature", number("Reference less output"), "", ""], rows, "features gaps")

    def _analysis(self, line: Line) -> Iterator[Element]:
        if not line.details.phrases:
            yield tag(
                "p", "From the translation memory." if line.details.from_memory else "The line is blank."
            )
            return
        yield from draw_trees(line, self._topic_class)
        if line.text != line.neutral:
            yield tag("p", "Under neutral topics: ", self._versions(line)[1])
        if line.details.unknown:
            yield tag("p", "Unknown words: ", self._source_text(" ".join(line.details.unknown)))
        phrases: list[list[Content]] = [
            [
                self._source_text(phrase.source),
                tag("b", self._target_text(phrase.target)),
                map(self._alternative, phrase.alternatives),
            ]
            for phrase in line.details.phrases
        ]
        yield tag(
            "div",
            table(["Phrase", "Chosen", "Runners-up"], phrases, "phrases"),
            self._features(line),
            class_="sides",
        )

    def _features(self, line: Line) -> Element:
        largest = max((abs(feature.contribution) for feature in line.features), default=0)
        rows: list[list[Content]] = [
            [
                [self._feature(feature.name), " ", tag("small", feature.name)],
                number(f"{feature.value:.2f}"),
                number(f"{feature.weight:.2f}"),
                number(f"{feature.contribution:+.2f}"),
                signed_bar(feature.contribution, largest),
                number(f"{feature.share:.0%}"),
            ]
            for feature in line.features
        ]
        rows.append([tag("b", "Score"), "", "", tag("b", number(f"{line.score:+.2f}")), "", ""])
        header: list[Content] = ["Feature", *map(number, ("Value", "Weight", "Product")), "", number("Share")]
        return table(header, rows, "features")

    def _alternative(self, alternative: Candidate) -> Element:
        feature = self._explanation.deciding_feature(alternative)
        change = f"{alternative.score:+.2f}".replace("-", "−")
        reason = tag(
            "small",
            change,
            [", mostly on ", self._feature(feature)] if feature else (),
            title=feature or None,
        )
        return tag("span", self._target_text(alternative.text), " ", reason, class_="runner-up")

    def _versions(self, line: Line) -> tuple[Element, Element]:
        neutral, own = compare(line.neutral, line.text)
        return self._target_text(marked(own, "ins")), self._target_text(marked(neutral, "del"))

    def _coloured(self, line: Line) -> Element:
        return self._source_text(
            text if topic is None else tag("span", text, class_=self._topic_class(topic), data_topic=topic)
            for text, topic in line.source_pieces()
        )

    def _source_text(self, text: Content) -> Element:
        return tag("bdi", text, lang=self._explanation.source_language)

    def _target_text(self, text: Content) -> Element:
        return tag("bdi", text, lang=self._explanation.target_language)


def _link(line: Line) -> Element:
    return tag("a", str(line.number), href=f"#line-{line.number}")
