"""Abbreviations, whose full stops belong to them and end no sentence."""

from functools import cache
from itertools import pairwise
from pathlib import Path

from topicbtg.data.records import record
from topicbtg.data.text.languages import WRITTEN_WITHOUT_SPACES
from topicbtg.data.text.word_lists import word_list

# Tokeniser 3 adds these files to the lists below. Editing either changes tokens, and so needs a new version.
_LISTS = Path(__file__).with_name("abbreviation_lists")

# Matched with their case, so that "Ms." is a title and "5 ms." ends a sentence.
_COMMON = "Mr Mrs Ms Dr Prof St Jr Sr Inc Ltd Co Corp Ph.D B.Sc M.Sc vs cf etc"
_BY_LANGUAGE = {
    "en": "Adm Capt Col Gen Gov Hon Lt Maj Messrs Mt Rep Rev Sen Sgt Bros Ave Dept approx pp viz "
    "Jan Feb Aug Sept Oct Nov Dec",
    "fr": "MM Mme Mlle Ste av apr env chap éd p pp c.-à-d J.-C janv févr juil oct nov déc",
    "de": "Hr Fr Nr Abs Abb Bd Str Mio Mrd bzw ca evtl ggf inkl sog usw vgl",
    "es": "Sra Srta Dra Ud Uds Vd Avda pág núm aprox ej",
    "it": "Sig Dott Avv Ing pag ecc",
    "pt": "Sra Dra Av pág",
    "nl": "dhr mevr drs ir bijv blz enz nr",
}


@record
class Abbreviations:
    words: frozenset[str]
    """Each with its full stop."""
    pairs: frozenset[tuple[str, str]]
    """Neighbours in an abbreviation of several words, such as ("p.", "ex."). The first is in lower case."""

    def are_one(self, first: str, second: str) -> bool:
        """Whether two neighbours are parts of one abbreviation. Single letters need no list: `z. B.`, `т. е.`"""
        are_letters = all(len(part) == 2 and part[0].isalpha() and part[1] == "." for part in (first, second))
        # Two capitals are a person's initials.
        return (are_letters and not (first + second).isupper()) or (first.lower(), second) in self.pairs


@cache
def abbreviations(language: str, with_lists: bool) -> Abbreviations:
    """The abbreviations of a language. Latin text inside Chinese is read as English."""
    language = "en" if language in WRITTEN_WITHOUT_SPACES else language
    words = {f"{word}." for word in f"{_COMMON} {_BY_LANGUAGE.get(language, '')}".split()}
    listed = (word_list(_LISTS, language) if with_lists else None) or ()
    words.update(entry for entry in listed if "_" not in entry)
    pairs = ((first.lower(), second) for entry in listed for first, second in pairwise(entry.split("_")))
    return Abbreviations(frozenset(words), frozenset(pairs))
