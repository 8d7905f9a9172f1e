"""From the decoder's lower-cased target words to written ones: their case, their script and the spaces between."""

from functools import partial

from topicbtg.data.errors import InputError
from topicbtg.data.text.casing import Recaser
from topicbtg.data.text.detokenizer import Detokenizer
from topicbtg.data.text.languages import CAPITALISING_NOUNS
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.unknown_words import is_written_in_latin, romanized
from topicbtg.data.text.vocabulary import UNKNOWN
from topicbtg.model_folder import ModelFolder
from topicbtg.translation.compounds import CompoundJoiner
from topicbtg.translation.draft import Draft
from topicbtg.translation.letter_case import CaseFollower
from topicbtg.translation.lexicon import SCRIPT_SAMPLE, Lexicon
from topicbtg.translation.line import Line
from topicbtg.translation.punctuation import Punctuator

UNKNOWN_POLICIES = ("copy", "romanize", "drop")


def is_ordinary_word(word: str) -> bool:
    """False for numbers, signs and literals, which lose nothing by being copied."""
    return word[0].isalpha() and not is_literal(word)


class Speller:
    """Recases, romanises and spaces target words. Under `full` they also follow the source's form."""

    def __init__(self, folder: ModelFolder, lexicon: Lexicon, unknown: str) -> None:
        """`unknown` says what becomes of a word that stays untranslated."""
        if unknown not in UNKNOWN_POLICIES:
            raise InputError(f"--unknown is {unknown!r}; use {', '.join(UNKNOWN_POLICIES)}.")
        target = self._vocabulary = lexicon.target_vocabulary
        self._pretokenized = lexicon.target_tokenizer.pretokenized
        self.drops = unknown == "drop"
        self._romanizes = unknown == "romanize" and is_written_in_latin(target.words[:SCRIPT_SAMPLE])
        forms = lexicon.usual_forms
        if len(forms) != len(target):
            raise ValueError("the cased vocabulary has another length")
        self._recaser = Recaser(
            folder.target_language,
            lambda word: forms[target.ids.get(word, UNKNOWN)],
            folder.words("case_pairs"),
        )
        self._detokenizer = Detokenizer(folder.target_language)
        self._punctuator = Punctuator(lexicon.habits, self._detokenizer)
        self._forms = forms
        self._case_follower = CaseFollower(
            self._recaser, self._usual_form, (folder.source_language, folder.target_language)
        )
        joins_nouns = folder.target_language in CAPITALISING_NOUNS
        self._joiner = CompoundJoiner(target, self._usual_form) if joins_nouns else None

    def without_dropped(self, words: list[str]) -> list[str]:
        return [word for word in words if word in self._vocabulary.ids or not is_ordinary_word(word)]

    def needs_links(self, line: Line, words: list[str]) -> bool:
        """Whether writing these target words takes the source word of each."""
        return bool(line.in_capitals) or (
            line.keeps_form and self._joiner is not None and self._joiner.may_have_compounds(words, line)
        )

    def phrase(self, line: Line, words: list[str]) -> str:
        """Writes words as they would stand inside a sentence. A "0" before them uses up the first capital."""
        cased = self._cased(line, self._in_script(["0", *words]))[1:]
        return " ".join(cased) if self._pretokenized else self._detokenizer.detokenize(cased)

    def sentence(self, line: Line, draft: Draft) -> tuple[list[str], list[str]]:
        """The white space before each of the draft's words, and their texts. The draft may gain or lose a sign."""
        if line.keeps_form:
            self._punctuator.close(line, draft)
        words, imposed = draft.words, draft.imposed
        if imposed:
            # Recase with "0" in place of each: a digit is left alone, and it uses up the sentence's first capital.
            words = _with_texts(words, dict.fromkeys(imposed, "0"))
        words = self._in_script(words)
        cased = self._case_follower.cased(line, draft, words) if line.keeps_form else self._cased(line, words)
        if self._pretokenized:
            return [" " * (at > 0) for at in range(len(cased))], _with_texts(cased, imposed)
        for at, text in imposed.items():
            cased[at] = text.strip() or "0"
        if line.keeps_form:
            gaps, texts = self._punctuator.written(line, cased, imposed)
            if self._joiner and any(draft.links):
                may_join = partial(_have_neighbouring_sources, line, draft)
                self._joiner.join(gaps, texts, draft.words, may_join, imposed)
        else:
            gaps, texts = self._detokenizer.spaced(cased)
        return gaps, _with_texts(texts, imposed) if imposed else texts

    def _in_script(self, words: list[str]) -> list[str]:
        if self._romanizes and not "".join(words).isascii():
            return [word if word.isascii() else romanized(word) for word in words]
        return words

    def _cased(self, line: Line, words: list[str]) -> list[str]:
        if self._pretokenized:
            return words
        cased = self._recaser.restore_inside(words, line.texts, line.folded, line.forms)
        self._recaser.capitalise_starts(cased)
        return cased

    def _usual_form(self, word: str) -> str | None:
        number = self._vocabulary.ids.get(word)
        return (self._forms[number] or word) if number else None


def _with_texts(words: list[str], texts: dict[int, str]) -> list[str]:
    """The words, with other texts at some positions."""
    return list(map(texts.get, range(len(words)), words))


def _have_neighbouring_sources(line: Line, draft: Draft, at: int) -> bool:
    """Whether the words at and before a position translate two neighbours, in the same order."""
    links = draft.links[at - 1 : at + 1]
    if not all(links) or links[0][0] + 1 != links[1][0]:
        return False
    # A tag may stand between them.
    return not any(
        line.words[links[0][0]].end <= mark.offset <= line.words[links[1][0]].start
        for mark in line.segment.marks
    )
