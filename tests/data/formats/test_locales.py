"""JSON, YAML and Android locale files."""

import json
import random
import re
import shutil
import subprocess
import zipfile

import pytest
import yaml

from support.formats import (
    awkward_line,
    backwards,
    pairs,
    saved,
    shouted,
    shown,
    translated,
    unchanged,
    units,
)
from topicbtg import InputError
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import read_entries, read_pairs
from topicbtg.data.formats.parallel_rows import read_rows
from topicbtg.data.markup.segment import Segment
from topicbtg.data.progress import Reporter
from topicbtg.training import raw_text

RUSSIAN = ("en", "ru")
JSON = """\ufeff{
  // the menu
  "menu": {"open": "%s", "size": 12, "on": true, "none": null, "url": "https://a.org/b",},
  "days": ["%s", "%s"], /* "not": "this" */
  "colour": "#ffaa00", "date": "DD/MM/YYYY", "same": "\\u0031\\/2", "": ""
}
"""
YAML = """# A comment.
%s:
  plain: %s  # stays
  quoted: &anchor '%s'
  alias: *anchor
  list: [%s, 12, true]
  order: [:day, :month]
  symbol: :day
  date: {order: [year, day]}
  literal: |
    %s:

      %s.
  folded: >-  # too
    %s

  last: !!str "%s"
"""
ANDROID = """<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- A comment. -->
    {}
</resources>
"""


def android(*entries):
    return ANDROID.format("\n    ".join(entries))


def as_android(text):
    escaped = re.sub(r"""(['"\\@?])""", r"\\\1", text).replace("\n", "\\n")
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def awkward_messages(seed):
    rng = random.Random(seed)
    starts = ["", "", "- ", "? ", "no ", "'", "a: ", "%1$s ", "{x} ", "b.\n"]
    return [rng.choice(starts) + awkward_line(rng) for _ in range(150)]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_the_texts_of_json_change(tmp_path, ending):
    file = saved(tmp_path, "a.json", (JSON % ("ouvrir \\u00e9", "lundi", "mardi")).replace("\n", ending))
    assert translated(file) == (JSON % ("OUVRIR É", "LUNDI", "MARDI")).replace("\n", ending)
    assert file.skipped == {"not text": 3}
    assert [unit.context for unit in units(file)][:3] == ["menu.open", "days.0", "days.1"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_yaml_keeps_its_styles_and_names_the_new_language(tmp_path, ending):
    texts = ["un", "l''eau", "deux", "trois", "quatre", "cinq six", "sept"]
    file = saved(tmp_path, "a.yml", (YAML % ("fr", *texts)).replace("\n", ending))
    assert translated(file) == (YAML % ("en", *map(str.upper, texts))).replace("\n", ending)


@pytest.mark.parametrize("text", ["no", "a: b", "12", "- a", "a #b", "*a", "null", ":a", "a, b"])
def test_yaml_quotes_what_would_read_as_something_else(tmp_path, text):
    result = translated(saved(tmp_path, "a.yaml", "a: mot\nb: {c: mot}\n"), lambda _: Segment(text))
    assert yaml.safe_load(result) == {"a": text, "b": {"c": text}}


@pytest.mark.parametrize("style", ["json", None, "'", '"', "|", ">"])
def test_identity_gives_the_file_back_and_a_parser_reads_any_other_result(tmp_path, style):
    messages = {f"k{number}": text for number, text in enumerate(awkward_messages(1))}
    if style == "json":
        file, load = saved(tmp_path, "a.json", json.dumps(messages, indent=1)), json.loads
    else:
        content = yaml.safe_dump(messages, default_style=style, width=20, allow_unicode=True, sort_keys=False)
        file, load = saved(tmp_path, "a.yaml", content), yaml.safe_load
    assert translated(file, unchanged) == file.text()
    result = load(translated(file))
    assert {key: text.upper() for key, text in result.items()} == {
        key: text.upper() for key, text in messages.items()
    }
    assert all("MOT" in text for text in result.values())
    assert list(load(translated(file, backwards))) == list(messages)


@pytest.mark.skipif(not shutil.which("jq"), reason="jq is not installed")
def test_jq_reads_the_result(tmp_path):
    messages = awkward_messages(2)
    result = translated(saved(tmp_path, "a.json", json.dumps(messages)), backwards)
    assert int(subprocess.check_output(["jq", "length"], input=result.encode())) == len(messages)


def test_notes_for_translators_are_not_messages(tmp_path):
    extension = {
        "hi": {"message": "salut $name$", "description": "note", "placeholders": {"name": {"example": "Jo"}}}
    }
    flutter = {"@@locale": "fr", "hi": "salut", "@hi": {"description": "note"}}
    page = {"seo": {"title": "titre", "description": "texte"}}
    assert shown(saved(tmp_path, "a.json", json.dumps(extension))) == [["salut $name$"]]
    assert shown(saved(tmp_path, "b.json", json.dumps(page))) == [["titre", "texte"]]
    result = json.loads(translated(saved(tmp_path, "a.arb", json.dumps(flutter))))
    assert result == flutter | {"@@locale": "en", "hi": "SALUT"}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.json", '{"f_one": "One file", "f_other": "{{count}} files", "g_other": "Else"}', "f_"),
        ("a.yml", "en:\n  f:\n    one: One file\n    other: '%{count} files'\n  g_other: Else\n", "f."),
        ("b.yml", "f: {one: One file, other: '%{count} files'}\ng_other: Else\n", "f."),
        (
            "a.xml",
            android(
                '<plurals name="f"><item quantity="one">One file</item>',
                '<item quantity="other"><xliff:g id="n">%d</xliff:g> files</item></plurals>',
                '<string name="g_other">Else</string>',
            ),
            "f.",
        ),
    ],
)
def test_a_plural_gets_each_category_of_the_target_translated_for_its_own_number(
    tmp_path, name, content, expected
):
    file = saved(tmp_path, name, content, RUSSIAN)
    assert shown(file) == [["1 files", "2 files", "5 files", "1.5 files", "Else"]]
    result = units(saved(tmp_path, f"ru-{name}", translated(file), RUSSIAN))
    assert [unit.context for unit in result if unit.references] == [
        *(expected + category for category in ("one", "few", "many", "other")),
        "g_other",
    ]
    assert all(re.fullmatch(r"\S*(count|%d)\S* FILES", unit.references[""]) for unit in result[:4])


def test_android_keeps_its_markup_escapes_and_references(tmp_path):
    skeleton = android(
        '<string name="a">{}\\\'{} <b>{}</b> <xliff:g id="n">%1$s x</xliff:g> &amp; \\"{}\\".\\n{}</string>',
        '<string name="b"><![CDATA[<i>{}</i>]]></string>',
        '<string-array name="c"><item>{}</item><item>@string/a</item></string-array>',
        '<string name="d" translatable="false">nom</string><string name="e"/>',
    )
    words = ["l", "eau", "gras", "dit", "fin", "italique", "un"]
    file = saved(tmp_path, "strings.xml", skeleton.format(*words))
    assert translated(file) == skeleton.format(*map(str.upper, words))
    assert file.skipped == {"marked as not translatable": 1, "referring to another resource": 1}
    spaced = saved(tmp_path, "b.xml", android('<string name="a">\n a\n b " c  d\'e "</string>'))
    assert ">A B \\u0020C \\u0020D\\'E\\u0020<" in translated(spaced)


@pytest.mark.skipif(not shutil.which("aapt2"), reason="Android's aapt2 is not installed")
@pytest.mark.parametrize("change", [unchanged, shouted, backwards])
def test_androids_own_compiler_accepts_the_result(tmp_path, change):
    messages = [text for text in awkward_messages(3) if "50%" not in text]
    content = android(
        *(f'<string name="k{n}">{as_android(text)}</string>' for n, text in enumerate(messages))
    )
    result = translated(saved(tmp_path, "strings.xml", content), change)
    assert (result == content) == (change is unchanged)
    file = saved(tmp_path, "res/values-en/strings.xml", result)
    subprocess.run(["aapt2", "compile", "--dir", tmp_path / "res", "-o", tmp_path / "res.zip"], check=True)
    assert zipfile.ZipFile(tmp_path / "res.zip").namelist() == ["values-en_strings.arsc.flat"]
    if change is shouted:
        assert [source.upper() for source, _ in pairs(file)] == [
            " ".join(each.upper().split()) for each in messages
        ]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("en.json", "de.json"),
        ("en-US/app.json", "de_DE/app.json"),
        ("devise.en.yml", "devise.de.yml"),
        ("messages.json", "messages.de.json"),
        ("app_en.arb", "app_de.arb"),
        ("values/strings.xml", "values-de-rDE/strings.xml"),
    ],
)
def test_two_locale_files_pair_by_key_wherever_a_bilingual_file_is_read(tmp_path, source, target):
    def save(name, language, **messages):
        strings = (f'<string name="{key}">{text}</string>' for key, text in messages.items())
        content = json.dumps({language: messages} if name.endswith("yml") else messages)
        return saved(tmp_path, name, android(*strings) if name.endswith("xml") else content).path

    paths = save(source, "en", a="cat", b="new", c="dog"), save(target, "de", c="Hund", old="alt", a="Katze")
    save(target.replace("de.", "fr.").replace("de_", "fr_").replace("-de", "-fr"), "fr", a="chat")
    saved(tmp_path, "layout/main.xml", "<LinearLayout/>")
    expected = [("cat", "Katze"), ("dog", "Hund")]
    assert read_pairs(paths[1], "en", "de") == read_pairs(tmp_path, "en", "de") == [expected]
    assert list(read_entries(paths[1], "en", "de")) == [("cat", "Katze", "a"), ("dog", "Hund", "c")]
    rows = read_rows(paths[0], paths[1:], [], None, InputFile(None, None, "utf-8", "en", "de"), Reporter())
    assert [(row.source, row.references) for row in rows] == [
        ("cat", ["Katze"]),
        ("new", []),
        ("dog", ["Hund"]),
    ]


def test_plural_forms_are_learnt_with_their_numbers_and_without_their_syntax(tmp_path):
    english = {"f_one": "{{n}} cat", "f_other": "{{n}} cats", "g": "{n, plural, one {# dog} other {# dogs}}"}
    russian = {
        "f_few": "{{n}} кота",
        "f_other": "{{n}} кота",
        "g": "{n, plural, many {# псов} other {# пса}}",
    }
    saved(tmp_path, "en.json", json.dumps(english))
    path = saved(tmp_path, "ru.json", json.dumps(russian)).path
    rows = read_rows(None, [], [path], None, InputFile(None, None, "utf-8", *RUSSIAN), Reporter())
    parts = {part for row in rows for part in row.parts}
    assert {("2 cats", "2 кота"), ("5 dogs", "5 псов")} <= parts
    assert not any("plural" in source for source, _ in parts)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{"a": "b"\n "c": "d"}', "line 2: this is not valid JSON"),
        ("a.json", '{"a": "b"}\n{"a": "c"}', "--format jsonl"),
        ("a.json", "[" * 300 + "]" * 300, "nested over 200"),
        ("a.json", "[" * 100_000, "nested over 200"),
        ("a.json", '{"en": {"a": "b"}, "de": {"a": "c"}}', "several languages: en, de"),
        ("a.yml", "a: b\n c: d\n", "line 2: this is not valid YAML"),
        ("a.yml", "a: b\nc: \x01\n", "line 2: YAML does not allow"),
        ("a.yml", "[" * 100_000, "nested over 200"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        translated(saved(tmp_path, name, content))


def test_yaml_aliases_are_not_expanded_and_tags_are_not_run(tmp_path):
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    content = f"a0: &a0 mot\n{levels}b: !!python/name:os.getcwd x\n"
    assert translated(saved(tmp_path, "a.yml", content)) == content.replace("mot", "MOT")


def test_training_keeps_each_pairs_context_and_takes_further_pairs(tmp_path):
    paths = (
        saved(tmp_path, name, json.dumps({"key": text})).path
        for name, text in [("a.json", "cat"), ("b.json", "Katze")]
    )
    like = InputFile(None, None, "utf-8", "en", "de")
    raw = raw_text.read_text(*paths, [], None, [], [], None, like, Reporter(), [("a\ndog", "Hund", "")])
    assert [b"".join(each) for each in (raw.source, raw.target, raw.contexts)] == [
        b"cat\na dog\n",
        b"Katze\nHund\n",
        b"key\n\n",
    ]
    assert raw.document_starts.tolist() == [0, 1]


def test_a_lone_locale_file_is_no_corpus(tmp_path):
    with pytest.raises(InputError, match=r"one language.*en\.json and de\.json"):
        read_pairs(saved(tmp_path, "de.json", '{"a": "b"}').path, "en", "de")


def test_a_bare_yes_or_no_is_left_and_counted(tmp_path):
    file = saved(tmp_path, "a.yml", "a: No\nb: 'No'\nc: true\n")
    assert translated(file) == "a: No\nb: 'NO'\nc: true\n"
    assert file.skipped.total() == 1
