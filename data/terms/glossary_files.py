"""Glossaries as users keep them: a table of two columns, a TBX termbase, or any other bilingual file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from topicbtg.data.formats import TEXT, tbx, uncompressed
from topicbtg.data.formats.input_file import InputFile
from topicbtg.data.formats.parallel import read_text
from topicbtg.data.formats.tables import delimited
from topicbtg.data.formats.units import Unit, one_line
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
    """Reads the files into one glossary, with a notice for entries that look like mistakes.

    The tokenisers and vocabularies are the source's and the target's. They show whether a file runs the wrong way.
    """

    def known(entries: Iterable[tuple[str, str]]) -> int:
        return sum(
            all(vocabulary.encode(tokenizer.fold(tokenizer.tokenize(text))))
            for entry in entries
            for text, tokenizer, vocabulary in zip(entry, tokenizers, vocabularies, strict=True)
        )

    glossary = Glossary(tokenizers[0])
    source_language, target_language = (each.tag for each in tokenizers)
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
    """Returns a file's terms, each with its translation or an empty string."""
    assert file.path is not None
    extension = uncompressed(file.path).suffix.lower()
    if extension in _WORKBOOKS:
        raise file.error(None, "a workbook cannot be read. Save its sheet as CSV UTF-8.")
    if extension in (".tbx", ".xml") and (root := parse(file).root).name in tbx.ROOTS:
        return tbx.entries(file, root)
    if file.format in (TEXT, "tsv", "csv") and not file.path.is_dir():
        table = replace(file, named_format="tsv") if file.format == TEXT else file
        units: Iterable[Unit] = delimited.read(table, needs_target=True)
    else:
        units = read_text(file).units
    pairs = ((unit.source or "", next(iter(unit.references.values()), "")) for unit in units)
    entries = [(one_line(term), one_line(target)) for term, target in pairs if term.strip()]
    if not any(target for _, target in entries):
        raise file.error(
            None,
            "no term has a translation. Give two columns, parted by tabs in a .tsv file or by commas in a .csv file.",
        )
    return entries
