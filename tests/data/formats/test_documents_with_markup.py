"""What HTML, Markdown and SRT have in common. Each also has a file of its own."""

import random
from html import escape

import lxml.html
import pytest
from markdown_it import MarkdownIt

from support.formats import awkward_line, backwards, saved, shown, translated, unchanged
from support.marked_samples import expected, plain
from topicbtg import InputError
from topicbtg.data.markup.segment import Segment

# «» go round what is to be translated.
PAGE = """<!DOCTYPE html>
<html><head><meta name=description content="«un site»"><title>«Le titre»</title>
<style>p > a { color: red }</style><script>if (a < b) say("<p>non</p>")</script></head>
<BODY class='x'><!-- note --><nav><a href="/a?b=1&amp;c">«un»</a> > <a href=b>«deux»</a></nav>
<p>«Le» <b>«chat» <i>«noir»</i></b> &amp; <code>le <b>code</b></code> «de» AT&amp;T<br>
«voit» <img src=a.png alt='«une pomme»'>
<p translate="no">jamais<p>«encore» <span class="notranslate">Marque</span> {{ user.name }}
<p>«dix»&nbsp;«ans»<pre>du code
  ici</pre><ul><li>«un» <b>«gras»<li>«deux»</b></ul></BODY></html>
"""
# Release 0.1.0 left two texts here that readers see: `title: Le titre`, and the link's "titre".
MARKDOWN = """---
title: «Le titre»
---
# «Le titre» {#ancre}

«Le» *«chat»* «voit» **«la» `` le `code` ``** «et» [«un lien»](http://a.fr/b_c "«titre»") <http://a.fr> http://a.fr/b_c[^1].

> - [x] «un» ~~«deux»~~ \\* &copy; ![«une pomme»](a.png)  
>   «trois» <kbd>Ctrl</kbd> $a_b$

| «un» | `a\\|b` «un» |
|---|:-:|
| «deux» | 3 |

```python
code = "ici"
```

    du code

<div align="center">
<b>«gras»</b>
</div>

«Sous-titre»
----------

[^1]: «une note»

[lien]: http://a.fr
"""  # noqa: W291
SUBTITLES = """\ufeff1
00:00:01,000 --> 00:00:02,000 X1:0
{\\an8}<i>«Le chat»</i>

2
00:00:03,000 --> 00:00:04,000
- «Oui» ?
- «Non».

3
00:00:05,000 --> 00:00:06,000
«Le chien voit»
«une pomme»

4
00:00:07,000 --> 00:00:08,000
1984
"""
SAMPLES = {"a.html": PAGE, "a.md": MARKDOWN, "a.srt": SUBTITLES}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", SAMPLES)
def test_only_the_text_changes(tmp_path, name, ending):
    sample = SAMPLES[name].replace("\n", ending)
    assert translated(saved(tmp_path, name, plain(sample))) == expected(sample)


def test_a_sentence_is_whole_across_tags_entities_and_lines(tmp_path):
    page = "<p>L&rsquo;&eacute;t&#233; <b>est\nchaud</b></p><a>un</a> | <a>deux</a>"
    assert shown(saved(tmp_path, "a.html", page)) == [["L’été est chaud", "un", "deux"]]
    assert shown(saved(tmp_path, "a.md", "> Il *est\n> très* chaud")) == [["Il est très chaud"]]


def test_a_page_declares_its_new_language_and_encoding(tmp_path):
    page = '<html lang="zh"><meta charset="gb2312"><p>猫'.encode("gbk")
    assert translated(saved(tmp_path, "a.html", page)) == '<html lang="en"><meta charset="utf-8"><p>猫'


def test_a_translation_that_holds_markup_stays_text(tmp_path):
    text = "# 1. <script>\"a\" & 'b'</script> *c* [d](e) `f` | g"
    page = translated(saved(tmp_path, "a.html", "<p title=un>deux</p>"), lambda _: Segment(text))
    paragraph = lxml.html.fromstring(page)
    assert (paragraph.text, paragraph.attrib, len(paragraph)) == (text, {"title": text}, 0)
    markdown = translated(saved(tmp_path, "a.md", "un\n\n|deux|\n|-|\n"), lambda _: Segment(text))
    rendered = lxml.html.fromstring(MarkdownIt().enable("table").render(markdown))
    assert [each.text for each in rendered.iter("p", "th")] == [text, text]


def test_markdown_keeps_its_meaning_where_its_spelling_cannot_stay(tmp_path):
    file = saved(tmp_path, "a.md", "voir [lien]\n\n[lien]: http://a.fr\n")
    assert translated(file).startswith("VOIR [LIEN][lien]\n")

    def unspaced(segment):
        return Segment.of(piece.strip() if isinstance(piece, str) else piece for piece in segment.pieces())

    assert translated(saved(tmp_path, "a.md", "a _b_ c"), unspaced) == "a<em>b</em>c"


@pytest.mark.parametrize(
    ("name", "render"), [("a.html", str), ("a.md", MarkdownIt().enable(["table", "strikethrough"]).render)]
)
def test_reordering_keeps_every_element(tmp_path, name, render):
    def elements(text):
        return sorted(each.tag for each in lxml.html.fromstring(render(text)).iter("*"))

    sample = plain(SAMPLES[name])
    assert elements(translated(saved(tmp_path, name, sample), backwards)) == elements(sample)


@pytest.mark.parametrize(
    "content", ["Bonjour\n", "1\n00:00:01,000 --> 00:00:02,000\nOui\n\n2\n00:03 -> 00:04\nNon\n"]
)
def test_a_cue_without_a_timing_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"line \d: .* where a timing should"):
        translated(saved(tmp_path, "a.srt", content))


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("a.html", lambda line: f"<p>{escape(line)} <b>{escape(line)}</b></p>"),
        ("a.md", lambda line: f"- {line} **mot**\n\n{line}\n"),
        ("a.srt", lambda line: f"1\n00:00:01,000 --> 00:00:02,000\n{line}\n"),
    ],
)
def test_read_write_read(tmp_path, name, spell):
    rng = random.Random(4)
    for content in (spell(awkward_line(rng)) for _ in range(60)):
        assert translated(saved(tmp_path, name, content), unchanged) == content
