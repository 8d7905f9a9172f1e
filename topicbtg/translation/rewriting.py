"""Rewrites source words that the phrase table cannot be trusted to translate as they stand."""

from dataclasses import replace

from topicbtg.data.markup.words import Word
from topicbtg.data.text.signs import quote_pairs
from topicbtg.data.text.unknown_words import split_unknown
from topicbtg.translation.amounts import AmountRewriter
from topicbtg.translation.capitals import Capitals
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line, folded_words
from topicbtg.translation.unseen_forms import UnseenForms


class Rewriter:
    """Converts amounts, protects keywords and splits compounds.

    Each new word keeps the span of the words that it replaces. Glossary terms are left alone.
    """

    def __init__(self, lexicon: Lexicon, unseen: UnseenForms) -> None:
        self._lexicon, self._unseen = lexicon, unseen
        self._amounts, self._capitals = AmountRewriter(lexicon), Capitals(lexicon)

    def rewrite(self, line: Line) -> Line:
        words = self._amounts.rewrite(line.segment.text, line.words, line.folded)
        if "`" in line.folded:
            words = _with_straight_quotes(words)
        line = self._capitals.mark(line if words is line.words else self._with_words(line, words))
        splits = {
            at: parts
            for at in self._lexicon.untranslatable(line.folded)
            if len(parts := self._parts(line, at)) > 1
        }
        if splits:
            line = self._with_words(
                line, [part for at, word in enumerate(line.words) for part in splits.get(at, [word])]
            )
        return line

    def _parts(self, line: Line, at: int) -> list[Word]:
        """The known parts of a word that the table cannot translate."""
        word, folded = line.words[at], line.folded[at]
        if word.output is not None:
            return []
        if self._unseen.is_ordinary(line, at):
            parts = list(self._unseen.parts(folded))
        else:
            parts = split_unknown(folded, self._lexicon.rank)
        if len(parts) > 1 and word.text[0].isupper():
            parts[0] = parts[0].capitalize()  # It may start a sentence.
        return [Word(part, word.start, word.end) for part in parts]

    def _with_words(self, line: Line, words: list[Word]) -> Line:
        return replace(line, words=words, folded=folded_words(words, self._lexicon.source_tokenizer))


def _with_straight_quotes(words: list[Word]) -> list[Word]:
    """Old programs open a quotation with a backtick, as in `file'. The table has seldom seen that."""
    pairs = quote_pairs([word.text for word in words])
    openers = {start for start, end in pairs if (words[start].text, words[end].text) == ("`", "'")}
    return [
        replace(word, text="'") if at in openers and word.output is None else word
        for at, word in enumerate(words)
    ]
