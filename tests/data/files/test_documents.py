import gzip
import io
import sys

import pytest

from support.corpora import write_lines
from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import (
    BLOCK_LINES,
    document_starts,
    ids_of_lines,
    read_document_ids,
    read_documents,
    require_equal_lengths,
    starts_or_blocks,
)
from topicbtg.data.progress import Reporter


def test_unequal_files_are_all_named_with_their_counts():
    require_equal_lengths({"a.zh": 3, "a.en": 3})
    with pytest.raises(InputError, match=r"a\.zh has 3 lines, a\.en has 3 lines, a\.docs has 1 line\."):
        require_equal_lengths({"a.zh": 3, "a.en": 3, "a.docs": 1})


@pytest.mark.parametrize(
    ("saved", "ids"),
    [
        (b"a\na\nb\n", ["a", "a", "b"]),
        (b"\xef\xbb\xbfa\r\na\r\nb", ["a", "a", "b"]),
        (" a\t\na\u00a0\n\u3000b\n".encode(), ["a", "a", "b"]),
        (b"a\n\n \nb\n\n", ["a", "a", "a", "b", "b"]),
        (b"\na\n", ["", "a"]),
        (b"", []),
    ],
)
def test_ids_are_read_as_meant(tmp_path, saved, ids):
    (tmp_path / "ids").write_bytes(saved)
    (tmp_path / "ids.gz").write_bytes(gzip.compress(saved))
    assert list(read_document_ids(tmp_path / "ids")) == ids
    assert list(read_document_ids(tmp_path / "ids.gz")) == ids


def test_ids_in_another_encoding_need_it_named(tmp_path):
    (tmp_path / "ids").write_bytes("第一章\n".encode("gbk"))
    assert list(read_document_ids(tmp_path / "ids", "gbk")) == ["第一章"]
    with pytest.raises(InputError, match="--encoding"):
        list(read_document_ids(tmp_path / "ids"))


def test_a_run_of_equal_ids_is_a_document():
    assert document_starts(iter(["", "a", "a", "b", "a"])) == [0, 1, 3, 4]
    assert document_starts([]) == []


def test_text_without_ids_is_cut_into_blocks():
    starts = starts_or_blocks(None, {"a": 2 * BLOCK_LINES + 1}, "utf-8", Reporter())
    assert starts == [0, BLOCK_LINES, 2 * BLOCK_LINES]


def test_a_text_is_one_document_or_as_its_ids_say(tmp_path):
    text, ids = write_lines(tmp_path / "text", "wxyz"), write_lines(tmp_path / "ids", "aaba")
    assert list(read_documents(text, None, "utf-8")) == [list("wxyz")]
    assert list(read_documents(text, ids, "utf-8")) == [["w", "x"], ["y"], ["z"]]


@pytest.mark.parametrize("lines", [0, 1, 3, 5, 9])
def test_a_text_out_of_step_with_its_ids_is_refused_with_both_counts(tmp_path, monkeypatch, lines):
    text, ids = write_lines(tmp_path / "text", "x" * lines), write_lines(tmp_path / "ids", "aabc")
    counts = f"has {lines} lines?, .*ids has 4 lines"
    with pytest.raises(InputError, match=counts):
        next(read_documents(text, ids, "utf-8"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.read_bytes())))
    with pytest.raises(InputError, match=f"standard input {counts}"):
        list(read_documents(None, ids, "utf-8"))


@pytest.mark.parametrize(
    "ids", ["a\na\nb\nb\n\n\n", "a\r\na\r\nb\r\nb\r\n \r\n", "a\n\nb\n\n\n\n", "a\n\nb\n\n"]
)
def test_blank_ids_beyond_the_end_of_the_text_are_ignored(tmp_path, monkeypatch, ids):
    text, docs = write_lines(tmp_path / "text", "wxyz"), tmp_path / "ids"
    docs.write_bytes(ids.encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.read_bytes())))
    for path in (text, None):
        assert list(read_documents(path, docs, "utf-8")) == [["w", "x"], ["y", "z"]]
    assert starts_or_blocks(docs, {"source": 4, "target": 4}, "utf-8", Reporter()) == [0, 2]
    assert ids_of_lines(docs, {"text": 4}, "utf-8") == list("aabb")


@pytest.mark.parametrize("counts", [{"text": 2}, {"text": 6}, {"source": 3, "target": 4}])
def test_blank_ids_at_the_end_do_not_hide_files_that_are_out_of_step(tmp_path, counts):
    docs = write_lines(tmp_path / "ids", ["a", "a", "b", "", ""])
    with pytest.raises(InputError, match="must pair"):
        starts_or_blocks(docs, counts, "utf-8", Reporter())
    with pytest.raises(InputError, match="must pair"):
        ids_of_lines(docs, counts, "utf-8")
