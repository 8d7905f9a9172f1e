"""`pack`: a small copy of a model that holds one system, and no running text unless the memory is kept."""

import os
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from topicbtg.data.errors import InputError, ModelError
from topicbtg.data.progress import Reporter
from topicbtg.learning.training_memory import PART as MEMORY
from topicbtg.model_folder import PARTS, ModelFolder
from topicbtg.models.lm.compact import write_compact
from topicbtg.models.lm.language_model import COMPACT_FILE, ProbingTables, binary_path
from topicbtg.models.phrases.pruning import TablePruning, write_pruned
from topicbtg.models.phrases.table import PhraseTable
from topicbtg.models.store.model_files import CORRECTIONS, WEIGHTS, require_outside_models
from topicbtg.models.store.part import Part, checksum
from topicbtg.models.topics.model import TopicModel
from topicbtg.translation.confidence import calibration_path
from topicbtg.translation.loaded_system import LoadedSystem
from topicbtg.translation.teacher import corrections_of

# The text and topic parts also hold the corpus. Their files are listed by name, so that a new one stays out of a pack
# until someone has thought about what it reveals.
_WORD_LISTS = ("source_vocabulary", "target_vocabulary", "cased_vocabulary", "case_pairs", "habits")
_SENTENCES = ("source_words", "source_offsets", "target_words", "target_offsets")


def pack_model(model: Path, output: Path, system: str, keep_memory: bool, reporter: Reporter) -> None:
    loaded = LoadedSystem(ModelFolder.open(model), system)
    loaded.weights(reporter)  # refuses damaged weights, and tells of stale ones
    folder, recalls = loaded.folder, bool(loaded.system.option_features)
    if keep_memory and not recalls:
        raise InputError(f"The system {loaded.name} uses no memory. Leave out --keep-memory, or pack full.")
    keeps_text = keep_memory and MEMORY in folder.parts
    corrections = len(corrections_of(folder).corrections()) if recalls else 0
    with _new_folder(output, model) as path:
        packed = replace(folder, path=path, parts={}, packed_system=loaded.name)
        with reporter.task("Packing") as advance:
            names = [*loaded.system.parts, "links", *[MEMORY] * keeps_text]
            for name in names:
                packed.parts[name] = _packed_part(loaded, name, path / PARTS, keeps_text, reporter)
                advance(1 / len(names))
        weights = folder.weights_path(loaded.name)
        for file in filter(Path.exists, (weights, calibration_path(weights))):
            (path / WEIGHTS).mkdir(exist_ok=True)
            shutil.copyfile(file, path / WEIGHTS / file.name)
        if keep_memory and corrections:
            _copy_corrections(model / CORRECTIONS, path / CORRECTIONS)
        packed.save()
        size = sum(file.stat().st_size for file in path.rglob("*") if file.is_file())

    reporter.notice(f"{output} holds the system {loaded.name} in {size / 1e6:,.1f} MB. {packed.disclosure}")
    if keep_memory and not keeps_text:
        reporter.notice(f"{model} has no memory of its training text to keep. Training it again adds one.")
    if corrections:
        count = f"{corrections:,} correction{'s' * (corrections > 1)}"
        reporter.notice(
            f"The pack holds the model's {count}, as readable text."
            if keep_memory
            else f"The pack lacks the model's {count}. Use --keep-memory, or `learn --export` and then `learn`."
        )


@contextmanager
def _new_folder(output: Path, model: Path) -> Iterator[Path]:
    """A temporary folder that becomes `output` when the block ends without an error."""
    destination = Path(os.path.realpath(output))
    # An older pack is not replaced either, since it may have learnt or been tuned.
    if destination.exists() and (not destination.is_dir() or any(destination.iterdir())):
        raise InputError(f"--output {output} exists already. Name a new or an empty folder.")
    require_outside_models("--output", output, model)
    partial = destination.with_name(f".{destination.name[-50:]}.{os.getpid()}.partial")
    try:
        partial.mkdir(parents=True)
        yield partial
        partial.rename(destination)
    except OSError as error:
        cause = error.strerror or "the disk is full"  # numpy reports a short write with no code
        raise InputError(f"--output {output} cannot be written: {cause}. Choose another place.") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _packed_part(loaded: LoadedSystem, name: str, parts: Path, keeps_text: bool, reporter: Reporter) -> Part:
    """The part keeps its folder's name, and so its fingerprint: tuned weights suit the model and its pack alike."""
    part = loaded.folder.part(name)
    part.verify()
    folder, report = parts / part.folder.name, part.report
    folder.mkdir(parents=True)
    if name == "phrases":
        pruning = TablePruning() if _has_counts(part, loaded.table) else None
        if pruning is None:
            reporter.notice("The phrase table came from --phrase-table without counts, so all of it is kept.")
        report = report | {"options": write_pruned(loaded.table, folder, pruning)}
        _copy(part, folder, leaving=[f"{array}.npy" for array in PhraseTable.__annotations__])
    elif name == "lm":
        binary = binary_path(part)
        if tables := ProbingTables.of(binary):
            with loaded.naming_damage():
                write_compact(tables, folder / COMPACT_FILE)
        _copy(part, folder, leaving=[binary.name] if tables else [])
    elif name == "text":
        _copy_arrays(part, folder, [*_WORD_LISTS, *_SENTENCES * keeps_text])
    elif name == loaded.system.topics:
        _copy_arrays(part, folder, TopicModel.__annotations__)
    elif name != "links" or keeps_text:  # without the text, only the links' report is read
        _copy(part, folder)
    files = {
        path.name: {"size": path.stat().st_size, "sha256": checksum(path)}
        for path in sorted(folder.iterdir())
    }
    return replace(part, folder=folder, files=files, report=report)


def _has_counts(part: Part, table: PhraseTable) -> bool:
    """A user's table need not say how often each pair was seen, and then every count is 1."""
    return "extracted" in part.report or bool((table.options["count"] > 1).any())


def _copy(part: Part, folder: Path, leaving: Collection[str] = ()) -> None:
    for name in part.files.keys() - leaving:
        shutil.copyfile(part.path(name), folder / name)


def _copy_arrays(part: Part, folder: Path, names: Collection[str]) -> None:
    _copy(part, folder, leaving=part.files.keys() - {f"{name}.npy" for name in names})


def _copy_corrections(source: Path, copy: Path) -> None:
    """Copies one state of the file, even while it is written, and without the free pages of forgotten pairs."""
    try:
        with closing(sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", timeout=60, uri=True)) as stored:
            stored.execute("VACUUM INTO ?", [copy.as_uri()])
    except sqlite3.Error as error:
        raise ModelError(f"{source} cannot be copied: {error}. Check the room on the disk.") from None
