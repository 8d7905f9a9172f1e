import random

import numpy as np
import pytest

from support.corpora import random_aligned, write_lines
from topicbtg.data.errors import InputError
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.models.alignment import links as links_module
from topicbtg.models.alignment.aligned_text import AlignedText
from topicbtg.models.alignment.links import Links, read_links
from topicbtg.models.store.disk_arrays import StoredArray


def read(folder, corpus, kept, lines):
    text = AlignedText.save(folder, corpus, Links.from_lists([]))
    numbers = StoredArray.save(folder / "numbers", np.array(kept))
    pieces = read_links(write_lines(folder / "a", lines), text.source, text.target, numbers, "utf-8")
    return [
        list(map(tuple, pairs.tolist()))
        for links in pieces
        for pairs in np.split(links.pairs, links.offsets[1:-1])
    ]


@pytest.mark.parametrize("piece", [1, 20, 10_000])
@pytest.mark.parametrize("spaces", [[" "], [" ", "\t", "  "], [" ", "\u3000", "\x0c"]])
def test_links_come_back_sorted_and_once_and_dropped_lines_are_not_read(tmp_path, monkeypatch, piece, spaces):
    monkeypatch.setattr(links_module, "PIECE_TOKENS", piece)
    corpus, _, rows = random_aligned(0, sentences=80, longest=12)
    rng, lines, kept = random.Random(0), [], []
    expected = [links if number % 7 else [] for number, (_, _, links) in enumerate(rows)]
    for links in expected:
        lines += ["99-99 nonsense"] * rng.choice([0, 0, 1, 3])
        kept.append(len(lines))
        written = rng.sample(links, len(links)) + links[:1]
        lines.append(rng.choice(["", " "]) + rng.choice(spaces).join(f"{i}-{j}" for i, j in written))
    assert read(tmp_path, corpus, kept, lines) == expected


@pytest.mark.parametrize("piece", [1, 10_000])
@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["0-0", "", "0-0 2-1"], "line 3: the link 2-1 is outside a pair of 2 and 3"),
        (["0-0", "", "1-3"], "line 3: the link 1-3 is outside"),
        (["0-0", "", "0-65536"], "line 3: the link 0-65536 is outside"),
        (["5-0", "", "0:0"], "line 1: the link 5-0 is outside"),
        *(
            (["0-0", "", text], f"line 3: '{text}' is not a link")
            for text in ("0:0", "0-", "-1", "1", "0-0-0", "0-00-1", "0--1", "0-0000000001")
        ),
        (["0-", "", "1"], "line 1: '0-' is not a link"),
        (["", "0-0", " "], "holds no links"),
        (["0-0", ""], "ends before line 3"),
    ],
)
def test_the_first_fault_is_named(tmp_path, monkeypatch, piece, lines, message):
    monkeypatch.setattr(links_module, "PIECE_TOKENS", piece)
    source, target = Sentences.from_lists([[1, 2]] * 2), Sentences.from_lists([[1, 2, 3]] * 2)
    with pytest.raises(InputError, match=message):
        read(tmp_path, ParallelCorpus(source, target, np.array([0, 2])), [0, 2], lines)
