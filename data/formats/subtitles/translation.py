"""Translates the cues of a subtitle file sentence by sentence, and writes each turn back over its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.subtitles.cues import Cue, Spelling
from topicbtg.data.formats.subtitles.sentences import Part, sentences_of
from topicbtg.data.formats.subtitles.sharing import share_out
from topicbtg.data.formats.subtitles.turns import TAG, TIMESTAMP, Turn, turns_of
from topicbtg.data.markup.draft import is_unchanged
from topicbtg.data.markup.entities import without_spaces_beside_entities
from topicbtg.data.markup.passages import Engine, Piece, written
from topicbtg.data.markup.segment import STANDALONE, Mark, Segment
from topicbtg.data.markup.tags import on_one_line
from topicbtg.data.text.characters import is_unspaced
from topicbtg.data.text.languages import DOTLESS_I, base_language
from topicbtg.data.text.stop_words import stop_list

_FIRST_WORD = re.compile(r"[\s\"'“‘«„¿¡]*+([^\W\d_]+)")


def translate_cues(
    text: str, cues: Sequence[Cue], spelling: Spelling, file: InputFile, engine: Engine
) -> str:
    """Return `text`, the whole file, with its cues translated as one document."""
    for cue in cues:
        file.require_length(text[cue.lines[0].start : cue.lines[-1].end])
    turns = [(cue, turns_of(cue, file.source_language)) for cue in cues]
    sentences = sentences_of(turns, file.source_language)
    shares = [[Segment.of(part.turn.pieces(part.stretch, spelling)) for part in each] for each in sentences]
    sources = [_joined(each) for each in shares]
    translations = engine([sources]) if sources else []
    for parts, own, source, translation in zip(sentences, shares, sources, translations, strict=True):
        if not is_unchanged(source, translation):
            translation = _starting_like(source, translation, file.target_language)
            _hand_out(translation, parts, [len(each.text) for each in own], spelling)

    output: list[str] = []
    done = 0
    for turn in (turn for _, of_cue in turns for turn in of_cue):
        if any(stretch.translation is not None for stretch in turn.stretches):
            first, last = turn.lines[0], turn.lines[-1]
            ending = text[first.end : turn.lines[1].start] if first is not last else ""
            output += text[done : first.start], ending.join(_wrapped(_rewritten(turn), len(turn.lines)))
            done = last.end
    return "".join([*output, text[done:]])


def _joined(shares: Sequence[Segment]) -> Segment:
    pieces = [piece for share in shares for piece in ("\n", *share.pieces())][1:]
    return Segment.of(on_one_line(pieces))


def _starting_like(source: Segment, translation: Segment, language: str) -> Segment:
    """A cue that starts in mid-sentence, as after a sound or a long pause, must not gain a capital."""
    old, new = _FIRST_WORD.match(source.text), _FIRST_WORD.match(translation.text)
    if not (old and new and old[1].islower() and new[1].istitle()) or translation.text.isupper():
        return translation
    word, language = new[1], base_language(language)
    is_german_noun = language == "de" and word.lower() not in (stop_list(language) or ())
    is_name = re.search(rf"\b{word}\b", source.text) is not None
    if is_name or is_german_noun or word == "I":
        return translation
    first = "ı" if word[0] == "I" and language in DOTLESS_I else word[0].lower()[0]
    return replace(
        translation, text=translation.text[: new.start(1)] + first + translation.text[new.start(1) + 1 :]
    )


def _hand_out(
    translation: Segment, parts: Sequence[Part], weights: Sequence[int], spelling: Spelling
) -> None:
    shares = share_out(without_spaces_beside_entities(_with_times_in_order(translation)), weights)
    for number, part in enumerate(parts):
        # With fewer words than cues, the last word stays on the screen. An empty cue would be dropped.
        share = written(shares[min(number, len(shares) - 1)], spelling.escape)
        part.stretch.translation = " ".join(share.splitlines()).strip() or None


def _with_times_in_order(segment: Segment) -> Segment:
    """The timestamps within a cue must rise, wherever their words have gone."""
    times = iter(sorted(mark.payload for mark in segment.marks if TIMESTAMP.fullmatch(mark.payload)))
    marks = (
        replace(mark, payload=next(times)) if TIMESTAMP.fullmatch(mark.payload) else mark
        for mark in segment.marks
    )
    return replace(segment, marks=tuple(marks))


def _rewritten(turn: Turn) -> str:
    parts, done = [""], 0
    for stretch in turn.stretches:
        new = stretch.translation or turn.text[stretch.start : stretch.end]
        between = turn.text[done : stretch.start]
        # Sentences that touched in Chinese need a space in English.
        touches = done and not TAG.sub("", between) and not is_unspaced(TAG.sub("", new)[:1] or " ")
        parts += " " if touches else "", between, new
        done = stretch.end
    return re.sub(r"[ \t]?\n[ \t]*", " ", "".join([*parts, turn.text[done:]]))


def _wrapped(text: str, count: int) -> list[str]:
    """Break a turn into as many lines as it had, of about one length."""
    return [written(line) for line in share_out(Segment.of(_with_tags_apart(text)), [1] * count)]


def _with_tags_apart(text: str) -> Iterator[Piece]:
    done = 0
    for tag in TAG.finditer(text):
        yield from (text[done : tag.start()], Mark(STANDALONE, tag[0]))
        done = tag.end()
    yield text[done:]
