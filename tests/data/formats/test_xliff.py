"""XLIFF as translation tools and build tools write it."""

import os
import random
from dataclasses import replace
from html import escape

import pytest
from lxml import etree

from support.formats import awkward_line, backwards, saved, shouted, shown, translated, unchanged, units
from topicbtg import InputError
from topicbtg.data.markup.review import MEMORY, Review, TranslationWarning

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
DOUBTFUL = Review(0.25, (TranslationWarning("unknown", ("<x>",)),))
MATCHED = Review(0.9, origin=MEMORY, match=0.875)


def version_1(body, original="a.docx", header="", target="en"):
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff" '
        'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:m="http://www.memsource.com/mxlf/2.0">'
        f'<file original="{original}" datatype="plaintext" source-language="fr" target-language="{target}">'
        f"{header}<body>{body}</body></file></xliff>"
    )


def version_2(body, unit="", target="en"):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="fr" trgLang="{target}">'
        f'<file id="f"><unit id="u1"{unit}>{body}</unit></file></xliff>'
    )


def unit(source, target="", attributes="", name="1"):
    return f'<trans-unit id="{name}" {attributes}><source>{source}</source>{target}</trans-unit>'


def segment(source):
    return f"<segment><source>{source}</source></segment>"


def markers(texts):
    written = (f'<mrk mtype="seg" mid="{number}">{text}</mrk>' for number, text in enumerate(texts, start=1))
    return f'<g id="0">{" ".join(written)}</g>'


def trados(*rows):
    """A unit of segments, each a source, a target and the attributes of its <sdl:seg>."""
    sources, targets, states = zip(*rows, strict=True)
    definitions = "".join(f'<sdl:seg id="{number}" {each}/>' for number, each in enumerate(states, start=1))
    rest = f"<seg-source>{markers(sources)}</seg-source><target>{markers(targets)}</target>"
    return unit(" ".join(sources), f"{rest}<sdl:seg-defs>{definitions}</sdl:seg-defs>")


def memoq(status, target, attributes=""):
    return unit("un", f"<target>{target}</target>", f'mq:status="{status}" {attributes}')


def phrase(target, confirmed="0", locked="false", origin="null"):
    attributes = f'm:confirmed="{confirmed}" m:locked="{locked}" m:trans-origin="{origin}"'
    return unit("un", f"<target>{target}</target>", attributes)


def found(xml, name):
    return list(etree.fromstring(xml.encode()).iter(f"{{*}}{name}"))


def inner(element):
    written = etree.tostring(element, encoding="unicode", with_tail=False)
    return written[written.index(">") + 1 : written.rindex("<")] if len(element) or element.text else ""


def targets(xml):
    return list(map(inner, found(xml, "target")))


def reviewed(review):
    return lambda segment: replace(shouted(segment), review=review)


FILLED = None
COPY = "with a copy of the source that is not marked as new"
EDITED = "with a tracked change or a comment in the target"
TRADOS_CHANGE = '<mrk mtype="x-sdl-deleted">an</mrk><mrk mtype="x-sdl-added">one</mrk>'
MEMOQ_CHANGE = '<mrk mtype="x-mq-tc" mq:tctype="del">an</mrk><mrk mtype="x-mq-tc" mq:tctype="ins">one</mrk>'


@pytest.mark.parametrize(
    ("body", "reason", "is_learnt"),
    [
        (unit("un"), FILLED, False),
        (unit("un", '<target state="new">un</target>'), FILLED, False),
        (unit("un", '<target state="needs-translation"> un </target>'), FILLED, False),
        (unit('un<x id="1"/>', '<target><x id="1"/></target>'), FILLED, False),
        (unit("un", '<target state="new">one</target>'), "already drafted", False),
        (unit("un", '<target state="needs-review-l10n">un</target>'), "already drafted", False),
        (unit("un", "<target>one</target>"), "already translated", True),
        (unit("un", '<target state="new">one</target>', 'approved="yes"'), "already translated", True),
        (unit("un", '<target state="final"/>'), "confirmed with an empty target", False),
        (unit("un", "", 'translate="no"'), 'marked translate="no"', False),
        (unit("one", "<target>one</target>"), COPY, True),
        (trados(("un", "", "")), FILLED, False),
        (trados(("un", "un", 'conf="Draft" origin="source"')), FILLED, False),
        (trados(("un", "", 'locked="true"')), "locked", False),
        (trados(("un", "un", 'locked="true" conf="Translated"')), "locked", False),
        (trados(("un", "one", 'locked="true" conf="ApprovedSignOff"')), "locked", True),
        (trados(("un", "one", "")), "already drafted", False),
        (trados(("un", "one", 'conf="Draft"')), "already drafted", False),
        (trados(("un", "one", 'conf="RejectedTranslation"')), "already drafted", False),
        (trados(("un", "one", 'conf="RejectedSignOff"')), "already drafted", False),
        (trados(("un", TRADOS_CHANGE, 'conf="ApprovedTranslation"')), "already translated", True),
        (trados(("un", '<mrk mtype="x-sdl-deleted">an</mrk>', 'conf="Draft"')), EDITED, False),
        (trados(("un", '<mrk mtype="x-sdl-comment" sdl:cid="c">un</mrk>', "")), EDITED, False),
        (memoq("NotStarted", ""), FILLED, False),
        (memoq("NotStarted", "", 'mq:locked="locked"'), "locked", False),
        (memoq("PartiallyEdited", "one"), "already drafted", False),
        (memoq("Rejected", "one"), "already drafted", False),
        (memoq("ManuallyConfirmed", MEMOQ_CHANGE), "already translated", True),
        (memoq("Proofread", ""), "confirmed with an empty target", False),
        (phrase(""), FILLED, False),
        (phrase("", locked="true"), "locked", False),
        (phrase("one", origin="tm"), "already drafted", False),
        (phrase("{1&gt;one&lt;1}", confirmed="2"), "already translated", True),
    ],
)
def test_each_state_decides_what_is_filled_and_what_is_learnt(tmp_path, body, reason, is_learnt):
    file = saved(tmp_path, "a.xlf", version_1(body))
    result = translated(file)
    assert file.skipped == ({reason: 1} if reason else {})
    assert ("UN" in result, result == version_1(body)) == (not reason, bool(reason))
    assert [text for each in units(file) for text in each.references.values()] == ["one"] * is_learnt


def test_a_trados_unit_is_filled_and_read_segment_by_segment(tmp_path):
    rows = [("un", "one", 'conf="Translated"'), ("deux", "", 'percent="70"'), ("trois", "", 'locked="true"')]
    result = translated(saved(tmp_path, "a.sdlxliff", version_1(trados(*rows))))
    rows[1] = "deux", "DEUX", 'conf="Draft" origin="mt" origin-system="topicbtg"'
    assert result == version_1(trados(*rows)).replace("<target>", f"<target {REVIEW}>")
    again = units(saved(tmp_path, "b.sdlxliff", result))
    assert [(each.source, each.references, each.outputs) for each in again] == [
        ("un", {"": "one"}, {}),
        ("deux", {}, {"": "DEUX"}),
        ("trois", {}, {}),
    ]


@pytest.mark.parametrize(
    "target", ["", "<target/>", '<target state="new">un deux</target>', f"<target>{markers([''])}</target>"]
)
def test_a_target_takes_the_shape_of_its_segmented_source(tmp_path, target):
    body = unit("un deux", f"<seg-source>{markers(['un', 'deux'])}</seg-source>{target}")
    assert targets(translated(saved(tmp_path, "a.xlf", version_1(body)))) == [markers(["UN", "DEUX"])]


def test_the_half_of_a_split_segment_finds_its_state(tmp_path):
    body = (
        trados(("un", "", 'locked="true"'))
        .replace('mid="1"', 'mid="1_x0020_a"')
        .replace('seg id="1"', 'seg id="1 a"')
    )
    file = saved(tmp_path, "a.sdlxliff", version_1(body))
    assert (shown(file), file.skipped) == ([], {"locked": 1})


def test_tracked_changes_in_a_source_are_accepted(tmp_path):
    assert shown(saved(tmp_path, "a.xlf", version_1(trados((f"is {TRADOS_CHANGE}", "", ""))))) == [["is one"]]


def test_a_target_gets_its_own_copy_of_locked_content(tmp_path):
    locked = unit("ACME", "", 'translate="no"', "lockTU_a")
    body = locked + trados(('un <x id="locked1" xid="lockTU_a"/>', "", ""))
    result = translated(saved(tmp_path, "a.sdlxliff", version_1(body)))
    first, copy, _ = found(result, "trans-unit")
    assert found(result, "x")[-1].get("xid") == copy.get("id") != first.get("id")
    assert inner(copy) == inner(first)


@pytest.mark.parametrize(
    ("body", "review", "attributes"),
    [
        (trados(("un", "", "")), MATCHED, 'conf="Draft" origin="tm" origin-system="topicbtg" percent="87"'),
        (memoq("NotStarted", ""), MATCHED, 'mq:status="PreTranslated" mq:percent="87">'),
        (memoq("NotStarted", "", 'mq:percent="50"'), DOUBTFUL, 'id="1" mq:status="MachineTranslated">'),
        (phrase(""), MATCHED, 'm:confirmed="0" m:trans-origin="tm" m:score="0.87"'),
        (phrase(""), DOUBTFUL, 'm:confirmed="0" m:trans-origin="mt" m:score="0.0"'),
        (unit("un"), MATCHED, 'state-qualifier="fuzzy-match"'),
        (unit("un"), replace(MATCHED, match=1.0), 'state-qualifier="exact-match"'),
    ],
)
def test_origin_and_match_are_set_in_the_tools_own_attributes(tmp_path, body, review, attributes):
    result = translated(saved(tmp_path, "a.xlf", version_1(body)), reviewed(review))
    assert attributes in result
    assert [note.text for note in found(result, "note")] == review.notes()
    assert not units(saved(tmp_path, "b.xlf", result))[0].references


@pytest.mark.parametrize(
    "content",
    [
        version_1(unit("un", "<note>theirs</note><note>topicbtg: old</note>")),
        version_2("<notes><note>topicbtg: old</note><note>theirs</note></notes>" + segment("un")),
    ],
)
def test_our_notes_replace_our_older_ones(tmp_path, content):
    result = translated(saved(tmp_path, "a.xlf", content), reviewed(DOUBTFUL))
    assert [note.text for note in found(result, "note")] == ["theirs", *DOUBTFUL.notes()]


def test_a_note_names_its_segment(tmp_path):
    result = translated(saved(tmp_path, "a.xlf", version_2(segment("un") * 2)), reviewed(Review(0.5)))
    notes = [note.text for note in found(result, "unit")[0][0]]
    assert notes == [f"topicbtg: confidence 0.50 (segment {number})" for number in (1, 2)]


@pytest.mark.parametrize(
    ("body", "attributes", "expected"),
    [
        (
            segment('a <sm id="m" translate="no"/>b c<em startRef="m"/> d'),
            "",
            ['A <sm id="m" translate="no"/>b c<em startRef="m"/> D'],
        ),
        (
            segment('a <sm id="m" translate="no"/>b') + segment("c") + segment('d<em startRef="m"/> e'),
            "",
            ['A <sm id="m" translate="no"/>b', "c", 'd<em startRef="m"/> E'],
        ),
        (
            segment('a <mrk id="m" translate="no">b <mrk id="n" translate="yes">c</mrk> d</mrk>'),
            "",
            ['A <mrk id="m" translate="no">b <mrk id="n" translate="yes">C</mrk> d</mrk>'],
        ),
        (
            segment('a <mrk id="m" translate="yes">b</mrk>') + segment("c"),
            ' translate="no"',
            ['a <mrk id="m" translate="yes">B</mrk>'],
        ),
    ],
)
def test_the_innermost_translate_annotation_decides(tmp_path, body, attributes, expected):
    assert targets(translated(saved(tmp_path, "a.xlf", version_2(body, attributes)))) == expected


@pytest.mark.parametrize(
    ("first", "second", "order"),
    [
        ("", "", "21"),
        ('canReorder="firstNo"', 'canReorder="no"', "12"),
        ('disp="%s"', 'disp="%d"', "12"),
        ('disp="%1$s"', 'disp="%2$d"', "21"),
    ],
)
def test_codes_move_only_if_they_may(tmp_path, first, second, order):
    content = version_2(segment(f'un <ph id="1" {first}/> deux <ph id="2" {second}/> trois'))
    (target,) = found(translated(saved(tmp_path, "a.xlf", content), backwards), "target")
    assert "".join(code.get("id") for code in target) == order


def test_angulars_halves_of_an_element_stay_a_pair(tmp_path):
    link = '<x id="START_LINK_1" ctype="x-a"/>deux<x id="CLOSE_LINK" ctype="x-a"/>'
    content = version_1(unit(f'un{link}trois<x id="LINE_BREAK" ctype="lb"/>quatre'), "ng2.template")
    file = saved(tmp_path, "a.xlf", content)
    assert targets(translated(file, backwards)) == [f'trois{link}un<x id="LINE_BREAK" ctype="lb"/>quatre']
    assert units(file)[0].source.endswith("trois quatre")


def test_trados_names_its_line_breaks_in_the_header(tmp_path):
    header = '<header><tag-defs><tag id="7"><ph name="br">&lt;br soft=""></ph></tag></tag-defs></header>'
    file = saved(tmp_path, "a.sdlxliff", version_1(trados(('un<x id="7"/>deux', "", "")), header=header))
    assert (shown(file), units(file)[0].source) == ([["un", "deux"]], "un deux")


def test_a_plural_gets_the_targets_branches_and_each_code_an_id_of_its_own(tmp_path):
    source = '{VAR_PLURAL, plural, =0 {rien} other {<ph id="0" equiv="INTERPOLATION"/> chats}}'
    file = saved(tmp_path, "a.xlf", version_2(segment(source), target="ru"), ("fr", "ru"))
    (target,) = found(translated(file), "target")
    assert "".join(target.itertext()).startswith("{VAR_PLURAL, plural, =0 {RIEN} one { CHATS} few {")
    assert len({code.get("id") for code in target}) == len(target) == 4


def test_a_broken_plural_is_left_empty_and_counted(tmp_path):
    file = saved(tmp_path, "a.xlf", version_1(unit("{n, plural, one {un chat} other {des chats}")))
    assert (targets(translated(file)), sum(file.skipped.values())) == ([], 1)


@pytest.mark.parametrize(
    ("content", "context", "is_message"),
    [
        (version_1(unit("un", name="menu.open"), "fr.lproj/Localizable.strings"), "menu.open", True),
        (version_1(unit("un", "", 'resname="menu.open"'), "messages"), "menu.open", True),
        (version_1(unit("un", name="57e605bfa130afb4de4ee40e"), "ng2.template"), "", True),
        (
            version_1(unit("un", '<note from="meaning">verb</note>', name="4815162342"), "ng2.template"),
            "verb",
            True,
        ),
        (version_2(segment("un"), ' name="menu.open"'), "menu.open", True),
        (version_1(unit("un", name="intro"), "manual.docx"), "", False),
    ],
)
def test_a_programs_strings_carry_their_keys(tmp_path, content, context, is_message):
    file, seen = saved(tmp_path, "a.xlf", content), []
    translated(file, lambda segment: seen.append(segment) or segment)
    assert [(each.context, each.is_message) for each in seen] == [(context, is_message)]
    assert units(file)[0].context == context


def test_files_for_other_languages_are_counted_unless_there_is_no_other(tmp_path):
    german = '<file source-language="fr" target-language="de"><body>' + unit("un") + "</body></file>"
    content = version_1(unit("deux")).replace("<file", german + "<file")
    file = saved(tmp_path, "a.xlf", content)
    assert (targets(translated(file)), file.skipped) == (["DEUX"], {"in a <file> for other languages": 1})
    with pytest.raises(InputError, match="goes from fr to de, not from fr to ja"):
        translated(saved(tmp_path, "a.xlf", content, ("fr", "ja")))


def test_a_missing_target_language_is_declared(tmp_path):
    content = version_1(unit("un")).replace(' target-language="en"', "")
    assert 'target-language="pt-BR"' in translated(saved(tmp_path, "a.xlf", content, ("fr", "pt_BR")))


CODES = {
    1: [
        ('<g id="{0}">', "</g>"),
        ('<bpt id="{0}">&lt;b&gt;</bpt>', '<ept id="{0}">&lt;/b&gt;</ept>'),
        ('<bx id="{0}"/>', '<ex id="{0}"/>'),
        ('<mrk mtype="protected">', "</mrk>"),
        ('<x id="{0}"/>', '<x id="b{0}" ctype="lb"/>'),
    ],
    2: [
        ('<pc id="{0}">', "</pc>"),
        ('<sc id="{0}"/>', '<ec startRef="{0}"/>'),
        ('<sm id="{0}" translate="no"/>', '<em startRef="{0}"/>'),
        ('<mrk id="{0}" translate="yes">', "</mrk>"),
        ('<ph id="{0}"/>', '<ph id="b{0}"/>'),
    ],
}


def random_file(rng, version):
    """Returns a file of three segments with nested codes, and their content."""
    numbers = iter(range(1, 1000))

    def content(depth):
        text = escape(awkward_line(rng), quote=False)
        if not depth or rng.random() < 0.2:
            return text
        number = next(numbers)
        opening, closing = (tag.format(number) for tag in rng.choice(CODES[version]))
        return f"{text} {opening}{content(depth - 1)}{closing} {content(depth - 1)}"

    texts = [content(2) for _ in range(3)]
    if version == 2:
        return version_2("".join(map(segment, texts))), texts
    return version_1(trados(*((text, "", "") for text in texts))), texts


@pytest.mark.parametrize("version", [1, 2])
def test_an_identity_translation_copies_each_source_and_any_other_keeps_each_code(tmp_path, version):
    rng = random.Random(version)
    for _ in range(40):
        content, texts = random_file(rng, version)
        file = saved(tmp_path, "a.xlf", content)
        assert targets(translated(file, unchanged)) == (texts if version == 2 else [markers(texts)])
        result = translated(file, backwards)
        for target in found(result, "target"):
            source = target.getprevious()
            codes = (
                sorted((code.tag, code.items()) for code in each.iterdescendants())
                for each in (source, target)
            )
            assert next(codes) == next(codes)
        assert translated(saved(tmp_path, "b.xlf", result)) == result


@pytest.mark.parametrize("version", [1, 2])
def test_the_oasis_schema_accepts_the_result(tmp_path, version):
    variable = f"TOPICBTG_XLIFF_{version}_SCHEMA"
    if variable not in os.environ:
        pytest.skip(f"{variable} does not name the schema of XLIFF {version}")
    schema, rng = etree.XMLSchema(etree.parse(os.environ[variable])), random.Random(version)
    for _ in range(20):
        file = saved(tmp_path, "a.xlf", random_file(rng, version)[0])
        result = translated(file, lambda segment: replace(backwards(segment), review=DOUBTFUL))
        schema.assertValid(etree.fromstring(result))
