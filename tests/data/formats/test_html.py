"""HTML pages. In the samples, «» go round what is to be translated."""

import random
import re

import pytest

from support.formats import backwards, saved, shown, translated, unchanged
from support.marked_samples import expected, plain
from topicbtg import InputError
from topicbtg.data.formats.html.tree import DEEPEST_ELEMENT, FOREIGN, MARKED
from topicbtg.data.markup.segment import Segment

SAMPLES = [
    '<div translate="no">non <p translate="yes">«oui» <b translate=NO>non</b></p> non</div>«oui»',
    '<div class=notranslate>non <img translate alt="«oui»"> <img alt="non"></div>',
    '<div><p translate="no">non<div>«oui»</div></div><p translate=no>non<h1>«oui»</h1>',
    '<div><p translate="no">non</div>«oui»',
    "<ul><li translate=no>non<ul><li>non</ul><li>«oui»</ul><dl><dt translate=no>non<dd>«oui»</dl>",
    "<table><tr translate=no><td>non<td>non<tr><td>«oui»</table>",
    "<table translate=no>«hors du tableau»<tr><td>non</table>",
    "<tr translate=no><td>non</td></tr><tr><td>«oui»</td></tr>",
    "<p><b translate=no>non<p>non</b> «oui»",
    "<p>«Voir» <a class=notranslate href=/a/>non</a> «ici»",
    "<p><span translate=no />non</span> «oui»",
    '<html translate="no"><body class="notranslate">«oui»',
    '<html translate="no"><body>non<p translate="yes">«oui»',
    '<pre>non <span translate="yes">«oui»</span></pre><script translate=yes>non</script>',
    '<textarea placeholder="«oui»">non</textarea><code title="«oui»">non</code>',
    '<select><optgroup label="«oui»"><option value=non>«oui»<option>«oui»</select>',
    '<svg aria-label="«oui»"><title>«oui»</title><style>non</style><text>«oui»</text><path d="m z"/></svg>',
    '<noscript><p>«oui» <a href="non">«oui»</a></p></noscript><template><p>«oui»</p></template>',
    '<i class="material-icons">home</i> «oui» <ruby>«oui»<rt>non</rt></ruby>',
    "<script>a = '<!--<script>' + '</script>' + non</script><title>«oui»</title><![if IE]>«oui»<![endif]>",
    '<input type=submit value="«oui»"><input value="non"><th abbr="«oui»" data-title="non">',
    '<a title="«oui»"href="a title=non">«oui»</a>',
    '{% if a < b and c > d %}«oui» {{ x | f: "<b>" }}{% else %}<a href="{{ url("a") }}" title="«oui»">{% endif %}',
    '<?php if ($a->b) { ?>«oui» <?= $c->d ?><?php } ?><% non %>{{< figure src="non" caption="«oui»" >}}',
    "---\ntitle: «oui»\nlayout: non\n---\n<p>«oui»",
    "<ul>\n  <li>\n    <!-- non -->\n    <a href=a>\n      «oui»\n    </a>\n  </li>\n</ul>",
    "\ufeff<p>«oui» \ufdd0" + "0\ufdd1</p>",
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_only_the_text_changes(tmp_path, sample):
    for text in (sample, sample.replace("\n", "\r\n")):
        assert translated(saved(tmp_path, "a.html", plain(text))) == expected(text)


def test_xhtml_has_empty_elements(tmp_path):
    sample = '<head><script src="a"/><title/></head><p><span translate="no"/>«oui»</p>'
    assert translated(saved(tmp_path, "a.xhtml", plain(sample))) == expected(sample)


@pytest.mark.parametrize(
    ("page", "sentences"),
    [
        ("Cliquez <button>ici</button> ou <label>là</label>.", ["Cliquez ici ou là."]),
        ("Voir <my-link>la page</my-link> et <file> ou</span> rien", ["Voir la page et {x} ou rien"]),
        ("Voir <select><option>dix</option></select> lignes", ["dix", "Voir {x} lignes"]),
        ("Le <span translate=no>Nom <b translate=yes>gras</b></span> est là", ["gras", "Le {x} est là"]),
        ("Il <script>f()</script>est\n    là", ["Il est là"]),
        ("<button>Oui</button><button>Non</button>", ["Oui", "Non"]),
        ("<span><a>Un</a> | <a>Deux</a></span>", ["Un", "Deux"]),
        ("<p>我们\n今天", ["我们今天"]),
        ("fi<wbr>chier fi&shy;chier", ["fichier fichier"]),
        ("Il a {{ n }} ans{% if a %} demain{% endif %}", ["Il a {x} ans", "demain"]),
    ],
)
def test_the_translator_sees_sentences_in_one_document(tmp_path, page, sentences):
    assert shown(saved(tmp_path, "a.html", page)) == [sentences]


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ("<p translate=no>un <b>mot</b>", MARKED),
        ('<p>1 <i lang="de">ein Wort</i>', FOREIGN),
        ("<p>1<b mot\n2<b mot", "in a tag or comment that is never closed"),
        ("<!-- un mot <p>un mot", "in a tag or comment that is never closed"),
        ('<input type=submit name=a value="un mot">', "on a button whose value the form sends"),
        ('<iframe srcdoc="un mot"></iframe>', "in the srcdoc of a frame"),
        ('{{< note "un mot" >}}', "in a shortcode or expression, where text cannot be told from code"),
    ],
)
def test_what_is_left_is_counted(tmp_path, page, reason):
    file = saved(tmp_path, "a.html", page)
    assert translated(file) == page
    assert file.skipped == {reason: 1}


@pytest.mark.parametrize(
    ("languages", "page", "result"),
    [
        (("en", "ar"), '<html lang="en" dir="ltr">a', '<html lang="ar" dir="rtl">A'),
        (("en", "he"), "<html lang=en-GB >a", '<html lang=he dir="rtl" >A'),
        (("ar", "en"), "<html dir=RTL><body dir=rtl>a", "<html dir=ltr><body dir=ltr>A"),
        (
            ("en", "ar"),
            "<p lang=EN dir=ltr>a<p dir=ltr>+33<p dir=auto>a",
            "<p lang=ar dir=rtl>A<p dir=ltr>+33<p dir=auto>A",
        ),
        (("en", "ar"), "<p lang=en dir=ltr translate=no>a", "<p lang=en dir=ltr translate=no>a"),
        (("fr", "en"), "<p lang=de>a <i xml:lang=fr>b</i>", "<p lang=de>a <i xml:lang=en>B</i>"),
        (("fr", "en"), "<html lang=de><p lang=de>a", "<html lang=en><p lang=en>A"),
        (("", "en"), "<html lang=fr><p lang=fr>a<p lang=de>b", "<html lang=en><p lang=en>A<p lang=de>b"),
        (("fr", "en"), '<html lang="{{ page.lang }}">a', '<html lang="{{ page.lang }}">A'),
    ],
)
def test_language_and_direction_follow_the_text(tmp_path, languages, page, result):
    assert translated(saved(tmp_path, "a.html", page, languages)) == result


@pytest.mark.parametrize(
    "head",
    [
        '<meta charset="{}">',
        "<!-- <meta charset=koi8-r> --><META HTTP-EQUIV=Content-Type CONTENT='text/html; charset={}'>",
        '<?xml version="1.0" encoding="{}"?>',
    ],
)
@pytest.mark.parametrize(
    ("label", "data", "text"),
    [
        ("latin1", b"\x80", "€"),
        ("US-ASCII", b"\x9c", "œ"),
        ("windows-874", b"\xa1", "ก"),
        ("x-sjis", b"\x87\x40", "①"),
        ("gb2312", "😀".encode("gb18030"), "😀"),
        ("ks_c_5601-1987", b"\x8c\x63", "똠"),
        ("utf-16", "é".encode(), "é"),
    ],
)
def test_charsets_have_the_webs_labels(tmp_path, head, label, data, text):
    file = saved(tmp_path, "a.html", head.format(label).encode() + data)
    assert translated(file, unchanged) == head.format("utf-8") + text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_outranks_the_label(tmp_path, encoding):
    file = saved(tmp_path, "a.html", "<meta charset=latin1>é".encode(encoding))
    assert translated(file).lstrip("\ufeff") == "<meta charset=utf-8>É"


def test_nesting_may_reach_the_limit_but_not_pass_it(tmp_path):
    page = "<p>\n" + "<span>" * (DEEPEST_ELEMENT - 3) + "mot"  # With html, body and p.
    assert translated(saved(tmp_path, "a.html", page)).endswith("MOT")
    with pytest.raises(InputError, match="line 2: <span> is nested over 500 elements deep"):
        translated(saved(tmp_path, "a.html", page + "<span>"))
    assert translated(saved(tmp_path, "a.html", "<p><font size=2>mot" * 1000)).count("MOT") == 1000


TAGS = "p div li ul table tr td b i a span button h1 select option code pre".split()  # noqa: SIM905


def tag_soup(rng):
    """Markup that nests anyhow. Each word is different, so that it can be found again."""
    parts = []
    for number in range(rng.randint(1, 25)):
        name, mark = rng.choice(TAGS), rng.choice(["", "", " translate=no", ' translate="yes"', " href=/a/"])
        parts.append(
            rng.choice(
                [f"<{name}{mark}>", f"<{name}{mark}>", f"</{name}>", f" mot{number} ", f" mot{number}\n"]
            )
        )
    return "<!DOCTYPE html><body>" + "".join(parts)


def words_by_html5lib(page):
    """Map each word to whether the standard would have it translated."""

    def walk(element, is_translated):
        is_translated = {"yes": True, "no": False}.get(element.get("translate"), is_translated)
        yield from ((word, is_translated) for word in (element.text or "").split())
        for child in element:
            yield from walk(child, is_translated)
            yield from ((word, is_translated) for word in (child.tail or "").split())

    return dict(walk(pytest.importorskip("html5lib").parse(page), True))


def test_html5lib_agrees_on_what_is_to_be_translated(tmp_path):
    rng = random.Random(2)
    for _ in range(300):
        # Code has a rule of our own, and html5lib predates the standard's new rules for <select>.
        page = re.sub("code|pre|select|option", "em", tag_soup(rng))
        words = words_by_html5lib(page)
        output = words_by_html5lib(translated(saved(tmp_path, "a.html", page)))
        assert output == {word.upper() if yes else word: yes for word, yes in words.items()}, page


def test_reordering_keeps_every_tag_and_word(tmp_path):
    rng = random.Random(3)
    for page in (tag_soup(rng) for _ in range(200)):
        output = translated(saved(tmp_path, "a.html", page), backwards)
        assert sorted(re.findall(r"<[^>]*>|mot\d+", output)) == sorted(re.findall(r"<[^>]*>|mot\d+", page))


def test_an_identity_translation_gives_the_page_back(tmp_path):
    rng = random.Random(4)
    parts = [
        *"<>&\"' \n\r=/",
        "\r\n",
        "mot",
        "&eacute;",
        "&nbsp;",
        "&amp",
        "<!--",
        "-->",
        "</>",
        "<![CDATA[",
        "{{",
        "}}",
    ]
    parts += [
        "<b>",
        "</b>",
        "<p title=",
        "<img alt='un'>",
        "<svg>",
        "<script>",
        "</script>",
        "<title>",
        "<br/>",
        "😀",
    ]
    for page in ("".join(rng.choices(parts, k=20)) for _ in range(500)):
        assert translated(saved(tmp_path, "a.html", page), unchanged) == page


def test_html5lib_reads_a_translation_full_of_markup_as_text(tmp_path):
    html5lib = pytest.importorskip("html5lib")
    text = "</title><script>\"a\" &amp; 'b'</script>"
    page = "<!DOCTYPE html><title>un</title><p title=un aria-label='un'>un</p>"
    output = translated(saved(tmp_path, "a.html", page), lambda _: Segment(text))
    tree = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False).parse(output)
    assert [tree.find(".//title").text, tree.find(".//p").text, *tree.find(".//p").attrib.values()] == [
        text
    ] * 4
