"""The stage that finds the word links, or reads the user's own."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from topicbtg.data.progress import Advance
from topicbtg.models.alignment import align
from topicbtg.models.links import Links, read_links
from topicbtg.models.storage import Part, checksum, save_arrays
from topicbtg.options import thread_pool
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages


def aligned_links(stages: Stages) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        with thread_pool(stages.workspace.threads) as executor:
            links = align(
                stages.corpus,
                *stages.vocabularies,
                settings,
                seed=stages.seed,
                executor=executor,
                advance=advance,
            )
        return _save_links(stages, folder, links)

    settings = stages.settings.alignment
    return stages.store.build(
        "links", "Word alignment", 2, [stages.text, str(stages.seed)], asdict(settings), make
    )


def given_links(stages: Stages, path: Path, encoding: str) -> Part:
    def make(folder: Path, advance: Advance) -> Report:
        links = read_links(path, stages.corpus, stages.text.array("line_numbers"), encoding)
        return _save_links(stages, folder, links)

    return stages.store.build("links", "Reading word links", 1, [stages.text, checksum(path)], {}, make)


def _save_links(stages: Stages, folder: Path, links: Links) -> Report:
    save_arrays(folder, vars(links))
    uses = np.bincount(links.in_corpus(stages.corpus)[1], minlength=len(stages.corpus.target.words))
    return {"links": len(links.pairs), "unlinked_target_share": float(np.mean(uses == 0))}
