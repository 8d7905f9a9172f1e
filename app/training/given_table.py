"""The stage that takes the user's own Moses phrase table in place of extracting one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from topicbtg.data.errors import InputError
from topicbtg.data.progress import Advance
from topicbtg.data.tokenizer import Tokenizer
from topicbtg.models.moses_table import MosesTable, import_table, read_moses_table
from topicbtg.models.storage import Part, checksum, save_arrays
from topicbtg.training.parts import Report
from topicbtg.training.stages import Stages

_NOTABLE_SHARE = 0.1


@dataclass
class GivenTable:
    path: Path
    tokenizers: tuple[Tokenizer, Tokenizer]
    encoding: str

    @cached_property
    def checksum(self) -> str:
        return checksum(self.path)

    @cached_property
    def _entries(self) -> MosesTable:
        return read_moses_table(self.path, self.tokenizers, self.encoding)

    def words(self) -> tuple[list[str], list[str]]:
        """They join the vocabularies, so the table may know more than the training text does."""
        return self._entries.source_words, self._entries.target_words

    def phrases(self, stages: Stages) -> Part:
        def make(folder: Path, advance: Advance) -> Report:
            table, skipped = import_table(
                self._entries, *stages.vocabularies, settings, not stages.pretokenized
            )
            if not len(table.options):
                raise InputError(
                    f"{self.path}: every phrase pair changes a literal or has over {settings.longest} words. "
                    "Raise the limit with --set phrases.longest=N."
                )
            save_arrays(folder, vars(table))
            is_known = np.zeros(len(stages.vocabularies[0]), bool)
            is_known[stages.vocabularies[0].encode(self._entries.source_words)] = True
            unknown_share = 1 - float(is_known[stages.corpus.source.words].mean())
            return {"options": len(table.options), "skipped": skipped, "unknown_share": unknown_share}

        settings = stages.settings.phrases
        limits = {"longest": settings.longest, "options": settings.options}
        part = stages.store.build(
            "phrases", "Reading the phrase table", 1, [stages.text, self.checksum], limits, make
        )
        vars(self).pop("_entries", None)  # The later stages need the memory.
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
