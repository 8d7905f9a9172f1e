"""A damaged file is read or refused with a message. Nothing else may happen."""

import os
import random

import pytest

from support.formats import backwards, saved, translated, units
from topicbtg import InputError
from topicbtg.data.files import documents
from topicbtg.data.files import lines as text_files
from topicbtg.data.files.limits import LONGEST_LINE
from topicbtg.data.formats import format_of, input_file

ROUNDS = int(os.environ.get("TOPICBTG_FUZZ_ROUNDS", "150"))
SEEDS = {
    "a.sgm": '<srcset setid="s">\n<DOC docid=d>\n<p><seg id="1">a &amp; b</seg></p></DOC></srcset>',
    "nist.xml": '<mteval><srcset><doc docid="d"><seg id="1">a</seg><seg/></doc></srcset><refset/></mteval>',
    "wmt.xml": '<dataset><doc id="d"><src lang="fr"><seg>a</seg></src><ref><seg>b</seg></ref></doc></dataset>',
    "a.tmx": '<?xml version="1.0" encoding="utf8"?><tmx><tu><tuv lang="fr"><seg>le chat noir</seg></tuv>'
    '<tuv lang="en"><seg>the black cat</seg></tuv></tu></tmx>',
    "a.xlf": '<xliff><file><trans-unit><source>a %s <g>b %d</g><bx id="1"/></source></trans-unit></file></xliff>',
    "a.po": 'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n>1;\\n"\n\n#, c-format\nmsgctxt "c"\n'
    'msgid "a %s <b>%d</b>"\nmsgid_plural "b"\nmsgstr[0] ""\nmsgstr[1] ""\n\nmsgid "c"\nmsgstr "d"\n',
    "a.json": '{"fr": {"a_one": "un", "a_other": "{n, plural, one {# b} other {c}}", "d": ["e %s \\u00e9", 1]}} // f',
    "a.yml": "fr:\n  a: &x 'b c'\n  d: {one: e, other: \"%{count} f\"}\n  g: |\n    h\n\n     i\n  j: >-\n    k"
    "\n  l: *x\n",
    "strings.xml": '<resources><string name="a">b \\u00e9 <i>"c"</i><g>%s</g></string><plurals name="d">'
    '<item quantity="other"><![CDATA[%d e]]></item></plurals></resources>',
    "a.csv": 'Title\nsource,target,doc\n"a, b",c,1\n=d,"e\nf",1\n',
    "a.tsv": 'a\t"b"\t1\nc\td\t1\n',
    "a.jsonl": '{"source": "a", "target": ["b"], "doc": 1}\n{"translation": {"fr": "c", "en": null}}\n',
    "a.html": '<!DOCTYPE x><meta charset=utf-8><p title="a">b &amp; <b>c<code>d</code></b><![CDATA[e]]><!--f-->',
    "a.md": "# a\n> - [ ] *b* [c](d) ![e][f] `g`  \n>   <i>h</i> <j:k>\n\n|l|m|\n|-|-|\n\n<p>n</p>\n\n[f]: o\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}- <i>a\n- b</i>\n\n2\n0:0:3 --> 0:0:4\nc d\ne\n",
}
INSERTS = [*(bytes([sign]) for sign in b"<>/&\"'\\\n\r\t ,[]{}*_`#!=\0\xff"), "é".encode(), b"\xef\xbb\xbf"]


def mutated(content, rng):
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randint(0, len(content)), rng.randint(0, len(content))
        new = rng.choice([b"", rng.choice(INSERTS), content[other : other + rng.randint(1, 30)]])
        content = content[:at] + new + content[at + rng.choice([0, 0, 1, 8]) :]
    return content


@pytest.mark.parametrize("name", SEEDS)
def test_mutations(tmp_path, name):
    rng = random.Random(5)
    usable = 0
    for _ in range(ROUNDS):
        file = saved(tmp_path, name, mutated(SEEDS[name].encode(), rng))
        for use in (units, lambda file: translated(file, backwards).encode()):
            try:
                use(file)
                usable += 1
            except InputError as error:
                assert name in str(error)
    assert usable


def test_a_line_may_reach_the_limit_but_not_pass_it(tmp_path):
    path = saved(tmp_path, "a.txt", "a" * LONGEST_LINE + "\r\n" + "b" * (LONGEST_LINE + 1)).path
    lines = text_files.read_lines(path)
    assert len(next(lines)) == LONGEST_LINE
    with pytest.raises(InputError, match="line 2: it has over 1,000,000 characters"):
        next(lines)
    with pytest.raises(InputError, match="over 1,000,000 characters"):
        units(saved(tmp_path, "a.csv", "source\n" + "a" * (LONGEST_LINE + 1)))


def test_a_document_or_a_file_past_its_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "LARGEST_DOCUMENT", 10)
    monkeypatch.setattr(input_file, "LARGEST_FILE", 10)
    file = saved(tmp_path, "a.csv", "source\n" * 2)
    with pytest.raises(InputError, match="document of over 10 characters"):
        list(documents.read_documents(file.path, None, "utf-8"))
    for use in (lambda: translated(file), lambda: units(saved(tmp_path, "a.xlf", SEEDS["a.xlf"]))):
        with pytest.raises(InputError, match="over 10 bytes"):
            use()


@pytest.mark.parametrize(("name", "start"), [("a.tsv", ""), ("a.tmx", "<tmx><tu>"), ("a.tmx", "<!--")])
def test_a_file_that_is_streamed_has_a_limit_for_each_record(tmp_path, monkeypatch, name, start):
    monkeypatch.setattr(input_file, "LARGEST_RECORD", 1000)
    with pytest.raises(InputError, match="line 1: a row or unit has over 1,000 characters"):
        units(saved(tmp_path, name, start + "a" * 2000))


def test_a_format_is_named_as_users_type_it():
    assert [format_of(None, name) for name in ("PO", ".md", "xlf", "txt")] == [
        "po",
        "markdown",
        "xliff",
        "text",
    ]
    with pytest.raises(InputError, match=r"no --format 'prose'. Choose from text, tsv"):
        format_of(None, "prose")
