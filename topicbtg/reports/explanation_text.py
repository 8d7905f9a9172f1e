"""An explanation for a terminal. Colour only repeats what the text says."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from topicbtg.reports.diagnoses import feature_gaps, summary_lines, verdict_sentence
from topicbtg.reports.differences import Pieces, compare
from topicbtg.reports.explanation import Explanation, Line
from topicbtg.reports.feature_names import described
from topicbtg.reports.text import aligned, printable
from topicbtg.translation.details import Node, Phrase
from topicbtg.translation.forcing import Diagnosis

_TOPIC_COLOURS = ("34", "31", "32", "35", "33", "36")
_BOLD = "1"
_LABEL = 12


def explanation_text(explanation: Explanation, width: int, coloured: bool) -> str:
    return "".join(line + "\n" for line in _Text(explanation, width, coloured).write())


class _Text:
    def __init__(self, explanation: Explanation, width: int, coloured: bool) -> None:
        self._explanation, self._width, self._coloured = explanation, width, coloured
        self._colours = dict(
            zip((topic.number for topic in explanation.topics), _TOPIC_COLOURS, strict=False)
        )

    def write(self) -> Iterator[str]:
        explanation = self._explanation
        yield self._paint(f"How {explanation.name} was translated", _BOLD)
        yield printable(explanation.summary)
        yield from ("", self._paint("Topics", _BOLD), explanation.topics_summary)
        for topic in explanation.topics:
            label = self._paint(f"{topic.number:>5}", self._colours[topic.number])
            yield f"{label} {topic.share:>5.0%}  {printable(' '.join(topic.words))}"
        yield from ("", self._paint("What the topics changed", _BOLD), explanation.changes_summary)
        for line in explanation.changed:
            neutral, own = compare(line.neutral, line.text)
            yield from ("", _labelled(f"line {line.number}", printable(line.source)))
            yield from (_labelled("document", self._marked(own)), _labelled("neutral", self._marked(neutral)))
        if explanation.diagnoses:
            yield from ("", self._paint("The references", _BOLD), *summary_lines(explanation.diagnoses))
        for line in explanation.lines:
            yield from ("", self._paint(f"Line {line.number}", _BOLD), *self._line(line))

    def _line(self, line: Line) -> Iterator[str]:
        details = line.details
        source = "".join(
            printable(text)
            if topic is None
            else self._paint(f"{text}{_lowered(topic)}", self._colours.get(topic))
            for text, topic in line.source_pieces()
        )
        yield from (_labelled("source", source), _labelled("output", printable(line.text)))
        if details.from_memory:
            yield _labelled("", "(from the translation memory)")
        if line.review:
            yield _labelled("review", printable("; ".join(line.review)))
        yield from self._wrapped("unknown", details.unknown)
        yield from self._wrapped(
            "links", (f"{details.source_tokens[i]}–{details.target_tokens[j]}" for i, j in details.links)
        )
        if line.features:
            yield _labelled("score", f"{line.score:+.2f}")
        yield from self._wrapped(
            "features", (f"{each.name} {each.contribution:+.2f} ({each.share:.0%})" for each in line.features)
        )
        yield from self._trees(details.trees)
        if line.diagnosis:
            yield from ("", *(_labelled("reference", printable(each)) for each in line.references))
            yield from self._diagnosis(line.diagnosis)

    def _diagnosis(self, diagnosis: Diagnosis) -> Iterator[str]:
        yield _labelled("verdict", verdict_sentence(diagnosis))
        yield from self._wrapped("unmatched", diagnosis.missing_source)
        yield from self._wrapped("missing", diagnosis.missing_target)
        gaps = feature_gaps(diagnosis, self._explanation.weights)
        yield from self._wrapped("loses on", (f"{name} {gap:+.2f}" for name, gap in gaps if gap < 0))
        yield from self._wrapped("wins on", (f"{name} {gap:+.2f}" for name, gap in reversed(gaps) if gap > 0))
        if diagnosis.verdict != "correct" and diagnosis.forced and diagnosis.forced.details:
            yield from self._trees(diagnosis.forced.details.trees)

    def _trees(self, trees: Iterable[Node | Phrase]) -> Iterator[str]:
        for tree in trees:
            rows = aligned([list(map(printable, row)) for row in self._tree(tree, "", "")])
            yield from (_labelled("" if at else "tree", row) for at, row in enumerate(rows))

    def _tree(self, tree: Node | Phrase, branch: str, indent: str) -> Iterator[tuple[str, str]]:
        """Rows of a node and of its runners-up."""
        if isinstance(tree, Phrase):
            others = (
                f"{other.text} ({other.score:+.2f} {described(self._explanation.deciding_feature(other))}".rstrip()
                + ")"
                for other in tree.alternatives
            )
            yield (
                f"{branch}{tree.source} → {tree.target}",
                "or " * bool(tree.alternatives) + ", ".join(others),
            )
            return
        yield branch + ("< > inverted" if tree.inverted else "[ ] straight"), ""
        for child in tree.children[:-1]:
            yield from self._tree(child, indent + "├─ ", indent + "│  ")
        yield from self._tree(tree.children[-1], indent + "└─ ", indent + "   ")

    def _wrapped(self, label: str, items: Iterable[str]) -> Iterator[str]:
        row = ""
        for item in map(printable, items):
            if row and _LABEL + cell_len(f"{row}  {item}") > self._width:
                yield _labelled(label, row)
                label = row = ""
            row = f"{row}  {item}" if row else item
        if row:
            yield _labelled(label, row)

    def _marked(self, pieces: Pieces) -> str:
        return "".join(
            self._paint(f"⟦{text}⟧", _BOLD) if differs else printable(text) for text, differs in pieces
        )

    def _paint(self, text: str, style: str | None) -> str:
        return f"\x1b[{style}m{printable(text)}\x1b[0m" if self._coloured and style else printable(text)


def _labelled(label: str, text: str) -> str:
    return f"  {label:<{_LABEL - 3}} {text}"


def _lowered(number: int) -> str:
    return "".join("₀₁₂₃₄₅₆₇₈₉"[int(digit)] for digit in str(number))
