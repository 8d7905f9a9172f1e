"""A line's forest as JSON: every derivation that the search kept. docs/research.md has the format."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from topicbtg.data.markup.segment import Segment
from topicbtg.decoder.search import Forest
from topicbtg.translation.pipeline import Pipeline
from topicbtg.translation.request import Request
from topicbtg.translation.source_document import Batch, SourceDocument

Json = dict[str, Any]

# In the order of Rule in csrc/decoder/feature.hh, each with its number of children.
_RULES = (
    ("straight", 2),
    ("inverted", 2),
    ("straight", 2),
    ("unary", 1),
    ("end", 1),
    ("phrase", 0),
    ("start", 0),
)


def forests(pipeline: Pipeline, lines: Sequence[str | Segment], request: Request) -> Iterator[Json]:
    """One forest for each line of a document. A line with a stored translation is decoded all the same."""
    for document in pipeline.prepare(lines, request):
        for line in range(len(document.lines)):
            with pipeline.system.naming_damage():
                forest = _line_forest(pipeline, document, line)
            yield forest


def _line_forest(pipeline: Pipeline, document: SourceDocument, line: int) -> Json:
    encoded, words = document.encoded, document.lines[line].words
    sentences = range(*encoded.line_offsets[line : line + 2])
    nodes: list[Json] = []
    roots = []
    for sentence in sentences:
        start = int(encoded.sentence_offsets[sentence] - encoded.sentence_offsets[sentences.start])
        _add_nodes(nodes, pipeline.decoder.forest(encoded, sentence), start, pipeline, document)
        roots.append(len(nodes) - 1)
    whole = {"rule": "line", "children": roots, "words": [], "features": {}, "score": 0.0}
    nodes.append({"id": len(nodes), "span": [0, len(words)], "edges": [whole]})
    best = pipeline.search(Batch(document, range(line, line + 1)), Request())
    return {
        "source": [word.text for word in words],
        "translation": pipeline.text.writer.trace(document, line, best, 0).text,
        "score": float(best.scores[0]),
        "weights": pipeline.search_weights,
        "root": len(nodes) - 1,
        "nodes": nodes,
    }


def _add_nodes(
    nodes: list[Json], forest: Forest, start: int, pipeline: Pipeline, document: SourceDocument
) -> None:
    """Appends the nodes of a sentence that begins at the line's word `start`. Its root comes last."""
    weights, first, done = pipeline.search_weights, len(nodes), 0
    words = pipeline.text.lexicon.target_words(document, forest.words.tolist())
    scores = np.einsum("ef,f->e", forest.features, np.array(list(weights.values()))).tolist()
    for edge, values, score in zip(forest.edges.tolist(), forest.features.tolist(), scores, strict=True):
        node, rule, begin, end, left, right, length = edge
        name, arity = _RULES[rule]
        children = [first + left, first + right][:arity]
        if first + node == len(nodes):
            span = nodes[children[0]]["span"] if arity == 1 else [start + begin, start + end]
            nodes.append({"id": len(nodes), "span": span, "edges": []})
        nodes[-1]["edges"].append(
            {
                "rule": name,
                "children": children[::-1] if name == "inverted" else children,
                "words": words[done : done + length],
                "features": {
                    name: _short(value) for name, value in zip(weights, values, strict=True) if value
                },
                "score": _short(score),
            }
        )
        done += length


def _short(value: float) -> float:
    """Rounds to eight digits, which is all that the decoder's 32-bit numbers have."""
    return float(f"{value:.8g}")
