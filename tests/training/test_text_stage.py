import gzip
import os
import random
import threading
from collections import Counter
from itertools import groupby, pairwise

import numpy as np
import pytest

from support.corpora import write_lines
from support.workspaces import workspace
from topicbtg.data.errors import InputError
from topicbtg.data.files import line_blocks
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.progress import Reporter
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import unpack_words
from topicbtg.training import text as text_stage
from topicbtg.training.raw_text import TextSize, read_text

LONGEST = 8
TOKENIZERS = Tokenizer("fr"), Tokenizer("en")
WORDS = ["new", "new", "New York", "car", "Paris", "roads", "under", *(f"word{n}" for n in range(30))]


def random_lines(rng, count):
    return [" ".join(rng.choices(WORDS, k=rng.choice([0, 1, 3, 5, 6, 7, 10]))) for _ in range(count)]


@pytest.fixture
def lines():
    rng = random.Random(0)
    sizes = {"source": 300, "target": 300, "mono1": 40, "mono2": 70}
    texts = {name: random_lines(rng, count) for name, count in sizes.items()}
    texts["source"][-5:] = texts["mono2"][-5:] = [""] * 5
    ids = {"docs": 300, "ids1": 40, "ids2": 70}
    return texts | {name: sorted(rng.choices(range(n // 3), k=n)) for name, n in ids.items()}


@pytest.fixture
def files(tmp_path, lines):
    return {name: write_lines(tmp_path / name, each) for name, each in lines.items()}


def read(files):
    mono, ids = ([files[name] for name in files if name.startswith(kind)] for kind in ("mono", "ids"))
    like = InputFile(None, None, "utf-8", "fr", "en")
    return read_text(files["source"], files["target"], [], files["docs"], mono, ids, None, like, Reporter())


def write(folder, raw, threads=2):
    folder.mkdir()
    shares = []
    report = text_stage.write_text(
        folder, raw, TOKENIZERS, LONGEST, None, workspace(folder, threads=threads), shares.append, ([], [])
    )
    assert sum(shares) == pytest.approx(1)
    return report, {path.stem: np.load(path).tolist() for path in folder.iterdir()}


@pytest.mark.parametrize("piece", [1, 7, 100_000])
def test_the_arrays_hold_what_a_plain_reading_gives(tmp_path, monkeypatch, lines, files, piece):
    monkeypatch.setattr(text_stage, "PIECE", piece)
    monkeypatch.setattr(line_blocks, "BLOCK_CHARACTERS", 10 * piece)
    report, arrays = write(tmp_path / "out", read(files))

    def words(name):
        return unpack_words(np.array(arrays[name], np.uint8))

    def rows(name, side, offsets=None):
        vocabulary = words(f"{side}_vocabulary")
        text = [vocabulary[word] for word in arrays[f"{name}_words"]]
        return [text[start:end] for start, end in pairwise(arrays[offsets or f"{name}_offsets"])]

    def tokens(name):
        return [line.lower().split() for line in lines[name]]

    pairs = list(zip(tokens("source"), tokens("target"), strict=True))
    used = [number for number, pair in enumerate(pairs) if all(0 < len(side) <= LONGEST for side in pair)]
    long = [pair[1] for number, pair in enumerate(pairs) if all(pair) and number not in used]
    assert arrays["line_numbers"] == used
    for column, side in enumerate(("source", "target")):
        assert rows(side, side) == [pairs[number][column] for number in used]
        counts = Counter(word for number in used for word in pairs[number][column])
        first_seen = dict.fromkeys(word for pair in pairs for word in pair[column])
        assert words(f"{side}_vocabulary") == ["", *sorted(first_seen, key=lambda word: -counts[word])]
        assert report[f"{side}_tokens"] == counts.total()
    documents = [len(list(run)) for _, run in groupby(lines["docs"][number] for number in used)]
    assert np.diff(arrays["document_offsets"]).tolist() == documents
    assert rows("mono", "target") == [line for line in tokens("mono1") + tokens("mono2") + long if line]
    mono_documents = [
        [word for _, line in run for word in line]
        for n in "12"
        for _, run in groupby(zip(lines[f"ids{n}"], tokens(f"mono{n}"), strict=True), lambda row: row[0])
    ]
    assert rows("mono", "target", "mono_document_word_offsets") == list(filter(None, mono_documents))
    assert set(words("cased_vocabulary")) == {"", "York", "Paris"}
    assert "New York" in words("case_pairs")
    assert (report["skipped_long"], report["skipped_empty"]) == (len(long), sum(not all(p) for p in pairs))


def test_pieces_threads_pipes_and_compression_change_nothing(tmp_path, monkeypatch, files):
    raw = read(files)
    expected = write(tmp_path / "plain", raw, threads=1)
    monkeypatch.setattr(text_stage, "PIECE", 13)
    monkeypatch.setattr(line_blocks, "BLOCK_CHARACTERS", 100)
    changed = {"target": tmp_path / "target.gz"}
    changed["target"].write_bytes(gzip.compress(files["target"].read_bytes()))
    for name in ("source", "docs", "mono2"):
        os.mkfifo(pipe := changed.setdefault(name, tmp_path / f"{name}.pipe"))
        threading.Thread(target=pipe.write_bytes, args=[files[name].read_bytes()], daemon=True).start()
    other = read(files | changed)
    assert other.checksum() == raw.checksum()
    assert write(tmp_path / "other", other, threads=3) == expected


def test_every_file_counts_in_the_checksum(lines, files):
    checksums = {read(files).checksum()}
    for name, path in files.items():
        write_lines(path, range(len(lines[name])))
        checksums.add(read(files).checksum())
    assert len(checksums) == len(files) + 1


def test_a_file_that_changes_after_its_check_is_refused(tmp_path, lines, files):
    raw = read(files)
    write_lines(files["target"], lines["target"][1:])
    with pytest.raises(InputError, match="target changed while it was being read"):
        write(tmp_path / "out", raw)


@pytest.mark.parametrize(("sample", "tolerance"), [(300, 0), (100, 0.25)])
def test_the_size_is_known_beforehand(tmp_path, monkeypatch, files, sample, tolerance):
    monkeypatch.setattr(line_blocks, "SAMPLE_LINES", sample)
    monkeypatch.setattr(line_blocks, "BLOCK_CHARACTERS", 100)
    raw = read(files)
    _, arrays = write(tmp_path / "out", raw)
    tokens = (len(arrays[f"{name}_words"]) for name in ("source", "target", "mono"))
    true = TextSize(300, *tokens, np.diff(arrays["source_offsets"]) @ np.diff(arrays["target_offsets"]))
    assert vars(raw.size(TOKENIZERS, LONGEST)) == pytest.approx(vars(true), rel=tolerance)


def test_the_sample_is_evenly_spaced_whatever_the_blocks(monkeypatch):
    monkeypatch.setattr(line_blocks, "SAMPLE_LINES", 10)
    for characters in (1, 17, 10_000):
        monkeypatch.setattr(line_blocks, "BLOCK_CHARACTERS", characters)
        sample = line_blocks.LineBlocks("numbers", map(str, range(100))).sample
        assert sample == list(map(str, range(0, 100, 16)))
