"""A translation's capitals follow its source's: a lower-case start, all capitals, keywords and acronyms."""

from collections.abc import Callable
from itertools import pairwise

from topicbtg.data.markup.plain_placeholders import is_wall
from topicbtg.data.text.casing import Recaser
from topicbtg.data.text.languages import CAPITALISING_NOUNS, WRITTEN_WITHOUT_SPACES
from topicbtg.data.text.literals import is_literal
from topicbtg.data.text.signs import QUOTES
from topicbtg.translation.draft import Draft
from topicbtg.translation.line import Line

_STOPS = frozenset(".?!")


class CaseFollower:
    def __init__(
        self, recaser: Recaser, usual_form: Callable[[str], str | None], languages: tuple[str, str]
    ) -> None:
        """`usual_form` gives a folded target word as training mostly wrote it, or None for an unknown word."""
        self._recaser, self._usual_form = recaser, usual_form
        self._capitalises_nouns = languages[1] in CAPITALISING_NOUNS
        self._source_has_case = languages[0] not in WRITTEN_WITHOUT_SPACES

    def cased(self, line: Line, draft: Draft, words: list[str]) -> list[str]:
        """`words` are the draft's, with "0" in place of each imposed text."""
        recaser, source = self._recaser, line.texts
        has_case = self._source_has_case
        telling = self._telling(line, source, words) if has_case else line.folded
        forms = line.forms
        if source[0].istitle() and source[0][1:].isupper():
            forms = {
                **forms,
                line.folded[0]: source[0],
            }  # R&D and B2B do not owe their capitals to their place.
        cased = recaser.restore_inside(words, source, telling, forms)
        first = not (has_case and _starts_in_lower_case(line, source, words))
        # A stop may be a quoted sign, as in "type ? for help", and then the word after it starts nothing.
        is_one_sentence = has_case and not _STOPS.isdisjoint(words[:-1]) and _has_idle_stop(source)
        recaser.capitalise_starts(cased, first, later=not is_one_sentence)
        for at in draft.imposed if has_case and line.has_tags_in_text else ():
            after = draft.links[at][0] + 1
            if is_wall(line.words[after - 1]) and "".join(source[after : after + 1]).istitle():
                cased[at + 1 : at + 2] = map(recaser.capitalised, cased[at + 1 : at + 2])
        if has_case and ":" in words:
            self._follow_colons(source, cased)
        if "-" in "".join(words) and (
            acronyms := {word.lower(): word for word in filter(str.isupper, source) if word[1:]}
        ):
            for at, word in enumerate(cased):
                if "-" in word and not is_literal(word) and words[at] not in line.folded:  # LZ4-Komprimierung
                    cased[at] = "-".join(acronyms.get(part.lower(), part) for part in word.split("-"))
        for at in _in_capitals(line, draft):
            if not is_literal(cased[at]):
                cased[at] = recaser.upper(cased[at])
        return cased

    def _telling(self, line: Line, source: list[str], words: list[str]) -> list[str]:
        """The folded source words, with "" for each whose case says nothing of the same word in the translation."""
        telling, shared = line.folded[:], set(words)
        for at in line.fixed:
            if line.words[at].by_rule:
                telling[at] = ""
        # In prose, only the first word can be misleading.
        for at, word in enumerate(
            telling if self._capitalises_nouns or line.segment.is_message else telling[:1]
        ):
            if word in shared and word.isalpha() and (usual := self._usual_form(word)):
                is_quoted = at > 0 and source[at - 1] in QUOTES
                # English "server" is German "Server", and a capital in a label or at a start is only a style.
                is_noun = self._capitalises_nouns and source[at] == word and len(word) > 1 and usual.istitle()
                is_styled = (
                    source[at].istitle()
                    and (at == 0 or line.segment.is_message)
                    and usual == word
                    and len(source) > 1
                )
                if (is_noun or is_styled) and not is_quoted:
                    telling[at] = ""
        return telling

    def _follow_colons(self, source: list[str], cased: list[str]) -> None:
        """`%s: Cannot open` has a capital after its colon, and so has its translation."""
        sources = [following for word, following in pairwise(source) if word == ":"]
        targets = [at + 1 for at, word in enumerate(cased[:-1]) if word == ":"]
        if len(sources) == len(targets):
            written = set(cased)
            for word, at in zip(sources, targets, strict=True):
                # A name has its capital wherever it stands, and the translation may start with another word.
                is_name = word in written and self._usual_form(word.lower()) != word.lower()
                if word.istitle() and len(word) > 1 and not is_name and not is_literal(cased[at]):
                    cased[at] = self._recaser.capitalised(cased[at])


def _starts_in_lower_case(line: Line, source: list[str], target: list[str]) -> bool:
    """A sentence may open with a name such as `apt` or `iPhone`, or with `%s`. Only a fragment lacks its stop."""
    is_sentence = source[-1] in _STOPS
    for at, word in enumerate(source):
        if line.words[at].protected or is_literal(word) or word[0].isdigit():
            following = next((each for each in source[at + 1 :] if each.isalpha()), "")
            return line.segment.is_message and following.islower() and not is_sentence
        if word[0].isalpha():
            return word.islower() and not (is_sentence and len(word) > 3 and word in target[1:])
    return False


def _has_idle_stop(source: list[str]) -> bool:
    """Whether the source has stops inside it, and goes on in lower case after each."""
    words = [word for word in source if word in _STOPS or word[0].isalpha()]
    following = [word for stop, word in pairwise(words) if stop in _STOPS and word not in _STOPS]
    return bool(following) and all(map(str.islower, following))


def _in_capitals(line: Line, draft: Draft) -> list[int]:
    """The positions of the target words that are written in capitals."""
    if line.is_all_capitals:
        return list(range(len(draft.words)))
    if not line.in_capitals:
        return []
    shouted = [word.start in line.in_capitals for word in line.words]
    linked = [any(shouted[origin] for origin in origins) if origins else None for origins in draft.links]
    # A word without a link, such as an article, goes with its neighbours.
    between = [False, *linked, False]
    return [at for at, own in enumerate(linked) if own or (own is None and between[at] and between[at + 2])]
