"""A demo corpus on disk, and the split of its documents into training, tuning and test sets."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from topicbtg.data.errors import InputError, TopicBtgError
from topicbtg.data.files.atomic import replacing

# Lines in a held-out document. A shorter one shows no topic, and a longer one would dominate its set.
_HELD_OUT_LENGTHS = range(5, 61)


class CorpusUnavailable(TopicBtgError):
    """A corpus cannot be fetched on this machine. The message is a clause, for the caller to put in a sentence."""


@dataclass(frozen=True)
class Split:
    """Three line-aligned files: Chinese, English and document ids."""

    source: Path
    target: Path
    docs: Path


@dataclass(frozen=True)
class DemoCorpus:
    """Chinese-English text. `description` is one sentence for the user, with the credit and licence."""

    name: str
    description: str
    train: Split
    dev: Split
    test: Split

    @classmethod
    def in_folder(cls, folder: Path, name: str, description: str) -> "DemoCorpus":
        """Names the corpus's files, whether or not they have been written."""
        train, dev, test = (
            Split(folder / f"{stem}.zh", folder / f"{stem}.en", folder / f"{stem}.docs")
            for stem in ("train", "dev", "test")
        )
        return cls(name, description, train, dev, test)

    @property
    def files(self) -> list[Path]:
        splits = (self.train, self.dev, self.test)
        return [path for split in splits for path in (split.source, split.target, split.docs)]


class Pair(NamedTuple):
    source: str
    target: str


class Document(NamedTuple):
    name: str
    pairs: Sequence[Pair]


class DocumentSets(NamedTuple):
    train: list[Document]
    dev: list[Document]
    test: list[Document]


def split_documents(groups: Sequence[Sequence[Document]], held_out_lines: int) -> DocumentSets:
    """Split whole documents into sets, so that every group gives dev and test about `held_out_lines` lines each.

    A held-out document loses each line that another document also has, in either language and ignoring case, so neither
    boilerplate nor training text is scored. Documents are taken in the order of their names' hashes, so the split is
    the same on every machine, and a new edition of a corpus changes it little.
    """
    shared = _shared_lines(document for group in groups for document in group)
    sets = DocumentSets([], [], [])
    for group in groups:
        dev_lines = test_lines = 0
        for document in sorted(group, key=lambda document: hashlib.sha256(document.name.encode()).digest()):
            own = _own_lines(document, shared)
            if len(own.pairs) not in _HELD_OUT_LENGTHS or min(dev_lines, test_lines) >= held_out_lines:
                sets.train.append(document)
            elif test_lines <= dev_lines:
                sets.test.append(own)
                test_lines += len(own.pairs)
            else:
                sets.dev.append(own)
                dev_lines += len(own.pairs)
    for documents in sets:
        documents.sort(key=lambda document: document.name)
    return sets


def write_corpus(corpus: DemoCorpus, sets: DocumentSets) -> None:
    for split, documents in zip((corpus.train, corpus.dev, corpus.test), sets, strict=True):
        write_lines(split.source, (pair.source for document in documents for pair in document.pairs))
        write_lines(split.target, (pair.target for document in documents for pair in document.pairs))
        write_lines(split.docs, (document.name for document in documents for _ in document.pairs))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Writes a file atomically. A file that already has this content is left alone, and keeps its modification time."""
    content = "".join(f"{line}\n" for line in lines)
    try:
        if path.is_file() and path.read_bytes() == content.encode():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another folder.") from error


def _shared_lines(documents: Iterable[Document]) -> set[str]:
    """The case-folded lines, of either language, that more than one document has."""
    counts: Counter[str] = Counter()
    for document in documents:
        counts.update({side.casefold() for pair in document.pairs for side in pair})
    return {line for line, count in counts.items() if count > 1}


def _own_lines(document: Document, shared: set[str]) -> Document:
    """Return the document without its repeated pairs, and without those that have a side in `shared`."""
    distinct = dict.fromkeys(document.pairs)
    return Document(document.name, [pair for pair in distinct if shared.isdisjoint(map(str.casefold, pair))])
