import random
import re
import shutil
import subprocess

import polib
import pytest

from support.formats import awkward_line, backwards, pairs, saved, translated, unchanged, units
from topicbtg import InputError
from topicbtg.data.formats.parallel import read_pairs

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
