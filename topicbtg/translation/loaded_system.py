"""One system of a model folder, opened for decoding."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicbtg.data.errors import ModelError
from topicbtg.data.progress import Reporter
from topicbtg.decoder.defaults import DEFAULT_SYSTEM
from topicbtg.decoder.search import Decoder, Pruning
from topicbtg.decoder.systems import SYSTEMS, find_system
from topicbtg.decoder.weights import StoredWeights, read_weights
from topicbtg.model_folder import MANIFEST, ModelFolder
from topicbtg.models.lm.language_model import LanguageModelWords, binary_path, check_binary, kenlm_reason
from topicbtg.models.store.part import REMEDY
from topicbtg.models.tbrae.parameters import TbraeParameters
from topicbtg.translation.choice import Rescorer
from topicbtg.translation.confidence import DEFAULT_COEFFICIENTS, calibration_path


def available_systems(folder: ModelFolder) -> list[str]:
    parts = folder.parts
    names = [name for name, system in SYSTEMS.items() if parts.keys() >= set(system.given(parts).parts)]
    return [name for name in names if folder.packed_system in (None, name)]


class LoadedSystem:
    def __init__(self, folder: ModelFolder, name: str) -> None:
        self.folder, self.resolved_folder = folder, folder.resolved()
        # A pack needs no --system, whichever system it holds.
        self._stands_in = name == DEFAULT_SYSTEM and folder.packed_system not in (None, name)
        self.name = name = str(folder.packed_system) if self._stands_in else name
        self.system = find_system(name).given(folder.parts)
        if name not in (available := available_systems(folder)):
            folder.require_unpacked(f"what {name} needs")
            raise ModelError(
                f"{folder.path} lacks a part that the system {name} needs. It has: {', '.join(available) or 'none'}."
                " Choose one with --system. `train` builds topics and full, and `experiment` the rest."
            )
        self._lm_path = binary_path(folder.part("lm"))
        try:
            self._unlinked_share = float(folder.part("links").report["unlinked_target_share"])
        except (KeyError, TypeError, ValueError):
            raise ModelError(f"{folder.path / MANIFEST} has lost the report of its links. {REMEDY}") from None
        with self.naming_damage():
            check_binary(self._lm_path)
            self.table = folder.phrase_table()
            self.arrays = self._open_arrays()
            self.rescorers = self._open_rescorers()

    @property
    def default_weights(self) -> dict[str, float]:
        return self.system.starting_weights(self._unlinked_share)

    @property
    def version(self) -> str:
        """One short fingerprint for each part that the system reads. Rebuilding a part changes its fingerprint."""
        return " ".join(self.folder.parts[part].folder.name[-16:-10] for part in self.system.parts)

    @cached_property
    def embedding_arrays(self) -> dict[str, NDArray[Any]]:
        """The system's embeddings, or else the model's usual ones. Kept mapped: retraining deletes their files."""
        return self.folder.part(self.system.embeddings or "embeddings").arrays()

    def stored_weights(self) -> StoredWeights | None:
        path = self.folder.weights_path(self.name)
        return read_weights(path, self.default_weights, self.version) if path.exists() else None

    def is_stale(self, stored: StoredWeights) -> bool:
        if stored.tuned_for is None:
            return False
        # No feature of baseline reads the topic model, which `train --system baseline` leaves empty until later.
        unread = self.system.topics if self.name == "baseline" else None
        versions = zip_longest(self.system.parts, stored.tuned_for.split(), self.version.split())
        return any(old != new for part, old, new in versions if part is None or part != unread)

    def weights(self, reporter: Reporter) -> dict[str, float]:
        """The stored weights, with a notice if they are stale, or else the default ones."""
        if self._stands_in:
            reporter.notice(f"Using the system {self.name}, the only one in the pack {self.folder.path}.")
        stored = self.stored_weights()
        if stored and self.is_stale(stored):
            reporter.notice(
                f"The weights of {self.name} were tuned before the model was rebuilt. Tune them again."
                + " The system now has other features, so it uses its default weights." * stored.is_set_aside
            )
        return stored.weights if stored else self.default_weights

    def calibration(self) -> dict[str, float]:
        """The coefficients of confidence: those that `tune` stored, or else the default ones."""
        path = calibration_path(self.folder.weights_path(self.name))
        if path.exists() and not self.is_stale(stored := read_weights(path, DEFAULT_COEFFICIENTS)):
            return stored.weights
        return DEFAULT_COEFFICIENTS

    def decoder(
        self,
        weights: Mapping[str, float],
        pruning: Pruning,
        of_phrases: Iterable[str] = (),
        of_options: Iterable[str] = (),
        meaning: Mapping[str, NDArray[Any]] | None = None,
    ) -> Decoder:
        """Makes a decoder of this system.

        `of_phrases` and `of_options` name the features whose values come with each document; the kernel knows them
        by number. Without the `meaning` arrays of word_kinds.py, nothing keeps the search from changing the meaning.
        """
        numbered = {name: f"given.{number}" for number, name in enumerate(of_phrases)}
        numbered |= {
            name: f"extra.{number}" for number, name in enumerate([*self.system.option_features, *of_options])
        }
        renamed = {numbered.get(name, name): weight for name, weight in weights.items()}
        with self.naming_damage():
            return Decoder(
                {**self.arrays, **(meaning or {})},
                renamed,
                pruning,
                self.system.keeps_meaning and bool(meaning),
            )

    @contextmanager
    def naming_damage(self) -> Iterator[None]:
        """Turns what native code finds wrong with the files into a message that names them."""
        try:
            yield
        except RuntimeError as error:
            raise ModelError(f"{self._lm_path} is damaged: {kenlm_reason(error)} {REMEDY}") from None
        except (LookupError, ValueError, TypeError, ArithmeticError, MemoryError, ModelError):
            recalled = (
                ("memory", "links") if self.system.option_features and "memory" in self.folder.parts else ()
            )
            for part in (*self.system.parts, *recalled):
                self.folder.parts[part].verify()
            raise

    def _open_rescorers(self) -> list[Rescorer]:
        if not self.system.reads_target:
            return []
        from topicbtg.translation.target_rescorer import TargetRescorer

        arrays = self.folder.part("context").arrays()
        return [TargetRescorer(arrays, self.system.option_features, self._unlinked_share)]

    def _open_arrays(self) -> dict[str, NDArray[Any]]:
        folder = self.folder
        groups: dict[str, Mapping[str, NDArray[Any]]] = {
            "phrases": vars(self.table),
            "lm": vars(folder.part("lm").load(LanguageModelWords))
            | {"path": np.frombuffer(os.fsencode(self._lm_path), np.uint8)},
            "reordering": folder.part(self.system.reordering).arrays(),
        }
        groups |= {name: folder.part(name).arrays() for name in self.system.extra_parts}
        if self.system.embeddings:
            model = TbraeParameters.from_arrays(self.embedding_arrays)
            groups["embeddings"] = {
                "shape": np.array(
                    [model.dimension, model.topics, model.source_rows, model.target_rows], np.int32
                ),
                "source_words": model.source_words,
                "target_words": model.target_words,
                "packed_weights": model.packed_weights,
            }
        return {
            f"{group}.{name}": array for group, arrays in groups.items() for name, array in arrays.items()
        }
