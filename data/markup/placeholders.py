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


def without_numbers(source: str, target: str) -> tuple[str, list[int]] | None:
    """Undoes a translator's numbering of printf's arguments, which turns `%s of %d` into `%2$d: %1$s`.

    Returns the target with its arguments spelt as in the source, and the place of each among the source's.
    None unless the target numbers each of the source's arguments exactly once.
    """
    arguments = [each for each in PLACEHOLDER.findall(source) if each.startswith("%") and is_unnumbered(each)]
    places = {f"%{place + 1}${each[1:]}": place for place, each in enumerate(arguments)}
    order = [places[each] for each in PLACEHOLDER.findall(target) if each in places]
    if not order or sorted(order) != list(range(len(arguments))):
        return None
    return PLACEHOLDER.sub(
        lambda found: arguments[places[found[0]]] if found[0] in places else found[0], target
    ), order


def is_unnumbered(placeholder: str) -> bool:
    """Whether its position alone says which value it takes."""
    return _UNNUMBERED.fullmatch(placeholder) is not None
