"""Gathers events into sentences, and sets each aside in the draft with the tags that it holds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape, unescape

from topicbtg.data.formats.html import attributes
from topicbtg.data.formats.html.elements import BLOCKS, CONTROLS, OBJECTS, PHRASES, UNSEEN
from topicbtg.data.formats.html.events import Event
from topicbtg.data.formats.html.templating import TemplateTags
from topicbtg.data.formats.html.tree import Tree
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.draft import Draft
from topicbtg.data.markup.entities import entity_pieces, without_spaces_beside_entities
from topicbtg.data.markup.passages import Passage, Piece, Template, has_words, passage, written
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, STANDALONE, Mark, Segment
from topicbtg.data.markup.tags import Tag, Token, Wall, between_walls, items, on_one_line, protected


def _as_html(source: Segment, translation: Segment, quote: str = "") -> str:
    def escaped(text: str) -> str:
        text = escape(text, quote=False)
        return text.replace(quote, escape(quote)) if quote else text

    return written(without_spaces_beside_entities(translation), escaped)


@dataclass(frozen=True)
class Spelling:
    """How the text of one block is written. The defaults are those of an HTML page."""

    write: Callable[[Segment, Segment], str] = _as_html
    """Spells a translation, given its source."""
    in_place: Callable[[str], str] = str
    """Fits what is written to its surroundings, such as the margin of a Markdown quote."""


@dataclass
class _Level:
    """The content of the whole block, or of an element that its sentence treats as one piece."""

    start: Event | None
    last: int
    finished: list[str] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    """Since the last boundary between sentences, as they are written."""
    tokens: list[Token] = field(default_factory=list)
    left_because: str = ""


class Content:
    """Reads the HTML of one file into its `draft`."""

    def __init__(self, file: InputFile, is_xml: bool = False) -> None:
        self.file = file
        self.draft = Draft()
        self.template_tags = TemplateTags(file, self.draft)
        self.tree = Tree(file, is_xml)
        self.objects: set[str] = set()
        """The payloads of pictures and controls. One that leads its sentence, as an icon does, stays first."""

    def hold(self, events: Sequence[Event], spelling: Spelling) -> str:
        """Return the text of some placed events, with a key in place of each run of sentences."""
        levels = [_Level(None, len(events))]
        opened = {event.name for event in events if event.kind == "start"}
        for number, event in enumerate(events):
            if event.kind == "start":
                hold_value = partial(self._hold_value, spelling)
                event.written = attributes.rewritten(event, self.file, self.tree, hold_value)
                if _is_one_piece(event, levels[-1]):
                    levels.append(_Level(event, event.end or number))
            level = levels[-1]
            if event is level.start or number == level.last or _is_boundary(event):
                self._end_run(level, spelling)
                level.finished.append(spelling.in_place(event.written))
                if event.kind == "unfinished" and has_words([event.written]):
                    self.file.skipped["in a tag or comment that is never closed"] += 1
            else:
                level.events.append(event.written)
                level.tokens += self._tokens(events, number, opened)
                if event.kind == "text" and not event.scope.is_code and has_words([unescape(event.written)]):
                    level.left_because = level.left_because or event.scope.left_because
            if level.start and number == level.last:
                levels.pop()
                key = self.draft.hold(level.finished)
                levels[-1].events.append(key)
                levels[-1].tokens.append(Mark(STANDALONE, key) if event.name in UNSEEN else protected(key))
                if event.name in OBJECTS:
                    self.objects.add(key)
        self._end_run(levels[0], spelling)
        return "".join(levels[0].finished)

    def _end_run(self, level: _Level, spelling: Spelling) -> None:
        original = spelling.in_place("".join(level.events))
        is_blank = not original.strip()
        level.finished.append(
            original if is_blank else self.draft.hold(self._template(level.tokens, spelling), original)
        )
        if level.left_because:
            self.file.skipped[level.left_because] += 1
        level.events, level.tokens, level.left_because = [], [], ""

    def _tokens(self, events: Sequence[Event], number: int, opened: set[str]) -> Iterable[Token]:
        event = events[number]
        if event.kind == "text" and event.written.strip() and event.scope.is_kept:
            return [Wall(event.written)]
        if event.kind == "text":
            return self.template_tags.tokens(event.written, _text) if event.tokens is None else event.tokens
        is_stray = event.kind == "end" and event.name not in opened
        is_empty = event.end == number or (event.closes_itself and event.end is None)
        if event.kind == "comment" or event.name == "wbr" or is_stray or (is_empty and event.name in PHRASES):
            return [Mark(STANDALONE, event.written)]
        if event.scope.is_kept and not is_empty:
            return [Wall(event.written)]
        if is_empty or (event.kind == "start" and event.end is None and event.name not in PHRASES):
            return [protected(event.written)]  # Also a made-up tag that is never closed, such as <file>.
        tag = Tag(event.written, event.name, event.kind == "start")
        return [Wall(""), tag] if number and _are_two_controls(events[number - 1], event) else [tag]

    def _hold_value(self, spelling: Spelling, value: str, quote: str, original: str) -> str:
        in_quotes = replace(spelling, write=partial(_as_html, quote=quote))
        template = self._template(self.template_tags.tokens(value, entity_pieces), in_quotes)
        return self.draft.hold([quote, *template, quote], spelling.in_place(original))

    def _template(self, tokens: Iterable[Token], spelling: Spelling) -> Template:
        def write(source: Segment, translation: Segment) -> str:
            return spelling.in_place(spelling.write(source, translation))

        def kept(pieces: Iterable[Piece]) -> str:
            # The partners of these tags may lie on the other side of the sentence.
            segment = Segment.of(_standing_alone(piece) for piece in pieces)
            return write(segment, segment)

        def sentence(pieces: Iterable[Piece]) -> Iterator[str | Passage]:
            for part in passage(on_one_line(pieces)):
                if isinstance(part, Passage):
                    yield replace(part, write=partial(write, part.segment))
                elif isinstance(part, str):
                    yield spelling.in_place(part)

        parts: list[str | Passage] = []
        for run in between_walls(tokens):
            if isinstance(run, Wall):
                parts.append(spelling.in_place(run.written))
                continue
            for item in items(run):
                start, end = self._core(item) if has_words(item) else (len(item), len(item))
                parts.append(kept(item[:start]))
                for inner in items(item[start:end]):
                    parts += sentence(inner) if has_words(inner) else [kept(inner)]
                parts.append(kept(item[end:]))
        return parts

    def _core(self, pieces: Sequence[Piece]) -> tuple[int, int]:
        """Find a sentence within its indentation, its comments, a leading icon and the HTML tags round it all."""
        partners, unclosed = {}, []
        for at, piece in enumerate(pieces):
            if isinstance(piece, Mark) and piece.kind == OPEN:
                unclosed.append(at)
            elif isinstance(piece, Mark) and piece.kind == CLOSE:
                partners[unclosed.pop()] = at
        start, end = 0, len(pieces)
        while True:
            first = pieces[start]
            if _is_blank(first) or (isinstance(first, Mark) and first.payload in self.objects):
                start += 1
            elif _is_blank(pieces[end - 1]):
                end -= 1
            elif isinstance(first, Mark) and partners.get(start) == end - 1 and first.payload.startswith("<"):
                start, end = start + 1, end - 1
            else:
                return start, end


def _is_boundary(event: Event) -> bool:
    return event.name in BLOCKS or event.kind in ("doctype", "unfinished")


def _is_one_piece(event: Event, level: _Level) -> bool:
    """Whether a whole element is one piece of its sentence: an object, code, or a name that is to be kept."""
    if event.end is None or event.end >= level.last or event.name in BLOCKS or event.name == "wbr":
        return False
    return event.starts_keeping or event.name in OBJECTS or event.name in UNSEEN


def _are_two_controls(previous: Event, event: Event) -> bool:
    are_controls = all(each.name in CONTROLS or "-" in each.name for each in (previous, event))
    return are_controls and (previous.kind, event.kind) == ("end", "start")


def _is_blank(piece: Piece) -> bool:
    return not piece.strip() if isinstance(piece, str) else piece.kind == STANDALONE


def _standing_alone(piece: Piece) -> Piece:
    return replace(piece, kind=STANDALONE) if isinstance(piece, Mark) and piece.kind != PROTECTED else piece


def _text(text: str) -> Iterator[Piece]:
    core = text.strip()
    # A bare sign between two tags, such as the > of a breadcrumb trail, keeps its spelling.
    if core in ("<", ">", ">>", "&"):
        before, _, after = text.partition(core)
        yield from (before, protected(core, core), after)
    else:
        yield from entity_pieces(text)
