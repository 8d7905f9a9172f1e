import bz2
import gzip
import io
import lzma
import os
import sys

import pytest

from topicbtg.data.errors import InputError
from topicbtg.data.files.lines import read_lines

LINES = ["第一行", "", "  café  ", "last"]
CLEAN = "".join(line + "\n" for line in LINES).encode()
BOM = b"\xef\xbb\xbf"


def read(tmp_path, content, name="text", encoding="utf-8"):
    (tmp_path / name).write_bytes(content)
    return list(read_lines(tmp_path / name, encoding))


@pytest.mark.parametrize(
    ("name", "compress"),
    [("a", bytes), ("a.gz", gzip.compress), ("a.XZ", lzma.compress), ("a.bz2", bz2.compress)],
)
@pytest.mark.parametrize(
    "content",
    [CLEAN, CLEAN[:-1], BOM + CLEAN, CLEAN.replace(b"\n", b"\r\n"), CLEAN.replace(b"last", BOM + b"last")],
)
def test_a_file_as_users_save_it_reads_as_the_clean_one(tmp_path, name, compress, content):
    assert read(tmp_path, compress(content), name) == LINES


@pytest.mark.parametrize("character", "\u2028\u2029\x85\x0c\x0b\r\x1e")
def test_only_a_line_feed_ends_a_line(tmp_path, character):
    assert read(tmp_path, f"a{character}b\nc\n".encode()) == [f"a{character}b", "c"]


@pytest.mark.parametrize(("content", "lines"), [(b"", []), (BOM, []), (b"\n", [""]), (BOM + b"\r\n", [""])])
def test_empty_files_and_lines(tmp_path, content, lines):
    assert read(tmp_path, content) == lines


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-be", "utf-8-sig"])
def test_a_named_encoding(tmp_path, encoding):
    assert read(tmp_path, CLEAN.decode().encode(encoding), encoding=encoding) == LINES


@pytest.mark.parametrize(
    ("content", "encoding", "line"),
    [
        (b"fine\n" * 5000 + "中文".encode("gbk") + b"\n", "utf-8", 5001),
        (b"fine\n" + "中".encode()[:-1], "utf-8", 2),
        ("text\n".encode("utf-16"), "utf-8", 1),
        ("text\n".encode("utf-16-le"), "utf-8", 1),
        (b"text\n\n", "utf-16", 1),
    ],
    ids=["gbk", "cut", "utf-16", "utf-16 without a mark", "not utf-16"],
)
def test_bad_bytes_name_the_file_the_line_and_the_option(tmp_path, content, encoding, line):
    with pytest.raises(InputError, match=rf"corpus\.zh, line {line}:.*--encoding"):
        read(tmp_path, content, "corpus.zh", encoding)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gz", gzip.compress(CLEAN)[:-10], "cut short"),
        ("a.xz", lzma.compress(CLEAN)[:-10], "cut short"),
        ("a.gz", gzip.compress(CLEAN)[:10] + b"\xff" * 30, "cannot be decompressed"),
        ("a.gz", CLEAN, "cannot be decompressed"),
        ("a.xz", CLEAN, "cannot be decompressed"),
        ("a.bz2", CLEAN, "cannot be decompressed"),
    ],
    ids=range(6),
)
def test_damaged_compression(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, content, name)


def test_a_file_with_only_carriage_returns_is_refused(tmp_path):
    with pytest.raises(InputError, match="carriage return alone"):
        read(tmp_path, b"one\rtwo\r")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        list(read_lines(tmp_path / "absent"))
    with pytest.raises(InputError, match="is a folder"):
        list(read_lines(tmp_path))


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding(tmp_path, encoding):
    with pytest.raises(InputError, match=f"Unknown encoding '{encoding}'"):
        read(tmp_path, CLEAN, encoding=encoding)


def test_standard_input_gives_a_line_before_the_next_arrives_and_stays_open(monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)  # A reader that asks for more than has arrived then fails, not hangs.
    with io.TextIOWrapper(io.BufferedReader(io.FileIO(reading))) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        lines = read_lines(None)
        os.write(writing, "一\r\ntw".encode())
        assert next(lines) == "一"
        os.write(writing, b"o")
        os.close(writing)
        assert list(lines) == ["two"]
        assert not pipe.closed
