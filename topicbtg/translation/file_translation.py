"""Translating a file that has a structure, or a folder of files, into the same shape."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TextIO

from topicbtg.cluster.streaming import map_in_threads
from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.files.documents import within_limit
from topicbtg.data.formats import module_of, uncompressed
from topicbtg.data.formats.input_file import InputFile, UnsupportedError
from topicbtg.data.formats.plain import files_under
from topicbtg.data.markup.segment import Segment
from topicbtg.data.progress import Reporter
from topicbtg.translation.result import Translation

Best = Callable[[Iterable[Sequence[str | Segment]]], Iterator[Translation]]
"""The best translation of each line of some documents."""

_ASSETS = re.compile(
    r"\.(?:css|m?js|map|json|ya?ml|toml|ini|py|sh|png|jpe?g|gif|svg|ico|webp|avif|bmp|pdf|zip|mo|mp[34]|mkv|webm"
    r"|woff2?|[ot]tf|eot|doc|xlsx?|pptx?)",
    re.IGNORECASE,
)


def translate_file(file: InputFile, best: Best) -> str:
    """The translation of a file whose format is text, such as HTML."""
    translated = translated_content(file, best)
    assert isinstance(translated, str)
    return translated


def translated_content(file: InputFile, best: Best) -> str | bytes:
    """The translation of any file: bytes if its format is binary."""

    def engine(documents: Sequence[Sequence[Segment]]) -> list[Segment]:
        _require_limits(file, documents)
        return list(map(_segment_of, best(documents)))

    translated: str | bytes = module_of(file.format).translate(file, engine)
    return translated


def _segment_of(translation: Translation) -> Segment:
    """Without marks a segment is a line, and comes out as in plain text: on one line, and empty if it is blank."""
    segment = translation._segment or Segment(translation.text)
    return segment if segment.marks else replace(segment, text=" ".join(segment.text.strip().splitlines()))


def write_content(stream: TextIO, content: str | bytes) -> None:
    if isinstance(content, str):
        stream.write(content)
    else:
        stream.buffer.write(content)


def translate_tree(
    folder: InputFile, root: Path, output: Path, best: Best, at_once: int, reporter: Reporter
) -> None:
    """Each file is a document. Pictures, style sheets and the like are copied, so that a site still works."""
    files = [replace(folder, path=path) for path in files_under(root)]
    # Every file is parsed before any is written, so a bad one leaves the output folder as it was.
    plan: dict[Path, tuple[Path, InputFile | None]] = {}
    for file in files:
        assert file.path is not None
        is_text = _is_translatable(file, file.path)
        destination = output / (uncompressed(file.path) if is_text else file.path).relative_to(root)
        if destination in plan:
            raise InputError(
                f"{plan[destination][0]} and {file.path} would both become {destination}. Remove one."
            )
        plan[destination] = file.path, file if is_text else None
    inputs = {path.resolve() for path, _ in plan.values()}
    for destination in plan:
        if destination.resolve() in inputs or destination.resolve().is_relative_to(root.resolve()):
            raise InputError(
                f"--output {output} would write into the input, {root}. Choose a folder beside it."
            )
    if output.exists() and not output.is_dir():
        raise InputError(f"--output {output} is a file, but the input is a folder. Name a folder.")

    text_files = (text_file for _, text_file in plan.values() if text_file)
    translations = map_in_threads(partial(translated_content, best=best), text_files, at_once)
    with reporter.task(f"Translating {root}") as advance, closing(translations):
        for destination, (path, text_file) in plan.items():
            destination.parent.mkdir(parents=True, exist_ok=True)
            with replacing(destination) as stream:
                if text_file:
                    write_content(stream, next(translations))
                else:
                    with path.open("rb") as original:
                        shutil.copyfileobj(original, stream.buffer)
            advance(1 / len(plan))
    if copied := [path for path, text_file in plan.values() if text_file is None]:
        reporter.notice(f"Copied {len(copied):,} of {len(plan):,} files untranslated, such as {copied[0]}.")


def _is_translatable(file: InputFile, path: Path) -> bool:
    def unchanged(documents: Sequence[Sequence[Segment]]) -> list[Segment]:
        _require_limits(file, documents)
        return [segment for document in documents for segment in document]

    if _ASSETS.fullmatch(uncompressed(path).suffix) and file.named_format is None:
        return False
    try:
        module_of(file.format).translate(file, unchanged)
    except UnsupportedError:
        return False
    return True


def _require_limits(file: InputFile, documents: Sequence[Sequence[Segment]]) -> None:
    for document in documents:
        for text in within_limit((segment.text for segment in document), file.name):
            file.require_length(text)
