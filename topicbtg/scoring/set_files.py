"""Reads source documents with their reference translations, for tuning and testing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import document_starts, starts_or_blocks
from topicbtg.data.files.lines import read_lines
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import is_plain
from topicbtg.data.formats.parallel_rows import Row, padded, read_rows
from topicbtg.data.progress import Reporter
from topicbtg.data.text.windows import require_window
from topicbtg.options import PathLike, optional_path, path_list
from topicbtg.translation.given_files import document_names, read_topic_shares


@dataclass(frozen=True)
class TextSet:
    source: list[str]
    references: list[list[str]]
    document_starts: list[int]
    window: int | None = None
    topic_shares: list[list[float]] | None = None
    """The user's own, for each document."""


def read_set(
    source: PathLike | None,
    references: PathLike | Sequence[PathLike],
    docs: PathLike | None,
    encoding: str,
    reporter: Reporter,
    window: int | None = None,
    *,
    corpus: PathLike | Sequence[PathLike] = (),
    format: str | None = None,
    languages: tuple[str, str] = ("", ""),
) -> TextSet:
    require_window(window, docs is not None)
    paths, corpora = path_list(references), path_list(corpus)
    if source is not None and not paths:
        raise InputError("Give at least one --reference.")
    if source is None and (paths or not corpora):
        raise InputError("Give --source and --reference together, or a bilingual file as --corpus.")
    paths = paths if source is None else [Path(source), *paths]
    docs_path, about_blocks = optional_path(docs), Reporter() if window else reporter
    if corpora or not is_plain(paths, format):
        like = InputFile(None, format, encoding, *languages)
        rows = read_rows(next(iter(paths), None), paths[1:], corpora, docs_path, like, about_blocks)
        return _translated_rows(list(rows), window, reporter)
    texts = [list(read_lines(path, encoding)) for path in paths]
    counts = {str(path): len(lines) for path, lines in zip(paths, texts, strict=True)}
    starts = starts_or_blocks(docs_path, counts, encoding, about_blocks)
    for path, lines in zip(paths, texts, strict=True):
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} has no text. Give some hundreds of sentences and their translations.")
    return TextSet(texts[0], texts[1:], [0] if window else starts, window)


def with_topic_shares(text: TextSet, path: Path, docs: Path | None, topics: int, encoding: str) -> TextSet:
    """The set with the user's own shares for each document, from the file at `path`."""
    names = document_names(docs, encoding)
    shares = read_topic_shares(path, len(text.document_starts), names, topics, encoding)
    return replace(text, topic_shares=shares.tolist())


def _translated_rows(rows: Sequence[Row], window: int | None, reporter: Reporter) -> TextSet:
    usable = [row for row in rows if row.source and any(row.references)]
    if not usable:
        raise InputError("No segment has both a source and a reference. Give some hundreds that do.")
    if len(usable) < len(rows):
        reporter.notice(f"Left out {len(rows) - len(usable):,} segments that lack a source or a reference.")
    starts = [0] if window else document_starts(str(row.document) for row in usable)
    return TextSet([row.source for row in usable], padded([row.references for row in usable]), starts, window)
