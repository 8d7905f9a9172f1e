"""The message layer: placeholders, tags, ICU's choices and layout, under stand-ins for the translator."""

import random
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import pytest

from support.formats import backwards, shouted, unchanged
from topicbtg.data.markup.message_parts import branch_pairs, cell_pairs
from topicbtg.data.markup.messages import BROKEN_CHOICE, message_template
from topicbtg.data.markup.passages import fill
from topicbtg.data.markup.placeholders import syntax_of, without_numbers
from topicbtg.data.markup.segment import Segment
from topicbtg.data.markup.tags import protected


def run(tokens, change=shouted, flag="", language="en", **options):
    """The translation, and the texts that the translator saw."""
    seen = []

    def engine(documents):
        seen.extend(segment.text for document in documents for segment in document)
        return [change(segment) for document in documents for segment in document]

    tokens = [tokens] if isinstance(tokens, str) else tokens
    template = message_template(tokens, language=language, syntax=syntax_of([f"{flag}-format"]), **options)
    return fill([template], engine)[0], seen


def rewording(old, new):
    def change(segment):
        return Segment.of(
            each.replace(old, new) if isinstance(each, str) else each for each in segment.pieces()
        )

    return change


PLACEHOLDERS = """%s %1$d %lld %(a.b)s %<n>d %,d %#@fichiers@ %1$#@a@ %{count} %name% %1% $1 $name$ ${a.b} $t(a.b)
{données} {{a.b}} {{{html}}} @:a.b :attribute [X15X] <1/> <fichier> &amp; \x1b[1m"""
WITH_SPACES = "{0: >5}", "{nombre, number}", "{d, date, short}", "{{ a | b }}", "{ $name }"


@pytest.mark.parametrize("kept", [*PLACEHOLDERS.split(), *WITH_SPACES, '"\\n"'])
def test_a_placeholder_is_kept(kept):
    assert run(f"un {kept} deux")[0] == f"UN {kept} DEUX"


@pytest.mark.parametrize(
    ("message", "expected", "seen"),
    [
        ("&amp;Open", "&amp;OPEN", ["&Open"]),
        ("<b>Save &amp;as</b>&hellip;", "<b>SAVE &amp;AS</b>&hellip;", ["Save &as&hellip;"]),
        ("Write &amp;nbsp; here", "WRITE &amp;NBSP; HERE", ["Write &amp;nbsp; here"]),
        ("&Use a&amp;b", "&USE A&amp;B", ["&Use a&amp;b"]),
        ("Find &amp;&amp; &amp;replace", "FIND &amp;&amp; &amp;REPLACE", ["Find", "&replace"]),
        ("Find && replace", "FIND && REPLACE", ["Find", "replace"]),
        ("File &gt; Open", "FILE &gt; OPEN", ["File", "Open"]),
    ],
)
def test_an_ampersand_marks_an_accelerator_or_stays_between_its_words(message, expected, seen):
    assert run(message) == (expected, seen)


@pytest.mark.parametrize(
    ("message", "seen"),
    [
        ("Import/Export", ["Import", "Export"]),
        ("C_ut/Copy/Paste:", ["C_ut", "Copy", "Paste:"]),
        *(
            (whole, [whole])
            for whole in ("TCP/IP", "and/or", "Show/Hide Toolbar", "audio/video", "text/image")
        ),
    ],
)
def test_labels_with_slashes_between_them_are_translated_one_by_one(message, seen):
    assert run(message) == (message.upper(), seen)


@pytest.mark.parametrize(
    "kept",
    ["image/png", "image/svg+xml", "application/octet-stream", "text/x-python", "application/vnd.ms-excel"],
)
def test_a_media_type_is_kept(kept):
    assert run(f"use {kept}.")[0] == f"USE {kept}."


@pytest.mark.parametrize(
    "prose",
    [
        "50% de plus",
        "voir [option] ici",
        "si a <1 ou b> 2",
        "valeur <non définie>",
        "note : suite",
        "c:\\new",
    ],
)
def test_prose_that_resembles_one_is_not(prose):
    assert run(prose) == (prose.upper(), [prose])


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("<0>", "</0>"), ("[b]", "[/b]"), ("[url=a.html]", "[/url]"), ("{1>", "<1}"), ('<a href="%s">', "</a>")],
)
def test_a_pair_of_tags_follows_its_words(opening, closing):
    assert run(f"le {opening}vide{closing}", backwards) == (f"{opening}vide{closing}le ", ["le vide"])


@pytest.mark.parametrize(
    ("flag", "source", "expected"),
    [
        ("c", "%s de %s", "%2$s de %1$s"),
        ("c", "%m de % d", "% d de %m"),
        ("c", '%d<a href="%s">de</a>', '<a href="%2$s">de</a>%1$d'),
        ("c", "%s\n\n%s de %d", "%1$s\n\n%3$d de %2$s"),
        ("java-printf", "%,d de %s", "%2$s de %1$,d"),
        # These cannot be numbered, so the message is translated in parts.
        ("c", "%.*s de %d", " de %.*s %d"),
        ("python", "%s de %d", " de %s %d"),
        ("scheme", "~a de ~s", " de ~a ~s"),
        ("", "{} de {:d}", " de {} {:d}"),
    ],
)
def test_arguments_that_change_places_still_get_their_values(flag, source, expected):
    assert run(source, backwards, flag)[0].count("<b>") == source.count("<b>")


def test_a_message_that_is_all_one_word_in_angle_brackets_is_text():
    assert run("<inconnu>") == ("<INCONNU>", ["inconnu"])


def test_numbering_is_undone_only_if_it_is_complete():
    assert without_numbers("%s of %d", "%2$d: %1$s") == ("%d: %s", [1, 0])
    assert without_numbers("%s of %d", "%2$d") is without_numbers("%s", "%s") is None


@pytest.mark.parametrize(
    ("flag", "source", "added", "expected"),
    [
        ("c", "x %d", "5 %", "5 %% %d"),
        ("python-brace", "x {a}", "{", "{{ {a}"),
        ("scheme", "x ~a", "~", "~~ ~a"),
        ("java", "x {0}", "l'eau", "l''eau {0}"),
        ("", "l''a x {0}", "d'eau", "l''a d''eau {0}"),
        ("", "x{name}", "l'", "l’{name}"),
        ("", "{n, plural, one {x#} other {y}}", "l'", "{n, plural, one {l''#} other {y}}"),
    ],
)
def test_a_reserved_sign_that_the_translator_adds_is_escaped(flag, source, added, expected):
    assert run(source, rewording("x", added), flag)[0] == expected


def test_only_the_text_of_a_choice_is_translated():
    skeleton = "%s {g, select,\n f {%s}\n other {{n, plural, offset:1 =0 {%s} one {# %s} other {# %s}}}\n}."
    words = "voici", "elle", "aucun", "ami", "amis"
    assert run(skeleton % words)[0] == skeleton % tuple(map(str.upper, words))
    assert run("{0,choice,0#rien|1<{0} amis}", flag="java")[0] == "{0,choice,0#RIEN|1<{0} AMIS}"


@pytest.mark.parametrize(
    ("language", "expected", "seen"),
    [
        ("de", "one {a file} other {# files}", ["a file", "2 files"]),
        ("ja", "other {# files}", ["1 files"]),
        (
            "ru",
            "=1 {a file} one {# files} few {# files} many {# files} other {# files}",
            ["a file", "1 files", "2 files", "5 files", "1.5 files"],
        ),
        ("xx", "one {a file} other {# files}", ["a file", "# files"]),
    ],
)
def test_a_plural_gets_the_categories_of_the_target(language, expected, seen):
    source = "{n, plural, one {a file} other {# files}}"
    assert run(source, unchanged, language=language) == (f"{{n, plural, {expected}}}", seen)


def test_an_ordinal_has_categories_of_its_own():
    result, _ = run("{n, selectordinal, other {#e}}", unchanged)
    assert result == "{n, selectordinal, one {#e} two {#e} few {#e} other {#e}}"


def test_angular_has_elements_in_its_branches_and_quotes_nothing():
    tokens = ["{VAR_PLURAL, plural, =1 {l'un} other {l'", protected("<x/>"), " a & b}}"]
    result, seen = run(tokens, escape=lambda text: text.replace("&", "&amp;"))
    assert (result, seen[1]) == ("{VAR_PLURAL, plural, =1 {L'UN} other {L'<x/> A &amp; B}}", "l'2 a & b")


@pytest.mark.parametrize(
    "source", ["{n, plural, one {un} other {deux}", "{n, plural, other {" * 30 + "}}" * 30]
)
def test_a_broken_choice_or_one_that_would_multiply_without_end_is_left_and_counted(source):
    skipped = Counter()
    assert run(source, skipped=skipped) == (source, [])
    assert skipped == {BROKEN_CHOICE: 1}


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        ("The file is not\nreadable.\n", ["The file is not readable."]),
        ("The file is not\\nreadable.", ["The file is not readable."]),
        ("Open it with the\nGIMP.", ["Open it with the GIMP."]),
        ("It failed.\nTry again.", ["It failed.", "Try again."]),
        ("Could not open the file\nTry again.", ["Could not open the file", "Try again."]),
        ("file name: %s\nfile size: %d", ["file name: %s", "file size: %d"]),
        ("y - stage it\nn - do not", ["stage it", "do not"]),
        ("Steps:\n- open the door\n- close it", ["Steps:", "open the door", "close it"]),
        ("Modes:\n  none, off   never do\n  $ tar -x a", ["Modes:", "never do"]),
        ("no cats | one cat", ["no cats", "one cat"]),
    ],
)
def test_a_wrapped_sentence_is_joined_and_other_lines_are_not(source, seen):
    assert run(source, unchanged) == (source, seen)


def test_a_table_keeps_its_lines_and_columns():
    source = "  -a, --all    list all x, even\n               hidden x\nName x:      %s\nSize:        %s\n"
    expected = (
        "  -a, --all    list all xyz, even\n               hidden xyz\nName xyz:    %s\nSize:        %s\n"
    )
    assert run(source, rewording("x", "xyz"), "c")[0] == expected
    assert "Name 名前:   %s" in run(source, rewording("x", "名前"), "c")[0]


def test_prose_that_grows_is_wrapped_within_the_terminal():
    source = "\n".join(f"{start} " + "x " * 33 + "end" for start in "ab")
    lines = run(source, rewording("x", "xyz"))[0].split("\n")
    assert len(lines) == 4 and max(map(len, lines)) <= 79
    japanese, _ = run("The file is not\nreadable.", lambda _: Segment("ファイルを読み込めません。"))
    assert japanese == "ファイルを読み込\nめません。"


def test_a_message_and_its_translation_are_cut_alike_for_learning():
    assert cell_pairs("  -a  all\n  -b  both\n", "  -a  alle\n  -b  beide\n") == [
        ("all", "alle"),
        ("both", "beide"),
    ]
    assert cell_pairs("One.\nTwo.", "Eins und zwei.") == []
    pairs = branch_pairs("{n, plural, other {# cats}} left", "noch {n, plural, other {# Katzen}}", "de")
    assert pairs == [("{n} left", "noch {n}"), ("2 cats", "2 Katzen")]


class Remembering:
    def __init__(self, stored):
        self.stored = stored

    def __call__(self, documents):
        return [shouted(segment) for document in documents for segment in document]

    def recall(self, whole, fit):
        return (text := fit(self.stored)) and replace(whole, text=text)

    def discard(self, translation):
        raise AssertionError


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("%2$d a.\nb.\n%1$s", "%2$d a.\nb.\n%1$s\n"),
        ("%d a.\n%s", "ONE %s.\nTWO %d.\n"),
        ("a %s b %d", "ONE %s.\nTWO %d.\n"),
    ],
)
def test_a_stored_message_is_used_whole_if_its_arguments_and_lines_fit(stored, expected):
    assert fill([message_template(["One %s.\nTwo %d.\n"])], Remembering(stored)) == [expected]


def test_only_the_form_for_one_may_be_stored_without_its_number():
    templates = [message_template(["%s: %d bytes.\nDone."], is_for_one=each) for each in (True, False)]
    assert fill(templates, Remembering("%s: a.\nb.")) == ["%s: a.\nb.", "%s: %d BYTES.\nDONE."]
    assert fill([message_template(["%d/%m"])], Remembering("%d.%m.")) == ["%d.%m."]


def test_a_translators_numbering_is_used_even_where_the_syntax_is_unknown():
    assert fill([message_template(["%s of %s"])], Remembering("%2$s: %1$s")) == ["%2$s: %1$s"]


ATOMS = "mot|Mot|  |\n  |\r\n|-a|- |%s|{a}|<b>|</b>|[b]|[/b]|\\n"


def test_any_message_comes_back_from_an_identity_translation():
    rng = random.Random(1)
    atoms = [*"猫  \n\t.,:%{}\\~$'#\U000f0001", *ATOMS.split("|")]
    for _ in range(1500):
        source = "".join(rng.choices(atoms, k=rng.randint(1, 14)))
        flag = rng.choice(["", "c", "python", "python-brace", "scheme", "qt", "sh"])
        assert run(source, unchanged, flag)[0] == source
        assert run(source, backwards, flag)[0].count("猫") == source.count("猫")


JAVA = """
public class Show {
    public static void main(String[] patterns) {
        for (String each : patterns) System.out.println(java.text.MessageFormat.format(each, 2, "B"));
    }
}"""


@pytest.mark.skipif(not shutil.which("javac"), reason="Java is not installed")
def test_java_prints_what_the_translator_wrote(tmp_path):
    sources = ["x {1}", "d''x '{'{1}'}'", "{0,choice,0#y|1<x {0}} x"]
    (tmp_path / "Show.java").write_text(JAVA)
    results = [run(source, rewording("x", "l'a"), "java")[0].replace("’", "`") for source in sources]
    printed = subprocess.check_output(["java", tmp_path / "Show.java", *results], text=True)
    assert printed.splitlines() == ["l'a B", "d'l'a {B}", "l`a 2 l'a"]
