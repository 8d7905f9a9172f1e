"""The pipeline's last step: from a derivation, or a stored translation, to text with its terms, tags and details."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from topicbtg.data.markup.accelerators import Accelerator, Style, with_accelerator
from topicbtg.data.markup.inline_tags import tag_insertions, with_tags_written
from topicbtg.data.markup.plain_placeholders import is_wall
from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.words import Word, joined, overlapping, segment_words, with_insertions
from topicbtg.decoder.search import Candidates
from topicbtg.translation.draft import Draft
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line, folded_words
from topicbtg.translation.result import Translation
from topicbtg.translation.source_document import SourceDocument
from topicbtg.translation.span_options import stand_in
from topicbtg.translation.spelling import Speller, is_ordinary_word
from topicbtg.translation.trace import Leaf, Trace

if TYPE_CHECKING:
    from topicbtg.learning.index import RecallIndex
    from topicbtg.translation.counted_nouns import CountedNouns
    from topicbtg.translation.derivation import Ranking

_SPACED_BY_LANGUAGE = frozenset(":;!?%")
"""Some languages put a space before these, so the source's spacing does not carry over."""
_APPEND_ACCELERATORS = ("zh", "ja", "ko")
"""For a model whose training text had no accelerators to learn from."""
_SHORT_PHRASE = 4


class Writer:
    """Turns the decoder's word ids into text. Each method takes a document and the `number` of one of its lines."""

    def __init__(
        self, lexicon: Lexicon, speller: Speller, aligner: "Callable[[], RecallIndex] | None" = None
    ) -> None:
        self._lexicon, self._speller, self._aligner = lexicon, speller, aligner
        usual = "appended" if lexicon.target_tokenizer.language in _APPEND_ACCELERATORS else "inside"
        style = lexicon.habits.answer("accelerator style") or usual
        self._accelerator_style = Style(is_appended=style != "inside", gap=" " * (style == "spaced"))

    @cached_property
    def _counted_nouns(self) -> "CountedNouns":
        from topicbtg.translation.counted_nouns import CountedNouns

        return CountedNouns(self._lexicon)

    def phrase_text(self, document: SourceDocument, number: int, ids: list[int]) -> str:
        return self._speller.phrase(document.lines[number], self._lexicon.target_words(document, ids))

    def trace_stored(self, document: SourceDocument, number: int, details: bool) -> Trace:
        """The line's translation from the memory."""
        line, tokenizer = document.lines[number], self._lexicon.target_tokenizer
        assert line.stored is not None
        # A stored line break would put the output out of step with the input.
        stored = Segment(" ".join(line.stored.text.splitlines())) if line.is_plain else line.stored
        words = segment_words(stored, tokenizer)
        links: list[list[int]] = [[] for _ in words]
        if line.has_tags or details:
            links = self._links(line, line.folded, folded_words(words, tokenizer))
        return Trace(stored.text, words, links)

    def trace(
        self,
        document: SourceDocument,
        number: int,
        found: Candidates,
        index: int,
        details: bool = False,
        ranking: "Ranking | None" = None,
    ) -> Trace:
        """The line's translation by the candidate at `index`. A `ranking` gives each phrase its runners-up."""
        line = document.lines[number]
        if not line.words:
            return Trace("" if line.is_plain else line.segment.text)
        draft = self._draft(document, number, found, index, details, ranking)
        if line.keeps_form and line.segment.is_message and line.segment.marks:
            self._counted_nouns.inflect(line, draft)
        gaps, texts = self._speller.sentence(line, draft)
        if line.segment.marks or draft.imposed:
            _space_as_in_source(gaps, texts, line, draft)
        (text, target), links = joined(gaps, texts), draft.links
        for at in draft.imposed:
            if links[at] and (protected := line.words[links[at][0]].protected):
                target[at] = Word(texts[at], target[at].start, target[at].end, None, protected)
        if line.accelerator and target:
            text, target = self.with_accelerator(line, line.accelerator, text, target, links)
        if line.has_tags_in_text:
            from topicbtg.data.markup.tag_placement import place_marks

            tagged = place_marks(line.segment, line.words, text, target, links)
            text, target = with_tags_written(tagged), with_insertions(target, tag_insertions(tagged))
        return Trace(text, target, links, draft.unknown, draft.leaves)

    def _draft(
        self,
        document: SourceDocument,
        number: int,
        found: Candidates,
        index: int,
        details: bool,
        ranking: "Ranking | None",
    ) -> Draft:
        """The candidate's words, with as much about their origins as writing them takes."""
        line, ids = document.lines[number], found.words_of(index)
        spelled, done, folded = self._lexicon.target_words(document, ids), 0, line.folded
        needs_links = (
            details
            or bool(line.segment.marks or line.accelerator)
            or self._speller.needs_links(line, spelled)
        )
        has_fixed_words = bool(line.fixed)
        if not (needs_links or has_fixed_words or self._speller.drops):
            return Draft(spelled, [[]] * len(spelled))
        draft = Draft()
        words, links = draft.words, draft.links
        for begin, end, length, opened, group in found.leaves_of(index):
            phrase, done = spelled[done : done + length], done + length
            is_term = end - begin == 1 and line.words[begin].output is not None
            stand_ins = self._stand_ins(line, range(begin, end), phrase) if has_fixed_words else {}
            phrase = phrase[:1] if is_term else self._without_dropped(phrase, folded[begin:end], stand_ins)
            if details:
                write = partial(self.phrase_text, document, number)
                others = ranking.candidates(group, write, write(ids[done - length : done])) if ranking else []
                place = range(len(words), len(words) + len(phrase))
                draft.leaves.append(Leaf(range(begin, end), place, opened, tuple(others)))
                # A longer phrase knows its words, apart from those that it copies, as a run of names does.
                copies = spelled[done - length : done] if line.keeps_form else ()
                draft.unknown += (
                    at
                    for at in range(begin, end)
                    if (end - begin == 1 or folded[at] in copies) and self._is_unknown(line, at)
                )
            if needs_links:
                links += ([begin + i for i in each] for each in self._links(line, folded[begin:end], phrase))
            else:
                links += [[]] * len(phrase)
            if has_fixed_words:
                for at, origin in _places(stand_ins, phrase):
                    draft.imposed[len(words) + at] = str(line.words[origin].output)
                    links[len(words) + at] = [origin]
            words += phrase
        return draft

    def _links(self, line: Line, source: list[str], target: list[str]) -> list[list[int]]:
        """For each target word, its source words.

        The linker suits the table's pairs. A recalled pair may be a whole sentence with new words, so tags are
        placed in it by the aligner, which also weighs the order of the words.
        """
        known = self._lexicon.target_vocabulary.ids
        is_hard = len(source) > _SHORT_PHRASE or (
            len(source) > 1 and not all(map(known.__contains__, target))
        )
        if self._aligner and line.keeps_form and line.has_tags and is_hard:
            links: list[list[int]] = [[] for _ in target]
            for origin, at in self._aligner().align(source, target).tolist():
                links[at].append(origin)
            if any(links):
                return links
        return self._lexicon.linker.link(source, target)

    def _stand_ins(self, line: Line, span: range, phrase: list[str]) -> dict[int, str]:
        """For each term or protected span under a phrase, the word of the phrase that holds its place."""
        return {
            at: phrase[0] if len(span) == 1 else stand_in(line, at, self._lexicon.target_tokenizer)
            for at in span
            if line.words[at].output is not None
        }

    def _without_dropped(self, phrase: list[str], source: list[str], stand_ins: dict[int, str]) -> list[str]:
        """Only copies are dropped. A word that a correction has taught is as new to the model, but is a translation."""
        if not self._speller.drops or len(kept := self._speller.without_dropped(phrase)) == len(phrase):
            return phrase
        return [word for word in phrase if word in kept or word not in source or word in stand_ins.values()]

    def _is_unknown(self, line: Line, at: int) -> bool:
        word = line.folded[at]
        return line.words[at].output is None and not self._lexicon.rank(word) and is_ordinary_word(word)

    def with_accelerator(
        self, line: Line, accelerator: Accelerator, text: str, target: list[Word], links: list[list[int]]
    ) -> tuple[str, list[Word]]:
        """The text and its `target` words, with the accelerator in one of those."""
        marked = overlapping(line.words, accelerator.start, accelerator.start + 1)
        preferred = [at for at, origins in enumerate(links) if any(origin in marked for origin in origins)]
        at, offset, added = with_accelerator(target, preferred, accelerator, self._accelerator_style)
        word, place = target[at], target[at].start + offset
        changed = replace(
            word, text=word.text[:offset] + added + word.text[offset:], end=word.end + len(added)
        )
        later = with_insertions(target[at + 1 :], [(place, len(added))])
        return text[:place] + added + text[place:], [*target[:at], changed, *later]

    def finish(
        self,
        document: SourceDocument,
        number: int,
        trace: Trace,
        score: float,
        features: Mapping[str, float],
        details: bool,
    ) -> Translation:
        """Places the line's tags in the traced text, and describes it if `details` are wanted."""
        line, described = document.lines[number], None
        segment = None if line.is_plain else Segment(trace.text)
        if line.written.marks and line.words:
            from topicbtg.data.markup.tag_placement import place_marks

            segment = place_marks(line.segment, line.words, trace.text, trace.words, trace.links)
        elif line.written.marks:
            segment = line.segment
        if details:
            from topicbtg.translation.describe import describe

            described = describe(trace, line, self._lexicon, document.encoded, number)
        return Translation(segment.text if segment else trace.text, score, features, described, segment)


def _places(stand_ins: dict[int, str], phrase: list[str]) -> Iterator[tuple[int, int]]:
    """Each stand-in's place in the phrase and in the line. No phrase covers a word without holding its stand-in."""
    free = list(range(len(phrase)))
    for origin, word in stand_ins.items():
        at = next(at for at in free if phrase[at] == word)
        free.remove(at)
        yield at, origin


def _space_as_in_source(gaps: list[str], texts: list[str], line: Line, draft: Draft) -> None:
    """Changes the `gaps` beside markup, where copied words keep the spacing that they had in the source."""
    edges = {edge for mark in line.segment.marks for edge in (mark.offset, mark.end)}
    source, last_copy = line.segment.text, None
    for at, (text, origins) in enumerate(zip(texts, draft.links, strict=True)):
        origin = line.words[origins[0]] if origins else None
        copy = origin if origin and origin.text.lower() == text.lower() else None
        if gaps[at] and (text[0].isspace() or texts[at - 1][-1].isspace()):
            gaps[at] = ""
        if copy and last_copy and last_copy.end == copy.start and copy.start in edges:
            is_prose = text in _SPACED_BY_LANGUAGE and not source[copy.end : copy.end + 1].strip()
            gaps[at] = gaps[at] if is_prose else ""
        # Beside a wall, a space would become part of the program's message.
        if last_copy and is_wall(last_copy):
            gaps[at] = " " * source[last_copy.end : last_copy.end + 1].isspace()
        elif at and copy and is_wall(copy):
            gaps[at] = " " * source[copy.start - 1 : copy.start].isspace()
        last_copy = copy
