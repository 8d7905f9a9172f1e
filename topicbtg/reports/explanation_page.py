"""An explanation as one HTML page."""

from collections.abc import Iterator
from dataclasses import replace

from topicbtg.reports.diagnoses import Json, feature_gaps, oracle_sentence, summary_rows, verdict_sentence
from topicbtg.reports.differences import compare, marked
from topicbtg.reports.elements import Content, Element, number, page, signed_bar, table, tag
from topicbtg.reports.explanation import Explanation, Line
from topicbtg.reports.tree_drawing import draw_trees
from topicbtg.translation.details import Candidate

_OPEN_LINES = 10


def explanation_page(explanation: Explanation) -> str:
    return _Page(explanation).write()


class _Page:
    def __init__(self, explanation: Explanation) -> None:
        self._explanation = explanation
        self._ranks = {topic.number: rank for rank, topic in enumerate(explanation.topics)}

    def write(self) -> str:
        explanation = self._explanation
        return page(
            f"How {explanation.name} was translated",
            tag("p", explanation.summary),
            tag("section", self._topics(), id="topics"),
            tag("section", self._changes(), id="changes"),
            tag("section", self._verdicts(explanation.diagnoses), id="references")
            if explanation.diagnoses
            else (),
            tag("section", self._document(), id="document"),
            tag("h2", "Line by line"),
            tag(
                "p",
                "A straight node, [ ], keeps its children's order, and an inverted one, < >, swaps them. Boxes are "
                "phrase pairs, and the lines between them are word links. A runner-up's figure is the change in the "
                "score if it took the phrase's place, and beside it is the feature on which it loses most.",
            ),
            (self._line(line, at < _OPEN_LINES) for at, line in enumerate(explanation.lines)),
        )

    def _topic_class(self, topic: int | None) -> str | None:
        return None if topic is None else f"topic t{self._ranks[topic]}" if topic in self._ranks else "topic"

    def _topics(self) -> Iterator[Element]:
        yield tag("h2", "Topics")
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
        yield tag("h2", "What the topics changed")
        yield tag("p", self._explanation.changes_summary)
        rows = [
            [_link(line), self._coloured(line), *self._versions(line)] for line in self._explanation.changed
        ]
        if rows:
            yield table(
                ["Line", "Source", "Under this document's topics", "Under neutral topics"], rows, "prose"
            )

    def _verdicts(self, summary: Json) -> Iterator[Element]:
        header, *rows = summary_rows(summary)
        yield tag("h2", "The references")
        yield table(header, rows)
        yield tag("p", oracle_sentence(summary), " ", tag("code", summary["signature"]))

    def _document(self) -> Iterator[Element]:
        yield tag("h2", "The document")
        yield tag(
            "p",
            "Each source word has the colour and number of its topic. Stop words and rare words have none.",
        )
        rows = [
            [_link(line), self._coloured(line), self._target_text(line.text)]
            for line in self._explanation.lines
        ]
        yield table(["Line", "Source", "Translation"], rows, "prose")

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
            yield from (tag("div", tree, class_="scroll") for tree in draw_trees(derived, self._topic_class))
        if gaps := feature_gaps(diagnosis, self._explanation.weights):
            largest = max(abs(gap) for _, gap in gaps)
            rows: list[list[Content]] = [
                [name, number(f"{gap:+.2f}"), signed_bar(gap, largest)] for name, gap in gaps
            ]
            yield table(["Feature", number("Reference less output"), ""], rows, "features gaps")

    def _analysis(self, line: Line) -> Iterator[Element]:
        if not line.details.phrases:
            yield tag(
                "p", "From the translation memory." if line.details.from_memory else "The line is blank."
            )
            return
        yield from (tag("div", tree, class_="scroll") for tree in draw_trees(line, self._topic_class))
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
            _features(line),
            class_="sides",
        )

    def _alternative(self, alternative: Candidate) -> Element:
        reason = f"{alternative.score:+.2f} {self._explanation.deciding_feature(alternative)}".replace(
            "-", "−"
        )
        return tag("span", self._target_text(alternative.text), " ", tag("small", reason), class_="runner-up")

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


def _features(line: Line) -> Element:
    largest = max((abs(feature.contribution) for feature in line.features), default=0)
    rows: list[list[Content]] = [
        [
            feature.name,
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
