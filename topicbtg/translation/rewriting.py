"""Rewrites source words that the phrase table cannot be trusted to translate as they stand."""

from collections.abc import Iterator
from dataclasses import replace

from topicbtg.data.markup.words import Word
from topicbtg.data.text.unknown_words import split_unknown
from topicbtg.translation.amounts import AmountRewriter
from topicbtg.translation.capitals import Capitals
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line, folded_words


class Rewriter:
    """Each new word keeps the place in the text of the words that it replaces. Terms are left alone."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._amounts, self._capitals = AmountRewriter(lexicon), Capitals(lexicon)

    def rewrite(self, line: Line) -> Line:
        words = self._amounts.rewrite(line.segment.text, line.words, line.folded)
        line = self._capitals.mark(line if words is line.words else self._with_words(line, words))
        if not all(map(self._lexicon.rank, line.folded)):
            words = list(self._with_known_parts(line))
            if words != line.words:
                line = self._with_words(line, words)
        return line

    def _with_known_parts(self, line: Line) -> Iterator[Word]:
        rank = self._lexicon.rank
        for word, folded in zip(line.words, line.folded, strict=True):
            if word.output is None and not rank(folded) and len(parts := split_unknown(folded, rank)) > 1:
                yield from (Word(part, word.start, word.end) for part in parts)
            else:
                yield word

    def _with_words(self, line: Line, words: list[Word]) -> Line:
        return replace(line, words=words, folded=folded_words(words, self._lexicon.source_tokenizer))
