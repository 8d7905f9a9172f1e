"""From the decoder's lower-cased target words to written ones: their case, their script and the spaces between."""

from collections.abc import Mapping

from topicbtg.data.errors import InputError
from topicbtg.data.text.casing import Recaser
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.unknown_words import is_written_in_latin, romanized
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.lexicon import SCRIPT_SAMPLE, Lexicon
from topicbtg.translation.line import Line

UNKNOWN_POLICIES = ("copy", "romanize", "drop")


def is_ordinary_word(word: str) -> bool:
    """False for numbers, signs and literals, which lose nothing by being copied."""
    return word[0].isalpha() and not is_literal(word)


class Speller:
    def __init__(self, folder: ModelFolder, lexicon: Lexicon, unknown: str) -> None:
        """`unknown` says what becomes of a word that stays untranslated."""
        if unknown not in UNKNOWN_POLICIES:
            raise InputError(f"--unknown is {unknown!r}; use {', '.join(UNKNOWN_POLICIES)}.")
        target = self._vocabulary = lexicon.target_vocabulary
        self._pretokenized = lexicon.target_tokenizer.pretokenized
        self._drops = unknown == "drop"
        self._romanizes = unknown == "romanize" and is_written_in_latin(target.words[:SCRIPT_SAMPLE])
        forms = folder.words("cased_vocabulary")
        if len(forms) != len(target):
            raise ValueError("the cased vocabulary has another length")
        self._recaser = Recaser(
            folder.target_language,
            lambda word: forms[target.ids.get(word, UNKNOWN)],
            folder.words("case_pairs"),
        )
        self._detokenizer = Detokenizer(folder.target_language)

    def without_dropped(self, words: list[str]) -> list[str]:
        if not self._drops:
            return words
        return [word for word in words if word in self._vocabulary.ids or not is_ordinary_word(word)]

    def phrase(self, line: Line, words: list[str]) -> str:
        """Writes words as they would stand inside a sentence. A "0" before them uses up the first capital."""
        cased = self._cased(line, ["0", *words])[1:]
        return " ".join(cased) if self._pretokenized else self._detokenizer.detokenize(cased)

    def sentence(self, line: Line, words: list[str], imposed: Mapping[int, str]) -> list[tuple[bool, str]]:
        """For each word, whether a space comes before it and how it is written.

        `imposed` gives, by position, the texts that must be written as they are: terms and protected spans.
        """
        if imposed:
            # Recase with "0" in place of each: a digit is left alone, and it uses up the sentence's first capital.
            words = ["0" if at in imposed else word for at, word in enumerate(words)]
        cased = self._cased(line, words)
        if self._pretokenized:
            return [(at > 0, imposed.get(at, word)) for at, word in enumerate(cased)]
        for at, text in imposed.items():
            cased[at] = text.strip() or "0"
        pieces = self._detokenizer.spaced(cased)
        return [
            (piece[0] == " ", imposed.get(at, piece.removeprefix(" "))) for at, piece in enumerate(pieces)
        ]

    def _cased(self, line: Line, words: list[str]) -> list[str]:
        if self._romanizes and not all(map(str.isascii, words)):
            words = [word if word.isascii() else romanized(word) for word in words]
        if self._pretokenized:
            return words
        return self._recaser.restore(words, [word.text for word in line.words], line.folded)
