"""Parallel text from files of any format: one bilingual file, or several files that are paired here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Literal, NoReturn, Self

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import require_equal_lengths
from topicbtg.data.files.spool import Spool
from topicbtg.data.formats import TEXT, format_of, module_of, uncompressed
from topicbtg.data.formats.input_file import InputFile, UnsupportedError
from topicbtg.data.formats.locales.partners import is_locale_file, language_pair
from topicbtg.data.formats.plain import files_under
from topicbtg.data.formats.units import Unit, one_line, parts_of
from topicbtg.data.terms.translation_memory import form_context

Role = Literal["source", "reference", "output"]
Column = list[str | None]
"""One version of every segment. None where the file lacks it."""

_BILINGUAL = ("tsv", "csv", "jsonl", "sgml", "xml", "tmx", "xliff", "po")


@dataclass(frozen=True)
class Text:
    """The units of a file or folder, and the name that messages call it by."""

    name: str
    units: Spool[Unit]

    @classmethod
    def of(cls, name: str, units: Iterable[Unit]) -> Self:
        return cls(name, Spool(name, units))

    def columns(self, role: Role) -> dict[str, Column]:
        """The texts in this role, as a column for each translator or system."""
        versions = list(self.versions(role))
        names = dict.fromkeys(name for version in versions for name in version)
        return {name: [version.get(name) for version in versions] for name in names or [""]}

    def versions(self, role: Role) -> Iterator[dict[str, str]]:
        """Each unit's texts in this role, by translator or system, in the order in which those first appear."""
        ranks: dict[str, int] = {}
        for version in self._versions(role):
            ranked = sorted(version, key=lambda name: ranks.setdefault(name, len(ranks)))
            yield {name: version[name] for name in ranked}
        if self.units and not ranks:
            lacking = {"source": "source text", "reference": "finished translations"}.get(
                role, "translations"
            )
            raise InputError(f"{self.name} holds no {lacking}. Check that it is the right file.")

    def _versions(self, role: Role) -> Iterator[Mapping[str, str]]:
        """Each unit's texts in this role. Where a unit has no system's output, its reference is scored as one."""
        if role == "source":
            return ({} if unit.source is None else {"": unit.source} for unit in self.units)
        if role == "reference":
            return (unit.references for unit in self.units)
        # A catalogue that was partly translated before holds both kinds, and a table both in a row.
        named = any(name for unit in self.units for name in unit.outputs)
        return (unit.outputs if named else unit.outputs or unit.references for unit in self.units)

    @property
    def documents(self) -> Iterator[str | None]:
        return (unit.document for unit in self.units)


def read_pairs(
    path: Path, source_language: str, target_language: str, format: str | None = None, encoding: str = "utf-8"
) -> list[list[tuple[str, str]]]:
    """The source and target pairs of a bilingual file or a folder of them, by document, without tags.

    Untranslated and unreviewed segments are left out. A file that runs the other way is turned round.
    """
    texts = read_corpus(InputFile(path, format, encoding, source_language, target_language))
    return [pairs for text in texts for pairs in pairs_by_document(text.units)]


def read_entries(
    path: Path, source_language: str, target_language: str, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[tuple[str, str, str]]:
    """The source, target and context of each entry for a memory: what `read_pairs` finds, its parts and plural forms.

    A target keeps its line breaks. A part never replaces a message that people translated by itself.
    """
    wholes = set()
    for text in read_corpus(
        InputFile(path, format, encoding, source_language, target_language), keeps_lines=True
    ):
        for unit in text.units:
            for form_source, form, number in unit.forms:
                yield one_line(form_source), form, form_context(unit.context, number)
            for whole in unit.references.values() if unit.source else ():
                wholes.add((source := one_line(unit.source or ""), unit.context))
                yield from [(source, whole, unit.context)] if whole else []
                for part, target in parts_of(unit, whole, target_language):
                    if target and (part, unit.context) not in wholes:
                        yield one_line(part), target, unit.context


def pairs_by_document(units: Iterable[Unit]) -> Iterator[list[tuple[str, str]]]:
    """Groups the pairs by document. Each translator's version of a document counts as a document of its own."""
    for _, run in groupby(units, lambda unit: unit.document):
        versions: dict[str, list[tuple[str, str]]] = {}
        for unit in run:
            for name, target in unit.references.items():
                if unit.source and target:
                    versions.setdefault(name, []).append((unit.source, target))
        yield from versions.values()


def read_corpus(corpus: InputFile, keeps_lines: bool = False) -> Iterator[Text]:
    """A bilingual file, or those of a folder that have translations. A locale file is read with its counterpart."""
    if corpus.path is not None and not corpus.path.exists():
        raise corpus.error(None, "no such file. Check the path.")
    if corpus.path is not None and corpus.path.is_dir():
        texts = _bilingual_texts(
            [replace(corpus, path=path) for path in files_under(corpus.path)], keeps_lines
        )
    elif is_locale_file(corpus):
        texts = iter(
            [_paired_by_key(*(language_pair(corpus) or _refuse_lone_locale_file(corpus)), keeps_lines)]
        )
    else:
        texts = iter([] if corpus.format == TEXT else [read_text(corpus, keeps_lines)])
    has_texts = has_pairs = False
    for text in texts:
        has_texts = True
        if any(unit.source and unit.references for unit in text.units):
            has_pairs = True
            yield text
    if not has_texts:
        raise corpus.error(
            None,
            f"a bilingual file is needed. Give it the extension of one of {', '.join(_BILINGUAL)}, or name "
            "its --format. Plain text needs a file for each language, and so do locale files.",
        )
    if not has_pairs:
        raise corpus.error(
            None,
            "no segment has both a source and a finished translation. Those marked for review do not count, "
            "and a table needs columns named source and target, or named for the two languages.",
        )


def _bilingual_texts(files: Iterable[InputFile], keeps_lines: bool) -> Iterator[Text]:
    """The texts among a folder's files. Each pair of locale files is read once, and other languages' not at all."""
    seen = set()
    for file in files:
        with suppress(UnsupportedError):
            if not is_locale_file(file):
                yield from [read_text(file, keeps_lines)] if file.format in _BILINGUAL else []
            elif (pair := language_pair(file)) and (target := Path(pair[1].name).absolute()) not in seen:
                seen.add(target)
                yield _paired_by_key(*pair, keeps_lines)


def _paired_by_key(source: InputFile, target: InputFile, keeps_lines: bool) -> Text:
    translations = {unit.key: unit.references for unit in read_text(target, keeps_lines).units}
    units = read_text(source, keeps_lines).units
    return Text.of(target.name, (replace(unit, references=translations.get(unit.key, {})) for unit in units))


def _refuse_lone_locale_file(file: InputFile) -> NoReturn:
    source, target = file.source_language or "en", file.target_language or "de"
    raise file.error(
        None,
        "a locale file holds one language, and no file of the other was found beside it. Name the two as in "
        f"{source}.json and {target}.json, {source}/app.yml and {target}/app.yml, or values/ and values-{target}/. "
        "Or give each file to its own option, such as --source and --target.",
    )


def read_text(file: InputFile, keeps_lines: bool = False) -> Text:
    """The units of a file or a folder, each on one line unless `keeps_lines` is set."""
    if file.path is not None and file.path.is_dir():
        return Text.of(file.name, _read_folder(file, file.path))
    module = module_of(file.format)
    if not hasattr(module, "read"):
        raise UnsupportedError(
            f"{file.name}: {file.format} can only be translated. If it is one segment a line, add --format text."
        )
    units = module.read(file)
    return Text.of(file.name, units if file.format == TEXT else _checked(file, units, keeps_lines))


def is_plain(paths: Sequence[Path], format: str | None) -> bool:
    return all(format_of(path, format) == TEXT and not path.is_dir() for path in paths)


def in_step(texts: Sequence[Text]) -> list[Text]:
    """The texts in one order: by the segments' ids where all have them, else as they are."""
    has_keys = all(text.units and next(iter(text.units)).key is not None for text in texts)
    # Only texts that are out of order need an index, which holds them in memory.
    rows = zip_longest(*((unit.key for unit in text.units) for text in texts), fillvalue="")
    if not has_keys or all(len(set(keys)) == 1 for keys in rows):
        require_equal_lengths({text.name: len(text.units) for text in texts})
        return list(texts)
    indexes = [_by_key(text.units) for text in texts]
    if all(unit.is_resource for index in indexes for unit in index.values()):
        return [_under_keys_of(texts[0], text, index) for text, index in zip(texts, indexes, strict=True)]
    everything = {key: text.name for text, index in zip(texts, indexes, strict=True) for key in index}
    for text, index in zip(texts, indexes, strict=True):
        for key, owner in everything.items():
            if key not in index:
                size = next(len(other.units) for other in texts if other.name == owner)
                raise InputError(
                    f"{text.name} lacks {key[0]}, which {owner} has. They hold {len(text.units)} and {size} "
                    "segments. Give files of the same text."
                )
    return [
        Text.of(text.name, (index[key] for key in everything))
        for text, index in zip(texts, indexes, strict=True)
    ]


def _under_keys_of(first: Text, text: Text, index: Mapping[tuple[str | None, int], Unit]) -> Text:
    """A locale file's units in the order of the `first` file's keys. A key that it lacks gives an empty unit."""
    keys = _by_key(first.units)
    if index.keys().isdisjoint(keys):
        raise InputError(
            f"{first.name} and {text.name} have no key in common. Give files of the same messages."
        )
    return Text.of(
        text.name,
        (index.get(key) or Unit(document=unit.document, key=unit.key) for key, unit in keys.items()),
    )


def _by_key(units: Iterable[Unit]) -> dict[tuple[str | None, int], Unit]:
    """Indexes the units by key and by occurrence, so that keys which repeat are paired in their order."""
    seen: Counter[str | None] = Counter()
    index = {}
    for unit in units:
        seen[unit.key] += 1
        index[unit.key, seen[unit.key]] = unit
    return index


def _read_folder(folder: InputFile, root: Path) -> Iterator[Unit]:
    paths = files_under(root)
    names = [uncompressed(path.relative_to(root)) for path in paths]
    # a.zh pairs with a.en, unless the extension is what tells the files apart.
    stems = [name.with_suffix("") for name in names]
    for path, name in zip(paths, stems if len(set(stems)) == len(stems) else names, strict=True):
        for number, unit in enumerate(read_text(replace(folder, path=path)).units, start=1):
            place = unit.key or f"line {number}"
            yield replace(unit, document=f"{name} {unit.document or ''}", key=f"{place} of {name}")


def _checked(file: InputFile, units: Iterator[Unit], keeps_lines: bool) -> Iterator[Unit]:
    def line(text: str) -> str:
        file.require_length(text)
        return text.strip() if keeps_lines else one_line(text)

    for unit in units:
        yield Unit(
            None if unit.source is None else line(unit.source),
            {name: line(text) for name, text in unit.references.items()},
            {name: line(text) for name, text in unit.outputs.items()},
            unit.document,
            unit.key,
            unit.language,
            unit.context,
            tuple((line(source), line(target)) for source, target in unit.parts) if unit.parts else (),
            unit.count,
            unit.is_resource,
            unit.forms,
        )
