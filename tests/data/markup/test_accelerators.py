import pytest

from topicbtg.data.markup.accelerators import (
    Style,
    find_accelerator,
    paired_accelerators,
    with_accelerator,
    without_accelerator,
)
from topicbtg.data.markup.segment import CLOSE, OPEN, PROTECTED, Mark, Segment
from topicbtg.data.markup.words import located_tokens
from topicbtg.data.text.tokenizer import Tokenizer

WORDS = {"file", "name", "filename", "book", "marks", "bookmarks", "close", "as", "url", "rd", "att", "_exit"}


def found(text):
    return find_accelerator(Segment(text), lambda word: word.lower() in WORDS)


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("_Cancel", "Cancel"),
        ("Do _not delete", "Do not delete"),
        ("&Save", "Save"),
        ("E&xit", "Exit"),
        ("Save ~as…", "Save as…"),
        ("Ca_tegory:", "Category:"),
        ("Book_marks", "Bookmarks"),
        ("Never cl_ose", "Never close"),
        ("Open U_RL", "Open URL"),
        ("Heading _1", "Heading 1"),
        ("_Import/Export", "Import/Export"),
        ("Find && &Replace", "Find && Replace"),
        ("_Run pg_dump", "Run pg_dump"),
        ("&amp;Open", "Open"),
        ("Find &amp;&amp; Re&amp;place", "Find &amp;&amp; Replace"),
        ("開く(&amp;O)", "開く"),
        ("キャンセル(_C)", "キャンセル"),
        ("保存 (&S)...", "保存..."),
    ],
)
def test_an_accelerator_is_taken_out(text, bare):
    assert found(text).removed_from(text) == bare


@pytest.mark.parametrize(
    "text",
    [
        *["snake_case", "file_name", "LC_ALL", "__init__", "Py_Initialize", "_exit failed", "--dry_run"],
        *["R&D", "AT&T", "Q&A", "&amp;", "this & that", "a=1&b=2", "http://a.org/?a&Bc", "free(&p)"],
        *["~/path", "HEAD~1", "about ~5 minutes", "_in italics_", "Use `_Name` here", "_One and _Two"],
        *["Open /tmp/_Build", "R&amp;D", "Find &amp;&amp;Replace", "&amp;Ouml;"],
    ],
)
def test_other_uses_of_the_signs_are_no_accelerators(text):
    assert found(text) is None


def test_marks_keep_their_places():
    def segment(label):
        return Segment.of([Mark(OPEN), label, Mark(CLOSE), " ", Mark(PROTECTED, text="[_Xy]")])

    accelerator = find_accelerator(segment("_Open"), WORDS.__contains__)
    assert without_accelerator(segment("_Open"), accelerator) == segment("Open")


@pytest.mark.parametrize(
    ("pair", "bare"),
    [
        (("_Cancel", "キャンセル(_C)"), ("Cancel", "キャンセル")),
        (("Add sche_me", "Schema hin_zufügen"), ("Add scheme", "Schema hinzufügen")),
        (("_OK", "_OK"), ("OK", "OK")),
        (("Current _layer", "Aktuelle Ebene"), ("Current layer", "Aktuelle Ebene")),
        (("run pg_dump", "pg_dump ausführen"), ("run pg_dump", "pg_dump ausführen")),
        (("&amp;Open", "Ö&amp;ffnen"), ("Open", "Öffnen")),
        (("R&D", "F&E"), ("R&D", "F&E")),
    ],
)
def test_a_training_pair_loses_its_accelerators(pair, bare):
    sides = zip(paired_accelerators(*pair), pair, strict=True)
    assert tuple(each.removed_from(text) if each else text for each, text in sides) == bare


@pytest.mark.parametrize(
    ("source", "text", "preferred", "is_appended", "marked"),
    [
        ("_Cancel", "Abbrechen", [0], False, "_Abbrechen"),
        ("_Add scheme", "Schema hinzufügen", [1], False, "Schema _hinzufügen"),
        ("Na&me", "Name", [0], False, "Na&me"),
        ("C_ut", "Ausschneiden", [0], False, "_Ausschneiden"),
        ("_Open", "Öffnen", [0], False, "_Öffnen"),
        ("&amp;Open", "Öffnen", [0], False, "&amp;Öffnen"),
        ("_Open %s", "%s öffnen", [], False, "%s _öffnen"),
        ("_Open", "Открыть", [0], False, "_Открыть"),
        ("Cl_ose...", "閉じる...", [0], True, "閉じる(_O)..."),
        ("_Open", "開く", [0], False, "開く(_O)"),
    ],
)
def test_an_accelerator_is_put_back(source, text, preferred, is_appended, marked):
    words = located_tokens(text, Tokenizer("ja"))
    at, offset, inserted = with_accelerator(words, preferred, found(source), Style(is_appended))
    assert text[: words[at].start + offset] + inserted + text[words[at].start + offset :] == marked
