"""Rewrites source words that the phrase table cannot be trusted to translate as they stand."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from topicbtg.data.markup.words import Word
from topicbtg.data.text.unknown_words import split_unknown
from topicbtg.translation.amounts import AmountRewriter
from topicbtg.translation.capitals import Capitals
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line, folded_words
from topicbtg.translation.unseen_forms import UnseenForms


class Rewriter:
    """Each new word keeps the place in the text of the words that it replaces. Terms are left alone."""

    def __init__(self, lexicon: Lexicon, unseen: UnseenForms) -> None:
        self._lexicon, self._unseen = lexicon, unseen
        self._amounts, self._capitals = AmountRewriter(lexicon), Capitals(lexicon)

    def rewrite(self, line: Line, taught: Container[str] = ()) -> Line:
        """`taught` are folded words that have a translation from outside the table, and so are not split."""
        words = self._amounts.rewrite(line.segment.text, line.words, line.folded)
        line = self._capitals.mark(line if words is line.words else self._with_words(line, words))
        if not all(map(self._lexicon.rank, line.folded)):
            words = list(self._with_known_parts(line, taught))
            if words != line.words:
                line = self._with_words(line, words)
        return line

    def _with_known_parts(self, line: Line, taught: Container[str]) -> Iterator[Word]:
        rank, unseen = self._lexicon.rank, set(self._unseen.positions(line))
        for at, (word, folded) in enumerate(zip(line.words, line.folded, strict=True)):
            parts: Sequence[str] = ()
            if word.output is None and not rank(folded) and folded not in taught:
                parts = self._unseen.parts(folded) if at in unseen else split_unknown(folded, rank)
            if len(parts) < 2:
                yield word
                continue
            # The first part keeps the word's capital, which may start a sentence.
            first = parts[0].capitalize() if word.text[0].isupper() else parts[0]
            yield from (Word(part, word.start, word.end) for part in (first, *parts[1:]))

    def _with_words(self, line: Line, words: list[Word]) -> Line:
        return replace(line, words=words, folded=folded_words(words, self._lexicon.source_tokenizer))
