"""The demo's real corpus: LibreOffice's help in Chinese and English, from its Debian packages."""

import hashlib
import tempfile
from pathlib import Path

from topicbtg.data.demo.apt import unpack_packages
from topicbtg.data.demo.help_pages import pair_pages
from topicbtg.data.demo.splits import (
    CorpusUnavailable,
    DemoCorpus,
    Document,
    split_documents,
    write_corpus,
    write_lines,
)
from topicbtg.data.progress import Reporter

HELD_OUT_LINES = 800

_PACKAGES = ("libreoffice-help-zh-cn", "libreoffice-help-en-us")
_HELP_FOLDER = Path("usr/share/libreoffice/help")
_DESCRIPTION = (
    "LibreOffice's help pages, written and translated by the LibreOffice contributors and licensed under "
    f"MPL-2.0, from the Debian packages {' and '.join(_PACKAGES)}."
)
# Raise this when the same packages would give other files, so that an earlier run's are not reused.
_RECIPE_VERSION = 1


def fetch_libreoffice_help(folder: Path, reporter: Reporter) -> DemoCorpus:
    """Writes the corpus into `folder`, unless it is already there and whole. A page is a document.

    Raises `CorpusUnavailable` if the machine has no apt, no network or no such packages.
    """
    corpus = DemoCorpus.in_folder(folder, "libreoffice-help", _DESCRIPTION)
    receipt = folder / "libreoffice-help.receipt"
    if _is_whole(corpus, receipt):
        return corpus
    pages = _fetch_pages(reporter)
    sets = split_documents([pages], HELD_OUT_LINES)
    if not all(sets):
        raise CorpusUnavailable(
            f"the packages have too few translated HTML pages ({len(pages)}) under /{_HELP_FOLDER}"
        )
    write_corpus(corpus, sets)
    write_lines(receipt, [_fingerprint(corpus)])
    return corpus


def _fetch_pages(reporter: Reporter) -> list[Document]:
    with tempfile.TemporaryDirectory(prefix="topicbtg-") as scratch:
        with reporter.task("Downloading LibreOffice's help") as advance:
            help_folder = unpack_packages(_PACKAGES, Path(scratch), advance) / _HELP_FOLDER
        with reporter.task("Pairing paragraphs") as advance:
            return pair_pages(help_folder / "zh-CN" / "text", help_folder / "en-US" / "text", advance)


def _is_whole(corpus: DemoCorpus, receipt: Path) -> bool:
    """Whether the corpus's files still have the checksums that an earlier run wrote to `receipt`."""
    try:
        return receipt.read_bytes().strip() == _fingerprint(corpus).encode()
    except OSError:
        return False


def _fingerprint(corpus: DemoCorpus) -> str:
    digests = (hashlib.sha256(path.read_bytes()).hexdigest() for path in corpus.files)
    return " ".join([str(_RECIPE_VERSION), *digests])
