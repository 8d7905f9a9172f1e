"""Turns a corrected pair into what the index learns from, and refuses one that cannot be a correction."""

import math
from collections.abc import Sequence

from topicbtg.data.markup.accelerators import paired_accelerators, without_accelerator
from topicbtg.data.markup.inline_tags import with_inline_tags
from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.words import segment_words
from topicbtg.data.text.languages import CAPITALISING_NOUNS
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary
from topicbtg.learning.index import RecallIndex
from topicbtg.learning.store import Analysis
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.reader import Reader

LONGEST_SIDE = 20_000
"""In characters."""
_WILD_RATIO, _WILD_MARGIN = 3.5, 6
_CLEAR_LEAD = 2.0
"""How much commoner a text's words must be in the other language, in nats of rank, for it to count as that one."""
_BEFORE_CAPITALS = frozenset(".!?:\"'([«»„“-–—")
_SHORT_WORD = 3


class Analyser:
    def __init__(self, folder: ModelFolder, lexicon: Lexicon, reader: Reader, aligner: RecallIndex) -> None:
        self._lexicon, self._reader, self._aligner = lexicon, reader, aligner
        tokenizer = lexicon.source_tokenizer
        self.rules = "none" if tokenizer.pretokenized else str(folder.tokenizer_version)
        report = folder.part("text").report
        self._usual_ratio = report["target_tokens"] / report["source_tokens"]
        self._usual_forms = folder.words("cased_vocabulary")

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
        forms = " ".join(f"{word} {form}" for word, form in self.unusual_forms(written, folded).items())
        return Analysis(self.rules, f"{' '.join(words)}\t{' '.join(folded)}\t{links}", forms)

    def without_markup(self, source: str, target: str) -> tuple[str, list[str]]:
        """The source without its accelerator, and the target's tokens without its accelerator and tags."""
        tokenizer = self._lexicon.target_tokenizer
        if tokenizer.pretokenized:
            return source, tokenizer.tokenize(target)
        sides = zip((Segment(source), Segment(target)), paired_accelerators(source, target), strict=True)
        plain, translated = (without_accelerator(side, found) if found else side for side, found in sides)
        return plain.text, [word.text for word in segment_words(with_inline_tags(translated), tokenizer)]

    def unusual_forms(
        self, written: Sequence[str], folded: Sequence[str], trusts_headings: bool = False
    ) -> dict[str, str]:
        """The words that a translator wrote in another case than the model would, by their folded forms.

        A capital at the start of a sentence, or in a heading, says nothing about a word that the model knows.
        """
        known, forms = self._lexicon.target_vocabulary.ids, {}
        is_heading = not trusts_headings and not any(
            len(each) > _SHORT_WORD and each.islower() for each in written
        )
        is_shouted = len(written) > 1 and " ".join(written).isupper()
        for at, (form, word) in enumerate(zip(written, folded, strict=True)):
            usual = self._usual_forms[known.get(word, 0)] or word
            if form == usual or form.lower() != word or is_shouted or (at == 0 and form == word):
                continue
            is_initial = at == 0 or folded[at - 1] in _BEFORE_CAPITALS
            # German's nouns keep their capital, and most new words there are nouns.
            is_noun = word not in known and (
                not is_initial or self._lexicon.target_tokenizer.language in CAPITALISING_NOUNS
            )
            if is_noun or not (form.istitle() and (is_initial or is_heading)):
                forms[word] = form
        return forms


def _rarity(text: str, tokenizer: Tokenizer, vocabulary: Vocabulary) -> float:
    """The mean logarithm of the ranks of the text's words. An unknown word ranks far behind the last."""
    words = [word for word in tokenizer.fold(tokenizer.tokenize(text)) if word.isalpha()]
    ranks = [vocabulary.ids.get(word) or 100 * len(vocabulary) for word in words]
    return sum(map(math.log, ranks)) / max(len(ranks), 1)
