"""Replaces by keys all that markdown-it would misread: template tags, formulas, includes, attribute lists, JSX.

Code is passed over, so that an example of a tag cannot pair with a real one.
"""

import re
from collections.abc import Iterator

from topicbtg.data.formats.html.templating import TEMPLATE_TAG, TemplateTags, between
from topicbtg.data.formats.markdown import jsx
from topicbtg.data.markup.draft import KEY_START

ATTRIBUTE_LIST = re.compile(r"""\\?\{(?::|[ \t]*+(?:[#.][^\s{}]|[\w-]++=))(?:[^{}"\n]|"[^"\n]*+")*+\}""")
"""`{ #id }`, `{.class}`, `{ width="300" }`, and kramdown's `{: ...}`."""
SCISSORS = r"(?<!-)-++8<-++"
"""Starts a snippet that MkDocs includes."""

_BLANK_LINE = r"\n[ \t]*\r?\n"
_FENCE = r"^[ \t>]*+(?:(?:[-*+:]|\d{1,9}[.)])[ \t]++)*+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)"
_CODE_SPAN = r"(?P<ticks>`++)(?:(?:[^`\n]|\n(?![ \t]*\r?\n)|(?!(?P=ticks)(?!`))`++){0,2000}+(?P=ticks)(?!`))?"
_FORMULA = "|".join(
    [
        between(r"\$\$", r"\$\$", rf"`|{_BLANK_LINE}"),
        between(r"\$\$(?=[ \t]*\r?\n)", r"\$\$", "`"),
        between(
            r"\\begin\{(?:equation|align|gather|multline|eqnarray)",
            r"\\end\{(?:equa|ali|gat|mul|eqn)\w+\*?\}",
        ),
        # `\[` and `\(` are also plain escapes, and `$` also starts a price or a variable.
        between(r"\\\[(?=[ \t]*\r?\n)", r"\\\]", _BLANK_LINE),
        r"\\\[(?=(?:(?!\\\])[^\n]){0,80}?(?:\\[A-Za-z]|[\^_=+]))(?:(?!\\[\[\]])[^`\n])*+\\\]",
        r"\\\((?=\w\\\)|(?:(?!\\\))[^\n]){0,80}?(?:\\[A-Za-z]|[\^_=+]))(?:(?!\\[()])[^`\n])*+\\\)",
        r"(?<![A-Za-z0-9$])\$(?![\s$])(?!\d[^$\\^_=+]*+\$)"
        r"(?:(?!\]\()[^$`\n]){1,500}+(?<![\s\\\[])\$(?![A-Za-z0-9$])",
    ]
)
_INCLUDE = "|".join(
    [
        between(r"\{\*", r"\*\}", r"\n"),
        between(r"\{!", r"!\}", _BLANK_LINE),
        between(r"\{/\*", r"\*/\}"),
        between(rf"{SCISSORS}[ \t]*\r?\n", SCISSORS),
    ]
)
_COMMON = (
    rf"{_FENCE}|(?P<hidden>{KEY_START}|{_FORMULA}|{ATTRIBUTE_LIST.pattern})"
    rf"|{_CODE_SPAN}|\\[^{KEY_START}]|{between('<!--', '-->')}"
)
_STARTS = rf"(?:^|(?=[{KEY_START}$\\{{`<-]))"
_IN_MARKDOWN = re.compile(rf"{_STARTS}(?:(?P<tag>{TEMPLATE_TAG}|{_INCLUDE})|{_COMMON})", re.MULTILINE)
_IN_MDX = re.compile(
    rf"{_STARTS}(?:{_COMMON}|(?P<expression>\{{)|(?P<jsx>{jsx.TAG_START})|(?P<statement>^(?:import|export)\s))",
    re.MULTILINE,
)
_ONLY_IN_MDX = re.compile(
    r"""^(?:import\s(?:[\w\s{},*$]{1,500}\sfrom\s+)?["']|export\s+(?:const|function|default)\s[^\n]*[=({]"""
    r"| {0,3}</(?:[A-Z][a-z]\w*)>| {0,3}<[A-Z][a-z]\w*(?:\s[^<>]*)?/>)",
    re.MULTILINE,
)
_FOLLOWS_BLANK_LINE = re.compile(r"(?:\A|\n)[ \t]*\r?\n\Z")


def looks_like_mdx(text: str) -> bool:
    """Whether a `.md` file has imports or components outside its code. Docusaurus reads such files as MDX."""
    if not _ONLY_IN_MDX.search(text):
        return False
    prose, done = [], 0
    for found, end in _matches(_IN_MARKDOWN, text):
        prose.append(text[done : found.start()])
        done = end
    return _ONLY_IN_MDX.search("".join([*prose, text[done:]])) is not None


def hidden(text: str, tags: TemplateTags, is_mdx: bool) -> str:
    """Raises `jsx.UnclosedError` for MDX that would not compile."""
    parts: list[str] = []
    done = 0
    for found, end in _matches(_IN_MDX if is_mdx else _IN_MARKDOWN, text):
        if found.lastgroup in ("tag", "hidden", "expression", "jsx", "statement"):
            parts += text[done : found.start()], tags.hide(text[found.start() : end])
            done = end
    return "".join([*parts, text[done:]])


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield the start of each construct, and the offset of its end."""
    at = 0
    while found := pattern.search(text, at):
        start, at = found.span()
        match found.lastgroup:
            case "fence":
                fence = found["fence"]
                closing = re.compile(rf"^[ \t>]*+{fence}{fence[0]}*+[ \t]*\r?$", re.MULTILINE).search(
                    text, at
                )
                at = closing.end() if closing else len(text)
            case "expression":
                at = jsx.expression_end(text, start)
            case "jsx":
                at = jsx.read_tag(text, start, str)[0]
            case "statement" if start and not _FOLLOWS_BLANK_LINE.search(text[max(start - 80, 0) : start]):
                continue  # A paragraph's second line may start with "import".
            case "statement":
                at = jsx.statement_end(text, start)
        yield found, at
