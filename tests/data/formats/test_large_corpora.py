"""A corpus in any of the common formats is read in pieces."""

import json
import os
import tempfile
import threading
import tracemalloc

import pytest

from support.formats import pairs, saved, units
from topicbtg import InputError
from topicbtg.data.files import line_blocks, spool
from topicbtg.data.files.line_blocks import lines_of
from topicbtg.data.formats import input_file
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.progress import Reporter
from topicbtg.training.raw_text import read_text

UNIT = (
    '<tu><prop type="x-origin">{2}</prop><tuv xml:lang="fr"><seg>{0}</seg></tuv>\r\n'
    '<tuv xml:lang="en"><seg>{1}</seg></tuv></tu>\r\n'
)
WRITERS = {
    "a.tsv": lambda rows: "".join("\t".join(row) + "\r\n" for row in rows),
    "a.csv": lambda rows: "fr,en,doc\r" + "".join('"{}",{},{}\r'.format(*row) for row in rows),
    "a.jsonl": lambda rows: "".join(json.dumps({"fr": a, "en": b, "doc": c}) + "\n" for a, b, c in rows),
    "a.tmx": lambda rows: f"<tmx><body>{''.join(UNIT.format(*row) for row in rows)}</body></tmx>",
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(spool, "HELD_BYTES", 1000)
    monkeypatch.setattr(spool, "BATCH", 7)
    monkeypatch.setattr(input_file, "CHUNK_BYTES", 501)
    monkeypatch.setattr(line_blocks, "BLOCK_CHARACTERS", 2000)
    monkeypatch.setattr(line_blocks, "SAMPLE_LINES", 10)


def rows_of(count):
    return [(f"été 猫 {n} " * 60 + "fin", f"summer {n} " * 60 + "end", f"d{n // 20}") for n in range(count)]


@pytest.mark.parametrize("name", [*WRITERS, "folders"])
def test_training_never_holds_the_corpus(tmp_path, name):
    def read(rows):
        files = [None, None, []]
        if name in WRITERS:
            files[2] = [saved(tmp_path, name, WRITERS[name](rows)).path]
        else:
            for side in (0, 1):
                for first in range(0, len(rows), 20):
                    text = "".join(f"{row[side]}\n" for row in rows[first : first + 20])
                    files[side] = saved(tmp_path, f"{side}/{first:05}.txt", text).path.parent
        tracemalloc.start()
        try:
            raw = read_text(
                *files, None, [], [], None, InputFile(None, None, "utf-8", "fr", "en"), Reporter()
            )
            return raw, tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    read(rows_of(40))  # imports the format's modules
    rows = rows_of(1000)
    raw, peak = read(rows)
    for side, blocks in enumerate((raw.source, raw.target)):
        assert [line for block in blocks for line in lines_of(block)] == [row[side] for row in rows]
    assert raw.document_starts.tolist() == list(range(0, 1000, 20))
    assert peak < (raw.source.characters + raw.target.characters) / 2


@pytest.mark.parametrize("name", ["a.tsv", "a.tmx"])
def test_a_pipe_of_utf16(tmp_path, name):
    rows = rows_of(40)
    os.mkfifo(pipe := tmp_path / name)
    threading.Thread(
        target=pipe.write_bytes, args=[WRITERS[name](rows).encode("utf-16")], daemon=True
    ).start()
    assert pairs(InputFile(pipe, None, "utf-16", "fr", "en")) == [row[:2] for row in rows]


@pytest.mark.parametrize(("name", "line"), [("a.tsv", 31), ("a.tmx", 61)])
@pytest.mark.parametrize("damage", [b"\xff", b"\0"])
def test_a_late_fault_is_named_by_its_line(tmp_path, name, line, damage):
    content = WRITERS[name](rows_of(40)).encode().replace(b" 30 ", damage, 1)
    with pytest.raises(InputError, match=f"line {line}: this is not utf-8"):
        units(saved(tmp_path, name, content))


def test_only_a_large_corpus_needs_a_temporary_folder(tmp_path, monkeypatch):
    file = saved(tmp_path, "a.tsv", WRITERS["a.tsv"](rows_of(40)))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(InputError, match=r"a\.tsv cannot be copied .* Set TMPDIR"):
        units(file)
    monkeypatch.setattr(spool, "HELD_BYTES", 10**6)
    assert len(units(file)) == 40
