import csv
import gzip
import io
import json
import random

import pytest

from support.formats import awkward_line, pairs, saved, shown, translated, unchanged, units
from topicbtg import InputError
from topicbtg.data.formats.parallel import read_pairs
from topicbtg.data.markup.segment import Segment

PAIRS = [("Oui, le chat", "Yes, the cat"), ("le chien", "the dog")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Oui, le chat\tYes, the cat\nle chien\tthe dog\n"),
        ("a.TSV", "\ufeffSource \t TARGET\r\n\r\nOui, le chat\tYes, the cat\r\n\t\r\nle chien\tthe dog"),
        ("a.tsv", '"source"\t"target"\n"Oui, le chat"\t"Yes, the cat"\n"le chien"\t"the dog"\n'),
        ("a.tsv", '"Oui, le chat"\t"Yes, the cat"\r"le chien"\t"the dog"\r'),
        ("a.tsv.gz", gzip.compress(b"Oui, le chat\tYes, the cat\nle chien\tthe dog\n")),
        ("a.csv", '"Oui, le chat","Yes, the cat"\nle chien,the dog\n'),
        ("a.csv", "Oui, le chat;Yes, the cat\nle chien;the dog\n"),
        ("a.csv", "sep=;\nsrc;tgt\nOui, le chat;Yes, the cat\nle chien;the dog\n"),
        ("a.csv", "My corpus;;\n;;\nID;English;fr-FR\n1;Yes, the cat;Oui, le chat\n2;the dog;le chien\n"),
        ("a.csv", 'Source text (fr), Translation\n"Oui,\nle chat", "Yes, the cat"\nle chien, the dog\n'),
        ("a.csv", "Oui, le chat\tYes, the cat\nle chien\tthe dog\n"),
        (
            "a.jsonl",
            '{"Source": "Oui, le chat", "target": "Yes, the cat"}\n\n{"fr": "le chien", "en": "the dog"}',
        ),
        ("a.jsonl", "\n".join(json.dumps({"translation": {"en": en, "fr": fr}}) for fr, en in PAIRS)),
    ],
)
def test_a_table_as_users_save_it_reads_as_the_clean_one(tmp_path, name, content):
    assert pairs(saved(tmp_path, name, content)) == PAIRS


def test_quotation_marks_in_a_corpus_are_text(tmp_path):
    rows = [('"Oui', '"Yes'), ('non"', 'no"'), ('"Bon"', "Good")]
    assert pairs(saved(tmp_path, "a.tsv", "".join(f"{a}\t{b}\n" for a, b in rows))) == rows
    assert pairs(saved(tmp_path, "b.tsv", '"Oui\tYes\nnon"\tno\n')) == [('"Oui', "Yes"), ('non"', "no")]


@pytest.mark.parametrize(
    "content",
    ["doc\tsource\ttarget\nx\ta\tb\n\tc\td\ny\te\tf\n", "a\tb\tx\nc\td\tx\ne\tf\ty\n"],
)
def test_a_column_gives_the_documents(tmp_path, content):
    file = saved(tmp_path, "a.tsv", content)
    assert read_pairs(file.path, "fr", "en") == [[("a", "b"), ("c", "d")], [("e", "f")]]
    assert shown(file) == [["a", "c"], ["e"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "x\ta\tb\nx\tc\td\n", "line 1: it is unclear .* names the columns"),
        ("a.csv", "source,target\na,b\nOui, le chat,Yes\n", "line 3: there are 3 cells .* in quotes"),
        ("a.csv", 'source,target\n"a,b\nc,d\n', "line 2: a quotation mark"),
        ("a.csv", "source,target\nété,summer\n".encode("cp1252"), "line 2: .* --encoding"),
        ("a.csv", "target,document\na,1\n", "line 1: none of the columns"),
        ("a.csv", "source,target\na,\n", "no segment has both"),
        ("a.jsonl", '{"source": "a"}\n[1]\n', "line 2: .* not a JSON object"),
        ("a.jsonl", '{"source": 3}', 'line 1: "source" is 3'),
        ("a.jsonl", '{"source": "\\ud800"}', "not text"),
        ("a.jsonl", '{"phrase": "a"}', 'no "source" among the keys phrase'),
        ("a.txt", "a\tb\n", "--format"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_pairs(saved(tmp_path, name, content).path, "fr", "en")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "\ufeffid;source;target\r\n1;oui;\r\n", "\ufeffid;source;target\r\n1;oui;OUI\r\n"),
        ("a.csv", 'source,note\n"oui\nnon",x\n', 'source,note,target\n"oui\nnon",x,"OUI\nNON"\n'),
        ("a.tsv", "oui, si\nnon, non\n", "oui, si\tOUI, SI\nnon, non\tNON, NON\n"),
        ("a.tsv", "oui\tyes\n", "source\ttarget\thypothesis\noui\tyes\tOUI\n"),
        ("a.csv", "source,n\n=cmd(),-5\n", "source,n,target\n'=cmd(),-5,'=CMD()\n"),
        ("a.jsonl", '{"id": 1, "source": "été"}\n', '{"id": 1, "source": "été", "target": "ÉTÉ"}\n'),
        ("a.jsonl", '{"src": "a", "ref": "b"}', '{"src": "a", "ref": "b", "hypothesis": "A"}\n'),
        ("a.csv", "", ""),
    ],
)
def test_the_translation_gets_a_column_and_never_replaces_a_reference(tmp_path, name, content, expected):
    assert translated(saved(tmp_path, name, content)) == expected


def test_a_translation_that_looks_like_a_formula_stays_text(tmp_path):
    file = saved(tmp_path, "a.csv", "source\nsomme\n")
    assert translated(file, lambda _: Segment("=SUM(A1)")) == "source,target\nsomme,'=SUM(A1)\n"


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl"])
def test_read_write_read(tmp_path, name):
    rng = random.Random(1)
    for _ in range(40):
        rows = [[awkward_line(rng), awkward_line(rng), str(number // 2)] for number in range(4)]
        names, text = ["source", "target", "document"], io.StringIO()
        if name.endswith("jsonl"):
            text.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
        else:
            csv.writer(text, delimiter="," if name == "a.csv" else "\t").writerows([names, *rows])
        first = saved(tmp_path, name, text.getvalue())
        before = units(first)
        assert [unit.source.lstrip("' ") for unit in before] == [row[0].lstrip("' ") for row in rows]
        after = units(saved(tmp_path, name, translated(first, unchanged)))
        assert [(u.source, u.references, u.document) for u in after] == [
            (u.source, u.references, u.document) for u in before
        ]
        assert [unit.outputs[""] for unit in after] == [unit.source for unit in before]
