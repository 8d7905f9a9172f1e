"""Source words in capitals: a keyword or an acronym is copied, and any other word is translated into capitals."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import compress, count, groupby, pairwise

from topicbtg.data.markup.words import Word
from topicbtg.data.text.literals import is_literal
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line

_MAY_HAVE_CAPITALS = re.compile(r"[^\W\d_a-zß-ÿа-яё]-?[^\W_a-zß-ÿа-яё]").search
"""A quick test, which lower-case Latin and Cyrillic text fails."""
_MAY_HAVE_LABEL = re.compile(r" [A-HJ-Z](?![\w'’-])").search
_KEYWORD = re.compile(r"[A-Z][A-Z0-9]+")
_SURELY_COPIED = 0.8
"""A word that the table copies this often is left to it, as it also knows compounds such as `SQL-Befehl`."""
_LONGEST_ACRONYM = 4
_SHORTEST_SHOUT = 3
"""In words. A run of capitals inside a line may be a warning, as in "It has NO WARRANTY OF ANY KIND"."""


class Capitals:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def mark(self, line: Line) -> Line:
        """Gives each keyword its `output`, and notes which words are to come out in capitals."""
        if _MAY_HAVE_LABEL(line.segment.text):
            line = self._with_labels(line)
        words = line.words
        if not any(map(str.isupper, line.texts)) or not _MAY_HAVE_CAPITALS(line.segment.text):
            return line
        upper = [at for at in compress(count(), map(str.isupper, line.texts)) if _is_prose(words[at])]
        if not any(_is_more_than_an_initial(words[at].text) for at in upper):
            return line
        others = (word for word in words if not word.text.isupper() and any(map(str.isalpha, word.text)))
        is_all = not any(map(_is_prose, others))
        marked, shouted = words[:], set()
        for run in [upper] if is_all else _runs(upper):
            is_shout = is_all or self._is_shout([words[at].text for at in run])
            for at in run:
                text = words[at].text
                outcome = self._outcome(text, is_shout, len(run) > 1)
                if outcome == "capitals":
                    shouted.add(words[at].start)
                elif outcome == "copied" and self._may_change(text):
                    marked[at] = replace(words[at], output=text, by_rule=True)
        # An acronym alone, such as ONU, may have a translation in ordinary letters.
        is_shouted = is_all and (len(upper) > 1 or bool(shouted))
        if not (shouted or is_shouted or marked != words):
            return line
        return replace(line, words=marked, in_capitals=frozenset(shouted), is_all_capitals=is_shouted)

    def _with_labels(self, line: Line) -> Line:
        """Fixes a capital letter after a lower-case word: in `le plan A` it is a label, and not the verb `a`."""
        words = line.words[:]
        for at, (before, word) in enumerate(pairwise(line.words), 1):
            is_letter = word.output is None and _MAY_HAVE_LABEL(f" {word.text}") and len(word.text) == 1
            if is_letter and before.text.islower() and self._may_change(word.text):
                words[at] = replace(word, output=word.text, by_rule=True)
        return replace(line, words=words)

    def _outcome(self, word: str, is_shout: bool, is_in_run: bool) -> str:
        """What to do with a word in capitals: `copied`, `translated`, or `capitals` to translate and upper-case."""
        lexicon, folded = self._lexicon, word.lower()
        learnt, is_function_word = lexicon.habits.answer(f"capitals {word}"), folded in self._function_words
        if not _is_more_than_an_initial(word):
            return "capitals" if is_shout else "translated"
        if not _KEYWORD.fullmatch(word):
            return (
                "capitals" if is_shout or len(word) > _LONGEST_ACRONYM or is_function_word else "translated"
            )
        if not word.isalpha():
            return "copied"
        if is_shout and (
            is_in_run or learnt is None or (learnt == "translated" and len(word) >= _LONGEST_ACRONYM)
        ):
            is_acronym = learnt == "copied" and not is_function_word and len(word) <= _LONGEST_ACRONYM
            return "copied" if is_acronym and lexicon.copied_share(folded) > 0.2 else "capitals"
        if is_function_word and is_in_run:
            return "copied"  # IS NOT NULL
        if learnt:
            return learnt
        if is_function_word:
            return "capitals"
        if lexicon.source_tokenizer.language != "en" and folded not in lexicon.target_vocabulary.ids:
            # Keywords are English, so this is a stressed word, or an acronym that the table may know.
            return "capitals" if len(word) > _LONGEST_ACRONYM else "translated"
        return "copied"

    def _is_shout(self, run: list[str]) -> bool:
        is_function_word = [word.lower() in self._function_words for word in run]
        learnt = [
            self._lexicon.habits.answer(f"capitals {word}")
            for word in run
            if word.lower() not in self._function_words
        ]
        return (
            len(run) >= _SHORTEST_SHOUT and any(is_function_word) and 2 * learnt.count("copied") < len(learnt)
        )

    def _may_change(self, word: str) -> bool:
        folded = word.lower()
        return (
            folded in self._lexicon.source_vocabulary.ids
            and self._lexicon.copied_share(folded) < _SURELY_COPIED
        )

    @cached_property
    def _function_words(self) -> frozenset[str]:
        from topicbtg.data.text.stop_words import stop_list

        return stop_list(self._lexicon.source_tokenizer.language) or frozenset()


def _is_more_than_an_initial(word: str) -> bool:
    """Whether the word has several letters or digits. In `I` and `L'`, all capitals say nothing."""
    return sum(map(str.isalnum, word)) > 1


def _is_prose(word: Word) -> bool:
    return word.output is None and not is_literal(word.text)


def _runs(positions: list[int]) -> Iterator[list[int]]:
    """The runs of neighbours among rising positions."""
    for _, run in groupby(enumerate(positions), lambda each: each[1] - each[0]):
        yield [position for _, position in run]
