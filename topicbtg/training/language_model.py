"""The stage that estimates the language model, or takes the user's own."""

from dataclasses import asdict
from pathlib import Path

from topicbtg.data.progress import Advance, share_of
from topicbtg.models.lm import _lm, kneser_ney, language_model
from topicbtg.models.lm.arpa import write_arpa
from topicbtg.models.lm.compact import write_compact
from topicbtg.models.store.part import Part, checksum, save_arrays
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages

SMALLEST_COMPACT = 100_000
"""With fewer n-grams, KenLM's file takes only a few megabytes, and keeps its exact scores."""


def estimated_lm(stages: Stages) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        texts, workspace = [stages.sentences("target"), stages.sentences("mono")], stages.workspace
        spellings = list(map(language_model.spell, stages.vocabularies[1].words))
        with workspace.folder() as scratch:
            model = kneser_ney.estimate(
                texts,
                len(spellings),
                settings.minimum_count_by_order(),
                workspace,
                scratch,
                share_of(advance, 0.4),
            )
            if model.fallback_orders:
                stages.reporter.notice(
                    "The target text is too small or too repetitive to estimate the language model's discounts "
                    f"for order {', '.join(map(str, model.fallback_orders))}; fallback discounts are used."
                )
            arpa = scratch / "model.arpa"
            with arpa.open("wb") as file:
                ngrams = write_arpa(model, spellings, file, workspace, scratch, share_of(advance, 0.2))
            try:
                _lm.build_binary(arpa, folder / language_model.BINARY_FILE)
            except RuntimeError as error:
                raise OSError(language_model.kenlm_reason(error)) from None
        report = _index_lm(stages, folder) | {"ngrams": ngrams}
        if settings.compact and ngrams >= SMALLEST_COMPACT:
            _make_compact(folder)
        return report

    settings = stages.settings.lm
    return stages.store.build("lm", "Language model", 3, [stages.text], asdict(settings), make)


def given_lm(stages: Stages, path: Path) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        language_model.import_model(path, folder / language_model.BINARY_FILE)
        return _index_lm(stages, folder)

    part = stages.store.build("lm", "Reading the language model", 1, [stages.text, checksum(path)], {}, make)
    if part.report["unknown_share"] > 0.05:
        stages.reporter.notice(
            f"{path} does not know {part.report['unknown_share']:.0%} of the target text's tokens. "
            "Estimate it from text that `topicbtg tokenize` has prepared."
        )
    return part


def _make_compact(folder: Path) -> None:
    """Replaces KenLM's file, unless that is a trie."""
    binary = folder / language_model.BINARY_FILE
    if tables := language_model.ProbingTables.of(binary):
        write_compact(tables, folder / language_model.COMPACT_FILE)
        binary.unlink()


def _index_lm(stages: Stages, folder: Path) -> dict[str, float]:
    in_target, in_mono = stages.word_counts("target"), stages.word_counts("mono")
    binary = folder / language_model.BINARY_FILE
    words = language_model.index_words(binary, stages.vocabularies[1], in_target + in_mono)
    save_arrays(folder, vars(words))
    return {"unknown_share": float(in_target[words.ids == 0].sum() / in_target.sum())}
