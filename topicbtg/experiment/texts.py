"""The tuning set and the named test sets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from topicbtg.data.errors import InputError
from topicbtg.data.files.documents import BLOCK_LINES
from topicbtg.data.progress import Reporter
from topicbtg.scoring.set_files import TextSet, read_set
from topicbtg.training.parts import fingerprint
from topicbtg.tuning.metrics import ReferenceMetric, prepare_metric

TUNING = "tuning"
FEWEST_DOCUMENTS = 10
"""A set with fewer documents is resampled by line, since so few would say little."""

_NAME = re.compile(r"\w[\w.+-]{0,39}")
_FORM = "NAME=SOURCE,REFERENCE[,REFERENCE...][,docs=FILE]"


@dataclass(frozen=True)
class TextFiles:
    name: str
    source: Path
    references: Sequence[Path]
    docs: Path | None = None


@dataclass(frozen=True, eq=False)
class NamedText:
    name: str
    text: TextSet
    has_ids: bool
    _metrics: dict[str, ReferenceMetric] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        return fingerprint([self.text.source, self.text.references, self.text.document_starts])

    def metric(self, name: str) -> ReferenceMetric:
        if name not in self._metrics:
            self._metrics[name] = prepare_metric(name, self.text.references, lowercase=True)
        return self._metrics[name]

    @property
    def documents(self) -> int:
        return len(self.text.document_starts)

    @property
    def can_resample_documents(self) -> bool:
        return self.has_ids and self.documents >= FEWEST_DOCUMENTS


def parse_test_set(given: str) -> TextFiles:
    name, _, listed = (piece.strip() for piece in given.partition("="))
    items = [item.strip() for item in listed.split(",") if item.strip()]
    docs = [Path(item.removeprefix("docs=")).expanduser() for item in items if item.startswith("docs=")]
    paths = [Path(item).expanduser() for item in items if not item.startswith("docs=")]
    if not _NAME.fullmatch(name) or len(paths) < 2 or len(docs) > 1:
        raise InputError(
            f"--test {given!r} is not {_FORM}. An example is --test news=news.zh,news.en,docs=news.docs."
        )
    for path in paths[1:]:
        if {".docs", ".ids"} & set(path.suffixes):
            raise InputError(
                f"--test {name}: {path} looks like document ids, not a reference. Write docs={path}."
            )
    return TextFiles(name, paths[0], paths[1:], docs[0] if docs else None)


def read_texts(sets: Sequence[TextFiles], encoding: str, reporter: Reporter) -> list[NamedText]:
    texts: list[NamedText] = []
    for files in sets:
        if any(files.name == text.name for text in texts):
            raise InputError(f"The name {files.name!r} is taken. Give that --test another.")
        read = read_set(files.source, files.references, files.docs, encoding, Reporter())
        text = NamedText(files.name, read, files.docs is not None)
        if not text.has_ids:
            reporter.notice(
                f"The set {text.name} has no document ids, so every {BLOCK_LINES} lines count as a document "
                "and its p-values resample lines."
            )
        elif not text.can_resample_documents:
            reporter.notice(
                f"The set {text.name} has too few documents to resample ({text.documents}), "
                "so its p-values resample lines."
            )
        texts.append(text)
    return texts
