"""SubRip subtitles. A cue's lines are one passage, unless dashes give each to a speaker."""

import re
from collections.abc import Iterator

from topicbtg.data.formats.input_file import InputFile, line_ending, split_mark
from topicbtg.data.markup.passages import Engine, Template, fill
from topicbtg.data.markup.tags import message_tokens, template

_TIME = r"\d{1,3}:\d{1,2}:\d{1,2}(?:[,.:]\d{1,3})?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_SPEAKER = re.compile(r"(?:<[^<>]{1,200}>)*+[-–—－] *")
_LAYOUT = re.compile(rf"((?:^|\n){_SPEAKER.pattern}|\{{\\[^{{}}]{{1,200}}\}})")
"""A speaker's dash, or a position such as {\\an8}."""
_SPACE_IN_TEXT = re.compile(r"<[^<>]*>|\{[^{}]*\}|( )(?=\D)")


def translate(file: InputFile, engine: Engine) -> str:
    mark, text = split_mark(file.text())
    lines, ending = re.split(r"\r*\n|\r", text), line_ending(text)
    cues = list(_cues(file, lines))
    translations = fill([_template(lines[cue.start : cue.stop]) for cue in cues], engine)
    for cue, translation in zip(reversed(cues), reversed(translations), strict=True):
        is_wrapped = len(cue) > 1 and "\n" not in translation
        lines[cue.start : cue.stop] = (_halved(translation) if is_wrapped else translation).split("\n")
    return mark + ending.join(lines)


def _cues(file: InputFile, lines: list[str]) -> Iterator[range]:
    """Each run of lines with text."""
    start, timed = None, False
    for number, line in enumerate([*lines, ""]):
        following = "".join(lines[number + 1 : number + 2])
        is_timing = _TIMING.match(line) is not None
        if is_timing or not line.strip() or (line.strip().isdigit() and "->" in following):
            if start is not None:
                yield range(start, number)
            start, timed = None, timed or is_timing
        elif not timed or re.match(r"\s*\d[\d:,.]* ?-+>", line):
            raise file.error(
                number + 1,
                f"{line[:40]!r} stands where a timing should, such as 00:01:02,500 --> 00:01:04,000. Mend it.",
            )
        elif start is None:
            start = number


def _template(lines: list[str]) -> Template:
    text = "".join(("\n" if _SPEAKER.match(line) else " ") + line for line in lines)[1:]
    return template(message_tokens(text, walls=_LAYOUT))


def _halved(text: str) -> str:
    """Two lines again, broken at the space nearest the middle."""
    spaces = [found.start() for found in _SPACE_IN_TEXT.finditer(text) if found[1]]
    spaces = [at for at in spaces if text[:at].strip() and text[at:].strip()]
    if not spaces:
        return text
    middle = min(spaces, key=lambda at: abs(2 * at - len(text)))
    return f"{text[:middle]}\n{text[middle + 1 :]}"
