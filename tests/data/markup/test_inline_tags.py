import random

import pytest

from topicbtg.data.markup.inline_tags import with_inline_tags, with_tags_written
from topicbtg.data.markup.segment import Segment


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("Le <b>nom</B> du <f0>fichier</f0>", "Le nom du fichier"),
        ('<a href="a>b">x <i>y</i></a>', "x y"),
        ("<0>vide</0> [url=a.org]vide[/url] {1>bouton<1}", "vide vide bouton"),
        ("<b>a <i>b</b> c</i>", "a <i>b c</i>"),
        ("<file> <br/> <b></b> a < b", "<file> <br/> <b></b> a < b"),
        ("`<b>x</b>` <code><b>x</b></code>", "`<b>x</b>` <code><b>x</b></code>"),
    ],
)
def test_pairs_become_marks(text, bare):
    assert with_inline_tags(Segment(text)).text == bare


def test_any_text_comes_back():
    pieces = [
        "<b>",
        "</b>",
        "<i>",
        "</i>",
        "<code>",
        "</code>",
        "[b]",
        "[/b]",
        "[X1X]",
        "\\n",
        "{n, select, other {",
        "}}",
        "`",
        "a",
        " ",
        "<b a='",
        "'>",
    ]
    rng = random.Random(1)
    for _ in range(5000):
        text = "".join(rng.choices(pieces, k=rng.randrange(10)))
        assert with_tags_written(with_inline_tags(Segment(text))) == text


@pytest.mark.parametrize(
    ("text", "copied"),
    [
        ("Il y a {nombre, number} {données} et %(a.b)s", ["{nombre, number}", "{données}", "%(a.b)s"]),
        ("{name} %(name)s {{ été }}", []),
        (r"Un.\nDeux\t\n", [r"\n", r"\t\n"]),
        (r"C:\n\Texte \newline `a\n`", []),
        ("{n, plural, one {un {b}} other {# b}}", ["{n, plural, one {", "{b}", "} other {", "#", "}}"]),
        ("{0,choice,0#rien|1<{0} fichiers}", ["{0,choice,0#", "|1<", "}"]),
        ("{n, plural, one {cassé}", ["{cassé}"]),
    ],
)
def test_a_programs_syntax_is_protected(text, copied):
    marked = with_inline_tags(Segment(text))
    assert [mark.text for mark in marked.marks] == copied
    assert with_tags_written(marked) == text
