"""`export`: a model as the files that Moses's tools read."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from topicbtg.data.errors import InputError
from topicbtg.data.files.atomic import replacing
from topicbtg.data.progress import Reporter
from topicbtg.data.text.word_ids import Sentences
from topicbtg.model_folder import ModelFolder
from topicbtg.models.alignment.links import Links
from topicbtg.models.lm import _lm, kneser_ney
from topicbtg.models.lm.arpa import write_arpa
from topicbtg.models.lm.language_model import BINARY_FILE, LanguageModelSettings, binary_path
from topicbtg.models.phrases.moses_table import moses_blocks
from topicbtg.models.phrases.moses_words import to_moses
from topicbtg.models.store.disk_arrays import StoredRows
from topicbtg.models.store.model_files import require_outside_models
from topicbtg.models.store.part import Part
from topicbtg.options import thread_count
from topicbtg.training.memory import memory_bytes, open_workspace
from topicbtg.training.parts import building
from topicbtg.training.text import load_sentences

_SHOWN_LINES = 10
# The weights are those that Moses's own training starts from.
_CONFIGURATION = """\
[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
6

[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TranslationModel0 num-features=4 path=phrase-table input-factor=0 output-factor=0
Distortion
KENLM name=LM0 factor=0 path={lm} order={order}

[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
TranslationModel0= 0.2 0.2 0.2 0.2
Distortion0= 0.3
LM0= 0.5
"""


def export_model(model: Path, output: Path, reporter: Reporter) -> None:
    require_outside_models("--output", output, model)
    folder = ModelFolder.open(model)
    folder.require_unpacked("the whole phrase table, and the text from which the language model is listed")
    for name in ("text", "phrases", "links", "lm"):
        folder.part(name).verify()
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"--output {output} cannot be a folder: {error.strerror}. Choose another path."
        ) from None
    for path in output.iterdir():  # any of them may be a link into a model
        if path.is_symlink():
            require_outside_models("--output", path)
    vocabularies = folder.vocabularies()
    source_words, target_words = (list(map(to_moses, vocabulary.words)) for vocabulary in vocabularies)
    text = folder.part("text")
    with reporter.task("Text and word links"):
        _write(output / "corpus.source", _lines(load_sentences(text, "source"), source_words))
        _write(output / "corpus.target", _lines(load_sentences(text, "target"), target_words))
        _write(output / "corpus.links", _link_lines(folder.part("links").load(Links)))
        _write_skipped(text, output / "skipped-lines", reporter)
    with reporter.task("Phrase table"), replacing(output / "phrase-table") as file:
        file.buffer.writelines(moses_blocks(folder.phrase_table(), *vocabularies))
    with reporter.task("Language model"):
        lm = _export_lm(folder, target_words, output, reporter)
    order = _lm.BinaryModel(binary_path(folder.part("lm"))).order
    _write(output / "moses.ini", [_CONFIGURATION.format(lm=lm.name, order=order)])


def _write_skipped(text: Part, path: Path, reporter: Reporter) -> None:
    """Lists the input lines that the corpus files lack, counted from 1, so that users can line the files up."""
    is_skipped = np.ones(
        sum(int(text.report[key]) for key in ("pairs", "skipped_empty", "skipped_long")), bool
    )
    is_skipped[text.array("line_numbers")] = False
    numbers = np.flatnonzero(is_skipped) + 1
    _write(path, (f"{number}\n" for number in numbers))
    if len(numbers):
        shown = ", ".join(map(str, numbers[:_SHOWN_LINES])) + " and more" * (len(numbers) > _SHOWN_LINES)
        reporter.notice(
            f"Training skipped {len(numbers):,} of {len(is_skipped):,} pairs, so the corpus files lack "
            f"line{'s' * (len(numbers) > 1)} {shown}. {path} lists them."
        )


def _export_lm(folder: ModelFolder, spellings: list[str], output: Path, reporter: Reporter) -> Path:
    """KenLM's hash tables cannot be listed, so the same n-grams are estimated again from the stored text."""
    part = folder.part("lm")
    if not part.settings:
        reporter.notice(
            "The language model came from --lm and is stored in KenLM's binary format, so it is exported as "
            "lm.kenlm, with its words spelt as they were."
        )
        with part.path(BINARY_FILE).open("rb") as stored, replacing(output / "lm.kenlm") as file:
            shutil.copyfileobj(stored, file.buffer)
        return output / "lm.kenlm"
    text = folder.part("text")
    texts = [
        StoredRows(text.stored(f"{name}_words"), text.stored(f"{name}_offsets"))
        for name in ("target", "mono")
    ]
    minimum_counts = LanguageModelSettings(**part.settings).minimum_count_by_order()
    with (
        replacing(output / "lm.arpa") as file,
        tempfile.TemporaryDirectory(dir=output) as scratch,
        building(Path(scratch)),
        open_workspace(Path(scratch), memory_bytes(None), thread_count(None)) as workspace,
    ):
        model = kneser_ney.estimate(texts, len(spellings), minimum_counts, workspace, workspace.scratch)
        write_arpa(model, spellings, file.buffer, workspace, workspace.scratch)
    return output / "lm.arpa"


def _lines(sentences: Sentences, spellings: list[str]) -> Iterator[str]:
    for number in range(len(sentences)):
        yield " ".join(map(spellings.__getitem__, sentences[number].tolist())) + "\n"


def _link_lines(links: Links) -> Iterator[str]:
    # Each link is read as one number, whose text is made only once.
    numbers, spelt = links.pairs.view("<u4").reshape(-1), cache(lambda link: f"{link & 0xFFFF}-{link >> 16}")
    for first, last in pairwise(links.offsets.tolist()):
        yield " ".join(map(spelt, numbers[first:last].tolist())) + "\n"


def _write(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as file:
        file.writelines(lines)
