"""A program's message as a template to fill, whatever file it came from.

A message is taken apart in four steps, and its translation is put together in the opposite order:

1. choices       each branch of a plural or a select is a message of its own          icu.py
2. placeholders  they and the inline tags become marks, which the translator carries   placeholders.py
3. layout        wrapped lines are joined, and columns are kept apart                  layout.py
4. passages      tags are paired                                                       tags.py
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import count as counting

from topicbtg.data.markup import icu
from topicbtg.data.markup.layout import Cell, cells, separate_lines
from topicbtg.data.markup.passages import Composite, Escape, Passage, Template, passages_in
from topicbtg.data.markup.placeholders import ANY, Syntax, numbered
from topicbtg.data.markup.plurals import Count
from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.slashes import with_escapes, with_slashes
from topicbtg.data.markup.stand_ins import STAND_IN, StandIns
from topicbtg.data.markup.stored_messages import fitted
from topicbtg.data.markup.tags import Tag, Token, Wall, template
from topicbtg.data.terms.translation_memory import form_context

BROKEN_CHOICE = "with a broken or oversized plural or select"
"""The reason under which such a message is counted as skipped."""

_TAG = re.compile(
    r"<(?P<closes>/?)(?P<name>[A-Za-z0-9][\w:.-]{0,64}+)(?:[\s/][^<>]{0,2000})?>"  # HTML, and React's <0>
    r"|\[(?P<closes_code>/?)(?P<code>[A-Za-z*]{1,16})(?:[= ][^\[\]\n]{0,2000})?\]"  # BBCode
    r"|\{(?P<opens_span>[0-9]{1,3})>|<(?P<closes_span>[0-9]{1,3})\}"  # Phrase and other CAT tools
    r"|(?P<joins>(?<=\S )(?:&&|&amp;&amp;|&(?:amp|[lg]t|[mn]dash|[lr]arr|middot|bull);)(?= \S))"
    r"|&#?\w{1,32};|\x1b\[[0-9;]{0,32}[A-Za-z]",
    re.ASCII,
)
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,32};)")
_ESCAPED_MARKER = re.compile(r"(?<!&amp;)&amp;(?=[^\W_])(?!\w{1,32};)")
"""As in `&amp;Open`, which is how rich text writes the accelerator of `&Open`."""
_JAVA_QUOTATION = re.compile(r"''|'[^']*+(?:'|\Z)")
_ICU_QUOTATION = re.compile(r"''|'[{}#](?:[^']|'')*+'?")
_DOUBLED_APOSTROPHE = re.compile(r"\w''[\w{]|''\{")


def message_template(
    tokens: Iterable[Token],
    escape: Escape = str,
    *,
    language: str = "",
    context: str = "",
    document: str | None = None,
    is_message: bool = True,
    syntax: Syntax = ANY,
    count: Count | None = None,
    form_number: int | None = None,
    is_for_one: bool = False,
    skipped: Counter[str] | None = None,
) -> Template:
    """The template of a message, given as its unescaped strings and the format's own marks, tags and walls.

    `language` is the target's, for its plural categories. Without `is_message` the text is prose, which keeps its
    line breaks and has no accelerators. `count` makes the message one form of a plural, and `form_number`
    names that form in a memory. A form that `is_for_one` number alone may have a stored translation that leaves the
    number out. A message whose ICU syntax is broken stays as it is, and is counted in `skipped`.
    """
    stand_ins = StandIns()
    text = "".join(stand_ins.flattened(token, escape) for token in tokens)
    try:
        parsed = icu.parse(text)
    except icu.InvalidMessageError:
        if skipped is not None:
            skipped[BROKEN_CHOICE] += 1
        return [stand_ins.escaped(text, escape)]
    message = _Message(
        text, parsed, stand_ins, syntax, Segment("", (), context, is_message), document, language
    )
    body = message.body(count)
    # The translator's own lookup finds a message that is one passage. Any other is looked up whole first, to get
    # the stored line breaks, columns, tags, branches and numbered arguments.
    passages = list(passages_in(body))
    is_simple = [each.segment.text for each in passages] == [text.strip()]
    cannot_reorder = any(len(each.ordered or ()) > 1 for each in passages)
    is_stored_whole = is_for_one or cannot_reorder or parsed is not None
    is_stored_whole |= is_message and (not is_simple or _has_optional_spans(passages))
    whole = None
    if not STAND_IN.search(text):
        if form_number is not None:
            whole = Segment(text, (), form_context(context, form_number))
        elif is_stored_whole and not count:
            whole = Segment(text, (), context)
    return [
        Composite(
            [body],
            lambda filled: stand_ins.escaped(message.spelled(filled[0]), escape),
            whole,
            partial(fitted, text, syntax, escape, is_for_one),
        )
    ]


class _Message:
    """Builds templates whose results still have stand-ins for their placeholders and tags."""

    def __init__(
        self,
        text: str,
        parsed: icu.Parsed | None,
        stand_ins: StandIns,
        syntax: Syntax,
        like: Segment,
        document: str | None,
        language: str,
    ) -> None:
        self._text, self._parsed, self._stand_ins, self._syntax = text, parsed, stand_ins, syntax
        self._like, self._document, self._language = like, document, language
        self._positional: dict[str, None] = {}
        """The stand-ins of the placeholders that go by position, in the source's order."""
        self._is_java = syntax.quotes_with_apostrophes
        self._is_icu = parsed is not None and parsed.quotes
        shows_doubling = (
            "{" in text and _DOUBLED_APOSTROPHE.search(text) and "'" not in text.replace("''", "")
        )
        self._doubles_apostrophes = self._is_java or bool(shows_doubling)
        self._escapes_ampersands = (
            like.is_message and _ESCAPED_MARKER.search(text) is not None and not _BARE_AMPERSAND.search(text)
        )

    def body(self, count: Count | None) -> Template:
        return self._nodes(self._parsed.nodes if self._parsed else [self._text], count)

    def spelled(self, filled: str) -> str:
        """The translation with its placeholders written out, and numbered if they have changed places."""
        if numbers := self._numbers:
            met = STAND_IN.findall(self._stand_ins.spelled(filled, {each: each for each in numbers}))
            if [each for each in met if each in numbers] != list(numbers):
                return self._stand_ins.spelled(filled, numbers)
        return self._stand_ins.spelled(filled)

    @cached_property
    def _numbers(self) -> dict[str, str]:
        """Each positional placeholder in its numbered form. Empty unless all of them have one."""
        if not self._syntax.can_number or self._parsed or re.search(r"%[0-9]+\$", self._text):
            return {}
        forms = (numbered(self._stand_ins.spelled(each), at) for at, each in enumerate(self._positional))
        numbers = {each: form for each, form in zip(self._positional, forms, strict=True) if form}
        return numbers if len(numbers) == len(self._positional) else {}

    def _nodes(
        self,
        nodes: Sequence[icu.Node],
        count: Count | None,
        samples: dict[str, str] | None = None,
        within: str = "",
    ) -> Template:
        """The whole message, or a branch `within` a kind of choice. `samples` are numbers to show, by argument."""
        samples = samples or {}
        choices: dict[str, Template] = {}
        parts = []
        for node in nodes:
            if isinstance(node, str):
                parts.append(self._with_placeholders(self._unquoted(node, within), count))
            elif isinstance(node, icu.Argument):
                parts.append(self._stand_ins.protect(node.written, samples.get(node.name, "")))
            else:
                parts.append(self._stand_ins.protect("", f"{{{node.name}}}"))
                choices[parts[-1]] = self._choice(node, samples)
        text = "".join(parts)
        if within and samples and not any(isinstance(node, icu.Argument) for node in nodes):
            text = self._with_sample(text, [*samples.values()][-1], choices)
        text = self._with_tags(text)
        if self._like.is_message:
            text = with_slashes(text, self._stand_ins)
        text, line_break = with_escapes(text, self._stand_ins)
        layout = cells(text, self._stand_ins.width) if self._like.is_message else separate_lines(text)
        templates = [self._passages(cell.text) for cell in layout if isinstance(cell, Cell)]

        def join(filled: Sequence[str]) -> str:
            translations = iter(filled)
            written = "".join(
                part if isinstance(part, str) else part.laid_out(next(translations), self._stand_ins.width)
                for part in layout
            )
            written = self._quoted(written, text, within).replace("\n", line_break)
            return written.translate(dict(zip(map(ord, choices), translations, strict=True)))

        return [Composite([*templates, *choices.values()], join)]

    def _choice(self, source: icu.Choice, samples: dict[str, str]) -> Template:
        choice = icu.for_language(source, self._language)
        parts: list[str | Passage | Composite] = [choice.opening]
        for branch in choice.branches:
            shown = samples | {choice.name: branch.sample} if branch.sample else samples
            inside = self._nodes(branch.nodes, None, shown, choice.kind)
            parts += branch.before + branch.selector + branch.opening, *inside, branch.closing
        return [*parts, choice.closing]

    def _with_placeholders(self, text: str, count: Count | None) -> str:
        indexes = counting()

        def protect(found: re.Match[str]) -> str:
            is_count = count is not None and next(indexes) == count.index
            stand_in = self._stand_ins.protect(found[0], count.sample if count and is_count else "")
            if self._syntax.is_positional(found[0]):
                self._positional[stand_in] = None
            return stand_in

        return re.sub(self._syntax.placeholder, protect, text)

    def _with_sample(self, text: str, sample: str, choices: dict[str, Template]) -> str:
        """Shows the sample for a branch's only interpolation, which is taken for its number, as Angular has no `#`."""
        spans = [
            each for each in STAND_IN.findall(text) if self._stand_ins.is_span(each) and each not in choices
        ]
        if (
            len(spans) != 1
            or spans[0] in self._positional
            or self._stand_ins.spelled(spans[0]).startswith("'")
        ):
            return text
        return text.replace(spans[0], self._stand_ins.protect(spans[0], sample))

    def _with_tags(self, text: str) -> str:
        """Gives each tag a stand-in. One that the message never closes, such as `<file>`, moves as a word does."""
        closed = {name for name, closes in map(_tag_name, _TAG.finditer(text)) if closes}

        def mark(found: re.Match[str]) -> str:
            name, closes = _tag_name(found)
            around = text[max(found.start() - 1, 0) : found.start()] + text[found.end() : found.end() + 1]
            if name == "<wbr" and len(around) == 2 and around.isalpha():
                return ""  # It says where the source's word may break, and the translation has another word.
            if self._escapes_ampersands and _ESCAPED_MARKER.match(text, found.start()):
                return "&"  # `_quoted` escapes it again.
            if found["joins"] and self._like.is_message:
                # As a word that the model does not know, it would drift from between the two that it joins.
                return self._stand_ins.add(Wall(found[0]))
            # The order of arguments is only watched among words.
            hides_argument = (
                len(self._positional) > 1
                and not self._numbers
                and any(each in self._positional for each in STAND_IN.findall(found[0]))
            )
            if name == "<br" or hides_argument:
                return self._stand_ins.add(Wall(found[0]))
            if name in closed and not found[0].endswith("/>"):
                return self._stand_ins.add(Tag(found[0], name, not closes))
            if found[0] == self._text and re.fullmatch(r"<[^\W\d]{4,}>", found[0]):  # such as <unknown>
                return self._stand_ins.add(Wall("<")) + found[0][1:-1] + self._stand_ins.add(Wall(">"))
            # `[option]` and `<not set>` are prose.
            is_prose = found["code"] or (" " in found[0].removesuffix(" />") and "=" not in found[0])
            return found[0] if is_prose else self._stand_ins.protect(found[0])

        return _TAG.sub(mark, text)

    def _passages(self, text: str) -> Template:
        ordered = frozenset(() if self._numbers else self._positional.keys() & set(text))
        like = self._like
        return [
            Passage(
                Segment(part.segment.text, part.segment.marks, like.context, like.is_message),
                part.write,
                part.document,
                ordered,
                self._stand_ins.as_written,
            )
            if isinstance(part, Passage)
            else part
            for part in template(self._stand_ins.tokens(text), document=self._document)
        ]

    def _unquoted(self, text: str, within: str) -> str:
        """Resolves the apostrophes of Java and ICU. Quoted syntax, such as `'{'`, is kept as it is written."""

        def resolved(found: re.Match[str]) -> str:
            if found[0] == "''":
                return "'"
            if not re.search("[{}#]", found[0]):
                return found[0].replace("''", "'")
            is_closed = len(found[0]) > 1 and found[0].endswith("'")
            return self._stand_ins.protect(found[0]) if is_closed else self._stand_ins.add(Wall(found[0]))

        if within == "choice":
            return re.sub("'+", lambda found: self._stand_ins.protect(found[0], "'"), text)
        if self._is_java or self._is_icu:
            return (_JAVA_QUOTATION if self._is_java else _ICU_QUOTATION).sub(resolved, text)
        return text.replace("''", "'") if self._doubles_apostrophes else text

    def _quoted(self, text: str, source: str, within: str) -> str:
        """Escapes what the translator has added that the syntax would read as its own."""
        if self._escapes_ampersands:
            text = text.replace("&", "&amp;")
        if self._syntax.escapes:
            text = text.translate(str.maketrans(dict(self._syntax.escapes)))
        text = re.sub(rf"{STAND_IN.pattern}(?=([A-Za-z0-9_]))", self._kept_apart, text)
        if within == "choice":
            # Java unquotes a branch once or twice, depending on what it holds. These signs need no quoting.
            return text.translate(str.maketrans("'|#<≤", "’¦№‹‹"))
        if self._parsed and within.startswith(("plural", "selectordinal")) and "#" not in source:
            text = text.replace("#", "№")
        if self._doubles_apostrophes:
            return text.replace("'", "''")
        if self._is_icu:
            return re.sub(rf"'(?=['{{}}#]|{STAND_IN.pattern}|\Z)|(?<=')'", "''", text)
        # The syntax is unknown, and in ICU's l'{name} would print its braces. This apostrophe is safe in any.
        return (
            text
            if "'" in source
            else re.sub(rf"(?<=\w)'(?={STAND_IN.pattern})", partial(self._elided, text), text)
        )

    def _kept_apart(self, found: re.Match[str]) -> str:
        """Puts a space after a placeholder that would take in the next character, as `$name` would."""
        joined = self._stand_ins.spelled(found[1]) + found[2]
        return found[1] + " " * bool(len(joined) > 2 and re.fullmatch(self._syntax.placeholder, joined))

    def _elided(self, text: str, apostrophe: re.Match[str]) -> str:
        return "’" if self._stand_ins.spelled(text[apostrophe.end()]).startswith("{") else "'"


def _has_optional_spans(passages: Iterable[Passage]) -> bool:
    """Whether a translator may have left a protected span out: a spelt sign such as `%%` or `&amp;`, or a repeat."""
    spans = [mark.text for each in passages for mark in each.segment.marks if mark.text]
    return len(set(spans)) < len(spans) or any(each == "%%" or each.startswith("&") for each in spans)


def _tag_name(found: re.Match[str]) -> tuple[str, bool]:
    """A name that both tags of a pair share, and whether this one closes it."""
    name = found["name"] or found["code"] or found["opens_span"] or found["closes_span"] or ""
    kind = "<" if found["name"] else "[" if found["code"] else "{"
    return kind + name.lower(), bool(found["closes"] or found["closes_code"] or found["closes_span"])
