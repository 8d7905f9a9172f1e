"""Cuts a cue into turns, and finds the stretches of each turn that are to be translated.

A turn is the lines of a cue that belong together: one speaker's words, a line of a song, or a sound.
Dashes, voices, musical notes, a sound's brackets and the tags round a whole stretch stay outside the
stretches, so they keep their place. Patterns are matched on a copy in which every tag is blanked out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from topicbtg.data.formats.subtitles.cues import Cue, Line, Spelling
from topicbtg.data.markup.passages import Piece
from topicbtg.data.markup.segment import CLOSE, OPEN, STANDALONE, Mark
from topicbtg.data.text.abbreviations import abbreviations
from topicbtg.data.text.languages import base_language

TIMESTAMP = re.compile(r"<\d[\d:]{3,16}\.\d{3}>")
"""Times a word within its cue, as in karaoke."""
TAG = re.compile(
    r"<rt>[^<>]{0,200}(?:</rt>)?"  # The reading of a word, which would not fit its translation.
    r"|<(?P<closes>/?)(?P<name>[A-Za-z]{1,16})(?:[.\s/][^<>]{0,200})?>"
    rf"|{TIMESTAMP.pattern}|\{{(?:\\|\w:)[^{{}}]{{1,200}}\}}|\\[Nh]"
)
_BLANK = "\0"
_EDGE = " \t\n\0\u200e\u200f\u202a\u202b\u202c"
_VOICE = re.compile(r"<v[.\s][^<>]{0,200}>")
_DASH = r"[-‐–—－]|>>|&gt;&gt;"
_NOTES = "♪♫♬♩"
_LEAD = re.compile(rf"(?:[{_EDGE}]|{_DASH}|[#*](?=\s))*+")
_SOUND = re.compile(r"[\[(（【]([^\[\]()（）【】]*+)[\])）】]")
_SPEAKER_NAME = re.compile(r"([^\W\d_][\w .'’\0-]{0,30}+)[:：](?=[\s\0]|$)")
_STARTS_A_TURN = re.compile(rf"[{_EDGE}]*+(?:{_DASH}|[\[【{_NOTES}]|[#*]\s)")
_BETWEEN_STRETCHES = re.compile(rf"[{_NOTES}]|(?<=\s)[#*](?=[{_EDGE}]*+$)|\[([^\[\]]*+)\](?=[{_EDGE}]*+$)")
_STOP = re.compile(r"(?<![.!?])(?:[.!?]++[\"'”’)\0]*+(?:\s»)?(?=\s|$)|[。！？؟।][”」』）\0]*+)")
_ELLIPSES = ("...", "…")
_ACROSS_LINES = re.compile(r"</([ibu])> *\n *<\1>")
"""Italics that are closed and opened again only because the line ends."""

_Span = tuple[int, int]


@dataclass(eq=False)
class Stretch:
    start: int
    end: int
    """Offsets in the turn's text."""
    is_speech: bool = True
    """False for a sound, a song and a speaker's name, which never join a sentence in another cue."""
    translation: str | None = None
    """As the file writes it. None leaves the stretch as it is."""


@dataclass(eq=False)
class Turn:
    lines: list[Line]
    text: str
    """Its lines, joined by line feeds."""
    blanked: str
    stretches: list[Stretch] = field(default_factory=list)

    @property
    def voice(self) -> str:
        found = _VOICE.search(self.text)
        return found[0] if found else ""

    @property
    def has_new_speaker(self) -> bool:
        return _STARTS_A_TURN.match(self.blanked) is not None

    def words(self, stretch: Stretch) -> str:
        return self.blanked[stretch.start : stretch.end].replace(_BLANK, "")

    def pieces(self, stretch: Stretch, spelling: Spelling) -> list[Piece]:
        """The stretch with its tags as marks. A tag without a partner stands alone."""
        text = self.text[stretch.start : stretch.end]
        partners = _partners(text)
        pieces: list[Piece] = []
        done = 0
        for tag in TAG.finditer(text):
            pieces += spelling.read(text[done : tag.start()])
            pieces.append(
                Mark(STANDALONE if tag.span() not in partners else CLOSE if tag["closes"] else OPEN, tag[0])
            )
            done = tag.end()
        return [*pieces, *spelling.read(text[done:])]


def turns_of(cue: Cue, language: str) -> list[Turn]:
    groups: list[list[Line]] = []
    for line in cue.lines:
        if not groups or _ends_a_turn(_blanked(groups[-1][-1].text), language) or _starts_a_turn(line.text):
            groups.append([])
        groups[-1].append(line)
    turns = []
    for lines in groups:
        text = _ACROSS_LINES.sub("\n", "\n".join(line.text for line in lines))
        turn = Turn(lines, text, _blanked(text))
        turn.stretches = list(_stretches(turn, language))
        turns.append(turn)
    return turns


def _blanked(text: str) -> str:
    return TAG.sub(lambda tag: _BLANK * len(tag[0]), text)


def sentence_ends(text: str, language: str) -> Iterator[int]:
    """Yield the offset after each sentence. An ellipsis, an initial and an abbreviation end none."""
    known = abbreviations(base_language(language), with_lists=True).words
    for stop in _STOP.finditer(text):
        word = re.split(r"[\s\0]", text[max(stop.start() - 12, 0) : stop.start() + 1])[-1]
        is_initial = len(word) == 2 and word[0].isupper() and word[1] == "."
        if not (stop[0].startswith("..") or is_initial or word in known):
            yield stop.end()


def is_finished(text: str, language: str) -> bool:
    text = text.rstrip(_EDGE)[-40:]
    return len(text) in sentence_ends(text, language)


def _ends_a_turn(blanked: str, language: str) -> bool:
    return (
        blanked.rstrip(_EDGE).endswith((*_NOTES, "]", "】"))
        or _is_sound(blanked)
        or is_finished(blanked, language)
    )


def _starts_a_turn(text: str) -> bool:
    blanked = _blanked(text)
    is_marked = (
        _STARTS_A_TURN.match(blanked) or _VOICE.search(text) or _speaker_name(blanked.lstrip(_EDGE), 0)
    )
    return bool(is_marked) or _is_sound(blanked)


def _is_sound(blanked: str) -> bool:
    return _SOUND.fullmatch(blanked[_after_lead(blanked, 0) :].rstrip(_EDGE)) is not None


def _speaker_name(blanked: str, at: int) -> re.Match[str] | None:
    found = _SPEAKER_NAME.match(blanked, at)
    return found if found and found[1].isupper() else None


def _after_lead(blanked: str, at: int) -> int:
    found = _LEAD.match(blanked, at)
    return found.end() if found else at


def _stretches(turn: Turn, language: str) -> Iterator[Stretch]:
    partners = _partners(turn.text)
    for start, end, is_speech in _spans(turn, language):
        start, end = _trimmed(turn.blanked, start, end)
        if any(map(str.isalpha, turn.blanked[start:end])):
            yield Stretch(*_with_partners(turn, start, end, partners), is_speech)


def _spans(turn: Turn, language: str) -> Iterator[tuple[int, int, bool]]:
    blanked = turn.blanked
    at = _after_lead(blanked, 0)
    while found := _SOUND.match(blanked, at) or _speaker_name(blanked, at):
        yield *found.span(1), False
        at = _after_lead(blanked, found.end())
    is_speech = not any(note in blanked for note in _NOTES) and not re.search("[#*]", blanked[:at])
    for found in _BETWEEN_STRETCHES.finditer(blanked, at):
        yield from ((*span, is_speech) for span in _sentences(turn, at, found.start(), language))
        if found[1]:
            yield *found.span(1), False
        at = found.end()
    yield from ((*span, is_speech) for span in _sentences(turn, at, len(blanked), language))


def _sentences(turn: Turn, start: int, end: int, language: str) -> Iterator[tuple[int, int]]:
    """Cut at each voice and after each sentence, for the first and the last may belong with other cues."""
    cuts = {voice.start() for voice in _VOICE.finditer(turn.text, start, end)}
    for offset in sentence_ends(turn.blanked[start:end], language):
        following = _after_lead(turn.blanked, start + offset)
        if not turn.blanked[following : following + 1].islower():
            cuts.add(start + offset)
    for cut in [*sorted(cuts), end]:
        yield min(_after_lead(turn.blanked, start), cut), cut
        start = cut


def _trimmed(blanked: str, start: int, end: int) -> tuple[int, int]:
    """Leave out the edges, and the ellipses that show a sentence running on."""
    text = blanked[start:end]
    core = text.lstrip(_EDGE)
    for ellipsis in _ELLIPSES:
        core = core.removeprefix(ellipsis).lstrip(_EDGE)
    start, core = end - len(core), core.rstrip(_EDGE)
    if core.endswith(_ELLIPSES):
        core = core.rstrip(".…").rstrip(_EDGE)
    return start, start + len(core)


def _partners(text: str) -> dict[_Span, _Span]:
    """Map each tag of a well-nested pair to the other. A voice pairs with nothing, so that it stays first."""
    partners: dict[_Span, _Span] = {}
    unclosed: list[re.Match[str]] = []
    for tag in TAG.finditer(text):
        if not tag["name"] or tag["name"].lower() in ("v", "br"):
            continue
        if not tag["closes"]:
            unclosed.append(tag)
        elif unclosed and unclosed[-1]["name"].lower() == tag["name"].lower():
            opening = unclosed.pop().span()
            partners[opening], partners[tag.span()] = tag.span(), opening
    return partners


def _with_partners(turn: Turn, start: int, end: int, partners: dict[_Span, _Span]) -> _Span:
    """Take in a tag at the edge whose partner is inside, as in `<i>Le</i> chat`."""
    first, last = start, end
    while first and turn.blanked[first - 1] == _BLANK:
        first -= 1
    while turn.blanked[last : last + 1] == _BLANK:
        last += 1
    for tag in TAG.finditer(turn.text, start, end):
        partner = partners.get(tag.span())
        if partner and first <= partner[0] and partner[1] <= last:
            start, end = min(start, partner[0]), max(end, partner[1])
    return start, end
