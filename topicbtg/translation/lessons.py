"""Turns a corrected pair into what the index learns from, and refuses one that cannot be a correction."""

import math
from collections.abc import Iterator, Sequence

from topicbtg.data.markup.accelerators import paired_accelerators, without_accelerator
from topicbtg.data.markup.inline_tags import with_inline_tags
from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.words import segment_words
from topicbtg.data.text.casing import BEFORE_CAPITALS
from topicbtg.data.text.languages import CAPITALISING_NOUNS
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.learning.index import RecallIndex
from topicbtg.learning.store import Analysis
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line
from topicbtg.translation.reader import Reader

LONGEST_SIDE = 20_000
"""In characters."""
_WILD_RATIO, _WILD_MARGIN = 3.5, 6
_CLEAR_LEAD = 2.0
"""How much commoner a text's words must be in the other language, in nats of rank, for it to count as that one."""
_LONGEST_ACRONYM = 4


class Analyser:
    def __init__(self, folder: ModelFolder, lexicon: Lexicon, reader: Reader, aligner: RecallIndex) -> None:
        self._lexicon, self._reader, self._aligner = lexicon, reader, aligner
        tokenizer = lexicon.source_tokenizer
        self.rules = "none" if tokenizer.pretokenized else str(folder.tokenizer_version)
        self._capitalises_nouns = lexicon.target_tokenizer.language in CAPITALISING_NOUNS
        report = folder.part("text").report
        self._usual_ratio = report["target_tokens"] / report["source_tokens"]

    def objection(self, source: str, target: str) -> str | None:
        """Why the pair must not be learnt, if anything speaks against it."""
        if max(len(source), len(target)) > LONGEST_SIDE:
            return f"has over {LONGEST_SIDE:,} characters on a side"
        if "\0" in source + target:
            return "holds a NUL character"
        lexicon = self._lexicon
        sides = (
            (lexicon.source_tokenizer, lexicon.source_vocabulary),
            (lexicon.target_tokenizer, lexicon.target_vocabulary),
        )
        lengths = len(sides[0][0].tokenize(source)) * self._usual_ratio, len(sides[1][0].tokenize(target))
        if not all(lengths):
            return "has an empty side"
        if _rarity(source, *sides[0]) - _rarity(source, *sides[1]) > _CLEAR_LEAD and (
            _rarity(target, *sides[1]) - _rarity(target, *sides[0]) > _CLEAR_LEAD
        ):
            return "seems to have its source and its translation swapped"
        if max(lengths) > _WILD_RATIO * min(lengths) + _WILD_MARGIN:
            return "has sides of very different lengths"
        return None

    def analyse(self, source: str, target: str) -> Analysis:
        source, written = self.without_markup(source, target)
        words = self._reader.line(source).folded
        folded = self._lexicon.target_tokenizer.fold(written)
        links = " ".join(map(str, self._aligner.align(words, folded).ravel().tolist()))
        forms = " ".join(
            f"{word} {form}" for word, form in self.lasting_forms(source, written, folded).items()
        )
        return Analysis(self.rules, f"{' '.join(words)}\t{' '.join(folded)}\t{links}", forms)

    def without_markup(self, source: str, target: str) -> tuple[str, list[str]]:
        """The source without its accelerator, and the target's tokens without its accelerator and tags."""
        tokenizer = self._lexicon.target_tokenizer
        if tokenizer.pretokenized:
            return source, tokenizer.tokenize(target)
        sides = zip((Segment(source), Segment(target)), paired_accelerators(source, target), strict=True)
        plain, translated = (without_accelerator(side, found) if found else side for side, found in sides)
        return plain.text, [word.text for word in segment_words(with_inline_tags(translated), tokenizer)]

    def lasting_forms(self, source: str, written: Sequence[str], folded: Sequence[str]) -> dict[str, str]:
        """The spellings that hold in any sentence: a new word's, and one like `GitHub` that no context explains."""
        known, forms = self._lexicon.target_vocabulary.ids, {}
        has_capitals = any(len(word) > 1 and word.isupper() for word in source.split())
        for at, word, form in self._unusual(written, folded):
            if form.isupper():
                # Capitals mostly follow the source's, as in "FILE" and "DATEI". An acronym keeps its own.
                lasts = word not in known and (len(word) <= _LONGEST_ACRONYM or not has_capitals)
            elif form.istitle():
                # At the start of a sentence only a German word is likelier to be a noun than not.
                is_inside = at > 0 and folded[at - 1] not in BEFORE_CAPITALS
                lasts = word not in known and (is_inside or self._capitalises_nouns)
            else:
                lasts = not form.islower()
            if lasts:
                forms[word] = form
        return forms

    def match_forms(self, line: Line, target: str) -> dict[str, str]:
        """How a close match of the line writes its words, where the model would write them otherwise."""
        _, written = self.without_markup(line.written.text, target)
        folded, forms = self._lexicon.target_tokenizer.fold(written), {}
        has_capitals = any(len(word.text) > 1 and word.text.isupper() for word in line.words)
        for at, word, form in self._unusual(written, folded):
            is_initial = at == 0 or folded[at - 1] in BEFORE_CAPITALS
            if form.isupper() and len(form) > 1 and not has_capitals:
                continue
            if not (is_initial and (form.istitle() or form.islower())) and written.count(
                form
            ) == folded.count(word):
                forms[word] = form
        return forms

    def _unusual(self, written: Sequence[str], folded: Sequence[str]) -> Iterator[tuple[int, str, str]]:
        """The position, the folded and the written form of each word that is not in the model's usual case."""
        known = self._lexicon.target_vocabulary.ids
        if len(written) > 1 and " ".join(written).isupper():
            return
        for at, (form, word) in enumerate(zip(written, folded, strict=True)):
            if form != (self._lexicon.usual_forms[known.get(word, 0)] or word) and form.lower() == word:
                yield at, word, form


def _rarity(text: str, tokenizer: Tokenizer, vocabulary: Vocabulary) -> float:
    """The mean logarithm of the ranks of the text's words. An unknown word ranks far behind the last."""
    words = [word for word in tokenizer.fold(tokenizer.tokenize(text)) if word.isalpha()]
    ranks = [vocabulary.ids.get(word) or 100 * len(vocabulary) for word in words]
    return sum(map(math.log, ranks)) / max(len(ranks), 1)
