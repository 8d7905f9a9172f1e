"""The stages that count phrase pairs: the phrase table, and forced decoding."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance, ignore_progress
from topicbtg.decoder.forced import force_decode
from topicbtg.models.links import Links
from topicbtg.models.phrase_counts import PhraseCounts, count_phrases
from topicbtg.models.phrase_table import build_table
from topicbtg.models.storage import Part, save_arrays
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages


def extracted_phrases(stages: Stages, links: Part) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        counts = _phrase_counts(stages, links, lambda share: advance(share * 0.8))
        table = build_table(counts, *stages.vocabularies, settings, literals=not stages.pretokenized)
        if not len(table.options):
            raise InputError(
                "The word links allow no phrase pair. Check that the source and target files are translations "
                "of each other, line by line."
            )
        save_arrays(folder, vars(table))
        return {"extracted": len(counts.pairs), "options": len(table.options)}

    settings = stages.settings.phrases
    return stages.store.build("phrases", "Phrase table", 1, [stages.text, links], asdict(settings), make)


def forced_pairs(stages: Stages, links: Part) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        pairs, positions, derived_share = force_decode(
            stages.corpus,
            links.load(Links),
            _phrase_counts(stages, links),
            settings,
            executor=stages.workspace.executor,
            advance=advance,
        )
        sentences = np.arange(len(stages.corpus))
        save_arrays(folder, vars(pairs) | {"positions": positions, "sentences": sentences})
        return {"derived_share": derived_share, "pairs": len(pairs)}

    settings = stages.settings.forced
    inputs: list[Part | str] = [stages.text, links, str(stages.settings.phrases.longest)]
    part = stages.store.build("forced", "Forced decoding", 3, inputs, asdict(settings), make)
    stages._counts = None
    return part


def _phrase_counts(stages: Stages, links: Part, advance: Advance = ignore_progress) -> PhraseCounts:
    """Two stages read these. They are quicker to count again than to store."""
    if stages._counts is None:
        stages._counts = count_phrases(
            stages.corpus,
            links.load(Links),
            stages.vocabulary_sizes,
            stages.settings.phrases.longest,
            executor=stages.workspace.executor,
            advance=advance,
        )
    return stages._counts
