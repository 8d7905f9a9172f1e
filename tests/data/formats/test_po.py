import random
import re
import shutil
import subprocess
from dataclasses import replace

import polib
import pytest

from support.formats import awkward_line, backwards, pairs, saved, shown, translated, unchanged, units
from topicbtg import InputError
from topicbtg.data.formats.parallel import read_pairs
from topicbtg.data.markup.review import Review, TranslationWarning
from topicbtg.data.markup.segment import Segment

HEADER = """# A catalogue.
msgid ""
msgstr ""
"Language: en_GB\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\\n"

"""
TEMPLATE_HEADER = HEADER.replace("en_GB", "").replace("UTF-8", "CHARSET").replace("=2", "=INTEGER")
DONE = """#no space
#: a.c:1   b.c:2
msgid "un "
  "chat"
msgstr "a "
"cat"

#, fuzzy
msgid "chien"
msgstr "god"

#~ msgid "vieux"
#~ msgstr ""

"""
EMPTY = """#, c-format
msgid "\\nde '%s' vers %d\\n  -a  tout\\n"
msgstr ""

#| msgid "ouvre"
msgctxt "menu"
msgid "<b>ouvrir</b> <nom>"
msgstr ""

#, python-format
msgid "un fichier"
msgid_plural "%(n)d fichiers"
msgstr[0] ""
msgstr[1] \"\""""
FILLED = """#, fuzzy, c-format
msgid "\\nde '%s' vers %d\\n  -a  tout\\n"
msgstr ""
"\\n"
"DE '%s' VERS %d\\n"
"  -a  TOUT\\n"

#, fuzzy
#| msgid "ouvre"
msgctxt "menu"
msgid "<b>ouvrir</b> <nom>"
msgstr "<b>OUVRIR</b> <nom>"

#, fuzzy, python-format
msgid "un fichier"
msgid_plural "%(n)d fichiers"
msgstr[0] "UN FICHIER"
msgstr[1] "%(n)d FICHIERS"
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_empty_messages_are_filled_as_fuzzy_and_nothing_else_changes(tmp_path, ending):
    file = saved(tmp_path, "a.po", (HEADER + DONE + EMPTY).replace("\n", ending))
    assert translated(file) == (HEADER + DONE + FILLED).replace("\n", ending)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
@pytest.mark.parametrize(("header", "language"), [(HEADER, "en"), (TEMPLATE_HEADER, "ru"), ("", "zh")])
def test_msgfmt_accepts_the_result_even_when_words_swap(tmp_path, header, language):
    result = translated(saved(tmp_path, "a.pot", header + DONE + EMPTY, ("fr", language)), backwards)
    assert result.count("msgstr[") == {"en": 2, "ru": 3, "zh": 1}[language]
    path = saved(tmp_path, "b.po", result).path
    check = ["msgfmt", "--check", "--use-fuzzy", "--output-file", tmp_path / "b.mo", path]
    checked = subprocess.run(check, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr


def test_only_placeholders_that_go_by_position_keep_their_order(tmp_path):
    file = saved(tmp_path, "a.po", 'msgid "%1$s et %2$d"\nmsgstr ""\nmsgid "%s et %d"\nmsgstr ""\n')
    numbered, unnumbered = polib.pofile(translated(file, backwards))
    assert numbered.msgstr == "%2$d et %1$s"
    assert unnumbered.msgstr.split() == ["et", "%s", "%d"]


def test_only_finished_messages_are_learnt_from_in_either_direction(tmp_path):
    plural = 'msgid "jour"\nmsgid_plural "jours"\nmsgstr[0] "day"\nmsgstr[1] "days"\n\n'
    path = saved(tmp_path, "a.po", HEADER + DONE + plural + EMPTY).path
    expected = [("un chat", "a cat"), ("jour", "day"), ("jours", "days")]
    assert read_pairs(path, "fr", "en") == [expected]
    assert read_pairs(path, "en", "fr") == [[pair[::-1] for pair in expected]]
    with pytest.raises(InputError, match="goes to en_GB, not from fr to de"):
        read_pairs(path, "fr", "de")


def test_the_declared_charset_is_read_and_becomes_utf8(tmp_path):
    message = 'msgid "été"\nmsgstr "summer"\n'
    file = saved(tmp_path, "a.po", (HEADER.replace("UTF-8", "ISO-8859-1") + message).encode("latin-1"))
    assert pairs(file) == [("été", "summer")]
    assert translated(file) == HEADER + message


def test_numbered_escapes_are_kept_but_one_for_a_raw_byte_leaves_its_message_empty(tmp_path):
    sources = r"\033[1mgras\a", r"a\\033", r"\303\251t"
    file = saved(tmp_path, "a.po", "".join(f'msgid "{each}"\nmsgstr ""\n' for each in sources))
    assert re.findall('msgstr "(.*)"', translated(file))[1:] == [r"\033[1mGRAS\007", r"A\\033", ""]
    assert file.skipped == {"with an escape for a raw byte": 1}


@pytest.mark.parametrize(
    ("content", "line"),
    [('msgid "a"\nmsgstr "b\n', 2), ('\nmsgstr "b"\n', 2), ('msgid "a"\n', 1), ("<html>\n", 1)],
)
def test_bad_syntax_names_the_line(tmp_path, content, line):
    with pytest.raises(InputError, match=f"a.po, line {line}: "):
        units(saved(tmp_path, "a.po", content))


def test_read_write_read(tmp_path):
    rng = random.Random(3)
    lines = [awkward_line(rng) for _ in range(100)]
    entries = (f'msgctxt "{n}"\nmsgid "{polib.escape(line)}"\nmsgstr ""\n\n' for n, line in enumerate(lines))
    result = translated(saved(tmp_path, "a.po", HEADER + "".join(entries)), unchanged)
    assert [(unit.source, unit.outputs[""]) for unit in units(saved(tmp_path, "b.po", result))] == [
        (line, line) for line in lines
    ]


PLACEHOLDERS = {
    "c": "%s|% d|%.*s|%m|%%|%-5lu|%<PRIu64>",
    "objc": "%@|%d",
    "python": "%s|%d|%%|% 5.2f",
    "python ": "%(a.b)s|%(n)d|%%",
    "python-brace": "{données}|{0: >5}|{a.b[0]}|{{|{c:{d}}",
    "java": "{0}|{1,number}|{2,choice,0#rien|1#un mot|1<{2} mots}|''|'{'",
    "java-printf": "%,d|%s|%n|%tY|%%",
    "csharp": "{0}|{1,5:N}|{{",
    "boost": "%1%|%%",
    "scheme": "~a|~s|~%|~~|~5d",
    "lisp": "~A|~D|~&",
    "qt": "%1|%L2|%3",
    "sh": "$nom|${b}",
    "php": "%s|%'.5d|%%",
    "perl": "%s|%vd",
    "perl-brace": "{nom}|{b}",
    "javascript": "%s|%d|%j",
    "ruby": "%<a>s|%{b}",
    "lua": "%s|%q",
    "gcc-internal": "%qs|%<|%>|%d",
    "object-pascal": "%s|%-5d",
}


def with_reserved_signs(segment):
    return Segment.of([*backwards(segment).pieces(), " 5 % d' ~ {"[: 11 if "{" not in segment.text else 9]])


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
@pytest.mark.parametrize("language", ["fr", "ru", "ja", "ar"])
def test_msgfmt_accepts_every_syntax_in_any_order(tmp_path, language):
    rng = random.Random(language)
    catalogue = polib.POFile(wrapwidth=0)
    for name, known in [*PLACEHOLDERS.items()] * 8:
        fields = re.split(r"\|(?![0-9][#<])", known)
        words = [
            *rng.sample(fields, rng.randint(1, len(fields))),
            "mot",
            "autre",
            rng.choice(["fin", "\n"]),
            "x",
        ]
        rng.shuffle(words)
        text, flags = " ".join(words), [f"{name.strip()}-format"]
        catalogue.append(polib.POEntry(msgctxt=str(len(catalogue)), msgid=text, flags=flags))
    for singular in "un mot", "%d mot", "un mot de %s", "%d mot de %s":
        plural = "%d mots de %s" if "de" in singular else "%d mots"
        catalogue.append(
            polib.POEntry(msgid=singular, msgid_plural=plural, msgstr_plural={0: ""}, flags=["c-format"])
        )
    file = saved(tmp_path, "a.pot", str(catalogue), ("en", language))
    for change in unchanged, with_reserved_signs:
        result = saved(tmp_path, "b.po", translated(file, change)).path
        assert not polib.pofile(result).untranslated_entries()
        checked = subprocess.run(["msgfmt", "-c", "-f", "-o", tmp_path / "b.mo", result], capture_output=True)
        assert checked.returncode == 0, checked.stderr.decode()


RUSSIAN = """msgid "%d file of %d"
msgid_plural "%d files of %d"
msgstr[0] "{}"
msgstr[1] "{}"
msgstr[2] "{}"
"""


def test_each_plural_form_is_translated_and_learnt_with_a_number_of_its_own(tmp_path):
    empty = saved(tmp_path, "a.pot", RUSSIAN.format("", "", ""), ("en", "ru"))
    assert shown(empty) == [["1 file of %d", "2 files of %d", "5 files of %d"]]
    header, _, filled = translated(empty).partition("\n\n")
    assert filled.count('"%d FILES OF %d"') == 2
    forms = (f"%d {word} из %d" for word in ("файл", "файла", "файлов"))
    done = saved(tmp_path, "b.po", f"{header}\n\n{RUSSIAN.format(*forms)}", ("en", "ru"))
    assert units(done)[1].parts[2:] == (
        ("2 files of %d", "2 файла из %d"),
        ("5 files of %d", "5 файлов из %d"),
    )


@pytest.mark.parametrize(
    ("model", "declared", "rule"),
    [
        ("pt-BR", "", "(n > 1)"),
        ("pt-PT", "", "(n != 1)"),
        ("pt", "pt_PT", "(n != 1)"),
        ("es", "", "(n != 1)"),
        ("fr", "", "(n > 1)"),
        ("zh-Hant", "", "0"),
    ],
)
def test_a_template_gets_the_plural_rule_of_its_language_and_region(tmp_path, model, declared, rule):
    header = TEMPLATE_HEADER.replace("Language: ", f"Language: {declared}")
    fields = polib.pofile(translated(saved(tmp_path, "a.pot", header, ("en", model)))).metadata
    assert fields["Plural-Forms"].endswith(f"plural={rule};")
    assert fields["Language"] == (declared or model.replace("-", "_"))


def test_a_language_without_a_known_rule_is_sent_to_msginit(tmp_path):
    with pytest.raises(InputError, match="msginit --locale xx"):
        translated(saved(tmp_path, "a.pot", TEMPLATE_HEADER, ("en", "xx")))


def test_reviews_become_comments_that_replace_older_ones_and_go_once_the_entry_is_approved(tmp_path):
    old = "# topicbtg: confidence 0.10\n"
    entries = [
        f'# Mine.\n{old}#: a.c:1\nmsgid "un"\nmsgstr ""\n',
        f'{old}#, fuzzy\nmsgid "deux"\nmsgstr "two"\n',
        f'{old}msgid "trois"\nmsgstr "three"\n',
    ]
    file = saved(tmp_path, "a.po", HEADER + "\n".join(entries))
    review = Review(0.5, (TranslationWarning("unknown", ("un",)),))
    result = polib.pofile(translated(file, lambda segment: replace(segment, review=review)))
    assert [entry.tcomment for entry in result] == ["\n".join(["Mine.", *review.notes()]), old[2:-1], ""]
    assert file.skipped == {"already translated": 1, "already translated but fuzzy": 1}
