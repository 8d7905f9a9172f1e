"""The stage that takes the user's own Moses phrase table in place of extracting one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance
from topicbtg.data.text.tokenizer import Tokenizer
from topicbtg.models.phrases.moses_import import import_table
from topicbtg.models.phrases.moses_table import MosesTable, read_moses_table
from topicbtg.models.phrases.table import PhraseSettings
from topicbtg.models.store.disk_arrays import StoredArray
from topicbtg.models.store.part import Part, checksum
from topicbtg.models.store.workspace import Workspace
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages
from topicbtg.training.word_forms import write_form_rules

_NOTABLE_SHARE = 0.1


@dataclass
class GivenTable:
    path: Path
    tokenizers: tuple[Tokenizer, Tokenizer]
    encoding: str
    settings: PhraseSettings
    workspace: Workspace

    @cached_property
    def checksum(self) -> str:
        return checksum(self.path)

    @cached_property
    def _entries(self) -> MosesTable:
        return read_moses_table(
            self.path, self.tokenizers, self.encoding, self.settings.longest, self.workspace.scratch
        )

    def words(self) -> tuple[list[str], list[str]]:
        """The table's source and target words. They join the vocabularies, even if the training text lacks them."""
        return self._entries.source_words, self._entries.target_words

    def phrases(self, stages: Stages) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            options, skipped = import_table(
                folder,
                self._entries,
                stages.vocabularies,
                settings,
                self.workspace,
                not stages.pretokenized,
                advance,
            )
            if not options:
                raise InputError(
                    f"{self.path}: every phrase pair changes a literal or has over {settings.longest} words. "
                    "Raise the limit with --set phrases.longest=N."
                )
            write_form_rules(folder, StoredArray(folder / "target_text.npy"), stages.vocabularies)
            counts = stages.word_counts("source")
            known = counts[np.unique(stages.vocabularies[0].encode(self._entries.source_words))].sum()
            return {"options": options, "skipped": skipped, "unknown_share": float(1 - known / counts.sum())}

        settings = self.settings
        limits = {"longest": settings.longest, "options": settings.options}
        part = stages.store.build(
            "phrases", "Reading the phrase table", 3, [stages.text, self.checksum], limits, make
        )
        if read := vars(self).pop("_entries", None):
            read.entries.path.unlink()
        if skipped := part.report["skipped"]:
            stages.reporter.notice(
                f"Skipped {skipped:,} entries of {self.path} that change a literal, such as a URL, or have over "
                f"{settings.longest} words on a side."
            )
        if part.report["unknown_share"] > _NOTABLE_SHARE:
            stages.reporter.notice(
                f"{self.path} does not know {part.report['unknown_share']:.0%} of the source text's tokens. Check "
                "its direction. If it has its own tokenisation, give the text in that form, with --pretokenized."
            )
        return part
