"""TMX and TBX: what real memories hold, regional variants, and our own writer."""

import io
import random
from itertools import permutations

import pytest
from lxml import etree

from support.formats import awkward_line, pairs, saved
from support.tmx import tmx, variants
from topicbtg.data.formats import any_xml, input_file, tbx
from topicbtg.data.formats.tmx import write_tmx
from topicbtg.data.formats.xml_tree import parse


@pytest.mark.parametrize("chunk_bytes", [7, 1 << 16])
@pytest.mark.parametrize("illegal", ["&#x1E;", "&#30;", "&#0;", "&#xD83D;", "&#xFFFF;", "&#x110000;", "\x0b"])
def test_a_unit_with_an_illegal_character_is_skipped_and_counted(tmp_path, monkeypatch, illegal, chunk_bytes):
    monkeypatch.setattr(input_file, "CHUNK_BYTES", chunk_bytes)
    file = saved(tmp_path, "a.tmx", tmx(variants("&#xE9;"), variants(f"a{illegal}b"), variants("&#233;t")))
    assert pairs(file) == [("é", "one"), ("ét", "one")]
    assert file.skipped == {"with a character that XML forbids": 1}


def test_a_reference_in_cdata_is_text(tmp_path):
    assert pairs(saved(tmp_path, "a.tmx", tmx(variants("<![CDATA[&#x1E;]]>")))) == [("&#x1E;", "one")]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('<ph type="lb"/>', "one two"),
        (' <ph type="lb"/><ph type="lb"/>', "one two"),
        ('<ph type="x-tab">\\tab</ph>', "one two"),
        ("<ph>&lt;br/></ph>", "one two"),
        ("<ph>\\n</ph>", "one two"),
        ('<ph>&lt;mq:ch val="\n" /></ph>', "one two"),
        ("<ut>{\\line}</ut>", "one two"),
        ('<it pos="end">&lt;/li></it>', "one two"),
        ('<bpt i="1">&lt;b></bpt>', "onetwo"),
        ('<ph type="index">&lt;pre></ph>', "onetwo"),
    ],
)
def test_only_a_break_parts_words(tmp_path, code, text):
    assert pairs(saved(tmp_path, "a.tmx", tmx(variants(target=f"one{code}two")))) == [("un", text)]


def test_a_context_is_a_key_and_not_the_neighbouring_text(tmp_path):
    content = tmx(
        '<prop type="x-context">menu</prop>' + variants(),
        variants().replace("<seg>", '<prop type="x-context">file.open</prop><seg>', 1),
        '<prop type="x-Context">-12, 34</prop><prop type="x-context-pre">avant</prop>' + variants(),
    )
    units = any_xml.read(saved(tmp_path, "a.tmx", content))
    assert [unit.context for unit in units] == ["menu", "file.open", ""]


@pytest.mark.parametrize(
    ("wanted", "best", "others"),
    [
        ("en-US", "EN_us", ["en-GB", "en"]),
        ("en-US", "en", ["en-GB"]),
        ("en", "en", ["en-GB"]),
        ("pt_BR", "pt-BR", ["pt-PT"]),
        ("zh-Hans", "zh-CN", ["zh-TW", "zh"]),
        ("zh-TW", "zh-Hant", ["zh-CN", "zh"]),
        ("zh-TW", "zh-HK", ["zh-Hans"]),
        ("sr-Latn-RS", "sr-Latn", ["sr-Cyrl-RS"]),
    ],
)
def test_the_nearest_region_is_chosen_in_any_order(tmp_path, wanted, best, others):
    for codes in permutations(["fr", best, *others]):
        memory = tmx("".join(f'<tuv xml:lang="{code}"><seg>{code}</seg></tuv>' for code in codes))
        assert pairs(saved(tmp_path, "a.tmx", memory, ("fr", wanted))) == [("fr", best)]
        terms = "".join(
            f'<langSet xml:lang="{code}"><tig><term>{code}</term></tig></langSet>' for code in codes
        )
        file = saved(tmp_path, "a.tbx", f"<martif><termEntry>{terms}</termEntry></martif>", ("fr", wanted))
        assert tbx.entries(file, parse(file).root) == [("fr", best)]


def test_what_is_written_is_read_back_exactly(tmp_path):
    rng = random.Random(3)

    def text():
        odd = ["\n", "\r\n", "\r", "\t", " ", "\x1b", "\x0c", "\u2028", "\ufdd0", "&#x1E;", "<![CDATA["]
        return "".join(rng.sample([awkward_line(rng), *rng.choices(odd, k=3)], 4))

    rows = [(text(), text(), rng.choice(["", "menu", "1, 2", text()]), 86400.5) for _ in range(200)]
    stream = io.StringIO()
    write_tmx(stream, rows, "fr", "en_US")
    file = saved(tmp_path, "a.tmx", stream.getvalue())
    assert [(unit.source, unit.references[""], unit.context, 86400.5) for unit in any_xml.read(file)] == rows
    first = etree.parse(file.path).find("body/tu")
    assert [first.get("creationdate"), *first.xpath("tuv/@xml:lang")] == ["19700102T000000Z", "fr", "en-US"]
