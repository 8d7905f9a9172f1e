"""The stage that estimates the language model, or takes the user's own."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from topicbtg.data.corpus import Sentences
from topicbtg.data.progress import Advance
from topicbtg.models import _lm, kneser_ney, language_model
from topicbtg.models.storage import Part, checksum, save_arrays
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages
from topicbtg.training.text import load_sentences


def estimated_lm(stages: Stages) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        text = _target_text(stages)
        model = kneser_ney.estimate(
            text,
            stages.vocabulary_sizes[1],
            settings.minimum_count_by_order(),
            lambda share: advance(share / 2),
        )
        if model.fallback_orders:
            stages.reporter.notice(
                "The target text is too small or too repetitive to estimate the language model's discounts for "
                f"order {', '.join(map(str, model.fallback_orders))}; fallback discounts are used."
            )
        arpa = folder / "model.arpa"
        with arpa.open("wb") as file:
            kneser_ney.write_arpa(model, list(map(language_model.spell, stages.vocabularies[1].words)), file)
        advance(0.15)
        try:
            _lm.build_binary(arpa, folder / language_model.BINARY_FILE)
        except RuntimeError as error:
            raise OSError(language_model.kenlm_reason(error)) from None
        arpa.unlink()
        return _index_lm(stages, folder) | {"ngrams": sum(len(order.positions) for order in model.orders)}

    settings = stages.settings.lm
    return stages.store.build("lm", "Language model", 1, [stages.text], asdict(settings), make)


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


def _target_text(stages: Stages) -> Sentences:
    return Sentences.concatenate([stages.corpus.target, load_sentences(stages.text, "mono")])


def _index_lm(stages: Stages, folder: Path) -> dict[str, float]:
    binary = folder / language_model.BINARY_FILE
    words = language_model.index_words(binary, stages.vocabularies[1], _target_text(stages))
    save_arrays(folder, vars(words))
    return {"unknown_share": float(np.mean(words.ids[stages.corpus.target.words] == 0))}
