"""The routes behind the page: a file goes to segments, and comes back with the user's corrections."""

import gzip
import json
import tempfile
from base64 import b64decode, b64encode

import polib
import pytest

from support.server import serving
from support.word import unzipped, zipped
from support.workbench import FILES, XLIFF_2
from topicbtg import Translator


def upload(name, content, **fields):
    return {"name": name, "content": b64encode(content).decode(), **fields}


class Work:
    """What the page does with a file."""

    def __init__(self, server, name, content=None):
        self.server, self.file = server, upload(name, FILES[name] if content is None else content)
        self.opened = server.ask("/workbench/open", self.file).ok()
        self.sources = [each["source"] for each in self.opened["segments"]]
        batch = {"sources": self.sources, "topics": self.opened["topics"]}
        drafts = server.ask("/workbench/draft", batch).ok()["drafts"]
        drafts = [
            each.get("draft", draft) for each, draft in zip(self.opened["segments"], drafts, strict=True)
        ]
        self.segments = [
            {"source": source, "draft": draft, "text": draft["text"]}
            for source, draft in zip(self.sources, drafts, strict=True)
        ]

    def edit(self, number, text, **fields):
        self.segments[number] |= {"text": text, **fields}
        return self

    def write(self):
        return self.server.ask("/workbench/write", {"file": self.file, "segments": self.segments})

    def written(self):
        return b64decode(self.write().ok()["content"])


@pytest.mark.parametrize("name", FILES)
def test_an_unedited_file_is_what_the_command_writes_and_an_edit_is_in_it(
    server, cli, toy_model, tmp_path, monkeypatch, name
):
    (tmp_path / name).write_bytes(FILES[name])
    cli("translate", tmp_path / name, model=toy_model, unknown="copy", output=tmp_path / "out").ok()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    work = Work(server, name)
    assert work.written() == (tmp_path / "out").read_bytes()
    content = work.edit(0, work.segments[0]["text"].replace("cat", "tomcat")).written()
    assert "tomcat" in str(unzipped(content) if name.endswith("docx") else content)


def test_tags_move_with_their_codes_and_typed_markup_stays_text(server):
    work = Work(server, "a.html")
    assert [each["text"] for each in work.sources] == [
        "Le chat voit la <a1>pomme <b2>rouge</b2></a1>.",
        "Un roi aime ⟦a < b⟧.",
    ]
    work.edit(0, "<a1><b2>Red</b2> apples</a1> & <script>").edit(1, "⟦a < b⟧, says a king.")
    assert work.written().decode() == (
        '<p><a href="/x"><b>Red</b> apples</a> &amp; &lt;script&gt;</p>\n<p><code>a &lt; b</code>, says a king.</p>\n'
    )


def test_text_that_looks_like_a_code_is_not_taken_for_one(server):
    page = b"<p>chat &lt;b1&gt; <b>roi</b> \xe2\x9f\xa6x\xe2\x9f\xa7 <code>x</code> <code>x 2</code> <code>x</code></p>"
    work = Work(server, "a.html", page)
    assert work.edit(0, work.sources[0]["text"]).written() == page


@pytest.mark.parametrize(
    ("name", "number", "text", "cause"),
    [
        ("a.html", 0, "<a1>apple <b2>red</a1>", "segment 1 lacks </b2>"),
        ("a.html", 0, "<a1><b2>red</b2></a1><b2>", "repeats <b2>"),
        ("a.html", 0, "<a1>apple <b2>red</a1></b2>", "</a1> where it does not close"),
        ("a.html", 0, "<a1>apple</a1> <b2>red</b2>", "<b2> inside <a1>"),
        ("a.html", 0, "<a1><b2>red</b2></a1> <i3>", "has <i3>"),
        ("a.html", 1, "A king likes ⟦a > b⟧.", "segment 2 lacks ⟦a < b⟧"),
        ("a.xlf", 1, "A \x01 king", "U+0001"),
        ("a.xlf", 1, " ", "is empty"),
        ("a.po", 1, "%d and %s", "%s %d in this order"),
        ("a.po", 2, "The girl likes %s.", "has %s"),
    ],
)
def test_broken_codes_are_refused(server, name, number, text, cause):
    Work(server, name).edit(number, text).write().assert_refused(400, cause)


def test_confirmed_messages_are_finished_and_swapped_arguments_are_numbered(server):
    work = Work(server, "a.po")
    assert (work.opened["skipped"], work.opened["translated_name"]) == ({"already translated": 1}, "a.en.po")
    work.edit(0, "⟦%s 2⟧ and ⟦%s⟧, 100%", is_confirmed=True).edit(2, "Soup!", is_confirmed=True)
    first, second, third, _ = polib.pofile(work.written().decode())
    assert (first.msgstr, first.flags, first.tcomment) == ("%2$s and %1$s, 100%%", ["c-format"], "")
    assert "fuzzy" in second.flags and "confidence" in second.tcomment
    assert (third.msgstr, third.flags) == ("Soup!", [])


@pytest.mark.parametrize("name", ["a.xlf", "b.xlf"])
def test_only_confirmed_units_lose_their_need_of_review(server, name):
    written = Work(server, name).edit(1, "A king.", is_confirmed=True).written().decode()
    first, second = written.split("Un roi")[0].rpartition("unit id")[::2]
    second += written.split("Un roi")[1]
    assert "needs-review" in first and "<note" in first
    assert 'state="translated"' in second and "needs-review" not in second and "<note" not in second


def test_tags_that_a_file_fixes_cannot_be_swapped(server):
    fixed = '<ph id="1" canReorder="firstNo"/> aime <ph id="2" canReorder="no"/>'
    work = Work(server, "b.xlf", XLIFF_2.replace(" aime ", f" {fixed} ").encode())
    first, second = (code["label"] for code in work.sources[1]["codes"])
    work.edit(1, f"A king {second} likes {first} it.").write().assert_refused(400, "segment 2", "order")
    assert b"likes" in work.edit(1, f"A king {first} likes {second} it.").written()


def test_the_segments_of_another_file_are_refused(server):
    work = Work(server, "a.html")
    for segments in (work.segments[:1], work.segments * 2, Work(server, "a.md").segments):
        work.segments = segments
        work.write().assert_refused(400, "not its segments")


def test_phrases_and_completions_count_the_codes(server):
    work = Work(server, "a.html")
    source, topics = work.sources[0], work.opened["topics"]
    found = server.ask("/workbench/phrases", {"source": source, "topics": topics}).ok()
    assert found["text"] == work.segments[0]["text"] == "The cat sees the <a1><b2>red</b2> apple</a1>."
    for phrase in found["phrases"]:
        assert found["text"][slice(*phrase["target_span"])] == phrase["target"]
        assert source["text"][slice(*phrase["source_span"])] == phrase["source"]
    assert "apple" in next(each["target"] for each in found["phrases"] if "pomme" in each["source"])
    typed = {"source": work.sources[1], "text": "One king li"}
    assert server.ask("/workbench/complete", typed).ok() == {"text": "One king likes ⟦a < b⟧."}


def test_a_plural_form_shows_its_placeholder_and_says_which_number_it_is_for(server):
    catalogue = r"""msgid ""
msgstr "Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n<5 ? 1 : 2);\n"

#, c-format
msgid "%'d chat voit %s"
msgid_plural "%'d chats voient %s"
msgstr[0] ""
"""
    work = Work(server, "a.po", catalogue.encode())
    assert [each["text"] for each in work.sources] == ["%'d chat voit %s", *["%'d chats voient %s"] * 2]
    counts = [[code["covers"] for code in each["codes"] if code["is_count"]] for each in work.sources]
    assert counts == [["1"], ["2"], ["5"]]
    completed = server.ask("/workbench/complete", {"source": work.sources[0], "text": "Only "}).ok()
    assert {"%'d", "%s"} < set(completed["text"].split())
    (entry,) = polib.pofile(work.edit(2, "%'d tomcats see %s").written().decode())
    assert entry.msgstr_plural[2] == "%'d tomcats see %s"


def test_a_segment_that_could_not_be_stopped_is_refused(server):
    server.ask("/workbench/open", upload("a.txt", b"chat " * 10_001)).assert_refused(413, "50,000 characters")


def test_a_confirmed_segment_is_learnt_without_its_tags(old_model, server):
    with serving(Translator.load(old_model), learns=True) as learner:
        pair = {
            "source": Work(learner, "a.html").sources[0],
            "text": "Puss spots the <a1><b2>red</b2> apple</a1>.",
        }
        learner.ask("/workbench/learn", pair | {"text": "Puss spots it."}).assert_refused(400, "lacks <a1>")
        learner.ask("/workbench/learn", pair).ok()
        draft = Work(learner, "a.txt", b"Le chat voit la pomme rouge.").segments[0]["draft"]
        assert (draft["text"], draft["origin"]) == ("Puss spots the red apple.", "correction")
    server.ask("/workbench/learn", pair).assert_refused(403, "--learn")


def test_a_whole_message_from_the_memory_keeps_its_place_and_is_checked(old_model):
    translator, message = Translator.load(old_model), "{n, plural, one {# chat} other {# chats}}"
    translator.learn([message], ["{n, plural, one {# puss} other {# pussies}}"])
    with serving(translator) as server:
        work = Work(server, "fr.json", json.dumps({"a": "fille", "b": message, "c": "chien"}).encode())
        assert [each["kind"] for each in work.sources] == ["passage", "stored", "passage"]
        work.edit(1, "cats").write().assert_refused(400, "segment 2")
        edited = "{n, plural, one {# cat} other {# cats}}"
        assert json.loads(work.edit(1, edited).written()) == {"a": "girl", "b": edited, "c": "dog"}


def test_a_compressed_file_a_path_and_an_encoding_are_read(server):
    file = upload("C:\\docs\\a.fr.txt.gz", gzip.compress("crème".encode("latin-1")), encoding="latin-1")
    opened = server.ask("/workbench/open", file).ok()
    assert (opened["segments"][0]["source"]["text"], opened["translated_name"]) == ("crème", "a.en.txt")


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("a.pdf", b"%PDF", 400, "a PDF document"),
        ("a.txt", b"ok\n\xff", 400, "a.txt, line 2"),
        ("a.txt.gz", b"plain", 400, "cannot be decompressed"),
        ("a.docx", b"PK", 400, "not a ZIP archive"),
        ("a.html", b"<div>" * 600 + b"chat", 400, "nested over"),
        ("a.html", b"<p>a</p>" * 10_001, 413, "10,000 segments"),
        ("a.txt", b"a" * 20_001, 413, "20,000 characters"),
        ("a.txt.gz", gzip.compress(b"\n" * 400_001), 413, "400,000 bytes"),
        ("a.docx", zipped({"a": b" " * 800_001}), 413, "unpacks to over 800,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_or_large_file_gets_its_cause(translator, name, content, status, cause):
    with serving(translator, max_bytes=20_000) as server:
        server.ask("/workbench/open", upload(name, content)).assert_refused(status, cause)


def test_the_routes_need_the_key(keyed_server):
    for route in ("open", "draft", "phrases", "complete", "learn", "write"):
        keyed_server.ask(f"/workbench/{route}", {}).assert_refused(401, "API key")
