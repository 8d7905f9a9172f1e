import random
from html import escape

import pytest
from lxml import etree

from support.formats import awkward_line, backwards, pairs, saved, shown, translated, unchanged, units
from support.tmx import tmx, variants
from topicbtg import InputError
from topicbtg.data.files.limits import DEEPEST_NESTING
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import read_pairs
from topicbtg.data.markup.segment import Segment

SGML = '<srcset setid="s" srclang="any">\n<DOC docid=d1>\n<hl><seg id=1>{}</seg></hl>\n</DOC>\n</srcset>\n'
NIST = '<mteval><srcset setid="s" srclang="fr"><doc docid="d1"><seg id="1">{}</seg></doc></srcset></mteval>'
WMT = '<dataset id="s">\n <doc id="d1">\n  <src lang="fr"><p><seg id="1">{}</seg></p></src>\n </doc>\n</dataset>'
XLIFF_1 = """<?xml version='1.0'?>
<xliff version='1.2' xmlns="urn:oasis:names:tc:xliff:document:1.2"><!-- kept -->
<file source-language="fr-FR" target-language="en"><body>{}</body></file></xliff>"""
XLIFF_2 = '<xliff version="2.0" srcLang="fr"><file id="f"><unit id="u">{}</unit></file></xliff>'
REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


@pytest.mark.parametrize(
    "content",
    [
        tmx(variants("été &amp; &lt;", "summer")),
        tmx(variants("<bpt i='1'>&lt;b></bpt>été<ept i='1'>&lt;/b></ept>\n  &amp; <hi>&lt;</hi>", "summer")),
        tmx(
            '<TUV LANG="EN_us"><SEG>summer</SEG></TUV><tuv language="fra"><seg><![CDATA[été & <]]></seg></tuv>'
        ),
        *(
            tmx(
                variants("été &amp; &lt;", "summer"), declaration=f'<?xml version="1.0" encoding="{name}"?>'
            ).encode(name)
            for name in ("utf-16", "gb18030", "latin-1", "utf8")
        ),
        "\ufeff" + tmx(variants("été &amp; &lt;", "summer"), declaration='<!DOCTYPE tmx SYSTEM "tmx14.dtd">'),
    ],
)
def test_tmx_is_read_as_meant(tmp_path, content):
    assert pairs(saved(tmp_path, "a.tmx", content)) == [("été & <", "summer")]


def test_tmx_prefers_the_exact_language_and_names_those_it_has(tmp_path):
    content = tmx("".join(f'<tuv lang="{code}"><seg>{code}</seg></tuv>' for code in ("zh-TW", "zh-CN", "en")))
    assert pairs(saved(tmp_path, "a.tmx", content, ("zh_CN", "en"))) == [("zh-CN", "en")]
    with pytest.raises(InputError, match=r"no unit has both fr and en.* en, zh-CN, zh-TW"):
        pairs(saved(tmp_path, "a.tmx", content))


def test_tmx_documents_come_from_properties(tmp_path):
    content = tmx(*(f'<prop type="x-Document">{name}</prop>{variants()}' for name in "aab"))
    assert list(map(len, read_pairs(saved(tmp_path, "a.tmx", content).path, "fr", "en"))) == [2, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (tmx(variants("&a;"), declaration='<!DOCTYPE tmx [<!ENTITY a "aa">]>'), "line 1: the entity 'a'"),
        (tmx(variants("&a;"), declaration='<!DOCTYPE tmx [<!ENTITY a SYSTEM "own.txt">]>'), "entity 'a'"),
        (tmx(variants("&a;"), declaration='<!DOCTYPE tmx SYSTEM "own.dtd">'), "entity 'a'"),
        (tmx(variants("<hi>" * DEEPEST_NESTING)), "nested over 200"),
        (tmx("\n" + variants("a & b")), "line 2: this is not well-formed XML"),
        (tmx(variants("été")).encode("cp1252"), "line 1: this is not utf-8"),
        ('<?xml version="1.0" encoding="klingon"?><tmx/>', "'klingon', is unknown"),
        ("<svg/>", "<svg> is not TMX"),
        ("", "not well-formed"),
    ],
)
def test_bad_xml_is_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.txt").write_text("text")
    (tmp_path / "own.dtd").write_text('<!ENTITY a "text">')
    with pytest.raises(InputError, match=message):
        units(saved(tmp_path, "a.xml", content))


def test_sgml_takes_bare_signs_for_text_and_becomes_a_submission(tmp_path):
    file = saved(tmp_path, "a.sgm", SGML.format(" S & P <unk>\n&lt; 5&copy "))
    assert pairs(file) == [("S & P <unk> < 5&copy",)]
    assert translated(file) == (
        '<tstset setid="s" srclang="any" trglang="en" sysid="topicbtg">\n<DOC docid=d1 sysid="topicbtg">\n'
        "<hl><seg id=1>S &amp; P &lt;UNK&gt; &lt; 5&amp;COPY</seg></hl>\n</DOC>\n</tstset>\n"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SGML.replace("</seg>", ""), "line 4: </doc> is out of place"),
        (SGML[:60], "never closed"),
        (SGML.format("a</seg><seg id=1>b"), "line 3: document 'd1' has two segments '1'"),
        ("text", "--format text"),
    ],
)
def test_bad_sgml_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        units(saved(tmp_path, "a.sgm", content))


def test_a_wmt_submission_has_one_hypothesis_beside_each_source(tmp_path):
    old = WMT.format("oui").replace(
        "</src>", '</src>\n  <hyp system="old" lang="en"><seg id="1">x</seg></hyp>'
    )
    assert translated(saved(tmp_path, "a.xml", old)) == WMT.format("oui").replace(
        "</src>", '</src>\n  <hyp system="topicbtg" lang="en"><p><seg id="1">OUI</seg></p></hyp>'
    )


def test_wmt_gives_the_wanted_pair_of_languages(tmp_path):
    references = "".join(f'<ref lang="{code}"><seg id="1">{code}</seg></ref>' for code in ("de", "en", "en"))
    content = WMT.format("oui").replace("</src>", "</src>" + references)
    assert pairs(saved(tmp_path, "a.xml", content)) == [("oui", "en", "en")]
    assert pairs(saved(tmp_path, "a.xml", content, ("de", "fr"))) == [("de", "oui")]
    for languages, message in {
        ("", ""): "--target-lang",
        ("zh", "en"): "sources in fr",
        ("", "fr"): "no document",
    }.items():
        with pytest.raises(InputError, match=message):
            units(saved(tmp_path, "a.xml", content, languages))


def test_xliff_1_fills_the_empty_targets_and_changes_nothing_else(tmp_path):
    kept = (
        "<trans-unit id='1'><source>un</source><target state='final' >one &quot;</target></trans-unit>\r\n"
        '<group translate="no"><trans-unit id="2"><source>deux</source></trans-unit></group>'
    )
    inline = 'le <g id="1">chat</g> <x id="2"/> de %s &amp; <bpt id="3">[</bpt>lui<ept id="3">]</ept>'
    filled = 'LE <g id="1">CHAT</g> <x id="2"/> DE %s &amp; <bpt id="3">[</bpt>LUI<ept id="3">]</ept>'
    rest = (
        '<trans-unit id="3">\n  <source>{}</source>{}\n<note>n</note></trans-unit>'
        '<trans-unit id="4"><source>trois</source>{}</trans-unit>'
    )
    file = saved(tmp_path, "a.xlf", XLIFF_1.format(kept + rest.format(inline, "", '<target state="new"/>')))
    targets = f"\n  <target {REVIEW}>{filled}</target>", f"<target {REVIEW}>TROIS</target>"
    assert translated(file) == XLIFF_1.format(kept + rest.format(inline, *targets))
    again = saved(tmp_path, "b.xlf", translated(file, backwards))
    etree.parse(again.path)
    assert translated(again).encode() == again.path.read_bytes()
    assert read_pairs(again.path, "en", "fr") == [[('one "', "un")]]


def test_xliff_1_keeps_a_units_sentences_apart(tmp_path):
    sentences = '<mrk mtype="seg" mid="1">un</mrk> <mrk mtype="seg" mid="2">deux</mrk>'
    unit = f'<trans-unit id="1"><source>un deux</source><seg-source>{sentences}</seg-source></trans-unit>'
    file = saved(tmp_path, "a.xlf", XLIFF_1.format(unit))
    assert shown(file) == [["un", "deux"]]
    assert f"</seg-source><target {REVIEW}>{sentences}</target>" in translated(file, backwards)


def test_xliff_2_is_marked_for_review_and_gets_its_target_language(tmp_path):
    source = '<source>le <pc id="1">chat</pc><ph id="2"/></source>'
    result = translated(
        saved(tmp_path, "a.xliff", XLIFF_2.format(f'<segment state="initial">{source}</segment>'))
    )
    assert result == XLIFF_2.replace('"fr"', '"fr" trgLang="en"').format(
        f'<segment state="translated" subState="topicbtg:needs-review">{source}'
        '<target>LE <pc id="1">CHAT</pc><ph id="2"/></target></segment>'
    )


def test_a_file_for_other_languages_is_refused(tmp_path):
    with pytest.raises(InputError, match="goes from fr-FR to en, not from zh to en"):
        translated(saved(tmp_path, "a.xlf", XLIFF_1.format(""), ("zh", "en")))


def test_characters_that_xml_cannot_hold_become_spaces(tmp_path):
    result = translated(saved(tmp_path, "a.xml", NIST.format("a")), lambda _: Segment("a\x1b<b>"))
    assert etree.fromstring(result).findtext(".//seg") == "a <b>"


@pytest.mark.parametrize(
    ("name", "skeleton"),
    [
        ("a.sgm", SGML),
        ("a.xml", NIST),
        ("a.xml", WMT),
        ("a.xlf", XLIFF_1.format('<trans-unit id="1"><source>{}</source></trans-unit>')),
        ("a.xlf", XLIFF_2.format("<segment><source>{}</source></segment>")),
    ],
)
def test_read_write_read(tmp_path, name, skeleton):
    rng = random.Random(2)
    for line in (awkward_line(rng) for _ in range(40)):
        file = saved(tmp_path, name, skeleton.format(escape(line)))
        (before,) = units(file)
        (after,) = units(saved(tmp_path, name, translated(file, unchanged)))
        assert (before.source, *after.outputs.values(), after.key) == (line, line, before.key)
        assert pairs(saved(tmp_path, "a.tmx", tmx(variants(escape(line), escape(line))))) == [(line, line)]


def test_published_files(shared_data):
    folder = shared_data / "formats"
    memory = read_pairs(folder / "tmx" / "tico19.en-zh.tmx", "zh", "en")
    assert (len(memory), sum(map(len, memory))) == (31, 3071)
    assert len(read_pairs(folder / "wmt-xml" / "sample-src-multirefs.xml", "en", "ha")) == 3 * 2
    source = InputFile(folder / "wmt-sgml" / "moses-test-src.fr.sgm")
    assert any("Standard & Poor's" in unit.source for unit in units(source))
