"""Finds the sentences of subtitles, which may run over several cues."""

from collections.abc import Sequence
from dataclasses import dataclass

from topicbtg.data.formats.subtitles.cues import Cue
from topicbtg.data.formats.subtitles.turns import TIMESTAMP, Stretch, Turn, is_finished
from topicbtg.data.text.languages import base_language
from topicbtg.data.text.stop_words import stop_list

MOST_CUES = 6
"""In one sentence. Captions without punctuation would otherwise be one sentence, and drift from their times."""
LONGEST_PAUSE = 5.0
"""Seconds between two cues of one sentence."""
_GOES_ON = tuple(",;，、；،")


@dataclass(frozen=True)
class Part:
    """What one cue has of a sentence."""

    cue: Cue
    turn: Turn
    stretch: Stretch

    @property
    def words(self) -> str:
        return self.turn.words(self.stretch)


def sentences_of(cues: Sequence[tuple[Cue, list[Turn]]], language: str) -> list[list[Part]]:
    finished = sum(is_finished(turns[-1].blanked, language) for _, turns in cues)
    is_punctuated = 4 * finished >= len(cues)
    sentences: list[list[Part]] = []
    last: Part | None = None
    for cue, turns in cues:
        parts = [Part(cue, turn, stretch) for turn in turns for stretch in turn.stretches]
        for part in parts:
            may_join = part is parts[0] and part.turn is turns[0]
            if (
                may_join
                and last
                and len(sentences[-1]) < MOST_CUES
                and _continues(last, part, language, is_punctuated)
            ):
                sentences[-1].append(part)
            else:
                sentences.append([part])
        last = parts[-1] if parts and parts[-1].turn is turns[-1] else None
    return sentences


def _continues(last: Part, part: Part, language: str, is_punctuated: bool) -> bool:
    if (
        not (last.stretch.is_speech and part.stretch.is_speech)
        or part.turn.has_new_speaker
        or part.turn.voice not in ("", last.turn.voice)
        or part.cue.begins <= last.cue.begins
        or part.cue.begins - last.cue.ends > LONGEST_PAUSE
        or any(TIMESTAMP.search(each.turn.text) for each in (last, part))
        or is_finished(last.words, language)
    ):
        return False
    first = next(filter(str.isalnum, part.words))
    if (
        first.islower()
        or last.words.endswith(_GOES_ON)
        or _has_ellipsis(part.turn.blanked[: part.stretch.start])
    ):
        return True
    if not is_punctuated or _has_ellipsis(last.turn.blanked[last.stretch.end :]):
        return False
    if not first.isupper() or (last.words.isupper() and part.words.isupper()):
        return True
    # A capital may start a name, a German noun or a new sentence. No sentence ends in "of" or "the".
    function_words = stop_list(language) or frozenset()
    first_word = part.words.split()[0].replace("’", "'").partition("'")[0]
    if first_word == "I" and base_language(language) == "en":
        return True
    return last.words.split()[-1] in function_words and first_word.lower() not in function_words


def _has_ellipsis(text: str) -> bool:
    return "..." in text or "…" in text
