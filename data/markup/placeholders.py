"""The placeholders that programs fill in their messages, in each syntax that gettext has a flag for.

`ANY` is for a message that does not say its syntax. It takes only what is unlikely to be prose: `%d` but not
the `% o` of "50% of". Every repetition has a bound, so that a search stays linear.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import field
from functools import cache

from topicbtg.data.records import record

_SIZE = r"(?:[0-9]{1,4}|\*(?:[0-9]{1,2}\$)?)?(?:\.(?:\*(?:[0-9]{1,2}\$)?|[0-9]{0,4}))?"
_TYPE = r"(?:<PRI\w{2,12}>|(?:hh|ll|[hlLqjzt])?[A-Za-z@])"
_CONVERSION = rf"[-+#0'I]{{0,4}}{_SIZE}{_TYPE}"
_NUMBER = r"[0-9]{1,2}\$"
_BRACED = r"(?:![rsa])?(?::(?:.?[<>^](?=[0-9{]))?(?:[^{}\s]|\{\w{0,64}\}){0,32})?\}"
PLACEHOLDER = re.compile(
    "|".join(
        [
            r"%%|%[A-Z][A-Z_]{2,64}%|(?<![0-9])%[a-z][a-z_]{2,64}%(?![A-Za-z0-9%])",  # Windows, Symfony
            rf"%(?:{_NUMBER})?#@\w{{1,64}}@",  # Apple's plural variables
            rf"%(?:\([\w.-]{{1,64}}\)|<(?!PRI)\w{{1,64}}>|{_NUMBER})?(?:,(?=[0-9.]{{0,5}}[df]))?{_CONVERSION}",
            r"%L?[0-9]{1,2}(?:%(?![\w%]))?",  # Qt, Boost
            r"\{\{\{[^{}\n]{1,200}\}\}\}|\{\{[^{}\n]{1,200}\}\}|\{%[^{}\n]{1,200}%\}",  # template languages
            r"\{[0-9]{1,2},[^{}\n]{1,64}\}",  # Java, C#
            r"\{ ?[\w.]{1,64} ?, ?(?:number|date|time|duration|ordinal|spellout)\b[^{}\n]{0,100}\}",  # ICU
            rf"[$%#]?\{{[\w.\[\]-]{{0,64}}{_BRACED}|\{{ [$-]?[\w.-]{{1,64}} \}}|\{{'[^'\n]{{1,8}}'\}}",
            r"\[X[0-9]{1,6}X\]",  # what Weblate puts in place of a placeholder
            r"\$t\([^()\n]{1,200}\)|@(?:\.[a-z]{1,12})?:\w(?:[\w.]{0,200}\w)?",  # links to other messages
            r"\$\(\w{1,64}\)|\$[A-Za-z_][A-Za-z0-9_]{0,64}(?:\$(?![A-Za-z0-9_{]))?|\$[1-9](?![0-9]|[.,][0-9])",
            r"(?<![^\s(\"'“«„]):[a-z][a-z_]{2,64}(?![\w:])",  # Laravel
        ]
    )
)
_UNNUMBERED = rf"%(?!m)(?:#@\w{{1,64}}@|,?{_CONVERSION})|\{{{_BRACED}"


@record
class Syntax:
    placeholder: str
    """A pattern. It also matches a sign that the syntax reserves, such as a stray `%`."""
    positional: str = "(?!)"
    """A pattern for those placeholders whose position alone says which value they take."""
    escapes: Mapping[str, str] = field(default_factory=dict)
    """How ordinary text spells each reserved sign, or what it writes in its place."""
    can_number: bool = False
    """Whether `%s` may be written `%2$s` to change its place."""
    quotes_with_apostrophes: bool = False
    """Whether an apostrophe starts a quotation unless it is doubled, as in Java's MessageFormat."""

    def is_positional(self, placeholder: str) -> bool:
        return re.fullmatch(self.positional, placeholder) is not None


def _printf(
    conversion: str, others: str = "(?!)", no_value: str = "(?!)", can_number: bool = False
) -> Syntax:
    """`others` are the dialect's named and numbered forms. `no_value` are conversions that take no argument."""
    placeholder = rf"%(?:%|{others}|(?:{_NUMBER})?{conversion})?"
    return Syntax(placeholder, rf"%(?!{no_value}|{others}){conversion}", {"%": "%%"}, can_number)


ANY = Syntax(PLACEHOLDER.pattern, _UNNUMBERED)
_C_CONVERSION = rf"[-+#0'I ]{{0,6}}{_SIZE}{_TYPE}"
_PYTHON_CONVERSION = rf"[-+#0 ]{{0,6}}{_SIZE}[hlL]?[A-Za-z]"
_PLAIN_CONVERSION = rf"[-+#0 ]{{0,6}}{_SIZE}[A-Za-z]"
_BRACES = Syntax(
    r"\{\{[\w. ]{1,64}\}\}|\{\{|\}\}|\{(?:[^{}]|\{[^{}]{0,64}\}){0,200}+\}|[{}]",
    r"\{(?:[!:].*)?\}",
    {"{": "{{", "}": "}}"},
)
_SYNTAXES = {
    "c objc": _printf(_C_CONVERSION, no_value="m", can_number=True),
    "awk tcl perl": _printf(rf"[-+#0 ]{{0,6}}(?:\*?v)?{_SIZE}(?:ll|[hlLqV])?[A-Za-z]", can_number=True),
    "php": _printf(rf"(?:[-+0 ]|'.){{0,6}}{_SIZE}l?[A-Za-z]", can_number=True),
    "ruby": _printf(_PLAIN_CONVERSION, rf"<\w{{1,64}}>{_PLAIN_CONVERSION}|[-+#0-9. ]{{0,8}}\{{\w{{1,64}}\}}"),
    "java-printf": _printf(rf"[-+#0 ,(<]{{0,6}}{_SIZE}[tT]?[A-Za-z]", no_value="n", can_number=True),
    "python": _printf(_PYTHON_CONVERSION, rf"\((?:[^()]|\([^()]{{0,64}}\)){{0,200}}+\){_PYTHON_CONVERSION}"),
    "javascript lua elisp librep d modula2": _printf(_PLAIN_CONVERSION),
    "go": _printf(rf"[-+#0 ]{{0,6}}{_SIZE}(?:\[[0-9]{{1,2}}\])?[A-Za-z]"),
    "object-pascal": _printf(rf"(?:(?:[0-9]{{1,2}}|\*)?:)?-?{_SIZE}[A-Za-z]"),
    "gcc-internal gfc-internal": _printf(rf"[q+#]{{0,3}}{_SIZE}(?:ll|[lw])?[A-Za-z]", "[<>']", "m"),
    "boost": _printf(rf"(?:\|[^|%]{{0,32}}\||[-+#0' =_]{{0,6}}{_SIZE}{_TYPE})", "[0-9]{1,2}%"),
    "smalltalk ycp": Syntax("%[1-9%]?", escapes={"%": "%%"}),
    "qt qt-plural kde kde-kuit": Syntax("%L?(?:[0-9]{1,2}|n)"),
    "python-brace csharp c++ rust": _BRACES,
    "java": Syntax(
        r"\{(?:[^{}]|\{[^{}]{0,64}\}){0,200}+\}|[{}]",
        escapes={"{": "(", "}": ")"},
        quotes_with_apostrophes=True,
    ),
    "scheme lisp": Syntax(
        r"~(?:[-+0-9,#vV]|'.){0,32}+[:@]{0,2}(?:/[\w:-]{1,64}/|\n[ \t]{0,200}|.)?",
        r"~[^%~&\n][\s\S]*",
        {"~": "~~"},
    ),
    "sh": Syntax(r"\$[A-Za-z_][A-Za-z0-9_]{0,64}|\$\{\w{1,64}\}"),
}
_BY_FLAG = {f"{name}-format": syntax for names, syntax in _SYNTAXES.items() for name in names.split()}


def syntax_of(flags: Iterable[str]) -> Syntax:
    """The syntax that gettext's flags name, such as `c-format`. What `ANY` protects is protected too."""
    return _combined(tuple(flag for flag in flags if flag in _BY_FLAG))


@cache
def _combined(flags: tuple[str, ...]) -> Syntax:
    named = [_BY_FLAG[flag] for flag in flags]
    if not named:
        return ANY
    # A sign that a named syntax reserves may start no other kind of placeholder: `${0}` is `$` and `{0}` in C#.
    reserved = re.escape("".join(sign for each in named for sign in each.escapes))
    others = rf"(?![$%#]?[{reserved}])(?:{ANY.placeholder})" if reserved else ANY.placeholder
    return Syntax(
        "|".join([*(each.placeholder for each in named), others]),
        "|".join(each.positional for each in named),
        {sign: escaped for each in named for sign, escaped in each.escapes.items()},
        all(each.can_number for each in named),
        any(each.quotes_with_apostrophes for each in named),
    )


def numbered(placeholder: str, place: int) -> str | None:
    """`%s` as printf's argument at `place`, from 0. None for one like `%*d`, which takes several arguments."""
    if not placeholder.startswith("%") or re.search(r"\*|<(?!PRI)", placeholder):
        return None
    return f"%{place + 1}${placeholder[1:]}"


def without_numbers(source: str, target: str) -> tuple[str, list[int]] | None:
    """Undoes a translator's numbering of printf's arguments, which turns `%s of %d` into `%2$d: %1$s`.

    Returns the target with its arguments spelt as in the source, and the place of each among the source's.
    None unless the target numbers each of the source's arguments exactly once.
    """
    arguments = [each for each in PLACEHOLDER.findall(source) if each.startswith("%") and is_unnumbered(each)]
    places = {numbered(each, place): place for place, each in enumerate(arguments)}
    order = [places[each] for each in PLACEHOLDER.findall(target) if each in places]
    if not order or sorted(order) != list(range(len(arguments))):
        return None
    plain = PLACEHOLDER.sub(
        lambda found: arguments[places[found[0]]] if found[0] in places else found[0], target
    )
    return plain, order


def is_unnumbered(placeholder: str) -> bool:
    """Whether the placeholder's position alone says which value it takes, in a message of unknown syntax."""
    return ANY.is_positional(placeholder)
