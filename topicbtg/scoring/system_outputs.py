"""What `evaluate` compares: systems' outputs and references from files of any format, segment by segment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import document_starts, ids_of_lines
from topicbtg.data.formats import TEXT
from topicbtg.data.formats.input_file import InputFile, may_be_same
from topicbtg.data.formats.parallel import Column, Role, Text, in_step, read_corpus, read_text
from topicbtg.data.formats.parallel_rows import documents_of, numbered, padded, present
from topicbtg.reports.evaluation import SystemOutputs


def read_outputs(
    systems: Sequence[Path],
    references: Sequence[Path],
    corpus: Sequence[Path],
    docs: Path | None,
    like: InputFile,
    source: Path | None = None,
) -> SystemOutputs:
    """`like` gives the files' format, encoding and target language."""
    # A pipe can be read only once.
    read = {path: read_text(replace(like, path=path)) for path in dict.fromkeys([*references, *systems])}
    given = [read[path] for path in references] + ([_joined(corpus, like)] if corpus else [])
    shown = [read_text(replace(like, path=source))] if source else []
    texts = in_step(given + [read[path] for path in systems] + shown)
    texts, shown = (texts[:-1], texts[-1:]) if source else (texts, texts)
    sources = _sources(shown, is_named=source is not None)
    count = len(texts[0].units)
    starts = documents_of(texts)
    ids = next(([name or "" for name in text.documents] for text in texts if any(text.documents)), [])
    if docs is not None:
        ids = ids_of_lines(docs, {text.name: count for text in texts}, like.encoding)
        starts = document_starts(ids)
    if not count:
        raise InputError(f"{texts[0].name} has no lines, so there is nothing to score.")
    if docs is not None and starts == [0]:
        raise InputError(f"{docs} names one document, which cannot be resampled. Leave out --docs.")

    columns = _columns(texts[: len(given)], "reference")
    versions = present([column for _, column in columns])
    scored = [line for line in range(count) if versions[line]]
    notices = [f"Left out {count - len(scored):,} segments that have no reference."] * (len(scored) < count)
    notices += _other_languages(texts)
    outputs = []
    for name, column in _columns(texts[len(given) :], "output"):
        outputs.append((name, [column[line] or "" for line in scored]))
        if missing := sum(column[line] is None for line in scored):
            notices.append(f"{name} lacks {missing:,} segments, which count as empty.")
    documents = list(numbered(starts or [0], count))
    starts = document_starts(str(documents[line]) for line in scored)
    is_plain = source is not None and replace(like, path=source).format == TEXT
    places = list(_places(source, docs, ids, count)) if source and is_plain else [[]] * count
    return SystemOutputs(
        outputs,
        list(zip((name for name, _ in columns), padded([versions[line] for line in scored]), strict=False)),
        starts if len(starts) > 1 else None,
        notices,
        [line + 1 for line in scored],
        [ids[line] if ids else "" for line in scored],
        [sources[line] for line in scored],
        [places[line] for line in scored],
    )


def _sources(texts: Sequence[Text], is_named: bool) -> list[str]:
    """Those of the first text that has any. A plain line counts as a source only in the file that is named as one."""
    for text in texts:
        sources = [
            unit.source if unit.source and (is_named or unit.references != {"": unit.source}) else ""
            for unit in text.units
        ]
        if any(sources):
            break
    return sources


def _places(source: Path, docs: Path | None, ids: Sequence[str], count: int) -> Iterator[list[str]]:
    """The arguments with which `topicbtg explain` finds each line of a plain file. It counts within a document."""
    for start, end in pairwise([*(document_starts(ids) if docs else [0]), count]):
        document = ["--docs", str(docs), f"--document={ids[start]}"] if docs else []
        yield from ([str(source), *document, "--lines", str(number)] for number in range(1, end - start + 1))


def _other_languages(texts: Sequence[Text]) -> Iterator[str]:
    declared = {unit.language: text.name for text in texts for unit in text.units}
    for first, second in combinations(declared, 2):
        if not may_be_same(first, second):
            yield (
                f"{declared[first]} holds translations into {first}, but {declared[second]} into {second}. "
                "Check that they are the right files."
            )
            return


def _joined(corpus: Sequence[Path], like: InputFile) -> Text:
    """Several bilingual files as one test set, which then pairs by position."""
    texts = [text for path in corpus for text in read_corpus(replace(like, path=path))]
    if len(texts) == 1:
        return texts[0]
    units = [
        replace(unit, document=f"{number} {unit.document}", key=None)
        for number, text in enumerate(texts)
        for unit in text.units
    ]
    return Text.of("--corpus", units)


def _columns(texts: Sequence[Text], role: Role) -> list[tuple[str, Column]]:
    named = []
    for text in texts:
        columns = text.columns(role)
        named += [
            (f"{text.name} ({who})" if len(columns) > 1 else text.name, each) for who, each in columns.items()
        ]
    return named
