"""A traced translation as `Details`, which count the tokens of the finished texts and not the decoder's words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from topicbtg.data.markup.words import Word, located_tokens, overlapping
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.decoder.document import Document
from topicbtg.translation.derivation import build_trees
from topicbtg.translation.details import Details, Phrase
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line
from topicbtg.translation.trace import Trace


def describe(trace: Trace, line: Line, lexicon: Lexicon, encoded: Document, number: int) -> Details:
    """The details of the translation of a line, which has this `number` in the `encoded` document."""
    line = replace(line, segment=line.written, words=line.words_as_written())
    sources = located_tokens(line.segment.text, lexicon.source_tokenizer)
    targets = located_tokens(trace.text, lexicon.target_tokenizer)
    pairs: set[tuple[int, int]] = set()
    for word, origins in zip(trace.words, trace.links, strict=True):
        for origin in map(line.words.__getitem__, origins):
            spans = overlapping(sources, origin.start, origin.end), overlapping(targets, word.start, word.end)
            pairs.update(product(*spans))
    phrases, origins_in_line = [], _with_own_spans(line, lexicon.source_tokenizer)
    for leaf in trace.leaves:
        origin_span, span = _span(origins_in_line, leaf.source), _span(trace.words, leaf.target)
        origins_at, tokens_at = overlapping(sources, *origin_span), overlapping(targets, *span)
        phrases.append(
            Phrase(
                line.segment.text[slice(*origin_span)],
                trace.text[slice(*span)],
                origin_span,
                span,
                (origins_at.start, origins_at.stop),
                (tokens_at.start, tokens_at.stop),
                leaf.alternatives,
            )
        )
    return Details(
        [token.text for token in sources],
        [token.text for token in targets],
        sorted(pairs),
        [line.words[position].text for position in sorted(trace.unknown)],
        encoded.topics.tolist(),
        line.stored is not None,
        _word_topics(encoded, number, line.words, sources),
        phrases,
        build_trees(
            phrases, [leaf.source.start for leaf in trace.leaves], [leaf.opened for leaf in trace.leaves]
        ),
    )


def _word_topics(encoded: Document, number: int, words: list[Word], tokens: list[Word]) -> list[int | None]:
    first = encoded.sentence_offsets[encoded.line_offsets[number]]
    topics: list[int | None] = [None] * len(tokens)
    for word, topic in zip(words, encoded.tokens["topic"][first : first + len(words)].tolist(), strict=True):
        if topic < len(encoded.topics):
            for position in overlapping(tokens, word.start, word.end):
                topics[position] = topic
    return topics


def _with_own_spans(line: Line, tokenizer: Tokenizer) -> list[Word]:
    """Narrows the spans of a split word's parts, which all start out with the span of the whole word."""
    words = line.words[:]
    for at in range(len(words) - 1, 0, -1):
        before, word = words[at - 1 : at + 1]
        start = word.end - len(word.text)
        if word.start < before.end and word.start < start:
            written, part = tokenizer.fold([line.segment.text[start : word.end], word.text])
            if written == part:
                words[at - 1 : at + 1] = replace(before, end=start), replace(word, start=start)
    return words


def _span(words: Sequence[Word], run: range) -> tuple[int, int]:
    """The characters that a run of words covers. A run of no words stands at the end of the word before it."""
    end = words[run.stop - 1].end if run.stop else 0
    return words[run.start].start if run else end, end
