"""The fields that programs fill in their messages: printf's, Python's, Qt's, Ruby's and the shell's."""

import re

# The flag that is a space is left out, for "50% of" is far commoner.
_CONVERSION = (
    r"[-+#0'I]{0,4}(?:\d{1,4}|\*(?:\d{1,2}\$)?)?(?:\.(?:\d{0,4}|\*(?:\d{1,2}\$)?))?"
    r"(?:<PRI\w{2,12}>|(?:hh|ll|[hlLqjzt])?[A-Za-z@])"
)
_BRACED = r"(?:![rsa])?(?::(?:[^{}\s]|\{\w{0,64}\}){0,32})?\}"
PLACEHOLDER = re.compile(
    "|".join(
        [
            r"%%|%[A-Z][A-Z_]{2,64}%",
            rf"%(?:\(\w{{1,64}}\)|\d{{1,2}}\$)?{_CONVERSION}",
            r"%L?\d{1,2}",
            r"\{\{[^{}\n]{1,200}\}\}|\{%[^{}\n]{1,200}%\}|\{\d{1,2},[^{}\n]{1,64}\}",
            rf"[$%#]?\{{[\w.\[\]-]{{0,64}}{_BRACED}",
            r"\$\(\w{1,64}\)|\$[A-Za-z_]\w{0,64}",
        ]
    ),
    re.ASCII,
)
_UNNUMBERED = re.compile(rf"%{_CONVERSION}|\{{{_BRACED}", re.ASCII)


def is_unnumbered(placeholder: str) -> bool:
    """Whether its position alone says which value it takes."""
    return _UNNUMBERED.fullmatch(placeholder) is not None
