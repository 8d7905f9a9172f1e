"""Alignment error rate on pairs that people have aligned, which are added to a tokenised training text.

    python benchmarks/alignment_error.py train.tok.zh train.tok.en zhen.src-tgt zhen.gold

The gold text has `source ||| target` on each line. Its links count from 1; `1p2` is a possible link.
"""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import typer

from topicbtg.data.files.lines import read_lines
from topicbtg.data.text.vocabulary import Numbering, Vocabulary
from topicbtg.data.text.word_ids import ParallelCorpus, Sentences
from topicbtg.models.alignment.aligner import AlignmentSettings, align


def encode(lines: list[str]) -> tuple[Sentences, Vocabulary]:
    ids = Numbering()
    sentences = Sentences.from_lists([ids.encode(line.lower().split()).tolist() for line in lines])
    return sentences, Vocabulary(list(ids))


def main(source: Path, target: Path, gold_text: Path, gold_links: Path) -> None:
    gold_pairs = [line.split(" ||| ") for line in read_lines(gold_text)]
    (sources, source_words), (targets, target_words) = (
        encode([*(pair[side] for pair in gold_pairs), *read_lines(path)])
        for side, path in enumerate((source, target))
    )
    corpus = ParallelCorpus(sources, targets, np.array([0, len(sources)]))
    started = time.process_time()
    with ThreadPoolExecutor(2) as executor:
        links = align(corpus, source_words, target_words, AlignmentSettings(), seed=1, executor=executor)
    seconds = time.process_time() - started

    sure, possible, found = set(), set(), set()
    for sentence, line in enumerate(read_lines(gold_links)):
        for i, kind, j in re.findall(r"(\d+)([-p])(\d+)", line):
            link = (sentence, int(i) - 1, int(j) - 1)
            possible.add(link)
            if kind == "-":
                sure.add(link)
        found |= {
            (sentence, i, j) for i, j in links.pairs[slice(*links.offsets[sentence : sentence + 2])].tolist()
        }
    error = 1 - (len(found & sure) + len(found & possible)) / (len(found) + len(sure))
    precision, recall = len(found & possible) / len(found), len(found & sure) / len(sure)
    print(f"error rate {error:.2%}, precision {precision:.2%}, recall {recall:.2%}, {seconds:.0f} CPU s")


if __name__ == "__main__":
    typer.run(main)
