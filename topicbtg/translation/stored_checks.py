"""Decides whether a translation from the training text may be used as it stands. Unlike a memory, nobody chose it."""

from topicbtg.data.text.amounts import number_values
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.paired_marks import QUOTES
from topicbtg.translation.lexicon import Lexicon
from topicbtg.translation.line import Line


def is_trustworthy(line: Line, target: str, count: int, lexicon: Lexicon) -> bool:
    """Whether the translation has the line's glossary terms and, if it was seen only once, looks well aligned.

    `count` is how often training saw the pair. One sighting is not trusted to change a number or an acronym.
    """
    source, folded = line.written.text, target.casefold()
    if any(word.is_term and str(word.output).casefold() not in folded for word in line.words):
        return False
    if count > 1:
        return True
    # Half of a pair is a sign that the two sides were cut at different places.
    if _unpaired(target) != _unpaired(source):
        return False
    if any(map(str.isdigit, source)):
        tags = lexicon.source_tokenizer.tag, lexicon.target_tokenizer.tag
        if not set(number_values(source, tags[0])) <= set(number_values(target, tags[1])):
            return False
    acronyms = [word.text for word in line.words if len(word.text) > 1 and word.text.isupper()]
    # An acronym may become another, as "UE" becomes "EU", or a word in a script without case.
    has_own = any(len(word) > 1 and word.isupper() for word in target.split()) or any(
        map(is_unspaced, target)
    )
    return has_own or all(acronym.casefold() in folded for acronym in acronyms)


def _unpaired(text: str) -> tuple[int, int]:
    unclosed = sum(map(text.count, "(（[【")) - sum(map(text.count, ")）]】"))
    return unclosed, sum(map(text.count, QUOTES)) % 2
