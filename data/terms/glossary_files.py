"""Glossaries as users keep them: a table of two columns, a TBX termbase, or any other bilingual file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from topicbtg.data.formats import TEXT, tbx, uncompressed
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import read_text
from topicbtg.data.formats.xml_tree import parse
from topicbtg.data.progress import Reporter
from topicbtg.data.terms.glossary import Glossary
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.data.text.vocabulary import Vocabulary

_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_DIRECTION_SAMPLE = 100


def read_glossary(
    paths: Iterable[Path],
    tokenizers: tuple[Tokenizer, Tokenizer],
    vocabularies: tuple[Vocabulary, Vocabulary],
    encoding: str,
    reporter: Reporter,
) -> Glossary:
    """The tokenisers and vocabularies are the source's and the target's."""

    def known(entries: Iterable[tuple[str, str]]) -> int:
        return sum(
            all(vocabulary.encode(tokenizer.fold(tokenizer.tokenize(text))))
            for entry in entries
            for text, tokenizer, vocabulary in zip(entry, tokenizers, vocabularies, strict=True)
        )

    glossary, (source_language, target_language) = (
        Glossary(tokenizers[0]),
        (each.language for each in tokenizers),
    )
    for path in paths:
        entries = _entries(InputFile(path, None, encoding, source_language, target_language))
        sample = entries[:_DIRECTION_SAMPLE]
        if known((target, term) for term, target in sample) > known(sample):
            reporter.notice(
                f"{path} seems to go from {target_language} to {source_language}, so its terms may never match. "
                f"Put the {source_language} column first, or name the languages in a first row."
            )
        changed = [
            term for term, target in entries if target and glossary.add(term, target) not in (None, target)
        ]
        for terms, fate in (
            ([term for term, target in entries if not target], "Terms with no translation are left out"),
            (changed, "Terms that are given twice take their last translation"),
        ):
            if terms:
                reporter.notice(f"{path}: {fate} ({len(terms):,}, such as {terms[0]!r}).")
    return glossary


def _entries(file: InputFile) -> list[tuple[str, str]]:
    assert file.path is not None
    extension = uncompressed(file.path).suffix.lower()
    if extension in _WORKBOOKS:
        raise file.error(None, "a workbook cannot be read. Save its sheet as CSV UTF-8.")
    if extension in (".tbx", ".xml") and (root := parse(file).root).name in tbx.ROOTS:
        return tbx.entries(file, root)
    units = read_text(replace(file, named_format="tsv") if file.format == TEXT else file).units
    entries = [(unit.source, next(iter(unit.references.values()), "")) for unit in units if unit.source]
    if not any(target for _, target in entries):
        raise file.error(
            None,
            "no term has a translation. Give two columns, parted by tabs in a .tsv file or by commas in a .csv "
            "file, under a first row that names them source and target. Without that row, a first term "
            "such as `text` is taken for a column's name.",
        )
    return entries
