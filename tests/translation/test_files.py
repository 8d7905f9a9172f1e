"""The commands on files that are not plain text."""

import json
from html import escape
from itertools import groupby

import polib
import pytest

import topicbtg
from support.commands import contents, lines_of, started
from support.corpora import write_lines
from support.formats import saved

NO_FILES = {"source": None, "target": None, "docs": None}


@pytest.fixture(scope="module")
def rows(toy):
    return list(zip(*(lines_of(toy[role]) for role in ("source", "target", "docs")), strict=True))


@pytest.fixture
def translate(cli, toy_model):
    return lambda *arguments, **options: cli("translate", *arguments, model=toy_model, threads=1, **options)


def by_document(rows):
    return [(name, list(run)) for name, run in groupby(rows, lambda row: row[2])]


def segments(run, side):
    return "".join(f'<seg id="{n}">{escape(row[side])}</seg>\n' for n, row in enumerate(run, start=1))


def as_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in [("source", "target", "document"), *rows])


def as_tmx(rows):
    unit = '<tu><prop type="x-doc">{2}</prop><tuv lang="en"><seg>{1}</seg></tuv>'
    unit += '<tuv lang="fr"><seg>{0}</seg></tuv></tu>'
    return f"<tmx><body>{''.join(unit.format(*row) for row in rows)}</body></tmx>"


def as_wmt(rows):
    document = '<doc id="{}"><src lang="fr">{}</src><ref lang="en">{}</ref></doc>'
    documents = (document.format(name, segments(run, 0), segments(run, 1)) for name, run in by_document(rows))
    return f"<dataset>{''.join(documents)}</dataset>"


def as_sgml(rows, side):
    name = ("srcset", "refset")[side]
    documents = [f'<doc docid="{name}">{segments(run, side)}</doc>' for name, run in by_document(rows)]
    # Files pair by their ids, not by their order.
    return f"<{name}>{''.join(reversed(documents) if side else documents)}</{name}>"


def as_folder(rows, side, folder):
    for number, (_, run) in enumerate(by_document(rows)):
        saved(folder, f"part/{number}.{('fr', 'en')[side]}", "".join(row[side] + "\n" for row in run))
    saved(folder, ".DS_Store", b"\0\xff")
    return folder


@pytest.fixture
def given(rows, tmp_path):
    """The toy corpus in some form, as the options of `train`."""

    def file(name, content):
        return saved(tmp_path, name, content).path

    half = len(rows) // 2
    return {
        "two files": lambda: {
            "corpus": [file("a.tmx", as_tmx(rows[:half])), file("b.xml", as_wmt(rows[half:]))]
        },
        "named": lambda: {
            "corpus": file("a.txt", as_tsv(rows).encode("utf-16")),
            "format": "tsv",
            "encoding": "utf-16",
        },
        "sgml": lambda: {
            "source": file("s.sgm", as_sgml(rows, 0)),
            "target": file("t.sgm", as_sgml(rows, 1)),
        },
        "folders": lambda: {
            "source": as_folder(rows, 0, tmp_path / "fr"),
            "target": as_folder(rows, 1, tmp_path / "en"),
        },
    }


@pytest.mark.parametrize("form", ["two files", "named", "sgml", "folders"])
def test_any_format_trains_the_model_of_the_plain_files(train, given, toy_model, old_model, form):
    assert "Tokenising (unchanged)" in train(**NO_FILES | given[form]()).ok().err
    assert contents(old_model) == contents(toy_model)


def test_a_corpus_tunes_as_the_plain_files_do(cli, toy, rows, old_model, tmp_path):
    corpus = saved(tmp_path, "a.tsv", as_tsv([*rows, ("Le chat.", "", "x")])).path
    options = {"model": old_model, "system": "baseline", "rounds": 1, "nbest": 5, "threads": 1}
    result = cli("tune", corpus=corpus, **options)
    assert "Left out 1 segments" in result.notices
    assert (
        result.out
        == cli("tune", source=toy["source"], reference=toy["target"], docs=toy["docs"], **options).out
    )


def test_inputs_that_do_not_go_together_are_refused(train, cli, given, toy, toy_model, tmp_path):
    train(target=None).assert_refused("--source and --target", "--corpus")
    train(**NO_FILES, corpus=toy["source"]).assert_refused(toy["source"], "--format")
    train(source=None, target=None, **given["two files"]()).assert_refused("Leave out --docs")
    train(source=saved(tmp_path, "a.md", "x").path).assert_refused("only be translated", "--format text")
    cli("tune", model=toy_model).assert_refused("--corpus")
    folders = given["folders"]()
    write_lines(folders["target"] / "part" / "1.en", ["one line"])
    train(docs=None, **folders).assert_refused("lacks line 2 of part/1", "41 and 48")


@pytest.mark.parametrize("form", ["a.xml", "a.tsv", "a.sgm", "folder"])
def test_a_test_set_is_translated_and_scored_as_its_plain_text_is(cli, translate, toy, rows, tmp_path, form):
    if form == "folder":
        source, reference = as_folder(rows, 0, tmp_path / "fr"), as_folder(rows, 1, tmp_path / "en")
    elif form == "a.sgm":
        source, reference = (saved(tmp_path, f"{side}.sgm", as_sgml(rows, side)).path for side in (0, 1))
    else:
        source = reference = saved(tmp_path, form, (as_wmt if form == "a.xml" else as_tsv)(rows)).path
    output, plain = tmp_path / f"out-{form}", tmp_path / "plain"
    # `full` would recall its training text word for word.
    search = {"system": "topics", "beam": 1, "span_limit": 1}
    translate(source, output=output, **search).ok()
    translate(toy["source"], docs=toy["docs"], output=plain, **search).ok()
    report = json.loads(cli("evaluate", output, reference=reference, metric="bleu", json=True).ok().out)
    expected = cli("evaluate", plain, reference=toy["target"], docs=toy["docs"], metric="bleu", json=True)
    assert 0 < report["systems"][0]["bleu"] == json.loads(expected.out)["systems"][0]["bleu"] < 100
    assert (report["bootstrap"]["unit"], report["bootstrap"]["units"]) == ("document", 6)


def test_a_catalogue_is_scored_where_its_reference_is_finished(cli, translate, tmp_path):
    message = 'msgid "{}"\nmsgstr "{}"\n\n'
    sources = "Le chat voit la pomme rouge.", "Le chien."
    empty = "".join(message.format(text, "") for text in sources)
    output = saved(tmp_path, "out.po", translate(stdin=empty, format="po").ok().out).path
    first, _ = polib.pofile(output)
    assert first.fuzzy and "cat" in first.msgstr
    reference = saved(
        tmp_path, "ref.po", message.format(sources[1], "") + message.format(sources[0], first.msgstr)
    )
    report = json.loads(cli("evaluate", output, corpus=reference.path, json=True).ok().out)
    assert report["systems"][0]["bleu"] == pytest.approx(100)
    assert "Left out 1 segments that have no reference." in report["notices"]
    cli("evaluate", reference.path, reference=output).assert_refused("no finished translations")


def test_a_site_comes_back_as_the_same_tree(translate, tmp_path):
    site, output = tmp_path / "site", tmp_path / "out"
    kept = {"img/a.png": b"\x89PNG\0", "a.css": b"p { color: red }", "sitemap.xml": b"<urlset/>"}
    for name, content in {"sub/a.html": "<p>Le <b>chat</b> voit la pomme.</p>", **kept}.items():
        saved(site, name, content)
    assert "Copied 3 of 4 files" in translate(site, output=output).notices
    assert "<b>cat</b>" in (output / "sub" / "a.html").read_text()
    assert {name: (output / name).read_bytes() for name in kept} == kept


def test_a_tree_is_never_written_over_its_input_or_in_part(translate, tmp_path):
    site = tmp_path / "site"
    page = saved(site, "a.txt", "Le chat.\n").path
    translate(site).assert_refused("--output")
    translate(site, output=site).assert_refused("into the input")
    translate(site, output=site / "en").assert_refused("into the input")
    translate(site, output=tmp_path / "out", nbest=2, nbest_output=page).assert_refused("a file of the input")
    saved(site, "b.po", "oops")
    translate(site, output=tmp_path / "out").assert_refused("b.po, line 1")
    assert page.read_text() == "Le chat.\n"
    assert list(tmp_path.iterdir()) == [site]


def test_an_output_never_replaces_redirected_input(toy_model, tmp_path):
    path = write_lines(tmp_path / "in", ["Le chat."])
    redirected = f"import os; os.dup2(os.open({str(path)!r}, os.O_RDONLY), 0); import topicbtg.__main__"
    with started("translate", "--model", toy_model, "--output", path, python=("-c", redirected)) as process:
        assert b"would overwrite the input" in process.communicate()[1]
    assert lines_of(path) == ["Le chat."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", '<dataset><doc id="d"><ref lang="{}"><seg id="1">a</seg></ref></doc></dataset>'),
        ("a.sgm", '<refset trglang="{}"><doc docid="d"><seg id="1">a</seg></doc></refset>'),
        ("a.po", 'msgid ""\nmsgstr "Language: {}"\n\nmsgid "un"\nmsgstr "a"\n'),
        (
            "a.xlf",
            '<xliff><file target-language="{}"><trans-unit id="1"><source>un</source><target>a</target>'
            "</trans-unit></file></xliff>",
        ),
    ],
)
def test_scoring_against_another_language_gets_a_notice(tmp_path, name, content):
    def notices(*languages):
        reference, system = (saved(tmp_path, code + name, content.format(code)).path for code in languages)
        return " ".join(topicbtg.evaluate(system, reference, metrics=["bleu"], samples=1).notices)

    assert f"into de, but {tmp_path / ('en' + name)} into en" in notices("de", "en")
    assert "into" not in notices("en-GB", "en")


def test_published_test_sets_get_their_scores(cli, shared_data):
    folder = shared_data / "formats"
    nist = cli(
        "evaluate",
        folder / "nist-xml/zh2en.sys.xml",
        reference=folder / "nist-xml/zh2en.ref.xml",
        lowercase=True,
        json=True,
    )
    assert json.loads(nist.out)["systems"][0]["bleu"] == pytest.approx(48.99, abs=0.01)
    wmt = cli(
        "evaluate",
        folder / "wmt-xml/sample-hyp.xml",
        reference=folder / "wmt-xml/sample-src-multirefs.xml",
        json=True,
    )
    assert "nrefs:2" in json.loads(wmt.out)["signature"]


CATALOGUE = """msgid "Le chat voit la\\npomme rouge."
msgstr ""

msgctxt "menu"
msgid "Le chien."
msgstr ""

msgid "La pomme."
msgstr "The apple."
"""


def test_a_structured_file_ends_with_what_became_of_its_segments(translate, tmp_path):
    path = saved(tmp_path, "a.po", CATALOGUE).path
    memory = saved(
        tmp_path, "m.po", 'msgid "Le chat voit la\\npomme rouge."\nmsgstr "Puss\\nspots\\nan apple."\n'
    )
    result = translate(path, memory=memory.path).ok()
    assert polib.pofile(result.out)[0].msgstr == "Puss\nspots\nan apple."
    summary = result.err.splitlines()[-1]
    assert "1 translated, 1 from memory, 1 skipped (1 already translated), 0 flagged." in summary


def test_json_lines_give_a_record_for_each_segment_of_a_file_or_a_folder(translate, tmp_path):
    path = saved(tmp_path, "po/a.po", CATALOGUE).path
    of_file, of_folder = (
        list(map(json.loads, translate(each, output_format="jsonl").ok().out.splitlines()))
        for each in (path, path.parent)
    )
    assert [(each["source"], each["context"]) for each in of_file] == [
        ("Le chat voit la pomme rouge.", ""),
        ("Le chien.", "menu"),
    ]
    assert "cat" in of_file[0]["text"] and of_file[0]["links"]
    assert of_folder == [{"file": "a.po", **each} for each in of_file]


def test_locale_files_in_a_folder_are_copied_unless_they_are_named(translate, tmp_path):
    site, content = tmp_path / "site", '{"a": "Le chat."}'
    strings = '<resources><string name="a">Le chat.</string></resources>'
    files = {
        "package.json": content,
        "i18n/fr.json": content,
        "values/strings.xml": strings,
        "a.rst": "Le chat.",
    }
    for name, text in files.items():
        saved(site, name, text)

    def translated_names(output, *arguments):
        result = translate(site, *arguments, output=tmp_path / output).ok()
        written = (path for path in (tmp_path / output).rglob("*.*") if "cat" in path.read_text())
        return sorted(path.name for path in written), result.notices

    names, notices = translated_names("a")
    assert not names and "--include" in notices
    named = "--include", "i18n", "--include", "strings.xml", "--rename", "fr.json=en.json"
    assert translated_names("b", *named)[0] == ["en.json", "strings.xml"]
    assert translated_names("c", "--format", "json")[0] == ["fr.json", "package.json"]
    translate(site, include="*.yml", output=tmp_path / "d").assert_refused("matches no file")
    translate(site, include="*.rst", output=tmp_path / "d").assert_refused("sphinx")
    translate(site / "package.json", include="*.json").assert_refused("for a folder")


def test_a_folder_of_templates_can_become_catalogues(translate, tmp_path):
    folder = saved(tmp_path, "pot/a.pot", CATALOGUE).path.parent
    assert "--rename .pot=.po" in translate(folder, output=tmp_path / "a").notices
    translate(folder, output=tmp_path / "b", rename=".pot=.po").ok()
    assert (tmp_path / "b" / "a.po").read_text() == (tmp_path / "a" / "a.pot").read_text()
    translate(folder, output=tmp_path / "c", rename="a.pot=../a.po").assert_refused("--rename")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("a.properties", "prop2po"),
        ("a.TS", "lconvert"),
        ("a.strings", "xcodebuild"),
        ("a.pptx", "tikal"),
        ("a.ass", "ffmpeg"),
    ],
)
def test_a_well_known_format_is_refused_by_name_unless_it_is_called_text(translate, tmp_path, name, advice):
    path = saved(tmp_path, name, "Le chat.\n").path
    translate(path).assert_refused(name, advice, "--format text")
    assert "cat" in translate(path, format="text").ok().out
