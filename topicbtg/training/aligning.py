"""`align`: the first two stages of training, tokenising and word alignment, run in a temporary folder."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import require_equal_lengths
from topicbtg.data.files.line_blocks import LineBlocks, lines_of
from topicbtg.data.files.lines import name_of, read_lines
from topicbtg.data.files.spool import Spool
from topicbtg.data.progress import Advance, Reporter
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.models.store.disk_arrays import StoredRows
from topicbtg.models.store.part import Part
from topicbtg.training.links import aligned_links
from topicbtg.training.memory import open_workspace
from topicbtg.training.parts import PartStore, Report, building
from topicbtg.training.raw_text import RawText
from topicbtg.training.settings import TrainingSettings
from topicbtg.training.stages import Stages
from topicbtg.training.text import write_text

Links = list[list[int]]
"""One pair's links, each as a source and a target position."""

_MOST_TOKENS = 1000
_LINKS_AT_ONCE = 1 << 18
_SEPARATOR = re.compile(r"(?<!\S)\|\|\|(?!\S)")


def read_pairs(
    files: Sequence[Path | None], source: Path | None, target: Path | None, encoding: str
) -> RawText:
    """Reads `files` of `source ||| target` lines, or else a `source` and a `target` file."""
    if bool(files) == bool(source or target) or (source is None) != (target is None):
        raise InputError("Give either --source and --target together, or files of `source ||| target` lines.")
    if source and target:
        sources, targets = (LineBlocks.read(str(path), [path], encoding) for path in (source, target))
        require_equal_lengths({sources.name: sources.lines, targets.name: targets.lines})
    else:
        pairs = Spool("The parallel text", (pair for path in files for pair in _pairs(path, encoding)))
        sources, targets = (
            LineBlocks("The parallel text", (pair[side] for pair in pairs)) for side in (0, 1)
        )
    return RawText(sources, targets, np.zeros(1, np.int64), [], np.empty(0, np.int64))


def _pairs(path: Path | None, encoding: str) -> Iterator[list[str]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        sides = _SEPARATOR.split(line) if line.strip() else ["", ""]
        if len(sides) != 2:
            raise InputError(
                f"{name_of(path)}, line {number}: there are {len(sides) - 1} separators ` ||| `, not one. "
                "Write `source ||| target`, or give two files as --source and --target."
            )
        yield sides


def token_counts(raw: RawText, tokenizers: tuple[Tokenizer, Tokenizer]) -> Iterator[tuple[int, int]]:
    """The number of tokens on both sides of each pair."""
    sides = (chain.from_iterable(map(lines_of, side)) for side in (raw.source, raw.target))
    for source, target in zip(*sides, strict=True):
        yield len(tokenizers[0].tokenize(source)), len(tokenizers[1].tokenize(target))


def alignment_settings(changes: Mapping[str, Any]) -> TrainingSettings:
    usual = TrainingSettings().changed({"text.max_length": _MOST_TOKENS})
    names = [name for name in usual.by_name() if name.startswith(("alignment.", "text."))]
    for name in changes:
        if name not in names:
            raise InputError(f"Alignment has no setting {name!r}. It has: {', '.join(names)}.")
    return usual.changed(changes)


@contextmanager
def aligned(
    raw: RawText,
    tokenizers: tuple[Tokenizer, Tokenizer],
    settings: TrainingSettings,
    *,
    memory_limit: int,
    threads: int,
    seed: int,
    reporter: Reporter,
) -> Iterator[Iterator[Links]]:
    """Gives the links of every line, in order. A pair that cannot be aligned has none."""
    longest = settings.text.max_length

    def tokenize(into: Path, advance: Advance) -> Report:
        # The links must count the tokens that `tokenize` prints, just as links that a user gives to `train` do.
        return write_text(
            into, raw, tokenizers, longest, None, workspace, advance, ([], []), has_given_links=True
        )

    with (
        tempfile.TemporaryDirectory(prefix="topicbtg-align-") as name,
        building(folder := Path(name)),
        open_workspace(folder, memory_limit, threads) as workspace,
    ):
        store = PartStore(folder, reporter)
        text = store.build("text", "Tokenising", 0, [], {}, tokenize)
        if text.report["pairs"] < raw.source.lines:
            reporter.notice(
                f"{text.report['skipped_empty']:,} pairs with an empty side and {text.report['skipped_long']:,} "
                f"with over {longest} tokens on a side get an empty line."
            )
        languages = tokenizers[0].language, tokenizers[1].language
        links = aligned_links(Stages(store, text, languages, settings, seed, workspace, reporter))
        yield _by_line(text, links, raw.source.lines)


def _by_line(text: Part, links: Part, total: int) -> Iterator[Links]:
    rows, numbers, done = (
        StoredRows(links.stored("pairs"), links.stored("offsets")),
        text.stored("line_numbers"),
        0,
    )
    for shard in rows.shards(_LINKS_AT_ONCE):
        pairs, offsets = rows.read(shard)
        for at, number in enumerate(numbers.read(shard.start, shard.stop).tolist()):
            yield from ([] for _ in range(done, number))
            yield pairs[offsets[at] : offsets[at + 1]].tolist()
            done = number + 1
    yield from ([] for _ in range(done, total))
