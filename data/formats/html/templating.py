"""The template tags of site generators: Liquid, Jinja, Handlebars, Go's, Hugo's shortcodes, PHP and ERB.

A generator replaces them before any parser sees the page, so they may stand anywhere, even inside a tag or an
address. We likewise replace each by a key of the `Draft` first, and decide its role when a sentence meets the key.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.markup.draft import KEY, KEY_START, Draft
from topicbtg.data.markup.entities import ENTITY
from topicbtg.data.markup.passages import Composite, Escape, Passage, Template, escaping
from topicbtg.data.markup.segment import STANDALONE, Mark
from topicbtg.data.markup.tags import Tag, Token, Wall, protected, template

TEXT_ARGUMENTS = frozenset(
    "alt caption content description header heading label message placeholder subtitle summary text title".split()  # noqa: SIM905
)
"""The arguments of shortcodes, includes and components whose values people read."""
MAY_BE_CODE = "in a shortcode or expression, where text cannot be told from code"


def between(opening: str, closing: str, forbidden: str = "(?!)") -> str:
    """A pattern for a delimited span. It gives up at the next opening, so unclosed ones take linear time."""
    return rf"{opening}(?:(?!{opening}|{closing}|{forbidden})[\s\S])*+{closing}"


_CODE_SHORTCODE = r"(?:highlight|code|code-toggle|mermaid|goat|katex|math|chart|comment)(?![\w/-])"
_CODE_TAG = r"(?:highlight|comment|codeblock|schema|javascript|stylesheet)\b"
_STARTS_A_STATEMENT = r"\{%[-+]?\s*"
_BLANK_LINE = r"\n[ \t]*\r?\n"
TEMPLATE_TAG = "|".join(
    [
        KEY_START,
        # Pairs of tags whose content is code.
        between(rf"\{{\{{[<%]\s*{_CODE_SHORTCODE}", rf"\{{\{{[<%]\s*/\s*{_CODE_SHORTCODE}\s*[>%]\}}\}}"),
        between(_STARTS_A_STATEMENT + _CODE_TAG, rf"{_STARTS_A_STATEMENT}end{_CODE_TAG}\s*-?%\}}"),
        rf"{_STARTS_A_STATEMENT}raw\s*-?%\}}\s?(?:`[^`\n]{{1,200}}`|\{{[^\n]{{1,200}}?\}})\s?"
        rf"{_STARTS_A_STATEMENT}endraw\s*-?%\}}",
        between(r"\{\{[<%]", r"[>%]\}\}"),
        between(r"\{\{\{?+", r"\}\}\}?", rf"</|{_BLANK_LINE}"),
        between(r"\{%", r"%\}"),
        between(r"\{#\s", r"\s#\}"),
        between(r"<\?(?:php\b|=)", r"(?:\?>|\Z)"),
        between("<%", "%>"),
    ]
)
_TEMPLATE_TAG = re.compile(rf"(?=[{{<{KEY_START}])(?:{TEMPLATE_TAG})")
_SHORTCODE = re.compile(r"\{\{[<%]\s*(/?)\s*([\w./-]*\w)")
_COMMENT = re.compile(r"\{#\s|\{\{-?\s*(?:!|/\*)|\{%-?\s*(?:#|comment\b)|<%#|\{\s*/\*")
_STATEMENT = re.compile(
    r"\{%(?![-+]?\s*(?:include|render|link|post_url|url|static|t|trans|translate|now|cycle|raw(?=.*endraw))\b)"
    r"|\{\{[-~]?\s*(?:[#/^]|(?:if|else|end|range|with|define|block)\b|\$\w+\s*:?=)|<\?php(?!\s+echo\b)|<%(?![=-])"
)
"""What controls the text round it, such as `{% if %}`."""
_MAY_HOLD_TEXT = re.compile(r"\{\{[<%](?![\s\S]*\{\{)|\{%-?\s*(?:include|render)|\{(?![{%*!])|export\s")
"""A shortcode without code in it, an include, an attribute list or JavaScript."""
_STRING = re.compile(
    r"(?:(?<![\w-])(?P<name>[\w-]++)\s*+[=:]\s*+)?"
    r"""(?<!\\)(?P<quote>["'`])(?P<value>(?:(?!(?P=quote))[^\\]|\\.)*+)(?P=quote)"""
)
_STYLING = ("class", "className", "style", "fontFamily", "rel")
_PROSE = re.compile(r"(?<![^\s\"'>])[^\W\d_]{2,} [^\W\d_]{2,}")
_JSX_TEXT = re.compile(r"(?<!=)>[^<>{}\w]*+[^\W\d_][^<>{}]*+</")
_MARKUP_IN_STRING = re.compile(
    rf"(`[^`]*`|\\.|\{{\{{[^{{}}]*\}}\}}|{ENTITY}|{KEY.pattern})|(<[^<>]*>|\]\([^()]*\)|[\[*]+|\r?\n)"
)


class TemplateTags:
    """The template tags of one file, by their keys."""

    def __init__(self, file: InputFile, draft: Draft) -> None:
        self._file = file
        self._draft = draft
        self._written: dict[str, str] = {}
        self._closed_shortcodes: set[str] = set()

    def hidden(self, text: str) -> str:
        return _TEMPLATE_TAG.sub(lambda found: self.hide(found[0]), text)

    def hide(self, written: str) -> str:
        key = self._draft.hold([written])
        self._written[key] = written
        if (shortcode := _SHORTCODE.match(written)) and shortcode[1]:
            self._closed_shortcodes.add(shortcode[2])
        return key

    def written(self, key: str) -> str:
        return self._written.get(key, key)

    def tokens(self, text: str, read: Callable[[str], Iterable[Token]]) -> Iterator[Token]:
        """Yield a token for each key in `text`, and what `read` makes of the text between them."""
        done = 0
        for key in KEY.finditer(text):
            yield from read(text[done : key.start()])
            yield self.token(key[0])
            done = key.end()
        yield from read(text[done:])

    def token(self, key: str) -> Token:
        """A comment stays beside its word, a statement parts sentences, and a value moves as one word."""
        written = self.written(key)
        if _COMMENT.match(written):
            return Mark(STANDALONE, key)
        if _STATEMENT.match(written):
            return Wall(key)
        shortcode, key = _SHORTCODE.match(written), self.translated(key)
        if shortcode and shortcode[2] in self._closed_shortcodes and not written[:-3].rstrip().endswith("/"):
            return Tag(key, f"shortcode {shortcode[2]}", not shortcode[1])
        return protected(key)

    def translated(self, text: str) -> str:
        """Replace each key by one for the same tag with its `title="..."` and the like translated."""
        return KEY.sub(lambda key: self._with_text_translated(key[0]), text)

    def _with_text_translated(self, key: str) -> str:
        written = self.written(key)
        if not _MAY_HOLD_TEXT.match(written) or _COMMENT.match(written):
            return key
        parts: list[str | Passage | Composite] = []
        done, has_other_text = 0, False
        for string in (each for each in _STRING.finditer(written) if each["quote"] != "`"):
            if (string["name"] or "").lower() in TEXT_ARGUMENTS:
                parts.append(written[done : string.start("value")])
                parts += string_template(string["value"], within(string["quote"]))
                done = string.end("value")
            elif string["name"] not in _STYLING:
                has_other_text |= _PROSE.search(string["value"]) is not None
        if has_other_text or ("`" not in written and _JSX_TEXT.search(written)):
            self._file.skipped[MAY_BE_CODE] += 1
        return self._draft.hold([*parts, written[done:]], written)


def string_template(value: str, escape: Escape = str) -> Template:
    """The text of an argument or a title. It may be rendered as Markdown or HTML, so their markup is kept."""
    parts = enumerate(_MARKUP_IN_STRING.split(value))
    tokens = ((part, protected(part), Wall(part))[number % 3] for number, part in parts if part)
    return template(tokens, escaping(escape))


def within(quote: str) -> Escape:
    """Liquid has no escapes, so the quotation mark that would end a string becomes a typographic one."""
    opening, closing = "“”" if quote == '"' else "‘’"

    def escape(text: str) -> str:
        text = re.sub(rf"(?<![^\s(\[]){quote}(?=\w\w)", opening, text)
        return text.replace(quote, closing).replace("\\", "\\\\")

    return escape
