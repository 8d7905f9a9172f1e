"""WebVTT subtitles: finds the text of each cue. Identifiers, settings, notes, styles and regions are kept."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from topicbtg.data.formats.input_file import InputFile, split_mark
from topicbtg.data.formats.subtitles.cues import Cue, Line, Spelling, lines_of, not_a_timing, seconds
from topicbtg.data.formats.subtitles.translation import translate_cues
from topicbtg.data.markup.entities import entity_pieces
from topicbtg.data.markup.passages import Engine

_ARROW = "-->"
_TIME = r"(?:\d{1,9}:)?\d{1,2}:\d\d[.,]\d{1,3}"
_TIMING = re.compile(rf"\s*({_TIME})\s*{_ARROW}\s*({_TIME})")
_SIGNATURE = re.compile(r"\s*WEBVTT(?!\S)")
_HOLDS_NO_CUE = re.compile(r"[\s\ufeff]*(?:WEBVTT|NOTE|STYLE|REGION)(?!\S)")
_HEADER_LANGUAGE = re.compile(r"\A(WEBVTT.*\n(?:[\w-]+:.*\n)*?Language: *)[\w-]+")
_JSON = re.compile(r'\s*+\[?\s*\{\s*"')


def translate(file: InputFile, engine: Engine) -> str:
    mark, text = split_mark(file.text())
    if not _SIGNATURE.match(text):
        raise file.error(
            1, "it does not start with WEBVTT. Add that line or, if it is SRT, use --format srt."
        )
    cues = []
    for cue in _cues(file, text):
        if _JSON.match("".join(line.text for line in cue.lines)):
            file.skipped["in cues of JSON metadata"] += 1
        elif cue.lines:
            cues.append(cue)
    translated = translate_cues(text, cues, Spelling(entity_pieces, _escape), file, engine)
    if file.target_language:
        translated = _HEADER_LANGUAGE.sub(lambda found: found[1] + file.target_language, translated)
    return mark + translated


def _cues(file: InputFile, text: str) -> Iterator[Cue]:
    # Only an empty line ends a block. Automatic captions start their cues with a line that holds a space.
    for has_text, run in groupby(lines_of(text), lambda line: bool(line.text)):
        block = list(run)
        if has_text and any(line.text.strip() for line in block):
            yield from _cues_of_block(file, block)


def _cues_of_block(file: InputFile, block: list[Line]) -> Iterator[Cue]:
    """Every line with an arrow starts a cue, even where the empty line before it is missing."""
    starts = [at for at, line in enumerate(block) if _ARROW in line.text]
    if _HOLDS_NO_CUE.match(next(line.text for line in block if line.text.strip())):
        starts = [at for at in starts if _TIMING.match(block[at].text)]
    elif not starts:
        file.skipped["outside any cue, where players show nothing"] += 1
    for start, end in pairwise([*starts, len(block)]):
        if not (timing := _TIMING.match(block[start].text)):
            raise not_a_timing(file, block[start], "01:02.500 --> 01:04.000")
        begins, ends = seconds(timing[1]), seconds(timing[2])
        for has_text, lines in groupby(block[start + 1 : end], lambda line: bool(line.text.strip())):
            if has_text:
                yield Cue(begins, ends, list(lines))


def _escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(_ARROW, "--&gt;")
