import gzip

import pytest

from topicbtg.data.documents import document_starts, read_document_ids, require_equal_lengths
from topicbtg.data.errors import InputError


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
