"""Word documents: what the translator is shown, and what comes back."""

import random
import shutil
import subprocess
from collections import Counter
from contextlib import suppress
from itertools import count
from zipfile import ZIP_BZIP2

import pytest
from lxml import etree

from support.formats import awkward_line, backwards, saved, shown, translated, unchanged, units
from support.word import NAMESPACES, field, paragraph, run, text_box, unzipped, word_file, zipped
from topicbtg import InputError
from topicbtg.data.formats.word import package
from topicbtg.data.markup.segment import Segment

BOLD, RAISED = "<w:b/>", '<w:vertAlign w:val="superscript"/>'
TAB = "<w:r><w:tab/></w:r>"
NOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'
DELETION = '<w:del w:id="8" w:author="a"><w:r><w:delText>vieux</w:delText></w:r></w:del>'


def link(content):
    return f'<w:hyperlink w:anchor="top">{content}</w:hyperlink>'


def bookmark(number):
    return f'<w:bookmarkStart w:id="{number}" w:name="b{number}"/>', f'<w:bookmarkEnd w:id="{number}"/>'


def body_of(content):
    return etree.fromstring(unzipped(content)["word/document.xml"])


def texts(root, path="//w:t"):
    return [each.text for each in root.xpath(path, namespaces=NAMESPACES)]


@pytest.fixture
def document(tmp_path):
    return lambda *content, **options: saved(tmp_path, "a.docx", word_file(paragraph(*content)), **options)


@pytest.fixture
def everywhere(tmp_path):
    """A file with a word in each place that can hold text."""
    row = f"<w:tr><w:tc>{paragraph(run('case'))}</w:tc></w:tr>"
    table = f'<w:tbl><w:tblGrid><w:gridCol w:w="3000"/></w:tblGrid>{row}</w:tbl>'
    margins = "".join(f'<w:{kind}Reference w:type="default" r:id="{kind}"/>' for kind in ("header", "footer"))
    first = paragraph(run("corps "), link(run("lien", BOLD)), NOTE, NOTE.replace("footnote", "endnote"))
    content = word_file(
        f"{first}{table}{paragraph(text_box(paragraph(run('cadre'))))}<w:sectPr>{margins}</w:sectPr>",
        header=paragraph(run("haut")),
        footer=paragraph(run("bas "), field("PAGE", run("1"))),
        **{
            f"{kind}s": f'<w:{kind} w:type="separator" w:id="0"><w:p/></w:{kind}>'
            f'<w:{kind} w:type="continuationSeparator" w:id="1"><w:p/></w:{kind}>'
            f'<w:{kind} w:id="2">{paragraph(f"<w:r><w:{kind}Ref/></w:r>", run(text))}</w:{kind}>'
            for kind, text in (("footnote", " note"), ("endnote", " fin"))
        },
        comments=f'<w:comment w:id="0" w:author="a">{paragraph(run("remarque"))}</w:comment>',
    )
    return saved(tmp_path, "a.docx", content)


def test_every_place_is_translated_as_one_document_and_other_parts_keep_their_bytes(everywhere):
    before, after = unzipped(everywhere.path.read_bytes()), unzipped(translated(everywhere))
    assert everywhere.skipped == {"in comments": 1}
    expected = ["corps lien", "case", "cadre", "note", "fin", "haut", "bas 1"]
    assert shown(everywhere) == [expected]
    assert [unit.source for unit in units(everywhere)] == expected
    assert list(before) == list(after)
    changed = {name: texts(etree.fromstring(after[name])) for name in before if before[name] != after[name]}
    assert changed == {
        "word/document.xml": ["CORPS ", "LIEN", "CASE", "CADRE", "CADRE"],
        "word/header.xml": ["HAUT"],
        "word/footer.xml": ["BAS ", "1"],
        "word/footnotes.xml": [" ", "NOTE"],
        "word/endnotes.xml": [" ", "FIN"],
    }


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_the_result_and_finds_every_translation(everywhere, tmp_path):
    (tmp_path / "b.docx").write_bytes(translated(everywhere))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "fodt", "b.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    text = "".join(etree.parse(tmp_path / "b.fodt").getroot().itertext())
    assert [
        word for word in ("CORPS LIEN", "CASE", "CADRE", "NOTE", "FIN", "HAUT", "BAS") if word not in text
    ] == []


def test_runs_that_word_split_for_no_reason_are_joined(document):
    file = document(
        run("fi", BOLD).replace("<w:r>", '<w:r w:rsidR="00A1">'),
        '<w:proofErr w:type="spellStart"/>',
        run("ch", '<w:rFonts w:hint="eastAsia"/><w:b w:val="true"/><w:bCs/>'),
        "<w:r><w:lastRenderedPageBreak/><w:softHyphen/></w:r>",
        run("ier", BOLD + '<w:noProof/><w:lang w:val="fr-CA"/>'),
    )
    seen = []
    translated(file, lambda segment: seen.append(segment) or segment)
    assert seen == [Segment("fichier")]
    assert texts(body_of(translated(file)), "//w:r[w:rPr[w:b][w:lang/@w:val='en']]/w:t") == ["FICHIER"]


@pytest.mark.parametrize(
    ("middle", "path"),
    [
        (run("très grand", BOLD), "//w:r[w:rPr/w:b]/w:t"),
        (link(run("très grand")), "//w:hyperlink//w:t"),
        (f'<w:ins w:id="1" w:author="a">{run("très grand")}</w:ins>', "//w:ins//w:t"),
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{run('très grand')}</w:sdtContent></w:sdt>", "//w:sdtContent//w:t"),
        (
            run("très grand").join(bookmark(1)),
            "//w:t[preceding::w:bookmarkStart and following::w:bookmarkEnd]",
        ),
        (field('HYPERLINK "a.html"', run("très grand")), "//w:t[count(preceding::w:fldChar) = 2]"),
    ],
)
def test_formatting_links_and_ranges_follow_their_words(document, middle, path):
    root = body_of(translated(document(run("un "), middle, run(" chat")), backwards))
    assert (texts(root), texts(root, path)) == ([" chat", "très grand", "un "], ["très grand"])


@pytest.mark.parametrize("anchor", ["".join(bookmark(0)), DELETION, field("XE a", "")])
def test_an_invisible_mark_does_not_cut_a_word(document, anchor):
    seen = []
    translated(
        document(run("le sys"), anchor, run("tème lent")), lambda segment: seen.append(segment) or segment
    )
    assert [piece for piece in seen[0].pieces() if isinstance(piece, str)] == ["le système", " lent"]


def test_a_word_that_the_translation_adds_is_not_emphasised(document):
    file = document(run("un "), run("très grand chat", BOLD))
    result = translated(file, lambda segment: Segment.of([*segment.pieces(), " here"]))
    assert texts(body_of(result), "//w:r[w:rPr/w:b]/w:t") == ["très grand chat"]


@pytest.mark.parametrize(
    ("content", "segments", "left"),
    [
        (
            [run("un"), TAB, run("deux"), "<w:r><w:br/></w:r>", run("trois    quatre")],
            "un|deux|trois|quatre",
            "",
        ),
        ([link(run("titre") + TAB + field("PAGEREF a", run("3")))], "titre", ""),
        ([run("un "), DELETION, run("chat"), NOTE, run(".")], "un chat.", "in tracked deletions"),
        ([run("le "), field("DATE", run("3 mai"))], "le 3 mai", "in fields that Word computes"),
        ([run("un"), "<w:r><w:noBreakHyphen/></w:r>", run("deux")], "un\u2011deux", ""),
        (
            [
                run("un "),
                f"<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr><w:sdtContent>{run('titre')}</w:sdtContent></w:sdt>",
            ],
            "un titre",
            "in content controls that are bound to data",
        ),
        ([run("un"), f"<w:unknown>{run('deux')}</w:unknown>"], "un", "in markup that is not understood"),
    ],
)
def test_what_the_translator_is_shown_and_what_is_counted(document, content, segments, left):
    file = document(*content)
    assert (shown(file), file.skipped) == ([segments.split("|")], {left: 1} if left else {})


def test_computed_fields_code_and_indices_are_not_translated(document):
    code = run("ls -l", '<w:rStyle w:val="HTMLCode"/>')
    file = document(
        run("le 1"), run("er", RAISED), field("DATE", run(" mai")), run(" x"), run("n", RAISED), code
    )
    root = body_of(translated(file))
    assert "".join(texts(root)) == "LE 1ER mai Xnls -l"
    assert texts(root, "//w:r[w:rPr/w:vertAlign]/w:t") == ["n"]


def test_a_translation_into_arabic_runs_from_right_to_left(document):
    properties = '<w:pPr><w:pStyle w:val="a"/><w:jc w:val="both"/></w:pPr>'
    file = document(properties, run("chat", BOLD), languages=("fr", "ar"))
    root = body_of(translated(file, lambda _: Segment("قطة")))
    names = [etree.QName(each).localname for each in root.iter()]
    assert names[3:] == ["pPr", "pStyle", "bidi", "jc", "r", "rPr", "b", "rtl", "lang", "t"]


def random_content(rng, numbers, depth=2):
    """Runs, containers, fields and text boxes, nested, with a bookmark that may overlap them."""
    parts = [run(awkward_line(rng) + " ", rng.choice(["", BOLD, "<w:i/>"])) for _ in range(3)]
    parts += rng.sample([TAB, NOTE, DELETION, field("PAGE", run("1")), run(" "), run("2", RAISED)], 2)
    if depth:
        wrappers = link, lambda inner: field("REF a", inner), lambda inner: text_box(paragraph(inner))
        parts.append(rng.choice(wrappers)(random_content(rng, numbers, depth - 1)))
    rng.shuffle(parts)
    start, end = bookmark(next(numbers))
    first, last = sorted(rng.choices(range(len(parts)), k=2))
    parts[first] = start + parts[first]
    is_overlapping = parts[last].endswith("</w:hyperlink>") and rng.random() < 0.5
    parts[last] = (
        parts[last].removesuffix("</w:hyperlink>") + end + "</w:hyperlink>"
        if is_overlapping
        else parts[last] + end
    )
    return "".join(parts)


def test_an_identity_translation_gives_the_file_back_and_any_other_keeps_all_markup(document):
    def markup(root):
        rewritten = "self::w:r or self::w:t or ancestor-or-self::w:rPr"
        found = root.xpath(f"//*[not({rewritten})]", namespaces=NAMESPACES)
        return Counter((each.tag, *each.items(), each.text) for each in found)

    rng = random.Random(4)
    for _ in range(60):
        file = document(random_content(rng, count()))
        assert translated(file, unchanged) == file.path.read_bytes()
        before, after = body_of(file.path.read_bytes()), body_of(translated(file, backwards))
        assert markup(before) == markup(after)
        assert sorted("".join(texts(before))) == sorted("".join(texts(after)))
        assert "".join(texts(body_of(translated(file)))) == "".join(texts(before)).upper()
        opened, depth = set(), 0
        for each in after.iter("{*}bookmarkStart", "{*}bookmarkEnd", "{*}fldChar"):
            value = each.values()[0]
            depth += (value == "begin") - (value == "end")
            assert depth >= (value == "separate")
            assert not each.tag.endswith("End") or value in opened
            opened.add(value)


def test_ranges_and_fields_may_nest_to_any_depth(document):
    content = run("un")
    for number in range(1500):
        content = field("REF a", content) if number < 700 else content.join(bookmark(number))
    assert texts(body_of(translated(document(content)))) == ["UN"]


PARTS = unzipped(word_file(paragraph(run("un"))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a ZIP archive"),
        (zipped(PARTS)[:-30], "not a ZIP archive"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "has a password"),
        (zipped({"a.txt": "a"}), "holds no Word document"),
        (zipped(PARTS, ZIP_BZIP2), "compressed in a way"),
        (zipped(PARTS | {"word/document.xml": "<workbook/>"}), "holds a <workbook>"),
        (zipped(PARTS | {"word/document.xml": "<a>\n&"}), "part word/document.xml, line 2"),
        (zipped(PARTS | {"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}), "entity 'b'"),
    ],
    ids=range(8),
)
def test_a_file_that_word_would_not_open_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        translated(saved(tmp_path, "a.docx", content))


@pytest.mark.parametrize("limit", ["LARGEST_UNPACKED", "LARGEST_XML"])
def test_a_file_that_unpacks_past_a_limit_is_refused(document, monkeypatch, limit):
    monkeypatch.setattr(package, limit, 10_000)
    assert shown(document(run("un"))) == [["un"]]
    with pytest.raises(InputError, match="unpacks to over 10,000 bytes"):
        translated(document(run("un " * 4000)))


def test_a_damaged_file_is_translated_or_refused(tmp_path):
    rng, usable = random.Random(6), 0
    whole = word_file(paragraph(random_content(rng, count())))
    tags = unzipped(whole)["word/document.xml"].split(b"<w:r>")
    for _ in range(150):
        at, first = rng.randrange(len(whole)), rng.randrange(1, len(tags))
        cut = b"<w:r>".join(tags[:first] + tags[first + rng.randint(1, 2) :])
        for content in (
            whole[:at] + rng.randbytes(1) + whole[at + 1 :],
            zipped(PARTS | {"word/document.xml": cut}),
        ):
            with suppress(InputError):
                body_of(translated(saved(tmp_path, "a.docx", content), backwards))
                usable += 1
    assert usable


def test_the_command_translates_a_word_file(cli, toy_model, document, tmp_path):
    file = document(run("Le "), run("ch", BOLD), run("at", BOLD), run(" voit la pomme."))
    cli("translate", file.path, model=toy_model, threads=1, output=tmp_path / "b.docx").ok()
    root = body_of((tmp_path / "b.docx").read_bytes())
    assert ("".join(texts(root)), texts(root, "//w:r[w:rPr/w:b]/w:t")) == ("The cat sees the apple.", ["cat"])
