"""SubRip (SRT) subtitles: finds the text of each cue. Numbers, timings and coordinates are kept."""

import re
from collections.abc import Iterator
from itertools import pairwise

from topicbtg.data.formats.input_file import InputFile, split_mark
from topicbtg.data.formats.subtitles.cues import Cue, Line, Spelling, lines_of, not_a_timing, seconds
from topicbtg.data.formats.subtitles.translation import translate_cues
from topicbtg.data.markup.entities import ENTITY
from topicbtg.data.markup.passages import Engine, Piece
from topicbtg.data.markup.tags import protected

_TIME = r"\d{1,3}:\d{1,2}:\d{1,2}(?:[,.:]\d{1,3})?"
_TIMING = re.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})")
_BROKEN_TIMING = re.compile(rf"\s*\d+:\d[\d:,.]*\s*[-–—]+\s*>|\s*{_TIME}\W+{_TIME}\s*$")
_NUMBER = re.compile(r"[\s\ufeff]*\d+\s*")  # Files joined with `cat` keep their byte order marks.


def translate(file: InputFile, engine: Engine) -> str:
    mark, text = split_mark(file.text())
    cues = [cue for cue in _cues(file, text) if cue.lines]
    return mark + translate_cues(text, cues, Spelling(_pieces, str), file, engine)


def _cues(file: InputFile, text: str) -> list[Cue]:
    """Find cues by their timings, for the blank line between two is often missing, or strays into one."""
    cues: list[Cue] = []
    lines = [line for line in lines_of(text) if line.text.strip()]
    previous, expects_timing = Line(-1, 0, ""), True
    for line, following in pairwise([*lines, Line(0, 0, "")]):
        follows_blank, previous = line.number > previous.number + 1, line
        if timing := _TIMING.match(line.text):
            cues.append(Cue(seconds(timing[1]), seconds(timing[2]), []))
            expects_timing = False
        elif _NUMBER.fullmatch(line.text) and (_TIMING.match(following.text) or follows_blank):
            expects_timing = True
        elif not cues or ((expects_timing or follows_blank) and _BROKEN_TIMING.match(line.text)):
            raise not_a_timing(file, line, "00:01:02,500 --> 00:01:04,000")
        elif follows_blank or expects_timing:
            cues.append(Cue(cues[-1].begins, cues[-1].ends, [line]))
            expects_timing = False
        else:
            cues[-1].lines.append(line)
    return cues


def _pieces(text: str) -> Iterator[Piece]:
    """SRT has no escapes, and players differ on `&amp;`, so an entity is kept as it is written."""
    for number, part in enumerate(re.split(f"({ENTITY})", text)):
        yield protected(part, part) if number % 2 else part
