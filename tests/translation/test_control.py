"""Glossaries, translation memories, word links and JSON output."""

import json

import pytest

import topicbtg
from support.commands import SAME_LINES, lines_of, resave
from support.corpora import write_lines
from support.segments import parse, show

LINE = "Le chat voit la pomme rouge."
TBX_2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd">
<martif type="TBX" xml:lang="en"><text><body><termEntry>
<langSet xml:lang="en-US">
  <tig><term>puss</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
  <ntig><termGrp><term>Felis &amp;
    co</term></termGrp></ntig></langSet>
<langSet xml:lang="de"><tig><term>Katze</term></tig></langSet>
<langSet xml:lang="fr-FR"><tig><term>minou</term></tig><tig><term>chat</term></tig></langSet>
</termEntry></body></text></martif>"""
TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" type="TBX-Basic"><text><body><conceptEntry>
<langSec xml:lang="fr"><termSec><term>chat</term></termSec></langSec>
<langSec xml:lang="en"><termSec><term>puss</term></termSec>
<termSec><term>Felis &amp; co</term><termNote type="usageStatus">preferred</termNote></termSec></langSec>
</conceptEntry></body></text></tbx>"""
TMX = f"""<tmx version="1.4"><header/><body><tu>
<tuv xml:lang="en"><seg>An APPLE, seen by the cat</seg></tuv><tuv xml:lang="fr"><seg>{LINE}</seg></tuv>
</tu></body></tmx>"""


@pytest.fixture
def translate(cli, toy_model):
    return lambda text=LINE, **options: cli("translate", stdin=text, **{"model": toy_model} | options)


@pytest.fixture
def table(tmp_path):
    return lambda *rows: write_lines(tmp_path / "table.tsv", map("\t".join, rows))


@pytest.mark.parametrize(
    ("terms", "line", "expected"),
    [
        ([("pomme", "iPhone 15")], LINE, "The cat sees the red iPhone 15."),
        ([("le chat", "e. e. cummings")], LINE, "e. e. cummings sees the red apple."),
        ([("pomme", "A"), ("pomme  rouge", "B"), ("la pomme", "C")], LINE, "The cat sees the B."),
        ([(LINE, "all | of <s> it")], LINE, "all | of <s> it"),
        ([("cha", "X"), ("CHAT", "Y")], LINE, "The cat sees the red apple."),
        ([("Chat", "X"), ("chat", "y")], "chat, Chat, CHAT, ｃｈａｔ", "y, X, y, y"),
        ([("chat", "X")], "chat http://chat.fr/chat `chat`", "X http://chat.fr/chat `chat`"),
        ([("chat", "猫 " * 300 + "!")], "chat", "猫 " * 300 + "!"),
    ],
)
def test_the_longest_term_is_the_output_with_its_case(translate, table, terms, line, expected):
    assert translate(line, glossary=table(*terms)).lines == [expected]


def test_a_term_is_found_across_the_segmenters_cuts(translate, table, sample_model):
    glossary = table(("生命", "Life Itself"), ("usb设备", "USB gadget"), ("件夹", "Clip"))
    lines = translate("研究生命\n打开 USB 设备\n文件夹", model=sample_model, glossary=glossary).lines
    assert [
        term in line for term, line in zip(["Life Itself", "USB gadget", "Clip"], lines, strict=True)
    ] == [True] * 3


def test_the_lm_scores_a_term_in_its_context(toy_model, table):
    (free,) = topicbtg.Translator.load(toy_model).translate([LINE])
    (forced,) = topicbtg.Translator.load(toy_model, glossary=table(("pomme rouge", "Red Apple"))).translate(
        [LINE]
    )
    assert forced.text == "The cat sees the Red Apple."
    assert forced.features["lm"] == pytest.approx(free.features["lm"], abs=1e-4)
    assert (forced.features["words"], forced.features["copied"]) == (free.features["words"], 0)


def test_terms_go_with_tags_and_never_touch_protected_text(toy_model, table):
    translator = topicbtg.Translator.load(toy_model, glossary=table(("chat", "Big Cat")))
    (translation,) = translator.translate([parse("Le <b>chat</b> voit ⟦chat⟧.")])
    assert show(translation._segment) == "The <b>Big Cat</b> sees ⟦chat⟧."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.txt", "chat\tFelis & co\n"),
        ("terms.csv", '"chat", Felis & co \n,\n'),
        ("terms.csv", "Our terms;;\nEnglish;French;Note\nFelis & co;chat;a pet, mostly\n"),
        ("terms.csv", "Source,Target\nchat,Felis & co\n"),
        ("terms.tbx", TBX_2),
        ("terms.xml", TBX_3),
    ],
)
def test_glossaries_as_users_keep_them(translate, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert translate("chat", glossary=tmp_path / name).lines == ["Felis & co"]


@pytest.mark.parametrize(
    "first", [("chien", "Hound"), ("document", "file"), ("en", "in"), ("anglais", "English")]
)
def test_a_glossary_without_a_header_keeps_its_first_term(translate, tmp_path, first):
    glossary = write_lines(tmp_path / "terms.csv", [",".join(first), "chat,Felis"])
    assert translate(f"{first[0]}\nchat", glossary=glossary).lines == [first[1], "Felis"]


@pytest.mark.parametrize("form", SAME_LINES)
def test_a_glossary_reads_the_same_however_it_was_saved(translate, table, tmp_path, form):
    glossary = resave(table(("chat", "X"), ("clé", "Y")), form, tmp_path)
    assert translate("chat\nclé", glossary=glossary).lines == ["X", "Y"]


def test_a_glossary_that_runs_the_other_way_gets_a_notice(translate, table):
    assert "from en to fr" in translate(glossary=table(("cat", "chat"), ("king", "roi"))).notices
    assert not translate(glossary=table(("chat", "cat"), ("inconnu", "unknown"))).notices


def test_missing_and_conflicting_translations_get_a_notice(translate, table):
    result = translate("chat", glossary=table(("chat", "X"), ("roi", ""), ("chat", "Y")))
    assert result.lines == ["Y"]
    assert ["'roi'" in result.notices, "'chat'" in result.notices] == [True, True]


@pytest.mark.parametrize(
    ("name", "content", "mention"),
    [
        ("terms.tsv", b"", "two columns"),
        ("terms.txt", b"chat cat\n", "two columns"),
        ("terms.xlsx", b"PK\3\4", "CSV"),
        ("terms.csv", "clé,key".encode("cp1252"), "--encoding"),
        ("terms.tbx", TBX_3.replace('"fr"', '"de"').encode(), "de, en"),
        ("terms.tbx", TBX_3[:-9].encode(), "line 5"),
    ],
)
def test_an_unusable_glossary_is_refused(translate, tmp_path, name, content, mention):
    (tmp_path / name).write_bytes(content)
    translate(glossary=tmp_path / name).assert_refused(tmp_path / name, mention)


def test_a_segment_in_the_memory_comes_back_as_it_is_stored(translate, table, tmp_path):
    memory = write_lines(tmp_path / "memory.tmx", [TMX])
    text = f"chat\n  {LINE.replace(' ', '  ')}\n\n{LINE.lower()}\n"
    stored = "An APPLE, seen by the cat"
    *lines, close_match = translate(text, memory=memory, nbest=2, nbest_output=tmp_path / "nbest").lines
    assert lines == ["cat", stored, ""]
    # A line in another case is decoded, with the stored one as a close match, and keeps its own case and full stop.
    assert close_match in ("the cat sees the red apple.", "an apple, seen by the cat.")
    assert [line.split(" ||| ")[1] for line in lines_of(tmp_path / "nbest") if line[0] == "1"] == [stored]
    assert translate(memory=[memory, table((LINE, "Newer"))]).lines == ["Newer"]
    translate(memory=tmp_path / "absent.tmx").assert_refused("absent.tmx")


def test_a_stored_translation_takes_the_segments_markup(toy_model, table):
    memory = table(("Le chat voit %1 et %10", "%10  and %1: seen by the cat!"), ("chat %s", "a cat"))
    found, lacking = topicbtg.Translator.load(toy_model, memory=memory).translate(
        [parse("Le <b>chat</b> voit ⟦%1⟧ et <i>⟦%10⟧</i>"), parse("chat ⟦%s⟧")]
    )
    assert show(found._segment) == "<i>⟦%10⟧</i>  and ⟦%1⟧: seen by the <b>cat</b>!"
    assert show(lacking._segment) == "cat ⟦%s⟧"  # a lower-case start stays so


def test_links_count_the_tokens_of_the_whole_line(translate, table, tmp_path):
    text = f"{LINE}\n\nLe chat aime. {LINE}\n"
    assert translate(text, alignments_output=tmp_path / "links").lines == translate(text).lines
    assert lines_of(tmp_path / "links") == [
        "0-0 1-1 2-2 3-3 4-5 5-4 6-6",
        "",
        "0-0 1-1 2-2 3-3 4-4 5-5 6-6 7-7 8-9 9-8 10-10",
    ]
    translate(
        "la pomme rouge", glossary=table(("pomme rouge", "Pink Lady")), alignments_output=tmp_path / "links"
    ).ok()
    assert lines_of(tmp_path / "links") == ["0-0 1-1 1-2 2-1 2-2"]


def test_links_refer_to_the_tokens_that_tokenize_prints(cli, translate, sample, sample_model, tmp_path):
    text = "\n".join([*lines_of(sample.test.source)[:20], "有3.5万个鹦鹉文件"])
    output = translate(text, model=sample_model, output_format="jsonl")
    records = list(map(json.loads, output.lines))
    sources = cli("tokenize", lang="zh", stdin=text).lines
    targets = cli("tokenize", lang="en", stdin="\n".join(record["text"] for record in records)).lines
    for record, source, target in zip(records, sources, targets, strict=True):
        assert (len(record["source_tokens"]), len(record["target_tokens"])) == (
            len(source.split()),
            len(target.split()),
        )
        pairs = {(record["source_tokens"][i], record["target_tokens"][j]) for i, j in record["links"]}
        assert pairs
    assert {("3.5", "35,000"), ("万个", "35,000")} <= pairs or {("3.5", "35,000"), ("万", "35,000")} <= pairs


def test_json_lines_hold_all_that_is_known_of_a_translation(translate, toy_model, table):
    lines = ["Le chat voit 12 Zèbres.\u2028", "roi"]
    result = translate("\n".join(lines), output_format="jsonl", memory=table(("roi", "King")))
    record, stored = map(json.loads, result.out.splitlines())
    expected = topicbtg.Translator.load(toy_model).translate(lines)[0]
    assert (record["text"], record["unknown"], record["from_memory"]) == (expected.text, ["Zèbres"], False)
    assert record["score"] == pytest.approx(expected.score, rel=1e-5)
    assert record["features"] == pytest.approx(expected.features, rel=1e-5)
    assert (len(record["topics"]), sum(record["topics"])) == (3, pytest.approx(1, abs=1e-4))
    assert (stored["text"], stored["links"], stored["from_memory"]) == ("King", [[0, 0]], True)


def test_bad_output_options_are_refused(translate, table):
    translate(output_format="xml").assert_refused("--output-format", "jsonl")
    terms = table(("chat", "X"))
    translate(glossary=terms, output=terms).assert_refused("overwrite", "--glossary")
    translate(memory=terms, alignments_output=terms).assert_refused("overwrite", "--memory")
