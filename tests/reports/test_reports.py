"""`explain`, `evaluate --html` and `tune --plot`."""

import json
import re
import shlex
import sys
import unicodedata

import pytest
from lxml import etree, html
from sacrebleu import corpus_bleu

import topicbtg
from support.commands import lines_of
from support.corpora import write_lines
from topicbtg.data.files.documents import read_documents
from topicbtg.decoder.systems import SYSTEMS
from topicbtg.reports.differences import compare
from topicbtg.reports.feature_names import described, reads_topics

MARKUP = '</title></text><script>alert("x")</script><img src=x onerror=y> &amp; [bold]'
CONTROLS = "\x1b[2J\x07\x9b\u202e\x00"


@pytest.fixture
def explain(cli, sample_model):
    return lambda *arguments, **options: cli("explain", *arguments, **{"model": sample_model} | options)


def read_page(path):
    """Also checks what holds for every page: it loads nothing, runs nothing and has no control character."""
    text = path.read_text(encoding="utf-8")
    assert_printable(text)
    page = html.fromstring(text)
    assert not page.xpath("//script | //img | //link | //iframe | //*[@src or @onerror]")
    assert "url(" not in text and "@import" not in text
    assert {link.removeprefix("#") for link in page.xpath("//@href")} <= set(page.xpath("//@id"))
    return page


def assert_printable(text):
    assert {each for each in text if unicodedata.category(each) in ("Cc", "Cf")} <= {"\n"}


def rows(element, path):
    return [
        [cell.text_content().replace("−", "-") for cell in row] for row in element.xpath(f"{path}//tbody/tr")
    ]


def test_the_page_shows_what_the_translator_did(explain, sample, sample_model, tmp_path):
    translator, changes = topicbtg.Translator.load(sample_model, system="topics"), 0
    documents = read_documents(sample.test.source, sample.test.docs, "utf-8")
    for name, document in zip(dict.fromkeys(lines_of(sample.test.docs)), documents, strict=True):
        options = {"docs": sample.test.docs, "document": name, "system": "topics", "html": tmp_path / "page"}
        assert explain(sample.test.source, **options).lines == []
        page = read_page(tmp_path / "page")
        own, neutral = (
            translator.translate(document, alternatives=3),
            translator.translate(document, topics=[1] * 4),
        )
        shares = translator.topics(document)
        main = shares.index(max(shares))
        words = " ".join(translator.topic_words()[main])
        assert rows(page, "//*[@id='topics']")[0] == [f"Topic {main}", f"{max(shares):.0%}", "", words]
        table = [
            [str(n), *texts] for n, texts in enumerate(zip(document, (t.text for t in own), strict=True), 1)
        ]
        assert rows(page, "//*[@id='document']") == table
        changed = [
            [*row, other.text] for row, other in zip(table, neutral, strict=True) if row[2] != other.text
        ]
        assert rows(page, "//*[@id='changes']") == changed
        changes += len(changed)
        topics = [str(topic) for each in own for topic in each.details.word_topics if topic is not None]
        assert page.xpath("//*[@id='document']//@data-topic") == topics

        for section, translation in zip(page.xpath("//details"), own, strict=True):
            phrases = translation.details.phrases
            *features, total = rows(section, ".//table[@class='features']")
            assert float(total[3]) == pytest.approx(translation.score, abs=0.006)
            assert sum(float(row[3]) for row in features) == pytest.approx(translation.score, abs=0.06)
            assert sum(int(row[5][:-1]) for row in features) == pytest.approx(100, abs=5)
            assert section.xpath(".//*[@class='runner-up']/bdi/text()") == [
                other.text for phrase in phrases for other in phrase.alternatives
            ]
            assert len(section.xpath(".//g[@class='pair']")) == len(phrases)
            assert len(section.xpath(".//path[@class='link']")) == len(translation.details.links)
            assert bool(section.xpath(".//*[contains(@class, 'inverted')]")) == (
                phrases != sorted(phrases, key=lambda p: p.source_span)
            )
    assert changes


def test_the_terminal_shows_the_tree_links_and_features(explain, toy_model):
    shown = explain(model=toy_model, stdin="\nLe chat voit la pomme rouge.\nclé verte\n").ok().out
    assert "Line 1" not in shown
    assert re.search(
        r"Line 2\n  source +Le chat[₀-₉]* voit.*\n  output +The cat sees the red apple\.\n", shown
    )
    assert "pomme–apple" in shown and re.search(r"\blm -\d+\.\d\d \(\d+%\)", shown)
    assert re.search(r"Line 3\n(.*\n)*  tree .*(inverted|clé verte → Green key)", shown)
    assert_printable(shown)


def test_colour_is_for_a_terminal_that_wants_it(explain, monkeypatch):
    plain = explain(stdin="请打开烤箱。").ok().out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    coloured = explain(stdin="请打开烤箱。").ok().out
    assert coloured != plain and re.sub(r"\x1b\[\d+m", "", coloured) == plain
    monkeypatch.setenv("NO_COLOR", "1")
    assert explain(stdin="请打开烤箱。").ok().out == plain


def test_users_text_stays_text_in_an_explanation(explain, tmp_path):
    source = write_lines(tmp_path / "<img src=x>\x1b.zh", [f"请打开烤箱 {MARKUP}", f"盐{CONTROLS}盐", "你好"])
    options = {
        "glossary": write_lines(tmp_path / "terms.tsv", ["烤箱\t<img src=x>"]),
        "memory": write_lines(tmp_path / "memory.tsv", ["你好\t<img src=x> hello"]),
    }
    shown = explain(source, **options).ok().out
    assert_printable(shown)
    assert "\\x1b[2J" in shown and "translation memory" in shown
    explain(source, **options, html=tmp_path / "page").ok()
    page = read_page(tmp_path / "page")
    assert rows(page, "//*[@id='document']")[0][1] == f"请打开烤箱 {MARKUP}"
    assert "<img src=x>\\x1b.zh" in page.findtext(".//title")


def test_a_long_document_is_cut_short_and_lines_can_be_chosen(explain):
    text = "盐\n" * 101
    result = explain(stdin=text)
    assert "--lines 1-101" in result.notices and result.out.count("\nLine ") == 100
    assert re.findall(r"\nLine (\d+)", explain(stdin=text, lines="101, 2-3,3").ok().out) == ["2", "3", "101"]


def test_a_document_without_topics_or_a_blank_line_is_explained(explain, tmp_path):
    assert "its topics are neutral" in explain(stdin="xyz\n\n", lines="1-2").ok().out
    explain(stdin="xyz\n\n", lines="1-2", html=tmp_path / "page").ok()
    assert "The line is blank." in read_page(tmp_path / "page").text_content()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<p>Le <b>chat</b> voit la <code>x_y</code> pomme zorglub.</p>"),
        ("a.md", "# Titre\n\nLe *chat* voit la [pomme](a.md) zorglub `x  y`.\n"),
        ("a.po", 'msgid "Le _chat voit %s.\\nLa pomme zorglub"\nmsgstr ""\n'),
    ],
)
def test_a_structured_file_is_explained_with_its_review(explain, toy_model, tmp_path, name, content):
    source = write_lines(tmp_path / name, [content])
    shown = explain(source, model=toy_model).ok().out
    assert re.search(r"output +The _?cat sees", shown)
    assert re.search(r"review +confidence 0\.\d\d;.* unknown word: zorglub", shown)
    explain(source, model=toy_model, html=tmp_path / "page").ok()
    assert "unknown word: zorglub" in read_page(tmp_path / "page").xpath("string(//body)")


def test_the_page_shows_the_features_on_which_a_reference_loses(explain, toy_model, tmp_path):
    reference = write_lines(tmp_path / "ref", ["The red apple sees the cat.", f"{MARKUP} {CONTROLS}"])
    options = {"model": toy_model, "reference": reference, "stdin": "Le chat voit la pomme rouge.\nchat\n"}
    options["system"] = "baseline"
    first = json.loads(explain(**options, json=True).ok().out)["lines"][0]
    explain(**options, html=tmp_path / "page").ok()
    page = read_page(tmp_path / "page")
    gaps = rows(page, "//table[@class='features gaps']")
    assert sum(float(row[1]) for row in gaps) == pytest.approx(
        first["forced"]["score"] - first["output"]["score"], abs=0.05
    )
    assert [row[:3] for row in rows(page, "//*[@id='references']")][2:] == [
        ["model error", "1", "50.0%"],
        ["missing phrase", "1", "50.0%"],
    ]
    shown = explain(**options).ok().out
    assert_printable(shown)
    assert re.search(rf"verdict +Model error.*\n +loses on +{gaps[0][0]} {gaps[0][1]}", shown)


def test_explain_refuses_mistakes_and_writes_nothing(explain, tmp_path):
    source, docs = write_lines(tmp_path / "a.zh", ["盐", "锅"]), write_lines(tmp_path / "docs", ["x", "y"])
    page = tmp_path / "page.html"
    for lines in ("0", "3", "2-1", "one", "", "1-" + "9" * 5000):
        explain(source, lines=lines, html=page).assert_refused("--lines", "1 to 2")
    explain(source, docs=docs, document="z").assert_refused("'z'", "'x', 'y'")
    explain(source, document="x").assert_refused("--docs")
    explain(stdin="盐\n", docs=docs).assert_refused("1 line", "2 lines")
    explain(stdin=" \n").assert_refused("no text")
    explain(source, alternatives=-1).assert_refused("--alternatives")
    explain(source, html=source).assert_refused("overwrite")
    explain(source, html=tmp_path / "absent" / "page").assert_refused("cannot be written")
    explain(tmp_path / "absent").assert_refused("no such file")
    explain(source, summary=True).assert_refused("--reference")
    explain(source, reference=source, json=True, lines="1").assert_refused("whole file")
    explain(stdin="盐\n", reference=source).assert_refused("1 line", "2 lines")
    explain(source, forest=source).assert_refused("overwrite")
    assert set(tmp_path.iterdir()) == {source, docs} and lines_of(source) == ["盐", "锅"]


@pytest.mark.parametrize(
    ("before", "after", "lacking"),
    [
        ("Open the old file.", "Open a new file!", (["the old", "."], ["a new", "!"])),
        (" 请打开file文件", "请关闭file文件 ", (["打开"], ["关闭"])),
        ("", "Same", ([], ["Same"])),
    ],
)
def test_differences_are_whole_words_and_keep_the_text(before, after, lacking):
    for text, pieces, expected in zip((before, after), compare(before, after), lacking, strict=True):
        assert "".join(piece for piece, _ in pieces) == text
        assert [piece for piece, differs in pieces if differs] == expected


def test_the_comparison_has_intervals_documents_and_the_lines_that_matter(cli, tmp_path):
    reference = [
        "The cat sat on the mat today.",
        f"Run {MARKUP} now.",
        "It rained all day in the hills.",
        "Same line.",
    ]
    first = ["The dog sat on a mat today.", f"Run {MARKUP} {CONTROLS} now.", reference[2], reference[3]]
    second = [reference[0], reference[1], "It rained all night in the hills.", reference[3]]
    systems = write_lines(tmp_path / "first", first), write_lines(tmp_path / "<img src=x>\x1b", second)
    files = {
        "reference": write_lines(tmp_path / "reference", reference),
        "docs": write_lines(tmp_path / "docs", [MARKUP, MARKUP, "b", "b"]),
    }
    printed = cli("evaluate", *systems, **files, html=tmp_path / "page")
    assert printed.ok() == cli("evaluate", *systems, **files)
    assert_printable(printed.out)
    page = read_page(tmp_path / "page")

    def bleu(lines, part=slice(None)):
        return corpus_bleu(lines[part], [reference[part]]).score

    assert page.xpath("//*[@id='scores']//td[2]/b//text()") == [
        f"{bleu(each):.2f}" for each in (first, second)
    ]
    assert len(page.xpath("//*[@id='scores']//circle")) == 6
    assert [row[:4] for row in rows(page, "//*[@id='documents']")] == [
        [name, "2", f"{bleu(first, part):.1f}", f"{bleu(second, part):.1f}"]
        for name, part in ((MARKUP, slice(2)), ("b", slice(2, 4)))
    ]
    effects = {n + 1: bleu([*first[:n], second[n], *first[n + 1 :]]) - bleu(first) for n in range(3)}
    ranked = sorted(effects, key=effects.get, reverse=True)
    assert [row[:2] for row in rows(page, "//*[@id='lines-2']")] == [
        [str(n), f"{effects[n]:+.3f}"] for n in ranked
    ]
    assert {"dog", "a", "day"} <= set(page.xpath("//del/text()"))
    assert set(page.xpath("//ins/text()")) == {"cat", "the", "night"}


def test_three_systems_get_a_verdict_all_pairs_and_a_way_to_each_lines_explanation(cli, toy_model, tmp_path):
    reference = [f"The cat sees the red apple number {n}." for n in range(30)]
    sources = [f"Le chat voit la pomme rouge {n}." for n in range(30)]
    poor = [line.replace("red", "green") for line in reference]
    texts = {"poor": poor, "best": reference, "close": [*reference[:-1], poor[-1]]}
    paths = [write_lines(tmp_path / name, lines) for name, lines in texts.items()]
    docs = write_lines(tmp_path / "docs", [f"-doc {n // 2}" for n in range(30)])
    files = {"reference": write_lines(tmp_path / "ref", reference), "docs": docs}
    source = write_lines(tmp_path / "it's french", sources)
    cli("evaluate", *paths, **files, source=source, html=tmp_path / "page").ok()
    page = read_page(tmp_path / "page")
    assert page.xpath("string(//*[@class='conclusion'])") == (
        f"System 2, {paths[1]}, has the best BLEU, 100.00. The lead over system 1 is significant (p < 0.05). "
        "The lead over system 3 could be chance."
    )
    second, third = json.loads(cli("evaluate", *paths[1:], **files, json=True).ok().out)["systems"]
    assert rows(page, "//*[@id='pairs']")[1][2] == f"{third['bleu'] - second['bleu']:+.2f}p {third['p']:.3f}"

    row = page.xpath("//*[@id='lines-2']//tbody/tr")[3]
    line = sources[int(row[0].text) - 1]
    assert row.xpath("string(.//dd)") == line
    command = shlex.split(row.xpath("string(.//code)").replace("MODEL", str(toy_model)))
    shown = cli(*command[1:]).ok().out
    assert re.findall(r"source +(.*)", re.sub("[₀-₉]", "", shown)) == [line]
    cli("evaluate", *paths, **files, source=write_lines(tmp_path / "short", ["a"])).assert_refused("1 line")


def test_a_bilingual_test_set_gives_the_page_its_sources(cli, tmp_path):
    corpus = write_lines(tmp_path / "set.tsv", ["l'eau\tThe water is cold today."])
    outputs = [write_lines(tmp_path / word, [f"The water is {word} today."]) for word in ("hot", "cold")]
    cli("evaluate", *outputs, corpus=corpus, html=tmp_path / "page").ok()
    command = read_page(tmp_path / "page").xpath("string(//*[@class='command'])")
    assert shlex.split(command)[:5] == ["printf", "%s", "l'eau", "|", "topicbtg"]


def test_every_feature_has_plain_words_and_only_those_that_read_topics_are_marked(sample, sample_model):
    assert all(described(name) != name for system in SYSTEMS.values() for name in system.default_weights)
    for system in ("baseline", "topics"):
        translator, moved = topicbtg.Translator.load(sample_model, system=system), set()
        for line in lines_of(sample.test.source)[:20]:
            first, second = (
                translator.translate([line], topics=topics, details=True)[0]
                for topics in ([1, 0, 0, 0], [0, 0, 0, 1])
            )
            if first.details.trees == second.details.trees:
                moved |= {name for name, value in first.features.items() if value != second.features[name]}
        assert moved == {name for name in translator.weights if reads_topics(name, system)}


def test_one_system_without_documents_gets_a_page_and_no_input_is_overwritten(cli, tmp_path):
    text = write_lines(tmp_path / "text", ["One line of some words."])
    cli("evaluate", text, reference=text, html=tmp_path / "page").ok()
    assert "--docs" in read_page(tmp_path / "page").text_content()
    cli("evaluate", text, reference=text, html=text).assert_refused("overwrite")
    assert lines_of(text) == ["One line of some words."]


def test_the_plot_has_a_point_for_each_round_of_each_run(model_copy, sample, tmp_path):
    files = {"source": sample.dev.source, "references": sample.dev.target, "docs": sample.dev.docs}
    plot = tmp_path / "plot.svg"
    tuned = topicbtg.tune(model_copy, **files, system="baseline", runs=2, rounds=2, threads=1, plot=plot)
    drawing = etree.parse(plot).getroot()
    points = {point[0].text: float(point.get("cy")) for point in drawing.iter("{*}circle")}
    scores = {f"Run {run}, round 0: {tuned.start_bleu:.2f}": tuned.start_bleu for run in (1, 2)}
    scores |= {f"Run {t.run}, round {t.round}: {t.bleu:.2f}": t.bleu for t in tuned.history if t.run}
    assert points.keys() == scores.keys()
    assert points[max(scores, key=scores.get)] == min(points.values()) < max(points.values())
    assert f"Kept: {tuned.bleu:.2f}" in drawing.itertext()


def test_a_bad_plot_path_is_refused_before_tuning_and_a_flat_run_is_drawn(cli, old_model, toy, tmp_path):
    options = {"model": old_model, "source": toy["source"], "reference": toy["target"], "docs": toy["docs"]}
    cli("tune", **options, plot=tmp_path / "plot.png").assert_refused(".svg")
    cli("tune", **options, plot=tmp_path / "absent" / "plot.svg").assert_refused("cannot be written")
    assert not list(old_model.glob("weights/*"))
    cli("tune", **options, rounds=1, threads=1, plot=tmp_path / "plot.svg").ok()
    assert "Kept: 100.00" in etree.parse(tmp_path / "plot.svg").getroot().itertext()
