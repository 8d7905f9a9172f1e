"""Literals: URLs, addresses, paths, flags, code and placeholders, which are copied and never translated.

The patterns read outlines (see `characters`) and ignore case. DELIMITED is a literal by its shape alone.
COMPOUND is any run of words and the signs that join them, such as "and/or" or "os.path"; it is a literal
only if it holds some evidence of code. Whatever can fail after a long scan has a bound on its length, which
keeps tokenising linear.
"""

import re

from topicbtg.data.characters import (
    INNER_SPACE,
    LETTER,
    MARK,
    WIDE_POINT,
    ZERO_WIDTH_JOINER,
    outline,
)

LETTERS = f"A-Za-z{LETTER}"
WORD_CHARACTERS = f"{LETTERS}0-9{MARK}{ZERO_WIDTH_JOINER}"
CLITIC = rf"'(?:[sStTdDmM]|re|ve|ll|RE|VE|LL)(?![{WORD_CHARACTERS}])"

_NAME = f"[{WORD_CHARACTERS}_]"
_STARTS_WORD = rf"(?<![{WORD_CHARACTERS}_)\]}}>%/.+*-])"

_CODE = r"[^`\x00-\x08\n-\x1f]"
_CODE_SPAN = (
    rf"(?:(?::[A-Za-z][A-Za-z0-9_+-]{{0,30}}){{1,3}}:)?"
    rf"(?:```{_CODE}{{1,1000}}+```|``{_CODE}{{1,1000}}+``|`(?! ){_CODE}{{1,1000}}+(?<! )`(?![A-Za-z]{{3}}))_{{0,2}}"
)
_URL_PART = rf"(?:[{WORD_CHARACTERS}_/#@$%&+=~-]|\([!-'*-~{LETTER}]{{0,200}}+\)|\[[0-9A-Fa-f:]{{0,45}}\]|\{{\w{{1,64}}\}})"
_URL = rf"(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://|(?i:www\.|mailto:))(?:[.,;:!?*|]{{0,3}}{_URL_PART})+"
_TAG = r"""</?[A-Za-z][\w:.@+-]{0,64}+(?: [\w:-]{1,32}=(?:"[^"<>\n]{0,500}"|'[^'<>\n]{0,500}'|\w{1,64})){0,16}(?: ?/)?>"""
_ENTITY = r"&(?:[A-Za-z]{2,10}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
DELIMITED = f"{_CODE_SPAN}|{_URL}|{_TAG}|{_ENTITY}"

_PLACEHOLDER = (
    r"(?<![0-9])%(?:[A-Za-z_]\w{2,64}+%(?!\w)|(?:\(\w{1,64}\)|[0-9]{1,2}\$)?[-+#]?[0-9*]{0,3}(?:\.[0-9*]{1,3})?"
    r"[A-Za-z@]|[0-9]|%)"
    r"|\{\{ ?[\w.|-]{1,64} ?\}\}|[$%#]?\{[\w.,:!<>^=+#%*\[\]-]{0,64}\}"
    r"|\$\([\w -]{1,64}\)|\$[A-Za-z_]"
)
_ARGUMENT = r"""(?:[\w.*/+=:%&$@\[\]{}-]|"[ !#-~]{0,80}+"|'[ -&(-~]{0,80}+'|\([\w.,'" ]{0,80}+\)){1,80}+"""
_CALL = rf"(?<=[\w)\]])(?:\((?:{_ARGUMENT}(?:, ?{_ARGUMENT}){{0,12}}+)?\)|\[(?:[\w:'\",-]{{0,40}}+)\])"
_PART = rf"(?:{_NAME}++|{_PLACEHOLDER})"
_JOINER = (
    rf"\.-|::|->|:[/\\]|[/\\](?:\.\.?[/\\])*\*?\.?|\\\\|==|=(?:[~.]?/|-)?|\|{{1,3}}|--(?<=_--)|[.:@+&*-]"
    rf"|(?<=[0-9])(?:,(?=[0-9])|{WIDE_POINT}(?=[0-9]))|(?<=[{LETTERS}])(?!{CLITIC})'(?=[{LETTERS}])"
)
_PREFIX = (
    rf"{_STARTS_WORD}(?:(?:~\w{{0,32}}|\.\.?)?(?:[/\\]\.\.){{0,32}}[/\\]\.?(?![0-9])|\\\\|\*\.|\*\*?(?=(?:kw)?args)"
    rf"|--(?=[A-Za-z])|-(?=[A-Za-z0-9])|(?<![{LETTERS}§'\"¤])\.(?=[A-Za-z0-9])|\.(?=[a-z])|[@#](?=[A-Za-z_])|#!/)"
)
_SUFFIX = rf"[/\\]\*?(?![{LETTERS}§])|(?<=[A-Za-z])(?:\+\+[0-9]{{0,2}}|[+#])(?!{_NAME})|\.\*|(?<=_)\*"
COMPOUND = rf"(?:{_PREFIX})?{_PART}(?:(?:{_JOINER})?{_PART}|{_CALL})*(?:{_SUFFIX})?"

_SHAPE = re.compile(f"({DELIMITED})|{COMPOUND}", re.ASCII)
_EVIDENCE = re.compile(
    r"""
      ^(?:[/~@#*] | \.[a-z./] | --?[a-z])              # a path, handle, glob, dot file or flag
    | [_\\@={%] | \$[a-z(] | :: | -> | :/ | /\*
    | \w\.[a-z]\w | [a-z]\w\w\.[a-z]                   # a dotted name, but not e.g or ph.d
    | [a-z]:\w | [a-z][+|*]+\w                         # host:80, ctrl+c
    | /.{1,255}/$
    | \((?!(?:s|es|e|x|n)\)$) | ^.\( | \[              # a call or an index, but not file(s)
    """,
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)


def is_literal(folded_token: str) -> bool:
    """Whether a token must be copied exactly. It needs no context, and a surface token gives the same answer."""
    if len(folded_token) < 2 or folded_token.isalnum():
        return False
    shape = outline(folded_token.replace(INNER_SPACE, " "))
    match = _SHAPE.fullmatch(shape)
    if match is None:
        return False
    return match[1] is not None or (_EVIDENCE.search(shape) is not None and bool(shape.strip("_")))
