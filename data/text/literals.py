"""Literals: URLs, addresses, paths, flags, code and placeholders, which are copied and never translated.

The patterns read outlines (see `characters`) and ignore case. DELIMITED is a literal by its shape alone.
COMPOUND is any run of words and the signs that join them, such as "and/or" or "os.path"; it is a literal
only if it holds some evidence of code. Whatever can fail after a long scan has a bound on its length, which
keeps tokenising linear.
"""

import re

from topicbtg.data.text.characters import (
    EN_DASH,
    INNER_SPACE,
    LETTER,
    MARK,
    SYMBOL,
    UNSPACED,
    WIDE_POINT,
    ZERO_WIDTH_JOINER,
    outline,
)

LETTERS = f"A-Za-z{LETTER}"
WORD_CHARACTERS = f"{LETTERS}0-9{MARK}{ZERO_WIDTH_JOINER}"
AFTER_SPACE = r"(?<![^\x00- ])"
BEFORE_SPACE = r"(?![^\x00- ])"
CLITIC = rf"'(?i:[stdm]|re|ve|ll)(?![{WORD_CHARACTERS}])"
OPTIONAL_ENDING = r"\((?i:s|es|e|x|n)\)"  # file(s)

_NAME = f"[{WORD_CHARACTERS}_]"

_CODE = r"[^`\x00-\x08\n-\x1f]{1,1000}+"
_SPHINX_ROLE = r"(?::[A-Za-z][\w+-]{0,30}){1,3}:"
# The last lookahead keeps `old-style' quotes from pairing with the next one's opening mark.
_CODE_SPAN = (
    rf"(?:{_SPHINX_ROLE})?(?:```{_CODE}```|``{_CODE}``|`(?! ){_CODE}(?<! )`(?![A-Za-z]{{3}}))_{{0,2}}"
)
_URL_PART = (
    rf"[{WORD_CHARACTERS}_/#@$%&+=~-]|\([!-'*-~{LETTER}]{{0,200}}+\)|\[[\w:]{{0,45}}\]|\{{\w{{1,64}}\}}"
    rf"|(?<=\w)'(?=\w)"
)
_URL = rf"(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|(?i:www\.|mailto:))(?:[.,;:!?*|]{{0,3}}(?:{_URL_PART}))+"
_ATTRIBUTE = r""" [\w:-]{1,32}=(?:"[^"<>\x00-\x1f]{0,500}"|'[^'<>\x00-\x1f]{0,500}'|\w{1,64})"""
_TAG = rf"</?[A-Za-z][\w:.@+-]{{0,64}}+(?://[!-;=?-~]{{1,2000}}+)?(?:{_ATTRIBUTE}){{0,16}}(?: ?/)?>"
_ENTITY = r"&(?:[A-Za-z]{2,10}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_PREFIXED_STRING = r"""(?i:[bfru]|[bf]r|r[bf])(?:"[!#-~]{1,80}+"|'[!-&(-~]{1,80}+')(?!\w)"""
DELIMITED = f"{_CODE_SPAN}|{_URL}|{_TAG}|{_ENTITY}|{_PREFIXED_STRING}"

# A tag as browsers read one. Without an "=" in it, <some words> is more likely prose.
_LOOSE_TAG = (
    r"<[A-Za-z][\w:.-]{0,64}+(?=[ /])(?:[ /]{1,8}+[\w:@.-]{1,32}+){1,16}+ ?="
    r"""(?:"[^"\x00-\x1f]{0,500}+"|'[^'\x00-\x1f]{0,500}+'|[^<>\x00-\x1f]){1,500}+>"""
)
_OTHER_MARKUP = (
    r"<!--[^<>\x00-\x1f]{0,500}?-->|<[!?][A-Za-z][^<>\x00-\x1f]{0,500}+>|</?[0-9]{1,3}/?>"
    r"|<(?:input|button|option|select|details|video|audio|script)(?: [a-z-]{1,20}+){1,4}+ ?/?>"
)
_FLAG_GROUP = r"\[[\w=,|:.<>-]{1,64}+\]|<[\w|.-]{1,64}+>|\{[\w,|.-]{1,64}+\}"
# Flags with signs that no compound holds: -f/--file, --[no-]color, --color[=WHEN], --sort=a,b, --%s.
_FLAGS = (
    rf"(?<![{WORD_CHARACTERS}_)\]}}>%/.+*-])--?(?=[A-Za-z%]|\[no)"
    rf"(?:[\w-]{{1,64}}+|%(?=[a-z])|[/|](?=--?\w)|=?(?:{_FLAG_GROUP})|=[\w.-]{{1,64}}+(?:,[\w-]{{1,64}}+)++){{2,32}}+"
    rf"(?![{LETTER}{MARK}=(/\\]|[.:@+]\w)"
)
_OTHER_PLACEHOLDERS = r"%#@\w{1,64}+@|%[0-9]{0,3}<PRI\w{2,12}+>"
DELIMITED_SINCE_3 = f"{_LOOSE_TAG}|{_OTHER_MARKUP}|{_FLAGS}|{_OTHER_PLACEHOLDERS}"

# In Chinese, prose may follow a path with no space. Han is taken for part of a path only if the path is set
# off by spaces and the Han is a short, whole name.
PATH_WITH_UNSPACED_NAMES = (
    rf"{AFTER_SPACE}(?:https?://|~/|/[a-z]|[A-Z]:\\)"
    rf"(?:[\w./\\-]{{0,200}}+(?<=[/\\]){UNSPACED}{{1,8}}+(?=[/\\\x00- ]|\.[a-z]|$)){{1,8}}(?:[./\\][\w-]+)*/?"
)

_PLACEHOLDER = "|".join(
    [
        r"(?<![0-9])%[A-Za-z_]\w{2,64}+%(?!\w)",  # %PATH%
        r"(?<![0-9])%(?:\(\w{1,64}\)|[0-9]{1,2}\$)?[-+#]?[0-9*]{0,3}(?:\.[0-9*]{1,3})?[A-Za-z@]",  # printf
        r"(?<![0-9])%[0-9%]",
        r"\{\{ ?[\w.|-]{1,64} ?\}\}",
        r"[$%#]?\{[\w.,:!<>^=+#%*\[\]-]{0,64}\}",
        r"\$\([\w -]{1,64}\)|\$[A-Za-z_]",
    ]
)
_ARGUMENT = r"""(?>(?:[\w.*/+=:%&$@\[\]{}-]|"[ !#-~]{0,80}+"|'[ -&(-~]{0,80}+'|\([\w.,'" ]{0,80}+\)){1,80})"""
_BRACKETS = (
    rf"(?<=[{LETTERS}0-9_)\]])"
    rf"(?:\((?>(?:{_ARGUMENT}(?:, ?{_ARGUMENT}){{0,12}})?)\)|\[[\w:'\",-]{{0,40}}+\])"
)
_PART = rf"(?:{_NAME}++|{_PLACEHOLDER})"
_JOINER = "|".join(
    [
        r"\.-|::|->|:[/\\]|\\\\|[/\\](?:\.\.?[/\\]){0,32}\*?\.?|==|=(?:[~.]?/|-)?|\|{1,3}|[.:@+&*^~-]",
        rf"(?<=[0-9])[,{WIDE_POINT}](?=[0-9])",
        rf"(?<=[{LETTERS}])(?:(?!{CLITIC})'|{EN_DASH})(?=[{LETTERS}])",  # O'Brien, Dunning–Kruger
    ]
)
_PREFIX = "|".join(
    [
        r"(?:#!|~\w{0,32}|\.\.?)?(?:[/\\]\.\.){0,32}(?:/(?![0-9])|\\{1,2})\.?",  # the root of a path
        r"\*\.|\*\*?(?=(?:kw)?args)|--(?=[A-Za-z])|-(?=[A-Za-z0-9])|[@#^](?=[A-Za-z_])",
        rf"{AFTER_SPACE}\+(?=[A-Za-z0-9])",
        rf"\.(?=[a-z]|NET)|(?<![{UNSPACED}{SYMBOL}'\"])\.(?=[A-Z0-9])",  # .bashrc, .NET, but not a full stop
    ]
)
_SUFFIX = "|".join(
    [
        rf"[/\\]\*?(?![{LETTERS}{UNSPACED}])|\.\*|(?<=_)\*",
        rf"(?<=[A-Za-z])(?:\+\+[0-9]{{0,2}}|[+#])(?!{_NAME})",  # C++, C#
        rf"(?<=[{LETTERS}])[=-](?![^\x00- ,.])",  # SHELL=, "low- and middle-income"
    ]
)
COMPOUND = (
    rf"(?:(?<![{WORD_CHARACTERS}_)\]}}>%/.+*-])(?:{_PREFIX}))?"
    rf"{_PART}(?:(?:{_JOINER})?{_PART}|{_BRACKETS})*(?:{_SUFFIX})?"
)

_SHAPE = re.compile(f"(?>(?P<delimited>{DELIMITED})|{COMPOUND})", re.ASCII)
_EVIDENCE = re.compile(
    rf"""
      ^(?:[/~@\#*^] | \.[a-z./] | (?:--?|\+)[a-z])  # a path, handle, glob, dot file or flag
    | [_\\@=%{{] | \$[a-z(] | :: | -> | :/ | /\*
    | \w\.[a-z]\w | [a-z]\w\w\.[a-z]                # a dotted name, but not e.g or ph.d
    | [a-z]:\w | [a-z][+|*^~]+\w                    # host:80, ctrl+c
    | /.{{1,255}}/$ | /\.
    | (?!{OPTIONAL_ENDING}$)\( | ^.\( | \[          # a call or an index
    """,
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)


def is_literal(folded_token: str) -> bool:
    """Whether a token must be copied exactly. It needs no context, and a surface token will do as well."""
    if len(folded_token) < 2 or folded_token.isalnum():
        return False
    shape = outline(folded_token.replace(INNER_SPACE, " "))
    match = _SHAPE.fullmatch(shape)
    if match is None:
        return shape[0] in "<-%" and re.fullmatch(DELIMITED_SINCE_3, shape, re.ASCII) is not None
    return match["delimited"] is not None or (_EVIDENCE.search(shape) is not None and bool(shape.strip("_")))


def is_compound(shape: str) -> bool:
    """Whether an outline is a run of joined words, and so not a sign, clitic or emoji."""
    return _SHAPE.fullmatch(shape) is not None
