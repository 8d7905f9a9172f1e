"""Markdown and MDX, as site generators extend them. In the samples, «» go round what is to be translated."""

import random
import re
import tomllib
from collections import Counter

import lxml.html
import pytest
import yaml
from markdown_it import MarkdownIt

from support.formats import backwards, saved, shouted, shown, translated, unchanged
from support.marked_samples import expected, plain
from topicbtg import InputError
from topicbtg.data.formats.html.templating import MAY_BE_CODE
from topicbtg.data.formats.html.tree import MARKED
from topicbtg.data.markup.segment import Segment

MKDOCS = """# «Le titre» { #le-titre .classe }

[TOC]

!!! note "«Un» *«titre»*"
    «Un texte» ![«une image»](a.png "«un titre»"){ width="300" } «et» [«un lien»](b.md){ .md-button }.


    ???+ tip inline end

        - «un point»

            === "«Un onglet»"

                «dedans»

                    du code
«dehors»

/// tip | «Astuce»
«Un texte» :material-check:{ .vert } ++ctrl+alt+del++ ==«marqué»== «et» \\(a_b\\) «ou» $c_d$.
///

//// details | «Détails»
    open: true

«Un texte» «H»~2~«O» [«la fonction»][paquet.fonction] [paquet.autre][]
{* ../code/a.py hl[1:3] *}
{!> ../code/b.py ln[2] !}
////

--8<-- "un fichier.md"

`terme`

:   «Une définition»[^note].

    «Sa suite».

[^note]: «note»

    «Sa suite».

*[HTML]: «un langage»

$$
a = b
+ c
$$

<div class="grid cards" markdown>
- **«Une carte»** «et» [«un lien»](a_b.md)
</div>

<figure markdown="span">
  ![«Une image»](a.png)
  <figcaption>«Une légende»</figcaption>
</figure>

::: paquet.module
    options:
      show_source: false

«Voir» <abbr title="«un sigle»">«ici»</abbr> «et» <span translate="yes">«là»</span> <code>du *code*</code>.

[défini]: a.md "«un titre»"
[//]: # (un commentaire)
"""
HUGO = """+++
title = "«Le titre»"
slug = "le-titre"
[menu]
title = "non"
+++

«Voir» [«la page»]({{< ref "a b.md" >}}) «et» {{< param nom >}} «ou» {{% em %}}«ceci»{{% /em %}}.

{{< figure src="a.png"
    caption="«Une légende»" >}}
{{% note title="«Un titre»" %}}
«Un texte» <a href="{{< relref "b" >}}">«ici»</a>.
{{% /note %}}

`{{< highlight >}}` «commence»
{{< highlight go >}}
du code

* du code
{{< /highlight >}}

> [!NOTE] «Un titre»
> «Un texte»\\
> «et sa suite»
{.classe}
"""
JEKYLL = """---
layout: page
title: «Le titre» # un commentaire
description: "«Un texte»"
tags: [un, deux]
seo:
  title: non
---
{% assign a = "un texte" %}
«Voir» [«la page»]({{ site.baseurl }}{% link a b.md %}) «de» {{ page.nom | default: "a_b" }}.
{: .note }

{% if a > 1 %}«Oui»{% else %}«Non»{% endif %}
{% include note.html content="«Une note»" type="non" %}

{% highlight ruby %}
du code
{% endhighlight %}

«Écrire» {% raw %}`{{ a }}`{% endraw %} «ici».

| «Nom» | «Âge» |
|-----|-----|
{% for a in b %}
| {{ a.nom }} | «dix ans» |
{% endfor %}

| «sans» | «titre» |
| «un» | «deux» |

<div class="note">
  <p markdown="1">
    «Un» [«lien»](a_b)
  </p>
  <p>

    «Un texte»

  </p>

    <h5>«Un titre»</h5>
</div>

> <div>
>   <p>«Un texte»</p>
> </div>
"""
DOCUSAURUS = """---
sidebar_label: «Le titre»
---

import Tabs from '@theme/Tabs';
import {
  Un,

  Deux,
} from './a';
export const Gras = ({children}) => <b style={{color: 'red'}}>{children}</b>;

## «Le titre» {#le-titre}

## «Un autre» {/* #autre */}

:::tip[«Un» `titre`]{.classe}
«Un texte» {props.a > 1 ? '}' : "b"} «et» <Gras a={1}>«du gras»</Gras> <Icon.Ok />.
:::

::::note «Un titre»

«Une formule» $a_{b}$ «et» \\{«non»\\}.

::::

<Tabs
  groupId="un"
  values={[{label: '«Pomme»', value: 'pomme'}]}>
    <TabItem value="pomme" label="«Une pomme»" {...reste}>

        «Un texte» **«gras»**

        ```js
        if (a < b) {
        ```

    </TabItem>
    <TabItem value="a">«Un»</TabItem>
    <TabItem value="b">«Deux»</TabItem>
</Tabs>

<CodeBlock language="js">du code</CodeBlock>
"""
SAMPLES = {
    "mkdocs.md": MKDOCS,
    "hugo.md": HUGO,
    "jekyll.md": JEKYLL,
    "a.mdx": DOCUSAURUS,
    "mdx.md": DOCUSAURUS,
}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", SAMPLES)
def test_only_the_text_changes(tmp_path, name, ending):
    sample = SAMPLES[name].replace("\n", ending)
    file = saved(tmp_path, name, plain(sample))
    assert translated(file) == expected(sample)
    assert not file.skipped


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Il a\n{{ n }}\nans", ["Il a {x} ans"]),
        ("Entre $5 et 10$ ou $HOME/a et b/$USER", ["Entre $5 et 10$ ou $HOME/a et b/$USER"]),
        ("Voir \\[ceci\\] si a == b", ["Voir [ceci] si a == b"]),
        ("Voir ![une image](a.png) ici", ["une image", "Voir {x} ici"]),
        ("Voir [ceci] [a] là\n\n[a]: b", ["Voir ceci là"]),
        ("Il faut\nimport du texte\n\n<Note/>", ["Il faut import du texte"]),
        ("我们\n今天", ["我们今天"]),
        ("---\ntitle: >-\n  Un long\n  titre\n---\nOui", ["Un long titre", "Oui"]),
        ('{\n  "title": "Un titre",\n  "slug": "non"\n}\nOui', ["Un titre", "Oui"]),
        ("---\nUn titre\n---\n", ["Un titre"]),
    ],
)
def test_the_translator_sees_sentences_in_one_document(tmp_path, text, sentences):
    assert shown(saved(tmp_path, "a.md", text)) == [sentences]


@pytest.mark.parametrize(
    ("name", "sample", "reason"),
    [
        ("a.md", '<div translate="no">\n\n# non\n\n</div>\n\n«oui»', MARKED),
        ("a.md", '«oui» <span class="notranslate">*non*</span>', MARKED),
        ("a.mdx", '<div className="notranslate">\n  non\n</div>\n\n«oui»', MARKED),
        ("a.md", "---\ntitle: un: deux\n---\n«oui»", "in front matter that cannot be parsed"),
        ("a.md", "---\ntitle: &a un\nslug: *a\n---\n«oui»", "in front matter, under a YAML anchor"),
        ("a.mdx", '<Card intro="Un texte" run="npm i" />', MAY_BE_CODE),
        ("a.mdx", "{a && <b>non</b>}", MAY_BE_CODE),
    ],
)
def test_what_is_left_is_counted(tmp_path, name, sample, reason):
    file = saved(tmp_path, name, plain(sample))
    assert translated(file) == expected(sample)
    assert file.skipped == {reason: 1}


def test_a_translation_that_cannot_be_spelt_is_left_and_counted(tmp_path):
    def with_marks_only(segment):
        return Segment.of(segment.marks)

    file = saved(tmp_path, "a.md", "`a` et `b`")
    assert translated(file, with_marks_only) == "`a` et `b`"
    assert file.skipped == {"whose translation would break its Markdown": 1}


AWKWARD = [
    "a: b",
    "yes",
    "1.5",
    "- a",
    "# a",
    "a #b",
    "[a",
    "\"a\" 'b'",
    "a\\",
    "!!! a",
    "::: a",
    "/// a",
    "1. a",
]
AWKWARD += ["=== a", "<b> &amp; *c* ~~d~~", "a | b", "import a", "{a} <3"]


@pytest.mark.parametrize("text", AWKWARD)
def test_a_translation_stays_text(tmp_path, text):
    def output(name, source):
        return translated(saved(tmp_path, name, source), lambda _: Segment(text))

    for source in ("title: un", "title: 'un'", "title: |\n  un", "{title: un}"):
        assert yaml.safe_load(output("a.md", f"---\n{source}\n---\n")[4:-4]) == {"title": text}
    assert tomllib.loads(output("a.md", "+++\ntitle = 'un'\n+++\n")[4:-4]) == {"title": text}
    source = "un\n\n- un\n\n|un|\n|-|\n\n![un](a.png)\n"
    for render in (MarkdownIt().enable(["table", "strikethrough"]).render, python_markdown):
        page = lxml.html.fromstring(render(output("a.md", source)))
        assert [page.findtext(f".//{name}") for name in ("p", "li", "th")] == [text] * 3
        assert page.find(".//img") is not None
    assert not re.search(r"^import|(?<!\\)\{|<\S", output("a.mdx", "un"))
    assert output("a.md", '{{< a title="un" >}}').replace("\\\\", "").replace('\\"', "x").count('"') == 2


def python_markdown(text):
    markdown = pytest.importorskip("markdown")
    pytest.importorskip("pymdownx")
    plugins = "arithmatex blocks.admonition blocks.details details keys mark superfences tabbed tilde".split()  # noqa: SIM905
    return markdown.markdown(
        text, extensions=["extra", "admonition", *(f"pymdownx.{each}" for each in plugins)]
    )


@pytest.mark.parametrize("change", [shouted, backwards])
def test_python_markdown_builds_the_same_elements(tmp_path, change):
    def elements(text):
        page = lxml.html.fromstring(python_markdown(text))
        return Counter(
            (each.tag, *map(each.get, ("id", "class", "href", "src", "width"))) for each in page.iter("*")
        )

    before = elements(plain(MKDOCS))
    assert {"le-titre", "admonition tip", "tabbed-content", "md-button", "300"} <= {
        each for key in before for each in key
    }
    assert elements(translated(saved(tmp_path, "a.md", plain(MKDOCS)), change)) == before


@pytest.mark.parametrize("name", SAMPLES)
def test_an_identity_translation_gives_any_mixture_back(tmp_path, name):
    rng = random.Random(6)
    lines = plain("".join(SAMPLES.values())).splitlines()
    margins, usable = ["", "", "", "> ", "- ", "    ", "\t"], 0
    for _ in range(60):
        text = "".join(
            rng.choice(margins) + line + rng.choice(["\n", " ", "\r\n"]) for line in rng.choices(lines, k=8)
        )
        file = saved(tmp_path, name, text)
        try:
            assert translated(file, unchanged) == text
        except InputError as error:
            assert name == "a.mdx" and "is never closed" in str(error)
        else:
            usable += 1
            assert "\ufdd0" not in translated(file, backwards)
    assert usable > 30


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mdx", "---\na: b\n---\nUn {mot\n", "line 4: '{mot' is never closed"),
        ("a.mdx", "Un\n<Note a='b\n", "line 2: .* is never closed"),
        ("a.md", "Un\n\n" + ">" * 100 + " mot", "line 3: .* nested over 60 levels"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        translated(saved(tmp_path, name, text))


def test_text_just_within_the_limit_of_nesting_is_translated(tmp_path):
    assert translated(saved(tmp_path, "a.md", ">" * 59 + " mot")).endswith("MOT")


def test_single_tildes_strike_through_but_an_approximation_is_text(tmp_path):
    assert shown(saved(tmp_path, "a.md", "un ~mot barré~ et ~5 ou ~6")) == [["un mot barré et ~5 ou ~6"]]


def test_json_front_matter_may_be_indented_with_tabs(tmp_path):
    assert translated(saved(tmp_path, "a.md", '{\n\t"title": "un"\n}\n')) == '{\n\t"title": "UN"\n}\n'
